"""The engraved lines of the song at the window's size, turned into pictures as they are needed."""

import io
from bisect import bisect_right

import pygame
from pygame import Surface

from music_machine.display.engraving import Line, engrave
from songs.score import Score, Segment

BARS_ENGRAVED_AT_ONCE = 200
_MOST_PICTURE_BYTES = 48 * 2**20


def stretch_around(song: Score, bar: int) -> Segment:
    """Most songs are one stretch. A very long one would take seconds to engrave whole."""
    first = bar - (bar - song.whole.first_bar) % BARS_ENGRAVED_AT_ONCE
    return Segment(first, min(first + BARS_ENGRAVED_AT_ONCE - 1, song.whole.last_bar))


class Sheet:
    """A song's engraved lines at one size, with their pictures."""

    def __init__(self, song: Score, stretch: Segment, width_spaces: int, pixels_per_space: float) -> None:
        self.song = song
        self.stretch = stretch
        self.size = (width_spaces, pixels_per_space)
        self.lines: list[Line] = engrave(song, stretch, width_spaces)
        self._starts = [line.anchor_quarters[0] for line in self.lines]
        self._pictures: dict[int, Surface] = {}

    def line_at(self, quarters: float) -> int:
        return max(0, bisect_right(self._starts, quarters + 1e-6) - 1)

    def picture(self, index: int) -> Surface:
        if index not in self._pictures:
            png = self.lines[index].png(self.size[1])
            picture = self._pictures[index] = pygame.image.load(io.BytesIO(png)).convert_alpha()
            while len(self._pictures) > max(12, self._capacity(picture)):
                del self._pictures[max(self._pictures, key=lambda other: abs(other - index))]
        return self._pictures[index]

    def prepare_ahead(self, first: int) -> None:
        """Draw one more of the coming lines, so that none has to be drawn while the music runs."""
        ahead = range(first, min(len(self.lines), first + self._capacity(self.picture(first)) // 2))
        if (missing := next((index for index in ahead if index not in self._pictures), None)) is not None:
            self.picture(missing)

    @staticmethod
    def _capacity(picture: Surface) -> int:
        return _MOST_PICTURE_BYTES // (4 * picture.width * picture.height)
