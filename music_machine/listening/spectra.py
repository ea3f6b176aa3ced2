"""What the networks see: for each pitch, the level at its partials and how that level has just risen.

Every window ends at the frame's own time, so a frame needs no sound from its future."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import fft

from music_machine.audio.echo_path import RATE as RATE
from songs.pitch import frequency_hz

Floats = NDArray[np.float32]

_BINS_PER_SEMITONE = 3
_LOWEST_BIN_PITCH, _HIGHEST_BIN_PITCH = 20, 119
_BINS = (_HIGHEST_BIN_PITCH - _LOWEST_BIN_PITCH) * _BINS_PER_SEMITONE
_RANGE_DB, _QUIETEST_PEAK_DB = 70.0, -75.0
_PEAK_FRAMES, _RISE_FRAMES, _NOISE_FRAMES = 25, 2, 50
_NOISE_BINS = slice(*((pitch - _LOWEST_BIN_PITCH) * _BINS_PER_SEMITONE for pitch in (60, 96)))


@dataclass(frozen=True)
class Layout:
    """The frames, pitches and partials that one network was trained on."""

    name: str
    hop: int
    windows: tuple[int, int, int]
    pitches: range
    ratios: tuple[float, ...]
    """Partials, and the places where those of a lower note or of a neighbour would lie."""
    quick_frames: int
    """How long after an onset the network first says so. After `sure_frames` it has a second word."""
    sure_frames: int

    @property
    def hop_s(self) -> float:
        return self.hop / RATE

    @property
    def features(self) -> int:
        return len(self.ratios) * (2 * _BINS_PER_SEMITONE + 3)


_SEMITONE = 2 ** (1 / 12)
_OTHERS = (1 / 3, 1 / 2, 2 / 3, 1 / _SEMITONE, _SEMITONE, 3 / 2, 5 / 2)
PIANO = Layout("piano", 320, (2048, 1024, 512), range(21, 109), (*_OTHERS, *range(1, 10)), 4, 11)
WIND = Layout("wind", 160, (1024, 512, 256), range(57, 101), (*_OTHERS, *range(1, 6)), 3, 13)


class Spectra:
    """Turns sound into the frames that a network reads.

    Takes sound in pieces of any length. The frames do not depend on how it was cut.
    """

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._tapers = [_taper(size) for size in layout.windows]
        self.tune(0.0)
        semitones = np.array(layout.pitches)[:, None] + 12 * np.log2(layout.ratios) - _LOWEST_BIN_PITCH
        centres = np.rint(semitones * _BINS_PER_SEMITONE).astype(int)
        around = centres[:, :, None] + np.array([-1, 0, 1])
        self._around = np.where((around >= 0) & (around < _BINS), around, _BINS).reshape(len(centres), -1)
        self._centres = self._around[:, 1::3]
        self.forget()

    def tune(self, cents: float) -> None:
        """From now on, an instrument that lies so far above A = 440 Hz looks in tune."""
        self.cents = cents
        self._banks = [_filter_bank(size, cents) for size in self._layout.windows]

    def forget(self) -> None:
        self._sound = np.zeros(self._layout.windows[0] - self._layout.hop, np.float32)
        self._levels = np.full((_RISE_FRAMES, 3, _BINS + 1), -200, np.float32)
        self._peaks = np.full(_PEAK_FRAMES - 1, _QUIETEST_PEAK_DB, np.float32)
        self._noises = np.full(_NOISE_FRAMES - 1, -200, np.float32)

    def hear(self, sound: Floats) -> tuple[Floats, Floats, Floats]:
        """Features by frame and pitch, the level in dB that each frame is relative to, and the noise's level.

        Frame n ends at sample (n + 1) × hop."""
        layout = self._layout
        self._sound = np.concatenate([self._sound, sound])
        if len(self._sound) < layout.windows[0]:
            none = np.zeros(0, np.float32)
            return np.zeros((0, len(layout.pitches), layout.features), np.float32), none, none
        frames = sliding_window_view(self._sound, layout.windows[0])[:: layout.hop]
        self._sound = self._sound[len(frames) * layout.hop :]
        fresh = self._decibels(frames)
        levels = np.concatenate([self._levels, fresh])
        peaks = np.concatenate([self._peaks, fresh[:, 1].max(axis=1)])
        self._levels, self._peaks = levels[-_RISE_FRAMES:], peaks[1 - _PEAK_FRAMES :]
        peak = np.maximum(sliding_window_view(peaks, _PEAK_FRAMES).max(axis=1), _QUIETEST_PEAK_DB)
        floor = (peak - _RANGE_DB)[:, None, None]
        now, before = np.maximum(fresh - floor, 0), np.maximum(levels[:-_RISE_FRAMES] - floor, 0)
        level, rise = now / 20 - 1.5, (now - before) / 10
        planes = [plane.take(self._around, axis=1) for plane in (level[:, 0], rise[:, 0])]
        planes += [
            _widened(plane).take(self._centres, axis=1) for plane in (level[:, 1], rise[:, 1], rise[:, 2])
        ]
        return np.concatenate(planes, axis=2), peak, self._noise_under(fresh)

    def _noise_under(self, levels: Floats) -> Floats:
        """What lies between the partials, at its lowest of late: an attack raises it only briefly."""
        noises = np.concatenate([self._noises, np.median(levels[:, 0, _NOISE_BINS], axis=1)])
        self._noises = noises[1 - _NOISE_FRAMES :]
        return np.asarray(sliding_window_view(noises, _NOISE_FRAMES).min(axis=1))

    def _decibels(self, frames: Floats) -> Floats:
        powers = np.zeros((len(frames), 3, _BINS + 1), np.float32)
        for index, (taper, bank) in enumerate(zip(self._tapers, self._banks, strict=True)):
            spectrum = fft.rfft(frames[:, -len(taper) :] * taper, 2 * len(taper))
            powers[:, index, :_BINS] = (spectrum.real**2 + spectrum.imag**2).astype(np.float32) @ bank
        return np.asarray(10 * np.log10(powers + np.float32(1e-20)))


def _widened(plane: Floats) -> Floats:
    wide = plane.copy()
    wide[:, 1:-2] = np.maximum(plane[:, 1:-2], np.maximum(plane[:, :-3], plane[:, 2:-1]))
    return wide


def _taper(size: int) -> Floats:
    """Leans towards its end, so that a new note shows early."""
    fall = size // 4
    rise = size - fall
    taper = np.concatenate([np.hanning(2 * rise)[:rise], np.hanning(2 * fall)[fall:]])
    return np.asarray(2 * taper / taper.sum(), np.float32)


def _filter_bank(size: int, cents: float) -> Floats:
    lines = np.fft.rfftfreq(2 * size, 1 / RATE)
    centres = np.array([frequency_hz(_LOWEST_BIN_PITCH + step / _BINS_PER_SEMITONE) for step in range(_BINS)])
    centres *= _SEMITONE ** (cents / 100)
    widths = np.maximum(centres * (_SEMITONE ** (1 / _BINS_PER_SEMITONE) - 1), lines[1])
    bank: Floats = np.maximum(0, 1 - abs(lines[:, None] - centres) / widths).astype(np.float32)
    return bank
