"""What is stored about a learner, as it is checked on the way in. An export is made of these too."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator
from pydantic_core import from_json

from learner.skills import HELP, Key, Skill
from music_machine.haptics.comfort import Comfort
from music_machine.haptics.settings import Haptics
from music_machine.practice.passage import Hands
from music_machine.routines.definitions import FASTEST_BPM, SLOWEST_BPM, Ladder, LadderRules, Routine
from music_machine.state import Instrument
from songs.errors import BadInput

LONGEST_TEXT = 2000
Level = Literal["beginner", "intermediate", "advanced"]
KeptKind = Literal["preset", "routine", "ladder", "plan", "lesson", "assignment", "rules", "gloves"]


def _plain(text: str) -> str:
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())


Words = Annotated[str, Field(max_length=LONGEST_TEXT), AfterValidator(_plain)]
Moment = Annotated[float, Field(ge=0, le=2e11)]
BarNumber = Annotated[int, Field(ge=0, le=100_000)]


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
    song: Words
    instrument: Instrument
    hands: Hands
    mode: Words
    first_bar: BarNumber
    last_bar: BarNumber
    help: int = Field(ge=0, lt=len(HELP))
    tempo: float
    accuracy: float
    review: dict[str, Any]


class Note(_Record):
    workshop: Words
    at: Moment
    seen: Words
    assigned: Words = ""
    carry_forward: Words = ""
    journal: str = Field(default="", max_length=4096, pattern=r"^[^\x00]*$")
    songs: dict[Words, int] = Field(default_factory=dict)
    merged: bool = False


class KeptLadder(_Record):
    ladder: Ladder
    reached: bool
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

    def in_words(self) -> str:
        hand = f", {self.hands} hand" * (self.hands != "both")
        goal = f", up to {self.goal_bpm:g} beats a minute" if self.goal_bpm else ""
        return (
            f"{self.song}, "
            f"bars {self.first_bar}-{self.last_bar}{hand}{goal}{f': {self.remark}' * bool(self.remark)}"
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
    title: str
    instrument: Instrument
    lessons: list[_PlannedLesson]


_BODIES: dict[str, type[BaseModel]] = {
    "preset": Haptics,
    "routine": Routine,
    "ladder": KeptLadder,
    "plan": KeptPlan,
    "assignment": Assignment,
    "rules": LadderRules,
    "gloves": Comfort,
}


class Kept(_Record):
    kind: KeptKind
    name: Words
    at: Moment
    body: dict[str, Any]


class Everything(_Record):
    format: Literal["fipple-learner"] = "fipple-learner"
    version: Literal[1] = 1
    name: str
    profile: Profile
    summary: Summary
    notes: list[Note]
    takes: list[StoredTake]
    skills: list[tuple[Key, Skill]]
    kept: list[Kept]

    @model_validator(mode="after")
    def _can_be_used(self) -> Self:
        for item in (item for item in self.kept if item.kind in _BODIES):
            _BODIES[item.kind].model_validate(item.body)
        for key, skill in self.skills:
            number = re.fullmatch(r"\d{1,6}(/[1-9]\d?)?", key.name, re.ASCII)
            named = (
                number and (key.kind == "rhythm" or not number[1])
                if key.kind in ("bar", "note", "rhythm")
                else True
            )
            seated = key.instrument in get_args(Instrument) and (
                key.kind != "bar" or key.hands in get_args(Hands)
            )
            in_range = all(
                0 <= (value or 0) <= (2e11 if name.endswith("_at") else 1e9)
                for name, value in vars(skill).items()
            )
            if not (named and seated and in_range and skill.help < len(HELP)):
                raise ValueError(f"the skill {key.name[:20]!r} has impossible values")
        for names in (
            [key for key, _ in self.skills],
            [n.workshop for n in self.notes],
            [(k.kind, k.name) for k in self.kept],
        ):
            if len(set(names)) < len(names):
                raise ValueError("a skill, note or saved item is there twice")
        return self


@contextmanager
def checking() -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        fault = error.errors()[0]
        place, said = ".".join(map(str, fault["loc"]))[:80], fault["msg"].removeprefix("Value error, ")
        raise BadInput(f"{f'{place}: ' * bool(place)}{said[0].upper()}{said[1:]}. Correct that.") from error


def read_export(text: str) -> Everything:
    try:
        document = from_json(text, allow_inf_nan=False)
    except ValueError as error:
        raise BadInput("It is not whole JSON. Export the learner again.") from error
    if not isinstance(document, dict) or document.get("format") != "fipple-learner":
        raise BadInput("It is not a learner's export. Make one with: fipple learners export")
    if isinstance(document.get("version"), int) and document["version"] > 1:
        raise BadInput("It was exported by a newer Fipple. Upgrade to import it.")
    with checking():
        return Everything.model_validate(document)
