"""Every kind of line that a journal holds, as a record, and as JSON.

A record's fields are the line's keys, in their order. A field has a default where a journal may lack it.
"""

from dataclasses import dataclass, field, fields
from functools import cache
from typing import Any, ClassVar, Literal, TypeVar

from pydantic import StrictBool, TypeAdapter

from music_machine.commands import ScreenPart
from music_machine.haptics.gloves import Direction
from music_machine.judging.passage import Hands
from music_machine.judging.review import Fault, PitchVerdict, TimingVerdict
from music_machine.state import FULL_KEYBOARD, Accompaniment, Activity, Instrument, Partner

Row = dict[str, Any]
"""A line as JSON."""

_KINDS: dict[str, type["Line"]] = {}


@dataclass(frozen=True)
class Line:
    EVENT: ClassVar[str]
    ONLY_WHILE_THEY_APPLY: ClassVar[dict[str, object]] = {}
    """Fields that are not written while they have these values."""

    t: float = field(default=0.0, kw_only=True)
    """Seconds on the machine's clock. The journal fills it in as it writes."""

    def __init_subclass__(cls, event: str = "") -> None:
        if event:
            cls.EVENT, _KINDS[event] = event, cls

    def own_fields(self) -> Row:
        """As they are written after `t` and `event`."""
        kind: type = type(self)
        values = {name: getattr(self, name) for name in _field_names(kind)}
        for name, usual in self.ONLY_WHILE_THEY_APPLY.items():
            if values[name] == usual:
                del values[name]
        return values

    def to_json(self) -> Row:
        return {"t": self.t, "event": self.EVENT, **self.own_fields()}


@dataclass(frozen=True)
class HeaderLine(Line, event="journal"):
    ONLY_WHILE_THEY_APPLY: ClassVar[dict[str, object]] = {"own_prompts": {}}

    version: int
    judging_rules: int = 1
    started: str | None = None
    learner: str | None = None
    teacher: str | None = None
    token_budget: int | None = None
    state: Any = None
    own_prompts: dict[str, str] = field(default_factory=dict)


# The conversation


@dataclass(frozen=True)
class HeardLine(Line, event="heard"):
    text: str
    last_word_s: float | None = None
    """None if it was typed."""


@dataclass(frozen=True)
class SpeechLine(Line, event="speech"):
    text: str


@dataclass(frozen=True)
class ThoughtLine(Line, event="thought"):
    text: str


@dataclass(frozen=True)
class ToldLine(Line, event="told"):
    """What the manager told the teacher."""

    text: str = ""


@dataclass(frozen=True)
class CommandLine(Line):
    """What a teacher's call and a change by hand have in common."""

    name: str
    arguments: dict[str, Any]
    ok: StrictBool
    result: str


@dataclass(frozen=True)
class CallLine(CommandLine, event="call"):
    pass


@dataclass(frozen=True)
class ByHandLine(CommandLine, event="by_hand"):
    ONLY_WHILE_THEY_APPLY: ClassVar[dict[str, object]] = {"explanation": ""}

    explanation: str = ""
    """The part of the result that is worth showing."""


@dataclass(frozen=True)
class UsageLine(Line, event="usage"):
    prompt_tokens: int
    reply_tokens: int
    cached_tokens: int
    estimated: bool
    total_tokens: int


@dataclass(frozen=True)
class ClosingNoteLine(Line, event="closing_note"):
    """What the model wrote as the workshop closed."""

    assigned: str
    carry_forward: str
    tokens: int


@dataclass(frozen=True)
class TeacherLine(Line, event="teacher"):
    """Another teacher took over."""

    teacher: str
    reason: str


@dataclass(frozen=True)
class NoticeLine(Line, event="notice"):
    text: str


@dataclass(frozen=True)
class WentToLine(Line, event="went_to"):
    """In a show, the presenter went back or skipped to this cue."""

    cue: int | None = None


# Voices


@dataclass(frozen=True)
class VoiceBeganLine(Line, event="voice_began"):
    pass


@dataclass(frozen=True)
class VoiceDismissedLine(Line, event="voice_dismissed"):
    pass


@dataclass(frozen=True)
class DraftLine(Line, event="draft"):
    text: str


@dataclass(frozen=True)
class VoicedLine(Line, event="voiced"):
    """A batch of speech was queued for the speaker."""

    text: str
    start_s: float
    synthesis_s: float = 0.0


@dataclass(frozen=True)
class HearingLine(Line, event="hearing"):
    works: bool


@dataclass(frozen=True)
class KeptAudioLine(Line, event="kept_audio"):
    file: str


# The music


@dataclass(frozen=True)
class SettingsLine(Line, event="settings"):
    ONLY_WHILE_THEY_APPLY: ClassVar[dict[str, object]] = {
        "acoustic": False,
        "partner": "off",
        "spared": [],
        "paused": False,
        "trim": [0, 0],
        "voice_speed": 1.0,
        "accompaniment": "auto",
    }

    song: str
    bars: list[int]
    tempo_multiplier: float
    mode: str
    haptics: dict[str, Any]
    strength_allowed: float = field(default=1.0, kw_only=True)
    overlay: bool
    score_hidden: bool
    levels: dict[str, dict[str, Any]]
    activity: Activity
    instrument: Instrument = "flute"
    hands: Hands = "both"
    keyboard: list[int] = field(default_factory=lambda: [*FULL_KEYBOARD])
    acoustic: bool = False
    partner: Partner = "off"
    spared: list[int] = field(default_factory=list)
    paused: bool = False
    trim: list[int] = field(default_factory=lambda: [0, 0])
    voice_speed: float = 1.0
    accompaniment: Accompaniment = "auto"


