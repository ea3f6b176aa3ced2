"""Voices the batches, with the best voice that works: an endpoint if one is set, Piper, or the system's."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import Protocol

import numpy as np

from manager.hub import Progress
from manager.teachers.gate import Barred, Gate
from manager.voice.speaking.clip import tidied
from manager.voice.speaking.endpoint import Endpoint, EndpointVoice
from manager.voice.speaking.piper import DEFAULT_VOICE, PiperVoice
from manager.voice.speaking.pronunciation import pronounceable
from manager.voice.speaking.speaker import Synthesise, Synthesised
from manager.voice.speaking.system_voice import SystemVoice
from music_machine.audio.voices import Samples
from songs.errors import BadInput

_TRY_ENDPOINT_AGAIN_AFTER_S = 60.0
_ANY_RATE = 16_000


class Voice(Protocol):
    label: str

    def synthesise(self, text: str) -> tuple[Samples, int]: ...


NAMED_VOICES: dict[str, Callable[[], Voice]] = {"system": SystemVoice}
"""By their value of `FIPPLE_VOICE`. Any other name is Piper's."""


class Synthesiser:
    """Voices text with the best voice that works."""

    def __init__(
        self,
        voice: str,
        endpoint: Endpoint | None,
        progress: Progress,
        tell: Callable[[str], None],
    ) -> None:
        self._tell = tell
        self._endpoint = EndpointVoice(endpoint) if endpoint else None
        self._gate = endpoint.gate if endpoint else Gate()
        self._endpoint_failed_s: float | None = None
        self._untried = (
            ["system"] if voice == "system" else [*dict.fromkeys((voice, DEFAULT_VOICE, "system"))]
        )
        self._progress = progress
        self._local: Voice | None = None
        self._voice = self._endpoint or self._local_voice()

    @property
    def label(self) -> str | None:
        """Of the voice in use, if there is one."""
        return self._voice.label if self._voice else None

    def synthesise(self, order: Synthesise, gate: Gate | None = None) -> Synthesised | None:
        """None once no voice is left. Where learners share this, each brings their own `gate`."""
        for_endpoint = None
        with suppress(Barred):
            for_endpoint = (gate or self._gate).let_out_speech(order.text)
        while voice := self._choose(may_send=for_endpoint is not None):
            words = pronounceable((for_endpoint or "") if voice is self._endpoint else order.text)
            if not any(map(str.isalnum, words)):
                return Synthesised(order.number, np.zeros(0, np.float32), _ANY_RATE, 0.0)
            began_s = time.perf_counter()
            try:
                # A comma keeps the voice from ending a sentence that goes on in the next batch.
                samples, rate = voice.synthesise(f"{words}," if words[-1].isalnum() else words)
            except Exception as error:  # Whatever goes wrong with one voice, another may work.
                self._give_up(voice, error)
                continue
            samples = tidied(np.nan_to_num(samples), rate)
            return Synthesised(order.number, samples, rate, time.perf_counter() - began_s)
        return None

    def _choose(self, may_send: bool) -> Voice | None:
        failed_s = self._endpoint_failed_s
        rested = failed_s is None or time.monotonic() - failed_s > _TRY_ENDPOINT_AGAIN_AFTER_S
        self._voice = self._endpoint if self._endpoint and rested and may_send else self._local_voice()
        return self._voice

    def _give_up(self, voice: Voice, error: Exception) -> None:
        if voice is not self._endpoint:
            self._local = None
            self._tell(f"The voice {voice.label} has failed. Start Fipple again to get it back.")
            return
        if self._endpoint_failed_s is None:
            reason = error if isinstance(error, BadInput) else "The speech server failed."
            self._tell(f"Another voice stands in. {reason}")
        self._endpoint_failed_s = time.monotonic()

    def _local_voice(self) -> Voice | None:
        problem = ""
        while self._local is None and self._untried:
            name = self._untried.pop(0)
            try:
                voice = NAMED_VOICES[name]() if name in NAMED_VOICES else PiperVoice(name, self._progress)
                voice.synthesise("Hello.")
                self._local = voice
            except BadInput as error:
                problem = problem or str(error)
            except Exception:
                problem = (
                    problem or f"The voice {name} does not work here. Install espeak-ng, or set FIPPLE_VOICE."
                )
        if problem:
            outcome = "Another voice stands in" if self._local else "The teacher can only write"
            self._tell(f"{outcome}. {problem}")
        return self._local
