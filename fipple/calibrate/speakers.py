"""The sound output as a measurement uses it: one of its own, or a running workshop's."""

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

from fipple.calibrate.steps import Asker, Step
from music_machine.audio.clock import SampleClock
from music_machine.audio.output import SoundOutput
from music_machine.audio.voices import Samples


class Speakers(Protocol):
    @property
    def rate(self) -> int: ...
    @property
    def delay_s(self) -> float: ...
    def now_s(self) -> float: ...
    def play(self, times_s: Sequence[float], sound: Samples) -> None: ...


class OwnSpeakers:
    def __init__(self) -> None:
        self.clock = SampleClock(-time.perf_counter())
        self._output = SoundOutput(self.clock)

    @property
    def rate(self) -> int:
        return self._output.mixer.rate

    @property
    def delay_s(self) -> float:
        return self._output.delay_s

    def now_s(self) -> float:
        return self.clock.now_s()

    def play(self, times_s: Sequence[float], sound: Samples) -> None:
        for at_s in times_s:
            self._output.mixer.probe(at_s, sound)

    def close(self) -> None:
        self._output.close()


class NoSpeakers:
    """For beats that can be followed by sight."""

    rate, delay_s = 16_000, 0.0

    def now_s(self) -> float:
        return time.perf_counter()

    def play(self, times_s: Sequence[float], sound: Samples) -> None:
        pass


def play_beats(
    asker: Asker, speakers: Speakers, step: Step, sound: Samples, apart_s: float, shown: bool
) -> list[float]:
    """Returns when each was due, once all are over. Where a delay is measured by ear, none is `shown`."""
    due_s = [speakers.now_s() + 1 + speakers.delay_s + apart_s * number for number in range(step.beats)]
    speakers.play(due_s, sound)
    for number, at_s in enumerate(due_s if shown else (), 1):
        asker.wait(at_s - speakers.now_s())
        asker.show(replace(step, beat=number))
    asker.wait(due_s[-1] + apart_s - speakers.now_s())
    return due_s
