"""When a turn begins and when it ends. Frames, transcripts and the talk button go in; it does no I/O."""

import math
from collections import deque
from dataclasses import dataclass
from itertools import count
from typing import Literal, get_args

from manager.comfort.discomfort import is_discomfort
from manager.dialogue.actions import Draft, VoiceBegan, VoiceDismissed
from manager.voice.hearing import words
from manager.voice.hearing.detector import FRAME_S
from manager.voice.hearing.intonation import ends_level
from manager.voice.hearing.patience import PATIENCE_S, ending
from manager.voice.hearing.priming import Priming
from manager.voice.hearing.transcriber import Transcript
from manager.voice.hearing.utterance import Frame, Utterance
from music_machine.audio.voices import Samples

Addressing = Literal["any", "name", "push", "off"]
ADDRESSINGS: tuple[Addressing, ...] = get_args(Addressing)

_FEWEST_VOICED_FRAMES = 2
_FRAMES_BEFORE = 14
# The detector takes a moment to grow sure of a voice that it has suspected.
_SHORTEST_UTTERANCE_S = 0.25
_PAUSES_MAY_GROW = 1.3
_DISMISS_AFTER_S = 0.35
_LONGEST_TURN_S = 25.0
# A late "please" belongs to the turn before it, and must not undo what it began.
_COURTESY_WITHIN_S = 1.0


@dataclass(frozen=True)
class Situation:
    addressing: Addressing = "any"
    name: str = "Fipple"
    titles: tuple[str, ...] = ()
    song: str = ""
    practising: bool = False
    teacher_said: str = ""
    frees_gloves: bool = True
    being_felt: bool = False
    """The gloves move the fingers, with no take."""

    @property
    def may_hurt(self) -> bool:
        return self.practising or self.being_felt


@dataclass(frozen=True)
class Transcribe:
    number: int
    speech: Samples
    priming: Priming


@dataclass(frozen=True)
class Turn:
    text: str
    speech: Samples
    last_word_s: float


Output = VoiceBegan | VoiceDismissed | Draft | Turn | Transcribe


