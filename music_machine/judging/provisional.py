"""Where a note seems to belong the moment that it begins. The judge's verdict follows, and may differ."""

from bisect import bisect_left
from typing import NamedTuple

from music_machine.judging.passage import Passage

_DUE_WITHIN_S, _NOTES_AROUND = 0.25, 16


class Provisional(NamedTuple):
    quarters: float
    hand: int
    fits: bool


def provisional(passage: Passage, pitch: int, onset_s: float, position: int | None) -> Provisional:
    """`position` is the awaited note, where there is no metronome."""
    notes, within_s = passage.notes, _DUE_WITHIN_S
    if position is not None:
        onset_s, within_s = notes[min(position, len(notes) - 1)].onset_s, 0.0
    index = bisect_left(notes, onset_s, key=lambda note: note.onset_s)
    around = notes[max(0, index - _NOTES_AROUND) : index + _NOTES_AROUND]
    due = [note for note in around if abs(note.onset_s - onset_s) <= within_s]
    meant = min(
        due or around, key=lambda n: (n.pitch != pitch, abs(n.onset_s - onset_s), abs(n.pitch - pitch))
    )
    quarters = meant.quarters if due else passage.quarters_at(max(0.0, onset_s))
    return Provisional(quarters, meant.hand, bool(due) and meant.pitch == pitch)
