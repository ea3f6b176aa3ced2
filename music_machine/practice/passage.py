"""A segment of a song laid out in seconds. Zero is the segment's first beat."""

import math
from dataclasses import dataclass
from fractions import Fraction

from songs.score import Bar, Score, Segment

_SHORTEST_COUNT_IN_S = 1.5
_FEWEST_COUNTS = 3


@dataclass(frozen=True)
class Written:
    id: str
    pitch: int
    bar: int
    quarters: float
    onset_s: float
    end_s: float

    @property
    def length_s(self) -> float:
        return self.end_s - self.onset_s


@dataclass(frozen=True)
class Click:
    at_s: float
    beat: int


class Passage:
    def __init__(self, score: Score, segment: Segment, tempo_multiplier: float) -> None:
        self.score = score
        self.segment = segment
        self.tempo_multiplier = tempo_multiplier
        start, end = score.span_quarters(segment)
        self._start_s = score.seconds_at(start)
        self.length_s = self.seconds_at(end)
        self.notes = tuple(
            Written(
                note.id,
                note.pitch,
                score.bar_at(note.start_quarters).number,
                float(note.start_quarters),
                self.seconds_at(note.start_quarters),
                self.seconds_at(note.end_quarters),
            )
            for note in score.notes_in(segment)
        )

    def seconds_at(self, quarters: Fraction | float) -> float:
        return (self.score.seconds_at(quarters) - self._start_s) / self.tempo_multiplier

    def quarters_at(self, seconds: float) -> float:
        return self.score.quarters_at(seconds * self.tempo_multiplier + self._start_s)

    def bar_at(self, seconds: float) -> int:
        number = self.score.bar_at(self.quarters_at(seconds) + 1e-6).number
        return min(max(number, self.segment.first_bar), self.segment.last_bar)

    def metronome(self) -> list[Click]:
        """A click on every beat, from the count-in on."""
        bars = self.score.bars_in(self.segment)
        return self.count_in() + [
            Click(self.seconds_at(quarters), beat)
            for bar in bars
            for beat, quarters in _beats(bar)
            if quarters >= bar.start_quarters
        ]

    def count_in(self) -> list[Click]:
        """From a downbeat up to the first note, so that a pickup falls on its own beat."""
        bar = self.score.bar(self.segment.first_bar)
        quarter_s = 60 / self.score.tempo_at(bar.start_quarters) / self.tempo_multiplier
        step = bar.meter.beat_quarters
        beats_in_bar = int(bar.meter.bar_quarters / step)
        clicks: list[Click] = []
        index = math.ceil((bar.start_quarters - bar.downbeat_quarters) / step)
        while len(clicks) < _FEWEST_COUNTS or clicks[0].at_s > -_SHORTEST_COUNT_IN_S or clicks[0].beat != 1:
            index -= 1
            ahead_quarters = bar.start_quarters - bar.downbeat_quarters - index * step
            clicks.insert(0, Click(-float(ahead_quarters) * quarter_s, index % beats_in_bar + 1))
        return clicks


def _beats(bar: Bar) -> list[tuple[int, Fraction]]:
    step = bar.meter.beat_quarters
    count = math.ceil((bar.end_quarters - bar.downbeat_quarters) / step)
    return [(index + 1, bar.downbeat_quarters + index * step) for index in range(count)]
