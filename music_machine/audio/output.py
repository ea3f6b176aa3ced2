"""A sound output, which plays a mixer and drives a clock."""

import time
from collections import deque
from contextlib import suppress
from typing import Any

import numpy as np

from music_machine.audio.clock import SampleClock
from music_machine.audio.devices import close_stream, portaudio, ways_to_device
from music_machine.audio.mixer import Mixer
from music_machine.audio.signals import Block
from music_machine.audio.timbres.bank import Bank
from music_machine.audio.voices import Samples
from songs.errors import BadInput

BLOCK_FRAMES = 256
STALLED_AFTER_S = 2.0
_MOST_BLOCKS_KEPT = 200


class SoundOutput:
    """An open output device, which plays a mixer and drives a clock."""

    def __init__(self, clock: SampleClock, name: str = "", bank: Bank | None = None) -> None:
        sounddevice = portaudio()
        self.clock = clock
        self._last_block_s: float | None = None
        self._played: deque[tuple[int, Samples, Samples | None]] = deque(maxlen=_MOST_BLOCKS_KEPT)
        for device in ways_to_device("output", name):
            with suppress(sounddevice.PortAudioError, ValueError):
                self.mixer = Mixer(round(device["default_samplerate"]), bank, waits=False)
                self._stream = sounddevice.OutputStream(
                    device=device["index"],
                    samplerate=self.mixer.rate,
                    blocksize=BLOCK_FRAMES,
                    channels=min(2, device["max_output_channels"]),
                    dtype="float32",
                    latency="low",
                    callback=self._fill,
                )
                self.delay_s = float(self._stream.latency)
                self._stream.start()
                return
        raise BadInput(
            f"There is no sound{f' from {name!r}' if name else ''}, because no output device would open. "
            "Connect speakers or headphones, and start again."
        )

    @property
    def stalled(self) -> bool:
        return self._last_block_s is not None and time.perf_counter() - self._last_block_s > STALLED_AFTER_S

    def seconds_on(self, clock: SampleClock, sample: int) -> float:
        """When that sample leaves the speaker. A second device keeps a time of its own."""
        return sample / self.mixer.rate + clock.offset_s - self.clock.offset_s

    def take_played(self, clock: SampleClock) -> Block:
        """What was mixed since the last call, stamped with when it was mixed, which no echo can precede."""
        blocks = [self._played.popleft() for _ in range(len(self._played))]
        columns = np.zeros((len(blocks), BLOCK_FRAMES, 2), np.float32)
        for place, (_, mix, speech) in zip(columns, blocks, strict=True):
            place[:, 0], place[:, 1] = mix, 0 if speech is None else speech
        at_s = self.seconds_on(clock, blocks[0][0] if blocks else 0) - self.delay_s
        return Block(at_s, self.mixer.rate, columns.reshape(-1, 2))

    def close(self) -> None:
        """Needed wherever the process outlives this object: the stream would call into freed memory."""
        close_stream(self._stream)

    def _fill(self, block: Any, frames: int, _times: Any, _status: Any) -> None:
        system_s = time.perf_counter()
        if self._last_block_s is None or self.stalled:
            # Take over from the system's clock without a jump.
            self.mixer.position = round((self.clock.now_s() + self.delay_s) * self.mixer.rate)
        self._last_block_s = system_s
        position = self.mixer.position
        self.clock.mark(position / self.mixer.rate - self.delay_s, system_s)
        mix = self.mixer.render(frames)
        block[:] = mix[:, None]
        self._played.append((position, mix, self.mixer.speech_in_last_block))
