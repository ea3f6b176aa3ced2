"""Speech with no sound: the text is shown at once, and lasts as long as it takes to read."""

import math
from typing import Protocol

from manager.dialogue.actions import Said, SpeechEnded


class SpeechOutput(Protocol):
    """Whatever brings the teacher's words to the learner.

    Carries out `Say`, `HoldSpeech` and `CutOff`. `advance` gives their answers.
    """

    @property
    def deadline_s(self) -> float: ...
    def say(self, text: str, now_s: float) -> None: ...
    def hold(self, held: bool, now_s: float) -> None: ...
    def cut_off(self, now_s: float) -> None: ...
    def advance(self, now_s: float) -> list[Said | SpeechEnded]: ...


class TextOnlySpeech:
    """A `SpeechOutput` with no sound, in which words last as long as they take to read."""

    def __init__(self, characters_per_s: float = math.inf) -> None:
        self.deadline_s = math.inf
        self._characters_per_s = characters_per_s
        self._shown: list[str] = []

    def say(self, text: str, now_s: float) -> None:
        begins_s = now_s if self.deadline_s == math.inf else self.deadline_s
        self.deadline_s = begins_s + len(text) / self._characters_per_s
        self._shown.append(text)

    def hold(self, held: bool, now_s: float) -> None:
        """Text that is shown gets in nobody's way."""

    def cut_off(self, now_s: float) -> None:
        self.deadline_s = now_s

    def advance(self, now_s: float) -> list[Said | SpeechEnded]:
        answers: list[Said | SpeechEnded] = [Said(" ".join(self._shown))] if self._shown else []
        self._shown = []
        if self.deadline_s <= now_s:
            self.deadline_s = math.inf
            answers.append(SpeechEnded())
        return answers
