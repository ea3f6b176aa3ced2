"""The score, which follows the playhead, and in which bars are chosen and pointed at."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import accumulate

import pygame
from pygame import FRect

from fipple.settings.look import read_look, save_look
from fipple.stage import theme
from fipple.stage.controls import Strip
from fipple.stage.legend import draw_legend
from fipple.stage.look_bar import draw_look_bar
from fipple.stage.painter import Painter, Point, Target
from fipple.stage.performance import Performance
from fipple.stage.score_row import Row, extent_of
from fipple.stage.sheet import Layout, Sheet
from music_machine.commands import Command, PointAt, SelectSegment
from music_machine.display.engraving import stretch_around
from music_machine.display.look import Look
from music_machine.selection import selecting
from music_machine.state import MachineState
from songs.errors import BadInput
from songs.score import Score

_MARGIN = 22
_FOOTER_HEIGHT = 30
_SPACE_OF_SHORT_TUNE, _SPACE_OF_TUNE, _SPACE_OF_TWO_HANDS = 12.3, 10.1, 7.9
_SHORT_TUNE_NOTES = 32
_RESIZE_SETTLES_S = 0.2
_SCROLL_PER_FRAME = 0.14
_FARTHEST_GLIDE_SPACES = 70
_SOURCES = {"written": "As it is written.", "take": "As you played it."}

Place = tuple[int, int]
"""A bar, and the number of a note in it, or 0."""


class ScoreView:
    """Draws the score and all that lies over it, and lets bars be chosen by dragging.

    With no `do`, bars cannot be chosen.
    """

    def __init__(self, do: Callable[[Command], None] | None) -> None:
        self._do = do
        self._look, self._shows_look_bar = read_look(), False
        self._sheet: Sheet | None = None
        self._coming: Sheet | None = None
        self._wanted_size, self._resized_s = (0, 0), 0.0
        self._focus_line = -1
        self._first_line = 0.0
        self._scroll_spaces: float | None = None
        self._rows: dict[int, Row] = {}
        self._extents: tuple[object, list[tuple[float, float]]] = None, []

    @property
    def is_on_screen(self) -> bool:
        """Every line in view has its picture."""
        return bool(
            self._sheet and self._rows and not self._coming and all(map(self._sheet.picture, self._rows))
        )

    def draw(self, painter: Painter, area: FRect, performance: Performance, now_s: float) -> None:
        painter.box(area, theme.PAPER, radius=14)
        page = FRect(
            area.left + _MARGIN, area.top + 6, area.width - 2 * _MARGIN, area.height - 8 - _FOOTER_HEIGHT
        )
        state, pointed = performance.state, performance.pointed
        playhead = performance.playhead_quarters(now_s)
        first_bar = performance.passage.segment.first_bar if pointed.bar is None else pointed.bar
        focus = float(state.song.bar(first_bar).start_quarters) if playhead is None else playhead
        self._rows = {}
        if sheet := self._sheet_for(painter, page, state, focus, now_s):
            self._lay_rows(painter, page, sheet, state, focus, playing=playhead is not None)
            with painter.clipped(page.inflate(2 * _MARGIN, 0)):
                for index, row in self._rows.items():
                    row.draw(painter, sheet.picture(index), self._look, performance, now_s)
        else:
            failed = self._coming and self._coming.failed
            words = "This score cannot be drawn, but it can be played." if failed else "Engraving the score…"
            painter.text(words, page.center, 17, theme.FAINT_INK, "center")
        drag = None if playhead is not None else lambda began, now: self._select(began, now, state)
        point = partial(self._point, state=state)
        painter.targets.append(Target("score", page, drag=drag, scroll=self._scroll_by, right_click=point))
        self._draw_footer(painter, area, performance)
        if beat := performance.count(now_s):
            painter.disc((area.centerx, area.bottom - 120), 62, theme.INK)
            painter.text(str(beat), (area.centerx, area.bottom - 120), 76, theme.ACCENT, "center", bold=True)

    def _sheet_for(
        self, painter: Painter, page: FRect, state: MachineState, focus: float, now_s: float
    ) -> Sheet | None:
        """The one that is shown stays until another of the same music is ready."""
        song, bar = state.song, state.song.bar_at(focus).number
        size = int(page.width / (_space_for(state) * self._look.size)), int(page.width * painter.scale)
        layout = Layout(stretch_around(song, bar), *size, self._look.colours)
        if self._sheet and (self._sheet.song is not song or bar not in self._sheet.layout.stretch):
            self._sheet.drop()
            self._sheet, self._first_line = None, 0
        if size != self._wanted_size:
            self._wanted_size, self._resized_s = size, now_s
        resizing = self._sheet and painter.live and abs(now_s - self._resized_s) < _RESIZE_SETTLES_S
        latest = self._coming or self._sheet
        if not (latest and latest.song is song and (latest.layout == layout or resizing)):
            if latest:
                latest.drop()
            self._coming = Sheet(song, layout, latest, in_background=painter.live)
        if (coming := self._coming) and coming.lines:
            coming.want(line := coming.line_at(focus))
            if not self._sheet or coming.picture(line):
                self._sheet, self._coming, self._focus_line, self._scroll_spaces = coming, None, -1, None
        return self._sheet

    def _lay_rows(
        self, painter: Painter, page: FRect, sheet: Sheet, state: MachineState, focus: float, playing: bool
    ) -> None:
        """Keep the next line in view while playing, and otherwise leave the scrolling to the person."""
        space = sheet.layout.width_pixels / painter.scale / sheet.lines[0].width
        if self._extents[0] != (wanted := (sheet, self._look, state.instrument, state.acoustic)):
            self._extents = wanted, [extent_of(line, self._look, state) for line in sheet.lines]
        extents, room = self._extents[1], page.height / space
        tops = [0.0, *accumulate(bottom - top for top, bottom in extents)]

        def first_that_shows(last: int) -> int:
            return next((first for first in range(last) if tops[last + 1] - tops[first] <= room + 1), last)

        if (line := sheet.line_at(focus)) != self._focus_line or playing:
            self._focus_line = line
            ahead = first_that_shows(min(line + 1, len(extents) - 1))
            self._first_line = min(max(round(self._first_line), ahead), line)
        self._first_line = min(max(self._first_line, 0), first_that_shows(len(extents) - 1))
        sheet.want(first := int(self._first_line))
        goal = tops[first] + (self._first_line - first) * (tops[first + 1] - tops[first])
        if (tall := sheet.lines[first]).top_staff != tall.staff_top:
            # If not all of it fits, the other players' staves go out of view first.
            goal += min(max(0.0, tops[first + 1] - tops[first] - room), tall.staff_top - tall.top_staff)
        gap = 0 if self._scroll_spaces is None else goal - self._scroll_spaces
        glides = 0.05 < abs(gap) < _FARTHEST_GLIDE_SPACES
        scroll = self._scroll_spaces = goal - gap * (1 - _SCROLL_PER_FRAME) if glides else goal
        self._rows = {
            n: Row(sheet.lines[n], page.left, page.top + (tops[n] - scroll) * space, space, extent)
            for n, extent in enumerate(extents)
            if tops[n + 1] > scroll and tops[n] < scroll + room
        }
        if tops[-1] > room + 1:
            scale = (page.height - 20) / max(tops[-1], scroll + room)
            thumb = FRect(page.right + _MARGIN - 9, page.top + 14 + scroll * scale, 4, room * scale)
            painter.box(thumb, theme.FAINT_INK, radius=2)

    def _scroll_by(self, notches: float) -> None:
        self._first_line -= notches

    def _select(self, began: Point, now: Point, state: MachineState) -> None:
        # A plain click must not shrink the selection to one bar.
        moved = abs(began[0] - now[0]) + abs(began[1] - now[1]) > 8
        ends = [self._places_at(point, state.song) for point in (began, now)]
        if not (self._do and moved and all(ends)):
            return
        (begin, first_note), (end, last_note) = _way_between(ends[0], ends[1], state.song)
        choice = SelectSegment(begin=begin, end=end)
        if pygame.key.get_mods() & pygame.KMOD_SHIFT:
            choice = SelectSegment(begin=begin, end=end, first_note=first_note, last_note=last_note)
        # Bars with no note in them are passed over on the way.
        with suppress(BadInput):
            if selecting(state.song, choice) != {"segment": state.segment, "trim": state.trim}:
                self._do(choice)

    def _point(self, point: Point, state: MachineState) -> None:
        if self._do:
            places = sorted(
                self._places_at(point, state.song), key=lambda place: place[0] not in state.segment
            )
            bar, note = places[0] if places else (None, 0)
            self._do(PointAt(bar=bar, note=note or None))

    def _places_at(self, point: Point, song: Score) -> list[Place]:
        """The bar there, each time that it is played, with its nearest note."""
        places = []
        for row in self._rows.values():
            for span in row.line.spans:
                if row.area_of(span).collidepoint(point) and span.bar in song.whole:
                    gaps = {
                        number: abs(row.x(span.x_at(onset)) - point[0])
                        for number, onset in enumerate(map(float, song.onsets_in(span.bar)), 1)
                        if span.holds(onset)
                    }
                    places.append((span.bar, min(gaps, key=gaps.__getitem__, default=0)))
        return places

    def _draw_footer(self, painter: Painter, area: FRect, performance: Performance) -> None:
        left = (area.left + _MARGIN, area.bottom - _FOOTER_HEIGHT / 2 - 2)
        state, button = performance.state, FRect(area.right - 64, left[1] - 12, 54, 24)
        if self._do:
            painter.button(
                button, "View", self._toggle_look_bar, theme.ACCENT if self._shows_look_bar else None, size=14
            )
        if self._shows_look_bar:
            draw_look_bar(
                painter,
                Strip(left[0], button.top, button.height),
                self._look,
                bool(state.wind),
                self._choose_look,
            )
        elif performance.demonstrating:
            painter.text(_SOURCES[performance.demonstrating], left, 16, theme.INK, bold=True)
        elif performance.kinds_marked:
            draw_legend(painter, left, performance.kinds_marked)
        else:
            hint = painter.fitted(self._hint(state), 13, button.left - left[0] - 8)
            painter.text(hint, left, 13, theme.FAINT_INK)

    def _hint(self, state: MachineState) -> str:
        if state.score_hidden:
            return "The score is hidden. Play from memory."
        hints = [f"{state.song.credit}, for you alone."] if state.song.exercise_by else []
        if state.instrument == "flute" and not state.acoustic and self._look.names_letters(is_wind=True):
            hints.append("Under each note: its name and its key (↑ is Shift).")
        if self._do:
            hints.append("Drag across bars to choose them, or with Shift across notes.")
        return " ".join(hints)

    def _toggle_look_bar(self) -> None:
        self._shows_look_bar = not self._shows_look_bar

    def _choose_look(self, look: Look) -> None:
        self._look = look
        save_look(look)


def _space_for(state: MachineState) -> float:
    """So that two usual lines are in view."""
    if any(note.staff for note in state.song.notes):
        return _SPACE_OF_TWO_HANDS
    is_short = state.wind and len(state.song.notes) <= _SHORT_TUNE_NOTES
    return _SPACE_OF_SHORT_TUNE if is_short else _SPACE_OF_TUNE


def _way_between(ones: list[Place], others: list[Place], song: Score) -> list[Place]:
    """The shortest, and of those the first. From the first bar to the last is the whole song."""
    ways = sorted(sorted((one, other)) for one in ones for other in others)
    whole = [way for way in ways if (way[0][0], way[1][0]) == (song.whole.first_bar, song.whole.last_bar)]
    return min(whole or ways, key=lambda way: way[1][0] - way[0][0])
