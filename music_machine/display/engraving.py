"""Engraves a score with Verovio, one picture for each line, and finds where its notes landed.

All positions are in staff spaces from the top left corner of the line's picture.
"""

import re
from bisect import bisect_right
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any
from xml.etree import ElementTree

import resvg_py
import verovio

from songs.notation.mei import Mei
from songs.pitch import staff_step
from songs.score import Note, Score, Segment

_PAGE_UNITS_PER_SPACE = 18
_SVG_UNITS_PER_SPACE = 180
_HALF_A_HEAD = 0.62
_LEFT_MARGIN = 1.5
TOP_LINE_STEPS = {"G": staff_step(77), "F": staff_step(57)}
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")


@dataclass(frozen=True)
class Line:
    """One engraved line of the score, with the places of its bars and notes."""

    svg: str
    width: float
    height: float
    staves: tuple[tuple[float, str], ...]
    """Where the top line of each is, and its clef."""
    bars: dict[int, tuple[float, float]]
    heads: tuple[tuple[Note, float], ...]
    anchor_quarters: tuple[float, ...]
    anchor_xs: tuple[float, ...]

    @property
    def svg_width(self) -> float:
        """In the picture's own pixels."""
        return float(_NUMBER.findall(self.svg.partition('width="')[2][:20])[0])

    @property
    def staff_top(self) -> float:
        return self.staves[0][0]

    def depth_of(self, pitch: int, fifths: int, hand: int = 0) -> float:
        """Below the first staff's top line, on that hand's staff, and never far off it."""
        top, clef = self.staves[-1 if hand else 0]
        return top - self.staff_top + min(max((TOP_LINE_STEPS[clef] - staff_step(pitch, fifths)) / 2, -3), 6)

    def x_at(self, quarters: float) -> float:
        places, xs = self.anchor_quarters, self.anchor_xs
        index = min(max(bisect_right(places, quarters), 1), len(places) - 1)
        share = (quarters - places[index - 1]) / (places[index] - places[index - 1])
        return xs[index - 1] + min(max(share, 0.0), 1.0) * (xs[index] - xs[index - 1])

    def png(self, pixels_per_space: float) -> bytes:
        width = round(self.width * pixels_per_space)
        return bytes(resvg_py.svg_to_bytes(svg_string=self.svg, width=width, skip_system_fonts=True))


def engrave(score: Score, segment: Segment, width_spaces: float) -> list[Line]:
    mei = Mei(score, segment)
    toolkit = _toolkit()
    toolkit.setOptions({"pageWidth": round(width_spaces * _PAGE_UNITS_PER_SPACE)})
    toolkit.loadData(mei.text)
    pages = range(1, toolkit.getPageCount() + 1)
    return [_read_line(toolkit.renderToSVG(page), mei, score) for page in pages]


@cache
def _toolkit() -> Any:
    verovio.enableLog(verovio.LOG_OFF)
    toolkit = verovio.toolkit(False)
    toolkit.setResourcePath(str(files("verovio") / "data"))
    margins = {f"pageMargin{side}": 0 for side in ("Top", "Left", "Right", "Bottom")}
    toolkit.setOptions(
        {
            **margins,
            "pageMarginRight": 6,
            "pageMarginLeft": round(_LEFT_MARGIN * _PAGE_UNITS_PER_SPACE),
            "adjustPageHeight": True,
            "systemMaxPerPage": 1,
            "header": "none",
            "footer": "none",
            "spacingStaff": 9,
            "spacingLinear": 0.27,
            "spacingNonLinear": 0.58,
            "minLastJustification": 0.5,
            "staffLineWidth": 0.16,
            "stemWidth": 0.26,
        }
    )
    return toolkit


def _read_line(svg: str, mei: Mei, score: Score) -> Line:
    root = ElementTree.fromstring(svg)
    view_box = next(element.attrib["viewBox"] for element in root.iter() if "viewBox" in element.attrib)
    bars: dict[int, tuple[float, float]] = {}
    anchors: dict[float, float] = {}
    heads = []
    tops = [0.0]
    for group in root.iterfind(".//{*}g[@id]"):
        name = group.attrib["id"]
        if group.get("class") == "measure":
            lines = [_spaces(staff, "{*}path", "d") for staff in group.iterfind("{*}g[@class='staff']")]
            (left, _, right, _), tops = lines[0], [line[1] for line in lines]
            bars[int(name.removeprefix("bar"))] = (_LEFT_MARGIN + left, _LEFT_MARGIN + right)
        elif symbol := mei.symbols.get(name):
            x = _LEFT_MARGIN + _spaces(group, ".//{*}use", "transform")[0] + _HALF_A_HEAD
            anchors[float(symbol.start_quarters)] = x
            if symbol.note and not symbol.continues:
                heads.append((symbol.note, x))
    for number, (left, _) in bars.items():
        anchors.setdefault(
            float(score.bar(number).start_quarters), left + (4 if number == min(bars) else 0.5)
        )
    anchors[float(score.bar(max(bars)).end_quarters)] = bars[max(bars)][1]
    places, xs = zip(*sorted(anchors.items()), strict=True)
    width, height = (float(side) / _SVG_UNITS_PER_SPACE for side in view_box.split()[2:])
    return Line(svg, width, height, tuple(zip(tops, mei.clefs, strict=True)), bars, tuple(heads), places, xs)


def _spaces(group: ElementTree.Element, path: str, attribute: str) -> list[float]:
    numbers = _NUMBER.findall(next(group.iterfind(path)).attrib[attribute])
    return [float(number) / _SVG_UNITS_PER_SPACE for number in numbers]
