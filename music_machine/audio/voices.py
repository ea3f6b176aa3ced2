"""The sounds: a flute that follows the breath, a piano, the reference's tone, and the metronome's click."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from songs.pitch import frequency_hz

Samples = NDArray[np.float32]

HUSH_S = 1.5
_TABLE_SIZE = 8192
_ATTACK_S = 0.008
_RELEASE_S = 0.02
_CLICK_S = 0.04
_REFERENCE_FADE_S = 0.03
_PIANO_LEVEL, _MOST_STRINGS, _LONGEST_RING_S = 0.55, 12, 12


def _wave_table(*harmonics: float) -> Samples:
    phase = np.arange(_TABLE_SIZE) * (2 * np.pi / _TABLE_SIZE)
    wave = np.sum([weight * np.sin(n * phase) for n, weight in enumerate(harmonics, 1)], axis=0)
    return np.asarray(wave / np.abs(wave).max(), np.float32)


def _look_up(table: Samples, cycles: NDArray[np.float64]) -> Samples:
    return table[(cycles * _TABLE_SIZE).astype(np.int64) % _TABLE_SIZE]


_PURE = _wave_table(1.0, 0.1, 0.04)
_BRIGHT = _wave_table(1.0, 0.42, 0.22, 0.08, 0.04)
_STRUCK = _wave_table(1.0, 0.7, 0.45, 0.3, 0.18, 0.1)
_REFERENCE = _wave_table(1.0, 0.3, 0.06, 0.1)


class FluteVoice:
    """Synthesises the learner's flute.

    One note at a time, the latest. More breath is louder and brighter.
    """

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


def hush(rate: int) -> Samples:
    """Soft noise, from which the listener learns how the loudspeaker reaches the microphone."""
    noise = np.convolve(np.random.default_rng(0).standard_normal(round(HUSH_S * rate)), np.hanning(7), "same")
    return np.asarray(0.06 * noise * np.minimum(1, 3 * np.hanning(len(noise))), np.float32)


def piano_tone(pitch: int, length: int, rate: int, first: int, last: int) -> Samples:
    """As `reference_tone`, but soft enough for chords. High strings and high partials die away first."""
    seconds, hertz = np.arange(first + 1, last + 1) / rate, frequency_hz(pitch)
    fade = np.clip((length / rate - seconds) / _REFERENCE_FADE_S, 0.0, 1.0)
    envelope = _PIANO_LEVEL * np.minimum(seconds / 0.003, 1.0) * np.exp(-seconds * (0.5 + hertz / 500)) * fade
    mellow = _look_up(_REFERENCE, cycles := seconds * hertz)
    return np.asarray(
        envelope * (mellow + np.exp(-5 * seconds) * (_look_up(_STRUCK, cycles) - mellow)), np.float32
    )


@dataclass
class _String:
    loudness: float
    age: int = 0
    length: int = 2**40
    held: bool = True


class PianoVoice:
    """Synthesises the piano, with any number of notes at once."""

    def __init__(self, rate: int) -> None:
        self._rate = rate
        self._strings: dict[int, _String] = {}
        self._pedal_down = False

    def note_on(self, pitch: int, loudness: float) -> None:
        self._strings.pop(pitch, None)
        self._strings = dict([*self._strings.items(), (pitch, _String(loudness))][-_MOST_STRINGS:])

    def note_off(self, pitch: int) -> None:
        if string := self._strings.get(pitch):
            string.held = False

    def pedal(self, down: bool) -> None:
        self._pedal_down = down

    def render(self, frames: int) -> Samples | None:
        blocks = []
        for pitch, string in self._strings.items():
            if not (string.held or self._pedal_down):
                string.length = min(string.length, string.age + round(_REFERENCE_FADE_S * self._rate))
            blocks.append(
                string.loudness
                * piano_tone(pitch, string.length, self._rate, string.age, string.age + frames)
            )
            string.age += frames
        longest = _LONGEST_RING_S * self._rate
        self._strings = {pitch: s for pitch, s in self._strings.items() if s.age < min(s.length, longest)}
        return np.asarray(np.sum(blocks, axis=0), np.float32) if blocks else None
