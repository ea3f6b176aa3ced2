"""One line of text being typed."""

from contextlib import suppress

import pygame
from pygame import FRect

from fipple.stage import theme
from fipple.stage.painter import Painter

_SIZE = 17
_VISIBLE_CHARACTERS = 120


class TextBox:
    """Edits and draws one line of text."""

    def __init__(self, longest: int) -> None:
        self.text = ""
        self._cursor = 0
        self._longest = longest

    def take(self) -> str:
        text, self.text, self._cursor = self.text, "", 0
        return text

    def type(self, text: str) -> None:
        text = "".join(c if c.isprintable() else " " for c in text)[: self._longest - len(self.text)]
        self.text = self.text[: self._cursor] + text + self.text[self._cursor :]
        self._cursor += len(text)

    def press(self, key: int, modifiers: int) -> None:
        cursor = self._cursor
        moves = {
            pygame.K_LEFT: cursor - 1,
            pygame.K_RIGHT: cursor + 1,
            pygame.K_HOME: 0,
            pygame.K_END: len(self.text),
        }
        if key in moves:
            self._cursor = min(max(moves[key], 0), len(self.text))
        elif key == pygame.K_BACKSPACE and cursor:
            self.text, self._cursor = self.text[: cursor - 1] + self.text[cursor:], cursor - 1
        elif key == pygame.K_DELETE:
            self.text = self.text[:cursor] + self.text[cursor + 1 :]
        elif key == pygame.K_v and modifiers & (pygame.KMOD_CTRL | pygame.KMOD_GUI):
            with suppress(pygame.error):
                self.type(pygame.scrap.get_text())

    def draw(self, painter: Painter, area: FRect, placeholder: str, focused: bool) -> None:
        painter.box(area, theme.PAPER if focused else theme.RAISED, radius=10)
        inside = area.inflate(-24, 0)
        first = max(0, self._cursor - _VISIBLE_CHARACTERS)
        ink = theme.INK if focused else theme.TEXT
        before = self.text[first : self._cursor]
        reach = painter.lettering(before, _SIZE, ink).width / painter.scale if before else 0
        left = inside.left - max(0.0, reach - inside.width + 4)
        with painter.clipped(inside.inflate(4, 0)):
            if self.text:
                painter.text(
                    self.text[first : self._cursor + _VISIBLE_CHARACTERS], (left, area.centery), _SIZE, ink
                )
            else:
                painter.text(
                    placeholder, (left + 4, area.centery), 15, theme.FAINT_INK if focused else theme.QUIET
                )
            if focused:
                painter.box(FRect(left + reach, area.centery - 11, 2, 22), theme.INK)
