"""The sound and the words of one stretch of speech, as they grow."""

import math
from dataclasses import dataclass, field

import numpy as np

from manager.voice.hearing import words
from manager.voice.hearing.detector import FRAME_S
from manager.voice.hearing.patience import ending
from manager.voice.hearing.transcriber import Transcript
from music_machine.audio.voices import Samples

_VOICED_ABOVE, _FADING_BELOW = 0.25, 0.5
_WORTH_SETTLING_S, _BETWEEN_WORDS_S = 3.0, 0.12


@dataclass(frozen=True)
class Frame:
    end_s: float
    samples: Samples
    voice_chance: float
    may_begin_a_turn: bool
    teacher_audible: bool = False


@dataclass(frozen=True)
class _Asked:
    """The stretch of an utterance that a transcript will be of."""

    until_s: float
    settled_before: str
    voiced_s: float


@dataclass
class Utterance:
    frames: list[Frame]
    began_s: float
    voiced_until_s: float
    in_take: bool
    pushed: bool = False
    asked: dict[int, _Asked] = field(default_factory=dict)
    awaited: int | None = None
    text: str | None = None
    """The transcript of all that has been said; None until there is one."""
    patience_s: float = 0.0
    longest_pause_s: float = 0.0
    draft: str = ""
    settled: str = ""
    """The words up to `settled_until_s`, which are not transcribed again."""
    settled_until_s: float = -math.inf
    unsettled: tuple[float, str] | None = None
    """The end and the words of the latest transcript."""

    def speech(self, since_s: float = -math.inf) -> Samples:
        return np.concatenate([frame.samples for frame in self.frames if frame.end_s >= since_s])

    def voiced_frames(self) -> list[Frame]:
        return [frame for frame in self.frames if frame.voice_chance > _VOICED_ABOVE]

    def goes_on_in(self, frame: Frame) -> bool:
        """The detector's chance fades for a while after the last word."""
        chance = frame.voice_chance
        return chance > _FADING_BELOW or chance > max(_VOICED_ABOVE, self.frames[-1].voice_chance)

    def await_transcript(self, number: int, name: str) -> Samples:
        """Returns the speech that is still to be transcribed."""
        if self.unsettled:
            self._settle(*self.unsettled, name)
        self.awaited, self.unsettled = number, None
        voiced_s = FRAME_S * sum(frame.end_s >= self.settled_until_s for frame in self.voiced_frames())
        self.asked[number] = _Asked(self.frames[-1].end_s, self.settled, voiced_s)
        return self.speech(self.settled_until_s)

    def words_so_far(self, number: int, transcript: Transcript) -> str:
        asked = self.asked[number]
        text = words.spoken_text(transcript, max(frame.voice_chance for frame in self.frames))
        # Given a mere breath, Whisper is apt to repeat the words that it was primed with.
        if asked.settled_before and words.could_not_fit(text, asked.voiced_s) and not words.is_distress(text):
            text = ""
        self.unsettled = (asked.until_s, words.joined(asked.settled_before, text))
        return self.unsettled[1]

    def _settle(self, until_s: float, text: str, name: str) -> None:
        """A long speech, or a count that goes on and on, would otherwise make its last words slow to hear."""
        after = [frame for frame in self.frames if until_s <= frame.end_s < until_s + _BETWEEN_WORDS_S]
        if any(frame.voice_chance > _FADING_BELOW for frame in after):
            return
        # A lone word may be the "too" of "too tight".
        is_a_count = words.is_counting(text, name) and len(text.split()) != 1
        if is_a_count and self.in_take and not (self.draft or self.pushed):
            self.frames = [frame for frame in self.frames if frame.end_s >= until_s]
        elif (
            text
            and until_s - max(self.began_s, self.settled_until_s) >= _WORTH_SETTLING_S
            and ending(text, name) == "finished"
        ):
            self.settled, self.settled_until_s = text, until_s
