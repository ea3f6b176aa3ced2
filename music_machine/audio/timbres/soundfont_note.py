"""The sound of one held note of a SoundFont, without vibrato or effects."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import map_coordinates

from music_machine.audio.timbres.sample import RATE
from music_machine.audio.timbres.soundfont_file import Layer, Setting, SoundFontFile
from music_machine.instruments.tones import DRUMS, Timbre

Curve = NDArray[np.float64]

_BANK_OF_DRUMS = 128
_KEY_IF_UNPITCHED = _KEY_OF_PLAIN_TIMES = 60
_LOWEST_CUTOFF, _OPEN_CUTOFF, _HERTZ_AT_NO_CENTS = 1500, 13_500, 8.176
_FILTER_BLOCK, _SPLINE_REACH = 320, 8


def held_note(
    font: SoundFontFile, timbre: Timbre, key: int, velocity: int, length_s: int
) -> NDArray[np.float32]:
    """Silence where the font lacks it."""
    bank, program = (_BANK_OF_DRUMS, 0) if timbre == DRUMS else (0, timbre)
    seconds = np.arange(length_s * RATE) / RATE
    sound = np.zeros(len(seconds), np.float32)
    for layer in font.layers(bank, program, key, velocity):
        fixed_key = layer.settings[Setting.FIXED_KEY]
        sound += _sound_of(font, layer, key if fixed_key < 0 else fixed_key, seconds)
    return sound


def _sound_of(font: SoundFontFile, layer: Layer, key: int, seconds: Curve) -> Curve:
    settings = layer.settings
    rise, fall = _envelope(settings, Setting.SWEEP_DELAY, key, seconds)
    sweep = rise * (1 - fall)
    cents = _cents_above_root(layer, key) + settings[Setting.SWEEP_TO_PITCH] * sweep
    sound = _read(*font.wave(layer), steps=2 ** (cents / 1200) * layer.header.rate / RATE)
    cutoffs = settings[Setting.CUTOFF] + settings[Setting.SWEEP_TO_CUTOFF] * sweep[::_FILTER_BLOCK]
    if cutoffs.min() < _OPEN_CUTOFF:
        sound = _filtered(sound, cutoffs, resonance_db=max(0, settings[Setting.RESONANCE]) / 10)
    rise, fall = _envelope(settings, Setting.VOLUME_DELAY, key, seconds)
    decibels = -96 * fall - max(0, settings[Setting.ATTENUATION]) / 10
    in_mono = np.cos(np.pi / 2000 * min(500, abs(settings[Setting.PAN])))
    return np.asarray(sound * rise * 10 ** (decibels / 20) * in_mono)


def _cents_above_root(layer: Layer, key: int) -> int:
    header, settings = layer
    root_key = next(
        each for each in (settings[Setting.ROOT_KEY], header.root_key, _KEY_IF_UNPITCHED) if 0 <= each < 128
    )
    tuning = 100 * settings[Setting.SEMITONES] + settings[Setting.CENTS] + header.cents
    return settings[Setting.CENTS_PER_KEY] * (key - root_key) + tuning


def _envelope(settings: Counter[int], first: int, key: int, seconds: Curve) -> tuple[Curve, Curve]:
    """How far it has risen, and how far it has fallen since, each from 0 to 1."""
    delay, attack, hold, decay, sustain, _, hold_by_key, decay_by_key = (
        settings[first + n] for n in range(8)
    )
    keys_down = _KEY_OF_PLAIN_TIMES - key
    times = np.array([delay, attack, hold + keys_down * hold_by_key, decay + keys_down * decay_by_key])
    delay_s, attack_s, hold_s, decay_s = 2 ** (times.clip(-12_000, 8000) / 1200)
    return (
        ((seconds - delay_s) / attack_s).clip(0, 1),
        ((seconds - delay_s - attack_s - hold_s) / decay_s).clip(0, min(1, max(0, sustain / 1000))),
    )


def _read(wave: NDArray[np.float32], loop: range, steps: Curve) -> Curve:
    """The loop is gone round between samples. Rounded to whole ones, a short loop would be out of tune."""
    places = np.cumsum(steps) - steps[0]
    if loop:
        wave = np.append(wave[: loop.stop], np.resize(wave[loop.start : loop.stop], 2 * _SPLINE_REACH))
        start = loop.start + _SPLINE_REACH
        places = np.minimum(places, start + (places - start) % len(loop))
    return np.asarray(map_coordinates(np.append(wave, 0), [places], float))


def _filtered(sound: Curve, cutoffs: Curve, resonance_db: float) -> Curve:
    """By a low-pass of two poles, which has a cutoff in cents for each block."""
    from scipy.signal import lfilter

    hertz = np.minimum(0.45 * RATE, _HERTZ_AT_NO_CENTS * 2 ** (cutoffs.clip(_LOWEST_CUTOFF) / 1200))
    angles, quality = 2 * np.pi * hertz / RATE, 10 ** ((resonance_db - 3) / 20)
    blocks, state = [], np.zeros(2)
    for block, cosine, damping in zip(
        sound.reshape(-1, _FILTER_BLOCK), np.cos(angles), np.sin(angles) / (2 * quality), strict=True
    ):
        zeros, poles = np.array([0.5, 1, 0.5]) * (1 - cosine), [1 + damping, -2 * cosine, 1 - damping]
        filtered, state = lfilter(zeros, poles, block, zi=state)
        blocks.append(filtered)
    return np.asarray(np.concatenate(blocks) * 10 ** (-resonance_db / 40))
