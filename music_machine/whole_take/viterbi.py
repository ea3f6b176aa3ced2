"""The likeliest way that a take went through the score, by Viterbi's algorithm.

Each place carries what its best path knows: the tempo, when the chord began, and how much of it has sounded.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from operator import add

import numpy as np

from music_machine.whole_take.chords import Chords
from music_machine.whole_take.recording import Struck

_TOGETHER_S, _WIDEST_CHORD_S = 0.035, 0.07
_STEPS = 4
_STAY, _JUMP, _ROUND_REPEAT = 0, _STEPS + 1, _STEPS + 2
_MISSED_NOTE, _MISSED_CHORD, _STRUCK_AGAIN = 0.9, 1.4, 2.2
JUMP_COST, _AFTER_A_PAUSE, _STUMBLE_DISCOUNT, _MID_BAR = 12.0, 3.0, 2.5, 1.0
_REPEAT_COST, _LATE_START, _EARLY_END = 2.0, 6.0, 4.0
_STUMBLE_PLACES = 8
_OFF_TIME, _MOST_HASTE, _MOST_DELAY = 1.3, 1.6, 1.1
_TEMPO_FOLLOWS = 0.2
_SLACK_S = 0.04
# A longer score is searched only this far around the best place, so that the work grows with the take alone.
_MOST_PLACES = 4000
_PACE, _BEGAN, _SOUNDED = range(3)


@dataclass(frozen=True)
class Step:
    """Notes that were struck together, and the chord that they belong to."""

    notes: range
    place: int
    jumped: bool


def find_path(
    chords: Chords, played: Sequence[Struck], jump_cost: float = JUMP_COST
) -> tuple[list[Step], float]:
    """With its cost."""
    groups = _struck_together(played)
    search = _Search(chords, [played[group.start].onset_s for group in groups], jump_cost)
    for index, group in enumerate(groups):
        search.take(index, [played[note].pitch for note in group])
    return search.trace_back(groups)


def _struck_together(played: Sequence[Struck]) -> list[range]:
    groups, first = [], 0
    for index in range(1, len(played)):
        onset_s = played[index].onset_s
        if (
            onset_s - played[index - 1].onset_s > _TOGETHER_S
            or onset_s - played[first].onset_s > _WIDEST_CHORD_S
        ):
            groups.append(range(first, index))
            first = index
    return [*groups, range(first, len(played))]


class _Search:
    """Keeps the cheapest way to each place in the score, one played note after another."""

    def __init__(self, chords: Chords, times_s: list[float], jump_cost: float) -> None:
        self._jump_cost = jump_cost
        self._chords, self._times_s = chords, times_s
        count = len(chords.notes)
        self._width = min(count, _MOST_PLACES)
        self._places = np.arange(count)
        # Each row is for a step of one more chord.
        sources = self._places - np.arange(1, _STEPS + 1)[:, None]
        starts = np.concatenate([np.full(len(span), span.start) for span in chords.spans])
        passed = np.concatenate([[0], np.cumsum(_MISSED_CHORD + _MISSED_NOTE * np.minimum(chords.sizes, 3))])
        self._step_costs = np.where(
            sources < starts, np.inf, passed[:-1] - passed[np.maximum(sources + 1, 0)]
        )
        self._written_steps_s = np.abs(chords.written_s - chords.written_s[np.maximum(sources, 0)])
        self._sources = np.maximum(sources, 0)
        self._mid_bar = _MID_BAR * (np.diff(chords.bars, prepend=-1) == 0)
        self._stay_share = np.where(chords.allows.any(axis=0), 0.3, 1.0)
        self._repeats = np.array(chords.repeats, np.intp).reshape(-1, 2).T
        gaps_s = np.diff(times_s)
        written_gaps_s = np.diff(chords.written_s[: chords.spans[0].stop])
        usual_s = float(np.median(gaps_s[gaps_s > 0.1])) if (gaps_s > 0.1).any() else 0.5
        self._pause_s = max(0.6, 2.2 * usual_s)
        pace = usual_s / max(0.1, np.median(written_gaps_s)) if len(written_gaps_s) else 1.0
        self._carried = np.zeros((3, count))
        self._carried[_PACE], self._carried[_BEGAN] = pace, times_s[0]
        self._costs = (
            np.minimum(passed[:-1] - passed[starts], _LATE_START + self._mid_bar) + 1e-5 * self._places
        )
        self._costs += _LATE_START * (starts > 0)
        self._of_pitch = np.stack(
            [chords.costs, chords.holds & ~chords.allows, chords.fills], axis=1, dtype=np.float32
        )
        self._shares = chords.written_s / (chords.written_s.max() + 1)
        self._options, self._next_paces = np.full((2, _ROUND_REPEAT + 1, self._width), np.inf)
        self._moves: list[tuple[int, int, np.ndarray]] = []

    def take(self, index: int, pitches: list[int]) -> None:
        now_s, sizes = self._times_s[index], self._chords.sizes
        pace, began_s, sounded = self._carried
        if not index:
            misfit, _, sounded[:] = self._of_pitch[pitches].sum(axis=0)
            self._costs += misfit
            return
        leaving = self._costs + _MISSED_NOTE * np.minimum(np.maximum(sizes - sounded, 0), 3)
        best = int(leaving.argmin())
        first = min(max(0, best - self._width // 2), len(leaving) - self._width)
        near = slice(first, first + self._width)
        misfit, hits, fills = reduce(add, (self._of_pitch[pitch, :, near] for pitch in pitches))
        gap_s, sources, options = now_s - self._times_s[index - 1], self._sources[:, near], self._options
        surplus = np.minimum(np.maximum(sounded[near] + hits - sizes[near], 0), hits)
        lingering = min(2.0, max(0.1, 0.9 * math.log(gap_s / 0.05 + 1e-9)))
        options[_STAY] = self._costs[near] + _STRUCK_AGAIN * surplus + lingering * self._stay_share[near]
        paces = pace.take(sources)
        slowing = np.log(
            (now_s + _SLACK_S - began_s.take(sources)) / (paces * self._written_steps_s[:, near] + _SLACK_S)
        )
        # Waiting too long is common, and coming far too soon is not.
        felt = np.minimum(np.maximum(slowing, -_MOST_HASTE), _MOST_DELAY)
        options[1:_JUMP] = leaving.take(sources) + self._step_costs[:, near] + _OFF_TIME * felt * felt
        discount = _AFTER_A_PAUSE if gap_s > self._pause_s else 0.0
        options[_JUMP] = self._jump_costs(best, leaving[best] + self._jump_cost - discount, near)
        if self._repeats.size:
            origins, targets = self._repeats[:, (self._repeats[1] >= first) & (self._repeats[1] < near.stop)]
            options[_ROUND_REPEAT] = np.inf
            np.minimum.at(options[_ROUND_REPEAT], targets - first, leaving[origins] + _REPEAT_COST)
        moves, next_paces = options.argmin(axis=0), self._next_paces
        next_paces[_STAY], next_paces[_JUMP:] = pace[near], pace[best]
        next_paces[1:_JUMP] = paces * (1 + _TEMPO_FOLLOWS * felt)
        chosen, stays = moves * self._width + self._places[: self._width], moves == _STAY
        pace[near] = next_paces.take(chosen)
        began_s[near] = np.where(stays, began_s[near], now_s)
        sounded[near] = sounded[near] * stays + fills
        if self._width < len(leaving):
            self._costs.fill(np.inf)
        self._costs[near] = options.take(chosen) + misfit
        self._moves.append((first, best, moves.astype(np.int8)))

    def _jump_costs(self, origin: int, least: float, near: slice) -> np.ndarray:
        """Of two places that fit alike, the nearer wins."""
        costs: np.ndarray = self._mid_bar[near] + np.abs(self._shares[near] - self._shares[origin]) + least
        costs[max(0, origin - _STUMBLE_PLACES - near.start) : origin - near.start] -= _STUMBLE_DISCOUNT
        return costs

    def trace_back(self, groups: list[range]) -> tuple[list[Step], float]:
        ends = np.concatenate([np.full(len(span), span.stop - 1) for span in self._chords.spans])
        final = self._costs + np.minimum(_EARLY_END, ends - self._places)
        place, steps = int(final.argmin()), []
        for group, (first, best, moves) in zip(reversed(groups), reversed(self._moves), strict=False):
            move = int(moves[place - first])
            steps.append(Step(group, place, move >= _JUMP))
            if move == _ROUND_REPEAT:
                place = max(origin for origin, target in self._chords.repeats if target == place)
            else:
                place = best if move == _JUMP else place - move
        return [Step(groups[0], place, True), *reversed(steps)], float(final.min())
