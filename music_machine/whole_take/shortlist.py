"""The parts of a long score that are worth searching for a take's next notes.

There are always as many, so that the work grows with the take alone.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence

import numpy as np

from music_machine.whole_take.chords import Chords

STEPS_AT_A_TIME = 32
_BLOCK = 32
"""Places are chosen in blocks of this many."""
_MOST_BLOCKS = 24
"""For each choice of hands."""
_BEHIND, _AHEAD, _RIVALS = 3, 3, 3
_PATTERN, _MOST_OCCURRENCES = 3, 32
_CERTAIN = 1e6

Pattern = tuple[int, ...]


class Shortlist:
    def __init__(self, chords: Chords, struck: Sequence[Sequence[int]]) -> None:
        """`struck` has the pitches of each step of the take."""
        self._chords, self._struck = chords, struck
        self._most_blocks = _MOST_BLOCKS * len(chords.spans)
        self._blocks = np.arange(-(-len(chords.notes) // _BLOCK))
        self.is_whole_score = len(self._blocks) <= self._most_blocks
        self._places_of: dict[Pattern, list[int]] = {}
        if not self.is_whole_score:
            for place, pattern in _patterns([[note.pitch for note in chord] for chord in chords.notes]):
                self._places_of.setdefault(pattern, []).append(place)
        self._repeats = np.array(chords.repeats, np.intp).reshape(-1, 2).T // _BLOCK

    def for_steps_from(self, step: int, places: np.ndarray, costs: np.ndarray) -> np.ndarray:
        """Given what it has cost to reach the places that were searched last."""
        best = int(places[costs.argmin()])
        worth = self._likeness(step, best) - np.abs(self._blocks - best // _BLOCK) / _CERTAIN
        for block in _cheapest_blocks(places, costs):
            worth[block : block + _AHEAD] = _CERTAIN
        origins, targets = self._repeats
        for here in self._in_each_hand(best):
            for block in targets[(origins >= here) & (origins < here + _AHEAD)]:
                worth[block : block + 2] = _CERTAIN
        for here in self._in_each_hand(best):
            worth[max(0, here - _BEHIND) : here + _AHEAD + 1] = 2 * _CERTAIN
        blocks = np.sort(np.argpartition(-worth, self._most_blocks)[: self._most_blocks])
        chosen: np.ndarray = (_BLOCK * blocks[:, None] + np.arange(_BLOCK)).ravel()
        return chosen[: np.searchsorted(chosen, len(self._chords.notes))]

    def _likeness(self, step: int, best: int) -> np.ndarray:
        """How much of what is played next lies in each block or beside it. Rare patterns count for most."""
        found, weights = [best], [0.0]
        for _, pattern in _patterns(self._struck[step : step + STEPS_AT_A_TIME + 3 * _PATTERN]):
            if places := self._places_of.get(pattern):
                first = max(0, bisect_left(places, best) - _MOST_OCCURRENCES // 2)
                nearest = places[first : first + _MOST_OCCURRENCES]
                found += nearest
                weights += [len(places) ** -0.5] * len(nearest)
        votes = np.bincount(np.array(found) // _BLOCK, weights, len(self._blocks))
        return np.convolve(votes**2, (0.5, 1, 0.5), "same")

    def _in_each_hand(self, place: int) -> Iterator[int]:
        """The blocks that hold the same moment of the music."""
        written_s = self._chords.written_s
        for span in self._chords.spans:
            yield bisect_left(written_s, written_s[place], span.start, span.stop - 1) // _BLOCK


def _patterns(chords: Sequence[Sequence[int]]) -> Iterator[tuple[int, Pattern]]:
    """The top and the bottom line of each few chords."""
    lines = [max(chord) for chord in chords], [min(chord) for chord in chords]
    for first in range(len(chords) - _PATTERN + 1):
        for pattern in {tuple(line[first : first + _PATTERN]) for line in lines}:
            yield first, pattern


def _cheapest_blocks(places: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """The best reading so far, and its closest rivals, as in a passage that is written twice."""
    starts = np.arange(0, len(places), _BLOCK)
    cheapest = np.minimum.reduceat(costs, starts).argsort()[: 1 + _RIVALS]
    return np.asarray(places[starts[cheapest]] // _BLOCK)
