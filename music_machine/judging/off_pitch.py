"""Notices from the first steps of a tune that a pipe is built a semitone low or high."""

from collections.abc import Sequence
from itertools import groupby, pairwise

_FEWEST_STEPS, _MOST_STEPS, _LEAST_SHARE = 3, 12, 0.7

Step = tuple[int, int]


class OffPitch:
    """A baroque recorder is at 415 Hz. One wrong note looks the same, so it takes several steps to tell."""

    def __init__(self, written: Sequence[int]) -> None:
        self._written = _steps(written)
        self._heard: list[int] = []

    def semitones_after(self, pitch: int, so_far: int) -> int:
        """Given each note as it would be written at 440 Hz, and what has been allowed for until now."""
        if len(self._heard) > _MOST_STEPS or self._heard[-1:] == [pitch]:
            return so_far
        self._heard.append(pitch)
        fitting = {by: len(_steps([p - by for p in self._heard]) & self._written) for by in (0, -1, 1)}
        best = max(fitting, key=lambda by: fitting[by])
        needed = max(2, min(_FEWEST_STEPS, len(self._written)), _LEAST_SHARE * len(_steps(self._heard)))
        return best if fitting[best] >= max(needed, 3 * fitting[so_far]) else so_far


def _steps(pitches: Sequence[int]) -> set[Step]:
    return set(pairwise(name for name, _ in groupby(pitch % 12 for pitch in pitches)))
