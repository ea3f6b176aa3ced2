"""What is stored about a learner, as it is checked on the way in. An export is made of these too."""

from base64 import urlsafe_b64decode
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from learner.skills import HELP
from music_machine.haptics.comfort import Comfort
from music_machine.haptics.settings import Haptics
from music_machine.judging.passage import Hands
from music_machine.routines.definitions import FASTEST_BPM, SLOWEST_BPM, Ladder, LadderRules, Routine
from music_machine.state import FULL_KEYBOARD, Instrument
from songs.errors import BadInput
from songs.score import WHOLE_BARS

LONGEST_TEXT = 2000
LONGEST_SOUND_S = 600
YOUNGEST, OLDEST = 2, 120
FEWEST_MINUTES, MOST_MINUTES = 1, 240
Level = Literal["beginner", "intermediate", "advanced"]
KeptKind = Literal[
    "preset",
    "routine",
    "ladder",
    "plan",
    "lesson",
    "assignment",
    "rules",
    "gloves",
    "goal",
    "exercise",
    "place",
]


def _plain(text: str) -> str:
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())


def _from_base64(given: object) -> object:
    return urlsafe_b64decode(given) if isinstance(given, str) else given


Words = Annotated[str, Field(max_length=LONGEST_TEXT), AfterValidator(_plain)]
Moment = Annotated[float, Field(ge=0, le=2e11)]
BarNumber = Annotated[int, Field(ge=0, le=100_000)]
Pitch = Annotated[int, Field(ge=0, le=127)]


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Profile(_Record):
    level: Level = "beginner"
    goals: Words = ""
    preferences: Words = ""
    instructions: Words = ""
    """The human teacher's. No model can change them."""
    child: bool = False
    model_agreed: bool = False
    age: int | None = Field(default=None, ge=YOUNGEST, le=OLDEST)
    """It is never sent to a model."""
    age_since: date | None = None
    """The day on which they were that old."""
    minutes: int | None = Field(default=None, ge=FEWEST_MINUTES, le=MOST_MINUTES)
    """That a lesson usually has."""
    has_played: bool | None = None
    """Any instrument, before they came to Fipple."""
    wants_gloves: bool | None = None

    @property
    def may_use_a_model(self) -> bool:
        return self.model_agreed or not self.child


class Summary(_Record):
    """Of the notes that have been merged."""

    workshops: int = 0
    first_at: Moment = 0
    last_at: Moment = 0
    takes_by_song: dict[Words, int] = Field(default_factory=dict)
    carried: tuple[Words, ...] = ()


class StoredTake(_Record):
    id: Words
    at: Moment
    workshop: Words
    piece: Words = ""
    """Empty only in a take of Fipple 0.1 that has yet to be upgraded."""
    song: Words
    """The piece's title at the time."""
    recording: Words = ""
    """The digest of the recording that it is the review of."""
    instrument: Instrument
    hands: Hands
    mode: Words
    first_bar: BarNumber
    last_bar: BarNumber
    help: int = Field(ge=0, lt=len(HELP))
    tempo: float
    accuracy: float
    review: dict[str, Any]


class TakeSound(_Record):
    model_config = ConfigDict(ser_json_bytes="base64")

    starts_s: float = Field(ge=-LONGEST_SOUND_S, le=LONGEST_SOUND_S)
    """Where its first sample lies on the take's clock."""
    mp3: Annotated[bytes, BeforeValidator(_from_base64), Field(min_length=1, max_length=20 * 2**20)]


class Comment(_Record):
    at: Moment
    author: Words
    bar: BarNumber
    text: Words
    seen: bool = False
    """By the learner."""


class ExportedTake(StoredTake):
    sound: TakeSound | None = None
    comments: list[Comment] = Field(default_factory=list)


class Note(_Record):
    workshop: Words
    at: Moment
    seen: Words
    assigned: Words = ""
    carry_forward: Words = ""
    journal: str = Field(default="", max_length=4096, pattern=r"^[^\x00]*$")
    songs: dict[Words, int] = Field(default_factory=dict)
    merged: bool = False
    drill: Words = ""
    watch: Words = ""
    """These two are what Fipple worked out from the takes, for `assigned` and the end of `carry_forward`."""
    corrected: tuple[Literal["seen", "assigned", "carry_forward"], ...] = ()
    """A person wrote these, so the workshop no longer does."""


