"""The last half second of sound, in which a note's exact pitch can be measured."""

import math

import numpy as np
from scipy import fft

from music_machine.listening.spectra import RATE, Floats
from songs.pitch import frequency_hz

_KEPT, _SPECTRUM = RATE // 2, 8192
_SEMITONES_SEARCHED = 0.85


class RecentSound:
    """Times count from the first sample."""

    def __init__(self) -> None:
        self._sound = np.zeros(_KEPT, np.float32)
        self._samples = 0

    @property
    def now_s(self) -> float:
        return self._samples / RATE

    def add(self, sound: Floats) -> None:
        self._sound = np.concatenate([self._sound[-_KEPT:], sound])
        self._samples += len(sound)

    def pitch_near(self, pitch: int, from_s: float, until_s: float) -> float:
        """In semitones. It is `pitch` itself where no peak lies near that."""
        first, last = (len(self._sound) - self._samples + round(at_s * RATE) for at_s in (from_s, until_s))
        piece = self._sound[max(0, first) : last]
        levels = np.log(abs(fft.rfft(piece * np.hanning(len(piece)), _SPECTRUM)) + 1e-12)
        low, high = (
            round(frequency_hz(pitch + side * _SEMITONES_SEARCHED) * _SPECTRUM / RATE) for side in (-1, 1)
        )
        line = low + int(levels[low : high + 1].argmax())
        if line in (low, high):
            return pitch
        below, peak, above = levels[line - 1 : line + 2]
        hertz = (line + (below - above) / (2 * (below - 2 * peak + above) - 1e-12)) * RATE / _SPECTRUM
        return 69 + 12 * math.log2(hertz / 440)
