"""The microphone, opened in its own format."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from music_machine.audio.clock import SampleClock
from music_machine.audio.devices import close_stream, portaudio, ways_to_device
from music_machine.audio.output import STALLED_AFTER_S
from music_machine.audio.signals import Block
from songs.errors import BadInput

_BLOCK_FRAMES = 512


class Microphone:
    """An open input device, which hands on its blocks with their times."""

    def __init__(self, clock: SampleClock, name: str, deliver: Callable[[Block], None]) -> None:
        sounddevice = portaudio()
        self._clock = clock
        self._deliver = deliver
        self._last_block_s = time.perf_counter()
        for device in ways_to_device("input", name):
            self._rate = round(device["default_samplerate"])
            offered = device["max_input_channels"]
            # A sound server may offer dozens of copies of one signal; an array may take nothing but all.
            for channels in dict.fromkeys((min(2, offered), offered, 1)):
                with suppress(sounddevice.PortAudioError):
                    self._stream = sounddevice.InputStream(
                        device=device["index"],
                        samplerate=self._rate,
                        blocksize=_BLOCK_FRAMES,
                        channels=channels,
                        dtype="float32",
                        latency="low",
                        callback=self._take,
                    )
                    self._stream.start()
                    return
        raise BadInput("No microphone would open. To be heard, connect one and start again.")

    @property
    def stalled(self) -> bool:
        return time.perf_counter() - self._last_block_s > STALLED_AFTER_S

    def close(self) -> None:
        close_stream(self._stream)

    def _take(self, block: Any, frames: int, _times: Any, _status: Any) -> None:
        self._last_block_s = time.perf_counter()
        self._deliver(Block(self._clock.now_s() - frames / self._rate, self._rate, block.mean(axis=1)))
