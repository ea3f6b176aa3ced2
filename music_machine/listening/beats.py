"""The beat and the bar of a performance that has no score."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage, signal

from music_machine.whole_take.recording import Struck

Times = NDArray[np.float64]

_FRAME_S = 0.01
_QUICKEST_S, _USUAL_S, _SLOWEST_S = 0.3, 0.5, 1.3
_TIGHTNESS = 7.0


def weights_of(notes: Sequence[Struck]) -> Times:
    """Long, loud and low notes tend to fall on the beat."""
    return np.array(
        [
            min(1.0, n.end_s - n.onset_s + 0.2) * n.velocity / 64 * 2 ** (min(24, max(0, 60 - n.pitch)) / 12)
            for n in notes
        ]
    )


def beats_of(notes: Sequence[Struck]) -> Times:
    """The steadiest run of beats through the strongest onsets, by dynamic programming (after Ellis, 2007)."""
    frames = np.rint((np.array([note.onset_s for note in notes]) - notes[0].onset_s) / _FRAME_S).astype(int)
    strength = np.bincount(frames, weights_of(notes), frames[-1] + round(2 * _SLOWEST_S / _FRAME_S))
    strength = ndimage.gaussian_filter1d(np.sqrt(strength), 2.5, mode="constant")
    strength /= np.percentile(strength[frames], 75)
    lags = np.arange(round(_QUICKEST_S / _FRAME_S), round(_SLOWEST_S / _FRAME_S))
    echoes = signal.correlate(strength, strength)[len(strength) - 1 :]
    fits = (echoes[lags] + 0.5 * echoes[2 * lags]) * np.exp(-(np.log2(lags * _FRAME_S / _USUAL_S) ** 2) / 2)
    period = int(lags[fits.argmax()])
    gaps = np.arange(period // 2, 2 * period)
    tolls = _TIGHTNESS * np.log(gaps / period) ** 2
    totals, before = strength.copy(), np.full(len(strength), -1)
    for frame in range(gaps[0], len(strength)):
        usable = gaps[: frame - gaps[0] + 1]
        options = totals[frame - usable] - tolls[: len(usable)]
        if frame > period or options.max() > 0:
            totals[frame] += options.max()
            before[frame] = frame - usable[options.argmax()]
    beats = [len(totals) - period + int(totals[-period:].argmax())]
    while before[beats[-1]] >= 0:
        beats.append(int(before[beats[-1]]))
    edges = [beats[-1] - 2 * period, beats[-1] - period, *reversed(beats)]
    return np.asarray(np.array(edges) * _FRAME_S + notes[0].onset_s)


def bar_of(beats: Times, weights: Times) -> tuple[int, int]:
    """For notes at these beats: three or four to the bar, and the beat on which some bar begins."""
    on_beat = abs(beats - np.rint(beats)) < 0.2
    accents = np.bincount(np.rint(beats[on_beat]).astype(int), weights[on_beat], 8)
    choices = [(count, first) for count in (4, 3) for first in range(count)]
    opening = round(float(beats[0]))

    def fit(count: int, first: int) -> float:
        favour = 1 + (0.08 if count == 4 else 0) + (0.1 if opening % count == first else 0)
        return float(accents[first::count].mean() * favour)

    return max(choices, key=lambda choice: fit(*choice))
