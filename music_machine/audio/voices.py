"""The sounds: a flute that follows the breath, the reference's bell-like tone, and the metronome's click."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from songs.pitch import frequency_hz

Samples = NDArray[np.float32]

_TABLE_SIZE = 8192
_ATTACK_S = 0.008
_RELEASE_S = 0.02
_CLICK_S = 0.04
_REFERENCE_FADE_S = 0.03


def _wave_table(*harmonics: float) -> Samples:
    phase = np.arange(_TABLE_SIZE) * (2 * np.pi / _TABLE_SIZE)
    wave = np.sum([weight * np.sin(n * phase) for n, weight in enumerate(harmonics, 1)], axis=0)
    return np.asarray(wave / np.abs(wave).max(), np.float32)


def _look_up(table: Samples, cycles: NDArray[np.float64]) -> Samples:
    return table[(cycles * _TABLE_SIZE).astype(np.int64) % _TABLE_SIZE]


_PURE = _wave_table(1.0, 0.1, 0.04)
_BRIGHT = _wave_table(1.0, 0.42, 0.22, 0.08, 0.04)
_REFERENCE = _wave_table(1.0, 0.3, 0.06, 0.1)


class FluteVoice:
    """One note at a time, the latest. More breath is louder and brighter."""

    def __init__(self, rate: int) -> None:
        self._rate = rate
        self._held: list[int] = []
        self._breath = 0.0
        self._level = 0.0
        self._cycles = 0.0
        self._cycles_per_sample = 0.0
        self._tonguing = False
        noise = np.random.default_rng(0).standard_normal(2 * rate)
        self._air = np.convolve(noise, np.hanning(16), "same").astype(np.float32) * 0.004

    def note_on(self, pitch: int, loudness: float) -> None:
        cycles_per_sample = frequency_hz(pitch) / self._rate
        self._tonguing = cycles_per_sample == self._cycles_per_sample and self._level > 0.1
        self._held = [*(held for held in self._held if held != pitch), pitch]
        self._breath, self._cycles_per_sample = loudness, cycles_per_sample

    def note_off(self, pitch: int) -> None:
        self._held = [held for held in self._held if held != pitch]
        if self._held:
            self._cycles_per_sample = frequency_hz(self._held[-1]) / self._rate

    def blow(self, level: float) -> None:
        self._breath = level

    def render(self, first_sample: int, frames: int) -> Samples | None:
        target = self._breath if self._held and not self._tonguing else 0.0
        if target == 0 and self._level < 1e-4 and not self._tonguing:
            return None
        lag_s = _ATTACK_S / 3 if self._tonguing else _ATTACK_S if target > self._level else _RELEASE_S
        steps = np.arange(1, frames + 1)
        levels = (target + (self._level - target) * np.exp(steps / (-lag_s * self._rate))).astype(np.float32)
        cycles = self._cycles + steps * self._cycles_per_sample
        self._level, self._cycles = float(levels[-1]), float(cycles[-1] % 1)
        self._tonguing = self._tonguing and self._level > 0.05
        pure = _look_up(_PURE, cycles)
        air = self._air.take(steps + first_sample % len(self._air), mode="wrap")
        return np.asarray(levels * (pure + levels * (_look_up(_BRIGHT, cycles) - pure) + air), np.float32)


def reference_tone(pitch: int, length: int, rate: int, first: int, last: int) -> Samples:
    """Samples `first` up to `last` of a tone. They depend on position alone, never on block size."""
    seconds = np.arange(first + 1, last + 1) / rate
    length_s = length / rate
    fade = np.minimum((length_s - seconds) / min(_REFERENCE_FADE_S, length_s / 2), 1.0)
    envelope = np.minimum(seconds / 0.004, 1.0) * (0.45 + 0.55 * np.exp(-4 * seconds)) * fade
    return np.asarray(envelope * _look_up(_REFERENCE, seconds * frequency_hz(pitch)), np.float32)


@cache
def click(rate: int, downbeat: bool) -> Samples:
    seconds = np.arange(1, round(_CLICK_S * rate) + 1) / rate
    pitch_hz, level = (1760, 1.0) if downbeat else (1175, 0.65)
    return np.asarray(level * np.sin(2 * np.pi * pitch_hz * seconds) * np.exp(-seconds / 0.007), np.float32)
