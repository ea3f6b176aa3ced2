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
_STAMPS_KEPT, _LATEST_STAMPS = 280, 40
_LONGEST_HITCH_S = 0.03


class _Track:
    """One stream of sound, resampled and queued with the time of its next sample."""

    def __init__(self, rate: int, columns: int) -> None:
        self.rate = rate
        self.samples = np.zeros((0, columns), np.float32)
        self._resampler = soxr.ResampleStream(rate, RATE, columns, quality="LQ")
        self._origins_s: deque[float] = deque(maxlen=_STAMPS_KEPT)
        self._skipped = self._added = self._taken = 0

    @property
    def next_s(self) -> float:
        """A stamp can be late but never early, so the earliest of the recent ones is the truth."""
        return min(self._origins_s, default=0.0) + self._taken / RATE

    def add(self, block: Block) -> None:
        if len(block.samples):
            self._origins_s.append(block.at_s - self._added / self.rate)
            latest_s = min(islice(reversed(self._origins_s), _LATEST_STAMPS))
            while self._origins_s[0] < latest_s - _LONGEST_HITCH_S:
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
        (mix, speech), skipped, self._skipped = self.take(BLOCK).T, self._skipped, 0
        return Played(mix, speech, skipped)

    def move_to(self, time_s: float) -> None:
        behind, before = round((time_s - self.next_s) * RATE), self._taken
        if behind > _SLACK_S * RATE:
            self.take(min(behind, len(self.samples)))
        elif -_LONGEST_WAIT < behind < -_SLACK_S * RATE:
            self.samples = np.pad(self.samples, ((-behind, 0), (0, 0)))
            self._taken += behind
        self._skipped += self._taken - before


class Intake:
    """Turns captured sound into blocks in which the microphone and the outputs line up."""

    def __init__(self) -> None:
        self._tracks: list[_Track] = []

    def add(self, captured: Captured) -> Iterator[tuple[float, Samples, list[Played]]]:
        """Yields the time, the microphone's samples and each output's, a `BLOCK` at a time."""
        blocks = (captured.microphone, *captured.outputs)
        if [track.rate for track in self._tracks] != [block.rate for block in blocks]:
            self._tracks = [_Track(block.rate, 2 if number else 1) for number, block in enumerate(blocks)]
        for track, block in zip(self._tracks, blocks, strict=True):
            track.add(block)
        microphone, *outputs = self._tracks
        while len(microphone.samples) >= BLOCK:
            at_s = microphone.next_s
            for output in outputs:
                output.move_to(at_s + _LEAD_S)
            if len(microphone.samples) < _LONGEST_WAIT and any(len(o.samples) < BLOCK for o in outputs):
                return
            yield at_s, microphone.take(BLOCK)[:, 0], [output.next_block() for output in outputs]
