"""All that a study keeps of one participant. It is only ever added to, and says where they stand."""

from collections.abc import Callable, Iterable
from datetime import datetime
from typing import Annotated, Literal, TypeVar

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, TypeAdapter

from music_machine.haptics.comfort import Comfort

FORMAT_VERSION = 1
DeviationKind = Literal[
    "stopped", "comfort", "refused", "silent", "gloves_held", "fitting", "other_teacher", "resumed", "early"
]
Cause = Literal["participant", "teacher", "researcher", "machine"]


def local_time() -> datetime:
    return datetime.now().astimezone().replace(microsecond=0)


class _Stored(BaseModel):
    model_config = ConfigDict(frozen=True)


class Enrolment(_Stored):
    entry: Literal["enrolment"] = "enrolment"
    version: int = FORMAT_VERSION
    at: AwareDatetime
    participant: str
    slot: int
    simulated: bool
    consent: str
    """The words that they agreed to."""


class _Placed(_Stored):
    at: AwareDatetime
    order: int | None
    """Of the part. The questions at the start and at the end belong to none."""
    phase: str


class NoteRow(_Stored):
    bar: int
    score_id: str | None
    written: int | None
    played: int | None
    written_onset_s: float | None
    played_onset_s: float | None
    written_length_s: float | None
    played_length_s: float | None
    offset_s: float | None
    pitch: str
    timing: str | None
    right: bool
    guided: bool
    fingers_guided: int
    guidance_strength: float | None
    score_hidden: bool


class TakeFacts(_Stored):
    accuracy: float
    rating: float
    completed: bool
    whole: bool
    notes_written: int
    notes_right: int
    notes_on_time: int | None
    notes_guided: int
    first_bar: int
    last_bar: int
    tempo: float
    mode: str
    guidance_strength: float | None
    gloves: str
    score_hidden: bool
    duration_s: float


class Played(_Placed):
    entry: Literal["take"] = "take"
    elapsed_s: float
    """Since the phase's first music."""
    facts: TakeFacts
    notes: tuple[NoteRow, ...]


class Listened(_Placed):
    entry: Literal["listen"] = "listen"
    elapsed_s: float


class Answer(_Placed):
    entry: Literal["answer"] = "answer"
    question: str
    text: str
    value: int | None = None
    words: str | None = None


class Deviation(_Placed):
    entry: Literal["deviation"] = "deviation"
    kind: DeviationKind
    by: Cause
    detail: str


class ComfortKept(_Stored):
    entry: Literal["comfort"] = "comfort"
    comfort: Comfort
    paused: bool


Entry = Annotated[
    Enrolment | Played | Listened | Answer | Deviation | ComfortKept, Field(discriminator="entry")
]
ENTRY: TypeAdapter[Entry] = TypeAdapter(Entry)
Kind = TypeVar("Kind")
Placed = TypeVar("Placed", bound=_Placed)


class Record:
    def __init__(
        self,
        enrolment: Enrolment,
        entries: Iterable[Entry] = (),
        keep: Callable[[Entry], None] = lambda _: None,
    ) -> None:
        self.enrolment = enrolment
        self.entries = list(entries)
        self.keep = keep

    def add(self, entry: Entry) -> None:
        self.keep(entry)
        self.entries.append(entry)

    def all(self, kind: type[Kind]) -> list[Kind]:
        return [entry for entry in self.entries if isinstance(entry, kind)]

    def during(self, kind: type[Placed], order: int | None, phase: str) -> list[Placed]:
        return [entry for entry in self.all(kind) if (entry.order, entry.phase) == (order, phase)]

    @property
    def has_worn_gloves(self) -> bool:
        """A second take with them starts only once the first was found comfortable."""
        takes = (played.facts for played in self.all(Played))
        return sum(take.gloves == "armed" and take.notes_guided > 0 for take in takes) > 1

    @property
    def comfort(self) -> ComfortKept:
        return next(reversed(self.all(ComfortKept)), ComfortKept(comfort=Comfort(), paused=False))
