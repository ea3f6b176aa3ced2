"""The likeliest way that a take went through the score, by Viterbi's algorithm.

Each place carries what its best path knows: the tempo, when the chord began, and how much of it has sounded.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, reduce
from operator import add

import numpy as np

from music_machine.whole_take.chords import Chords
from music_machine.whole_take.recording import Struck
from music_machine.whole_take.shortlist import STEPS_AT_A_TIME, Shortlist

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
    struck = [[played[note].pitch for note in group] for group in groups]
    shortlist = Shortlist(chords, struck)
    for index, pitches in enumerate(struck):
        search.take(index, pitches)
        if not (shortlist.is_whole_score or index % STEPS_AT_A_TIME):
            search.look_at(shortlist.for_steps_from(index, search.places, search.costs))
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
    """Keeps the cheapest way to each of `places`, one played note after another."""

    def __init__(self, chords: Chords, times_s: list[float], jump_cost: float) -> None:
        self._jump_cost = jump_cost
        self._chords, self._times_s = chords, times_s
        self.places = np.arange(len(chords.notes))
        self._starts = np.concatenate([np.full(len(span), span.start) for span in chords.spans])
        self._passed = np.concatenate(
            [[0], np.cumsum(_MISSED_CHORD + _MISSED_NOTE * np.minimum(chords.sizes, 3))]
        )
        self._of_place = np.stack(
            [
                _MID_BAR * (np.diff(chords.bars, prepend=-1) == 0),
                np.where(chords.allows.any(axis=0), 0.3, 1.0),
                chords.written_s / (chords.written_s.max() + 1),
            ]
        )
        self._of_pitch = np.stack(
            [chords.costs, chords.holds & ~chords.allows, chords.fills], axis=1, dtype=np.float32
        )
        self._all_repeats = np.array(chords.repeats, np.intp).reshape(-1, 2).T
        gaps_s = np.diff(times_s)
        written_gaps_s = np.diff(chords.written_s[: chords.spans[0].stop])
        usual_s = float(np.median(gaps_s[gaps_s > 0.1])) if (gaps_s > 0.1).any() else 0.5
        self._pause_s = max(0.6, 2.2 * usual_s)
        pace = usual_s / max(0.1, np.median(written_gaps_s)) if len(written_gaps_s) else 1.0
        self._carried = np.zeros((3, len(self.places)))
        self._carried[_PACE], self._carried[_BEGAN] = pace, times_s[0]
        skipped = self._passed[:-1] - self._passed[self._starts]
        self.costs = np.minimum(skipped, _LATE_START + self._of_place[0]) + 1e-5 * self.places
        self.costs += _LATE_START * (self._starts > 0)
        self._moves: list[tuple[np.ndarray, int, np.ndarray]] = []
        self.look_at(self.places)

    def look_at(self, places: np.ndarray) -> None:
        """From now on, at these alone. Those that are new must be jumped or stepped to."""
        before = np.searchsorted(self.places, places).clip(max=len(self.places) - 1)
        self.costs = np.where(self.places[before] == places, self.costs[before], np.inf)
        self.places, self._carried = places, self._carried.take(before, axis=1)
        self._columns = np.arange(len(places))
        # Each row is for a step of one more chord.
        lengths = np.arange(1, _STEPS + 1)[:, None]
        self._sources = np.maximum(self._columns - lengths, 0)
        origins, written_s = places[self._sources], self._chords.written_s
        self._step_costs = np.where(
            (origins == places - lengths) & (origins >= self._starts[places]),
            self._passed[places] - self._passed[origins + 1],
            np.inf,
        )
        self._written_steps_s = np.abs(written_s[places] - written_s[origins])
        self._sizes = self._chords.sizes[places]
        self._mid_bar, self._stay_share, self._shares = self._of_place.take(places, axis=1)
        self._stumbles_from = np.searchsorted(places, places - _STUMBLE_PLACES)
        repeats = np.searchsorted(places, self._all_repeats).clip(max=len(places) - 1)
        self._repeats = repeats[:, (places[repeats] == self._all_repeats).all(axis=0)]
        self._options, self._next_paces = np.full((2, _ROUND_REPEAT + 1, len(places)), np.inf)
        self._fit_of = cache(lambda pitch: self._of_pitch[pitch].take(places, axis=1))

    def take(self, index: int, pitches: list[int]) -> None:
        now_s, sizes = self._times_s[index], self._sizes
        pace, began_s, sounded = self._carried
        misfit, hits, fills = reduce(add, map(self._fit_of, pitches))
        if not index:
            sounded[:] = fills
            self.costs += misfit
            return
        leaving = self.costs + _MISSED_NOTE * np.minimum(np.maximum(sizes - sounded, 0), 3)
        best = int(leaving.argmin())
        gap_s, sources, options = now_s - self._times_s[index - 1], self._sources, self._options
        surplus = np.minimum(np.maximum(sounded + hits - sizes, 0), hits)
        lingering = min(2.0, max(0.1, 0.9 * math.log(gap_s / 0.05 + 1e-9)))
        options[_STAY] = self.costs + _STRUCK_AGAIN * surplus + lingering * self._stay_share
        paces = pace.take(sources)
        slowing = np.log(
            (now_s + _SLACK_S - began_s.take(sources)) / (paces * self._written_steps_s + _SLACK_S)
        )
        # Waiting too long is common, and coming far too soon is not.
        felt = np.minimum(np.maximum(slowing, -_MOST_HASTE), _MOST_DELAY)
        options[1:_JUMP] = leaving.take(sources) + self._step_costs + _OFF_TIME * felt * felt
        discount = _AFTER_A_PAUSE if gap_s > self._pause_s else 0.0
        options[_JUMP] = self._jump_costs(best, leaving[best] + self._jump_cost - discount)
        if self._repeats.size:
            origins, targets = self._repeats
            options[_ROUND_REPEAT] = np.inf
            np.minimum.at(options[_ROUND_REPEAT], targets, leaving[origins] + _REPEAT_COST)
        moves, next_paces = options.argmin(axis=0), self._next_paces
        next_paces[_STAY], next_paces[_JUMP:] = pace, pace[best]
        next_paces[1:_JUMP] = paces * (1 + _TEMPO_FOLLOWS * felt)
        chosen, stays = moves * len(moves) + self._columns, moves == _STAY
        pace[:] = next_paces.take(chosen)
        began_s[:] = np.where(stays, began_s, now_s)
        sounded[:] = sounded * stays + fills
        self.costs = options.take(chosen) + misfit
        self._moves.append((self.places, int(self.places[best]), moves.astype(np.int8)))

    def _jump_costs(self, origin: int, least: float) -> np.ndarray:
        """Of two places that fit alike, the nearer wins."""
        costs: np.ndarray = self._mid_bar + np.abs(self._shares - self._shares[origin]) + least
        costs[self._stumbles_from[origin] : origin] -= _STUMBLE_DISCOUNT
        return costs

    def trace_back(self, groups: list[range]) -> tuple[list[Step], float]:
        ends = np.concatenate([np.full(len(span), span.stop - 1) for span in self._chords.spans])
        final = self.costs + np.minimum(_EARLY_END, ends[self.places] - self.places)
        place, steps = int(self.places[final.argmin()]), []
        for group, (places, best, moves) in zip(reversed(groups), reversed(self._moves), strict=False):
            move = int(moves[places.searchsorted(place)])
            steps.append(Step(group, place, move >= _JUMP))
            if move == _ROUND_REPEAT:
                repeats = self._chords.repeats
                place = max(origin for origin, target in repeats if target == place and origin in places)
            else:
                place = best if move == _JUMP else place - move
        return [Step(groups[0], place, True), *reversed(steps)], float(final.min())
