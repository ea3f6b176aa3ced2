"""The way from the microphone to a turn: line up, cancel the echo, detect a voice, take turns."""

from collections.abc import Callable

import numpy as np

from manager.dialogue.actions import VoiceBegan
from manager.voice.hearing.detector import FRAME, RATE
from manager.voice.hearing.echo import EchoCanceller
from manager.voice.hearing.onset import OnsetFinder, Stages
from manager.voice.hearing.turns import Output, Situation, Transcribe, TurnTaker
from manager.voice.hearing.utterance import Frame
from music_machine.audio.echo_path import BLOCK, power
from music_machine.audio.intake import Intake
from music_machine.audio.signals import Captured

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
        self._onsets = OnsetFinder()
        self._pending = np.zeros((3, 0), np.float32)
        self._began_s = 0.0

    def hear(self, captured: Captured) -> None:
        for at_s, heard, outputs in self._intake.add(captured):
            self._pending = np.concatenate(
                [self._pending, [heard, *self._echo.clean(heard, outputs)]], axis=1
            )
            if self._pending.shape[1] < FRAME:
                continue
            sound, self._pending = Stages(*self._pending[:, :FRAME]), self._pending[:, FRAME:]
            audible = self._echo.teacher_audible
            chance, may_begin = self._onsets.judge(sound, audible)
            may_begin &= not (self.deaf or self._echo.learning)
            self.loudness = power(sound.cleaned) ** 0.5
            end_s = at_s + (BLOCK - self._pending.shape[1]) / RATE
            for output in self.turns.hear(Frame(end_s, sound.cleaned, chance, may_begin, audible)):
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
