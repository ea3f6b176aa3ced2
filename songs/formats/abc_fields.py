"""The values of ABC's key, meter, note length and tempo fields."""

import html
import re
import sys
import unicodedata
from fractions import Fraction

from songs.audience import worded
from songs.errors import BadInput
from songs.pitch import ORDER_OF_SHARPS, alterations_in_key
from songs.score import Meter, check_size, clean_title

ALTERATIONS = {"^^": 2, "^": 1, "=": 0, "_": -1, "__": -2}
_FIFTHS_OF_MODE = {
    "maj": 0,
    "ion": 0,
    "lyd": 1,
    "mix": -1,
    "dor": -2,
    "min": -3,
    "aeo": -3,
    "phr": -4,
    "loc": -5,
}
_KEY = re.compile(rf"([A-G])([#b]?)\s*((?i:{'|'.join(_FIFTHS_OF_MODE)}|m\b)?)")
_FRACTION = re.compile(r"([1-9]\d{0,2})\s*/\s*([1-9]\d{0,2})")
_CLEF = "(?:treble|bass|alto|tenor|perc)"
_ACCENTS = dict(zip("`'^~\"cuvH", "\u0300\u0301\u0302\u0303\u0308\u0327\u0306\u030c\u030b", strict=True))
_LETTERS = {
    **{"AA": "Å", "aa": "å", "AE": "Æ", "ae": "æ", "OE": "Œ", "oe": "œ", "/O": "Ø", "/o": "ø", "ss": "ß"},
    **{"DH": "Ð", "dh": "ð", "TH": "Þ", "th": "þ", "&": "&", "\\": "\\"},
}
_ESCAPE = re.compile(
    r"&#?\w{1,8};|\\(?:[uU](?P<number>(?<=u)[0-9a-fA-F]{4}|[0-9a-fA-F]{8})"
    rf"|(?P<accented>[{''.join(_ACCENTS)}][A-Za-z])|(?P<named>{'|'.join(map(re.escape, _LETTERS))}))"
)


def read_key(text: str) -> dict[str, int] | None:
    """Semitones added to each letter, or None where the field only sets a clef."""
    if not text or text.lower().startswith("none") or text.startswith("HP"):
        return {}
    if text.startswith("Hp"):
        return {"F": 1, "C": 1}
    if re.match(rf"\w+=|{_CLEF}", text):
        return None
    key = _KEY.match(text[0].upper() + text[1:])
    if not key:
        raise BadInput(
            worded(
                f"K:{text[:20]} is not a key. Write one such as K:G, K:Bb or K:Ddor.",
                f"{text[:20]!r} is not a key. Correct it to one such as G, Bb or Ddor.",
            )
        )
    tonic, accidental, mode = key.groups()
    fifths = ORDER_OF_SHARPS.index(tonic) - 1 + {"#": 7, "b": -7, "": 0}[accidental]
    fifths += _FIFTHS_OF_MODE[{"": "maj", "m": "min"}.get(mode.lower(), mode.lower())]
    signature = alterations_in_key(fifths)
    extra = re.findall(r"(?:^|\s)(\^\^?|__?|=)([A-Ga-g])", text[key.end() :])
    stated = {letter.upper(): ALTERATIONS[sign] for sign, letter in extra}
    return stated if "exp" in text.split() else signature | stated


def read_meter(text: str) -> Meter:
    named = {"C": Meter(4, 4), "C|": Meter(2, 2), "none": Meter(4, 4), "": Meter(4, 4)}
    if text in named:
        return named[text]
    meter = re.fullmatch(r"\(?(\d{1,3}(?:\+\d{1,3})*)\)?\s*/\s*(\d{1,3})", text)
    if not meter:
        raise BadInput(
            worded(
                f"M:{text[:20]} is not a meter. Write one such as M:4/4 or M:6/8.",
                f"{text[:20]!r} is not a meter. Correct it to one such as 4/4 or 6/8.",
            )
        )
    return Meter(sum(map(int, meter[1].split("+"))), int(meter[2]))


