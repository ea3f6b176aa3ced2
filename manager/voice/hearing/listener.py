"""The way from the microphone to a turn: line up, cancel the echo, detect a voice, take turns."""

from collections.abc import Callable

import numpy as np

from manager.voice.hearing.detector import FRAME, RATE, VoiceDetector
from manager.voice.hearing.echo import BLOCK, EchoCanceller, power
from manager.voice.hearing.intake import Intake
from manager.voice.hearing.turns import Frame, Output, Situation, TurnTaker
from music_machine.audio.signals import Captured

# While the teacher speaks, what is this far below all that the microphone hears is left over from the echo.
_RESIDUE = 10 ** (-18 / 10)


class Listener:
    def __init__(self, situation: Situation, report: Callable[[Output], None], deaf: bool = False) -> None:
        self.deaf = deaf
        self.turns = TurnTaker(situation)
        self.loudness = 0.0
        self._report = report
        self._intake = Intake()
        self._echo = EchoCanceller()
        self._detector = VoiceDetector()
        self._pending = np.zeros((2, 0), np.float32)

    def hear(self, captured: Captured) -> None:
        for at_s, heard, outputs in self._intake.add(captured):
            self._pending = np.concatenate([self._pending, [heard, self._echo.clean(heard, outputs)]], axis=1)
            if self._pending.shape[1] < FRAME:
                continue
            (raw, cleaned), self._pending = self._pending[:, :FRAME], self._pending[:, FRAME:]
            chance = self._detector.chance(cleaned)
            is_residue = self._echo.teacher_audible and power(cleaned) < _RESIDUE * power(raw)
            if self.turns.idle and (self.deaf or is_residue or self._echo.learning):
                chance = 0.0
            self.loudness = power(cleaned) ** 0.5
            end_s = at_s + (BLOCK - self._pending.shape[1]) / RATE
            for output in self.turns.hear(Frame(end_s, cleaned, chance, self._echo.teacher_audible)):
                self._report(output)
