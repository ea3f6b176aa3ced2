"""The round trip of sound: from when Fipple mixes it to when the microphone gives it back."""

import time
from collections.abc import Sequence
from statistics import median

import numpy as np
import soxr
from scipy import ndimage, signal

from music_machine.audio import voices
from music_machine.audio.clock import SampleClock
from music_machine.audio.microphone import Microphone
from music_machine.audio.output import SoundOutput
from music_machine.audio.signals import Block
from music_machine.audio.voices import Samples

LONGEST_S = 0.65
SWEEPS, CLICKS, CLICKS_TO_GET_READY = 5, 20, 4
_RATE = 16_000
APART_S = 0.8
_SWEEP_S, _CLEAR_OF_THE_NOISE = 0.12, 8.0
_SWEEPS_AGREE_S, _TAPS_AGREE_S, _EARLIEST_TAP_S = 0.012, 0.06, -0.12


def sweep(rate: int) -> Samples:
    seconds = np.arange(round(_SWEEP_S * rate)) / rate
    return np.asarray(
        signal.chirp(seconds, 400, _SWEEP_S, 5000) * signal.windows.tukey(len(seconds), 0.3), np.float32
    )


class RoundTrip:
    """Measures how long sound takes from the mixer back to the microphone."""

    def __init__(self, microphone: str) -> None:
        self._clock = SampleClock(-time.perf_counter())
        self._blocks: list[Block] = []
        self._output = SoundOutput(self._clock)
        try:
            self._microphone = Microphone(self._clock, microphone, self._blocks.append)
        except BaseException:
            self._output.close()
            raise

    def by_sound(self) -> float | None:
        return delay_of_sweeps(*self._play(sweep(self._output.mixer.rate), SWEEPS))

    def by_tapping(self) -> float | None:
        heard, mixed_s = self._play(voices.click(self._output.mixer.rate, True), CLICKS)
        return delay_of_taps(heard, mixed_s[CLICKS_TO_GET_READY:])

    def close(self) -> None:
        self._microphone.close()
        self._output.close()

    def _play(self, sound: Samples, times: int) -> tuple[Samples, list[float]]:
        """What was heard, and the times within it at which each sound was mixed."""
        time.sleep(0.5)
        self._blocks.clear()
        due_s = [
            self._clock.now_s() + 0.5 + self._output.delay_s + APART_S * number for number in range(times)
        ]
        for at_s in due_s:
            self._output.mixer.probe(at_s, sound)
        time.sleep(max(0.0, due_s[-1] + APART_S - self._clock.now_s()))
        if not (blocks := self._blocks.copy()):
            return np.zeros(0, np.float32), []
        lengths_s = np.cumsum([0.0, *(len(block.samples) / block.rate for block in blocks[:-1])])
        origins_s = np.array([block.at_s for block in blocks]) - lengths_s
        # A stamp can be late but never early, and a dropped block moves all that follow.
        origins_s = ndimage.minimum_filter1d(origins_s, 41)
        heard = soxr.resample(np.concatenate([block.samples for block in blocks]), blocks[0].rate, _RATE)
        stamps_s = [block.at_s for block in blocks]
        return heard, [
            at_s - self._output.delay_s - float(np.interp(at_s, stamps_s, origins_s)) for at_s in due_s
        ]


def delay_of_sweeps(heard: Samples, mixed_s: Sequence[float]) -> float | None:
    delays_s = []
    for at_s in mixed_s:
        piece = heard[max(0, round(at_s * _RATE)) : round((at_s + LONGEST_S + _SWEEP_S) * _RATE)]
        if len(piece) > 2 * _SWEEP_S * _RATE:
            likeness = abs(signal.hilbert(signal.correlate(piece, sweep(_RATE), "valid")))
            if likeness.max() > _CLEAR_OF_THE_NOISE * np.median(likeness) + 1e-4:
                # The direct sound comes first, though a reflection may be louder.
                delays_s.append(float(np.argmax(likeness > 0.6 * likeness.max())) / _RATE)
    return _agreed(delays_s, len(mixed_s), _SWEEPS_AGREE_S)


def delay_of_taps(heard: Samples, mixed_s: Sequence[float]) -> float | None:
    delays_s = []
    for at_s in mixed_s:
        first = max(0, round((at_s + _EARLIEST_TAP_S) * _RATE))
        level = ndimage.uniform_filter1d(abs(np.diff(heard[first : round((at_s + LONGEST_S) * _RATE)])), 32)
        if len(level) and level.max() > _CLEAR_OF_THE_NOISE / 2 * np.median(level) + 1e-4:
            delays_s.append((first + float(np.argmax(level > 0.5 * level.max()))) / _RATE - at_s)
    return _agreed(delays_s, len(mixed_s), _TAPS_AGREE_S)


def delay_of_presses(pressed_s: Sequence[float], mixed_s: Sequence[float]) -> float | None:
    """Of keys, whose times are known."""
    lags_s = (
        [press_s - at_s for press_s in pressed_s if _EARLIEST_TAP_S <= press_s - at_s <= LONGEST_S]
        for at_s in mixed_s
    )
    return _agreed([min(near_s) for near_s in lags_s if near_s], len(mixed_s), _TAPS_AGREE_S)


def _agreed(delays_s: list[float], tries: int, within_s: float) -> float | None:
    near_s = [delay_s for delay_s in delays_s if abs(delay_s - median(delays_s)) <= within_s]
    return (
        round(min(LONGEST_S, max(0.0, median(near_s))), 4) if near_s and len(near_s) >= 0.6 * tries else None
    )