def read_unit_quarters(text: str) -> Fraction:
    unit = _FRACTION.fullmatch("1/1" if text == "1" else text)
    if not unit:
        raise BadInput(
            worded(
                f"L:{text[:20]} is not a note length. Write one such as L:1/8.",
                f"{text[:20]!r} is not a note length. Correct it to one such as 1/8.",
            )
        )
    return Fraction(4 * int(unit[1]), int(unit[2]))


def read_quarters_per_minute(text: str) -> float | None:
    """None for a tempo given in words alone. A bare number counts quarter notes, as most players take it."""
    beats, _, count = re.sub(r'"[^"]*"', "", text).rpartition("=")
    number = re.search(r"\d{1,6}(\.\d+)?", count)
    if not number:
        return None
    beat_quarters = sum(4 * int(top) / int(bottom) for top, bottom in _FRACTION.findall(beats))
    return float(number[0]) * (beat_quarters or 1)


def read_length(text: str) -> Fraction:
    """A note's multiple of the unit length: 3, /, //, /4 or 3/2."""
    length = re.fullmatch(r"([1-9]\d{0,2})?(/{0,6})([1-9]\d{0,2})?", text)
    if not length or (length[3] and not length[2]):
        raise BadInput(f"{text[:20]!r} is not a note length. Write one such as 2, /2 or 3/2.")
    top, slashes, bottom = length.groups()
    return Fraction(int(top or 1), int(bottom) if bottom else 2 ** len(slashes))


def read_order_of_parts(text: str) -> str:
    """One letter for each part that is played: (AB)2C gives ABABC. Words, which some put here, give none."""
    order = re.sub(r"[\s.]", "", text)
    if not re.fullmatch(r"[A-Z\d()]+", order):
        return ""
    while group := re.search(r"([A-Z])(\d{1,3})|\(([A-Z]*)\)(\d{0,3})", order):
        order = (
            order[: group.start()]
            + (group[1] or group[3]) * int(group[2] or group[4] or 1)
            + order[group.end() :]
        )
        check_size(bars=len(order))
    return re.sub(r"[^A-Z]", "", order)


def read_shifts(text: str) -> dict[str, int]:
    """Those that a K: or V: field states, of clef, octave and transpose. Each holds until it is restated."""
    text = re.sub(r'"[^"]*"', "", text)
    shifts = {name: int(value) for name, value in re.findall(r"\b(octave|transpose)=([-+]?\d{1,2})", text)}
    if clef := re.search(rf"\b{_CLEF}[1-5]?(?:([-+])8)?(?!\S)", text):
        shifts["clef"] = int(f"{clef[1]}1") if clef[1] else 0
    return shifts


def keyboard_staves(layout: str, voices: list[str]) -> dict[str, int]:
    """The staff of each voice of a piano: those named for a hand, or those that a brace joins in `layout`."""
    hands = {name: found[1] for name in voices if (found := re.fullmatch(r"([RL])H?\d*", name))}
    if len(hands) == len(voices):
        return {name: int(hand == "L") for name, hand in hands.items()}
    brace = re.search(r"\{([^{}]*)\}", layout)
    groups = re.findall(r"\([^()]*\)|[^\s()|*]+", brace[1] if brace else "")
    staves = [[name for name in re.findall(r"[^\s()|*]+", group) if name in voices] for group in groups]
    if layout.startswith("staves") and len(staves) in (3, 4) and "(" not in layout:
        staves = [[*staves[0], *staves[1]], [name for names in staves[2:] for name in names]]
    if len(staves) != 2 or not all(staves):
        return {}
    return {name: staff for staff, names in enumerate(staves) for name in names}


def semitones_of(shifts: dict[str, int]) -> int:
    """How far the notes sound from where they are written."""
    return 12 * shifts.get("octave", shifts.get("clef", 0)) + shifts.get("transpose", 0)


def read_words(text: str) -> str:
    """ABC spells other letters than ASCII's as in TeX, as in HTML, or by number."""

    def letter(escape: re.Match[str]) -> str:
        if escape["number"]:
            return chr(min(int(escape["number"], 16), sys.maxunicode))
        if escape["accented"]:
            return unicodedata.normalize("NFC", escape["accented"][1] + _ACCENTS[escape["accented"][0]])
        return _LETTERS[escape["named"]] if escape["named"] else html.unescape(escape[0])

    return clean_title(_ESCAPE.sub(letter, text))
