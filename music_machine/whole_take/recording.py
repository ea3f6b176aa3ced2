"""The notes and the pedalling of a recorded take."""

from bisect import bisect_right
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from music_machine.judging.hearing import Hearing
from songs.errors import BadInput
from songs.files import naming
from songs.formats.midi_file import read_midi_file

LONGEST_TAKE_S = 4 * 3600


class Struck(NamedTuple):
    onset_s: float
    end_s: float
    pitch: int
    velocity: int


@dataclass(frozen=True)
class Recording:
    notes: tuple[Struck, ...]
    """In the order of their onsets."""
    pedal: tuple[tuple[float, float], ...] = ()
    """When the sustaining pedal went down, and up again."""
    warnings: tuple[str, ...] = ()
    hearing: Hearing | None = None
    """Where the notes were heard in sound."""

    def pedal_share(self, start_s: float, end_s: float) -> float:
        first, last = (bisect_right(self.pedal, (edge,)) for edge in (start_s, end_s))
        down_s = sum(
            max(0.0, min(up, end_s) - max(down, start_s)) for down, up in self.pedal[max(0, first - 1) : last]
        )
        return down_s / (end_s - start_s) if end_s > start_s else 0.0


def read_recording(path: Path) -> Recording:
    with naming(path):
        midi = read_midi_file(path)
        # Some keyboards send each note on two channels, for a layered sound.
        once = {
            (round(onset_s := midi.seconds_at(note.start_quarters), 3), note.pitch): Struck(
                onset_s, midi.seconds_at(note.end_quarters), note.pitch, note.velocity
            )
            for track in midi.tracks
            for note in track.notes
        }
        notes = sorted(once.values())
        if notes and notes[-1].onset_s > LONGEST_TAKE_S:
            raise BadInput(f"It is over the limit of {LONGEST_TAKE_S // 3600} hours. Split it up.")
    spans, down_s = [], None
    for quarters, down in midi.pedal:
        if down and down_s is None:
            down_s = midi.seconds_at(quarters)
        elif not down and down_s is not None:
            spans.append((down_s, midi.seconds_at(quarters)))
            down_s = None
    if down_s is not None:
        spans.append((down_s, max([down_s, *(note.end_s for note in notes)])))
    return Recording(tuple(notes), tuple(spans), midi.warnings)
