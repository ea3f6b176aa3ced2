"""The ways in which a learner names bars, which are by their printed numbers."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from music_machine.state import MachineState
from songs.bar_names import LAST_TIME, TIMES, Printed
from songs.errors import BadInput

BARS_IN_A_LINE = 4
ORDINAL = rf"({'|'.join(TIMES)}|\d{{1,4}}(?=st|nd|rd|th))(?:st|nd|rd|th)?"
_BAR = r"(?:bars?|measures?)"
_TO = r"(?:-|–|—|\.\.|to|through(?: to)?|thru|until|till|up to|and|&)"
_COUNT = r"(\d{1,5})(?![\d%]|\.\d|(?:st|nd|rd|th)\b| ?(?:bpm|beats|minutes?|mins?|years?|times|x\b))"
_ROUND = r"(?: (?:through|a?round)(?! (?:to )?(?:bar|measure|\d)))"
_WHICH_TIME = (
    rf"(?:the )?(?:(?:{'|'.join(TIMES)}|\d(?:st|nd|rd|th)) (?:time|pass)\b{_ROUND}?|last time{_ROUND})"
    r"|the repeat\b"
)
_WITH_REPEATS = r"(?:with|including) (?:the |its |their )?repeats?\b|both times"
WHICH_TIME = rf"(?:,? ?\(?(?:(?:on|in|of) )?(?:{_WHICH_TIME}|{_WITH_REPEATS})\)?)?"
"""It may follow a bar's number."""

Reader = tuple[str, Callable[[re.Match[str]], Any]]
Bars = tuple[int, int] | BadInput
"""The first and the last as they are played, or why the page has none such."""


def number_of(ordinal: str) -> int:
    return int(ordinal) if ordinal.isdigit() else TIMES.index(ordinal) + 1


def bars_called(state: MachineState, first: int | str, last: int | str, words: str = "") -> Bars:
    """`words` may say which time through is meant."""
    times: list[int | None] = [_time_in(found) for found in re.findall(_WHICH_TIME, words)]
    find = partial(
        state.song.bar_names.find, near=state.segment, repeats=bool(re.search(_WITH_REPEATS, words))
    )
    if not times or re.search(_WITH_REPEATS, words):
        times = [None]
    # A time that is named once is that of both ends if it can be.
    with suppress(BadInput):
        return find(Printed(str(first), times[0]), Printed(str(last), times[-1]))
    with suppress(BadInput):
        return find(Printed(str(first)), Printed(str(last), times[-1]))
    try:
        return find(Printed(str(first), times[0]), Printed(str(last)))
    except BadInput as problem:
        return problem


def _time_in(words: str) -> int:
    if found := re.search(ORDINAL, words):
        return max(1, number_of(found[1]))
    return LAST_TIME if "last" in words else 2


def bar_readers(state: MachineState) -> Iterator[Reader]:
    song, names = state.song, state.song.bar_names
    for index, section in enumerate(song.sections, 1):
        name = f"(?:part|section) {index}" + "".join(f"|{word} part" for word in TIMES[index - 1 : index])
        yield rf"(?:the )?(?:{name})\b", partial(_just, (section.first_bar, section.last_bar))
    before = rf"(?:(?:(?:on|in) )?(?:{_WHICH_TIME}),? (?:(?:of|through|at|in) )?)?"
    for pattern, read in _readers(state):
        yield (f"{before}(?:{pattern}){WHICH_TIME}" if names.differ else pattern), read


def _just(bars: Bars, _: re.Match[str]) -> Bars:
    return bars


def _ending(state: MachineState, is_first: bool) -> Bars:
    """Of the repeat that is being practised, or else of the next."""
    if not (endings := state.song.bar_names.endings()):
        return BadInput(f"{state.song.title} has no repeat with two endings.")
    first, second = next((pair for pair in endings if pair[1][1] >= state.segment.first_bar), endings[-1])
    return first if is_first else second


