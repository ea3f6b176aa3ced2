"""The few changes that an author's MusicXML needs, to be read from a screen one line at a time."""

from collections.abc import Sequence
from itertools import groupby
from xml.etree.ElementTree import Element, SubElement

from songs.as_written.measures import Written, measure_id, staves_of
from songs.pitch import alterations_in_key

_SMALL_PERCENT = "70"
ACCIDENTALS = {-2: "flat-flat", -1: "flat", 0: "natural", 1: "sharp", 2: "double-sharp"}


def keep_parts(root: Element, kept: Sequence[Element]) -> None:
    """Endings are often written in the top part alone."""
    parts = root.findall("part")
    if kept[0] is not parts[0]:
        for top, measure in zip(parts[0].iterfind("measure"), kept[0].iterfind("measure"), strict=False):
            if top.find("barline/ending") is not None:
                measure[:] = [
                    *(child for child in measure if child.tag != "barline"),
                    *top.findall("barline"),
                ]
    for part in parts:
        if part not in kept:
            root.remove(part)
    for listing in root.findall("part-list"):
        root.remove(listing)
    # With no names, the staves begin at the margin.
    root.insert(0, listing := Element("part-list"))
    for number, part in enumerate(kept):
        part.set("id", f"P{number}")
        SubElement(SubElement(listing, "score-part", id=f"P{number}"), "part-name")


def tidy(part: Element) -> None:
    """Every measure gets a place of its own, even in a long rest, and a number that no other has."""
    for index, measure in enumerate(part.iterfind("measure")):
        measure.attrib |= {"id": measure_id(index), "number": str(index + 1), "implicit": "yes"}
        for layout in measure.findall("print"):
            measure.remove(layout)
        for attributes in measure.iterfind("attributes"):
            for style in attributes.findall("measure-style[multiple-rest]"):
                attributes.remove(style)
        _stack_fingers(measure)


def _stack_fingers(measure: Element) -> None:
    """Verovio puts a finger by its own head, so those of a second in a chord would read as one number."""
    stack = None
    for note in measure.iterfind("note"):
        if note.find("chord") is None:
            stack = None
        for technical in note.iterfind("notations/technical[fingering]"):
            if stack is None:
                stack = technical
                continue
            for finger in technical.findall("fingering"):
                technical.remove(finger)
                stack.append(finger)


def make_small(part: Element) -> None:
    """As a choir's staves are in the pianist's copy."""
    for attributes in part.findall("measure/attributes")[:1]:
        for details in attributes.findall("staff-details"):
            attributes.remove(details)
        for staff in range(staves_of(part)):
            details = SubElement(attributes, "staff-details", number=str(staff + 1))
            SubElement(details, "staff-size").text = _SMALL_PERCENT


def add_missing_accidentals(part: Element, notes: Sequence[Written]) -> None:
    """Some programs leave them to the reader, and Verovio draws only those that are written."""
    keys, fifths = [], 0
    for measure in part.iterfind("measure"):
        keys.append(fifths := int(measure.findtext("attributes/key/fifths") or fifths))
    for index, together in groupby(notes, lambda note: note.measure):
        in_key, in_force = alterations_in_key(keys[index]), dict[tuple[int, str, str | None], int]()
        for note in sorted(together, key=lambda note: note.offset_quarters):
            if note.pitch is None or note.is_tied_to:
                continue
            letter = (note.element.findtext("pitch/step") or "").strip()
            place, alteration = (
                (note.staff, letter, note.element.findtext("pitch/octave")),
                (note.spelling + 1) // 7,
            )
            if in_force.get(place, in_key[letter]) != alteration and note.element.find("accidental") is None:
                SubElement(note.element, "accidental").text = ACCIDENTALS[alteration]
            in_force[place] = alteration
