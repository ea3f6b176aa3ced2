"""The notation that a score was read from, kept so that it can be shown as its author wrote it."""

import zlib
from base64 import b64decode, b64encode
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import pairwise
from typing import Literal

Format = Literal["musicxml", "abc"]
Played = tuple[tuple[int, Fraction], ...]
LARGEST_TEXT_BYTES = 16 * 2**20
LARGEST_PACKED_BYTES = 2**20


@dataclass(frozen=True)
class Source:
    """It goes with its score, even into an arrangement, and is shown only while their notes agree."""

    format: Format
    packed: str = field(repr=False)
    """The text, deflated and in Base64."""
    played: Played = field(repr=False)
    """In the order of playing: each written bar's place in the text, from 0, and where it starts."""

    @property
    def text(self) -> bytes:
        """Raises ValueError if it is damaged."""
        inflater = zlib.decompressobj()
        try:
            text = inflater.decompress(b64decode(self.packed), LARGEST_TEXT_BYTES)
        except zlib.error as error:
            raise ValueError("the source is damaged") from error
        if not inflater.eof:
            raise ValueError("the source is cut short, or too large")
        return text

    @property
    def section_ends(self) -> list[Fraction]:
        """Where the playing meets a closing repeat sign, a jump back or a Fine, taken or not."""
        steps = list(pairwise(self.played))
        closing = {bar for (bar, _), (following, _) in steps if following <= bar}
        closing |= {bar for bar, _ in self.played[-1:]}
        return [start for (bar, _), (_, start) in steps if bar in closing]

    def begun_at(self, quarters: Fraction) -> "Source":
        return replace(self, played=tuple((bar, start - quarters) for bar, start in self.played))


def source_of(format: Format, text: str, played: Played) -> Source | None:
    """None if it is too large to go into every journal."""
    data = text.encode(errors="replace")
    packed = b64encode(zlib.compress(data)).decode()
    too_large = len(data) > LARGEST_TEXT_BYTES or len(packed) > LARGEST_PACKED_BYTES
    return None if too_large else Source(format, packed, played)
