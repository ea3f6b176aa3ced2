"""The pictures beside the steps of a fitting or a measurement."""

from collections.abc import Callable
from functools import partial

from pygame import Color, FRect

from fipple.calibrate.steps import Step
from fipple.stage import theme
from fipple.stage.painter import Painter, Point, Target
from music_machine.haptics.comfort import FINGER_NAMES

_HAND = Color("#8793b3")
_FINGER_WIDTH, _FINGER_STEP = 28, 33
_FINGER_LENGTHS = (104, 116, 106, 78)
_ARROW = '<path d="M0-11L10 1H4V11H-4V1H-10Z" fill="#ffc14d" transform="rotate({})"/>'
_WAVES = "".join(
    f'<path d="M{x}-{r}A{r * 1.5} {r * 1.5} 0 0 1 {x} {r}" fill="none" stroke="#ffc14d" stroke-width="1"/>'
    for x, r in ((-7, 3), (-3, 6), (1, 9))
)
_SPEAKER = '<path d="M-9-4H-3L6-11V11L-3 4H-9Z" fill="#a6afc3"/>'
_MICROPHONE = (
    '<rect x="-4" y="-11" width="8" height="14" rx="4" fill="#a6afc3"/>'
    '<path d="M-7-1A7 7 0 0 0 7-1M0 6V11M-5 11H5" fill="none" stroke="#a6afc3" stroke-width="1.5"/>'
)


def draw_picture(
    painter: Painter,
    area: FRect,
    step: Step,
    offered: tuple[int, ...],
    toggle: Callable[[int], None],
    covered: tuple[bool, ...],
) -> None:
    painter.box(area, theme.BACKDROP, radius=12)
    match step.picture:
        case "putting_on" | "hands":
            for hand in (0, 1):
                _draw_hand(painter, area, hand, step, offered, toggle)
            if step.picture == "putting_on":
                _draw_names_of_parts(painter, area)
            elif step.degrees is not None:
                _draw_gauge(painter, FRect(area.left + 70, area.bottom - 30, area.width - 140, 8), step)
        case "stopping":
            _draw_ways_to_stop(painter, area)
        case "beats":
            _draw_beats(painter, area, step)
        case "chirps":
            for shapes, x, size in ((_SPEAKER, -120, 90), (_WAVES, 0, 150), (_MICROPHONE, 120, 90)):
                painter.icon(shapes, (area.centerx + x, area.centery), size)
        case _:
            _draw_flute(painter, area, step, covered)


def _knuckles(area: FRect, hand: int) -> Point:
    return area.centerx + (116 if hand else -116), area.centery - 18


def _draw_hand(
    painter: Painter,
    area: FRect,
    hand: int,
    step: Step,
    offered: tuple[int, ...],
    toggle: Callable[[int], None],
) -> None:
    """From above, as its owner sees it."""
    (middle, knuckles), outward = _knuckles(area, hand), 1 if hand else -1
    painter.box(FRect(middle - 38, knuckles + 90, 76, 64), _HAND, radius=8)
    painter.box(FRect(middle - outward * 76 - 15, knuckles + 6, 30, 82), _HAND, radius=15)
    painter.box(FRect(middle - outward * 46 - 45, knuckles + 60, 90, 46), _HAND, radius=22)
    painter.box(FRect(middle - 64, knuckles - 8, 128, 120), _HAND, radius=24)
    for place, length in enumerate(_FINGER_LENGTHS):
        x, finger = middle + outward * (place - 1.5) * _FINGER_STEP, 3 * hand + place
        shape = FRect(x - _FINGER_WIDTH / 2, knuckles - length, _FINGER_WIDTH, length + 30)
        lit = place < 3 and finger in step.fingers
        painter.box(shape, theme.ACCENT if lit else _HAND, radius=14)
        if lit and step.level:
            painter.icon(_ARROW.format(0 if step.level > 0 else 180), (x, shape.top - 20), 28)
            painter.text(
                "lifting" if step.level > 0 else "pressing", (x, shape.top - 46), 14, theme.ACCENT, "center"
            )
        if place < 3 and finger in offered:
            painter.text("on" if lit else "off", (x, shape.top + 24), 13, theme.INK, "center", bold=True)
            painter.targets.append(Target(FINGER_NAMES[finger], shape, partial(toggle, finger)))
    painter.box(FRect(middle - 68, knuckles + 62, 136, 20), theme.LEARNER, radius=5)
    painter.box(FRect(middle + outward * 72 - 12, knuckles + 65, 24, 14), theme.STOP, radius=5)
    painter.box(FRect(middle - outward * 14 - 52, knuckles + 12, 104, 58), theme.RAISED, radius=9)
    for place in range(3):
        x = middle + outward * (place - 1.5) * _FINGER_STEP
        painter.box(FRect(x - 11, knuckles + 20, 22, 36), theme.INK, radius=4)
        painter.box(FRect(x - 1.5, knuckles - 36, 3, 64), theme.TEXT)
        painter.box(FRect(x - 16, knuckles - 44, 32, 10), theme.TEXT, radius=4)
    painter.text("right" if hand else "left", (middle, knuckles + 132), 15, theme.INK, "center", bold=True)


