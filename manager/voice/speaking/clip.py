"""One batch of speech, as sound."""

import math
from dataclasses import dataclass

import numpy as np

from manager.reply.phrases import SENTENCE_END
from music_machine.audio.loudness import loudness_of
from music_machine.audio.voices import Samples

_SENTENCE_PAUSE_S, _CLAUSE_PAUSE_S, _JOINT_PAUSE_S = 0.3, 0.15, 0.03
_LOUDNESS, _PEAK = 0.12, 0.95
_STEP_S = 0.01
_REWIND_S = (1.2, 0.3)


def pause_after_s(text: str) -> float:
    if SENTENCE_END.search(text):
        return _SENTENCE_PAUSE_S
    return _JOINT_PAUSE_S if text[-1].isalnum() else _CLAUSE_PAUSE_S


def tidied(samples: Samples, rate: int) -> Samples:
    """Each voice has its own level, and its own silence at either end."""
    step = round(_STEP_S * rate)
    loudness = loudness_of(samples, step)
    sounding = np.flatnonzero(loudness > max(1e-4, 0.02 * loudness.max(initial=0)))
    if not len(sounding):
        return samples[:0]
    kept = samples[max(0, sounding[0] - 1) * step : (sounding[-1] + 2) * step]
    return np.asarray(kept * min(_LOUDNESS / kept.std(), _PEAK / np.abs(kept).max()), np.float32)


@dataclass
class Clip:
    """The sound of one batch of speech, which knows how many of its words have been heard."""

    text: str
    samples: Samples
    rate: int
    synthesis_s: float = 0.0
    number: int = -1
    skipped_s: float = 0.0
    """How much of the beginning is left out, after an interruption."""
    heard_s: float = 0.0
    start_s: float = math.inf
    confirmed: bool = False

    @property
    def length_s(self) -> float:
        return len(self.samples) / self.rate

    @property
    def last_word_s(self) -> float:
        return self.start_s - self.skipped_s + self.length_s

    @property
    def end_s(self) -> float:
        return self.last_word_s + pause_after_s(self.text)

    def to_play(self) -> Samples:
        rest = self.samples[round(self.skipped_s * self.rate) :]
        return np.pad(rest, (0, round(pause_after_s(self.text) * self.rate)))

    def stop(self, now_s: float) -> None:
        """It would carry on from the quietest moment a little way back, so that no word is halved."""
        if self.start_s < now_s:
            self.heard_s = max(self.heard_s, reached_s := self.skipped_s + now_s - self.start_s)
            first, last = (round((reached_s - back_s) / _STEP_S) for back_s in _REWIND_S)
            loudness = loudness_of(self.samples, round(_STEP_S * self.rate))[first:last]
            quietest = (
                int(np.convolve(loudness, np.ones(3), "same").argmin()) if first > 0 < len(loudness) else 0
            )
            self.skipped_s = (first + quietest) * _STEP_S if first > 0 else 0.0
        self.start_s, self.confirmed = math.inf, False

    def words_heard(self, now_s: float) -> str:
        """Estimated, by taking every letter to last as long."""
        heard_s = max(self.heard_s, self.skipped_s + now_s - self.start_s)
        if heard_s >= self.length_s:
            return self.text
        return self.text[: round(len(self.text) * heard_s / self.length_s) + 1].rpartition(" ")[0]
