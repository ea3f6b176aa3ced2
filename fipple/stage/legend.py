"""The key to the marks on the score."""

from collections.abc import Collection

from fipple.marks import SIGN_LABELS, SIGNS
from fipple.stage import theme
from fipple.stage.painter import Painter, Point


def draw_legend(painter: Painter, left: Point, kinds: Collection[str]) -> None:
    x, y = left
    for kind, label in SIGN_LABELS.items():
        if kind in kinds:
            painter.icon(SIGNS[kind], (x + 9, y), 18)
            x = painter.text(label, (x + 22, y), 13, theme.INK).right + 14
