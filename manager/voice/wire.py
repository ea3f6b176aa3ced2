"""What passes between the voice's process and its parent, beside sound, batches and turns."""

from dataclasses import dataclass
from pathlib import Path

from manager.voice.hearing.turns import Situation
from manager.voice.speaking.endpoint import Endpoint
from manager.voice.speaking.speaker import Synthesised


@dataclass(frozen=True)
class VoiceSettings:
    home: Path
    situation: Situation
    whisper: str = ""
    voice: str = ""
    """A Piper voice's name or file, or one of `NAMED_VOICES`; empty for none."""
    endpoint: Endpoint | None = None
    openings: tuple[str, ...] = ()
    """Sentences to voice in idle moments, since the teacher is likely to begin with them."""
    pedal_controller: int = 64
    kept_audio: Path | None = None
    own_prompts: tuple[tuple[str, str], ...] = ()
    """The user's, for the process that primes Whisper with one of them."""


@dataclass(frozen=True)
class Setup:
    settings: VoiceSettings
    hears: bool
    speaks: bool


@dataclass(frozen=True)
class Opening:
    text: str
    sound: Synthesised


@dataclass(frozen=True)
class TalkButton:
    down: bool


@dataclass(frozen=True)
class Loading:
    part: str
    text: str
    share: float


@dataclass(frozen=True)
class Hearing:
    works: bool


@dataclass(frozen=True)
class InputLevel:
    at_s: float
    loudness: float
    between_turns: bool


@dataclass(frozen=True)
class Trouble:
    text: str
