"""A voice on any server with OpenAI's speech endpoint."""

import io
from dataclasses import dataclass, field
from datetime import date

from manager.teachers.gate import Gate
from manager.teachers.server import OPENAI_URL
from music_machine.audio.voices import Samples
from songs.errors import BadInput

_PATIENCE_S = 8
_HEADER_BYTES = 128
OPENAI_SPEECH_ENDS = date(2027, 1, 6)


@dataclass(frozen=True)
class Endpoint:
    base_url: str
    model: str
    voice: str
    api_key: str = field(repr=False)
    gate: Gate = field(default_factory=Gate, compare=False, repr=False)

    @property
    def is_openai(self) -> bool:
        return self.base_url.rstrip("/") == OPENAI_URL


class EndpointVoice:
    """Voices text on a server."""

    def __init__(self, endpoint: Endpoint) -> None:
        from openai import OpenAI

        self.label = f"{endpoint.model} {endpoint.voice}"
        self._endpoint = endpoint
        self._client = OpenAI(
            api_key=endpoint.api_key or "none", base_url=endpoint.base_url, timeout=_PATIENCE_S, max_retries=0
        )

    def synthesise(self, text: str) -> tuple[Samples, int]:
        import openai
        import soundfile

        try:
            # WAV names its own rate, on which servers differ.
            answer = self._client.audio.speech.create(
                model=self._endpoint.model, voice=self._endpoint.voice, input=text, response_format="wav"
            )
            samples, rate = soundfile.read(_open_ended(answer.content), dtype="float32", always_2d=True)
        except (openai.OpenAIError, soundfile.SoundFileError) as error:
            raise BadInput(self._explained(getattr(error, "status_code", None))) from error
        return samples.mean(axis=1), rate

    def _explained(self, status: int | None) -> str:
        if status == 429:
            return "The speech server's rate limit or quota is reached (429). Check the account's limits."
        if self._endpoint.is_openai and status in (400, 404, 410) and date.today() >= OPENAI_SPEECH_ENDS:
            return "OpenAI has retired its speech models. Unset FIPPLE_VOICE, or set FIPPLE_SPEECH_URL."
        what = f"answered {status}" if status else "sent no sound"
        return f"The speech server {what}. Check FIPPLE_SPEECH_URL, and its key and model."


def _open_ended(wav: bytes) -> io.BytesIO:
    """A streaming server cannot know the length. OpenAI writes the greatest; others write 0, read as none."""
    return io.BytesIO(
        wav[:_HEADER_BYTES].replace(b"data\0\0\0\0", b"data\xff\xff\xff\xff") + wav[_HEADER_BYTES:]
    )