class TurnTaker:
    """Decides when a learner's turn begins and ends, and whether it was meant for the teacher.

    A transcript is asked for at every gap in the voice, so that it is ready before the turn is over.
    """

    def __init__(self, situation: Situation) -> None:
        self.situation = situation
        self._recent: deque[Frame] = deque(maxlen=_FRAMES_BEFORE)
        self._utterance: Utterance | None = None
        self._numbers = count()
        self._own_voice = -1
        self._button_down = False
        self._now_s = 0.0
        self._last_word_s = -math.inf

    @property
    def idle(self) -> bool:
        return self._utterance is None

    def press(self, down: bool) -> None:
        self._button_down = down

    def hear(self, frame: Frame) -> list[Output]:
        self._now_s = frame.end_s
        pushed = self._button_down and self.situation.addressing in ("push", "name")
        if not (utterance := self._utterance):
            self._recent.append(frame)
            return self._begin(pushed)
        utterance.pushed |= pushed
        voiced = pushed if utterance.pushed else utterance.goes_on_in(frame)
        too_long = len(utterance.frames) * FRAME_S >= _LONGEST_TURN_S
        if not too_long:
            utterance.frames.append(frame)
            if voiced:
                utterance.longest_pause_s = max(utterance.longest_pause_s, self._quiet_s(utterance))
                utterance.voiced_until_s, utterance.awaited, utterance.text = frame.end_s, None, None
        pauses = not voiced and frame.end_s - utterance.began_s >= _SHORTEST_UTTERANCE_S
        if utterance.awaited is None and (too_long or pauses):
            return [self._ask(utterance)]
        return self._end_if_due(utterance)

    def is_own_voice(self, number: int) -> None:
        """That transcript will be of the teacher's echo."""
        self._own_voice = number

    def transcribed(self, number: int, transcript: Transcript) -> list[Output]:
        utterance = self._utterance
        if not utterance or number not in utterance.asked:
            return []
        text = utterance.words_so_far(number, transcript)
        if number != utterance.awaited:
            return []
        utterance.text = self._meant_for_teacher(utterance, text) or utterance.draft
        utterance.patience_s = self._patience_s(utterance, utterance.text, transcript.log_chance)
        is_new, utterance.draft = utterance.text != utterance.draft, utterance.text
        drafts = [Draft(utterance.text)] if is_new else []
        return [*drafts, *self._end_if_due(utterance)]

    def _begin(self, pushed: bool) -> list[Output]:
        situation, now_s = self.situation, self._now_s
        if not (pushed or (self._recent[-1].may_begin_a_turn and situation.addressing in ("any", "name"))):
            return []
        self._utterance = Utterance(list(self._recent), now_s, now_s, situation.practising, pushed)
        self._recent.clear()
        return [VoiceBegan(pushed or situation.addressing == "any", situation.frees_gloves)]

    def _ask(self, utterance: Utterance) -> Transcribe:
        situation, number = self.situation, next(self._numbers)
        speech = utterance.await_transcript(number, situation.name)
        priming = Priming(
            situation.name, situation.song, situation.titles, situation.may_hurt, utterance.settled
        )
        return Transcribe(number, speech, priming)

    def _meant_for_teacher(self, utterance: Utterance, text: str) -> str:
        situation = self.situation
        voiced = utterance.voiced_frames()
        if not text or len(voiced) < _FEWEST_VOICED_FRAMES:
            return ""
        if utterance.pushed:
            return text
        if words.is_courtesy(text) and utterance.began_s - self._last_word_s < _COURTESY_WITHIN_S:
            return ""
        within_echo = all(frame.teacher_audible for frame in voiced)
        made_up = within_echo and words.could_not_fit(text, len(voiced) * FRAME_S)
        if (made_up or utterance.awaited == self._own_voice) and not words.is_distress(text):
            return ""
        if within_echo and words.is_echo(text, situation.teacher_said):
            return ""
        if is_discomfort(text):
            return words.without_count(text) if utterance.in_take or situation.practising else text
        if voiced[0].teacher_audible and words.is_grunt(text, situation.name):
            return ""
        if situation.addressing == "name":
            in_distress = situation.may_hurt and words.is_distress(text)
            return text if words.names(text, situation.name) or in_distress else ""
        in_take = utterance.in_take or situation.practising
        if in_take and words.is_counting(text, situation.name):
            return ""
        return words.without_count(text) if in_take else text

    def _end_if_due(self, utterance: Utterance) -> list[Output]:
        if utterance.text is None or self._quiet_s(utterance) < utterance.patience_s:
            return []
        self._utterance = None
        self._recent.extend(
            frame for frame in utterance.frames[-_FRAMES_BEFORE:] if frame.end_s > utterance.voiced_until_s
        )
        if not utterance.text:
            return [VoiceDismissed()]
        self._last_word_s = utterance.voiced_until_s
        return [Turn(utterance.text, utterance.speech(), utterance.voiced_until_s)]

    def _patience_s(self, utterance: Utterance, text: str, log_chance: float) -> float:
        if utterance.pushed:
            return 0.0
        if not text:
            # The name may be yet to come.
            return PATIENCE_S["level"] if self.situation.addressing == "name" else _DISMISS_AFTER_S
        situation = self.situation
        kind = ending(
            text, situation.name, situation.teacher_said, ends_level(utterance.speech()), log_chance
        )
        # Whoever has paused once in this turn may pause for as long again.
        own_pace_s = min(_PAUSES_MAY_GROW * utterance.longest_pause_s, PATIENCE_S["level"])
        return max(PATIENCE_S[kind], own_pace_s)

    def _quiet_s(self, utterance: Utterance) -> float:
        return self._now_s - utterance.voiced_until_s
