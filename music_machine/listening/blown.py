"""Tells a wind instrument from a piano: it plays one note at a time, and its notes do not die away."""

from itertools import islice
from pathlib import Path
from statistics import median

import numpy as np

from music_machine.audio.loudness import loudness_of
from music_machine.listening.sound_file import PIECE_S, read_sound
from music_machine.listening.spectra import RATE, Floats
from music_machine.listening.transcription import LIKELY, candidates_in
from songs.files import naming
from songs.pitch import frequency_hz

_OPENING_S, _FEWEST_NOTES = 20, 5
_SETTLED_S, _SHORTEST_S, _LONGEST_S, _STEP_S = 0.06, 0.18, 0.5, 0.02
# A piano fades by about 20 dB a second or more, and a wind instrument by 3 or less.
_LEAST_PURITY, _FASTEST_FADING_DB_PER_S = 0.8, 9.0
_LOWEST_HZ, _PARTIAL_WIDTH = 80, 0.06


def sounds_blown(path: Path) -> bool:
    """By its opening. In doubt it is a piano."""
    with naming(path):
        opening = np.concatenate([*islice(read_sound(path, RATE), _OPENING_S // PIECE_S)])
    if len(measures := _measures(opening)) < _FEWEST_NOTES:
        return False
    purity, slope = map(median, zip(*measures, strict=True))
    return bool(purity >= _LEAST_PURITY and slope >= -_FASTEST_FADING_DB_PER_S)


def _measures(sound: Floats) -> list[tuple[float, float]]:
    """The purity and the slope of each longer note, heard as a wind instrument's."""
    measures = []
    for note, chance, cents, _ in candidates_in(np.split(sound, range(RATE, len(sound), RATE)), piano=False):
        end_s = min(note.end_s - _SETTLED_S, note.onset_s + _LONGEST_S, len(sound) / RATE)
        if chance >= LIKELY and end_s - note.onset_s >= _SHORTEST_S:
            held = sound[round((note.onset_s + _SETTLED_S) * RATE) : round(end_s * RATE)]
            hertz = frequency_hz(note.pitch) * 2 ** (cents / 1200)
            measures.append((_purity(held, hertz), _slope_db_per_s(held)))
    return measures


def _purity(held: Floats, hertz: float) -> float:
    """The share of the power that lies in that note's partials."""
    power = np.abs(np.fft.rfft(held * np.hanning(len(held)))) ** 2
    frequencies = np.fft.rfftfreq(len(held), 1 / RATE)
    partials = frequencies / hertz
    in_a_partial = np.abs(partials - np.maximum(1, partials.round())) < _PARTIAL_WIDTH
    return float(power[in_a_partial].sum() / (power[frequencies > _LOWEST_HZ].sum() + 1e-12))


def _slope_db_per_s(held: Floats) -> float:
    levels_db = 20 * np.log10(loudness_of(held, round(_STEP_S * RATE)) + 1e-9)
    return float(np.polyfit(np.arange(len(levels_db)) * _STEP_S, levels_db, 1)[0])
