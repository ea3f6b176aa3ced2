"""Speech to text, by faster-whisper."""

import os
import timeit
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from manager.hub import Progress
from manager.voice.hearing import whisper_files
from manager.voice.hearing.detector import RATE
from music_machine.audio.voices import Samples
from songs.errors import BadInput

_THREADS = min(4, max(1, (os.cpu_count() or 1) - 1))
_WINDOW = 30 * RATE
# The samples of silence that are encoded, and the step through that which fills the rest. A larger model
# loses what it gains over `base` unless it has more of both.
_SHORTCUT, _LARGER_MODELS_SHORTCUT = (3 * RATE // 2, 2), (6 * RATE, 1)
_WIDTH_OF_BASE = 512
_MOST_PROMPT_TOKENS = 200


@dataclass(frozen=True)
class Transcript:
    text: str
    log_chance: float = 0.0
    """The mean over its tokens."""
    no_speech_chance: float = 0.0


class Transcriber:
    """Turns speech into text, with Whisper.

    Whisper always encodes 30 seconds, most of it silence, and that is most of its work.

    Here only the speech and a little more are encoded, and silence that was encoded once fills the rest.
    Without that filling, Whisper often repeats itself; with it, seldom.
    """

    def __init__(self, name: str, store: Path, progress: Progress) -> None:
        from faster_whisper import WhisperModel
        from faster_whisper.tokenizer import Tokenizer

        self.label = name
        try:
            self.folder = whisper_files.loadable_folder(name, store, progress)
            self._whisper = WhisperModel(str(self.folder), "cpu", compute_type="int8", cpu_threads=_THREADS)
            multilingual = self._whisper.model.is_multilingual
            self._tokenizer = Tokenizer(self._whisper.hf_tokenizer, multilingual, "transcribe", "en")
            self._silence = self._encode(np.zeros(0, np.float32), _WINDOW)
        except BadInput:
            raise
        except Exception as error:  # A damaged file can fail in any of the libraries that read it.
            reason = error.strerror if isinstance(error, OSError) else None
            raise BadInput(
                f"{name} did not load as a Whisper model ({reason or 'it may be damaged'})."
            ) from error

    def transcribe(self, speech: Samples, prompt: str, shortcut: bool = True) -> Transcript:
        import ctranslate2

        silence, step = _LARGER_MODELS_SHORTCUT if self._silence.shape[2] > _WIDTH_OF_BASE else _SHORTCUT
        encoded = self._encode(speech, min(len(speech) + silence, _WINDOW) if shortcut else _WINDOW)
        filled = np.concatenate([encoded, self._silence[:, encoded.shape[1] :][:, ::-step]], axis=1)
        bias = self._tokenizer.encode(f" {prompt}")[-_MOST_PROMPT_TOKENS:]
        tokens = self._whisper.get_prompt(self._tokenizer, bias, without_timestamps=True)
        most_tokens = 12 + 7 * len(speech) // RATE
        (result,) = self._whisper.model.generate(
            ctranslate2.StorageView.from_array(np.ascontiguousarray(filled)),
            [tokens],
            beam_size=1,
            # CTranslate2 lets half of this be written.
            max_length=min(self._whisper.max_length, max(2 * most_tokens, len(tokens) + most_tokens)),
            return_scores=True,
            return_no_speech_prob=True,
        )
        text = " ".join(self._tokenizer.decode(result.sequences_ids[0]).split())
        return Transcript(_said_once(text), result.scores[0], result.no_speech_prob)

    def encoding_s(self) -> float:
        """How long this computer takes to encode a sentence."""
        return min(timeit.repeat(lambda: self._encode(np.zeros(0, np.float32), 5 * RATE), number=1, repeat=2))

    def _encode(self, speech: Samples, length: int) -> Any:
        padded = np.pad(speech[:length], (0, max(0, length - len(speech))))
        return np.array(self._whisper.encode(self._whisper.feature_extractor(padded, padding=0)))


def _said_once(text: str) -> str:
    """A transcript that is one phrase over and over, the last perhaps cut off, becomes that phrase."""
    words = text.split()
    plain = [word.strip(".,!?").casefold() for word in words]
    for length in range(1, len(words) // 2 + 1):
        if plain[length:] == plain[:-length]:
            return " ".join(words[:length]).rstrip(",")
    return text
