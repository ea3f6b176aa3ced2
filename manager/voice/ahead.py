"""Voices a script's sentences before the show, and keeps them for the next one."""

import hashlib
import io
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import soundfile

from manager.hub import Progress
from manager.teachers.gate import Barred
from manager.voice.speaking.speaker import Synthesise, Synthesised
from manager.voice.speaking.synthesiser import Synthesiser
from manager.voice.wire import VoiceSettings
from songs.files import write_whole

_VOICING = "Voicing the teacher's lines"


def voice_ahead(
    sentences: Sequence[str], settings: VoiceSettings, progress: Progress, tell: Callable[[str], None]
) -> dict[str, Synthesised]:
    """Empty if there is no voice. What a stand-in voice says is not kept."""
    troubles: list[str] = []

    def report(trouble: str) -> None:
        troubles.append(trouble)
        tell(trouble)

    voiced = {sentence: kept for sentence in sentences if (kept := _read(_place_of(sentence, settings)))}
    missing = [sentence for sentence in sentences if sentence not in voiced]
    synthesiser = Synthesiser(settings.voice, settings.endpoint, progress, report) if missing else None
    for index, sentence in enumerate(missing):
        progress(_VOICING, index / len(missing))
        if not (synthesiser and (clip := synthesiser.synthesise(Synthesise(0, sentence)))):
            break
        voiced[sentence] = Synthesised(0, clip.samples, clip.rate, 0.0)
        if not troubles:
            _keep(clip, _place_of(sentence, settings))
        progress(_VOICING, (index + 1) / len(missing))
    return voiced


def _place_of(sentence: str, settings: VoiceSettings) -> Path:
    endpoint = settings.endpoint
    voice: object = settings.voice
    if endpoint:
        with suppress(Barred):
            sentence = endpoint.gate.let_out_speech(sentence)
            voice = (endpoint.base_url, endpoint.model, endpoint.voice)
    return (
        settings.home / "voiced" / f"{hashlib.sha256(repr((voice, sentence)).encode()).hexdigest()[:24]}.wav"
    )


def _read(path: Path) -> Synthesised | None:
    with suppress(OSError, RuntimeError):
        samples, rate = soundfile.read(path, dtype="float32")
        return Synthesised(0, samples, rate, 0.0)
    return None


def _keep(clip: Synthesised, path: Path) -> None:
    soundfile.write(sound := io.BytesIO(), clip.samples, clip.rate, format="WAV")
    with suppress(OSError):
        write_whole(path, sound.getvalue())
