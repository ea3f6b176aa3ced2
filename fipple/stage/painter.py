"""Drawing in design units, and the buttons and sliders that are drawn afresh on every frame.

The stage is designed at 1280 by 800 and scaled to the window.
"""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache

import pygame
import resvg_py
from pygame import Color, FRect, Surface

from fipple.stage import theme
from fipple.stage.fonts import font_for

DESIGN_SIZE = (1280, 800)
Point = tuple[float, float]
Action = Callable[[], object]


@dataclass(frozen=True)
class Target:
    """Something under the mouse. `drag` gets the places where the press began and where it is now."""

    name: str
    area: FRect
    click: Action | None = None
    drag: Callable[[Point, Point], object] | None = None
    scroll: Callable[[float], object] | None = None
    right_click: Callable[[Point], object] | None = None


@lru_cache(maxsize=600)
def _lettering(text: str, pixels: int, colour: tuple[int, ...], bold: bool, wrap: int) -> Surface:
    return font_for(text, pixels, bold).render(text or " ", True, colour, wraplength=wrap)


@lru_cache(maxsize=100)
def _icon(shapes: str, pixels: int) -> Surface:
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="-12 -12 24 24">{shapes}</svg>'
    png = resvg_py.svg_to_bytes(svg_string=svg, width=pixels, height=pixels, skip_system_fonts=True)
    return pygame.image.load(io.BytesIO(bytes(png))).convert_alpha()


class Painter:
    """Draws on the window in design units, and notes what can be clicked.

    A `live` frame is due on the screen, so it leaves out what is not ready. Any other waits for it.
    """

    def __init__(self, surface: Surface, mouse_pixels: Point, live: bool = False) -> None:
        self.surface, self.live = surface, live
        self.scale = max(0.2, min(surface.width / DESIGN_SIZE[0], surface.height / DESIGN_SIZE[1]))
        self.area = FRect(0, 0, surface.width / self.scale, surface.height / self.scale)
        self.mouse = self.from_pixels(mouse_pixels)
        self.targets: list[Target] = []

    def from_pixels(self, point: Point) -> Point:
        return point[0] / self.scale, point[1] / self.scale

    def pixels(self, area: FRect) -> pygame.Rect:
        scale = self.scale
        left, top = round(area.left * scale), round(area.top * scale)
        return pygame.Rect(left, top, round(area.right * scale) - left, round(area.bottom * scale) - top)

    def target_at(self, point: Point, scrolling: bool = False) -> Target | None:
        able = (t for t in reversed(self.targets) if (t.scroll if scrolling else t.click or t.drag))
        return next((target for target in able if target.area.collidepoint(point)), None)

    @contextmanager
    def clipped(self, area: FRect) -> Iterator[None]:
        before = self.surface.get_clip()
        self.surface.set_clip(self.pixels(area).clip(before))
        yield
        self.surface.set_clip(before)

    def box(self, area: FRect, colour: Color, radius: float = 0, outline: float = 0) -> None:
        width = max(1, round(outline * self.scale)) if outline else 0
        pygame.draw.rect(self.surface, colour, self.pixels(area), width, round(radius * self.scale))

    def veil(self, area: FRect, colour: Color, opacity: float) -> None:
        place = self.pixels(area).clip(self.surface.get_clip())
        sheet = Surface(place.size)
        sheet.fill(colour)
        sheet.set_alpha(round(255 * opacity))
        self.surface.blit(sheet, place)

    def disc(self, centre: Point, radius: float, colour: Color, outline: float = 0) -> None:
        place = (centre[0] * self.scale, centre[1] * self.scale)
        width = max(1, round(outline * self.scale)) if outline else 0
        pygame.draw.aacircle(self.surface, colour, place, radius * self.scale, width)

    def picture(self, picture: Surface, at: Point, anchor: str = "topleft") -> FRect:
        area = FRect(0, 0, picture.width / self.scale, picture.height / self.scale)
        setattr(area, anchor, at)
        self.surface.blit(picture, self.pixels(area).topleft)
        return area

    def icon(self, shapes: str, centre: Point, size: float) -> None:
        """`shapes` is SVG, drawn about the origin of a square that is 24 wide."""
        self.picture(_icon(shapes, max(1, round(size * self.scale))), centre, "center")

    def lettering(
        self, text: str, size: float, colour: Color, bold: bool = False, wrap: float = 0
    ) -> Surface:
        return _lettering(
            text, max(4, round(size * self.scale)), tuple(colour), bold, round(wrap * self.scale)
        )

    def text(
        self,
        text: str,
        at: Point,
        size: float,
        colour: Color = theme.TEXT,
        anchor: str = "midleft",
        bold: bool = False,
    ) -> FRect:
        return self.picture(self.lettering(text, size, colour, bold), at, anchor)

    def fitted(self, text: str, size: float, width: float, bold: bool = False) -> str:
        font = font_for(text, max(4, round(size * self.scale)), bold)
        while len(text) > 2 and font.size(text)[0] > width * self.scale:
            text = text[: -max(2, len(text) // 12)].rstrip() + "…"
        return text

    def button(
        self,
        area: FRect,
        label: str,
        click: Action | None,
        lit: Color | None = None,
        name: str = "",
        size: float = 16,
    ) -> None:
        """With no `click`, it is disabled."""
        hovered = click is not None and area.collidepoint(self.mouse)
        fill = lit.lerp(theme.PANEL, 0 if click else 0.4) if lit else theme.HOVER if hovered else theme.RAISED
        self.box(area, fill, radius=9)
        colour = theme.INK if lit else theme.TEXT if click else theme.DISABLED
        label_shown = self.fitted(label, size, area.width - 8, bool(lit))
        self.text(label_shown, area.center, size, colour, "center", bold=bool(lit))
        self.targets.append(Target(name or label, area, click))

    def stepper(self, area: FRect, name: str, value: str, down: Action | None, up: Action | None) -> None:
        side = min(area.height, 32)
        self.button(FRect(area.left, area.top, side, area.height), "–", down, name=f"{name} down", size=19)
        self.button(
            FRect(area.right - side, area.top, side, area.height), "+", up, name=f"{name} up", size=19
        )
        self.text(value, area.center, 17, anchor="center", bold=True)

    def slider(self, area: FRect, name: str, share: float, move: Callable[[float], object]) -> None:
        self.box(FRect(area.left, area.centery - 3, area.width, 6), theme.RAISED, 3)
        self.box(FRect(area.left, area.centery - 3, area.width * share, 6), theme.ACCENT, 3)
        self.disc((area.left + area.width * share, area.centery), 9, theme.TEXT)

        def drag(_began: Point, now: Point) -> None:
            move(min(1.0, max(0.0, (now[0] - area.left) / area.width)))

        self.targets.append(Target(name, area.inflate(20, 0), drag=drag))
