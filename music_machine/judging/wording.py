"""Bars, times and intervals in words."""

from collections.abc import Iterable
from itertools import groupby

_MOST_RUNS_NAMED = 5


def name_bars(bars: Iterable[int]) -> str:
    """As in "bars 2, 5-7"."""
    numbers = sorted(set(bars))
    named = ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in _runs(numbers))
    return f"bar{'s' if len(numbers) > 1 else ''} {named}"


def name_bars_briefly(bars: Iterable[int]) -> str:
    numbers = sorted(set(bars))
    if len(_runs(numbers)) <= _MOST_RUNS_NAMED:
        return name_bars(numbers)
    return f"{len(numbers)} of bars {numbers[0]}-{numbers[-1]}"


def in_ms(seconds: float) -> str:
    """To the nearest ten, and without its sign."""
    return f"{10 * round(100 * abs(seconds))} ms"


def name_interval(semitones: int) -> str:
    """Without its direction."""
    octaves, rest = divmod(size := abs(semitones), 12)
    if rest:
        return "a semitone" if size == 1 else f"{size} semitones"
    return "an octave" if octaves == 1 else f"{octaves} octaves"


def _runs(numbers: list[int]) -> list[list[int]]:
    return [[n for _, n in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]
