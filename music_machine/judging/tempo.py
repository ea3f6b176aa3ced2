"""The tempo at which a take was played, from the times of its right notes."""

from collections.abc import Iterable
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from music_machine.judging.habits import evened, onset_of
from music_machine.judging.hand_lag import lags_in
from music_machine.judging.passage import Passage
from music_machine.judging.review import Verdict

_SHORTEST_STEP_S, _LONGEST_STEP_S = 0.9, 8.0
_STEADY_WITHIN = 0.2


class Step(NamedTuple):
    """About a second of the music, which is long enough for a hand's unevenness to matter little."""

    bar: int
    written_s: float
    pace: float
    """The seconds played for each written one."""


def steps_in(verdicts: Iterable[Verdict], passage: Passage) -> list[Step]:
    """In the order in which they were played. None spans a jump back."""
    bars = {onset_of(each, passage): each.bar for each in verdicts if each.fits and each.onset_s is not None}
    off_the_beat = {*evened([*bars])}
    for lag in lags_in(bars):
        off_the_beat.update(onset for onset in bars if lag.covers(onset.hand, onset.written_s))
    onsets = sorted((at.heard_s, at.written_s, bar) for at, bar in bars.items() if at not in off_the_beat)
    marks = onsets[:1]
    for onset in onsets:
        if abs(onset[1] - marks[-1][1]) >= _SHORTEST_STEP_S:
            marks.append(onset)
    return [
        Step(bar, from_s, (ended_s - began_s) / (until_s - from_s))
        for (began_s, from_s, bar), (ended_s, until_s, _) in pairwise(marks)
        if 0 < until_s - from_s <= _LONGEST_STEP_S and ended_s > began_s
    ]


def tempo_played(verdicts: Iterable[Verdict], passage: Passage) -> float:
    """As a multiple of the written tempo."""
    paces = [step.pace for step in steps_in(verdicts, passage)]
    return round(passage.tempo_multiplier / median(paces or [1.0]), 3)


def is_steady(verdicts: Iterable[Verdict], passage: Passage) -> bool:
    """Whether the player kept to the written rhythm, at some tempo."""
    paces = [step.pace for step in steps_in(verdicts, passage)]
    usual = median(paces or [1.0])
    return len(paces) > 1 and sum(abs(pace / usual - 1) < _STEADY_WITHIN for pace in paces) >= 0.75 * len(
        paces
    )
