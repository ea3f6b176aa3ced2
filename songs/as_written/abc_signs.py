"""ABC's decorations, annotations and fields as the MusicXML that prints them."""

import re
from fractions import Fraction
from xml.etree.ElementTree import Element, SubElement

from songs.as_written.abc_notation import Remarks
from songs.chord_names import read_chord_name
from songs.formats import abc_fields
from songs.notation.page import with_signs
from songs.score import LOUDNESS, SFORZANDOS

TYPES = {
    Fraction(8, 2**halvings): name
    for halvings, name in enumerate(
        ("breve", "whole", "half", "quarter", "eighth", "16th", "32nd", "64th", "128th", "256th")
    )
}
_ON_THE_NOTE = {
    **dict.fromkeys((".", "staccato"), "articulations/staccato"),
    **dict.fromkeys((">", "accent", "emphasis"), "articulations/accent"),
    **dict.fromkeys(("^", "marcato"), "articulations/strong-accent"),
    **dict.fromkeys(("fermata", "invertedfermata"), "fermata"),
    **dict.fromkeys(("trill", "trill("), "ornaments/trill-mark"),
    **dict.fromkeys(("mordent", "lowermordent"), "ornaments/mordent"),
    **dict.fromkeys(("pralltriller", "uppermordent"), "ornaments/inverted-mordent"),
    **dict.fromkeys(("turn", "turnx", "roll"), "ornaments/turn"),
    **dict.fromkeys(("invertedturn", "invertedturnx"), "ornaments/inverted-turn"),
    "wedge": "articulations/staccatissimo",
    "tenuto": "articulations/tenuto",
    "breath": "articulations/breath-mark",
    "upbow": "technical/up-bow",
    "downbow": "technical/down-bow",
    "arpeggio": "arpeggiate",
}
_LINES = {
    **dict.fromkeys(("<(", "crescendo("), ("wedge", "crescendo")),
    **dict.fromkeys((">(", "diminuendo("), ("wedge", "diminuendo")),
    **dict.fromkeys(("<)", ">)", "crescendo)", "diminuendo)"), ("wedge", "stop")),
    **dict.fromkeys(("ped", "ped(", "Ped", "Ped."), ("pedal", "start")),
    **dict.fromkeys(("ped-up", "ped)"), ("pedal", "stop")),
}
_JUMPS = {"fine": "Fine", "dacapo": "Da Capo", "dacoda": "To Coda"}
_IN_WORDS = re.compile(r"D\.[CS]\..*|(?:rit|rall|accel|cresc|dim|decresc)\w*\.?")
_CLEFS = {"treble": ("G", 2), "bass": ("F", 4), "alto": ("C", 3), "tenor": ("C", 4)}


def add(parent: Element, path: str, text: object = None, /, **attributes: str) -> Element:
    """Below the elements of that path, which are made where they are missing."""
    *above, last = path.split("/")
    for tag in above:
        parent = SubElement(parent, tag) if (found := parent.find(tag)) is None else found
    element = SubElement(parent, last, attributes)
    element.text = None if text is None else str(text)
    return element


def decorate(note: Element, decorations: list[str]) -> None:
    for name in decorations:
        if name in _ON_THE_NOTE:
            add(note, f"notations/{_ON_THE_NOTE[name]}")


def add_clef(attributes: Element, name: str, staff: int) -> None:
    sign, line = _CLEFS[name.rstrip("+-8")]
    clef = add(attributes, "clef", number=str(staff))
    add(clef, "sign", sign)
    add(clef, "line", line)
    if name.endswith("8"):
        add(clef, "clef-octave-change", -1 if "-" in name else 1)


def add_signatures(attributes: Element, fields: dict[str, str]) -> None:
    if "K" in fields:
        add(attributes, "key/fifths", fields["K"])
    if fields.get("M", "none") != "none":
        meter, time = abc_fields.read_meter(fields["M"]), add(attributes, "time")
        if symbol := {"C": "common", "C|": "cut"}.get(fields["M"]):
            time.set("symbol", symbol)
        add(time, "beats", meter.count)
        add(time, "beat-type", meter.unit)


def add_directions(measure: Element, remarks: Remarks, staff: int, ends_bar: bool = False) -> None:
    def direction(place: str, path: str, text: object = None, /, **attributes: str) -> Element:
        element = add(measure, "direction", placement=place)
        sign = add(element, f"direction-type/{path}", text, **attributes)
        if ends_bar and path == "words":
            sign.set("halign", "right")
        add(element, "staff", staff)
        return sign

    if tempo := remarks.fields.get("Q"):
        _add_tempo(measure, tempo, staff)
    if order := abc_fields.read_words(remarks.fields.get("order", "")):
        direction("above", "words", order)
    if part := abc_fields.read_words(remarks.fields.get("P", "")):
        direction("above", "rehearsal", part)
    for name in (*remarks.decorations, *(words[1:] for words in remarks.words if words[1:] in _LINES)):
        if name in LOUDNESS or name in SFORZANDOS:
            direction("below", f"dynamics/{name}")
        elif name in _LINES:
            direction("below", _LINES[name][0], type=_LINES[name][1], number=str(staff))
        elif name in ("segno", "coda"):
            direction("above", name)
        elif name in _JUMPS or _IN_WORDS.fullmatch(name):
            direction("above", "words", _JUMPS.get(name, name.replace(".al", ". al ")))
    for words in remarks.words:
        text = abc_fields.read_words(words.lstrip("^_<>@"))
        if read_chord_name(words):
            harmony = add(measure, "harmony")
            # Printed just as it is written, and not as Verovio would name that chord.
            add(harmony, "root/root-step", "C", text=with_signs(text))
            add(harmony, "kind", "major", text="")
            add(harmony, "staff", staff)
        elif text and words[1:] not in _LINES:
            direction("below" if words.startswith("_") else "above", "words", text)


def _add_tempo(measure: Element, field: str, staff: int) -> None:
    direction = add(measure, "direction", placement="above")
    if words := abc_fields.read_words(" ".join(re.findall(r'"([^"]*)"', field))):
        add(add(direction, "direction-type"), "words", f"{words} ")
    if found := re.search(r"(?:(\d)/(\d\d?)\s*=\s*)?(\d+)\s*$", re.sub(r'"[^"]*"', "", field)):
        beat = Fraction(4 * int(found[1] or 1), int(found[2] or 4))
        if plain := next((value for value in (beat, beat * 2 / 3) if value in TYPES), None):
            mark = add(add(direction, "direction-type"), "metronome")
            add(mark, "beat-unit", TYPES[plain])
            if plain != beat:
                add(mark, "beat-unit-dot")
            add(mark, "per-minute", found[3])
    add(direction, "staff", staff)
    add(direction, "sound", tempo="120")
    if direction.find("direction-type") is None:
        measure.remove(direction)
