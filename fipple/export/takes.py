"""Takes as MIDI, and their verdicts as CSV."""

import csv
import io

import mido

from manager.replay.happenings import RecordedTake
from music_machine.instruments.messages import NoteOn
from music_machine.judging.review import Verdict

_TICKS_PER_QUARTER = 960
_RECORDER = 74
_NOTE_COLUMNS = ("score_id", "bar", "written", "played", "onset_s", "pitch", "timing", "corrected", "in_rest")


def as_midi(take: RecordedTake) -> bytes:
    """Time 0 is the segment's first beat, as `--take` expects. A note that ends before it is left out."""
    state = take.state
    bar = state.song.bar(state.segment.first_bar)
    tempo = min(mido.bpm2tempo(state.song.tempo_at(bar.start_quarters) * state.tempo_multiplier), 2**24 - 1)
    track = mido.MidiTrack(
        [
            mido.MetaMessage("set_tempo", tempo=tempo),
            mido.MetaMessage("time_signature", numerator=bar.meter.count, denominator=bar.meter.unit),
            mido.Message("program_change", program=_RECORDER),
        ]
    )
    changes = []
    held: dict[int, NoteOn] = {}
    last_s = max((message.at_s for message in take.playing), default=0.0)
    for message in take.playing:
        if (begun := held.pop(message.pitch, None)) and message.at_s > take.origin_s:
            changes += [(begun.at_s, begun.pitch, _velocity(begun)), (message.at_s, begun.pitch, 0)]
        if isinstance(message, NoteOn):
            held[message.pitch] = message
    for begun in held.values():
        changes += [
            (begun.at_s, begun.pitch, _velocity(begun)),
            (max(last_s, begun.at_s + 0.1), begun.pitch, 0),
        ]
    reached = 0
    for at_s, pitch, velocity in sorted(changes, key=lambda change: change[0]):
        tick = max(0, mido.second2tick(at_s - take.origin_s, _TICKS_PER_QUARTER, tempo))
        track.append(
            mido.Message(
                "note_on" if velocity else "note_off", note=pitch, velocity=velocity, time=tick - reached
            )
        )
        reached = tick
    mido.MidiFile(type=0, ticks_per_beat=_TICKS_PER_QUARTER, tracks=[track]).save(file=(file := io.BytesIO()))
    return file.getvalue()


def as_csv(takes: list[RecordedTake]) -> bytes:
    writer = csv.writer(text := io.StringIO())
    writer.writerow(("take", "song", "mode", "tempo_multiplier", *_NOTE_COLUMNS))
    for take in takes:
        state = take.state
        for note in (finding.to_json() for finding in take.findings if isinstance(finding, Verdict)):
            row = (
                take.number,
                state.song.title,
                state.mode,
                state.tempo_multiplier,
                *map(note.get, _NOTE_COLUMNS),
            )
            writer.writerow(map(_inert, row))
    # Without the mark, Excel would not read it as UTF-8.
    return text.getvalue().encode("utf-8-sig", "replace")


def _velocity(note: NoteOn) -> int:
    return max(1, round(127 * note.loudness))


def _inert(cell: object) -> object:
    """A spreadsheet would run such text as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell
