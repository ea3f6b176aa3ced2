"""The likeliest places of a performance's onsets in one meter and near one tempo, by Viterbi's algorithm.

A state is a place in the bar and a local pace. Costs are negative logarithms of chances.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from music_machine.listening.bar_places import STEPS_IN_A_QUARTER, Places

Floats = NDArray[np.float64]
Steps = NDArray[np.int64]
_Costs = NDArray[np.float32]

_BENDS = np.linspace(-0.35, 0.35, 15)
"""The local pace against the usual one, as logarithms."""
_JITTER_S, _JITTER_SHARE, _TAIL = 0.022, 0.06, 4.0
_DRIFT_IN_A_SECOND, _COST_OF_BEING_BENT, _COST_OF_OPENING_BENT = 0.035, 3.0, 10.0
_COST_OF_A_PAUSE, _COST_OF_AN_EMPTY_BAR, _COST_OF_A_SPREAD_CHORD, _SPREAD_S = 6.0, 3.0, 3.0, 0.035
_ONSETS_AT_ONCE = 1000


@dataclass(frozen=True)
class Decoded:
    steps: Steps
    """Of each onset, from the bar line before the first."""
    timing_cost: float
    """How far the playing is from them."""


def decode(onsets_s: Floats, accents: Floats, places: Places, quarter_s: float) -> Decoded:
    """`accents` say how far each onset stands out."""
    decoder = _Decoder(places, quarter_s)
    opening = -np.log(places.openings)[:, None] + _COST_OF_OPENING_BENT * _BENDS**2
    costs = (opening + decoder.accent_costs(accents[0])).astype(np.float32)
    steps: list[int] = []
    for first in range(0, max(1, len(onsets_s) - 1), _ONSETS_AT_ONCE):
        last = first + _ONSETS_AT_ONCE + 1
        start, moves, costs = decoder.run(costs, np.diff(onsets_s[first:last]), accents[first + 1 : last])
        steps = steps or [start]
        steps.extend(steps[-1] + np.cumsum(moves, dtype=int))
    return Decoded(np.array(steps), decoder.timing_cost)


class _Decoder:
    def __init__(self, places: Places, quarter_s: float) -> None:
        self.timing_cost = 0.0
        self._places = places
        self._steps_s = quarter_s * np.exp(_BENDS) / STEPS_IN_A_QUARTER
        self._lengths, index = np.unique(places.distances, return_inverse=True)
        self._length_index = index.reshape(places.distances.shape)
        self._move_costs = np.repeat(-np.log(places.chances)[:, :, None], len(_BENDS), 2).astype(np.float32)
        self._accents = places.accents[:, None].astype(np.float32)

    def accent_costs(self, accent: float) -> _Costs:
        return np.asarray(self._accents * (self._accents / 2 - accent), np.float32)

    def run(self, costs: _Costs, gaps_s: Floats, accents: Floats) -> tuple[int, list[int], _Costs]:
        """The first place, each move in steps, and costs from which only the last state can go on."""
        timing, empty_bars = self._timing_costs(gaps_s[:, None, None])
        bending = _bending_costs(gaps_s[:, None, None])
        staying = (_COST_OF_A_SPREAD_CHORD + gaps_s / _SPREAD_S + np.log(_SPREAD_S)).astype(np.float32)
        trail = []
        for gap, accent in enumerate(accents):
            bent = (costs.T[:, :, None] + bending[gap][:, None, :]).min(axis=0)
            trail.append((costs, bent))
            moving = timing[gap].take(self._length_index, axis=0)
            moving += self._move_costs
            moving += bent[:, None, :]
            costs = np.minimum(moving.min(axis=0) + self.accent_costs(accent), bent + staying[gap])
        place, bend = np.unravel_index(costs.argmin(), costs.shape)
        ending = np.full(costs.shape, np.inf, np.float32)
        ending[place, bend] = 0
        moves = []
        for gap, (costs, bent) in reversed(list(enumerate(trail))):
            lengths = self._length_index[:, place]
            moving = bent[:, bend] + self._move_costs[:, place, 0] + timing[gap, lengths, bend]
            if bent[place, bend] + staying[gap] < moving.min() + self.accent_costs(accents[gap])[place, 0]:
                moves.append(0)
                self.timing_cost += float(staying[gap])
            else:
                length = lengths[place := moving.argmin()]
                moves.append(self._lengths[length] + empty_bars[gap, length, bend] * self._places.bar_steps)
                self.timing_cost += float(timing[gap, length, bend])
            before = (costs[place] + bending[gap, :, bend]).argmin()
            self.timing_cost += float(bending[gap, before, bend])
            bend = before
        return int(self._places.steps[place]), moves[::-1], ending

    def _timing_costs(self, gaps_s: Floats) -> tuple[_Costs, Steps]:
        """For each gap, length and bend, with as many whole bars added as fit best."""
        bar, lengths = self._places.bar_steps, self._lengths[:, None]
        bars = np.rint((gaps_s / self._steps_s - lengths) / bar).clip(min=0)
        written_s = ((lengths + bars * bar) * self._steps_s).astype(np.float32)
        spread_s = np.sqrt(_JITTER_S**2 + (_JITTER_SHARE * written_s) ** 2)
        played_s = gaps_s.astype(np.float32)
        errors = (played_s - written_s) / spread_s
        in_time = (_TAIL + 1) / 2 * np.log1p(errors**2 / _TAIL) + np.log(spread_s) + 1
        in_time += _COST_OF_AN_EMPTY_BAR * np.minimum(bars, 2)
        paused = _COST_OF_A_PAUSE + np.log(played_s**2 / written_s)
        return np.where((errors > 0) & (bars == 0), np.minimum(in_time, paused), in_time), bars.astype(int)


def _bending_costs(gaps_s: Floats) -> _Costs:
    """For each gap, from the row's bend to the column's."""
    changes = np.abs(_BENDS[:, None] - _BENDS) / (_DRIFT_IN_A_SECOND * np.sqrt(gaps_s))
    return np.asarray(changes + _COST_OF_BEING_BENT * np.minimum(gaps_s, 1.0) * _BENDS**2, np.float32)
