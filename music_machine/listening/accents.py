"""The ways in which a chord of a performance stands out, as those on the strong beats tend to."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from music_machine.listening.rhythm_decoding import Floats
from music_machine.whole_take.recording import Struck

_NEIGHBOURS, _HARMONY_FADES_S, _CHORDS_IN_A_HARMONY = 9, 0.8, 8


class Accents(NamedTuple):
    """Each is about as many standard deviations from the chord's neighbours."""

    length: Floats
    depth: Floats
    size: Floats
    loudness: Floats
    new_harmony: Floats

    @property
    def overall(self) -> Floats:
        weighed = 0.5 * (self.length + self.depth) + 0.3 * (self.size + self.loudness + self.new_harmony)
        return np.asarray(weighed.clip(-2, 2))


def accents_of(chords: Sequence[Sequence[Struck]]) -> Accents:
    sizes = np.array([min(len(chord), 3) for chord in chords], float)
    lowest = np.array([min(note.pitch for note in chord) for chord in chords], float)
    has_a_bass = np.mean(sizes > 1) > 0.1 or np.ptp(lowest) > 24
    return Accents(
        _standing_out(np.log([max(0.05, *(n.end_s - n.onset_s for n in chord)) for chord in chords]), 0.3),
        _standing_out(-lowest if has_a_bass else np.zeros(len(chords)), 3.0),
        _standing_out(sizes, 0.5),
        _standing_out(np.array([max(note.velocity for note in chord) for chord in chords], float), 8.0),
        _standing_out(_harmony_changes(chords), 0.1),
    )


def _standing_out(values: Floats, least_spread: float) -> Floats:
    """Differences well under `least_spread` mean nothing."""
    differences = values - ndimage.uniform_filter1d(values, _NEIGHBOURS, mode="reflect")
    return np.asarray(differences / max(least_spread, float(differences.std()))).clip(-2.5, 2.5)


def _harmony_changes(chords: Sequence[Sequence[Struck]]) -> Floats:
    """How unlike the pitch classes from each chord on are to those before it."""
    onsets_s, classes = np.array([chord[0].onset_s for chord in chords]), np.zeros((len(chords), 12))
    for row, chord in zip(classes, chords, strict=True):
        row[[note.pitch % 12 for note in chord]] = 1
    before, after = np.zeros_like(classes), classes.copy()
    for apart in range(1, min(_CHORDS_IN_A_HARMONY, len(chords))):
        weights = np.exp((onsets_s[:-apart] - onsets_s[apart:]) / _HARMONY_FADES_S)[:, None]
        before[apart:] += weights * classes[:-apart]
        after[:-apart] += weights * classes[apart:]
    sizes = np.linalg.norm(before, axis=1) * np.linalg.norm(after, axis=1)
    return np.asarray(1 - (before * after).sum(axis=1) / (sizes + 1e-9))
