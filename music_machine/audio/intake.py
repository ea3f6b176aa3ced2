"""Brings the microphone and the outputs to one rate, and lines them up in time."""

from collections import deque
from collections.abc import Iterator
from itertools import islice

import numpy as np
import soxr

from music_machine.audio.echo_path import BLOCK, RATE, Played
from music_machine.audio.signals import Block, Captured
from music_machine.audio.voices import Samples

# An echo that seemed to come before its sound could not be cancelled, so the outputs are read a little ahead.
_LEAD_S = 0.012
_SLACK_S = 0.01
_LONGEST_WAIT = RATE // 5
# After a hitch the clock takes over a second to settle, and following it there and back would jolt the echo.
_STAMPS_KEPT, _LATEST_STAMPS = 280, 20
_LONGEST_HITCH_S = 0.1
_JOLT_S, _DRIFT_PER_BLOCK_S = 0.003, 5e-6


class _Track:
    def __init__(self, rate: int, columns: int) -> None:
        self.rate = rate
        self.samples = np.zeros((0, columns), np.float32)
        self._resampler = soxr.ResampleStream(rate, RATE, columns, quality="LQ")
        self._origins_s: deque[float] = deque(maxlen=_STAMPS_KEPT)
        self.skipped = self._added = self._taken = 0

    @property
    def next_s(self) -> float:
        """A stamp can be late but never early, so the earliest of the recent ones is the truth."""
        return min(self._origins_s, default=0.0) + self._taken / RATE

    @property
    def latest_origin_s(self) -> float:
        return min(islice(reversed(self._origins_s), _LATEST_STAMPS), default=0.0)

    def add(self, block: Block) -> None:
        if len(block.samples):
            self._origins_s.append(block.at_s - self._added / self.rate)
            while self._origins_s[0] < self.latest_origin_s - _LONGEST_HITCH_S:
                self._origins_s.popleft()
            self._added += len(block.samples)
            resampled = self._resampler.resample_chunk(block.samples.reshape(len(block.samples), -1))
            self.samples = np.concatenate([self.samples, resampled])

    def take(self, count: int) -> Samples:
        """Made up with silence where there are too few."""
        taken, self.samples = self.samples[:count], self.samples[count:]
        self._taken += len(taken)
        return taken if len(taken) == count else np.pad(taken, ((0, count - len(taken)), (0, 0)))

    def next_block(self) -> Played:
        (mix, speech), skipped, self.skipped = self.take(BLOCK).T, self.skipped, 0
        return Played(mix, speech, skipped)

    def move_to(self, time_s: float) -> int:
        """Returns how many samples it skipped."""
        behind, before = round((time_s - self.next_s) * RATE), self._taken
        if behind > _SLACK_S * RATE:
            self.take(min(behind, len(self.samples)))
        elif -_LONGEST_WAIT < behind < -_SLACK_S * RATE:
            self.samples = np.pad(self.samples, ((-behind, 0), (0, 0)))
            self._taken += behind
        return self._taken - before


class Intake:
    def __init__(self) -> None:
        self.jolts = 0
        """Counts the moments at which the echo may have shifted, as it does when a device drops a block."""
        self._tracks: list[_Track] = []
        self._usual_gaps_s: dict[int, float] = {}

    def add(self, captured: Captured) -> Iterator[tuple[float, Samples, list[Played]]]:
        """Yields the time, the microphone's samples and each output's, a `BLOCK` at a time."""
        blocks = (captured.microphone, *captured.outputs)
        if [track.rate for track in self._tracks] != [block.rate for block in blocks]:
            self._tracks = [_Track(block.rate, 2 if number else 1) for number, block in enumerate(blocks)]
        for track, block in zip(self._tracks, blocks, strict=True):
            track.add(block)
        microphone, *outputs = self._tracks
        for number, output in enumerate(outputs):
            self._watch_gap(number, microphone.latest_origin_s - output.latest_origin_s)
        while len(microphone.samples) >= BLOCK:
            at_s = microphone.next_s
            for output in outputs:
                skipped = output.move_to(at_s + _LEAD_S)
                output.skipped += skipped
                self.jolts += bool(skipped)
            if len(microphone.samples) < _LONGEST_WAIT and any(len(o.samples) < BLOCK for o in outputs):
                return
            yield at_s, microphone.take(BLOCK)[:, 0], [output.next_block() for output in outputs]

    def _watch_gap(self, number: int, gap_s: float) -> None:
        change_s = gap_s - self._usual_gaps_s.setdefault(number, gap_s)
        if abs(change_s) > _JOLT_S:
            self.jolts += 1
        else:
            change_s = max(-_DRIFT_PER_BLOCK_S, min(_DRIFT_PER_BLOCK_S, change_s))
        self._usual_gaps_s[number] += change_s