@dataclass(frozen=True)
class InputLine(Line, event="input"):
    pitch: int
    loudness: float
    """0 ends the note."""
    at_s: float


@dataclass(frozen=True, kw_only=True)
class NoteLine(Line, event="note"):
    """It has the fields of a `Verdict`, and the names of its notes."""

    ONLY_WHILE_THEY_APPLY: ClassVar[dict[str, object]] = {"doubtful": False, "fault": None}

    score_id: str | None
    bar: int
    written: int | None
    played: int | None
    onset_s: float | None
    pitch: PitchVerdict
    timing: TimingVerdict | None
    corrected: bool = False
    in_rest: bool = False
    slight: bool = False
    offset_s: float | None = None
    held: float | None = None
    cut_short: bool = False
    written_name: str | None = None
    played_name: str | None = None
    doubtful: bool = False
    fault: Fault | None = None
    quarters: float
    hand: int = 0
    fifths: int | None = None


@dataclass(frozen=True)
class RestLine(Line, event="rest"):
    bar: int
    start_s: float
    end_s: float
    quarters: float
    hand: int = 0


@dataclass(frozen=True)
class GuideLine(Line, event="guide"):
    finger: int
    direction: Direction
    strength: float = 0.0


@dataclass(frozen=True)
class PlayheadLine(Line, event="playhead"):
    position: int


@dataclass(frozen=True)
class PartnerLine(Line, event="partner"):
    ONLY_WHILE_THEY_APPLY: ClassVar[dict[str, object]] = {"timbre": 0}

    due_s: float
    pitch: int
    length_s: float
    loudness: float
    timbre: int = 0


@dataclass(frozen=True)
class OrchestraLine(Line, event="orchestra"):
    due_s: float
    written_s: float
    pace: float
    hold_s: float
    loudness: float


@dataclass(frozen=True)
class PracticeStartedLine(Line, event="practice_started"):
    origin_s: float


@dataclass(frozen=True)
class ProgressLine(Line, event="progress"):
    report: str
    bars_left: int


@dataclass(frozen=True)
class PracticeEndedLine(Line, event="practice_ended"):
    report: str
    rating: float
    completed: bool
    review: dict[str, Any] | None = None
    """The verdicts as they stood at the end. Without it, those that were given live stand."""


@dataclass(frozen=True)
class ReferenceStartedLine(Line, event="reference_started"):
    """A demonstration has all the fields. The reference is of the selection, and has only the first."""

    ONLY_WHILE_THEY_APPLY: ClassVar[dict[str, object]] = dict.fromkeys(
        ("source", "bars", "trim", "tempo_multiplier", "sounds")
    )

    origin_s: float
    source: Literal["written", "take"] | None = None
    bars: list[int] | None = None
    trim: list[int] | None = None
    tempo_multiplier: float | None = None
    sounds: list[list[float]] | None = None
    """Each has a pitch, an onset, an end and a gain."""


@dataclass(frozen=True)
class PointedLine(Line, event="pointed"):
    bar: int | None
    quarters: float | None
    part: ScreenPart | None
    pitches: list[int]


@dataclass(frozen=True)
class ReferenceEndedLine(Line, event="reference_ended"):
    completed: bool


@dataclass(frozen=True)
class RoutineLine(Line, event="routine"):
    name: str
    text: str


@dataclass(frozen=True)
class RoutineEndedLine(Line, event="routine_ended"):
    name: str
    text: str
    passed: bool


# What only a second run needs. `manager.journal.inputs` turns the inputs into JSON and back.


@dataclass(frozen=True)
class MachineStartedLine(Line, event="machine_started"):
    take: list[list[Any]] | None
    output_delay_s: float


@dataclass(frozen=True)
class MachineLostLine(Line, event="machine_lost"):
    pass


@dataclass(frozen=True)
class MachineInputLine(Line, event="machine_input"):
    input: dict[str, Any]
    at_s: float
    reached_s: float


@dataclass(frozen=True)
class ManagerInputLine(Line, event="manager_input"):
    inputs: list[Any]
    at_s: float


L = TypeVar("L", bound=Line)


def kind_of(row: Row) -> type[Line]:
    """Plain `Line` for an event that this Fipple does not know."""
    return _KINDS.get(row["event"], Line)


def from_json(row: Row, kind: type[L]) -> L:
    """Unknown fields are passed over. One that is missing or of the wrong type raises a ValueError."""
    plain: type = kind
    line: L = _adapter(plain).validate_python(row)
    return line


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


@cache
def _field_names(kind: type) -> tuple[str, ...]:
    return tuple(each.name for each in fields(kind) if each.name != "t")
