"""The frame round the part of the stage that the teacher points at."""

from pygame import FRect

from fipple.stage import theme
from fipple.stage.controls import mode_label
from fipple.stage.painter import Painter
from music_machine.commands import ScreenPart
from music_machine.haptics.settings import PRESETS

_TARGETS_OF: dict[ScreenPart, tuple[str, ...]] = {
    "score": ("score",),
    "chart": ("chart",),
    "start": ("Start", "Stop"),
    "listen": ("Listen",),
    "tempo": ("tempo down", "tempo up"),
    "bars": ("first bar down", "All"),
    "mode": (*map(mode_label, PRESETS), "Metronome", "Wait for me"),
    "exercises": ("Exercises",),
}


def draw_pointer(painter: Painter, part: ScreenPart) -> None:
    """After all else, since it finds the part among what has been drawn."""
    if areas := [target.area for target in painter.targets if target.name in _TARGETS_OF[part]]:
        draw_frame(painter, areas[0].unionall(areas).inflate(10, 10))


def draw_frame(painter: Painter, area: FRect) -> None:
    painter.box(area, theme.POINTER, radius=12, outline=4)
