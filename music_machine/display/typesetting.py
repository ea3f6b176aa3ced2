"""Has Verovio lay a page out, one picture for each line, and finds where its bars and notes landed."""

import re
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from importlib.resources import files
from itertools import pairwise
from typing import Any
from xml.etree.ElementTree import Element, fromstring

import verovio

from music_machine.display.lines import Head, Line, Span
from music_machine.display.look import classes_of
from music_machine.display.picture import cleaned
from songs.notation.page import Glyph, Measure, Page
from songs.pitch import fifths_spelling, spelled, staff_step
from songs.score import Score

_PAGE_UNITS_PER_SPACE = 18
_SVG_UNITS_PER_SPACE = 180
_HALF_A_HEAD = 0.62
_HALF_A_DIGIT = 0.35
_NUMBER_OVER_STAFF = 0.5
_LEFT_MARGIN = 1.5
_WIDER_WITH_OTHER_STAVES = 1.25
_ACCIDENTALS = {-2: "♭♭", -1: "♭", 0: "", 1: "♯", 2: "♯♯"}
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
_OPTIONS = {
    **{"pageMarginTop": 0, "pageMarginBottom": 0, "pageMarginRight": 6},
    "pageMarginLeft": round(_LEFT_MARGIN * _PAGE_UNITS_PER_SPACE),
    "adjustPageHeight": True,
    "systemMaxPerPage": 1,
    "header": "none",
    "footer": "none",
    "condense": "none",
    "expandNever": True,
    "spacingStaff": 9,
    "spacingBraceGroup": 9,
    "spacingLinear": 0.27,
    "spacingNonLinear": 0.58,
    "minLastJustification": 0.5,
    "staffLineWidth": 0.16,
    "stemWidth": 0.26,
    "fingeringScale": 0.9,
    "smuflTextFont": "none",
    "svgFormatRaw": True,
    "svgRemoveXlink": True,
    "xmlIdSeed": 1,
}


def typeset(page: Page, score: Score, width_spaces: float) -> list[Line]:
    """Other players' staves make the lines longer, so that they are drawn smaller and still fit."""
    toolkit = _toolkit()
    if page.has_other_staves:
        width_spaces *= _WIDER_WITH_OTHER_STAVES
    toolkit.setOptions({**_OPTIONS, "pageWidth": round(width_spaces * _PAGE_UNITS_PER_SPACE)})
    names = list(page.measures)
    if page.is_part_of_text:
        toolkit.select({"start": names[0], "end": names[-1]})
    if not toolkit.loadData(page.text):
        raise ValueError("Verovio cannot read it")
    numbers = range(1, toolkit.getPageCount() + 1)
    lines = [line for number in numbers if (line := _read_line(toolkit.renderToSVG(number), page, score))]
    covered = sum(span.quarters[-1] - span.quarters[0] for line in lines for span in line.spans)
    wanted = sum(float(end - start) for measure in page.measures.values() for start, end in measure.played)
    if abs(covered - wanted) > 0.01:
        raise ValueError("Verovio has left bars out")
    return lines


def _toolkit() -> Any:
    verovio.enableLog(verovio.LOG_OFF)
    toolkit = verovio.toolkit(False)
    toolkit.setResourcePath(str(files("verovio") / "data"))
    return toolkit


def _read_line(svg: str, page: Page, score: Score) -> Line | None:
    root = fromstring(svg)
    spans: list[Span] = []
    heads: list[Head] = []
    tops: list[float] = []
    for group in root.iterfind(".//{*}g[@id]"):
        if measure := page.measures.get(group.attrib["id"]):
            lines = [_spaces(staff, "{*}path", "d") for staff in group.iterfind("{*}g[@class='staff']")]
            left, right = _LEFT_MARGIN + lines[0][0], _LEFT_MARGIN + lines[0][2]
            places = dict(_places(group, measure))
            opening = left + (0.5 if tops else 4)
            spans += _spans(measure, places, score, left, right, min(opening, (left + right) / 2))
            heads += _heads(measure, places)
            tops = [line[1] for line in lines]
    if not tops:
        return None
    view_box = next(element.attrib["viewBox"] for element in root.iter() if "viewBox" in element.attrib)
    width, height = (float(side) / _SVG_UNITS_PER_SPACE for side in view_box.split()[2:])
    heads.sort(key=lambda head: (head.note.start_quarters, head.note.staff, head.note.pitch))
    staves = tuple(tops[staff] for staff in page.staves)
    joined = _joined(spans, score, tops[0])
    return Line(cleaned(root, view_box), width, height, tops[0], staves, joined, tuple(heads))


