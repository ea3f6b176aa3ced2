"""Plays a backing recording at the learner's tempo. FFmpeg's atempo stretches it, and keeps its pitch."""

from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np
import soxr

from music_machine.audio.voices import Samples
from music_machine.events import OrchestraSteered
from music_machine.following import backing
from songs.errors import BadInput
from songs.packages import need

_FED_AT_ONCE = 256
_HELD_S = 0.027
_CATCHES_UP_IN_S = 0.15
_SLOWEST, _FASTEST = 0.5, 3.0
_LEAPS_BEYOND_S = 0.35
_PLAYS_INTO_A_WAIT_S = 0.25
_FADES_OUT_S, _FADES_IN_S, _LOUDNESS_FOLLOWS_S = 0.12, 0.01, 0.3
_FULL_AT_LOUDNESS = 0.5


def need_stretching() -> None:
    need("A backing", "av")
    from av.filter.context import FilterContext

    if not hasattr(FilterContext, "process_command"):
        raise BadInput("A backing needs a newer av. Install Fipple afresh, on a Mac with macOS 14 or newer.")


class Orchestra:
    """Plays a backing recording at the place and speed to which it is steered.

    `render` runs in the audio callback, and `steer` on any thread.
    """

    def __init__(self, path: str, rate: int) -> None:
        need_stretching()
        self.path = path
        self._rate = rate
        self._backing = backing.read_backing(Path(path))
        self._samples = self._backing.samples
        if rate != backing.RATE:
            self._samples = soxr.resample(self._samples, backing.RATE, rate)
        self._course: OrchestraSteered | None = None
        self._stretcher = _Stretcher(self._samples, rate, 0.0)
        self._gain, self._loudness = 0.0, 1.0

    def steer(self, course: OrchestraSteered | None) -> None:
        self._course = course

    def render(self, first_sample: int, frames: int) -> Samples | None:
        course, now_s, speed, wanted = self._course, first_sample / self._rate, 1.0, False
        if course:
            due_s, soon_s = (self._recorded_s(course, now_s + ahead_s) for ahead_s in (0, _CATCHES_UP_IN_S))
            waiting = (
                now_s > course.due_s + (course.hold_s - course.written_s) * course.pace + _PLAYS_INTO_A_WAIT_S
            )
            under_way = course.hold_s > course.written_s and now_s >= course.due_s
            wanted = under_way and not waiting
            if wanted and not self._gain:
                self._stretcher = _Stretcher(self._samples, self._rate, due_s)
            wanted &= abs(due_s - self._stretcher.position_s) < _LEAPS_BEYOND_S
            speed = (soon_s - self._stretcher.position_s) / _CATCHES_UP_IN_S
            goal = min(1.3, course.loudness / _FULL_AT_LOUDNESS)
            self._loudness += (goal - self._loudness) * frames / self._rate / _LOUDNESS_FOLLOWS_S
        if not (wanted or self._gain):
            return None
        step = frames / self._rate / (_FADES_IN_S if wanted else -_FADES_OUT_S)
        before, self._gain = self._gain, min(1.0, max(0.0, self._gain + step))
        block = self._stretcher.take(frames, min(_FASTEST, max(_SLOWEST, speed)))
        return block * np.linspace(
            before * self._loudness, self._gain * self._loudness, frames, dtype=np.float32
        )

    def _recorded_s(self, course: OrchestraSteered, at_s: float) -> float:
        written_s = course.written_s + (at_s - course.due_s) / course.pace
        return float(np.interp(written_s, self._backing.written_s, self._backing.recorded_s))


class _Stretcher:
    """Changes a recording's speed and keeps its pitch, from one starting point on."""

    def __init__(self, samples: Any, rate: int, start_s: float) -> None:
        import av

        self._av, self._samples, self._rate = av, samples, rate
        self._fed = max(0, round(start_s * rate))
        self._ready = np.zeros(0, np.float32)
        self._speed = 1.0
        self._graph = av.filter.Graph()
        self._graph.threads = 1
        source = self._graph.add_abuffer(
            sample_rate=rate, format="flt", layout="mono", time_base=Fraction(1, rate)
        )
        self._filter = self._graph.add("atempo", "1.0")
        self._graph.link_nodes(source, self._filter, self._graph.add("abuffersink")).configure()

    @property
    def position_s(self) -> float:
        """Of the next sample to come out. The filter holds about half a window of its input."""
        inside = len(self._ready) * self._speed + _HELD_S * self._rate if self._ready.size else 0
        return (self._fed - inside) / self._rate

    def take(self, frames: int, speed: float) -> Samples:
        if len(self._ready) <= frames:
            self._speed = speed
            self._filter.process_command("tempo", f"{speed:.4f}")
        while len(self._ready) <= frames:
            self._feed()
        block, self._ready = self._ready[:frames], self._ready[frames:]
        return block

    def _feed(self) -> None:
        piece = np.zeros((1, _FED_AT_ONCE), np.float32)
        there = self._samples[self._fed : self._fed + _FED_AT_ONCE]
        piece[0, : len(there)] = there / 32768
        frame = self._av.AudioFrame.from_ndarray(piece, format="flt", layout="mono")
        frame.sample_rate, frame.pts = self._rate, self._fed
        self._fed += _FED_AT_ONCE
        self._graph.push(frame)
        while True:
            try:
                stretched: Any = self._graph.pull()
            except BlockingIOError:
                return
            self._ready = np.concatenate([self._ready, stretched.to_ndarray()[0]])