def _readers(state: MachineState) -> list[Reader]:
    names, first, last = state.song.bar_names, state.song.whole.first_bar, state.song.whole.last_bar
    last_printed = names.last_number(last)
    time = f"(?:{WHICH_TIME},?)" if names.differ else ""

    def called(match: re.Match[str], begin: int | str, end: int | str | None = None) -> Bars:
        return bars_called(state, begin, begin if end is None else end, match[0])

    def both(match: re.Match[str]) -> Bars:
        return called(match, int(match[1]), int(match[2]))

    def onwards(match: re.Match[str]) -> Bars:
        bars = called(match, number_of(match[1]))
        return bars if isinstance(bars, BadInput) else (bars[0], last)

    def up_to(match: re.Match[str]) -> Bars:
        bars = called(match, int(match[1]))
        return bars if isinstance(bars, BadInput) else (min(state.segment.first_bar, bars[1]), bars[1])

    def opening(match: re.Match[str], count: int) -> Bars:
        return (
            called(match, names.number(first), min(last_printed, count))
            if count < last_printed
            else (first, last)
        )

    def closing(count: int) -> Bars:
        return max(first, last - count + 1), last

    def line(match: re.Match[str], number: int) -> Bars:
        begin = BARS_IN_A_LINE * (number - 1) + 1
        return called(match, begin, max(begin, min(last_printed, begin + BARS_IN_A_LINE - 1)))

    now = state.segment

    def count_of(words: str | None) -> int:
        return int(words) if words and words.isdigit() else 2 if words and "couple" in words else 1

    def following(count: int) -> Bars | None:
        return (now.last_bar + 1, min(last, now.last_bar + count)) if now.last_bar < last else None

    def preceding(count: int) -> Bars | None:
        return (max(first, now.first_bar - count), now.first_bar - 1) if now.first_bar > first else None

    def widened(before: int, after: int) -> Bars:
        return max(first, now.first_bar - before), min(last, now.last_bar + after)

    some, those = r"(\d{1,2}|a couple(?: of)?|a|one|another)", r"(?:th(?:at|is|ose|ese|em)|it)\b"
    beside_these: list[Reader] = [
        (
            rf"(?:add|tack on|include|plus) (?:on )?(?:the )?(?:{some} )?(?:{_BAR} before|previous {_BAR})",
            lambda m: widened(count_of(m[1]), 0),
        ),
        (
            rf"(?:add|tack on|include|plus) (?:on )?(?:the )?(?:next |following )?(?:{some} )?(?:more )?"
            rf"{_BAR}\b(?! \d)",
            lambda m: widened(0, count_of(m[1])),
        ),
        (rf"{some} {_BAR} (?:earlier|sooner|further back)", lambda m: widened(count_of(m[1]), 0)),
        (rf"{some} {_BAR} (?:further|longer)", lambda m: widened(0, count_of(m[1]))),
        (rf"(?:the )?(?:next|following) {_COUNT}(?: {_BAR}|(?=$|[,.!?]))", lambda m: following(int(m[1]))),
        (rf"(?:the )?previous {_COUNT}(?: {_BAR}|(?=$|[,.!?]))", lambda m: preceding(int(m[1]))),
        (rf"the {_COUNT}(?: {_BAR})? after(?: {those}|(?=$|[,.!?]))", lambda m: following(int(m[1]))),
        (rf"the {_COUNT}(?: {_BAR})? before(?: {those}|(?=$|[,.!?]))", lambda m: preceding(int(m[1]))),
    ]
    lettered: list[Reader] = [(rf"{_BAR} (\d{{1,5}}[a-e])\b", lambda m: called(m, m[1]))]
    return [
        *beside_these,
        (rf"{_BAR} {_COUNT}(?:, ?\d+)+,?(?: and)? ?{_COUNT}", both),
        (rf"(?:from )?{_BAR} ?{_COUNT}{time} ?{_TO} ?(?:{_BAR} )?{_COUNT}", both),
        (
            rf"(?:from )?{_BAR} {_COUNT}{time} (?:{_TO} (?:the )?(?:end|last(?: {_BAR})?)|on(?:wards?)?(?=$"
            r"|[,.!?]))",
            onwards,
        ),
        (rf"(?:from|(?:start|begin)(?:ning|ing)? (?:at|on|in)) {_BAR} {_COUNT}", onwards),
        (rf"(?:up to|as far as|until|stop at|end at) {_BAR} {_COUNT}", up_to),
        (rf"extend(?: \w+)? {_TO} (?:{_BAR} )?{_COUNT}", up_to),
        (
            rf"(?:from )?(?:the )?{ORDINAL}(?: {_BAR})? {_TO} (?:the )?{ORDINAL}(?: {_BAR})?",
            lambda m: called(m, number_of(m[1]), number_of(m[2])) if re.search(_BAR, m[0]) else None,
        ),
        (rf"from the {ORDINAL} {_BAR}", onwards),
        (rf"(?:the )?{_COUNT} first {_BAR}", lambda m: opening(m, int(m[1]))),
        (rf"(?:the )?{_COUNT} last {_BAR}", lambda m: closing(int(m[1]))),
        (rf"(?:the )?(?:first|opening) {_COUNT}(?: {_BAR}|(?=$|[,.!?]))", lambda m: opening(m, int(m[1]))),
        (rf"(?:the )?(?:last|final|closing) {_COUNT}(?: {_BAR}|(?=$|[,.!?]))", lambda m: closing(int(m[1]))),
        (rf"(?:the )?first couple of {_BAR}", lambda m: opening(m, 2)),
        (rf"(?:the )?last couple of {_BAR}", lambda _: closing(2)),
        (rf"(?:the )?(?:last|final) {_BAR}", lambda _: closing(1)),
        (r"(?:the )?(?:last|final|bottom) line", lambda m: line(m, -(-last_printed // BARS_IN_A_LINE))),
        (
            r"(?:the )?(?:(first|1st)|second|2nd)[ -](?:ending|time (?:bar|ending))\b",
            lambda m: _ending(state, is_first=bool(m[1])),
        ),
        (r"(?:the )?top line", lambda m: line(m, 1)),
        (rf"(?:the )?{ORDINAL} line|line (\d)\b", lambda m: line(m, number_of(m[1] or m[2]))),
        (r"(?:the )?first half", lambda _: (first, max(1, last // 2))),
        (r"(?:the )?(?:second|last) half", lambda _: (last // 2 + 1, last)),
        (rf"(?:the )?{ORDINAL} {_BAR}", lambda m: called(m, number_of(m[1]))),
        (rf"{_BAR} {_COUNT} {_COUNT}", lambda m: both(m) if int(m[2]) == int(m[1]) + 1 else None),
        *(lettered if names.differ else []),
        (rf"{_BAR} ?(?:number )?{_COUNT}", lambda m: called(m, int(m[1]))),
        (
            rf"(?:from )?(?<![\d.]){_COUNT} ?(?:-|to|through) ?{_COUNT}",
            lambda m: both(m) if int(m[1]) <= last_printed else None,
        ),
    ]


def bars_loosely_named(text: str, state: MachineState) -> Bars | None:
    """For a line that is known to be about bars: its last run of numbers, or the opening or the close."""
    whole, now, names = state.song.whole, state.segment, state.song.bar_names
    text = re.sub(r"\bnot \d+\b", "", text)
    if one_end := re.fullmatch(r"\D*\b(?:(from)|(?:no|sorry|up|meant|said),? to|through) (\d{1,3})\D*", text):
        named = int(one_end[2])
        if one_end[1]:
            return bars_called(state, named, max(named, names.last_number(now.last_bar)))
        return bars_called(state, names.number(now.first_bar), named)
    if runs := re.findall(rf"(?<![\d.]){_COUNT}((?:(?:\W|and|number)+\d{{1,3}}\b)*)", text):
        numbers = [int(each) for each in re.findall(r"\d+", " ".join(runs[-1]))]
        is_a_count = len(numbers) == 1 and re.search(rf"\d (?:\w+ )?(?:{_BAR}|at a time)", text)
        in_a_row = numbers == [*range(numbers[0], numbers[-1] + 1)]
        is_a_span = in_a_row or (len(numbers) == 2 and numbers[0] < numbers[1])
        return bars_called(state, numbers[0], numbers[-1]) if is_a_span and not is_a_count else None
    if re.search(r"\b(?:(?:first|beginning|start) (?:bit|few)|beginning|opening)\b", text):
        return whole.first_bar, min(whole.last_bar, BARS_IN_A_LINE)
    if re.search(r"\b(?:(?:last|end) (?:bit|few|part)|ending|the end)\b", text):
        return max(whole.first_bar, whole.last_bar - BARS_IN_A_LINE + 1), whole.last_bar
    return None
