"""The tune of a sentence's end. It falls or rises when the speaker has done, and stays level to go on."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from manager.voice.hearing.detector import RATE
from music_machine.audio.voices import Samples

_WINDOW, _STEP = 800, 256
_LONGEST_HEARD = 3 * RATE
_PERIODS = np.arange(RATE // 450, RATE // 70)
_LEAST_LIKENESS, _QUIETEST = 0.6, 0.02
_LAST, _JUST_BEFORE = slice(-4, None), slice(-14, -6)
_FEWEST_PITCHES = 9
_LEVEL_SEMITONES = 2.5


def ends_level(speech: Samples) -> bool:
    """Also if there is too little voice to tell."""
    pitches = _pitches(speech[-_LONGEST_HEARD:])
    if len(pitches) < _FEWEST_PITCHES:
        return True
    earlier = np.array([np.median(pitches), np.median(pitches[_JUST_BEFORE])])
    return bool((abs(np.median(pitches[_LAST]) - earlier) < _LEVEL_SEMITONES).all())


def _pitches(speech: Samples) -> Samples:
    """In semitones, of the voiced moments alone."""
    taper = np.hanning(_WINDOW)
    windows = sliding_window_view(np.pad(speech, (_WINDOW, 0)), _WINDOW)[::_STEP] * taper
    products = np.fft.irfft(abs(np.fft.rfft(np.vstack([taper, windows]), 2 * _WINDOW)) ** 2)
    likeness = products[:, _PERIODS] / (products[:, :1] + 1e-12)
    likeness = likeness[1:] / likeness[0]
    # Twice the period is about as alike, so shorter ones are favoured.
    periods = _PERIODS[np.argmax(likeness * (1 - _PERIODS / 1500), axis=1)]
    loudness = windows.std(axis=1)
    voiced = (likeness.max(axis=1) > _LEAST_LIKENESS) & (loudness > _QUIETEST * loudness.max())
    return np.asarray(-12 * np.log2(periods[voiced]), np.float32)
