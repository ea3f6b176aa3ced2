"""The fingering chart: the flute with the holes to cover, and above it the gloves and their pushes."""

from pygame import FRect

from fipple.stage import theme
from fipple.stage.note_disc import draw_note_disc
from fipple.stage.painter import Painter
from fipple.stage.performance import Performance
from music_machine.instruments.keyboard_flute import HOLE_KEYS, number_key_for
from songs.flute import FINGERS, Fingering, fingering_of, needs_hard_breath
from songs.pitch import pitch_name

_HOLE_SPACING = 54
_HAND_GAP = 30
_TRAVEL = 19
_ARROWS = {
    direction: f'<path d="{path}" fill="#1b2030"/>'
    for direction, path in (("down", "M-9-5H9L0 8Z"), ("up", "M-9 5H9L0-8Z"))
}


class Chart:
    """Draws the flute's fingering and the gloves' pushes."""

    def __init__(self) -> None:
        self._reach = [0.0 for _ in FINGERS]

    def draw(
        self, painter: Painter, area: FRect, performance: Performance, held: Fingering, now_s: float
    ) -> None:
        painter.box(area, theme.PANEL, radius=14)
        pitch = performance.pitch_shown(now_s)
        sounding = performance.sounding[-1] if performance.sounding else None
        if sounding is not None and not any(held):
            held = fingering_of(sounding) or held
        first_x = area.centerx + 76 - 2.5 * _HOLE_SPACING - _HAND_GAP / 2
        xs = [first_x + finger * _HOLE_SPACING + (_HAND_GAP if finger > 2 else 0) for finger in FINGERS]
        draw_note_disc(painter, (area.left + 66, area.centery), performance, now_s)
        _draw_how_to_play(painter, area, pitch)
        _draw_flute(painter, xs, area.top + 112, pitch, held)
        self._draw_gloves(painter, xs, area.top + 10, performance)
        x = area.right - 72
        painter.text("You play", (x, area.top + 38), 14, theme.QUIET, "center")
        painter.text(
            "–" if sounding is None else pitch_name(sounding),
            (x, area.top + 80),
            36,
            anchor="center",
            bold=True,
        )

    def _draw_gloves(self, painter: Painter, xs: list[float], top: float, performance: Performance) -> None:
        for finger, x in enumerate(xs):
            push = performance.pushes.get(finger)
            goal = (
                0.0 if push is None else (0.5 + push.strength / 2) * (1 if push.direction == "down" else -1)
            )
            self._reach[finger] += (goal - self._reach[finger]) * 0.5
            shape = FRect(x - 16, top + 6, 32, 62 + _TRAVEL * self._reach[finger])
            spared = finger in performance.state.spared
            painter.box(shape, theme.ACCENT if push else theme.RAISED if spared else theme.GLOVE, radius=16)
            if spared:
                painter.text("off", (x, shape.bottom - 18), 12, theme.QUIET, "center")
            if push:
                painter.icon(_ARROWS[push.direction], (x, shape.bottom - 14), 19)
        for label, first, last in (("left glove", 0, 2), ("right glove", 3, 5)):
            palm = FRect(xs[first] - 20, top, xs[last] - xs[first] + 40, 24)
            painter.box(palm, theme.GLOVE, radius=11)
            painter.text(label, palm.center, 13, theme.TEXT, "center")


def _draw_how_to_play(painter: Painter, area: FRect, pitch: int | None) -> None:
    centre = (area.left + 66, area.centery)
    if pitch is not None:
        x = centre[0] + 60
        painter.text("Hold key", (x, centre[1] - 34), 14, theme.QUIET)
        painter.text(number_key_for(pitch).replace("↑", "Shift+"), (x, centre[1] - 6), 28, bold=True)
        breath = "hard (Shift)" if needs_hard_breath(pitch) else "soft (Space)"
        painter.text("or finger it, and", (x, centre[1] + 24), 13, theme.QUIET)
        painter.text(f"blow {breath}", (x, centre[1] + 41), 13, theme.QUIET)


def _draw_flute(painter: Painter, xs: list[float], y: float, pitch: int | None, held: Fingering) -> None:
    painter.box(FRect(xs[0] - 100, y - 11, 50, 22), theme.WOOD.lerp(theme.INK, 0.25), radius=6)
    painter.box(FRect(xs[0] - 72, y - 21, xs[-1] - xs[0] + 116, 42), theme.WOOD, radius=13)
    painter.box(FRect(xs[0] - 56, y - 7, 10, 14), theme.INK, radius=2)
    wanted = fingering_of(pitch) if pitch is not None else None
    for finger, x in enumerate(xs):
        covered = bool(wanted and wanted[finger])
        painter.disc((x, y), 16, theme.INK)
        painter.disc((x, y), 13.5, theme.INK if covered else theme.PAPER)
        key_colour = theme.TEXT if covered else theme.FAINT_INK
        painter.text(HOLE_KEYS[finger].upper(), (x, y), 14, key_colour, "center", bold=covered)
        painter.disc(
            (x, y + 32), 5.5, theme.GO if held[finger] else theme.DISABLED, 0 if held[finger] else 1.5
        )
    painter.text("your fingers", (xs[0] - 18, y + 32), 12, theme.QUIET, "midright")
