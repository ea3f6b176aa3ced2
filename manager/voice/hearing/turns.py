"""When a turn begins and when it ends. Frames, transcripts and the talk button go in; it does no I/O."""

from collections import deque
from dataclasses import dataclass, field
from itertools import count
from typing import Literal, get_args

import numpy as np

from manager.comfort.discomfort import is_discomfort
from manager.dialogue.actions import Draft, VoiceBegan, VoiceDismissed
from manager.voice.hearing import words
from manager.voice.hearing.detector import FRAME_S
from manager.voice.hearing.transcriber import Transcript
from music_machine.audio.voices import Samples

Addressing = Literal["any", "name", "push", "off"]
ADDRESSINGS: tuple[Addressing, ...] = get_args(Addressing)

_BEGINS_ABOVE, _GOES_ON_ABOVE = 0.3, 0.25
_FEWEST_VOICED_FRAMES = 2
_FRAMES_BEFORE = 14
_TRANSCRIBE_AFTER_S = 0.125
_DISMISS_AFTER_S = 0.35
_OVER_AFTER_S = {"finished": 0.9, "doubtful": 1.4, "unfinished": 2.2}
_LONGEST_TURN_S = 25.0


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
class Frame:
    end_s: float
    samples: Samples
    voice_chance: float
    teacher_audible: bool = False


@dataclass(frozen=True)
class Transcribe:
    number: int
    speech: Samples
    prompt: str


@dataclass(frozen=True)
class Turn:
    text: str
    speech: Samples
    last_word_s: float


Output = VoiceBegan | VoiceDismissed | Draft | Turn | Transcribe


@dataclass
class _Utterance:
    frames: list[Frame]
    voiced_until_s: float
    in_take: bool
    pushed: bool = False
    asked_until_s: dict[int, float] = field(default_factory=dict)
    awaited: int | None = None
    text: str | None = None
    """The transcript of all that has been said; None until there is one."""
    draft: str = ""
    speech: Samples = field(default_factory=lambda: np.zeros(0, np.float32))


class TurnTaker:
    """Decides when a learner's turn begins and ends, and whether it was meant for the teacher.

    A transcript is asked for at every pause, so that it is ready by the time that the turn is over.
    """

    def __init__(self, situation: Situation) -> None:
        self.situation = situation
        self._recent: deque[Frame] = deque(maxlen=_FRAMES_BEFORE)
        self._utterance: _Utterance | None = None
        self._numbers = count()
        self._own_voice = -1
        self._button_down = False
        self._now_s = 0.0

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
        voiced = pushed if utterance.pushed else frame.voice_chance > _GOES_ON_ABOVE
        too_long = len(utterance.frames) * FRAME_S >= _LONGEST_TURN_S
        if not too_long:
            utterance.frames.append(frame)
            if voiced:
                utterance.voiced_until_s, utterance.awaited, utterance.text = frame.end_s, None, None
        if utterance.awaited is None and (too_long or self._quiet_s(utterance) >= _TRANSCRIBE_AFTER_S):
            utterance.awaited = next(self._numbers)
            utterance.asked_until_s[utterance.awaited] = frame.end_s
            utterance.speech = np.concatenate([frame.samples for frame in utterance.frames])
            situation = self.situation
            prompt = words.prompt_for(situation.name, (situation.song, *situation.titles), situation.may_hurt)
            return [Transcribe(utterance.awaited, utterance.speech, prompt)]
        return self._end_if_due(utterance)

    def is_own_voice(self, number: int) -> None:
        """That transcript will be of the teacher's echo."""
        self._own_voice = number

    def transcribed(self, number: int, transcript: Transcript) -> list[Output]:
        utterance = self._utterance
        if not utterance or number not in utterance.asked_until_s:
            return []
        if number != utterance.awaited:
            self._forget_count(utterance, utterance.asked_until_s[number], transcript.text)
            return []
        utterance.text = self._meant_for_teacher(utterance, transcript) or utterance.draft
        is_new, utterance.draft = utterance.text != utterance.draft, utterance.text
        drafts = [Draft(utterance.text)] if is_new else []
        return [*drafts, *self._end_if_due(utterance)]

    def _begin(self, pushed: bool) -> list[Output]:
        situation, voiced = self.situation, self._recent[-1].voice_chance > _BEGINS_ABOVE
        if not (pushed or (voiced and situation.addressing in ("any", "name"))):
            return []
        self._utterance = _Utterance(list(self._recent), self._now_s, situation.practising, pushed)
        self._recent.clear()
        return [VoiceBegan(pushed or situation.addressing == "any", situation.frees_gloves)]

    def _forget_count(self, utterance: _Utterance, until_s: float, text: str) -> None:
        """A count that goes on and on would otherwise make the "stop" after it slow to transcribe."""
        if (
            utterance.in_take
            and not (utterance.draft or utterance.pushed)
            and words.is_counting(text, self.situation.name)
        ):
            utterance.frames = [frame for frame in utterance.frames if frame.end_s >= until_s]

    def _meant_for_teacher(self, utterance: _Utterance, transcript: Transcript) -> str:
        situation = self.situation
        text = words.spoken_text(transcript, max(frame.voice_chance for frame in utterance.frames))
        voiced = [frame for frame in utterance.frames if frame.voice_chance > _GOES_ON_ABOVE]
        if not text or len(voiced) < _FEWEST_VOICED_FRAMES:
            return ""
        if utterance.pushed:
            return text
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

    def _end_if_due(self, utterance: _Utterance) -> list[Output]:
        if utterance.text is None or self._quiet_s(utterance) < self._patience_s(utterance, utterance.text):
            return []
        self._utterance = None
        self._recent.extend(
            frame for frame in utterance.frames[-_FRAMES_BEFORE:] if frame.end_s > utterance.voiced_until_s
        )
        if not utterance.text:
            return [VoiceDismissed()]
        return [Turn(utterance.text, utterance.speech, utterance.voiced_until_s)]

    def _patience_s(self, utterance: _Utterance, text: str) -> float:
        if utterance.pushed:
            return 0.0
        if not text:
            # The name may be yet to come.
            return _OVER_AFTER_S["finished"] if self.situation.addressing == "name" else _DISMISS_AFTER_S
        return _OVER_AFTER_S[words.ending(text, self.situation.name)]

    def _quiet_s(self, utterance: _Utterance) -> float:
        return self._now_s - utterance.voiced_until_s
