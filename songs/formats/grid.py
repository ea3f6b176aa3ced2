"""Turn played or rounded times into note values that can be written down."""

import math
from collections.abc import Iterable
from fractions import Fraction
from itertools import pairwise

_DIVISIONS = (4, 3, 6, 8, 12, 16)
_EXACT_QUARTERS = 0.012
_CHORD_SPREAD_QUARTERS = 0.07


class Grid:
    """Divides each quarter note in the simplest way that suits the onsets within it."""

    def __init__(self, onsets_quarters: Iterable[float]) -> None:
        beats: dict[int, list[float]] = {}
        for onset in sorted(set(onsets_quarters)):
            beats.setdefault(math.floor(onset + _EXACT_QUARTERS), []).append(onset)
        self._divisions = {beat: _division_for(onsets) for beat, onsets in beats.items()}

    def snap(self, quarters: float) -> Fraction:
        division = self._division_at(quarters)
        return Fraction(round(quarters * division), division)

    def place(self, start_quarters: float, end_quarters: float) -> tuple[Fraction, Fraction]:
        """The start and length of a note. Players let go early, so an end is rounded up more readily."""
        start = self.snap(start_quarters)
        division = self._division_at(end_quarters)
        end = Fraction(math.floor(end_quarters * division + 0.85), division)
        return start, max(end - start, Fraction(1, self._division_at(float(start))))

    def _division_at(self, quarters: float) -> int:
        return self._divisions.get(math.floor(quarters + _EXACT_QUARTERS), 4)


def _division_for(onsets: list[float]) -> int:
    def error(division: int) -> float:
        return max(abs(onset * division - round(onset * division)) for onset in onsets) / division

    def merges_notes(division: int) -> bool:
        return any(
            later - earlier > _CHORD_SPREAD_QUARTERS and round(earlier * division) == round(later * division)
            for earlier, later in pairwise(onsets)
        )

    for division in _DIVISIONS:
        if error(division) < _EXACT_QUARTERS * min(1.0, (4 / division) ** 2 * 2):
            return division
    by_fit = (3, 4) if error(3) < error(4) / 2 else (4, 3)
    return next((division for division in (*by_fit, 6, 8) if not merges_notes(division)), 16)
