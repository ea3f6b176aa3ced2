"""Draws a pose of the robot teacher from SVG parts, which are rendered once and turned on demand."""

import io
import math
from functools import lru_cache
from typing import NamedTuple

import pygame
import resvg_py
from pygame import FRect, Surface, Vector2

from fipple.stage.painter import Painter, Point

SIZE = (340, 190)
MOUTH_STEPS, SMILE_STEPS, EYE_STEPS = 8, 3, 6
LOOKS = {"ahead": (0, 0), "left": (-2.8, 0), "up": (1.8, -2.8)}
INK, SKY, DEEP_SKY, CREAM = "#1d2547", "#6cc8f2", "#3f9ad9", "#fffaf0"
GOLD, DEEP_GOLD, CORAL, MINT = "#ffc14d", "#ee9a2e", "#ff7a70", "#58d6a0"


class Pose(NamedTuple):
    """Where each part of the robot teacher is, in one frame.

    Lengths are in the units of SIZE, angles are degrees clockwise, and sides are the viewer's.
    """

    x: float = 0
    y: float = 0
    tilt: float = 0
    gaze_x: float = 0
    gaze_y: float = 0
    left_eye: float = 1  # -1 is a happy arch, 0 is shut, 1 is open and more is wide.
    right_eye: float = 1
    left_brow: float = 0
    right_brow: float = 0
    smile: float = 0.67
    antenna: float = 0
    left_hand_x: float = -86
    left_hand_y: float = 60
    left_hand_turn: float = -30
    right_hand_x: float = 86
    right_hand_y: float = 60
    right_hand_turn: float = 30
    sound_arcs: float = 0
    thought: float = 0
    music: float = 0
    sparkles: float = 0


def _line(path: str, colour: str, width: float, fill: str = "none") -> str:
    return f'<path d="{path}" stroke="{colour}" stroke-width="{width}" fill="{fill}"/>'


def _oval(x: float, y: float, rx: float, ry: float, colour: str) -> str:
    return f'<ellipse cx="{x}" cy="{y}" rx="{rx}" ry="{ry}" fill="{colour}"/>'


def _slab(y: float, rx: float, ry: float, radius: float, colour: str) -> str:
    return f'<rect x="{-rx}" y="{y - ry}" width="{2 * rx}" height="{2 * ry}" rx="{radius}" fill="{colour}"/>'


def _eye(openness: float, look: Point) -> str:
    if openness < 0.3:
        bend = 6 + 26 * min(0, openness)
        return _line(f"M-13 {2 - bend / 4} Q0 {2 + bend * 0.75} 13 {2 - bend / 4}", INK, 6)
    ball = _oval(0, 0, 14.5, 17, INK) + _oval(0, 6, 10.5, 8.5, "#3572c6") + _oval(0, 0, 10.5, 10, INK)
    glints = _oval(-4.5, -6.5, 5.4, 5.6, "white") + _oval(5.5, 6, 2.4, 2.4, "white")
    pupil = f'<g transform="translate{look} scale({0.84 if any(look) else 1})">{ball}{glints}</g>'
    white = _oval(0, 0, 15, 17.5, INK) + _oval(0, 0.4, 13, 15.2, "white")
    return f'<g transform="scale({max(1, openness)} {openness})">{white}{pupil}</g>'


def _mouth(opening: float, smile: float) -> str:
    half, curve = 7 + 12 * smile + 7 * opening * (1 - smile), 11 * smile
    corner, upper, lower = -6 - curve / 2, -6 + curve / 2 - 9 * opening, -6 + curve / 2 + 25 * opening
    reach = half * (0.5 + 0.5 * math.sqrt(opening))
    lips = (
        f"M{-half} {corner} C{-half / 2} {upper} {half / 2} {upper} {half} {corner}"
        f"C{reach} {lower} {-reach} {lower} {-half} {corner}Z"
    )
    tongue = f'<g clip-path="url(#lips)">{_oval(0, 6 + 9 * opening + curve / 4, 12, 11, CORAL)}</g>'
    inside = f'<clipPath id="lips"><path d="{lips}"/></clipPath><path d="{lips}" fill="#5c2145"/>{tongue}'
    return inside + _line(lips, INK, 4.4 - opening)


