"""MusicXML's <harmony>, which is a chord name."""

import re
from fractions import Fraction
from xml.etree.ElementTree import Element

from songs.chord_names import NO_CHORD, SUFFIX_OF_KIND, read_chord_name
from songs.score import ChordName

_SIGNS = {"-2": "bb", "-1": "b", "1": "#", "2": "##"}


def read_harmony(harmony: Element, start_quarters: Fraction) -> ChordName | None:
    """As it is written. None for an analysis in Roman numerals, or a chord that has no name here."""
    if (kind := harmony.find("kind")) is None:
        return None
    named = (kind.text or "").strip()
    if named == "none":
        return read_chord_name(NO_CHORD, start_quarters)
    root, bass = _note(harmony, "root"), _note(harmony, "bass")
    if not root:
        return None
    if named in SUFFIX_OF_KIND:
        suffix = SUFFIX_OF_KIND[named] + "".join(map(_degree, harmony.findall("degree")[:6]))
    else:
        suffix = kind.get("text", named)
    # Without brackets, a flat fifth on a plain C would read as C flat.
    if suffix.startswith(("b", "#")):
        suffix = f"({suffix})"
    suffix = re.sub(r"^(sus[24])add7", r"7\1", suffix)
    return read_chord_name(f"{root}{suffix}/{bass}" if bass else root + suffix, start_quarters)


def _note(harmony: Element, role: str) -> str:
    step = (harmony.findtext(f"{role}/{role}-step") or "").strip().upper()
    return step and step + _sign(harmony.findtext(f"{role}/{role}-alter"))


def _degree(degree: Element) -> str:
    value, sign = (degree.findtext("degree-value") or "").strip(), _sign(degree.findtext("degree-alter"))
    action = (degree.findtext("degree-type") or "").strip()
    if value not in ("2", "3", "4", "5", "6", "7", "9", "11", "13"):
        return ""
    if action == "subtract":
        return f"no{value}"
    # Programs differ on whether an added seventh is flat already, and nobody means it to be flat twice.
    if value == "7" and sign != "#":
        return "add7"
    return sign + value if sign else f"add{value}"


def _sign(alter: str | None) -> str:
    return _SIGNS.get((alter or "").strip().removeprefix("+").removesuffix(".0"), "")