def _places(group: Element, measure: Measure) -> Iterator[tuple[str, tuple[float, float]]]:
    """Of each note head and rest that is drawn. The learner's notes are marked for their colours."""
    for element in group.iterfind(".//{*}g[@id]"):
        glyph = measure.glyphs.get(element.attrib["id"])
        path = "{*}use" if glyph and glyph.pitch is None else "{*}g[@class='notehead']/{*}use"
        if glyph and element.find(path) is not None and "mRest" not in element.get("class", ""):
            x, y = _spaces(element, path, "transform")[:2]
            yield element.attrib["id"], (_LEFT_MARGIN + x + _HALF_A_HEAD, y)
            if glyph.pitch is not None and glyph.hand is not None:
                element.set("class", f"note {classes_of(_name_of(glyph)[0][0], glyph.hand)}")


def _name_of(glyph: Glyph) -> tuple[str, int]:
    """And its step."""
    assert glyph.pitch is not None
    fifths = fifths_spelling(glyph.pitch, glyph.spelling, 0)
    letter, alteration, _ = spelled(glyph.pitch, fifths)
    return letter + _ACCIDENTALS[alteration], staff_step(glyph.pitch, fifths)


def _heads(measure: Measure, places: dict[str, tuple[float, float]]) -> Iterator[Head]:
    for name, (x, y) in places.items():
        for note in measure.glyphs[name].notes:
            yield Head(note, x, y, *_name_of(measure.glyphs[name]))


def _spans(
    measure: Measure,
    places: dict[str, tuple[float, float]],
    score: Score,
    left: float,
    right: float,
    opening: float,
) -> Iterator[Span]:
    # Where the learner has a note, that tells the place, and not a rest or somebody else's note.
    ranked: dict[Fraction, tuple[bool, bool, float]] = {}
    for name, (x, _) in places.items():
        if (glyph := measure.glyphs[name]).takes_time:
            rank = (not glyph.notes, glyph.pitch is None, x)
            ranked[glyph.offset_quarters] = min(rank, ranked.get(glyph.offset_quarters, rank))
    xs = {Fraction(0): opening} | {offset: rank[-1] for offset, rank in ranked.items()}
    for start, end in measure.played:
        anchors = [(float(start + offset), xs[offset]) for offset in sorted(xs) if start + offset < end]
        times, stops = zip(*anchors, (float(end), right), strict=True)
        whole = Span(0, left, right, times, stops)
        # Music with no bar lines has several bars of the score in one measure.
        cuts = [start]
        while (bar_end := score.bar_at(cuts[-1]).end_quarters) < end and bar_end > cuts[-1]:
            cuts.append(bar_end)
        for first, last in pairwise(map(float, [*cuts, end])):
            quarters = (first, *(place for place in whole.quarters if first < place < last), last)
            edges = [whole.x_at(place) - 1 for place in (first, last)]
            yield Span(
                score.bar_at(first).number,
                left if first == whole.quarters[0] else edges[0],
                right if last == whole.quarters[-1] else edges[1],
                quarters,
                tuple(map(whole.x_at, quarters)),
            )


def _joined(spans: list[Span], score: Score, top_staff: float) -> tuple[Span, ...]:
    """In the order of playing, with the playhead gliding over each bar line, and each bar's number once."""
    spans = sorted(spans, key=lambda span: span.quarters[0])
    names, numbered, time = score.bar_names, set[float](), 1
    for index, span in enumerate(spans):
        for following in spans[index + 1 : index + 2]:
            if (following.quarters[0], following.left) == (span.quarters[-1], span.right):
                span = replace(span, xs=(*span.xs[:-1], following.xs[0]))
        begins_bar = span.quarters[0] == float(score.bar(span.bar).start_quarters)
        if begins_bar and span.left not in numbered and names.number(span.bar) != "0":
            # Where a repeat is written out, the time through is said as it changes.
            changed, time = names.time(span.bar) != time, names.time(span.bar)
            number = names.number(span.bar)
            label = names.label(span.bar) if changed else number
            span = replace(span, label=label, label_x=span.left - _HALF_A_DIGIT * len(number))
            if label != number:
                span = replace(span, label_rise=max(0.0, top_staff - _NUMBER_OVER_STAFF))
        numbered.add(span.left)
        spans[index] = span
    return tuple(spans)


def _spaces(group: Element, path: str, attribute: str) -> list[float]:
    numbers = _NUMBER.findall(next(group.iterfind(path)).attrib[attribute])
    return [float(number) / _SVG_UNITS_PER_SPACE for number in numbers]
