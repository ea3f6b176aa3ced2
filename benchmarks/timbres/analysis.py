"""A recorded note taken apart into partials and bands of noise."""

import numpy as np
from scipy.ndimage import median_filter, uniform_filter1d
from scipy.signal import find_peaks
from scipy.signal.windows import blackmanharris

from music_machine.audio.timbres.sample import RATE
from music_machine.audio.timbres.shapes import BAND_EDGES_HZ

HIGHEST_HZ = 12_000
_LOBE = 3.5
"""Half the width of a partial under the window, in bins."""


def decibels(power):
    return 10 * np.log10(np.maximum(power, 1e-14))


def power_of(sound, over_s):
    return np.maximum(0, uniform_filter1d(np.square(sound, dtype=float), max(1, round(over_s * RATE))))


def from_onset(sound, threshold=0.003):
    power = power_of(sound[:RATE], 0.002)
    return sound[max(0, np.argmax(power > threshold * power.max()) - 16) :]


def _spectrum(sound, length_s):
    """Its magnitudes are a quarter of a hertz apart."""
    part = sound[: round(length_s * RATE)]
    return np.abs(np.fft.rfft(part * np.hanning(2 * len(part))[len(part) :], 4 * RATE))


def string_partials(sound, pitch_hz, count, stiff):
    """The frequencies of the series that fits best. A stiff string's run sharp."""
    spectrum, numbers = np.sqrt(_spectrum(sound, 0.8)), np.arange(1, count + 1)
    usual = 3e-4 * (pitch_hz / 262) ** 1.4 + 1e-4
    stiffness = usual * np.geomspace(0.3, 3, 120) if stiff else np.zeros(1)
    ratios = numbers * np.sqrt((1 + stiffness[:, None] * numbers**2) / (1 + stiffness[:, None]))
    series = (pitch_hz * 2 ** (np.arange(-60, 81) / 1200)[:, None, None] * ratios).reshape(-1, count)
    tried = series[:, : max(2, min(30, round(9000 / pitch_hz)))]
    return series[spectrum[np.minimum(4 * tried, 2 * RATE).astype(int)].sum(axis=1).argmax()]


def strongest_partials(sound, apart_hz, count):
    """For any instrument: the peaks that stand out from what lies around them."""
    level_db = decibels(uniform_filter1d(_spectrum(sound, 0.5) ** 2, 9))
    around_db = np.repeat(median_filter(level_db[::16], max(61, round(apart_hz / 2)) | 1), 16)[
        : len(level_db)
    ]
    peaks = find_peaks(level_db[: 4 * HIGHEST_HZ], height=level_db.max() - 65, distance=4 * apart_hz)[0]
    peaks = peaks[(level_db[peaks] > around_db[peaks] + 9) & (peaks > 4 * 25)]
    return np.sort(peaks[np.argsort(-level_db[peaks])[:count]]) / 4


def levels_db(sound, partials_hz, spacing_hz, moments_s):
    """For each moment, the level of each partial and then of each band of noise."""
    size = round(RATE * np.clip(10 / spacing_hz, 0.03, 0.3))
    window = blackmanharris(size)
    hertz = np.fft.rfftfreq(2 * size, 1 / RATE)
    apart = np.abs(hertz[:, None] - np.append(partials_hz, -1e6)) * size / RATE
    owns = ((apart < _LOBE) & (apart == apart.min(axis=1, keepdims=True)))[:, :-1]
    free = ~owns.any(axis=1)
    in_band = (BAND_EDGES_HZ[:-1] <= hertz[:, None]) & (hertz[:, None] < BAND_EDGES_HZ[1:])
    padded = np.pad(sound, (size // 6, size + round(moments_s[-1] * 1.2 * RATE)))
    rows = []
    for at_s, span_s in zip(moments_s, np.gradient(moments_s), strict=True):
        centres = RATE * (at_s + span_s * np.linspace(-0.5, 0.5, 3 + min(12, int(3 * span_s * RATE / size))))
        starts = np.maximum(0, centres - size // 3).astype(int)
        frames = np.array([padded[start : start + size] for start in starts]) * window
        power = (np.abs(np.fft.rfft(frames, 2 * size)) ** 2).mean(axis=0) / (size * np.sum(window**2))
        noise = np.exp(np.interp(hertz, hertz[free], np.log(power[free] + 1e-20)))
        noise = np.minimum(noise, power)
        row = np.append((power - noise) @ owns, noise @ in_band)
        if span_s * RATE < size / 2:
            # The window blurs an attack, so the sound's own power says how loud it is here.
            half = round(RATE * max(span_s, min(0.02, 1 / spacing_hz)) / 2)
            first = max(0, round(at_s * RATE) - half)
            row *= np.mean(np.square(sound[first : first + 2 * half])) / (row.sum() + 1e-20)
        rows.append(row)
    return decibels(np.array(rows))
