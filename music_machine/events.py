"""What the machine reports. `at_s` is on the machine's clock."""

from dataclasses import dataclass
from typing import Literal

from music_machine.commands import MachineCommand, ScreenPart
from music_machine.haptics.gloves import Guide
from music_machine.haptics.settings import Haptics
from music_machine.instruments.messages import NoteOff, NoteOn, Sustain
from music_machine.instruments.take import Take
from music_machine.instruments.tones import PIANO, Timbre
from music_machine.judging.passage import Passage, Written
from music_machine.judging.review import Finding, Review
from music_machine.routines.definitions import Ladder
from music_machine.state import MachineState


@dataclass(frozen=True)
class StateChanged:
    at_s: float
    state: MachineState


@dataclass(frozen=True)
class PracticeStarted:
    at_s: float
    origin_s: float
    passage: Passage
    timed: bool


@dataclass(frozen=True)
class PlayheadMoved:
    """In free timing: the index in the passage of the note now expected."""

    at_s: float
    position: int


@dataclass(frozen=True)
class PartnerStruck:
    """A note of the other part, which is to sound at `due_s`."""

    at_s: float
    due_s: float
    pitch: int
    length_s: float
    loudness: float
    timbre: Timbre = PIANO


@dataclass(frozen=True)
class OrchestraSteered:
    """At `due_s` it should be at `written_s`, go on at `pace`, and wait at `hold_s`.

    Written times are the whole song's, at its own tempo, and `pace` is the seconds played for each of them.
    """

    at_s: float
    due_s: float
    written_s: float
    pace: float
    hold_s: float
    loudness: float


@dataclass(frozen=True)
class Judged:
    at_s: float
    finding: Finding


@dataclass(frozen=True)
class Progress:
    at_s: float
    review: Review
    bars_left: int


@dataclass(frozen=True)
class PracticeEnded:
    at_s: float
    review: Review
    in_routine: bool = False


@dataclass(frozen=True)
class RoutineStepped:
    at_s: float
    name: str
    text: str
    ladder: Ladder | None


@dataclass(frozen=True)
class RoutineEnded:
    at_s: float
    name: str
    text: str
    ladder: Ladder | None
    passed: bool


@dataclass(frozen=True)
class ReferenceStarted:
    """A demonstration of both sources has two of these, and one ending."""

    at_s: float
    origin_s: float
    passage: Passage
    source: Literal["written", "take"] | None = None
    """Only a demonstration has one."""
    instead: tuple[Written, ...] | None = None
    """What sounds, where that is not the passage."""
    haptics: Haptics | None = None
    """How the gloves move, if they do."""


@dataclass(frozen=True)
class Pointed:
    """It stays lit until the learner speaks, the music starts or the song changes."""

    at_s: float
    bar: int | None = None
    quarters: float | None = None
    """The place of a note in that bar."""
    part: ScreenPart | None = None
    pitches: tuple[int, ...] = ()
    """Those whose fingering is shown."""


@dataclass(frozen=True)
class ReferenceEnded:
    at_s: float
    completed: bool
    in_routine: bool = False
    practice_follows: bool = False


@dataclass(frozen=True)
class Notice:
    """One line for the people in the room, about a device or another part that came or went."""

    at_s: float
    text: str


@dataclass(frozen=True)
class MachineStarted:
    at_s: float
    take: Take | None
    output_delay_s: float


@dataclass(frozen=True)
class MachineLost:
    """Its process died. Until another starts, the events are the link's own."""

    at_s: float


@dataclass(frozen=True)
class Fed:
    """An input, ahead of the events that it causes. From these alone a machine can be run again."""

    at_s: float
    input: MachineCommand | NoteOn | NoteOff | Sustain
    reached_s: float
    """How far time had got, which for a note that is stamped in the past is beyond `at_s`."""


Event = (
    MachineStarted
    | MachineLost
    | Fed
    | StateChanged
    | PracticeStarted
    | PlayheadMoved
    | PartnerStruck
    | OrchestraSteered
    | Judged
    | Progress
    | PracticeEnded
    | RoutineStepped
    | RoutineEnded
    | ReferenceStarted
    | ReferenceEnded
    | Pointed
    | Notice
    | Guide
    | NoteOn
    | NoteOff
)
