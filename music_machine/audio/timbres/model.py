"""Fipple's own instruments. A note is its string's or pipe's modes, and the noise of hammer or breath.

It is put together from short overlapping frames, so that summing the partials is one product of matrices.
"""

from functools import cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from music_machine.audio.timbres.sample import RATE, Sample, layers_of
from music_machine.audio.timbres.shapes import BAND_EDGES_HZ, Shape, shape_of
from music_machine.instruments.tones import DRUMS, FLUTE, Timbre
from songs.pitch import frequency_hz

Floats = NDArray[np.float32]

_HOP = 64
_LOOP_S = 2
_LOOP_FRAMES = _LOOP_S * RATE // _HOP
_HIGHEST_HZ = 0.45 * RATE
_SOFTER_DB_AN_OCTAVE, _SOFTER_FROM_HZ = 6.0, 350.0
_VIBRATO_HZ = 5.0
_VIBRATO_CENTS = {FLUTE: 7.0, 72: 7.0} | dict.fromkeys((40, 41, 42, 52, 53, 64, 65, 66, 110), 12.0)
_SECTIONS = {44, 48, 49, 50, 51, 52, 61, 89, 91}
"""The programs in which several players share a note."""
_PIANOS, _PIPES = range(4), range(72, 80)


def modelled(timbre: Timbre, pitch: int) -> Sample | None:
    if (shape := shape_of(timbre, pitch)) is None:
        return None
    chance = np.random.default_rng([timbre, pitch])
    root_hz = frequency_hz(pitch)
    if shape.lasts:
        root_hz = max(1.0, round(root_hz))  # Each partial then has whole cycles in the loop.
    hertz = shape.ratios * root_hz
    frames = round(shape.length_s * RATE / _HOP) + (_LOOP_FRAMES if shape.lasts else 0)
    seconds = np.arange(frames + 1, dtype=np.float64) * (_HOP / RATE)
    levels = _levels(shape, seconds)
    partials, noise = levels[:, : len(hertz)] * (hertz < _HIGHEST_HZ), levels[:, len(hertz) :]
    cycles = np.outer(seconds, hertz) + chance.random(len(hertz))
    if shape.lasts:
        partials, cycles = _waver(timbre, shape, seconds, hertz, partials, cycles, chance)
    elif timbre in _PIANOS:
        partials, cycles = _beat(seconds, hertz, partials, cycles, chance)
    centres_hz = np.sqrt(BAND_EDGES_HZ[:-1] * BAND_EDGES_HZ[1:])
    softer_from_hz = 2000.0 if timbre == DRUMS else max(root_hz, _SOFTER_FROM_HZ)
    sound = _sum_of_partials(hertz, partials, cycles, _softening(hertz, softer_from_hz))
    sound += _sum_of_noise(noise, _softening(centres_hz, softer_from_hz), chance)
    sound[:, :16] *= np.linspace(0, 1, 16, dtype=np.float32)
    loop_from = (frames - _LOOP_FRAMES) * _HOP if shape.lasts else None
    return Sample(layers_of(*sound), root_hz, loop_from)


def _levels(shape: Shape, seconds: NDArray[np.float64]) -> Floats:
    place = np.interp(seconds, shape.moments_s, np.arange(len(shape.levels_db)))
    before = np.minimum(place.astype(int), len(shape.levels_db) - 2)
    nepers = (shape.levels_db * np.log(10) / 20).astype(np.float32)
    share = (place - before).astype(np.float32)[:, None]
    levels = np.exp(nepers[before] + share * np.diff(nepers, axis=0)[before])
    if not shape.lasts:
        levels *= np.minimum(1, 5 * (1 - seconds / seconds[-1])).astype(np.float32)[:, None]
    return np.asarray(levels)


def _softening(hertz: NDArray[np.float64], from_hz: float) -> Floats:
    """For the soft layer and the loud: a gentle blow or breath stirs the high modes least."""
    octaves = np.log2(np.maximum(1, hertz / from_hz))
    return np.asarray([10 ** (-_SOFTER_DB_AN_OCTAVE * octaves / 20), np.ones(len(hertz))], np.float32)


