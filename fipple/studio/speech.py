"""The talker's jobs: the same Whisper and the same voices as on the stage."""

from functools import cache, partial

import numpy as np

import prompts
from fipple import terminal
from manager.voice.hearing.detector import FRAME, VoiceDetector
from manager.voice.hearing.model_choice import load_transcriber
from manager.voice.hearing.priming import Priming, transcribe
from manager.voice.hearing.transcriber import Transcriber
from manager.voice.hearing.words import spoken_text
from manager.voice.speaking.speaker import Synthesise, Synthesised
from manager.voice.speaking.synthesiser import Synthesiser
from manager.voice.wire import VoiceSettings
from music_machine.audio.voices import Samples

_tell = partial(terminal.say, aside=True)


@cache
def _transcriber(settings: VoiceSettings) -> Transcriber:
    return load_transcriber(settings.whisper, settings.home / "models", terminal.Progress().show, _tell)


@cache
def _synthesiser(settings: VoiceSettings) -> Synthesiser:
    return Synthesiser(settings.voice, settings.endpoint, terminal.Progress().show, _tell)


def words_in(speech: Samples, settings: VoiceSettings, titles: tuple[str, ...]) -> str:
    detector, frames = VoiceDetector(), np.reshape(speech[: len(speech) // FRAME * FRAME], (-1, FRAME))
    if (chance := max(map(detector.chance, frames), default=0.0)) < 0.2:
        return ""
    prompts.replace_with(dict(settings.own_prompts))
    priming = Priming(settings.situation.name, titles=titles)
    return spoken_text(transcribe(_transcriber(settings), speech, priming), chance)


def voiced(text: str, settings: VoiceSettings) -> Synthesised | None:
    gate = settings.endpoint.gate if settings.endpoint else None
    return _synthesiser(settings).synthesise(Synthesise(0, text), gate)
