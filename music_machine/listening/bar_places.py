"""The places in a bar where a note can begin, and how likely a rhythm is to go from each to each."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from songs.score import Meter

STEPS_IN_A_QUARTER = 24
BAR, HALF_BAR, BEAT, EIGHTH, TRIPLET, SIXTEENTH, THIRTY_SECOND = range(7)
"""A place's level, from the strongest down."""
_CHANCE_OF_A_NOTE = (0.93, 0.85, 0.72, 0.35, 0.015, 0.10, 0.004)
_CHANCE_IN_COMPOUND_TIME = 0.5
_CHANCE_OF_RESOLVING = 0.92
_CHANCE_OF_OPENING = (0.6, 0.04, 0.02, 0.005, 0.0001, 0.001, 0.0001)
_CHANCE_OF_AN_UPBEAT = 0.12
_ACCENT = (0.6, 0.3, 0.0, -0.3, -0.4, -0.4, -0.4)
_LEAST_CHANCE = 1e-9


@dataclass(frozen=True)
class Places:
    """Those of one meter, in steps from the bar line."""

    meter: Meter
    steps: NDArray[np.int64]
    levels: NDArray[np.int64]
    chances: NDArray[np.float64]
    """That the note after one at the row's place is at the column's, no more than a bar later."""
    openings: NDArray[np.float64]
    """That a piece begins there."""

    @property
    def bar_steps(self) -> int:
        return int(self.meter.bar_quarters * STEPS_IN_A_QUARTER)

    @property
    def beat_steps(self) -> int:
        return int(self.meter.beat_quarters * STEPS_IN_A_QUARTER)

    @property
    def distances(self) -> NDArray[np.int64]:
        """From the row's place forward to the column's. A place is a whole bar from itself."""
        return np.asarray((self.steps[None, :] - self.steps[:, None] - 1) % self.bar_steps + 1)

    @property
    def accents(self) -> NDArray[np.float64]:
        """How far a note there tends to stand out."""
        return np.array(_ACCENT)[self.levels]


@cache
def places_in(meter: Meter) -> Places:
    bar, beat = (int(length * STEPS_IN_A_QUARTER) for length in (meter.bar_quarters, meter.beat_quarters))
    levels = {step: level for step in range(bar) if (level := _level_of(step, meter)) is not None}
    steps = list(levels)
    chances = np.full((len(steps), len(steps)), _LEAST_CHANCE)
    for row, start in enumerate(steps):
        none_so_far = 1.0
        for column in np.roll(np.arange(len(steps)), -row - 1):
            end = steps[column]
            in_its_beat = start < end < (start // beat + 1) * beat
            chance = _chance(levels[start], levels[end], in_its_beat, meter)
            chances[row, column] += none_so_far * chance
            none_so_far *= 1 - chance
    upbeats = (bar - STEPS_IN_A_QUARTER, bar - STEPS_IN_A_QUARTER // 2)
    openings = [_CHANCE_OF_AN_UPBEAT if s in upbeats else _CHANCE_OF_OPENING[levels[s]] for s in steps]
    return Places(meter, np.array(steps), np.array(list(levels.values())), chances, np.array(openings))


def _level_of(step: int, meter: Meter) -> int | None:
    spans = {
        BAR: meter.bar_quarters,
        HALF_BAR: 2 if meter.count == 4 else meter.bar_quarters,
        BEAT: meter.beat_quarters,
    }
    for level, quarters in spans.items():
        if step % (quarters * STEPS_IN_A_QUARTER) == 0:
            return HALF_BAR if meter.compound and level == BEAT else level
    for level, parts in ((EIGHTH, 2), (TRIPLET, 3), (SIXTEENTH, 4), (THIRTY_SECOND, 8)):
        if step % (STEPS_IN_A_QUARTER // parts) == 0 and not (level == TRIPLET and meter.compound):
            return level
    return None


def _chance(start: int, end: int, in_its_beat: bool, meter: Meter) -> float:
    """Of a note at the level `end`, if none has come since the one at `start`."""
    if in_its_beat and start > BEAT and (start == TRIPLET) != (end == TRIPLET):
        return 0.0
    if start > BEAT and (end < start or (in_its_beat and end == start and start in (EIGHTH, TRIPLET))):
        return _CHANCE_OF_RESOLVING
    return _CHANCE_IN_COMPOUND_TIME if meter.compound and end == EIGHTH else _CHANCE_OF_A_NOTE[end]