def _beat(
    seconds: NDArray[np.float64],
    hertz: NDArray[np.float64],
    levels: Floats,
    cycles: NDArray[np.float64],
    chance: np.random.Generator,
) -> tuple[Floats, NDArray[np.float64]]:
    """A key's strings are a cent or so apart."""
    apart = np.outer(2 * np.pi * seconds, hertz * chance.uniform(2e-4, 9e-4, len(hertz))).astype(np.float32)
    return np.asarray(levels * (1 + 0.25 * np.sin(apart)), np.float32), cycles + 0.04 * np.cos(apart)


def _waver(
    timbre: Timbre,
    shape: Shape,
    seconds: NDArray[np.float64],
    hertz: NDArray[np.float64],
    levels: Floats,
    cycles: NDArray[np.float64],
    chance: np.random.Generator,
) -> tuple[Floats, NDArray[np.float64]]:
    """No breath or bow is quite steady. Vibrato sets in once the note has spoken."""

    def wander(columns: int, below_hz: float) -> Floats:
        """At random, by about 1, and the same each time round the loop."""
        falling = 1 / (1 + (np.fft.rfftfreq(_LOOP_FRAMES, _HOP / RATE) / below_hz) ** 2)[:, None]
        turns = np.exp(2j * np.pi * chance.random((len(falling), columns)))
        path = np.fft.irfft(falling * turns, axis=0)
        path = (path - path.mean(axis=0)) / path.std(axis=0)
        return np.asarray(path[np.arange(len(seconds)) % _LOOP_FRAMES], np.float32)

    depth = _VIBRATO_CENTS.get(timbre, 0.0) * np.clip((seconds - 0.2) / (shape.length_s - 0.2), 0, 1)[:, None]
    swing = 2 * np.pi * _VIBRATO_HZ * seconds[:, None]
    early_s = depth / 1731 * np.sin(swing) / (2 * np.pi * _VIBRATO_HZ) + 4e-5 * wander(1, 2.0)
    if timbre in _SECTIONS:
        unsteady, below_hz = np.minimum(0.4, 0.15 * shape.ratios), 4.0
    else:
        breathiness = 1.0 if timbre in _PIPES else 0.25
        unsteady, below_hz = breathiness * np.minimum(0.3, 0.015 * shape.ratios**1.4), 25.0
    swell = 1 + 0.012 * depth * np.cos(swing) * np.sqrt(np.minimum(shape.ratios, 6)) + 0.02 * wander(1, 3.0)
    levels = (levels * (swell + unsteady * wander(len(hertz), below_hz))).astype(np.float32)
    return levels, cycles + early_s * hertz + unsteady / (2 * np.pi) * wander(len(hertz), below_hz)


def _sum_of_partials(
    hertz: NDArray[np.float64], levels: Floats, cycles: NDArray[np.float64], layers: Floats
) -> Floats:
    angles = (2 * np.pi * (cycles - np.floor(cycles))).astype(np.float32)
    frames = np.hstack([levels * np.cos(angles), levels * np.sin(angles)]).astype(np.float32)
    around = np.arange(-_HOP, _HOP)
    turns = np.outer(hertz, 2 * np.pi * around / RATE)
    waves = np.sqrt(2) * np.vstack([np.cos(turns), -np.sin(turns)]) * (1 - np.abs(around) / _HOP)
    grains = frames @ (np.tile(layers, 2)[:, :, None] * waves).astype(np.float32)
    return np.asarray((grains[:, :-1, _HOP:] + grains[:, 1:, :_HOP]).reshape(2, -1))


def _sum_of_noise(levels: Floats, layers: Floats, chance: np.random.Generator) -> Floats:
    bands = _bands_of_noise()
    places = (np.arange(len(levels) - 1) + chance.integers(len(bands))) % len(bands)
    frames = (levels[:-1, None, :] * layers).astype(np.float32) @ bands[places]
    return np.asarray(frames.transpose(1, 0, 2).reshape(2, -1))


@cache
def _bands_of_noise() -> Floats:
    """By frame, band and sample. Each band has a level of 1, and goes round in half a loop."""
    length = _LOOP_S * RATE // 2
    hertz = np.fft.rfftfreq(length, 1 / RATE)
    spectrum = np.exp(2j * np.pi * np.random.default_rng(0).random(len(hertz)))
    bands = np.empty((length // _HOP, len(BAND_EDGES_HZ) - 1, _HOP), np.float32)
    for place, (low, high) in enumerate(pairwise(BAND_EDGES_HZ)):
        band = np.fft.irfft(spectrum * ((low <= hertz) & (hertz < high)))
        bands[:, place] = (band / band.std()).reshape(-1, _HOP)
    return bands
