"""Which keys play a chord: beneath the tune, clear of the mud, and near those of the chord before."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from songs.score import ChordName

LOWEST_BASS = 38
_LOWEST_VOICE, _HIGHEST_VOICE, _USUAL_MIDDLE = 48, 71, 59
_VOICES = 3
_FIFTH = 7
_COST_ABOVE_THE_TUNE, _COST_OF_A_RUB, _COST_OF_STRAYING = 3.0, 6.0, 0.8


@dataclass(frozen=True)
class Voicing:
    bass: int
    other_bass: int
    """For a bass that alternates."""
    voices: tuple[int, ...]
    """From the lowest up."""


def voiced(chord: ChordName, tune: Sequence[int], before: Voicing | None) -> Voicing:
    """`tune` has the pitches that sound over it."""
    root = chord.pitch_classes[0]
    bass = in_the_bass(root if chord.bass is None else chord.bass)
    fifths = [each for each in chord.pitch_classes if (each - root) % 12 in (6, 7, 8)]
    other = in_the_bass(fifths[0]) if fifths and bass % 12 == root else bass
    needed = _telling_notes(chord.pitch_classes)
    keys = [key for key in range(_LOWEST_VOICE, _HIGHEST_VOICE + 1) if key % 12 in needed]
    shapes = [keys[first : first + _VOICES] for first in range(len(keys) - _VOICES + 1)] or [keys]
    above_the_bass = [shape for shape in shapes if shape[0] > max(bass, other)] or shapes
    best = min(above_the_bass, key=lambda shape: _cost(shape, tune, before))
    return Voicing(bass, other, tuple(best))


def in_the_bass(pitch: int) -> int:
    return LOWEST_BASS + (pitch - LOWEST_BASS) % 12


def _telling_notes(pitch_classes: tuple[int, ...]) -> list[int]:
    """A rich chord does without its root, which the bass has, and then without a plain fifth."""
    root = pitch_classes[0]
    kept = list(dict.fromkeys(pitch_classes))
    fifth = (root + _FIFTH) % 12
    for spare in (fifth, root):
        if len(kept) > _VOICES and spare in kept:
            kept.remove(spare)
    return kept if len(kept) <= _VOICES else [*kept[: _VOICES - 1], kept[-1]]


def _cost(shape: list[int], tune: Sequence[int], before: Voicing | None) -> float:
    motion = sum(abs(new - old) for new, old in zip(shape, before.voices, strict=False)) if before else 0
    above = max(0, shape[-1] + 1 - min(tune, default=_HIGHEST_VOICE + 1))
    rubs = sum(upper - lower == 1 or (upper - lower == 2 and lower < 53) for lower, upper in pairwise(shape))
    straying = abs(sum(shape) / len(shape) - _USUAL_MIDDLE)
    return motion + _COST_ABOVE_THE_TUNE * above + _COST_OF_A_RUB * rubs + _COST_OF_STRAYING * straying
