"""The pitch of one held note, from any instrument or a voice.

It is the period at which the sound is most like itself (McLeod and Wyvill's normalised difference).
"""

import numpy as np
from scipy import fft, signal

from music_machine.listening.spectra import RATE, Floats

SHORTEST_S = 0.15
_LOWEST_HZ, _HIGHEST_HZ = 50, 4400
_FINER = 8
_LEAST_LIKENESS, _NEARLY_AS_ALIKE = 0.8, 0.93
_QUIETEST = 10 ** (-70 / 20)
_WITHOUT_RUMBLE = signal.butter(4, _LOWEST_HZ, "highpass", fs=RATE, output="sos")
_SPECTRUM, _CENTS_SEARCHED, _WEAKEST_FUNDAMENTAL = 2**16, 40, 0.03


def frequency_of(sound: Floats) -> float | None:
    """In hertz. None where no one note holds through it."""
    if len(sound) < SHORTEST_S * RATE:
        return None
    sound = signal.sosfilt(_WITHOUT_RUMBLE, sound - sound.mean())
    if sound.std() < _QUIETEST or not (period_s := _period_s(sound)):
        return None
    return _fundamental_near(1 / period_s, sound)


def _period_s(sound: Floats) -> float | None:
    lags = np.arange(round(1.1 * _FINER * RATE / _LOWEST_HZ))
    size = fft.next_fast_len(2 * len(sound))
    products = _FINER * fft.irfft(abs(fft.rfft(sound, size)) ** 2, _FINER * size)[: len(lags)]
    squares = np.square(sound)
    left_out = np.concatenate([[0], np.cumsum(squares + squares[::-1])])
    likeness = 2 * products / (2 * squares.sum() - np.interp(lags / _FINER, range(len(left_out)), left_out))
    peaks = signal.find_peaks(likeness, height=_LEAST_LIKENESS * _NEARLY_AS_ALIKE)[0]
    peaks = peaks[peaks > np.argmax(likeness < 0)]
    if not len(peaks) or (best := likeness[peaks].max()) < _LEAST_LIKENESS:
        return None
    # Every multiple of the period is about as alike.
    lag = int(peaks[np.argmax(likeness[peaks] >= _NEARLY_AS_ALIKE * best)])
    period_s = _summit(likeness, lag) / _FINER / RATE
    return period_s if _LOWEST_HZ <= 1 / period_s <= _HIGHEST_HZ else None


def _fundamental_near(hertz: float, sound: Floats) -> float:
    """A string's upper partials are sharp, and pull the period with them."""
    spectrum = abs(fft.rfft(sound * np.hanning(len(sound)), _SPECTRUM)) + 1e-12
    low, high = (round(hertz * 2 ** (side * _CENTS_SEARCHED / 1200) * _SPECTRUM / RATE) for side in (-1, 1))
    line = low + int(spectrum[low : high + 1].argmax())
    if line in (low, high) or spectrum[line] < _WEAKEST_FUNDAMENTAL * spectrum.max():
        return hertz
    return _summit(np.log(spectrum), line) * RATE / _SPECTRUM


def _summit(curve: Floats, index: int) -> float:
    """Of the parabola through a peak and its two neighbours."""
    below, peak, above = map(float, curve[index - 1 : index + 2])
    return index + (below - above) / (2 * (below - 2 * peak + above) - 1e-12)
