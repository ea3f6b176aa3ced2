"""What every instrument sends, stamped where it arose."""

from dataclasses import dataclass

NO_NOISE_DB = 70


@dataclass(frozen=True)
class NoteOn:
    at_s: float
    pitch: int
    loudness: float = 0.7


@dataclass(frozen=True)
class NoteHeard(NoteOn):
    """From the microphone: at the pitch that sounded, and stamped with its onset, which is some time ago."""

    chance: float = 1.0
    cents: float = 0.0
    above_noise_db: int = NO_NOISE_DB


@dataclass(frozen=True)
class NoteGoesOn(NoteHeard):
    """What seemed to be a new note on a pipe is the one before it, which has not ended after all."""


@dataclass(frozen=True)
class NoteOff:
    at_s: float
    pitch: int


@dataclass(frozen=True)
class Breath:
    at_s: float
    level: float


@dataclass(frozen=True)
class Holes:
    covered: tuple[bool, ...]


SUSTAINING = 64


@dataclass(frozen=True)
class Pedal:
    controller: int
    down: bool


@dataclass(frozen=True)
class Sustain:
    """The sustaining pedal, as a part of the playing."""

    at_s: float
    down: bool


Playing = NoteOn | NoteOff | Breath
