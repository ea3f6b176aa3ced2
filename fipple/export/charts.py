"""A take's piano roll and tempo curve, as SVG on one time axis."""

import math

from fipple.marks import MISTAKE_COLOUR
from manager.context.take_report import phrase_for
from music_machine.judging.review import Verdict
from music_machine.whole_take.recording import Recording
from music_machine.whole_take.result import WholeReview
from songs.pitch import pitch_name

_LEAST_WIDTH, _PIXELS_PER_S, _MOST_WIDTH = 860, 14, 20_000
_MARGIN, _KEY_HEIGHT, _CURVE_HEIGHT = 40, 5, 150
_RIGHT, _OUT_OF_TIME, _FLAGGED, _GRID = "#5b6b8c", "#d98200", "#fbe3df", "#ddd7c6"
KEY = (
    f'<span style="color:{_RIGHT}">■ right</span> '
    f'<span style="color:{_OUT_OF_TIME}">■ early, late or short</span> '
    f'<span style="color:{MISTAKE_COLOUR}">■ wrong or extra, with a ring</span> '
    "<span>Shaded bars need work.</span>"
)


def _said_of(verdict: Verdict | None) -> str:
    if verdict is None or verdict.doubtful:
        return "not judged"
    return phrase_for(verdict) if verdict.mistake else "right"


class Charts:
    """Draws a reviewed take's charts."""

    def __init__(self, review: WholeReview, recording: Recording) -> None:
        self._review, self._recording = review, recording
        self._start_s = recording.notes[0].onset_s - 0.5
        length_s = max(note.end_s for note in recording.notes) + 0.5 - self._start_s
        self._width = min(_MOST_WIDTH, max(_LEAST_WIDTH, length_s * _PIXELS_PER_S))
        self._scale = (self._width - _MARGIN) / length_s

    def piano_roll(self) -> str:
        notes = self._recording.notes
        top, bottom = max(n.pitch for n in notes) + 4, min(n.pitch for n in notes) - 2
        height = (top - bottom) * _KEY_HEIGHT
        verdicts = {(verdict.onset_s, verdict.played): verdict for verdict in self._review.notes}
        parts = [
            self._level((top - c) * _KEY_HEIGHT, pitch_name(c))
            for c in range(bottom + 1, top - 2)
            if c % 12 == 0
        ]
        for note in notes:
            verdict = verdicts.get((note.onset_s, note.pitch))
            wrong = verdict is not None and not verdict.right
            colour = MISTAKE_COLOUR if wrong else _OUT_OF_TIME if verdict and verdict.mistake else _RIGHT
            x, y = self._x(note.onset_s), (top - note.pitch) * _KEY_HEIGHT
            name = (verdict and verdict.played_name) or pitch_name(note.pitch)
            parts.append(
                f'<rect x="{x:.1f}" y="{y - 2}" width="{max(2, self._x(note.end_s) - x):.1f}" '
                f'height="4" fill="{colour}">'
                f"<title>{name} at {note.onset_s:.2f} s: {_said_of(verdict)}</title></rect>"
            )
            if wrong:
                parts.append(f'<circle cx="{x:.1f}" cy="{y}" r="6" fill="none" stroke="{colour}"/>')
        return self._chart("Piano roll", height, parts)

    def tempo_curve(self) -> str:
        tempo = self._review.tempo
        assert tempo
        bars = sorted(self._review.bars, key=lambda bar: bar.start_s)

        def y_of(beats_per_minute: float) -> float:
            octaves = min(max(math.log2(beats_per_minute / tempo.beats_per_minute), -1.1), 0.9)
            return round(_CURVE_HEIGHT * (1 - octaves) / 2.2, 1)

        parts = [
            self._level(y_of(level := share * tempo.beats_per_minute), f"{level:.0f}")
            for share in (0.5, 0.75, 1, 1.5)
        ]
        if marked := tempo.marked_beats_per_minute:
            y = y_of(marked)
            parts.append(
                f'<path d="M{_MARGIN} {y}H{self._width:.0f}" stroke="{_OUT_OF_TIME}" stroke-dasharray="5"/>'
            )
            parts.append(f'<text x="{_MARGIN + 4}" y="{y - 4}">marked: {marked:.0f}</text>')
        points = (
            f"{self._x((bar.start_s + bar.end_s) / 2):.1f},"
            f"{y_of(tempo.beats_per_minute / max(0.01, bar.length_ratio))}"
            for bar in bars
        )
        parts.append(
            f'<polyline points="{" ".join(points)}" fill="none" stroke="{_RIGHT}" stroke-width="2"/>'
        )
        return self._chart("Beats a minute in each bar", _CURVE_HEIGHT, parts)

    def _x(self, at_s: float) -> float:
        return _MARGIN + max(0.0, at_s - self._start_s) * self._scale

    def _level(self, y: float, label: str) -> str:
        rule = f'<path d="M{_MARGIN} {y}H{self._width:.0f}" stroke="{_GRID}"/>'
        return f'{rule}<text x="4" y="{y + 4}">{label}</text>'

    def _chart(self, label: str, height: int, parts: list[str]) -> str:
        behind, numbered_x = [], -math.inf
        for bar in sorted(self._review.bars, key=lambda bar: bar.start_s):
            x, width = self._x(bar.start_s), (bar.end_s - bar.start_s) * self._scale
            if bar.flagged:
                behind.append(
                    f'<rect x="{x:.1f}" width="{max(0, width):.1f}" height="{height}" fill="{_FLAGGED}"/>'
                )
            behind.append(f'<path d="M{x:.1f} 0V{height}" stroke="{_GRID}"/>')
            if x - numbered_x > 24:
                numbered_x = x
                behind.append(
                    f'<text x="{x + 2:.1f}" y="{height + 13}">{self._review.bar_names.number(bar.bar)}</text>'
                )
        size = f'width="{self._width:.0f}" height="{height + 18}" role="img" aria-label="{label}"'
        return f'<div class="chart"><svg {size}>{"".join(behind + parts)}</svg></div>'
