"""The notes and the pedalling of a recorded take."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from music_machine.instruments.midi_take import Struck as Struck
from music_machine.instruments.midi_take import pedal_spans, played_notes, warnings_of
from music_machine.instruments.players_tracks import without_the_band
from music_machine.judging.hearing import Hearing
from music_machine.judging.lengths import sounds_until
from music_machine.judging.review import Tone
from music_machine.whole_take.stored_hearing import hearing_in
from songs.errors import BadInput
from songs.files import naming
from songs.formats.midi_file import read_midi_file
from songs.score import Score

LONGEST_TAKE_S = 4 * 3600
_PIPE_PROGRAMS = range(72, 80)


@dataclass(frozen=True)
class Recording:
    notes: tuple[Struck, ...]
    """In the order of their onsets."""
    pedal: tuple[tuple[float, float], ...] = ()
    """When the sustaining pedal went down, and up again."""
    warnings: tuple[str, ...] = ()
    hearing: Hearing | None = None
    """Where the notes were heard in sound."""
    of_a_pipe: bool = False
    """Its file says so. The notes may then be at the pitch that sounded."""

    def tones(self) -> Iterator[Tone]:
        for note in self.notes:
            loudness = None if self.hearing else note.velocity / 127
            yield Tone(note.pitch, note.onset_s, sounds_until(note.end_s, self.pedal), loudness).rounded()

    def pedal_share(self, start_s: float, end_s: float) -> float:
        first, last = (bisect_right(self.pedal, (edge,)) for edge in (start_s, end_s))
        down_s = sum(
            max(0.0, min(up, end_s) - max(down, start_s)) for down, up in self.pedal[max(0, first - 1) : last]
        )
        return down_s / (end_s - start_s) if end_s > start_s else 0.0


def read_recording(path: Path, wind: bool | None = None, score: Score | None = None) -> Recording:
    """Say whether a wind instrument played, if that is known. With the player's score, a band is left out."""
    with naming(path):
        whole = read_midi_file(path)
        midi = without_the_band(whole, score, wind) if score else whole
        notes = played_notes(midi, wind)
        if notes and notes[-1].onset_s > LONGEST_TAKE_S:
            raise BadInput(f"It is over the limit of {LONGEST_TAKE_S // 3600} hours. Split it up.")
    pedal, hearing = pedal_spans(midi, max((note.end_s for note in notes), default=0.0)), hearing_in(midi)
    of_a_pipe = not hearing.piano if hearing else bool(midi.programs) and midi.programs <= {*_PIPE_PROGRAMS}
    warnings = warnings_of(midi)
    if left_out := len(whole.tracks) - len(midi.tracks):
        warnings += (f"{left_out} of its {len(whole.tracks)} tracks seemed to accompany, and went unjudged.",)
    return Recording(tuple(notes), tuple(pedal), warnings, hearing, of_a_pipe)
