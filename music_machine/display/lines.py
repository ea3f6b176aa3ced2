"""An engraved line of a score, and where its bars and notes are, each time that they are played.

All positions are in staff spaces from the top left corner of the line's picture.
"""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from music_machine.display.look import Colours, style_sheet
from songs.caching import Caching
from songs.pitch import staff_step
from songs.score import Note, is_essential

LETTER_HEIGHT = 1.45
MARK_SIZE = 1.9
_OVER_THE_PICTURE = 0.1
_TOP_LINE_STEPS = (staff_step(77), staff_step(57))
_HAIR = 1e-6
_CLEAR_OF_MARKS = 0.8


@dataclass(frozen=True)
class Span:
    """One time through a printed bar. Those of a repeat have the same `left` and `right`."""

    bar: int
    left: float
    right: float
    quarters: tuple[float, ...]
    """From its start to its end, with an x for each."""
    xs: tuple[float, ...]
    label: str = ""
    """The number to print over it, which only one span of a printed bar has."""
    label_x: float = 0.0
    """Where that begins. It straddles the bar line, clear of the first note's fingering."""
    label_rise: float = 0.0
    """How far above a plain number it stands. One with words reaches over the notes, and must clear them."""

    def holds(self, quarters: float) -> bool:
        return self.quarters[0] <= quarters + _HAIR < self.quarters[-1]

    def x_at(self, quarters: float) -> float:
        places, xs = self.quarters, self.xs
        index = min(max(bisect_right(places, quarters), 1), len(places) - 1)
        share = (quarters - places[index - 1]) / (places[index] - places[index - 1])
        return xs[index - 1] + min(max(share, 0.0), 1.0) * (xs[index] - xs[index - 1])


class Head(NamedTuple):
    note: Note
    x: float
    y: float
    name: str
    """As it is spelled, such as "F♯"."""
    step: int
    """Lines and spaces above middle C, where it sounds."""

    @property
    def hand(self) -> int:
        return min(self.note.staff, 1)


class Letter(NamedTuple):
    head: Head
    y: float


@dataclass(frozen=True)
class Line(Caching):
    svg: str
    """In plain black."""
    width: float
    height: float
    top_staff: float
    """The top line of the highest staff, which may be another player's."""
    staves: tuple[float, ...]
    """The top line of the learner's one staff, or of each hand's."""
    spans: tuple[Span, ...]
    """In the order of playing."""
    heads: tuple[Head, ...]

    @property
    def staff_top(self) -> float:
        return self.staves[0]

    @property
    def staff_bottom(self) -> float:
        return self.staves[-1] + 4

    @cached_property
    def printed_bars(self) -> list[list[Span]]:
        """From left to right, each with its times through."""
        by_place: dict[float, list[Span]] = {}
        for span in self.spans:
            by_place.setdefault(span.left, []).append(span)
        return [by_place[left] for left in sorted(by_place)]

    def span_at(self, quarters: float) -> Span | None:
        return next((span for span in self.spans if span.holds(quarters)), None)

    def y_of(self, step: int, quarters: float, hand: int) -> float:
        """Of a note that is not printed, and never far off its staff. Its neighbour tells the clef."""
        top = self.staves[-1 if hand else 0]
        heads = [head for head in self.heads if head.hand == hand or not self.staves[1:]]
        near = min(heads, key=lambda head: abs(float(head.note.start_quarters) - quarters), default=None)
        if near is None:
            return top + min(max((_TOP_LINE_STEPS[bool(hand and self.staves[1:])] - step) / 2, -3), 6)
        return min(max(near.y + (near.step - step) / 2, min(near.y, top - 3)), max(near.y, top + 6))

    def mark_y(self, hand: int) -> float:
        """Clear of the music: over the right hand's staff, and under the left's."""
        if hand and self.staves[1:]:
            return max(self.staff_bottom + 2.4, self.height + 0.3)
        if self.top_staff != self.staff_top:
            return self.staff_top - 2.2
        # Chord names reach to the very top of the picture.
        return min(self.staff_top - 2.6, -MARK_SIZE / 2 - _OVER_THE_PICTURE)

    @cached_property
    def letters(self) -> list[Letter]:
        """There is no room between two staves, so each hand's are on its own side, beyond its marks.

        Under another player's staff, the right hand's go below too, before the left's.
        """
        below = (
            max(self.height, self.mark_y(1) + _CLEAR_OF_MARKS, self.staff_bottom + 1.6) + LETTER_HEIGHT / 2
        )
        letters = []
        for hand in (0, 1):
            chords = _chords(head for head in self.heads if head.hand == hand)
            if hand == 0 and self.staves[1:] and self.top_staff == self.staff_top:
                lowest = self.mark_y(0) - _CLEAR_OF_MARKS - LETTER_HEIGHT / 2
                tops = [lowest - LETTER_HEIGHT * (len(chord) - 1) for chord in chords]
            else:
                tops = [below] * len(chords)
                below += LETTER_HEIGHT * max(map(len, chords), default=0)
            for top, chord in zip(tops, chords, strict=True):
                letters += [Letter(head, round(top + LETTER_HEIGHT * n, 3)) for n, head in enumerate(chord)]
        return letters

    @property
    def letters_extent(self) -> tuple[float, float]:
        """From where to where the picture reaches with its letters."""
        ys = [y for _, y in self.letters]
        half = LETTER_HEIGHT / 2
        return min([0, *(y - half for y in ys)]), max([self.height, *(y + half for y in ys)])

    def coloured(self, colours: Colours) -> str:
        return self.svg.replace("</style>", f"{style_sheet(colours)}</style>", 1)

    def placed(self, colours: Colours) -> str:
        """To go inside another picture whose unit is the staff space."""
        size = f'<svg width="{self.width:.2f}" height="{self.height:.2f}" '
        return self.coloured(colours).replace("<svg ", size, 1)


def _chords(heads: Iterable[Head]) -> list[list[Head]]:
    """Each from the top down, and once however often it is repeated."""
    by_onset: dict[object, dict[int, Head]] = {}
    for head in heads:
        if is_essential(head.note.marks):
            by_onset.setdefault(head.note.start_quarters, {})[head.note.pitch] = head
    by_place = {}
    for chord in by_onset.values():
        x = min(head.x for head in chord.values())
        by_place[x] = [chord[pitch]._replace(x=x) for pitch in sorted(chord, reverse=True)]
    return list(by_place.values())
