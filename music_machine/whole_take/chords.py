"""The score as the places that a player can be at: one for each chord, with what may sound there."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import groupby, pairwise

import numpy as np

from music_machine.judging.align_chords import ORNAMENT_REACH
from music_machine.judging.passage import STAVES_OF, Hands, Passage, Written

# Costs are in the manner of negative log-probabilities.
_EMBELLISHMENT = 0.6
_OTHER_OCTAVE = 1.7
_NEIGHBOURS_NOTE = 2.0
_FOREIGN = 3.0
_PITCHES = 128


class Chords:
    """The places of a score that the search goes through, as arrays.

    With several choices of hands, the places of each follow one another.
    """

    def __init__(self, passage: Passage, choices: Sequence[Hands]) -> None:
        self.notes: list[list[Written]] = []
        self.hands: list[Hands] = []
        spans = []
        for hands in choices:
            first = len(self.notes)
            played = (note for note in passage.notes if note.hand in STAVES_OF[hands])
            self.notes += [list(chord) for _, chord in groupby(played, lambda note: note.quarters)]
            self.hands += [hands] * (len(self.notes) - first)
            if first < len(self.notes):
                spans.append(range(first, len(self.notes)))
        self.spans = spans
        self.written_s = np.array([chord[0].onset_s for chord in self.notes])
        self.bars = np.array([chord[0].bar for chord in self.notes])
        self.sizes = np.array([len(chord) for chord in self.notes], np.float32)
        self.holds = np.zeros((_PITCHES, len(self.notes)), np.bool_)
        places = [place for place, chord in enumerate(self.notes) for _ in chord]
        self.holds[[note.pitch for chord in self.notes for note in chord], places] = True
        self.allows = np.zeros_like(self.holds)
        self.repeats: list[tuple[int, int]] = []
        for span in spans:
            self._allow_embellishments(passage, span)
            self.repeats += self._ways_round_repeats(passage, span)
        self.fills = self.holds.copy()
        """A note in the wrong octave takes the right one's place."""
        self.fills[12:] |= self.holds[:-12]
        self.fills[:-12] |= self.holds[12:]
        self.costs = self._costs()

    def _allow_embellishments(self, passage: Passage, span: range) -> None:
        times_s = self.written_s[span.start : span.stop].tolist()
        for note in passage.embellishments:
            place = span.start + bisect_right(times_s, note.onset_s) - 1
            self.allows[note.pitch, max(span.start, place - ("grace" in note.marks)) : place + 1] = True
        for note in (note for note in passage.notes if "ornament" in note.marks):
            first, last = (
                span.start + bisect_left(times_s, edge - 1e-6) for edge in (note.onset_s, note.end_s)
            )
            self.allows[max(0, note.pitch - ORNAMENT_REACH) : note.pitch + ORNAMENT_REACH + 1, first:last] = (
                True
            )

    def _ways_round_repeats(self, passage: Passage, span: range) -> list[tuple[int, int]]:
        """From the end of a bar to whatever follows that printed bar another time."""
        bars = self.bars[span.start : span.stop].tolist()
        follow: dict[str, list[tuple[str, int]]] = {}
        for bar, following in pairwise(passage.score.bars_in(passage.segment)):
            if bar.printed and 0 < (place := bisect_left(bars, following.number)) < len(bars):
                follow.setdefault(bar.printed, []).append((following.printed, span.start + place))
        return [
            (place - 1, other_place)
            for ways in follow.values()
            for index, (goes_to, place) in enumerate(ways)
            for other_place in [p for other, p in ways[index + 1 :] if other != goes_to][:1]
        ]

    def _costs(self) -> np.ndarray:
        holds = self.holds
        costs = np.full(holds.shape, _FOREIGN, np.float32)
        costs[:, 1:][holds[:, :-1]] = costs[:, :-1][holds[:, 1:]] = _NEIGHBOURS_NOTE
        costs[self.fills] = _OTHER_OCTAVE
        costs[self.allows] = _EMBELLISHMENT
        costs[holds] = 0
        return costs
