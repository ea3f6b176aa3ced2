"""The machine's commands. The teacher, the window and the command line all issue these."""

from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationInfo, field_validator

from music_machine.haptics.settings import Haptics
from music_machine.instruments.take import Take
from music_machine.judging.passage import Hands
from music_machine.judging.review import Tone
from music_machine.routines.definitions import Ladder, Name, Routine
from music_machine.state import FULL_KEYBOARD, Accompaniment, Channel, Instrument, Partner
from songs.score import Note, Score, Segment, Trim

SLOWEST_TEMPO = 0.5
FASTEST_TEMPO = 2.0
SLOWEST_VOICE = 0.6
FASTEST_VOICE = 1.4
ScreenPart = Literal["score", "chart", "start", "listen", "tempo", "bars", "mode", "exercises"]
_NUMBERS = (int, float, int | None, float | None)


class Command(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @field_validator("*", mode="before")
    @classmethod
    def _true_is_no_number(cls, value: Any, info: ValidationInfo) -> Any:
        if isinstance(value, bool) and cls.model_fields[info.field_name or ""].annotation in _NUMBERS:
            raise ValueError("it must be a number")
        return value


class StartSession(Command):
    """What it names is set first, and stays so."""

    begin: int | None = None
    end: int | None = None
    tempo_multiplier: float | None = Field(default=None, ge=SLOWEST_TEMPO, le=FASTEST_TEMPO)
    mode: Name | None = None


class InterruptSession(Command):
    pass


class PlayReference(Command):
    pass


class SetHapticMode(Command):
    mode: Name


class DefineHapticPreset(Haptics, Command):
    name: Name


class SelectSegment(Command):
    begin: int
    end: int
    first_note: int | None = None
    last_note: int | None = None


class PointAt(Command):
    """With no arguments, it points at nothing."""

    bar: int | None = None
    note: int | None = None
    part: ScreenPart | None = None
    fingering: str | None = Field(default=None, max_length=8)


class SelectHands(Command):
    hands: Hands


class ModifyTempo(Command):
    tempo_multiplier: float = Field(ge=SLOWEST_TEMPO, le=FASTEST_TEMPO)


class ToggleVisual(Command):
    state: bool


class HideScore(Command):
    state: bool


class SetVolume(Command):
    channel: Channel
    volume: float | None = Field(default=None, ge=0, le=1)
    muted: bool | None = None


class SetAccompaniment(Command):
    style: Accompaniment


class SetVoiceSpeed(Command):
    speed: float = Field(ge=SLOWEST_VOICE, le=FASTEST_VOICE)


@dataclass(frozen=True)
class OpenSong:
    """The machine's half of loading a song: it gets the finished arrangement, and never waits for a disk."""

    song: Score
    instrument: Instrument = "flute"
    keyboard: tuple[int, int] = FULL_KEYBOARD
    acoustic: bool = False


@dataclass(frozen=True)
class SeatPartner:
    """The machine's half of choosing a partner: it gets the notes, or a backing that has been aligned."""

    partner: Partner
    other_part: tuple[Note, ...] = ()
    backing: str = ""


@dataclass(frozen=True)
class RunRoutine:
    routine: Routine
    hands_back: bool = False
    """There is a teacher, who takes over after two failures."""


@dataclass(frozen=True)
class RunLadder:
    ladder: Ladder
    hands_back: bool = False


@dataclass(frozen=True)
class PlayDemonstration:
    """The machine's half of a demonstration: it gets the learner's notes, and never waits for the store."""

    segment: Segment
    trim: Trim
    played: tuple[Tone, ...]
    """From the first beat. Any that there are come before the written notes."""
    played_s: float
    written: bool
    sound: bool
    gloves: bool


@dataclass(frozen=True)
class FreeFingers:
    """While the learner speaks, the gloves let go and the take goes on. Guidance resumes at the next cue."""

    free: bool


@dataclass(frozen=True)
class Ouch:
    """The learner is in discomfort: stop, hold the gloves, and push more gently from now on."""


@dataclass(frozen=True)
class AdjustComfort:
    """From the learner's own words or the host's hand. It is no function, so no teacher can call it."""

    spare: tuple[int, ...] = ()
    unspare: tuple[int, ...] = ()
    strength: float | None = None
    paused: bool | None = None


@dataclass(frozen=True)
class TrustDelay:
    """The microphone's delay has just been measured, so takes no longer work it out."""


@dataclass(frozen=True)
class UseTake:
    """This recording is the instrument from the next session on. With None, the real one is."""

    take: Take | None


@dataclass(frozen=True)
class SupplyTake:
    """This recording is the instrument in the session that is about to begin, and in no other."""

    take: Take


MachineCommand = (
    Command
    | OpenSong
    | SeatPartner
    | RunRoutine
    | RunLadder
    | PlayDemonstration
    | FreeFingers
    | Ouch
    | AdjustComfort
    | TrustDelay
    | UseTake
    | SupplyTake
)


@dataclass(frozen=True)
class Outcome:
    ok: bool
    text: str
    explanation: str = ""
    """The part that is worth showing to somebody who made the call by hand."""
    held_back: bool = False
    """The manager answered in the machine's place, and the music starts later if at all."""
