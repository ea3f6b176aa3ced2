"""How far a piano lies from A = 440 Hz, from the partials that hold steady after its notes."""

import cmath
import math

import numpy as np
from scipy import fft

from music_machine.listening.spectra import RATE, Floats

_WINDOW, _HOP = 2048, 1024
_LOWEST_HZ, _HIGHEST_HZ = 180, 1100
_WEAKEST_PARTIAL, _STEADY_WITHIN_CENTS = 0.1, 4
_REMEMBERED_FRAMES, _FRAMES_FOR_A_GUESS, _FRAMES_TO_BE_SURE, _LEAST_AGREEMENT = 600, 2.0, 50.0, 0.6
# Half a semitone flat and sharp are the same sound, and pianos sink.
_USUAL_CENTS = -8


class PianoTuning:
    def __init__(self) -> None:
        self.cents: float | None = None
        self.sure = False
        self._sound = np.zeros(0, np.float32)
        self._taper = np.hanning(_WINDOW).astype(np.float32)
        self._partials: Floats = np.zeros(0, np.float32)
        self._shared, self._weight = 0j, 0.0

    def hear(self, sound: Floats) -> None:
        """Sound in which notes have just been struck. A hum between them would mislead it."""
        self._sound = np.concatenate([self._sound, sound])
        while len(self._sound) >= _WINDOW:
            self._weigh(self._sound[:_WINDOW])
            self._sound = self._sound[_HOP:]

    def _weigh(self, frame: Floats) -> None:
        cents, strengths = _partials_in(frame * self._taper)
        steady = (abs(cents[:, None] - self._partials) < _STEADY_WITHIN_CENTS).any(axis=1)
        self._partials = cents
        if not steady.any():
            return
        shares, kept = strengths[steady] / strengths.sum(), 1 - 1 / _REMEMBERED_FRAMES
        self._shared = kept * self._shared + complex(shares @ np.exp(2j * np.pi * cents[steady] / 100))
        self._weight = kept * self._weight + float(shares.sum())
        if abs(self._shared) >= max(_FRAMES_FOR_A_GUESS, _LEAST_AGREEMENT * self._weight):
            near = self.cents if self.sure and self.cents is not None else _USUAL_CENTS
            self.cents = near + (cmath.phase(self._shared) * 50 / math.pi - near + 50) % 100 - 50
            self.sure |= abs(self._shared) >= _FRAMES_TO_BE_SURE


def _partials_in(frame: Floats) -> tuple[Floats, Floats]:
    """In cents above 440 Hz, and their strengths."""
    size = 2 * len(frame)
    first, last = (round(hertz * size / RATE) for hertz in (_LOWEST_HZ, _HIGHEST_HZ))
    spectrum = abs(fft.rfft(frame, size))[first:last] + 1e-12
    beside = np.maximum(np.maximum(spectrum[:-2], spectrum[2:]), _WEAKEST_PARTIAL * spectrum.max())
    lines = 1 + np.flatnonzero(spectrum[1:-1] > beside)
    below, peak, above = (np.log(spectrum[lines + side]) for side in (-1, 0, 1))
    hertz = (first + lines + (below - above) / (2 * (below - 2 * peak + above) - 1e-12)) * RATE / size
    return 1200 * np.log2(hertz / 440), spectrum[lines]
