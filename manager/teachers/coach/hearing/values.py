"""Finds the bars, tempos, modes, notes and other values that a line names, and which it rules out."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from manager.teachers.coach.hearing.bars import ORDINAL, Reader, bar_readers, number_of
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
_AMOUNT = r"(\d{1,4}(?:\.\d+)?)"
_BPM = r"(?:bpm|beats (?:a|per) min\w*)"
_DOWNWARDS = ("slow", "down", "lower", "drop", "off")
_BEAT = r"crotchet|quarter(?: note)?|dotted (?:crotchet|quarter)|metronome(?: mark)?|m\.? ?m\.?"
_RULES_OUT = re.compile(
    r"\b(?:not|never(?: \w+)?(?: to \w+)?|without|no more|(?:have|got) no|(?:haven'?t|not) got"
    r"|(?:don'?t|do not|no) (?:want|like|need|use|do|play|put|have|own)(?: to \w+)?"
    r"|rather than|instead of|(?:enough|sick|tired) of|hate|(?P<but>except(?: for)?|apart from|other than"
    r"|(?:all|everything|anything|any|whole)(?: \w+){0,3} but(?: not)?"
    r"|whole \w+ bar|leave out|miss out|skip|minus))"
    r" (?:(?:the|a|an|in|on|at|use|do|play|with|my) )*$"
)
# "No bar 4" is a correction that lacks its comma, but "no force" and "no duet" are refusals.
_RULES_OUT_OR_NO = re.compile(rf"{_RULES_OUT.pattern}|\bno $")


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
        ("bars", bar_readers(state)),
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
                denial = (
                    _RULES_OUT_OR_NO if name in ("mode", "partner", "instrument") else _RULES_OUT
                ).search(text[:start])
                found.append(Mention(name, value, start, bool(denial), bool(denial and denial["but"])))
                text = text[:start] + HIDDEN * (end - start) + text[end:]
    return sorted(found, key=lambda mention: mention.start), text


def tempo_in(text: str, state: MachineState) -> float | None:
    """As a share of the written tempo."""
    matches = ((re.search(rf"\b{pattern}", text), read) for pattern, read in _tempos(state))
    tempos = (read(match) for match, read in matches if match)
    return next((round(tempo, 3) for tempo in tempos if tempo is not None), None)


def _always(value: object) -> Callable[[re.Match[str]], object]:
    return lambda _: value


def _tempos(state: MachineState) -> list[Reader]:
    now = state.tempo_multiplier
    written_bpm = state.beats_per_minute / now
    speed = r"(?:of )?(?:the |as )?(?:speed|tempo|time|fast|pace)"

    def changed(amount: str, way: str) -> float:
        return now * (1 + float(amount) / (-100 if way.startswith(_DOWNWARDS) else 100))

    def stepped(bpm: str, way: str) -> float:
        return now + float(bpm) / (-written_bpm if way.startswith(_DOWNWARDS) else written_bpm)

    return [
        (rf"{_AMOUNT} ?% (slower|faster|quicker)", lambda m: changed(m[1], m[2])),
        (rf"(slow|speed|faster)[a-z ]* by {_AMOUNT} ?%", lambda m: changed(m[2], m[1])),
        (
            rf"(up|down|raise|lower|add|drop)(?: it)?(?: by| another)? {_AMOUNT} ?%",
            lambda m: changed(m[2], m[1]),
        ),
        (
            rf"(?:{_BEAT}|♩) ?(?:=|equals?|at|is|to|of) ?{_AMOUNT}(?![\d.]* ?%)(?: ?bpm)?",
            lambda m: float(m[1]) / written_bpm,
        ),
        (rf"{_AMOUNT} ?%(?: (?:of the )?(?:speed|tempo))?", lambda m: float(m[1]) / 100),
        (
            rf"(up|down|add|drop|take)(?: it)?(?: by| another)? (\d\d?) ?{_BPM}(?: (off|faster|slower))?",
            lambda m: stepped(m[2], m[3] or m[1]) if m[3] or m[1] != "take" else None,
        ),
        (rf"(\d\d?) ?{_BPM} (faster|quicker|slower)", lambda m: stepped(m[1], m[2])),
        (r"twice as slow(?:ly)?", _always(now / 2)),
        (rf"{_AMOUNT} ?{_BPM}", lambda m: float(m[1]) / written_bpm),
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
    (r"(?:treble|upper|top) (?:staff|stave)", _always("right")),
    (r"(?:bass|lower|bottom) (?:staff|stave)", _always("left")),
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
    found = re.search(rf"\b{ORDINAL} note|\bnote (\d\d?)\b", text)
    return number_of(found[1] or found[2]) if found else None


def dictated_in(words: str) -> str:
    """The longest run of note names."""
    runs = re.findall(
        r"(?<![\w'])(?:[a-g](?: ?sharp| ?flat|#|b)?[3-7]?(?![\w'#])[ ,-]*){3,}", words.casefold()
    )
    longest = re.sub(" ?flat", "b", re.sub(" ?sharp", "#", max(runs, key=len, default="")))
    return " ".join(name.capitalize() for name in re.split("[ ,-]+", longest) if name)
