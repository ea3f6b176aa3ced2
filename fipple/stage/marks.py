"""One shape for each kind of mistake, so that none is told by colour alone."""

from fipple.stage import theme
from fipple.stage.painter import Painter, Point

_BADGE = f'<circle r="11" fill="rgb{theme.MISTAKE[:3]}"/>'
_PEN = 'fill="none" stroke="white" stroke-width="2.6" stroke-linecap="round" stroke-linejoin="round"'
_STROKES = {
    "unrelated": ("wrong note", "M-4.5-4.5 4.5 4.5M4.5-4.5-4.5 4.5"),
    "high": ("octave high", "M-5-1 0-6 5-1M-5 5 0 0 5 5"),
    "low": ("octave low", "M-5 1 0 6 5 1M-5-5 0 0 5-5"),
    "missed": ("missed", "M0-5A5 5 0 1 0 .01-5"),
    "extra": ("extra", "M0-6V6M-6 0H6"),
    "early": ("early", "M6 0H-6M-1.5-4.5-6 0-1.5 4.5"),
    "late": ("late", "M-6 0H6M1.5-4.5 6 0 1.5 4.5"),
    "rest": ("rest played", "M-3-5V5M3-5V5"),
}
SHAPES = {kind: f'{_BADGE}<path d="{path}" {_PEN}/>' for kind, (_, path) in _STROKES.items()}
RIGHT = '<path d="M-6 0-2 5 7-6" fill="none" stroke="#1d8a5c" stroke-width="3" stroke-linecap="round"/>'


def draw_legend(painter: Painter, left: Point) -> None:
    x, y = left
    for kind, (label, _) in _STROKES.items():
        painter.icon(SHAPES[kind], (x + 9, y), 18)
        x = painter.text(label, (x + 22, y), 13, theme.INK).right + 14
