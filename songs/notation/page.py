"""Notation for Verovio to engrave, and what its measures and notes stand for in the score."""

import re
from dataclasses import dataclass, field
from fractions import Fraction

from songs.score import Note


@dataclass
class Glyph:
    """A note head, or with no pitch a rest."""

    offset_quarters: Fraction
    """From the start of its measure."""
    pitch: int | None = None
    spelling: int = 0
    hand: int | None = 0
    """None in another player's part."""
    takes_time: bool = True
    notes: list[Note] = field(default_factory=list)
    """Those that are struck here: one for each time through."""


@dataclass
class Measure:
    """A bar as it is printed. A repeat plays it again, and two may make up one bar of the score."""

    played: list[tuple[Fraction, Fraction]] = field(default_factory=list)
    """Where it starts and ends in the score, each time."""
    glyphs: dict[str, Glyph] = field(default_factory=dict)
    """By their ids in the text."""


@dataclass(frozen=True)
class Page:
    text: str
    """MEI or MusicXML."""
    measures: dict[str, Measure]
    """Those to engrave, in order, by their ids in the text."""
    staves: tuple[int, ...]
    """The learner's one staff, or the right hand's and the left's, counted from 0 at the top."""
    has_other_staves: bool = False
    is_part_of_text: bool = False


def with_signs(chord_name: str) -> str:
    """As it is printed: "Bbm7b5" has two flats."""
    return re.sub(r"(?<=[A-G])b|b(?=\d)", "♭", chord_name).replace("#", "♯")
