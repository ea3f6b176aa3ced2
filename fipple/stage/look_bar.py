"""The controls under the score for its colours, its letter names and its size."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from fipple.stage import theme
from fipple.stage.controls import Strip
from fipple.stage.painter import Painter
from music_machine.display.look import SIZES, Colours, Look

_LABELS: dict[Colours, str] = {"letters": "Colour by note", "hands": "Colour by hand", "black": "Plain black"}


def draw_look_bar(
    painter: Painter, strip: Strip, look: Look, is_wind: bool, choose: Callable[[Look], None]
) -> None:
    def button(width: float, label: str, on: bool, chosen: Look | None) -> None:
        click = partial(choose, chosen) if chosen else None
        painter.button(strip.take(width, 5), label, click, theme.ACCENT if on else None, size=14)

    for colours, label in _LABELS.items():
        if colours != "hands" or not is_wind or look.colours == colours:
            button(122, label, look.colours == colours, replace(look, colours=colours))
    strip.take(14)
    letters = look.names_letters(is_wind)
    button(112, "Letter names", letters, replace(look, letter_names=not letters))
    strip.take(14)
    for label, step in (("Smaller", -1), ("Larger", 1)):
        index = SIZES.index(look.size) + step
        button(76, label, False, replace(look, size=SIZES[index]) if 0 <= index < len(SIZES) else None)
