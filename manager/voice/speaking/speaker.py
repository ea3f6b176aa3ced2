"""Speech with sound: which text is being voiced, which is playing, and how much has been heard."""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count

from manager.dialogue.actions import Said, SpeechEnded
from manager.dialogue.speech_output import TextOnlySpeech
from manager.reply.phrases import SENTENCE_END, phrases
from manager.voice.speaking.batching import LONGEST_BATCH, next_batch
from manager.voice.speaking.clip import Clip
from manager.voice.speaking.pace import at_speed
from music_machine.audio.signals import Speak, SpeechScheduled, StopSpeaking
from music_machine.audio.voices import Samples
from music_machine.robot.face import Lips

_SYNTHESIS_PATIENCE_S = 40.0
_WORTH_WAITING_S = 0.2
# If the machine never says when a clip plays, its sound device has gone, and the lesson must go on.
_SCHEDULING_PATIENCE_S = 1.0


@dataclass(frozen=True)
class Synthesise:
    number: int
    text: str


@dataclass(frozen=True)
class Synthesised:
    number: int
    samples: Samples
    rate: int
    seconds: float


@dataclass(frozen=True)
class VoiceSpeed:
    line: tuple[float, float] | None
    """Predicted seconds for each character and for each batch; None while there is no voice."""
    worth_waiting_s: float = 0.0


@dataclass(frozen=True)
class Voiced:
    text: str
    start_s: float
    synthesis_s: float


Order = Synthesise | Speak | StopSpeaking | Voiced


class Speaker:
    """Decides which of the teacher's words are voiced and played next.

    It does no I/O. It waits for a voice until `ready_by_s`; with none, `text_only` stands in.
    """

    def __init__(self, order: Callable[[Order], None], text_only: TextOnlySpeech, ready_by_s: float) -> None:
        self.lips = Lips()
        self.speed = 1.0
        self.voiced_ahead: dict[str, Synthesised] = {}
        self._order = order
        self._text_only = text_only
        self._ready_by_s = ready_by_s
        self._line: tuple[float, float] | None = None
        self._numbers = count()
        self._text = self._sentence_so_far = ""
        self._voicing: Synthesise | None = None
        self._clips: deque[Clip] = deque()
        self._answers: list[Said | SpeechEnded] = []
        self._wake_s = math.inf
        self._held = False
        self._owes_ending = False

    @property
    def deadline_s(self) -> float:
        playing_s = self._clips[0].last_word_s if self._clips else math.inf
        return min(self._wake_s, playing_s, self._text_only.deadline_s)

    @property
    def being_read(self) -> bool:
        return self._text_only.deadline_s < math.inf

    def caption(self, now_s: float) -> tuple[str, str] | None:
        """The words that are being spoken, and the part of them that has been. Any thread may ask."""
        for clip in self._clips.copy():
            if clip.heard_s or clip.start_s <= now_s:
                fits = len(self._sentence_so_far + clip.text) <= LONGEST_BATCH
                before = self._sentence_so_far if fits else ""
                return before + clip.text, before + clip.words_heard(now_s)
        return None

    def say(self, text: str, now_s: float) -> None:
        self._text, self._owes_ending = f"{self._text} {text}".strip(), True

    def hold(self, held: bool, now_s: float) -> None:
        if held == self._held:
            return
        self._held = held
        if held and self._clips:
            self._order(StopSpeaking())
            self.lips.shut()
        for clip in self._clips:
            clip.stop(now_s) if held else self._play(clip, now_s)

    def cut_off(self, now_s: float) -> None:
        held = self._held
        self.hold(True, now_s)
        self._answers += [Said(heard) for clip in self._clips if (heard := clip.words_heard(now_s))]
        self._clips.clear()
        self._sentence_so_far = ""
        self._text_only.cut_off(now_s)
        self._text, self._voicing, self._held, self._owes_ending = "", None, held, True

    def take(self, news: Synthesised | SpeechScheduled | VoiceSpeed, now_s: float) -> None:
        if isinstance(news, VoiceSpeed):
            self._line, self._ready_by_s = news.line, now_s + news.worth_waiting_s
        elif isinstance(news, SpeechScheduled):
            for clip in self._clips:
                if clip.number == news.number and not self._held:
                    clip.start_s, clip.confirmed = news.start_s, True
                    self.lips.follow(clip.start_s, clip.to_play(), clip.rate, now_s)
                    self._order(Voiced(clip.text, clip.start_s, clip.synthesis_s))
        elif self._voicing and news.number == self._voicing.number:
            self._queue(self._voicing.text, news, now_s)
            self._voicing = None

    def advance(self, now_s: float) -> list[Said | SpeechEnded]:
        while self._clips and self._clips[0].last_word_s <= now_s:
            text = self._clips.popleft().text
            self._sentence_so_far = "" if SENTENCE_END.search(text) else f"{self._sentence_so_far}{text} "
            self._answers.append(Said(text))
        self._voice_more(now_s)
        self._answers += [answer for answer in self._text_only.advance(now_s) if isinstance(answer, Said)]
        busy = self._text or self._voicing or self._clips or self.being_read
        if self._owes_ending and not busy:
            self._owes_ending = False
            self._answers.append(SpeechEnded())
        answers, self._answers = self._answers, []
        return answers

    def _voice_more(self, now_s: float) -> None:
        if self._voicing and (self._line is None or self._wake_s <= now_s):
            self._text, self._voicing, self._line = f"{self._voicing.text} {self._text}".strip(), None, None
        if self._voicing:
            return
        self._wake_s = math.inf
        while ready := [text for text in self.voiced_ahead if f"{self._text} ".startswith(f"{text} ")]:
            self._queue(text := max(ready, key=len), self.voiced_ahead[text], now_s)
            self._text = self._text[len(text) :].lstrip()
        if not self._text:
            return
        if self._line is None:
            if now_s < self._ready_by_s:
                self._wake_s = self._ready_by_s
            elif not self._clips:
                self._text_only.say(self._text, now_s)
                self._text = ""
            return
        batch = next_batch(phrases(self._text), self._audio_left_s(now_s), self._line)
        if batch.spare_s > _WORTH_WAITING_S and not self._held:
            self._wake_s = now_s + batch.spare_s / 2
            return
        words = self._text.split()
        self._voicing = Synthesise(next(self._numbers), " ".join(words[: batch.words]))
        self._text, self._wake_s = " ".join(words[batch.words :]), now_s + _SYNTHESIS_PATIENCE_S
        self._order(self._voicing)

    def _queue(self, text: str, sound: Synthesised, now_s: float) -> None:
        samples = at_speed(sound.samples, sound.rate, self.speed)
        self._clips.append(Clip(text, samples, sound.rate, sound.seconds))
        if not self._held:
            self._play(self._clips[-1], now_s)

    def _audio_left_s(self, now_s: float) -> float:
        return sum(
            clip.end_s - max(now_s, clip.start_s) if clip.confirmed else clip.length_s - clip.skipped_s
            for clip in self._clips
        )

    def _play(self, clip: Clip, now_s: float) -> None:
        free_s = max([now_s, *(other.end_s for other in self._clips if other.end_s < math.inf)])
        clip.number, clip.start_s = next(self._numbers), free_s + _SCHEDULING_PATIENCE_S
        self._order(Speak(clip.number, clip.to_play(), clip.rate))
