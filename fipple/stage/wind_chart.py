"""The fingering chart of an instrument that the microphone hears."""

from pygame import FRect

from fipple.stage import theme
from fipple.stage.meter import draw_level, draw_tuner
from fipple.stage.note_disc import draw_note_disc
from fipple.stage.painter import Painter
from fipple.stage.performance import Performance
from music_machine.listening.meter import MeterReading
from songs.pitch import pitch_name
from songs.winds import Wind

_HOLE_SPACING, _HAND_GAP, _HOLE = 46, 22, 15


def draw_wind(
    painter: Painter,
    area: FRect,
    wind: Wind,
    performance: Performance,
    reading: MeterReading | None,
    now_s: float,
) -> None:
    painter.box(area, theme.PANEL, radius=14)
    pitch = performance.pitch_shown(now_s)
    centre = (area.left + 66, area.centery + 8)
    draw_note_disc(painter, centre, performance, now_s)
    middle = FRect(area.left + 130, area.top, area.width - 130 - 230, area.height)
    breath = "" if pitch is None else ": firm breath" if pitch >= wind.upper_register else ": gentle breath"
    painter.text(
        f"{wind.label.capitalize()}{breath}", (middle.centerx, area.bottom - 20), 15, theme.QUIET, "center"
    )
    if size := len(wind.holes[wind.lowest]):
        _draw_pipe(painter, middle, wind, wind.holes.get(pitch or 0) or "0" * size, performance)
    side = FRect(area.right - 214, area.top, 196, area.height)
    sounding = pitch_name(performance.sounding[-1]) if performance.sounding else "–"
    painter.text("You play", (side.left, side.top + 32), 14, theme.QUIET, "midleft")
    painter.text(sounding, (side.centerx + 10, side.top + 32), 32, anchor="center", bold=True)
    draw_tuner(painter, FRect(side.left, side.top + 62, side.width, 44), reading)
    draw_level(painter, FRect(side.left, side.top + 118, side.width, 20), reading)


def _draw_pipe(painter: Painter, area: FRect, wind: Wind, holes: str, performance: Performance) -> None:
    fingers, y = holes[wind.thumb :], area.top + 62
    first_x = area.centerx + 30 - ((len(fingers) - 1) * _HOLE_SPACING + _HAND_GAP) / 2
    xs = [
        first_x + finger * _HOLE_SPACING + (_HAND_GAP if finger > 2 else 0) for finger in range(len(fingers))
    ]
    painter.box(FRect(xs[0] - 112, y - 11, 50, 22), theme.WOOD.lerp(theme.INK, 0.25), radius=6)
    painter.box(FRect(xs[0] - 84, y - 21, xs[-1] - xs[0] + 120, 42), theme.WOOD, radius=13)
    painter.box(FRect(xs[0] - 68, y - 7, 10, 14), theme.INK, radius=2)
    for finger, (x, hole) in enumerate(zip(xs, fingers, strict=True)):
        _draw_hole(painter, x, y, hole)
        push = performance.pushes.get(finger)
        label = {"down": "↓", "up": "↑"}[push.direction] if push else str(finger + 1)
        painter.text(label, (x, y - 34), 20 if push else 13, theme.ACCENT if push else theme.QUIET, "center")
    if wind.thumb:
        painter.disc((xs[0] - 22, y + 42), _HOLE + 4, theme.WOOD)
        _draw_hole(painter, xs[0] - 22, y + 42, holes[0])
        painter.text("thumb, at the back", (xs[0] + 4, y + 42), 13, theme.QUIET, "midleft")


def _draw_hole(painter: Painter, x: float, y: float, hole: str) -> None:
    painter.disc((x, y), _HOLE, theme.INK)
    if hole != "1":
        with painter.clipped(FRect(x - (_HOLE if hole == "0" else 0), y - _HOLE, 2 * _HOLE, 2 * _HOLE)):
            painter.disc((x, y), _HOLE - 2.5, theme.PAPER)
