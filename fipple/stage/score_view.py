"""The score, with the selection, the playhead, the learner's notes and the marks."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import pygame
from pygame import Color, FRect

from fipple import marks
from fipple.stage import theme
from fipple.stage.legend import draw_legend
from fipple.stage.painter import Painter, Point, Target
from fipple.stage.performance import Performance
from fipple.stage.pointer import draw_frame
from fipple.stage.sheet import Sheet, stretch_around
from music_machine.commands import Command, PointAt, SelectSegment
from music_machine.display.engraving import Line
from music_machine.instruments.keyboard_flute import number_key_for
from music_machine.selection import selecting
from songs.errors import BadInput
from songs.notation.mei import colour_of
from songs.pitch import class_name
from songs.score import WHOLE_BARS, Score

_MARGIN = 22
_LONGEST_TRACE_QUARTERS = 12
_LEGEND_HEIGHT = 30
_ROW_SPACES = 13.6
_STAFF_TOP_SPACES = 4.3
_GRAND_ROW_SPACES, _SMALLEST_SPACE_OF_GRAND_STAFF = 24.0, 7.5
_SMALLEST_SPACE = 9.8
_SMALLEST_SPACE_OF_SHORT_TUNE = 13
_SHORT_TUNE_NOTES = 32
_RESIZE_SETTLES_S = 0.2
_SCROLL_PER_FRAME = 0.14
_HALF_A_NOTE_SPACES = 1.5
_SOURCES = {"written": "As it is written.", "take": "As you played it."}


@dataclass(frozen=True)
class _Row:
    """A line of music in its place on the stage."""

    line: Line
    left: float
    top: float
    space: float

    def x(self, quarters: float) -> float:
        return self.left + self.line.x_at(quarters) * self.space

    def y(self, spaces_below_staff_top: float) -> float:
        return self.top + (_STAFF_TOP_SPACES + spaces_below_staff_top) * self.space

    def holds(self, quarters: float) -> bool:
        return self.line.anchor_quarters[0] <= quarters + 1e-6 < self.line.anchor_quarters[-1]

    @property
    def depth(self) -> float:
        """From the top line of the first staff to the bottom line of the last."""
        return self.line.staves[-1][0] - self.line.staff_top + 4

    def area_of(self, bar: int, quarters: float | None) -> FRect:
        """Of the note at that place, or of the whole bar."""
        area, half = self.bar_area(bar), _HALF_A_NOTE_SPACES * self.space
        return area if quarters is None else FRect(self.x(quarters) - half, area.top, 2 * half, area.height)

    def bar_area(self, bar: int) -> FRect:
        left, right = (self.left + edge * self.space for edge in self.line.bars[bar])
        return FRect(
            left,
            self.y(-3.9),
            right - left,
            (self.depth + (8.7 if len(self.line.staves) == 1 else 8.0)) * self.space,
        )


class ScoreView:
    """Draws the score and all that lies over it, and lets bars be chosen by dragging.

    With no `do`, bars cannot be chosen.
    """

    def __init__(self, do: Callable[[Command], None] | None) -> None:
        self._do = do
        self._sheet: Sheet | None = None
        self._wanted_size = (0, 0.0)
        self._resized_s = 0.0
        self._focus_line = -1
        self._scroll = self._scroll_goal = 0.0
        self._rows: list[_Row] = []

    def draw(self, painter: Painter, area: FRect, performance: Performance, now_s: float) -> None:
        painter.box(area, theme.PAPER, radius=14)
        page = FRect(
            area.left + _MARGIN, area.top + 6, area.width - 2 * _MARGIN, area.height - 8 - _LEGEND_HEIGHT
        )
        state = performance.state
        playhead = performance.playhead_quarters(now_s)
        bars, pointed = performance.passage.segment, performance.pointed
        first_bar = bars.first_bar if pointed.bar is None else pointed.bar
        focus = float(state.song.bar(first_bar).start_quarters) if playhead is None else playhead
        smallest = (
            _SMALLEST_SPACE_OF_SHORT_TUNE if len(state.song.notes) <= _SHORT_TUNE_NOTES else _SMALLEST_SPACE
        )
        row_spaces = _ROW_SPACES
        if state.instrument == "piano":
            row_spaces, smallest = _GRAND_ROW_SPACES, _SMALLEST_SPACE_OF_GRAND_STAFF
        rows_shown = max(2, int(page.height / (row_spaces * smallest)))
        space = page.height / rows_shown / row_spaces
        sheet = self._sheet_for(performance, focus, (int(page.width / space), space * painter.scale), now_s)
        self._follow(sheet, sheet.line_at(focus), rows_shown, playing=playhead is not None)
        space, self._rows = sheet.size[1] / painter.scale, []
        with painter.clipped(page.inflate(2 * _MARGIN, 0)):
            for index in range(
                int(self._scroll), min(len(sheet.lines), int(self._scroll + 0.99) + rows_shown)
            ):
                top = page.top + (index - self._scroll) * row_spaces * space
                self._rows.append(row := _Row(sheet.lines[index], page.left, top, space))
                if chosen := [row.bar_area(bar) for bar in row.line.bars if bar in bars]:
                    painter.box(chosen[0].union(chosen[-1]), theme.SELECTED, radius=8)
            # A deep bass note reaches into the next row's background.
            for index, row in enumerate(self._rows, int(self._scroll)):
                self._draw_row(painter, row, sheet, index, performance, now_s)
                if pointed.bar is not None and pointed.bar in row.line.bars:
                    draw_frame(painter, row.area_of(pointed.bar, pointed.quarters))
                if playhead is not None and row.holds(playhead):
                    painter.box(
                        FRect(row.x(playhead) - 1.5, row.y(-2), 3, (row.depth + 4) * space),
                        theme.INK,
                        radius=2,
                    )
        if playhead is None or performance.count(now_s):
            sheet.prepare_ahead(self._focus_line)
        self._draw_footer(painter, area, performance, len(sheet.lines), rows_shown)
        if beat := performance.count(now_s):
            painter.disc((area.centerx, area.bottom - 120), 62, theme.INK)
            painter.text(str(beat), (area.centerx, area.bottom - 120), 76, theme.ACCENT, "center", bold=True)
        drag = None if playhead is not None else lambda began, now: self._select(began, now, performance)
        point = partial(self._point, song=state.song)
        painter.targets.append(Target("score", page, drag=drag, scroll=self._scroll_by, right_click=point))

    def _sheet_for(
        self, performance: Performance, focus: float, size: tuple[int, float], now_s: float
    ) -> Sheet:
        song, sheet = performance.state.song, self._sheet
        stretch = stretch_around(song, song.bar_at(focus).number)
        if size != self._wanted_size:
            self._wanted_size, self._resized_s = size, now_s
        if sheet and sheet.song is song and sheet.stretch == stretch:
            if sheet.size == size or now_s - self._resized_s < _RESIZE_SETTLES_S:
                return sheet
        else:
            self._scroll = self._scroll_goal = 0.0
        self._sheet, self._focus_line = Sheet(song, stretch, *size), -1
        return self._sheet

    def _follow(self, sheet: Sheet, focus_line: int, rows_shown: int, playing: bool) -> None:
        """Keep the next line in view while playing, and otherwise leave the scrolling to the person."""
        if playing or focus_line != self._focus_line:
            self._focus_line = focus_line
            self._scroll_goal = min(max(round(self._scroll_goal), focus_line - rows_shown + 2), focus_line)
        self._scroll_goal = min(max(self._scroll_goal, 0), max(0, len(sheet.lines) - rows_shown))
        gap = self._scroll_goal - self._scroll
        self._scroll = self._scroll + gap * _SCROLL_PER_FRAME if 0.004 < abs(gap) < 4 else self._scroll_goal

    def _scroll_by(self, notches: float) -> None:
        self._scroll_goal -= notches

    def _select(self, began: Point, now: Point, performance: Performance) -> None:
        state = performance.state
        ends = [place for point in (began, now) if (place := self._place_at(point, state.song))]
        # A plain click must not shrink the selection to one bar.
        moved = abs(began[0] - now[0]) + abs(began[1] - now[1]) > 8
        if not (self._do and moved and len(ends) == 2):
            return
        (begin, first_note), (end, last_note) = sorted(ends)
        choice = SelectSegment(begin=begin, end=end)
        if pygame.key.get_mods() & pygame.KMOD_SHIFT:
            choice = SelectSegment(begin=begin, end=end, first_note=first_note, last_note=last_note)
        # Bars with no note in them are passed over on the way.
        with suppress(BadInput):
            if selecting(state.song, choice) != {"segment": state.segment, "trim": state.trim}:
                self._do(choice)

    def _point(self, point: Point, song: Score) -> None:
        if self._do:
            bar, note = self._place_at(point, song) or (None, 0)
            self._do(PointAt(bar=bar, note=note or None))

    def _place_at(self, point: Point, song: Score) -> tuple[int, int] | None:
        """The bar there, and the number of its nearest note, or 0 if it has none."""
        for row in self._rows:
            for bar in row.line.bars:
                if row.bar_area(bar).collidepoint(point) and bar in song.whole:
                    gaps = [abs(row.x(float(onset)) - point[0]) for onset in song.onsets_in(bar)]
                    return bar, gaps.index(min(gaps)) + 1 if gaps else 0
        return None

    def _draw_row(
        self, painter: Painter, row: _Row, sheet: Sheet, index: int, performance: Performance, now_s: float
    ) -> None:
        state = performance.state
        if state.overlay:
            _draw_traces(painter, row, performance, now_s)
        if state.score_hidden:
            for bar in row.line.bars:
                area = row.bar_area(bar)
                painter.box(
                    FRect(area.left + 2, row.y(0), area.width - 4, row.depth * row.space),
                    theme.FAINT_INK,
                    6,
                    1.5,
                )
        else:
            painter.picture(sheet.picture(index), (row.left, row.y(-row.line.staff_top)))
            for note, x in row.line.heads if state.wind else ():
                x = row.left + x * row.space
                colour = Color(colour_of(note.pitch)).lerp(theme.INK, 0.2)
                painter.text(
                    class_name(note.pitch), (x, row.y(6.6)), 1.2 * row.space, colour, "center", bold=True
                )
                if not state.acoustic:
                    painter.text(
                        number_key_for(note.pitch), (x, row.y(8.0)), 1.45 * row.space, theme.INK, "center"
                    )
        for bar in row.line.bars:
            area = row.bar_area(bar)
            if bar:
                painter.text(str(bar), (area.left + 3, row.y(-0.8)), 1.0 * row.space, theme.FAINT_INK)
            if bar not in performance.passage.segment and bar != performance.pointed.bar:
                painter.veil(area, theme.PAPER, 0.5)
            elif performance.passage.trim != WHOLE_BARS:
                _veil_what_is_trimmed(painter, row, bar, performance)
        if state.hands != "both" and (bars := [row.bar_area(bar) for bar in row.line.bars]):
            theirs, middle = bars[0].union(bars[-1]), row.y(row.depth / 2)
            top, bottom = (middle, theirs.bottom) if state.hands == "right" else (theirs.top, middle)
            painter.veil(FRect(theirs.left, top, theirs.width, bottom - top), theme.PAPER, 0.55)
        _draw_marks(painter, row, performance)

    def _draw_footer(
        self, painter: Painter, area: FRect, performance: Performance, lines: int, shown: int
    ) -> None:
        left = (area.left + _MARGIN, area.bottom - _LEGEND_HEIGHT / 2 - 2)
        if performance.demonstrating:
            painter.text(_SOURCES[performance.demonstrating], left, 16, theme.INK, bold=True)
        elif performance.has_mistakes:
            draw_legend(painter, left)
        else:
            hint = ""
            if performance.state.instrument == "flute" and not performance.state.acoustic:
                hint = "Under each note: its name and its key (↑ is Shift)."
            if self._do:
                hint += " Drag across bars to choose them, or with Shift across notes."
            if performance.state.song.exercise_by:
                hint = f"{performance.state.song.credit}, for you alone. {hint}"
            hidden = "The score is hidden. Play from memory."
            painter.text(hidden if performance.state.score_hidden else hint, left, 13, theme.FAINT_INK)
        if lines > shown:
            track = area.height - 40
            thumb = FRect(
                area.right - 9, area.top + 20 + track * self._scroll / lines, 4, track * shown / lines
            )
            painter.box(thumb, theme.QUIET, radius=2)


def _veil_what_is_trimmed(painter: Painter, row: _Row, bar: int, performance: Performance) -> None:
    start, end = performance.passage.span_quarters
    shape, area = performance.state.song.bar(bar), row.bar_area(bar)
    if shape.start_quarters < start < shape.end_quarters:
        until = row.area_of(bar, float(start)).left
        painter.veil(FRect(area.left, area.top, until - area.left, area.height), theme.PAPER, 0.7)
    if shape.start_quarters < end < shape.end_quarters:
        since = row.area_of(bar, float(end)).left
        painter.veil(FRect(since, area.top, area.right - since, area.height), theme.PAPER, 0.7)


def _draw_traces(painter: Painter, row: _Row, performance: Performance, now_s: float) -> None:
    first, last = row.line.anchor_quarters[0], row.line.anchor_quarters[-1]
    for trace in performance.traces_between(first - _LONGEST_TRACE_QUARTERS, last):
        end = performance.trace_end_quarters(trace, now_s)
        # A note that only brushes this line belongs to its neighbour.
        if min(end, last) - max(trace.start_quarters, first) < (end - trace.start_quarters) / 8:
            continue
        fifths = performance.passage.fifths_for(trace.pitch, trace.start_quarters)
        left = row.x(trace.start_quarters) - 0.9 * row.space
        band = FRect(left, 0, max(row.x(end) - 0.9 * row.space - left, 0.5 * row.space), 1.5 * row.space)
        band.centery = row.y(row.line.depth_of(trace.pitch, fifths, trace.hand))
        colour = Color(colour_of(trace.pitch, fifths))
        painter.box(band, colour.lerp(theme.PAPER, 0.72), radius=5)
        painter.box(band, colour.lerp(theme.PAPER, 0.15), radius=5, outline=1.5)


def _draw_marks(painter: Painter, row: _Row, performance: Performance) -> None:
    size = 1.9 * row.space
    findings = performance.findings_between(row.line.anchor_quarters[0], row.line.anchor_quarters[-1])
    for (quarters, hand), kinds in marks.kinds_by_place(findings).items():
        x, y = row.x(quarters), row.y(row.depth + 2.85 if hand and row.line.staves[1:] else -2.85)
        if not kinds:
            painter.icon(marks.RIGHT, (x, y), 0.8 * size)
        for index, kind in enumerate(kinds):
            painter.icon(marks.SHAPES[kind], (x + index * 0.8 * size, y), size)
