"""What people call a bar: its number on the page, and which time through it is.

Everywhere else a bar is its place in the order of playing. Here that is put into words, and read back.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise
from string import ascii_lowercase
from typing import NamedTuple, Protocol

from songs.caching import Caching
from songs.errors import BadInput

TIMES = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
LAST_TIME = -1
SPAN = r"bars? \d+[a-z]?(?:-\d+[a-z]?| with repeats|, \w+ time|, time \d+|,? to bar \d+[a-z]?)*"
"""The pattern of what `BarNames.span` gives."""
_MOST_RUNS_NAMED = 5
_MOST_TIMES_OF_ONE_BAR = 4
_MOST_BARS = 10_000


class Span(Protocol):
    @property
    def first_bar(self) -> int: ...
    @property
    def last_bar(self) -> int: ...


class Printed(NamedTuple):
    """A bar as somebody names it."""

    number: str
    time: int | None = None
    """From 1, or `LAST_TIME`."""


class Run(NamedTuple):
    """Bars that are played one after another, and numbered so on the page."""

    number: str
    bars: int


@dataclass(frozen=True)
class BarNames(Caching):
    """Those of one song. With no runs, the page counts its bars as they are played."""

    first_bar: int = 1
    runs: tuple[Run, ...] = ()

    @staticmethod
    def of(first_bar: int, in_the_file: Sequence[str]) -> "BarNames":
        numbers = _on_the_page(in_the_file)
        if numbers == [str(bar) for bar in range(first_bar, first_bar + len(numbers))]:
            return COUNTED
        runs = (Run(run[0], len(run)) for run in _runs(numbers))
        return BarNames(first_bar, tuple(runs))

    @staticmethod
    def from_json(document: object) -> "BarNames":
        """What is missing or damaged leaves the bars counted."""
        match document:
            case {"first_bar": int(first_bar), "runs": list(given)} if given and all(map(_is_a_run, given)):
                runs = tuple(Run(*run) for run in given)
                if sum(run.bars for run in runs) <= _MOST_BARS:
                    return BarNames(first_bar, runs)
        return COUNTED

    def to_json(self) -> dict[str, object]:
        return {"first_bar": self.first_bar, "runs": [list(run) for run in self.runs]}

    @property
    def differ(self) -> bool:
        return bool(self.runs)

    def number(self, bar: int) -> str:
        return self._bars[bar].number if bar in self._bars else str(bar)

    def last_number(self, last_bar: int) -> int:
        """The highest on the page, of a song that is played up to that bar."""
        return int(list(self._places)[-1].rstrip(ascii_lowercase)) if self.differ else last_bar

    def time(self, bar: int) -> int:
        return (self._bars[bar].time or 1) if bar in self._bars else 1

    def label(self, bar: int) -> str:
        """As in "9, second time". The first time goes without saying."""
        return self.number(bar) + _time_in_words(self.time(bar))

    def bar(self, bar: int, goes_on: bool = False) -> str:
        """As in "bar 9, second time". Where the sentence `goes_on`, that gets its closing comma."""
        comma = "," if goes_on and self.time(bar) > 1 else ""
        return f"bar {self.label(bar)}{comma}"

    def span(self, bars: Span, goes_on: bool = False) -> str:
        """As in "bars 9-12, second time"."""
        words = self._span(bars.first_bar, bars.last_bar)
        return f"{words}," if goes_on and "," in words else words

    def several(self, bars: Iterable[int]) -> str:
        """As in "bars 2, 5-7, and bar 3, second time"."""
        return ", and ".join(
            f"bar{'s' if len(numbers) > 1 else ''} {', '.join(map(_range, _runs(numbers)))}{times}"
            for numbers, times in self._by_time(bars)
        )

    def briefly(self, bars: Iterable[int]) -> str:
        played = sorted(set(bars))
        if sum(len(_runs(numbers)) for numbers, _ in self._by_time(played)) <= _MOST_RUNS_NAMED:
            return self.several(played)
        numbers = self._in_page_order(played)
        return f"{len(numbers)} of bars {numbers[0]}-{numbers[-1]}"

    def key(self) -> list[tuple[str, int, int]]:
        """The whole song in stretches: each one's name, and its first and last bar as they are played."""
        stretches = []
        for time, alike in groupby(self._bars, self.time):
            bars = list(alike)
            first = bars[0]
            for run in _runs([self.number(bar) for bar in bars]):
                stretches.append((_range(run) + _time_in_words(time), first, first + len(run) - 1))
                first += len(run)
        return stretches

    def endings(self) -> list[tuple[tuple[int, int], tuple[int, int]]]:
        """The bars of each repeat's two endings. The second is taken to be as long as the first."""
        times = {
            bar: name.time if self._times_played[name.number] > 1 else 0 for bar, name in self._bars.items()
        }
        stretches = [(time, [*bars]) for time, bars in groupby(times, times.get)]
        found = []
        for at, (time, again) in enumerate(stretches):
            if time != 2 or not at:
                continue
            before_time, before = stretches[at - 1]
            if before_time:
                found.append(((before[-1], before[-1]), (again[-1], again[-1])))
            elif again[-1] + 1 in self._bars:
                last = min(again[-1] + len(before), max(self._bars))
                found.append(((before[0], before[-1]), (again[-1] + 1, last)))
        return found

    def find(
        self, first: Printed, last: Printed | None = None, near: Span | None = None, repeats: bool = False
    ) -> tuple[int, int]:
        """The first and the last bar, as they are played.

        Where no time is named, it is a way straight through, within `near` if it can be. With `repeats` it is
        the longest way. Of a song whose names do not differ, the numbers are not checked.
        """
        last = last or first
        if not self.differ:
            return _counted(first), _counted(last)
        ways = [(a, b) for a in self._played_as(first) for b in self._played_as(last) if a <= b]
        if not ways:
            raise BadInput(f"Bar {first.number} comes after bar {last.number}. Give the earlier bar first.")
        page = list(self._places)
        if (first, last) == (Printed(page[0]), Printed(page[-1])):
            return min(self._bars), max(self._bars)
        if repeats:
            return max(ways, key=lambda way: way[1] - way[0])

        def cost(way: tuple[int, int]) -> tuple[bool, bool, int]:
            is_near = near is not None and near.first_bar <= way[0] <= near.last_bar
            is_straight = self._is_straight(*way)
            return not is_straight, not is_near, 0 if is_straight else way[1] - way[0]

        return min(ways, key=cost)

    def _played_as(self, name: Printed) -> list[int]:
        bars = [bar for bar, its in self._bars.items() if its.number == name.number]
        if not bars and name.number.isdecimal():
            # The second half of a bar that a repeat sign splits may have a number of its own.
            around = str(int(name.number) - 1), str(int(name.number) + 1)
            bars = [a for a, b in pairwise(self._bars) if (self.number(a), self.number(b)) == around]
        if not bars:
            page = list(self._places)
            raise BadInput(f"There is no bar {name.number}. Choose within bars {page[0]}-{page[-1]}.")
        # A bar that is played once, such as a second ending, belongs to whichever time is meant.
        if name.time is None or len(bars) == 1:
            return bars
        if name.time > len(bars):
            raise BadInput(f"Bar {name.number} is played only {len(bars)} times. Choose one of those.")
        return [bars[-1] if name.time == LAST_TIME else bars[name.time - 1]]

    def _span(self, first: int, last: int) -> str:
        if first == last:
            return self.bar(first)
        if first not in self._bars or last not in self._bars:
            return f"bars {first}-{last}"
        bars, ends = range(first, last + 1), [self.number(first), self.number(last)]
        if self._is_straight(first, last):
            times = {self.time(bar) for bar in bars if self._is_repeated(bar)} or {1}
            if len(times) == 1:
                return f"bars {_range(ends)}{_time_in_words(times.pop())}"
        else:
            page = self._in_page_order(bars)
            is_every_time = len(bars) == sum(self._times_played[number] for number in page)
            if is_every_time and (ends == [page[0], page[-1]] or len(bars) == len(self._bars)):
                return f"bar{'s' if page[1:] else ''} {_range(page)} with repeats"
        begin, end = (
            f"bar {self.number(bar)}{_time_in_words(self.time(bar), self._is_repeated(bar))}"
            for bar in (first, last)
        )
        return f"{begin}{',' if self._is_repeated(first) else ''} to {end}"

    def _by_time(self, bars: Iterable[int]) -> list[tuple[list[str], str]]:
        """Numbers on the page, with the words for the times through that they have in common."""
        times: dict[str, list[int]] = {}
        for bar in sorted(set(bars)):
            times.setdefault(self.number(bar), []).append(self.time(bar))
        groups: dict[str, list[str]] = {"": []}
        for number, its in sorted(times.items(), key=lambda pair: self._places.get(pair[0], 0)):
            if len(its) == self._times_played[number] > 1:
                groups.setdefault(", both times" if len(its) == 2 else ", every time", []).append(number)
                continue
            for time in its:
                groups.setdefault(_time_in_words(time), []).append(number)
        return [(numbers, words) for words, numbers in groups.items() if numbers]

    def _in_page_order(self, bars: Iterable[int]) -> list[str]:
        return sorted(dict.fromkeys(map(self.number, bars)), key=lambda number: self._places.get(number, 0))

    def _is_straight(self, first: int, last: int) -> bool:
        places = (self._places[self.number(bar)] for bar in range(first, last + 1))
        return all(before < after for before, after in pairwise(places))

    def _is_repeated(self, bar: int) -> bool:
        return self._times_played[self.number(bar)] > 1

    @cached_property
    def _bars(self) -> dict[int, Printed]:
        bars: dict[int, Printed] = {}
        times: Counter[str] = Counter()
        for start, count in self.runs:
            for step in range(count):
                number = str(int(start) + step) if step else start
                times[number] += 1
                bars[self.first_bar + len(bars)] = Printed(number, times[number])
        return bars

    @cached_property
    def _times_played(self) -> Counter[str]:
        return Counter(name.number for name in self._bars.values())

    @cached_property
    def _places(self) -> dict[str, int]:
        """The order of the numbers on the page."""
        numbers = sorted(self._times_played, key=lambda number: (int(number.rstrip(ascii_lowercase)), number))
        return {number: place for place, number in enumerate(numbers)}


