"""Words and buttons on a sheet of paper, in the place of the score or alone in the window."""

import re
from collections.abc import Sequence
from functools import partial

import pygame
from pygame import Color, FRect

from fipple.stage import display, theme
from fipple.stage.painter import Action, Painter, Target

Choice = tuple[str, Action, Color | None]
_MARGIN, _BUTTON_HEIGHT, _GAP, _WIDEST_BUTTON = 36, 48, 10, 250
_WIDEST_SHEET = 860
_FRAME_MS = 100


class Card:
    def __init__(self) -> None:
        self._scroll = 0.0

    def draw(
        self,
        painter: Painter,
        area: FRect,
        heading: str,
        text: str,
        choices: Sequence[Choice],
        ends: tuple[str, str] = ("", ""),
    ) -> None:
        """`ends` stand over the first and the last button, as on a scale."""
        painter.box(area, theme.PAPER, radius=14)
        inside = area.inflate(-2 * _MARGIN, -2 * _MARGIN)
        painter.text(
            painter.fitted(heading, 26, inside.width, True), inside.topleft, 26, theme.INK, "topleft", True
        )
        row = FRect(inside.left, inside.bottom - _BUTTON_HEIGHT, inside.width, _BUTTON_HEIGHT)
        page = FRect(inside.left, inside.top + 52, inside.width, row.top - inside.top - 52 - 40)
        words = painter.lettering(_reflowed(text), 21, theme.INK, wrap=page.width)
        hidden = max(0.0, words.height / painter.scale - page.height)
        self._scroll = min(self._scroll, hidden)
        with painter.clipped(page):
            painter.picture(words, (page.left, page.top - self._scroll))
        painter.targets.append(Target("card", page, scroll=self.scroll_by))
        if self._scroll < hidden:
            painter.text("Scroll down for more", (row.centerx, row.top - 20), 15, theme.FAINT_INK, "center")
        width = min(_WIDEST_BUTTON, (row.width + _GAP) / max(1, len(choices)) - _GAP)
        for place, (label, action, colour) in enumerate(choices):
            button = FRect(row.left + place * (width + _GAP), row.top, width, row.height)
            painter.button(button, label, action, colour, size=18)
        painter.text(ends[0], (row.left, row.top - 16), 16, theme.FAINT_INK)
        right = row.left + len(choices) * (width + _GAP) - _GAP
        painter.text(ends[1], (right, row.top - 16), 16, theme.FAINT_INK, "midright")

    def scroll_by(self, notches: float) -> None:
        self._scroll = max(0.0, self._scroll - 60 * notches)


def choose(heading: str, text: str, labels: Sequence[str]) -> str | None:
    """With no workshop, so nothing listens or is recorded. None if the window is closed.

    No button is lit, since consent must not be nudged.
    """
    display.open_display()
    card, chosen = Card(), list[str]()
    choices: list[Choice] = [(label, partial(chosen.append, label), None) for label in labels]
    while not chosen:
        painter = Painter(display.screen(), pygame.mouse.get_pos())
        painter.surface.fill(theme.BACKDROP)
        sheet = painter.area.inflate(min(-24, _WIDEST_SHEET - painter.area.width), -48)
        card.draw(painter, sheet, heading, text, choices)
        pygame.display.flip()
        for event in (pygame.event.wait(_FRAME_MS), *pygame.event.get()):
            if event.type == pygame.QUIT:
                return None
            if event.type == pygame.MOUSEWHEEL:
                card.scroll_by(event.y)
            elif event.type == pygame.KEYDOWN:
                card.scroll_by({pygame.K_UP: 1, pygame.K_DOWN: -1}.get(event.key, 0))
            elif event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT:
                target = painter.target_at(painter.from_pixels(event.pos))
                if target and target.click:
                    target.click()
    return chosen[0]


def _reflowed(text: str) -> str:
    """A line that was only wrapped in the protocol runs on. One that begins with a dash is an item."""
    return re.sub(r"(?<=\S)[ \t]*\n[ \t]*(?=[^\s-])", " ", text)
