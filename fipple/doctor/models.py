"""Checks of the models that hear, understand and speak. Nothing is downloaded."""

from collections.abc import Iterator
from pathlib import Path

from fipple.doctor.finding import Finding
from fipple.home.songs import open_library
from fipple.settings.voice import read_voice_settings
from manager import hub
from manager.language import encoder
from manager.runtime import need_onnxruntime
from manager.voice.hearing import whisper_files
from manager.voice.hearing.transcriber import Transcriber
from manager.voice.speaking import piper
from manager.voice.speaking.endpoint import OPENAI_SPEECH_ENDS, Endpoint, EndpointVoice
from manager.voice.speaking.synthesiser import NAMED_VOICES
from songs.errors import BadInput

_DOWNLOAD = "Start a workshop once with a network and a microphone or speaker, and it is downloaded."


def check_hearing() -> Iterator[Finding]:
    need_onnxruntime("Hearing speech")
    voice = read_voice_settings(None, None, open_library())
    for name in [voice.whisper] if voice.whisper else whisper_files.defaults():
        weights = (hub.cached(name, file) for file in ("model.safetensors", "model.bin"))
        if Path(name).expanduser().is_dir() or any(weights):
            try:
                Transcriber(name, voice.home / "models", lambda *_: None)
            except BadInput as problem:
                raise BadInput(f"{problem} Download it again, or set FIPPLE_WHISPER to another.") from problem
            yield Finding("ok", f"{name} loads.")
            return
    yield Finding("absent", f"{voice.whisper or 'Whisper'} is not on this computer yet. {_DOWNLOAD}")


def check_meaning() -> Iterator[Finding]:
    need_onnxruntime("Understanding more than plain commands")
    if not encoder.is_downloaded():
        yield Finding(
            "absent",
            f"{encoder.REPOSITORY} is not on this computer yet, so the coach takes only plain commands. "
            "Start a workshop once with a network, and it is downloaded.",
        )
    elif encoder.shared.get():
        yield Finding("ok", f"{encoder.REPOSITORY} loads.")
    else:
        raise BadInput(encoder.shared.problem)


def check_voice() -> Iterator[Finding]:
    voice = read_voice_settings(None, None, open_library())
    if not voice.voice:
        yield Finding("absent", "FIPPLE_VOICE is off. Unset it to hear the teacher.")
    elif voice.endpoint:
        yield from _check_endpoint(voice.endpoint)
    elif voice.voice in NAMED_VOICES:
        try:
            samples, rate = NAMED_VOICES[voice.voice]().synthesise("Hello.")
        except BadInput:
            raise
        except Exception as error:  # Each system's engine fails in its own way.
            raise BadInput(
                f"The voice {voice.voice} does not work. Install espeak-ng, or unset FIPPLE_VOICE."
            ) from error
        yield Finding("ok", f"The voice {voice.voice} made {len(samples) / rate:.1f} s of speech.")
    elif not piper.is_at_hand(voice.voice):
        need_onnxruntime("The neural voice")
        piper.find_espeak()
        yield Finding("absent", f"The voice {voice.voice} is not on this computer yet. {_DOWNLOAD}")
    else:
        samples, rate = piper.PiperVoice(voice.voice, lambda *_: None).synthesise("Hello.")
        yield Finding("ok", f"{voice.voice} made {len(samples) / rate:.1f} s of speech.")


def _check_endpoint(endpoint: Endpoint) -> Iterator[Finding]:
    if endpoint.is_openai:
        yield Finding(
            "problem",
            f"The shutdown date of OpenAI's speech models is {OPENAI_SPEECH_ENDS}. "
            "Unset FIPPLE_VOICE for a local voice, or name another server in FIPPLE_SPEECH_URL.",
        )
    voice = EndpointVoice(endpoint)
    samples, rate = voice.synthesise("Hello.")
    yield Finding("ok", f"The speech server's {voice.label} made {len(samples) / rate:.1f} s of speech.")