COUNTED = BarNames()


def is_bar_number(text: str) -> bool:
    """Such as 12, or 12a."""
    digits = text[:-1] if text[-1:] in ascii_lowercase else text
    return digits.isascii() and digits.isdecimal() and len(digits) < 9


def _is_a_run(given: object) -> bool:
    match given:
        case [str(number), int(bars)]:
            return is_bar_number(number) and (bars == 1 or (bars > 1 and number.isdecimal()))
    return False


def _on_the_page(in_the_file: Sequence[str]) -> list[str]:
    """Notation programs give a bar that is left out of the count a name, such as X1, that is never printed.

    As a second ending it has the number of the first. Any other is called after the bar before it, as 12b.
    Where the file's numbers are of no use, there are none.
    """
    if len(set(in_the_file)) == 1 and (len(in_the_file) > _MOST_TIMES_OF_ONE_BAR or not in_the_file[0]):
        return []
    numbers: list[str] = []
    given: dict[str, str] = {}
    followed_by: dict[str, str] = {}
    for name in in_the_file:
        before = numbers[-1] if numbers else ""
        if is_bar_number(name):
            number = str(int(name)) if name.isdecimal() else name
        elif name in given:
            number = given[name]
        elif before.endswith("z"):
            return []
        else:
            number = followed_by.get(before) or _lettered_after(before)
            given |= {name: number} if name else {}
        followed_by.setdefault(before, number)
        numbers.append(number)
    return numbers


def _lettered_after(number: str) -> str:
    if not number:
        return "0"
    return f"{number}b" if number.isdecimal() else number[:-1] + chr(ord(number[-1]) + 1)


def _counted(name: Printed) -> int:
    if not name.number.isdecimal():
        raise BadInput(f"There is no bar {name.number}. Give its number alone.")
    return int(name.number)


def _time_in_words(time: int, even_the_first: bool = False) -> str:
    if time == 1 and not even_the_first:
        return ""
    return f", {TIMES[time - 1]} time" if time <= len(TIMES) else f", time {time}"


def _runs(numbers: Sequence[str]) -> list[list[str]]:
    runs: list[list[str]] = []
    for number in numbers:
        if runs and runs[-1][-1].isdecimal() and number == str(int(runs[-1][-1]) + 1):
            runs[-1].append(number)
        else:
            runs.append([number])
    return runs


def _range(numbers: Sequence[str]) -> str:
    return f"{numbers[0]}-{numbers[-1]}" if len(numbers) > 1 else numbers[0]
