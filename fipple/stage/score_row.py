"""One line of music on the stage, with its bar numbers, letter names, veils, played notes and marks."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from pygame import Color, FRect, Surface

from fipple import marks
from fipple.stage import theme
from fipple.stage.painter import Painter, Point
from fipple.stage.performance import Performance
from fipple.stage.pointer import draw_frame
from music_machine.display.lines import LETTER_HEIGHT, MARK_SIZE, Line, Span
from music_machine.display.look import Look
from music_machine.instruments.keyboard_flute import number_key_for
from music_machine.state import MachineState
from songs.pitch import spelled, staff_step
from songs.score import WHOLE_BARS

_LONGEST_TRACE_QUARTERS = 12
_HALF_A_NOTE_SPACES = 1.5
_HALF_A_MARK_SPACES = 1.1
_HALF_A_DIGIT_SPACES = 0.3
_GAP_SPACES = 0.5


def extent_of(line: Line, look: Look, state: MachineState) -> tuple[float, float]:
    """From where to where its row reaches, in the line's own staff spaces."""
    top = min(line.top_staff - 2, line.mark_y(0) - _HALF_A_MARK_SPACES, 0)
    bottom = max(line.height, line.staff_bottom + 1.5, line.mark_y(1) + _HALF_A_MARK_SPACES)
    if look.names_letters(bool(state.wind)) and line.letters:
        lowest = max(y for _, y in line.letters) + LETTER_HEIGHT * (1.7 if _has_keys(state) else 0.6)
        top, bottom = min(top, line.letters_extent[0]), max(bottom, lowest)
    return top, bottom + _GAP_SPACES


def _has_keys(state: MachineState) -> bool:
    return bool(state.wind) and not state.acoustic


