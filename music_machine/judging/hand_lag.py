"""Finds where one hand was behind the other or ahead of it: throughout a take, or for a part of it."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import pairwise, takewhile
from statistics import median
from typing import NamedTuple

from music_machine.judging.habits import Onset, pace_between
from music_machine.judging.review import ON_TIME_S
from songs.hands import LEFT, RIGHT

_FEWEST_CHORDS, _MOST_OF_THEM, _LONG_LAG_S = 4, 0.8, 1.0
_APART_S, _SHORTEST_PART_S = 0.1, 3.0
_PACE_OF_WAITING, _ONE_STROKE_S = 1.5, 0.1
_Times = dict[float, float]
"""Seconds for each written time."""


class Lag(NamedTuple):
    """One hand was `late_s` behind the other, or if negative ahead, between two written times."""

    hand: int
    late_s: float
    first_s: float
    last_s: float

    def covers(self, hand: int, written_s: float) -> bool:
        return hand == self.hand and self.first_s <= written_s <= self.last_s


def late_by_s(lags: Iterable[Lag], hand: int, written_s: float) -> float:
    return next((lag.late_s for lag in lags if lag.covers(hand, written_s)), 0.0)


def lags_in(onsets: Iterable[Onset]) -> list[Lag]:
    """The hand that is out is the one that left the tempo. If they were never together, it is the left."""
    heard_s: dict[int, _Times] = {RIGHT: {}, LEFT: {}}
    for onset in onsets:
        heard_s.setdefault(onset.hand, {})[onset.written_s] = onset.heard_s
    right, left = heard_s[RIGHT], heard_s[LEFT]
    gaps_s = {at_s: left[at_s] - right[at_s] for at_s in sorted(left.keys() & right.keys())}
    lags = []
    for run in _throughout(gaps_s) or _in_parts(gaps_s):
        gap_s = median(gaps_s[at_s] for at_s in run)
        its = [Onset(RIGHT, *each) for each in right.items()]
        its += (Onset(LEFT, *each) for each in left.items() if run[0] <= each[0] <= run[-1])
        if abs(gap_s) > ON_TIME_S and (abs(gap_s) < _LONG_LAG_S or play_at_once(its)):
            lags.append(_lag_of(run, gap_s, [*gaps_s], right, left))
    return sorted(lags, key=lambda lag: lag.first_s)


def _throughout(gaps_s: _Times) -> list[list[float]]:
    """Nearly every chord, but for those at either end in which the hands were together."""
    if len(gaps_s) < _FEWEST_CHORDS or abs(usual_s := median(gaps_s.values())) <= ON_TIME_S:
        return []
    apart = [at_s for at_s, gap_s in gaps_s.items() if gap_s / usual_s > 0.5]
    if len(apart) < _MOST_OF_THEM * len(gaps_s):
        return []
    return [[at_s for at_s in gaps_s if apart[0] <= at_s <= apart[-1]]]


def _in_parts(gaps_s: _Times) -> list[list[float]]:
    """Runs of chords that were apart in the same way. One chord together does not end a run."""
    places, found = [*gaps_s], []
    for way in (1, -1):
        runs: list[list[int]] = []
        for index in (index for index, at_s in enumerate(places) if way * gaps_s[at_s] > _APART_S):
            if not runs or index - runs[-1][-1] > 2:
                runs.append([])
            runs[-1].append(index)
        for run in runs:
            chords = places[run[0] : run[-1] + 1]
            enough = len(run) >= max(_FEWEST_CHORDS, _MOST_OF_THEM * len(chords))
            if enough and chords[-1] - chords[0] >= _SHORTEST_PART_S:
                found.append(chords)
    return found


def _lag_of(run: list[float], gap_s: float, shared: list[float], right: _Times, left: _Times) -> Lag:
    before_s = max((at_s for at_s in shared if at_s < run[0]), default=-math.inf)
    after_s = min((at_s for at_s in shared if at_s > run[-1]), default=math.inf)
    in_order = [Onset(RIGHT, *each) for each in sorted(right.items())]
    pace = median(pace_between(*two) for two in pairwise(in_order))
    edges = [edge for edge in ((before_s, run[0]), (after_s, run[-1])) if math.isfinite(edge[0])]

    def slip_s(times: _Times, from_s: float, to_s: float) -> float:
        return times[to_s] - times[from_s] - pace * (to_s - from_s)

    slips_s = [sum(abs(slip_s(times, *edge)) for edge in edges) for times in (right, left)]
    hand, its, late_s = (RIGHT, right, -gap_s) if slips_s[0] > slips_s[1] else (LEFT, left, gap_s)

    def reach_s(end_s: float, together_s: float) -> float:
        """On through the notes that the hand has to itself, as long as they are as far out."""
        if not math.isfinite(together_s):
            return together_s
        low_s, high_s = sorted((end_s, together_s))
        own = sorted((at_s for at_s in its if low_s < at_s < high_s), key=lambda at_s: abs(at_s - end_s))
        return [end_s, *takewhile(lambda at_s: slip_s(its, end_s, at_s) / late_s > -0.5, own)][-1]

    return Lag(hand, late_s, reach_s(run[0], before_s), reach_s(run[-1], after_s))


def play_at_once(onsets: Sequence[Onset]) -> bool:
    """Whether most of the left hand's notes came while the right went on in tempo, rather than waited."""
    right = sorted({o.written_s: o for o in onsets if o.hand == RIGHT}.values(), key=lambda o: o.heard_s)
    paces = [pace_between(before, after) for before, after in pairwise(right)]
    usual, times_s = median(paces or [1.0]), [onset.heard_s for onset in right]

    def meanwhile(at_s: float) -> bool:
        step = bisect_left(times_s, at_s + _ONE_STROKE_S) - 1
        if step >= 0 and at_s - times_s[step] < _ONE_STROKE_S:
            return True
        return 0 <= step < len(paces) and 0 < paces[step] < _PACE_OF_WAITING * usual

    left = [onset for onset in onsets if onset.hand == LEFT]
    return 2 * sum(meanwhile(onset.heard_s) for onset in left) > len(left)