def _quaver(colour: str) -> str:
    head = f'<g transform="rotate(-20)">{_oval(0, 0, 10, 7.5, colour)}</g>'
    return head + _line("M7.6 -2V-27C10 -20 22 -20 18 -9C18 -16 12 -18 7.6 -19", colour, 3.8, colour)


def _parts() -> dict[str, tuple[int, int, str]]:
    """Half the width, half the height, and the shapes about the origin."""
    ears = _slab(4, 105, 18, 11, DEEP_GOLD) + _slab(4, 98, 27, 14, GOLD)
    shell = _slab(0, 87, 62, 50, DEEP_SKY) + _slab(-3, 86, 59, 49, SKY)
    shine = _line("M-69 -42Q-59 -54 -42 -56M-32 -56.5h3", "#d6f3ff", 3.5)
    bow = _line("M0 0L-19 -8Q-23 0 -19 8L19 -8Q23 0 19 8Z", CORAL, 5, CORAL) + _oval(0, 0, 6, 6.5, "#d9504f")
    fingers = "M-7 0L-9 -9M0 0V-12M7 0L9 -9M6 7L16 3"
    hand = _oval(0, 3, 13.5, 12.5, INK) + _line(fingers, INK, 10.5)
    hand += _oval(0, 3, 12, 11, CREAM) + _line(fingers, CREAM, 7.5) + _slab(15, 9, 3.5, 3.5, GOLD)
    fist = _line("M-7 -7H4M-9 0H4M-7 7H4", CREAM, 7.5) + _oval(5, 0, 11, 11, CREAM)
    fist += _line("M17 -5V6", GOLD, 7)
    puffs = ((-22, 2, 15), (-9, -10, 16), (11, -9, 15), (23, 3, 14), (8, 9, 15), (-9, 9, 14))
    parts = {
        "head": (108, 65, ears + shell + shine),
        "face": (77, 53, _slab(0, 74, 50, 39, DEEP_SKY) + _slab(0, 72, 48, 37, CREAM)),
        "antenna": (24, 35, _quaver(GOLD)),
        "bow": (26, 13, bow),
        "right hand": (23, 22, f'<g transform="scale(-1 1)">{hand}</g>'),
        "left hand": (23, 22, hand),
        "baton": (24, 52, _line("M0 17V-45", "#d9b380", 3.5) + _oval(0, -45, 3.5, 3.5, GOLD) + fist),
        "brow": (13, 7, _line("M-8 1.5Q0 -3.5 8 1.5", DEEP_SKY, 4.2)),
        "cheek": (13, 9, _oval(0, 0, 10.5, 6.5, "#ffb5ab")),
        "arc": (12, 36, _line("M-6 -30Q14 0 -6 30", MINT, 6.5)),
        "dot": (10, 10, _oval(0, 0, 8, 8, CREAM)),
        "cloud": (40, 29, "".join(_oval(x, y, radius, radius, CREAM) for x, y, radius in puffs)),
        "idea": (9, 9, _oval(0, 0, 6, 6, DEEP_SKY)),
        "note": (24, 35, _quaver(MINT)),
        "star": (17, 17, _line("M0 -13Q2 -2 13 0Q2 2 0 13Q-2 2 -13 0Q-2 -2 0 -13Z", GOLD, 3, GOLD)),
    }
    for step in range(-EYE_STEPS, EYE_STEPS + 2):
        for look, offset in LOOKS.items():
            parts[f"eye {look} {step}"] = (20, 23, _eye(step / EYE_STEPS, offset))
    for step in range(MOUTH_STEPS + 1):
        for smile in range(SMILE_STEPS + 1):
            parts[f"mouth {step} {smile}"] = (
                24,
                22,
                _mouth((step / MOUTH_STEPS) ** 0.8, smile / SMILE_STEPS),
            )
    return parts


@lru_cache(maxsize=2)
def _masters(detail: float) -> dict[str, Surface]:
    masters = {}
    for name, (x, y, shapes) in _parts().items():
        svg = (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{-x} {-y} {2 * x} {2 * y}" '
            f'stroke-linecap="round" stroke-linejoin="round">{shapes}</svg>'
        )
        png = resvg_py.svg_to_bytes(svg_string=svg, width=round(2 * x * detail), skip_system_fonts=True)
        masters[name] = pygame.image.load(io.BytesIO(bytes(png))).convert_alpha().premul_alpha()
    return masters


