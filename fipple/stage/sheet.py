"""The engraved lines of the song at the window's size, made beside the frames so that none is held up."""

import io
import threading
from bisect import bisect_right
from contextlib import suppress
from typing import NamedTuple

import pygame
from pygame import Surface

from music_machine.display.engraver import EngravingFailed
from music_machine.display.engraving import engrave, png_of
from music_machine.display.lines import Line
from music_machine.display.look import Colours
from songs.score import Score, Segment

_MOST_PICTURES = 16


class Layout(NamedTuple):
    stretch: Segment
    width_spaces: int
    width_pixels: int
    colours: Colours


class Sheet:
    """A song's engraved lines at one size, with their pictures. `lines` is empty until they are ready."""

    def __init__(self, song: Score, layout: Layout, before: "Sheet | None", in_background: bool) -> None:
        self.song, self.layout = song, layout
        self.lines: list[Line] = []
        self.failed = self._dropped = False
        self._in_background = in_background
        self._starts: list[tuple[float, int]] = []
        self._pngs: dict[int, bytes] = {}
        self._pictures: dict[int, Surface] = {}
        self._first_wanted = 0
        same_lines = (
            before.lines if before and before.song is song and before.layout[:2] == layout[:2] else []
        )
        if in_background:
            threading.Thread(target=self._make, args=(same_lines,), daemon=True, name="sheet").start()
        else:
            self._engrave(same_lines)

    def line_at(self, quarters: float) -> int:
        after = bisect_right(self._starts, (quarters + 1e-6, len(self.lines)))
        return self._starts[max(0, after - 1)][1]

    def want(self, first: int) -> None:
        """The pictures from that line on are drawn next."""
        self._first_wanted = first

    def picture(self, index: int) -> Surface | None:
        if not self._in_background and index not in self._pngs:
            self._draw(index)
        if index not in self._pictures and index in self._pngs:
            self._pictures[index] = pygame.image.load(io.BytesIO(self._pngs[index])).convert_alpha()
            if len(self._pictures) > _MOST_PICTURES:
                del self._pictures[max(self._pictures, key=lambda other: abs(other - index))]
        return self._pictures.get(index)

    def drop(self) -> None:
        self._dropped = True

    def _make(self, lines: list[Line]) -> None:
        self._engrave(lines)
        missing = set(range(len(self.lines)))
        while missing and not self._dropped:
            index = min(missing, key=lambda index: (index < self._first_wanted, index))
            self._draw(index)
            missing.remove(index)

    def _engrave(self, lines: list[Line]) -> None:
        try:
            lines = lines or engrave(self.song, self.layout.stretch, self.layout.width_spaces)
        except (EngravingFailed, OSError):
            self.failed = True
            return
        self._starts = sorted((span.quarters[0], n) for n, line in enumerate(lines) for span in line.spans)
        self.lines = lines

    def _draw(self, index: int) -> None:
        line = self.lines[index]
        with suppress(EngravingFailed, OSError):
            self._pngs[index] = png_of(line, self.layout.width_pixels / line.width, self.layout.colours)
