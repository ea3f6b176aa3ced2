"""What the listener made of a take that came through a microphone, and how sure it was."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from statistics import median
from typing import NamedTuple

from music_machine.instruments.messages import NO_NOISE_DB

_NOISY_DB = {"pipe": 46, "piano": 40}
"""Notes that stand less far above the noise may lose their tonguing and their ends."""
_DROWNED_DB = {"pipe": 33, "piano": 27}
"""Whole notes may be lost."""
PLAIN = 0.5
"""The chance from which a trace is more likely a note than not."""
_TRACES_AROUND, _FEWEST_TO_TELL_NOISE = 24, 3


class Trace(NamedTuple):
    onset_s: float
    pitch: int
    chance: float
    above_noise_db: int = NO_NOISE_DB


@dataclass(frozen=True)
class Hearing:
    piano: bool
    traces: tuple[Trace, ...] = ()
    """In the order of their onsets: the notes that were kept, and the faint ones that were left out."""
    tuning_cents: float | None = None
    """How far the instrument lay above A = 440 Hz. The notes' pitches already allow for it."""

    def lowered(self, octave: int, tuning: int) -> "Hearing":
        """By those semitones, of which the second kind are put down to the instrument's tuning."""
        traces = tuple(trace._replace(pitch=trace.pitch - octave - tuning) for trace in self.traces)
        return Hearing(
            self.piano, traces, None if self.tuning_cents is None else self.tuning_cents + 100 * tuning
        )

    def near(self, at_s: float, within_s: float) -> tuple[Trace, ...]:
        return self.between(at_s - within_s, at_s + within_s)

    def between(self, from_s: float, until_s: float) -> tuple[Trace, ...]:
        first = bisect_left(self.traces, from_s, key=lambda trace: trace.onset_s)
        return self.traces[first : bisect_right(self.traces, until_s, key=lambda trace: trace.onset_s)]

    def chance_of(self, pitch: int, at_s: float, within_s: float = 0.01) -> float:
        """0 where there was no trace of it."""
        return max((trace.chance for trace in self.near(at_s, within_s) if trace.pitch == pitch), default=0.0)

    def is_noisy(self, at_s: float) -> bool:
        return _above_noise_db(self._around(at_s)) < _NOISY_DB["piano" if self.piano else "pipe"]

    def is_drowned(self, at_s: float | None = None) -> bool:
        """About then, or for most of the take."""
        traces = self.traces if at_s is None else self._around(at_s)
        return _above_noise_db(traces) < _DROWNED_DB["piano" if self.piano else "pipe"]

    def _around(self, at_s: float) -> tuple[Trace, ...]:
        index = bisect_left(self.traces, at_s, key=lambda trace: trace.onset_s)
        return self.traces[max(0, index - _TRACES_AROUND) : index + _TRACES_AROUND]


def _above_noise_db(traces: tuple[Trace, ...]) -> float:
    plain = [trace.above_noise_db for trace in traces if trace.chance >= PLAIN]
    return median(plain) if len(plain) >= _FEWEST_TO_TELL_NOISE else NO_NOISE_DB
