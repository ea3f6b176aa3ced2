"""Cuts a melody into the note values that a musician would write: tied at bar lines, grouped by beat."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise

from songs.score import Bar, Meter, Note

_PLAIN = [Fraction(4, 2**halvings) for halvings in range(8)]
_VALUES = sorted([*_PLAIN, *(value * 3 / 2 for value in _PLAIN[:6])], reverse=True)
_FINEST_PLAIN = Fraction(1, 32)
_FINEST_TRIPLET = Fraction(1, 24)


@dataclass(frozen=True)
class Symbol:
    """One note head or rest. `value` is as written, which in a triplet is longer than it lasts."""

    note: Note | None
    start_quarters: Fraction
    value: Fraction
    triplet: int | None
    continues: bool

    @property
    def end_quarters(self) -> Fraction:
        return self.start_quarters + (self.value if self.triplet is None else self.value * 2 / 3)

    @property
    def dotted(self) -> bool:
        return self.value.numerator % 3 == 0

    @property
    def denominator(self) -> int:
        return int(4 / (self.value * 2 / 3 if self.dotted else self.value))


def symbols_of(line: Sequence[Note], bar: Bar) -> list[Symbol]:
    over = bisect_right(line, bar.start_quarters, key=lambda note: note.end_quarters)
    begun = bisect_left(line, bar.end_quarters, key=lambda note: note.start_quarters)
    notes = line[over:begun]
    origin = bar.downbeat_quarters
    first, last = bar.start_quarters - origin, bar.end_quarters - origin
    spans = [(max(n.start_quarters - origin, first), min(n.end_quarters - origin, last), n) for n in notes]
    triplets = _triplets({edge for *edges, _ in spans for edge in edges}, first, last, bar.meter)

    def triplet_at(place: Fraction) -> int | None:
        return next((index for index, (start, end) in enumerate(triplets) if start <= place < end), None)

    def rounded(place: Fraction) -> Fraction:
        step = _FINEST_PLAIN if triplet_at(place) is None else _FINEST_TRIPLET
        return round(place / step) * step

    note_at = {rounded(start): note for start, end, note in spans if rounded(start) < rounded(end)}
    edges = {rounded(edge) for edge in (first, last, *(edge for *both, _ in spans for edge in both))}
    symbols = []
    for start, end in pairwise(sorted(edges)):
        note = note_at.get(start)
        walls = {wall for both in triplets for wall in both if start < wall < end}
        for left, right in pairwise(sorted({start, end, *walls})):
            triplet = triplet_at(left)
            for place, value in _values(left, right, bar.meter, triplet is not None, note is None):
                continues = note is not None and (place > start or note.start_quarters < bar.start_quarters)
                symbols.append(Symbol(note, origin + place, value, triplet, continues))
    return symbols


def _triplets(
    edges: set[Fraction], first: Fraction, last: Fraction, meter: Meter
) -> list[tuple[Fraction, Fraction]]:
    """From where to where each goes: over several beats if it divides them in three, or a beat, or half."""
    cell = Fraction(1, 2) if meter.unit >= 8 else Fraction(1)
    triplets: list[tuple[Fraction, Fraction]] = []
    free_from = first
    for edge in sorted(edge for edge in edges if edge.denominator % 3 == 0):
        if edge < free_from:
            continue
        start, length = edge // cell * cell, cell
        for wider in (2 * cell, 4 * cell):
            begin, end = edge - wider / 3, edge + wider * 2 / 3
            within = {each for each in edges if begin < each < end}
            if (
                begin % cell == 0
                and begin >= free_from
                and end <= last
                and within == {edge, edge + wider / 3}
            ):
                start, length = begin, wider
        if length == cell and (middle := start + cell / 2) in edges:
            start, length = (start if edge < middle else middle), cell / 2
        triplets.append((start, free_from := start + length))
    return triplets


@lru_cache(maxsize=1024)
def _values(
    start: Fraction, end: Fraction, meter: Meter, triplet: bool, rest: bool
) -> tuple[tuple[Fraction, Fraction], ...]:
    values = []
    scale = Fraction(2, 3) if triplet else Fraction(1)
    while start < end:
        fitting = [value for value in _VALUES if value * scale <= end - start]
        if not fitting:
            break
        value = next((v for v in fitting if triplet or _shows_the_beat(start, v, meter, rest)), fitting[-1])
        values.append((start, value))
        start += value * scale
    return tuple(values)


def _shows_the_beat(start: Fraction, value: Fraction, meter: Meter, rest: bool) -> bool:
    beat = meter.beat_quarters
    into_beat = start % beat
    if into_beat + value <= beat:
        return True
    if into_beat == 0:
        whole_beats = value % beat == 0 and not (rest and start % value)
        return whole_beats or (not rest and not meter.compound and value == beat * 3 / 2)
    # The usual syncopations, while they stay within a pair of beats.
    within_pair = start % (2 * beat) + value <= 2 * beat
    return (
        not rest and not meter.compound and into_beat == beat / 2 and within_pair and value % (beat / 2) == 0
    )
