"""Swing: pairs of notes that are written alike and played long and short."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction

EVEN, TRIPLET = Fraction(1, 2), Fraction(2, 3)
EIGHTHS, SIXTEENTHS = Fraction(1), Fraction(1, 2)


@dataclass(frozen=True)
class Swing:
    """How pairs are played from a place on."""

    start_quarters: Fraction = Fraction(0)
    first_share: Fraction = TRIPLET
    pair_quarters: Fraction = EIGHTHS

    def __post_init__(self) -> None:
        if not 0 < self.first_share < 1 or self.pair_quarters not in (EIGHTHS, SIXTEENTHS):
            raise ValueError("not a swing")

    @property
    def words(self) -> str:
        if self.first_share == EVEN:
            return "Straight"
        return "Swing 16ths" if self.pair_quarters == SIXTEENTHS else "Swing"


STRAIGHT = Swing(first_share=EVEN)


def changes_among(swings: Iterable[Swing]) -> tuple[Swing, ...]:
    """In order. Of several at one place, the last holds."""
    latest = {swing.start_quarters: swing for swing in swings}
    if all(swing.first_share == EVEN for swing in latest.values()):
        return ()
    return tuple(latest[start] for start in sorted(latest))


class SwungPairs:
    """Turns a written place into the place at which it is played, and back. Both are in quarter notes."""

    def __init__(self, pairs: Iterable[Swing]) -> None:
        self._pairs = [(float(p.start_quarters), float(p.pair_quarters), float(p.first_share)) for p in pairs]
        self._starts = [start for start, _, _ in self._pairs]

    def played(self, quarters: float) -> float:
        start, length, share = self._pair_at(quarters)
        return start + length * _bent((quarters - start) / length, 0.5, share)

    def written(self, quarters: float) -> float:
        start, length, share = self._pair_at(quarters)
        return start + length * _bent((quarters - start) / length, share, 0.5)

    def _pair_at(self, quarters: float) -> tuple[float, float, float]:
        index = bisect_right(self._starts, quarters) - 1
        if index < 0 or quarters >= self._starts[index] + self._pairs[index][1]:
            return quarters, 1.0, 0.5
        return self._pairs[index]


def _bent(part: float, old_middle: float, new_middle: float) -> float:
    if part <= old_middle:
        return part / old_middle * new_middle
    return new_middle + (part - old_middle) / (1 - old_middle) * (1 - new_middle)
