"""The machine's commands. The teacher, the window and the command line all issue these."""

from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationInfo, field_validator

from music_machine.haptics.settings import Haptics
from music_machine.instruments.take import Take
from music_machine.judging.passage import Hands
from music_machine.routines.definitions import Ladder, Name, Routine
from music_machine.state import FULL_KEYBOARD, Channel, Instrument, Partner
from songs.score import Note, Score

SLOWEST_TEMPO = 0.5
FASTEST_TEMPO = 2.0


class Command(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @field_validator("*", mode="before")
    @classmethod
    def _true_is_no_number(cls, value: Any, info: ValidationInfo) -> Any:
        if isinstance(value, bool) and cls.model_fields[info.field_name or ""].annotation in (int, float):
            raise ValueError("it must be a number")
        return value


class StartSession(Command):
    pass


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


@dataclass(frozen=True)
class RunLadder:
    ladder: Ladder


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
class UseTake:
    """This recording is the instrument from the next session on. With None, the real one is."""

    take: Take | None


MachineCommand = (
    Command | OpenSong | SeatPartner | RunRoutine | RunLadder | FreeFingers | Ouch | AdjustComfort | UseTake
)


@dataclass(frozen=True)
class Outcome:
    ok: bool
    text: str
    explanation: str = ""
    """The part that is worth showing to somebody who made the call by hand."""
