"""Finds the bars, tempos, modes, notes and other values that a line names, and which it rules out."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from manager.teachers.coach.hearing.instrument_names import (
    ACOUSTIC,
    DIGITAL,
    NAMING,
    instrument_called,
    words_in,
)
from manager.teachers.coach.hearing.titles import STAND_IN
from music_machine.state import KEYBOARDS, MachineState
from songs.pitch import SEMITONES_OF_LETTER

HIDDEN = "§"
BARS_IN_A_LINE = 4
ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_ORDINAL = rf"({'|'.join(ORDINALS)}|\d{{1,4}}(?=st|nd|rd|th))(?:st|nd|rd|th)?"
_BAR = r"(?:bars?|measures?)"
_TO = r"(?:-|–|—|\.\.|to|through(?: to)?|thru|until|till|up to|and|&)"
_COUNT = r"(\d{1,5})(?![\d%]|\.\d| ?(?:bpm|beats|minutes?|mins?|years?|times|x\b))"
_AMOUNT = r"(\d{1,4}(?:\.\d+)?)"
_RULES_OUT = re.compile(
    r"\b(?:not|never(?: \w+)?(?: to \w+)?|without|no more|(?:have|got) no|(?:haven'?t|not) got"
    r"|(?:don'?t|do not|no) (?:want|like|need|use|do|play|put|have|own)(?: to \w+)?"
    r"|rather than|instead of|(?:enough|sick|tired) of|hate|(?P<but>except(?: for)?|apart from|other than"
    r"|(?:all|everything|anything|any|whole)(?: \w+){0,3} but(?: not)?|leave out|miss out|skip|minus))"
    r" (?:(?:the|a|an|in|on|at|use|do|play|with|my) )*$"
)

Reader = tuple[str, Callable[[re.Match[str]], Any]]


@dataclass(frozen=True)
class Mention:
    name: str
    value: Any
    start: int
    ruled_out: bool
    excepted: bool
    """All the rest is wanted."""


def mentions_in(text: str, titles: Sequence[str], state: MachineState) -> tuple[list[Mention], str]:
    """In order, and the text with each of their characters hidden."""
    found, unread = [], iter(titles)
    for name, readers in (
        ("title", [(STAND_IN, lambda _: next(unread, None))]),
        ("bars", _bars(state)),
        ("tempo_multiplier", _tempos(state)),
        ("mode", _modes(state)),
        ("partner", _PARTNERS),
        ("keys", [(rf"({'|'.join(map(str, KEYBOARDS))})[ -]keys?\b", lambda m: int(m[1]))]),
        ("instrument", [(NAMING.pattern, _instrument)]),
        ("hands", _HANDS),
    ):
        for pattern, read in readers:
            for match in re.finditer(rf"(?<!\w)(?:{pattern})", text):
                if (value := read(match)) is None:
                    continue
                start, end = match.span()
                denial = _RULES_OUT.search(text[:start])
                found.append(Mention(name, value, start, bool(denial), bool(denial and denial["but"])))
                text = text[:start] + HIDDEN * (end - start) + text[end:]
    return sorted(found, key=lambda mention: mention.start), text


def tempo_in(text: str, state: MachineState) -> float | None:
    """As a share of the written tempo."""
    matches = ((re.search(rf"\b{pattern}", text), read) for pattern, read in _tempos(state))
    return next((round(read(match), 3) for match, read in matches if match), None)


def _number(ordinal: str) -> int:
    return int(ordinal) if ordinal.isdigit() else ORDINALS.index(ordinal) + 1


def _bars(state: MachineState) -> Iterator[Reader]:
    first, last = state.song.whole.first_bar, state.song.whole.last_bar
    lines = -(-last // BARS_IN_A_LINE)

    def opening(count: int) -> tuple[int, int]:
        return first, min(last, count)

    def closing(count: int) -> tuple[int, int]:
        return max(first, last - count + 1), last

    def line(number: int) -> tuple[int, int]:
        begin = BARS_IN_A_LINE * (number - 1) + 1
        return begin, max(begin, min(last, begin + BARS_IN_A_LINE - 1))

    for index, section in enumerate(state.song.sections, 1):
        name = f"(?:part|section) {index}" + "".join(f"|{word} part" for word in ORDINALS[index - 1 : index])
        yield rf"(?:the )?(?:{name})\b", _always((section.first_bar, section.last_bar))
    yield from (
        (rf"{_BAR} {_COUNT}(?:, ?\d+)+,?(?: and)? ?{_COUNT}", lambda m: (int(m[1]), int(m[2]))),
        (rf"(?:from )?{_BAR} ?{_COUNT} ?{_TO} ?(?:{_BAR} )?{_COUNT}", lambda m: (int(m[1]), int(m[2]))),
        (
            rf"(?:from )?{_BAR} {_COUNT} (?:{_TO} (?:the )?(?:end|last(?: {_BAR})?)|on(?:wards?)?(?=$"
            r"|[,.!?]))",
            lambda m: (int(m[1]), last),
        ),
        (rf"(?:from|(?:start|begin)(?:ning|ing)? (?:at|on|in)) {_BAR} {_COUNT}", lambda m: (int(m[1]), last)),
        (
            rf"(?:extend(?: \w+)? to|up to|as far as|until|stop at|end at) {_BAR} {_COUNT}",
            lambda m: (min(state.segment.first_bar, int(m[1])), int(m[1])),
        ),
        (rf"(?:the )?(?:first|opening) {_COUNT}(?: {_BAR}|(?=$|[,.!?]))", lambda m: opening(int(m[1]))),
        (rf"(?:the )?(?:last|final|closing) {_COUNT}(?: {_BAR}|(?=$|[,.!?]))", lambda m: closing(int(m[1]))),
        (rf"(?:the )?first couple of {_BAR}", lambda _: opening(2)),
        (rf"(?:the )?last couple of {_BAR}", lambda _: closing(2)),
        (rf"(?:the )?(?:last|final) {_BAR}", lambda _: closing(1)),
        (r"(?:the )?(?:last|final|bottom) line", lambda _: line(lines)),
        (r"(?:the )?top line", lambda _: line(1)),
        (rf"(?:the )?{_ORDINAL} line|line (\d)\b", lambda m: line(_number(m[1] or m[2]))),
        (r"(?:the )?first half", lambda _: opening(max(1, last // 2))),
        (r"(?:the )?(?:second|last) half", lambda _: (last // 2 + 1, last)),
        (
            rf"(?:the )?{_ORDINAL} (?:and|to) (?:the )?{_ORDINAL} {_BAR}",
            lambda m: (*map(_number, m.groups()),),
        ),
        (rf"(?:the )?{_ORDINAL} {_BAR}", lambda m: (_number(m[1]),) * 2),
        (
            rf"{_BAR} {_COUNT} {_COUNT}",
            lambda m: (int(m[1]), int(m[2])) if int(m[2]) == int(m[1]) + 1 else None,
        ),
        (rf"{_BAR} ?(?:number )?{_COUNT}", lambda m: (int(m[1]),) * 2),
        (
            rf"(?:from )?(?<![\d.]){_COUNT} ?(?:-|to|through) ?{_COUNT}",
            lambda m: (int(m[1]), int(m[2])) if int(m[1]) <= last else None,
        ),
    )


def _always(value: object) -> Callable[[re.Match[str]], object]:
    return lambda _: value


def _tempos(state: MachineState) -> list[Reader]:
    now = state.tempo_multiplier
    written_bpm = state.beats_per_minute / now
    speed = r"(?:of )?(?:the |as )?(?:speed|tempo|time|fast|pace)"

    def changed(amount: str, way: str) -> float:
        return now * (1 + float(amount) / (-100 if way.startswith("slow") else 100))

    return [
        (rf"{_AMOUNT} ?% (slower|faster|quicker)", lambda m: changed(m[1], m[2])),
        (rf"(slow|speed|faster)[a-z ]* by {_AMOUNT} ?%", lambda m: changed(m[2], m[1])),
        (rf"{_AMOUNT} ?%(?: (?:of the )?(?:speed|tempo))?", lambda m: float(m[1]) / 100),
        (rf"{_AMOUNT} ?(?:bpm|beats (?:a|per) min\w*)", lambda m: float(m[1]) / written_bpm),
        (rf"{_AMOUNT} ?(?:x\b|×|times (?:the )?(?:speed|tempo))(?: speed)?", lambda m: float(m[1])),
        (rf"half {speed}", _always(0.5)),
        (rf"3[ -]quarters? {speed}", _always(0.75)),
        (rf"(?:double|twice) {speed}", _always(2.0)),
    ]


def _modes(state: MachineState) -> list[Reader]:
    patterns = {name: re.escape(name).replace("_", "[ _-]") for name in state.presets} | {
        "free_adaptive": r"free(?:[ _-](?:tempo|timing|time))?[ _-]adaptive|adaptive free|free(?= mode)",
        "fixed_adaptive": r"(?:fixed(?:[ _-](?:tempo|timing|time))?[ _-])?adaptive|fixed(?= mode)",
        "hint": r"(?<!fewer )(?<!less )(?<!no )hints?",
        "off": r"off(?= mode)|(?<=mode to )off|^(?:mode )?off$",
    }
    names = sorted(
        patterns.keys() - {"left_hand", "right_hand"}, key=lambda name: (name != "free_adaptive", name)
    )
    return [(rf"(?:{patterns[name]})\b(?: (?:mode|preset|guidance))?", _always(name)) for name in names]


def _instrument(match: re.Match[str]) -> tuple[str, bool | None] | None:
    words = words_in(match)
    name = instrument_called(words)
    return (name, bool(words & ACOUSTIC) if words & (ACOUSTIC | DIGITAL) else None) if name else None


_PARTNERS: list[Reader] = [
    (
        r"(?:the )?robot(?:'?s piano)? (?:\w+ ){0,2}?(?:plays?|accompan\w+|partner)(?: along)?(?: with me)?"
        r"|with the robot(?:'?s piano)?",
        _always("robot"),
    ),
    (r"(?:orchestra|backing(?: track)?)\b", _always("orchestra")),
    (r"(?:duet(?: partner)?|accompaniment)\b", _always("duet")),
]
_HANDS: list[Reader] = [
    (r"(?:both|2) hands|hands together", _always("both")),
    (r"(left|right)[ -](?:hand|glove|fingers)|hand (left|right)", lambda m: m[1] or m[2]),
]


def pitch_in(text: str) -> int | None:
    """The note that a question is about. "A" is mostly a word, so it needs more to go on."""
    notes = re.finditer(
        r"(?<![\w'])(high |top |low |middle )?(?:note )?([a-g])( ?flat|b| ?sharp|#)?([3-7])?(?![\w'])", text
    )
    for match in reversed([*notes]):
        height, letter, accidental, octave = match.groups()
        followed = re.match(r" (?!(?:on|with|again|please|in|and|note$)\b)[a-z]", text[match.end() :])
        if letter == "a" and followed and not (height or accidental or octave):
            continue
        alteration = {"flat": -1, "b": -1, "sharp": 1, "#": 1}.get((accidental or "").strip(), 0)
        octave_number = int(octave) if octave else 5 if height in ("high ", "top ") else 4
        return 12 * (octave_number + 1) + SEMITONES_OF_LETTER[letter.upper()] + alteration
    return None


def place_in_bar(text: str) -> int | None:
    """Which note of a bar is meant. The last is -1."""
    if re.search(r"\b(?:last|final) note", text):
        return -1
    found = re.search(rf"\b{_ORDINAL} note|\bnote (\d\d?)\b", text)
    return _number(found[1] or found[2]) if found else None


def dictated_in(words: str) -> str:
    """The longest run of note names."""
    runs = re.findall(
        r"(?<![\w'])(?:[a-g](?: ?sharp| ?flat|#|b)?[3-7]?(?![\w'#])[ ,-]*){3,}", words.casefold()
    )
    longest = re.sub(" ?flat", "b", re.sub(" ?sharp", "#", max(runs, key=len, default="")))
    return " ".join(name.capitalize() for name in re.split("[ ,-]+", longest) if name)
