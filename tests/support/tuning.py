"""Real notes as the tuner's page would send them, and what it reads."""

import csv
import math

import numpy as np

from music_machine.listening.spectra import RATE
from music_machine.listening.tuner import frequency_of
from tests.support.listening import sound_of

WINDOW_S, EVERY_S = 0.35, 0.15


def pitch_of(hertz):
    return 69 + 12 * math.log2(hertz / 440)


def real_notes(folder):
    """Each row of its table with the note's sound, which begins at its attack."""
    with (folder / "notes.csv").open() as table:
        for row in csv.DictReader(table):
            sound = sound_of(folder / row["file"])
            yield row, sound[np.argmax(abs(sound) > 0.1 * abs(sound).max()) :]


def readings(sound):
    """In semitones, or None, for each window."""
    size = round(WINDOW_S * RATE)
    starts = range(0, max(1, len(sound) - size), round(EVERY_S * RATE))
    found = (frequency_of(sound[start : start + size]) for start in starts)
    return [hertz and pitch_of(hertz) for hertz in found]
