"""What the robot's face shows, on the stage and on a physical robot alike."""

import math
from typing import Literal, get_args

import numpy as np

from music_machine.audio.loudness import loudness_of
from music_machine.audio.voices import Samples

Mood = Literal["idle", "listening", "thinking", "speaking", "watching", "pleased"]
MOODS: tuple[Mood, ...] = get_args(Mood)

LIP_STEP_S = 0.02
_SHUT_BELOW = 0.01
_WIDE_OPEN_AT = 0.25


class Lips:
    """How far the mouth is open at any moment, from the speech that sounds then. Any thread may look."""

    def __init__(self) -> None:
        self._clips: tuple[tuple[float, Samples], ...] = ()

    @property
    def still_from_s(self) -> float:
        return max((_end_s(*clip) for clip in self._clips), default=-math.inf)

    def follow(self, start_s: float, samples: Samples, rate: int, now_s: float) -> None:
        loudness = loudness_of(samples, round(LIP_STEP_S * rate))
        openings = np.clip((loudness - _SHUT_BELOW) / _WIDE_OPEN_AT, 0, 1) ** 0.7
        self._clips = (*(clip for clip in self._clips if _end_s(*clip) > now_s), (start_s, openings))

    def shut(self) -> None:
        self._clips = ()

    def opening(self, now_s: float) -> float:
        for start_s, openings in self._clips:
            if 0 <= (step := (now_s - start_s) / LIP_STEP_S) < len(openings):
                return float(openings[int(step)])
        return 0.0


def _end_s(start_s: float, openings: Samples) -> float:
    return start_s + len(openings) * LIP_STEP_S
