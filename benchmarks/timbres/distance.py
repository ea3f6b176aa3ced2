"""How far a note is from a recorded one. Both are taken from their onsets, and made equally loud."""

import numpy as np

from benchmarks.timbres.analysis import decibels, from_onset
from music_machine.audio.timbres.sample import RATE

LONGEST_S = 3.0
_RANGE_DB = 60
_FRAME, _HOP, _BANDS = 2048, 320, 64


def _mel_spectrogram(sound):
    corners = 700 * np.geomspace(1 + 25 / 700, 1 + 12_000 / 700, _BANDS + 2) - 700
    hertz = np.fft.rfftfreq(_FRAME, 1 / RATE)
    bands = np.array([np.interp(hertz, corners[band : band + 3], (0, 1, 0)) for band in range(_BANDS)])
    frames = np.lib.stride_tricks.sliding_window_view(np.pad(sound, _FRAME // 2), _FRAME)[::_HOP]
    return np.abs(np.fft.rfft(frames * np.hanning(_FRAME))) ** 2 @ bands.T


def envelope(sound):
    """Power in 20 ms, every 10 ms."""
    return np.lib.stride_tricks.sliding_window_view(np.square(sound), 2 * _HOP)[::_HOP].mean(axis=1)


def _apart_db(real, made):
    floor = decibels(real.max()) - _RANGE_DB
    return float(np.abs(np.maximum(floor, decibels(real)) - np.maximum(floor, decibels(made))).mean())


def distances_db(real, made):
    """The mean differences in level of the note's mel spectrum, its envelope and its mel spectrogram."""
    real = from_onset(real)[: round(LONGEST_S * RATE)]
    made = np.pad(from_onset(made), (0, len(real)))[: len(real)]
    real, made = (sound / np.sqrt(np.mean(np.square(sound, dtype=float))) for sound in (real, made))
    spectrograms = _mel_spectrogram(real), _mel_spectrogram(made)
    return (
        _apart_db(*(each.mean(axis=0) for each in spectrograms)),
        _apart_db(envelope(real), envelope(made)),
        _apart_db(*spectrograms),
    )
