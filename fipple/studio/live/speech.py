"""The teacher's voice in a browser. Words are shown at once, and calls wait until they have been said."""

import math
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future

from fipple.studio.outbox import Outbox
from manager.dialogue.actions import Said, SpeechEnded
from manager.script.show import sentences_of
from manager.voice.speaking.clip import pause_after_s
from manager.voice.speaking.pace import at_speed
from manager.voice.speaking.speaker import Synthesised

_LEAD_S, _LOOKS_EVERY_S = 0.1, 0.03
_PATIENCE_S = 6.0


class BrowserSpeech:
    """The `SpeechOutput` that sends the teacher's words and voice to a browser.

    A voice that is slow, busy or missing is done without.
    """

    def __init__(
        self, outbox: Outbox, voice: Callable[[str], Future[Synthesised | None]], aloud: bool
    ) -> None:
        self.aloud = aloud
        self.speed = 1.0
        self.deadline_s = math.inf
        self._outbox = outbox
        self._voice = voice
        self._shown: list[str] = []
        self._coming: deque[tuple[str, Future[Synthesised | None]]] = deque()
        self._quiet_s = self._waiting_since_s = 0.0

    def say(self, text: str, now_s: float) -> None:
        self._shown.append(text)
        self.deadline_s = now_s
        if self.aloud:
            self._waiting_since_s = self._waiting_since_s if self._coming else now_s
            self._coming += ((sentence, self._voice(sentence)) for sentence in sentences_of(text))

    def hold(self, held: bool, now_s: float) -> None:
        """The learner presses a button to talk, which cuts the teacher off."""

    def cut_off(self, now_s: float) -> None:
        self._give_up()
        self._quiet_s = self.deadline_s = now_s
        self._outbox.send("silence", channel="speech")

    def advance(self, now_s: float) -> list[Said | SpeechEnded]:
        answers: list[Said | SpeechEnded] = [Said(" ".join(self._shown))] if self._shown else []
        self._shown = []
        while self._coming and self._coming[0][1].done():
            sentence, made = self._coming.popleft()
            self._waiting_since_s = now_s
            if not made.exception() and (clip := made.result()) and len(clip.samples):
                at_s = max(now_s + _LEAD_S, self._quiet_s)
                samples = at_speed(clip.samples, clip.rate, self.speed)
                self._outbox.sound("speech", at_s, samples, clip.rate)
                self._quiet_s = at_s + len(samples) / clip.rate + pause_after_s(sentence)
        if not self.aloud or now_s > self._waiting_since_s + _PATIENCE_S:
            self._give_up()
        if self._coming:
            self.deadline_s = now_s + _LOOKS_EVERY_S
        elif self.aloud and now_s < self._quiet_s:
            self.deadline_s = self._quiet_s
        elif self.deadline_s < math.inf:
            self.deadline_s = math.inf
            answers.append(SpeechEnded())
        return answers

    def _give_up(self) -> None:
        while self._coming:
            self._coming.pop()[1].cancel()
