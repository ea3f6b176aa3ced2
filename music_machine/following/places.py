"""The score as a follower needs it: a place for each chord. Sets of pitches are the bits of a number."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from itertools import pairwise

from music_machine.judging.align_chords import ORNAMENT_REACH
from music_machine.judging.passage import Passage


def bits(pitches: Iterable[int]) -> int:
    return sum(1 << pitch for pitch in set(pitches) if pitch >= 0)


class Places:
    """A passage as a row of chords, with the pitches that each one wants and allows."""

    def __init__(self, passage: Passage) -> None:
        chords = passage.chords
        self.written_s = [chord[0].onset_s for chord in chords]
        self.quarters = [chord[0].quarters for chord in chords]
        self.pitches = [bits(note.pitch for note in chord) for chord in chords]
        self.opens_bar = [True, *(before[0].bar != chord[0].bar for before, chord in pairwise(chords))]
        self.spread = [any("rolled" in note.marks for note in chord) for chord in chords]
        self.graces = [0] * len(chords)
        self.allowed = [0] * len(chords)
        """Trills, cues, and what the machine plays: these may sound there any number of times."""
        for note in passage.adornments:
            first = max(0, bisect_right(self.written_s, note.onset_s + 1e-6) - 1)
            if "grace" in note.marks and self.written_s[first] >= note.onset_s - 1e-6:
                self.graces[first] |= 1 << note.pitch
                self.spread[first] = True
                continue
            reach = ORNAMENT_REACH if "ornament" in note.marks else 0
            for place in range(first, max(first + 1, bisect_left(self.written_s, note.end_s - 1e-6))):
                self.allowed[place] |= bits(range(note.pitch - reach, note.pitch + reach + 1))
        self.holding: dict[int, list[int]] = {}
        for place, chord in enumerate(chords):
            for note in chord:
                self.holding.setdefault(note.pitch, []).append(place)

    def __len__(self) -> int:
        return len(self.written_s)