@dataclass(frozen=True)
class Row:
    """A line of music in its place on the stage."""

    line: Line
    left: float
    top: float
    space: float
    extent: tuple[float, float]

    def x(self, spaces: float) -> float:
        return self.left + spaces * self.space

    def y(self, spaces: float) -> float:
        return self.top + (spaces - self.extent[0]) * self.space

    def area_of(self, span: Span, quarters: float | None = None) -> FRect:
        """Of the note at that place, or of the whole bar."""
        left, right = span.left, span.right
        if quarters is not None:
            left, right = (span.x_at(quarters) + side * _HALF_A_NOTE_SPACES for side in (-1, 1))
        height = (self.extent[1] - self.extent[0] - _GAP_SPACES) * self.space
        return FRect(self.x(left), self.top, (right - left) * self.space, height)

    def draw(
        self, painter: Painter, picture: Surface | None, look: Look, performance: Performance, now_s: float
    ) -> None:
        state, line = performance.state, self.line
        playhead = performance.playhead_quarters(now_s)
        spans = [span for times in line.printed_bars for span in _times_shown(times, playhead)]
        self._draw_selection(painter, performance)
        if state.overlay:
            self._draw_traces(painter, spans, look, performance, now_s)
        if state.score_hidden:
            self._draw_empty_bars(painter)
        elif picture:
            painter.picture(picture, (self.left, self.y(0)))
            if look.names_letters(bool(state.wind)):
                self._draw_letters(painter, look, _has_keys(state))
        marked = self._marks(spans, performance)
        if picture and not (state.score_hidden or state.wind or look.colours == "black"):
            self._draw_fingers(painter, performance.fingering.of(state.song).hints, marked)
        for span in line.spans:
            if span.label:
                place = self.x(span.label_x), self.y(line.top_staff - 1.1 - span.label_rise)
                painter.text(span.label, place, max(10, 1.1 * self.space), theme.FAINT_INK)
        self._draw_veils(painter, performance)
        self._draw_marks(painter, marked)
        pointed = performance.pointed
        for span in line.spans:
            if span.bar == pointed.bar and (pointed.quarters is None or span.holds(pointed.quarters)):
                draw_frame(painter, self.area_of(span, pointed.quarters))
            if playhead is not None and span.holds(playhead):
                height = (line.staff_bottom - line.staff_top + 4) * self.space
                place = self.x(span.x_at(playhead)) - 1.5, self.y(line.staff_top - 2)
                painter.box(FRect(place, (3, height)), theme.INK, radius=2)

    def _draw_selection(self, painter: Painter, performance: Performance) -> None:
        runs: list[FRect] = []
        for times in self.line.printed_bars:
            if any(span.bar in performance.passage.segment for span in times):
                area = self.area_of(times[0])
                runs.append(runs.pop().union(area) if runs and area.left - runs[-1].right < 1 else area)
        for run in runs:
            painter.box(run, theme.SELECTED, radius=8)

    def _draw_empty_bars(self, painter: Painter) -> None:
        top, bottom = self.y(self.line.staff_top), self.y(self.line.staff_bottom)
        for span, *_ in self.line.printed_bars:
            area = self.area_of(span)
            painter.box(FRect(area.left + 2, top, area.width - 4, bottom - top), theme.FAINT_INK, 6, 1.5)

    def _draw_letters(self, painter: Painter, look: Look, with_keys: bool) -> None:
        for head, y in self.line.letters:
            colour = Color(look.colour(head.name[0], head.hand))
            painter.text(
                head.name, (self.x(head.x), self.y(y)), 1.25 * self.space, colour, "center", bold=True
            )
            if with_keys:
                place = self.x(head.x), self.y(y + LETTER_HEIGHT)
                painter.text(number_key_for(head.note.pitch), place, 1.45 * self.space, theme.INK, "center")

    def _draw_veils(self, painter: Painter, performance: Performance) -> None:
        passage, line = performance.passage, self.line
        for times in line.printed_bars:
            chosen = [span for span in times if span.bar in passage.segment]
            if not chosen and all(span.bar != performance.pointed.bar for span in times):
                painter.veil(self.area_of(times[0]), theme.PAPER, 0.5)
            elif len(chosen) == 1 and passage.trim != WHOLE_BARS:
                self._veil_what_is_trimmed(painter, chosen[0], *map(float, passage.span_quarters))
        if performance.state.hands != "both" and line.staves[1:] and line.spans:
            whole = self.area_of(line.printed_bars[0][0]).union(self.area_of(line.printed_bars[-1][0]))
            middle = self.y((line.staff_top + line.staff_bottom) / 2)
            top, bottom = (
                (middle, whole.bottom) if performance.state.hands == "right" else (whole.top, middle)
            )
            painter.veil(FRect(whole.left, top, whole.width, bottom - top), theme.PAPER, 0.55)

    def _veil_what_is_trimmed(self, painter: Painter, span: Span, start: float, end: float) -> None:
        area = self.area_of(span)
        if span.quarters[0] < start:
            until = self.area_of(span, start).left if span.holds(start) else area.right
            painter.veil(FRect(area.left, area.top, max(0, until - area.left), area.height), theme.PAPER, 0.7)
        if end < span.quarters[-1]:
            since = self.area_of(span, end).left if span.holds(end) else area.left
            painter.veil(FRect(since, area.top, area.right - since, area.height), theme.PAPER, 0.7)

    def _draw_traces(
        self, painter: Painter, spans: list[Span], look: Look, performance: Performance, now_s: float
    ) -> None:
        for run in _runs_of(spans):
            first, last = run[0].quarters[0], run[-1].quarters[-1]
            for trace in performance.traces_between(first - _LONGEST_TRACE_QUARTERS, last):
                start, end = trace.start_quarters, performance.trace_end_quarters(trace, now_s)
                # A note that only brushes this line belongs to its neighbour.
                if min(end, last) - max(start, first) < (end - start) / 8:
                    continue
                fifths = performance.passage.fifths_for(trace.pitch, start)
                left, right = (self.x(_x_in(run, quarters) - 0.9) for quarters in (start, end))
                band = FRect(left, 0, max(right - left, 0.5 * self.space), 1.5 * self.space)
                band.centery = self.y(self.line.y_of(staff_step(trace.pitch, fifths), start, trace.hand))
                colour = Color(look.colour(spelled(trace.pitch, fifths)[0], trace.hand))
                painter.box(band, colour.lerp(theme.PAPER, 0.72), radius=5)
                painter.box(band, colour.lerp(theme.PAPER, 0.15), radius=5, outline=1.5)

    def _draw_fingers(
        self, painter: Painter, hints: Mapping[tuple[float, int], str], marked: Iterable[Point]
    ) -> None:
        """Suggestions stand where the marks will, and give way to them."""
        taken = {(round(x, 1), y) for x, y in marked}
        for hand in (0, 1):
            y, free_from = self.line.mark_y(hand), 0.0
            for span, *_ in self.line.printed_bars:
                for quarters, x in zip(span.quarters[:-1], span.xs, strict=False):
                    label = hints.get((quarters, hand))
                    if label and x - (half := _HALF_A_DIGIT_SPACES * len(label)) >= free_from:
                        free_from = x + half
                        if (round(x, 1), y) not in taken:
                            place = self.x(x), self.y(y)
                            painter.text(label, place, max(11, 1.4 * self.space), theme.LEARNER, "center")

    def _marks(self, spans: list[Span], performance: Performance) -> Mapping[Point, Sequence[str]]:
        found = ((span, performance.findings_between(span.quarters[0], span.quarters[-1])) for span in spans)
        return marks.kinds_on_line(self.line, found)

    def _draw_marks(self, painter: Painter, marked: Mapping[Point, Sequence[str]]) -> None:
        size = MARK_SIZE * self.space
        for (x, y), kinds in marked.items():
            if not kinds:
                painter.icon(marks.RIGHT, (self.x(x), self.y(y)), 0.8 * size)
            for index, kind in enumerate(kinds):
                painter.icon(marks.SIGNS[kind], (self.x(x) + index * 0.8 * size, self.y(y)), size)


def _times_shown(times: list[Span], playhead: float | None) -> list[Span]:
    """A repeat begins with a clean bar. Afterwards, every time through is shown."""
    return times if playhead is None else [span for span in times if span.quarters[0] <= playhead + 1][-1:]


def _runs_of(spans: list[Span]) -> list[list[Span]]:
    """Bars that follow one another both on the page and in time."""
    runs: list[list[Span]] = []
    for span in sorted(spans, key=lambda span: span.quarters[0]):
        if runs and (runs[-1][-1].quarters[-1], runs[-1][-1].right) == (span.quarters[0], span.left):
            runs[-1].append(span)
        else:
            runs.append([span])
    return runs


def _x_in(run: list[Span], quarters: float) -> float:
    return next((span for span in run if quarters < span.quarters[-1]), run[-1]).x_at(quarters)
