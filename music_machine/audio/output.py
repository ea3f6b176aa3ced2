"""The sound device, which plays the mixer and drives the clock."""

import time
from typing import Any

from music_machine.audio.clock import SampleClock
from music_machine.audio.mixer import Mixer
from songs.errors import BadInput

BLOCK_FRAMES = 256
_STALLED_AFTER_S = 2.0


class SoundOutput:
    def __init__(self, clock: SampleClock) -> None:
        try:
            import sounddevice
        except OSError as error:
            raise BadInput(
                "There is no sound, because PortAudio is missing. "
                "On Debian or Ubuntu: sudo apt install libportaudio2"
            ) from error
        self._clock = clock
        self._last_block_s: float | None = None
        try:
            device = sounddevice.query_devices(kind="output")
            self.mixer = Mixer(round(device["default_samplerate"]))
            self._stream = sounddevice.OutputStream(
                samplerate=self.mixer.rate,
                blocksize=BLOCK_FRAMES,
                channels=min(2, device["max_output_channels"]),
                dtype="float32",
                latency="low",
                callback=self._fill,
            )
            self.delay_s = float(self._stream.latency)
            self._stream.start()
        except (sounddevice.PortAudioError, ValueError) as error:
            raise BadInput(
                "There is no sound, because no output device would open. "
                "Connect speakers or headphones, and start again."
            ) from error

    @property
    def stalled(self) -> bool:
        return self._last_block_s is not None and time.perf_counter() - self._last_block_s > _STALLED_AFTER_S

    def _fill(self, block: Any, frames: int, _times: Any, _status: Any) -> None:
        system_s = time.perf_counter()
        if self._last_block_s is None or self.stalled:
            # Take over from the system's clock without a jump.
            self.mixer.position = round((self._clock.now_s() + self.delay_s) * self.mixer.rate)
        self._last_block_s = system_s
        self._clock.mark(self.mixer.position / self.mixer.rate - self.delay_s, system_s)
        block[:] = self.mixer.render(frames)[:, None]
