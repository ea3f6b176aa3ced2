"""Whether a voice has begun, in a room where music and the teacher's echo also sound."""

from collections import deque
from typing import NamedTuple

import numpy as np

from manager.voice.hearing.detector import FRAME, VoiceDetector
from music_machine.audio.echo_path import power
from music_machine.audio.voices import Samples

_SURE, _SURE_OVER_THE_TEACHER, _POSSIBLE = 0.5, 0.7, 0.12
# While the teacher speaks, what is this far below all that the microphone hears is left over from the echo.
_RESIDUE = 10 ** (-18 / 10)
# After a dropout the echo is subtracted in the wrong place, and what is left mirrors it. A voice does not.
_MISSED_ECHO = -0.3
_FRAMES_DISTRUSTED = 3
_ABOVE_THE_ECHO, _ABOVE_THE_BACKGROUND = 10 ** (8 / 10), 10 ** (14 / 10)
_LEAST_SHARE_OF_WHAT_IS_LEFT = 0.33
# A room rings on for longer than the canceller can follow.
_RINGING_AFTER_A_FRAME = 0.55
_FRAMES_OF_BACKGROUND, _FRAMES_OF_ONSET = 40, 5
_TAPER, _ABOVE_RUMBLE = np.hanning(FRAME), slice(3, None)


class Stages(NamedTuple):
    """One frame of the microphone's sound, at each stage of the echo canceller."""

    raw: Samples
    subtracted: Samples
    cleaned: Samples


class Verdict(NamedTuple):
    voice_chance: float
    may_begin_a_turn: bool


class OnsetFinder:
    """Finds a voice in two ways: the detector is sure, or it suspects a sound that stands out.

    The detector hears both stages of the canceller, since each misleads it. The first leaves a trace of the
    teacher. The second swallows a voice's first moments, and chops an instrument into seeming syllables.
    """

    def __init__(self) -> None:
        self._on_subtracted, self._on_cleaned = VoiceDetector(), VoiceDetector()
        self._powers = deque([0.0] * _FRAMES_OF_BACKGROUND, _FRAMES_OF_BACKGROUND + _FRAMES_OF_ONSET)
        self._ringing = np.zeros(FRAME // 2 + 1)[_ABOVE_RUMBLE]
        self._distrusted_frames = 0

    def judge(self, sound: Stages, teacher_audible: bool) -> Verdict:
        raw, subtracted, cleaned = sound
        suspicion = self._on_subtracted.chance(subtracted)
        chance = min(suspicion, self._on_cleaned.chance(cleaned))
        echo = raw - subtracted
        missed = echo @ subtracted < _MISSED_ECHO * np.linalg.norm(echo) * np.linalg.norm(subtracted)
        self._distrusted_frames = _FRAMES_DISTRUSTED if missed else max(0, self._distrusted_frames - 1)
        if self._stands_out(raw, subtracted, echo) and suspicion > _POSSIBLE:
            return Verdict(chance, True)
        if not teacher_audible:
            return Verdict(chance, chance > _SURE)
        may_be_the_teacher = self._distrusted_frames > 0 or power(cleaned) < _RESIDUE * power(raw)
        return Verdict(chance, chance > _SURE_OVER_THE_TEACHER and not may_be_the_teacher)

    def _stands_out(self, *sounds: Samples) -> bool:
        """Only pitches that are louder than the echo count, so an echo that was missed never does."""
        heard, left, echo = abs(np.fft.rfft(np.stack(sounds) * _TAPER)[:, _ABOVE_RUMBLE]) ** 2
        self._ringing = np.maximum(echo, _RINGING_AFTER_A_FRAME * self._ringing)
        new = float(left[heard > _ABOVE_THE_ECHO * self._ringing].sum())
        background = sorted(list(self._powers)[:_FRAMES_OF_BACKGROUND])[round(0.88 * _FRAMES_OF_BACKGROUND)]
        self._powers.append(new)
        return new > max(_ABOVE_THE_BACKGROUND * background, _LEAST_SHARE_OF_WHAT_IS_LEFT * float(left.sum()))
