"""Names the measures and notes of a MusicXML tree, and says where in its measure each note falls."""

from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement

from songs.pitch import SEMITONES_OF_LETTER, spelling_of

_FINEST = 10_080


class Written(NamedTuple):
    """A note, or with no pitch a rest."""

    element: Element
    id: str
    measure: int
    offset_quarters: Fraction
    staff: int
    pitch: int | None
    spelling: int

    @property
    def is_grace(self) -> bool:
        return self.element.find("grace") is not None

    @property
    def is_tied_to(self) -> bool:
        return any(tie.get("type") == "stop" for tag in ("tie", "tied") for tie in self.element.iter(tag))

    @property
    def is_to_be_struck(self) -> bool:
        hidden = self.element.get("print-object") == "no" or self.element.find("cue") is not None
        return self.pitch is not None and not (hidden or self.is_grace or self.is_tied_to)


def measure_id(index: int) -> str:
    return f"bar{index}"


def parts_of(root: Element) -> list[Element]:
    """A score that is written bar by bar is turned into one that is written part by part."""
    if root.tag == "score-timewise":
        root.tag, parts = "score-partwise", dict[str, Element]()
        for measure in root.findall("measure"):
            root.remove(measure)
            for share in measure.iterfind("part"):
                if (name := share.get("id", "")) not in parts:
                    parts[name] = SubElement(root, "part", id=name)
                SubElement(parts[name], "measure").extend(share)
    return root.findall("part")


def staves_of(part: Element) -> int:
    return max((int(staves.text or 1) for staves in part.iter("staves")), default=1)


def written_in(part: Element, prefix: str) -> Iterator[Written]:
    """It gives each note the id that it reports. A pitch is as it is read, in the octave where it sounds."""
    divisions, octaves = "1", 0
    for index, measure in enumerate(part.iterfind("measure")):
        position = onset = Fraction(0)
        for place, child in enumerate(measure):
            if child.tag == "attributes":
                divisions = child.findtext("divisions") or divisions
                if (shift := child.find("transpose")) is not None:
                    octaves = int(shift.findtext("octave-change") or 0)
            elif child.tag in ("backup", "forward"):
                length = _quarters(child.findtext("duration"), divisions)
                position = (
                    position + length if child.tag == "forward" else max(Fraction(0), position - length)
                )
            elif child.tag == "note":
                if child.find("chord") is None:
                    onset = position
                    if child.find("grace") is None:
                        position += _quarters(child.findtext("duration"), divisions)
                child.set("id", name := f"{prefix}m{index}n{place}")
                staff = max(0, int(child.findtext("staff") or 1) - 1)
                yield Written(child, name, index, onset, staff, *_pitch_of(child, octaves))


def _pitch_of(note: Element, octaves: int) -> tuple[int | None, int]:
    if (pitch := note.find("pitch")) is None:
        return None, 0
    letter, alteration = (pitch.findtext("step") or "").strip(), round(float(pitch.findtext("alter") or 0))
    octave = int(pitch.findtext("octave") or 0) + octaves
    return 12 * (octave + 1) + SEMITONES_OF_LETTER[letter] + alteration, spelling_of(letter, alteration)


@lru_cache(maxsize=512)
def _quarters(duration: str | None, divisions: str) -> Fraction:
    return abs(Fraction(duration or 0) / (Fraction(divisions) or 1)).limit_denominator(_FINEST)