class _Rung(_Record):
    at: Moment
    """When the take was stored that earned it."""
    to_bpm: float = Field(ge=SLOWEST_BPM, le=FASTEST_BPM)


class KeptLadder(_Record):
    ladder: Ladder
    reached: bool
    rungs: list[_Rung] = Field(default_factory=list)
    piece: Words = ""
    song: Words
    instrument: Instrument
    hands: Hands
    first_bar: BarNumber
    last_bar: BarNumber


class Assignment(_Record):
    song: Words
    first_bar: BarNumber
    last_bar: BarNumber
    hands: Hands = "both"
    remark: Words = ""
    start_bpm: float | None = Field(default=None, ge=SLOWEST_BPM, le=FASTEST_BPM)
    goal_bpm: float | None = Field(default=None, ge=SLOWEST_BPM, le=FASTEST_BPM)

    def in_words(self, where: str) -> str:
        hand = "" if self.hands == "both" else f", {self.hands} hand"
        goal = f", up to {self.goal_bpm:g} beats a minute" if self.goal_bpm else ""
        remark = f": {self.remark}" if self.remark else ""
        return f"{self.song}, {where}{hand}{goal}{remark}"


class KeptAssignment(Assignment):
    piece: Words = ""
    instrument: Instrument | None = None
    climbed_at: tuple[Moment, ...] = ()
    """The times of the takes that reached its goal tempo."""

    def is_finished_by(self, ladder: dict[str, Any]) -> bool:
        """Once that ladder has been climbed."""
        return (
            self.goal_bpm is not None
            and ladder["ladder"]["goal_bpm"] >= self.goal_bpm
            and all(
                ladder[name] == getattr(self, name) for name in ("piece", "hands", "first_bar", "last_bar")
            )
            and (self.instrument != "piano" or ladder["instrument"] == "piano")
        )


class _PlannedLesson(_Record):
    heading: str
    goal: str
    first_bar: BarNumber
    last_bar: BarNumber
    hands: Hands
    mode: str
    tempo: float
    beats_per_minute: list[int] = Field(min_length=1)
    steps: list[str]


class KeptPlan(_Record):
    piece: Words = ""
    title: str
    instrument: Instrument
    lessons: list[_PlannedLesson]


class KeptRoutine(Routine):
    """One that names bars, or was made for an exercise, has a song."""

    piece: Words = ""
    song: Words = ""


class Goal(_Record):
    text: Words
    by: date | None = None

    def in_words(self) -> str:
        return f"{self.text.rstrip('.')} (by {self.by})" if self.by else self.text


class Place(_Record):
    """A song and an instrument, as they were on the stand."""

    piece: Words
    song: Words
    instrument: Instrument
    keyboard: tuple[Pitch, Pitch] = FULL_KEYBOARD
    acoustic: bool = False


class WayBack(_Record):
    """The place in a song that an exercise was written for."""

    exercise: Words
    piece: Words
    song: Words
    first_bar: BarNumber
    last_bar: BarNumber
    trim: tuple[BarNumber, BarNumber] = WHOLE_BARS
    hands: Hands = "both"
    tempo: float = Field(default=1.0, gt=0)
    is_song: bool = False
    """It is learned for its own sake, so the way back from its exercises ends at it."""


BODIES: dict[str, type[BaseModel]] = {
    "preset": Haptics,
    "routine": KeptRoutine,
    "goal": Goal,
    "place": Place,
    "exercise": WayBack,
    "ladder": KeptLadder,
    "plan": KeptPlan,
    "assignment": KeptAssignment,
    "rules": LadderRules,
    "gloves": Comfort,
}


class Kept(_Record):
    kind: KeptKind
    name: Words
    at: Moment
    body: dict[str, Any]


Record = Note | StoredTake | Kept


@contextmanager
def checking(*within: str) -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, (*within, *fault["loc"])))[:80]
        said = fault["msg"].removeprefix("Value error, ")
        where = f"{place}: " if place else ""
        raise BadInput(f"{where}{said[0].upper()}{said[1:]}. Correct that.") from error