@lru_cache(maxsize=1000)
def _sprite(name: str, zoom: float, turn: float, size: float) -> Surface:
    detail = math.ceil(zoom * 4 + 0.5) / 4
    master = pygame.transform.smoothscale_by(_masters(detail)[name], size)
    # At exactly no turn, rotozoom aligns its result differently and the part would twitch.
    return pygame.transform.rotozoom(master, 0.01 - turn, zoom / detail)


def draw_pose(painter: Painter, area: FRect, pose: Pose, mouth: float, heard: float, now_s: float) -> None:
    zoom = max(0.1, round(min(area.width / SIZE[0], area.height / SIZE[1]) * painter.scale, 2))
    centre = Vector2(area.center) * painter.scale + Vector2(0, 8) * zoom
    neck = round(centre + Vector2(pose.x, pose.y) * zoom)
    tilt = round(pose.tilt * 2) / 2
    look = "up" if pose.gaze_y < -5 else "left" if pose.gaze_x < -6 else "ahead"
    opening = math.ceil(mouth * MOUTH_STEPS - 0.25)

    def put(name: str, at: Point | Vector2, turn: float = 0, size: float = 1, origin: Vector2 = neck) -> None:
        if size > 0.25:
            sprite = _sprite(name, zoom, turn, round(size * 24) / 24)
            place = sprite.get_rect(center=round(origin) + round(Vector2(at) * zoom))
            painter.surface.blit(sprite, place, special_flags=pygame.BLEND_PREMULTIPLIED)

    def on_head(name: str, x: float, y: float, depth: float = 0, turn: float = 0, size: float = 1) -> None:
        place = Vector2(x + pose.gaze_x * depth, y + pose.gaze_y * depth).rotate(tilt)
        put(name, place, tilt if name in ("head", "face") else 2 * round((tilt + turn) / 2), size)

    with painter.clipped(area):
        on_head("antenna", -4, -67, -0.2, pose.antenna)
        on_head("head", 0, 0)
        on_head("face", 0, 1, 0.3)
        on_head("bow", 0, 67, 0.2, -tilt / 2)
        for side, eye, brow in ((-1, pose.left_eye, pose.left_brow), (1, pose.right_eye, pose.right_brow)):
            on_head("cheek", 50 * side, 19, 0.7, size=0.8 + 0.3 * pose.smile)
            on_head(f"eye {look} {round(eye * EYE_STEPS)}", 33 * side, -4, 1)
            on_head("brow", 34 * side, -30 - brow, 0.8, side * (8 + brow))
        on_head(f"mouth {opening} {round(pose.smile * SMILE_STEPS)}", 0, 26, 0.8)

        left_hand, left_turn = (pose.left_hand_x, pose.left_hand_y), 3 * round(pose.left_hand_turn / 3)
        put("baton", left_hand, left_turn, pose.music, centre)
        put("left hand", left_hand, left_turn, 1 - pose.music, centre)
        put(
            "right hand",
            (pose.right_hand_x, pose.right_hand_y),
            3 * round(pose.right_hand_turn / 3),
            1,
            centre,
        )

        for rank in range(3):
            ripple = 0.06 * math.sin(5 * now_s + 1.4 * rank) + 0.3 * heard
            for side in (-1, 1):
                reach = side * (120 + rank * (12 + 5 * heard))
                size = pose.sound_arcs * (0.5 + 0.2 * rank + ripple * (1 + rank / 3))
                put("arc", (reach, -4), 90 - 90 * side, size, centre)
                twinkle = pose.sparkles * (0.75 + 0.3 * math.sin(5 * now_s + 2.1 * rank + side))
                put("star", (side * (92, 140, 148)[rank], (-76, -52, 44)[rank]), 0, twinkle, centre)
            age = (now_s / 3 + rank / 3) % 1
            drift = (138 + 10 * math.sin(5 * age + 2 * rank), 45 - 115 * age)
            put("note", drift, 0, pose.music * min(0.75, 3 * age, 3 - 3 * age), centre)
        put("dot", (101, -12), 0, 0.5 * pose.thought, centre)
        put("dot", (113, -26), 0, 0.8 * pose.thought, centre)
        put("cloud", (122, -62), 0, pose.thought, centre)
        for rank in range(3):
            hop = max(0, math.sin(5 * now_s - rank))
            put("idea", (122 + 18 * (rank - 1) * pose.thought, -60 - 6 * hop), 0, pose.thought, centre)
