"""Subtracts what a loudspeaker played from what the microphone heard."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from music_machine.audio.voices import Samples

Spectrum = NDArray[np.complexfloating]

RATE = 16_000
BLOCK = 160
_BINS = BLOCK + 1
_LONGEST_ECHO_S = 0.4
PARTS = round(_LONGEST_ECHO_S * RATE / BLOCK)
_PRIOR = (0.2 * 0.92 ** np.arange(PARTS, dtype=np.float32))[:, None]
_MEMORY = 0.998
_RADIANS_PER_SAMPLE = np.linspace(0, np.pi, _BINS, dtype=np.float32)
_SLIP_LEARNING_RATE = 0.03
_MOST_SLIP = 500e-6 * BLOCK
_SLIP_WORTH_FOLLOWING, _LONGEST_SLIP = 0.02, 10 * BLOCK
# A pure tone spills into the bins beside it. Without allowing for that, the filter diverges on music.
_SPILL = (0.4 / (1 + np.subtract.outer(np.arange(_BINS), np.arange(_BINS)) ** 2) + 0.1 / _BINS).astype("f")
SILENT_POWER = 1e-8
_LEARNING_S = 1.5
_RELEARNING_S = 0.8


class Played(NamedTuple):
    """One `BLOCK` of an output."""

    mix: Samples
    speech: Samples
    skipped: int = 0
    """Samples left out before it, or put in if negative, to keep step with the microphone."""


def power(samples: Samples) -> float:
    return float(samples @ samples) / len(samples)


class EchoPath:
    """Learns and subtracts one loudspeaker's echo: a partitioned Kalman filter in the frequency domain."""

    def __init__(self) -> None:
        self.upsets = 0
        self._learning_left_s = _LEARNING_S
        self._window = np.zeros(2 * BLOCK, np.float32)
        self._played = np.zeros((PARTS, _BINS), np.complex64)
        self._weights: Spectrum = np.zeros_like(self._played)
        self._doubt = np.tile(_PRIOR, _BINS)
        self._noise = np.zeros(_BINS, np.float32)
        self._heard_power = self._left_power = 0.0
        self._silent_blocks = PARTS
        self._slip_per_block = self._slipped = 0.0

    def subtract(self, heard: Samples, output: Played) -> Samples:
        played = output.mix
        self._silent_blocks = 0 if power(played) > SILENT_POWER else self._silent_blocks + 1
        self._slipped += self._slip_per_block + output.skipped
        if self._silent_blocks > PARTS:
            return heard
        if abs(self._slipped) > _SLIP_WORTH_FOLLOWING:
            self._follow_slip()
        if not self._silent_blocks:
            self._learning_left_s -= BLOCK / RATE
        self._window = np.concatenate([self._window[BLOCK:], played])
        self._played[1:] = self._played[:-1]
        self._played[0] = np.fft.rfft(self._window)
        left = np.asarray(
            heard - np.fft.irfft((self._played * self._weights).sum(axis=0))[BLOCK:], np.float32
        )
        self._learn(np.fft.rfft(np.concatenate([np.zeros_like(left), left])))
        self._heard_power += 0.1 * (power(heard) - self._heard_power)
        self._left_power += 0.1 * (power(left) - self._left_power)
        if self._left_power > 1.4 * self._heard_power + 100 * SILENT_POWER and self._learning_left_s <= 0:
            # Subtracting makes it worse: something was moved, or a device dropped a block.
            self.relearn()
        return left

    def relearn(self) -> None:
        self._doubt = np.maximum(self._doubt, _PRIOR)
        self._learning_left_s = _RELEARNING_S
        self.upsets += 1

    def _learn(self, error: Spectrum) -> None:
        loudness = np.abs(self._played) ** 2
        self._noise += 0.2 * (np.abs(error) ** 2 - self._noise)
        expected = (self._doubt * loudness).sum(axis=0)
        step = self._doubt / (np.maximum(expected, expected @ _SPILL) + 3 * self._noise + 1e-6)
        change = np.fft.irfft(step * self._played.conj() * error)
        change[:, BLOCK:] = 0
        constrained = np.fft.rfft(change)
        self._learn_slip(constrained)
        self._weights += constrained
        drift = np.abs(self._weights) ** 2 + 1e-3 * _PRIOR
        self._doubt = _MEMORY * (1 - 0.4 * step * loudness) * self._doubt + (1 - _MEMORY) * drift

    def _learn_slip(self, change: Spectrum) -> None:
        """A microphone with its own clock makes the echo slide. That shows as a turning of the weights."""
        if self._learning_left_s <= 0:
            turn = self._weights * (-1j * _RADIANS_PER_SAMPLE)
            samples = np.vdot(turn, change).real / (np.vdot(turn, turn).real + 1e-3)
            self._slip_per_block = min(
                _MOST_SLIP, max(-_MOST_SLIP, self._slip_per_block + _SLIP_LEARNING_RATE * samples)
            )

    def _follow_slip(self) -> None:
        response = np.fft.irfft(self._weights)[:, :BLOCK].ravel()
        if abs(self._slipped) >= _LONGEST_SLIP:
            response = np.zeros_like(response)
        spectrum = np.fft.rfft(response, len(response) + _LONGEST_SLIP)
        spectrum *= np.exp(-1j * np.linspace(0, np.pi * self._slipped, len(spectrum), dtype=np.float32))
        self._weights = np.fft.rfft(np.fft.irfft(spectrum)[: len(response)].reshape(-1, BLOCK), 2 * BLOCK)
        self._slipped = 0.0
