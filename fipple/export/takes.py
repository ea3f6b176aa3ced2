"""Takes as MIDI, and their verdicts as CSV."""

import csv
import io

from fipple.export.midi import recording_as_midi
from manager.replay.happenings import RecordedTake
from music_machine.instruments.messages import NoteOn
from music_machine.judging.review import Verdict
from music_machine.whole_take.recording import Recording, Struck

_RECORDER = 74
_NOTE_COLUMNS = (
    *("score_id", "bar", "written", "played", "onset_s", "pitch", "timing", "corrected", "in_rest"),
    *("offset_s", "held", "cut_short", "written_name", "played_name", "slight", "doubtful"),
)


def as_midi(take: RecordedTake) -> bytes:
    """Time 0 is the segment's first beat, as `--take` expects. A note that ends before it is left out."""
    played: list[tuple[NoteOn, float]] = []
    held: dict[int, NoteOn] = {}
    for message in take.playing:
        if (begun := held.pop(message.pitch, None)) and message.at_s > take.origin_s:
            played.append((begun, message.at_s))
        if isinstance(message, NoteOn):
            held[message.pitch] = message
    last_s = max((message.at_s for message in take.playing), default=0.0)
    played += [(begun, max(last_s, begun.at_s + 0.1)) for begun in held.values()]
    notes = sorted(
        Struck(begun.at_s - take.origin_s, end_s - take.origin_s, begun.pitch, _velocity(begun))
        for begun, end_s in played
    )
    state = take.state
    bar = state.song.bar(state.segment.first_bar)
    tempo = state.song.tempo_at(bar.start_quarters) * state.tempo_multiplier
    return recording_as_midi(Recording(tuple(notes)), _RECORDER, tempo, bar.meter)


def as_csv(takes: list[RecordedTake]) -> bytes:
    writer = csv.writer(text := io.StringIO())
    writer.writerow(("take", "song", "mode", "tempo_multiplier", *_NOTE_COLUMNS))
    for take in takes:
        state = take.state
        for note in (
            {"doubtful": False} | each.to_json() for each in take.findings if isinstance(each, Verdict)
        ):
            row = (
                take.number,
                state.song.title,
                state.mode,
                state.tempo_multiplier,
                *map(note.get, _NOTE_COLUMNS),
            )
            writer.writerow(map(inert, row))
    # Without the mark, Excel would not read it as UTF-8.
    return text.getvalue().encode("utf-8-sig", "replace")


def _velocity(note: NoteOn) -> int:
    return max(1, round(127 * note.loudness))


def inert(cell: object) -> object:
    """A spreadsheet would run such text as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell
