"""The second window of a show, which only the actor and the presenter see."""

import pygame
from pygame import Color, FRect, Rect

from fipple.stage import theme
from fipple.stage.layout import SIDE_WIDTH
from fipple.stage.painter import DESIGN_SIZE, Painter
from manager.script.prompt import Prompt

_SIZE = (800, 500)
_MARGIN = 48
_TEXT_BOX_HEIGHT = 76
_KEYS = "Enter or pedal: go on   ·   ← back   ·   → skip   ·   F3 live teacher   ·   Esc stop"
_LONGEST_ANSWER = 170
_TEXT_SIZES = (92, 76, 62, 50, 40, 32, 24, 18)


class Teleprompter:
    """The window that shows the actor their next cue."""

    def __init__(self) -> None:
        place = _place()
        self.window = pygame.Window("Fipple teleprompter", place.size, place.topleft, resizable=True)
        self._away = False
        self._drawn: tuple[Prompt, tuple[int, ...]] | None = None

    def owns(self, event: pygame.Event) -> bool:
        return getattr(event, "window", None) is self.window

    def forget_picture(self) -> None:
        self._drawn = None

    def close(self) -> None:
        self.window.destroy()

    def make_way(self, live: bool) -> None:
        """On a single screen it would hide the live teacher's answers.
        Hiding it could lose the keys' focus."""
        if (away := live and pygame.display.get_num_displays() == 1) != self._away:
            self._away, place = away, _place()
            if away:
                place = Rect(
                    place.right - place.width // 5,
                    place.top - place.height,
                    place.width // 5,
                    place.height // 5,
                )
            self.window.size, self.window.position = place.size, place.topleft

    def show(self, prompt: Prompt) -> None:
        if self._drawn != (wanted := (prompt, tuple(self.window.size))):
            self._drawn = wanted
            _draw(Painter(self.window.get_surface(), (0, 0)), prompt)
            self.window.flip()


def _place() -> Rect:
    """With one screen it lies over the conversation, clear of the score, the gloves and the text box."""
    if pygame.display.get_num_displays() > 1:
        # SDL takes a screen's number in the low bits of a position.
        on_second_screen = pygame.WINDOWPOS_CENTERED | 1
        return Rect((on_second_screen, on_second_screen), _SIZE)
    stage = Rect(pygame.display.get_window_position(), pygame.display.get_window_size())
    scale = min(stage.width / DESIGN_SIZE[0], stage.height / DESIGN_SIZE[1])
    left = stage.right - scale * SIDE_WIDTH - 12 * scale
    width = min(_SIZE[0], max(pygame.display.get_desktop_sizes()[0][0], stage.right) - left)
    height = width * _SIZE[1] / _SIZE[0]
    return Rect(left, stage.bottom - scale * _TEXT_BOX_HEIGHT - height, width, height)


def _draw(painter: Painter, prompt: Prompt) -> None:
    painter.surface.fill(theme.BACKDROP)
    area = painter.area.inflate(-2 * _MARGIN, -_MARGIN)
    painter.box(FRect(0, 0, 16, painter.area.height), theme.GO if prompt.now else theme.RAISED)
    painter.text(painter.fitted(prompt.place, 26, area.width), (area.left, area.top + 16), 26, theme.QUIET)
    painter.text(_KEYS, (area.left, area.bottom - 12), 24, theme.QUIET)
    footer = FRect(area.left, area.bottom - 140, area.width, 100)
    if prompt.misheard:
        _fill(
            painter,
            f"Heard “{prompt.misheard[:_LONGEST_ANSWER]}”. Enter goes on anyway.",
            footer,
            32,
            theme.STOP,
        )
    elif prompt.answer:
        answer = prompt.answer
        if len(answer) > _LONGEST_ANSWER:
            answer = f"{answer[:_LONGEST_ANSWER]}…"
        _fill(painter, f"Then the teacher: {answer}", footer, 32, theme.QUIET)
    body = FRect(area.left, area.top + 64, area.width, footer.top - area.top - 80)
    top = _fill(painter, prompt.when, body, 50, theme.GO if prompt.now else theme.QUIET) + 16
    hints = "\n".join(prompt.hints)
    if prompt.words:
        place = FRect(body.left, top, body.width, (body.bottom - top) * (0.62 if hints else 1))
        top = _fill(painter, prompt.words, place, 92, theme.TEXT) + 20
    if hints:
        _fill(painter, hints, FRect(body.left, top, body.width, body.bottom - top), 50, theme.ACCENT)


def _fill(painter: Painter, text: str, area: FRect, largest: int, colour: Color) -> float:
    """In the largest letters that fit. Returns where the text ends."""
    for size in (size for size in _TEXT_SIZES if size <= largest):
        words = painter.lettering(text, size, colour, wrap=area.width)
        if words.height / painter.scale <= area.height:
            break
    with painter.clipped(area):
        return min(area.bottom, painter.picture(words, area.topleft).bottom)
