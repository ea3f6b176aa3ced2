"""The way from the microphone to a turn: line up, cancel the echo, detect a voice, take turns."""

from collections.abc import Callable

import numpy as np

from manager.dialogue.actions import VoiceBegan
from manager.voice.hearing.detector import FRAME, RATE, VoiceDetector
from manager.voice.hearing.echo import EchoCanceller
from manager.voice.hearing.turns import Frame, Output, Situation, Transcribe, TurnTaker
from music_machine.audio.echo_path import BLOCK, power
from music_machine.audio.intake import Intake
from music_machine.audio.signals import Captured
from music_machine.audio.voices import Samples

# While the teacher speaks, what is this far below all that the microphone hears is left over from the echo.
_RESIDUE = 10 ** (-18 / 10)
# After a dropout the echo is subtracted in the wrong place, and what is left mirrors it. A voice does not.
_MISSED_ECHO = -0.3
_FRAMES_DISTRUSTED = 3
# The teacher falls silent at a voice, so its own echo soon ends too.
_LONGEST_LEAK_S, _LEAKED = 1.1, 0.08


class SpeechListener:
    """Turns the microphone's sound into the beginnings and ends of a learner's turns."""

    def __init__(self, situation: Situation, report: Callable[[Output], None], deaf: bool = False) -> None:
        self.deaf = deaf
        self.turns = TurnTaker(situation)
        self.loudness = 0.0
        self._report = report
        self._intake = Intake()
        self._echo = EchoCanceller()
        self._detector = VoiceDetector()
        self._pending = np.zeros((3, 0), np.float32)
        self._distrusted_frames = 0
        self._began_s = 0.0

    def hear(self, captured: Captured) -> None:
        for at_s, heard, outputs in self._intake.add(captured):
            self._pending = np.concatenate(
                [self._pending, [heard, *self._echo.clean(heard, outputs)]], axis=1
            )
            if self._pending.shape[1] < FRAME:
                continue
            (raw, subtracted, cleaned), self._pending = self._pending[:, :FRAME], self._pending[:, FRAME:]
            chance = self._detector.chance(cleaned)
            if (self._may_be_the_teacher(raw, subtracted, cleaned) or self.deaf) and self.turns.idle:
                chance = 0.0
            self.loudness = power(cleaned) ** 0.5
            end_s = at_s + (BLOCK - self._pending.shape[1]) / RATE
            for output in self.turns.hear(Frame(end_s, cleaned, chance, self._echo.teacher_audible)):
                self._look_for_a_leak(output, end_s)
                self._report(output)

    def _look_for_a_leak(self, output: Output, now_s: float) -> None:
        if isinstance(output, VoiceBegan):
            self._began_s = now_s - 2 * FRAME / RATE
        elif (
            isinstance(output, Transcribe)
            and 0 < now_s - self._began_s < _LONGEST_LEAK_S
            and self._echo.leaked_share(now_s - self._began_s) > _LEAKED
        ):
            self.turns.is_own_voice(output.number)
            self._echo.relearn()

    def _may_be_the_teacher(self, raw: Samples, subtracted: Samples, cleaned: Samples) -> bool:
        echo = raw - subtracted
        missed = echo @ subtracted < _MISSED_ECHO * np.linalg.norm(echo) * np.linalg.norm(subtracted)
        self._distrusted_frames = _FRAMES_DISTRUSTED if missed else max(0, self._distrusted_frames - 1)
        is_residue = power(cleaned) < _RESIDUE * power(raw)
        return self._echo.teacher_audible and (
            is_residue or self._distrusted_frames > 0 or self._echo.learning
        )