def _draw_names_of_parts(painter: Painter, area: FRect) -> None:
    knuckles = _knuckles(area, 0)[1]
    for name, y, reach in (
        ("clips", knuckles - 39, 48),
        ("plate", knuckles + 36, 50),
        ("strap", knuckles + 72, 48),
    ):
        painter.box(FRect(area.centerx - reach, y - 1, 2 * reach, 2), theme.ACCENT)
        painter.box(FRect(area.centerx - 23, y - 11, 46, 22), theme.ACCENT, radius=8)
        painter.text(name, (area.centerx, y), 14, theme.INK, "center", bold=True)


def _draw_gauge(painter: Painter, track: FRect, step: Step) -> None:
    (least, most), degrees = step.limits, step.degrees or 0.0
    x = track.left + track.width * (degrees - least) / max(1.0, most - least)
    painter.box(track, theme.RAISED, radius=4)
    painter.disc((x, track.centery), 9, theme.ACCENT)
    painter.text(f"{degrees:g}°", (x, track.top - 16), 16, theme.ACCENT, "center", bold=True)
    painter.text("less", (track.left - 16, track.centery), 14, theme.QUIET, "midright")
    painter.text("more", (track.right + 16, track.centery), 14, theme.QUIET)


def _draw_ways_to_stop(painter: Painter, area: FRect) -> None:
    left, right, y = area.centerx - 100, area.centerx + 100, area.centery - 20
    painter.box(FRect(left - 56, y - 52, 112, 108), theme.DISABLED, radius=16)
    painter.box(FRect(left - 48, y - 52, 96, 92), theme.TEXT, radius=14)
    painter.text("Esc", (left, y - 6), 30, theme.INK, "center", bold=True)
    painter.box(FRect(right - 64, y - 62, 128, 124), theme.ACCENT, radius=14)
    painter.disc((right, y), 52, theme.INK)
    painter.disc((right, y), 48, theme.STOP)
    painter.text("STOP", (right, y), 24, theme.INK, "center", bold=True)
    for x, words in ((left, "On the keyboard"), (right, "On the gloves' board")):
        painter.text(words, (x, y + 88), 16, theme.QUIET, "center")


def _draw_beats(painter: Painter, area: FRect, step: Step) -> None:
    rows = -(-step.beats // 4)
    for index in range(step.beats):
        row, column = divmod(index, 4)
        centre = (area.centerx + (column - 1) * 64, area.centery + (row - (rows - 1) / 2) * 64)
        counts_in, is_now = index < step.count_in, index + 1 == step.beat
        colour = theme.ACCENT if is_now else theme.QUIET if counts_in else theme.GO
        painter.disc(centre, 26 if is_now else 18, colour, 2 if counts_in and not is_now else 0)
        if index in (0, step.count_in):
            painter.text(
                "listen" if counts_in else "join in", (centre[0] - 40, centre[1]), 16, theme.QUIET, "midright"
            )


def _draw_flute(painter: Painter, area: FRect, step: Step, covered: tuple[bool, ...]) -> None:
    left, y = area.left + 84, area.centery
    painter.box(FRect(left, y - 12, 50, 24), theme.WOOD.lerp(theme.INK, 0.25), radius=6)
    painter.box(FRect(left + 30, y - 24, area.right - left - 46, 48), theme.WOOD, radius=14)
    for hole in range(6):
        x = left + 72 + hole * 42 + (12 if hole > 2 else 0)
        painter.disc((x, y), 15, theme.INK)
        painter.disc((x, y), 12.5, theme.PAPER)
        if step.picture == "covered":
            painter.box(FRect(x - 16, y - 100, 32, 116), _HAND, radius=16)
        is_felt = hole < len(covered) and covered[hole]
        painter.disc((x, y + 44), 6, theme.GO if is_felt else theme.DISABLED, 0 if is_felt else 1.5)
    painter.text("what the flute feels", (left + 183, y + 70), 13, theme.QUIET, "center")
    for offset in {"soft": (0,), "hard": (-34, 0, 34)}.get(step.picture, ()):
        painter.icon(_ARROW.format(90), (left - 36, y + offset), 44 if step.picture == "hard" else 28)
