"""What a study's protocol can say."""

import hashlib
import json
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from music_machine.commands import FASTEST_TEMPO, SLOWEST_TEMPO
from music_machine.haptics.settings import PRESETS, Haptics
from music_machine.judging.passage import Hands
from music_machine.state import Instrument

FORMAT_VERSION = 1
MOST_TAKES = 100
PhaseKind = Literal["pre_test", "training", "post_test", "retention"]
Setting = Literal["guidance", "display", "tempo", "bars"]
Visibility = Literal["shown", "hidden"]
_WORDING = {
    "title": True,
    "consent": True,
    "phases": {"__all__": {"instructions"}},
    "questions": {"__all__": {"text", "low", "high"}},
}


def _plain_name(name: str) -> str:
    """It names a folder, and stands in tables."""
    if not (name.isascii() and name[:1].isalpha() and name.replace("-", "").replace("_", "").isalnum()):
        raise ValueError("Begin it with a letter, and use only letters, digits, - and _")
    return name


def _preset(guidance: object) -> object:
    if not isinstance(guidance, str):
        return guidance
    if guidance not in PRESETS:
        raise ValueError(f"There is no mode {guidance[:40]!r}. Choose from {', '.join(PRESETS)}")
    return PRESETS[guidance]


def _range(text: object) -> object:
    if not isinstance(text, str):
        return text
    ends = [end.strip() for end in text.replace("–", "-").split("-")]
    if len(ends) > 2 or not all(end.isdecimal() and len(end) < 6 for end in ends):
        raise ValueError("Write it like 1-4")
    return int(ends[0]), int(ends[-1])


def _scale(ends: tuple[int, int]) -> tuple[int, int]:
    if not 1 <= ends[1] - ends[0] <= 10:
        raise ValueError("A scale has 2 to 11 points. Write it like 1-7")
    return ends


Name = Annotated[str, Field(max_length=40), AfterValidator(_plain_name)]
Range = Annotated[tuple[int, int], BeforeValidator(_range)]


class _Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, str_strip_whitespace=True)


class Display(_Section):
    score: Visibility = "shown"
    played_notes: Visibility = "shown"
    marks: Visibility = "shown"


class Condition(_Section):
    """How the training goes. Tests are the same in every condition."""

    guidance: Annotated[Haptics, BeforeValidator(_preset)] = PRESETS["off"]
    display: Display = Display()
    teacher: Literal["none", "coach", "gpt"] = "none"
    prompts: dict[str, str] = {}
    free: tuple[Setting, ...] = ()
    """What the participant and the teacher may change. All else is locked."""


class Song(_Section):
    song: str = Field(min_length=1, max_length=500)
    bars: Range | None = None
    tempo: float = Field(default=1.0, ge=SLOWEST_TEMPO, le=FASTEST_TEMPO)
    hands: Hands = "both"


class Criterion(_Section):
    accuracy: float = Field(gt=0, le=1)
    in_a_row: int = Field(default=1, ge=1, le=10)


class Phase(_Section):
    name: Name
    kind: PhaseKind
    instructions: str = Field(default="", max_length=600)
    takes: int | None = Field(default=None, ge=1, le=MOST_TAKES)
    minutes: float | None = Field(default=None, gt=0, le=240)
    criterion: Criterion | None = None
    listens: int | None = Field(default=None, ge=0, le=MOST_TAKES)
    after_days: int | None = Field(default=None, ge=1, le=3650)
    display: Display | None = None

    @property
    def is_training(self) -> bool:
        return self.kind == "training"

    @property
    def most_takes(self) -> int:
        return self.takes or (MOST_TAKES if self.is_training else 1)

    @property
    def most_listens(self) -> int | None:
        return 0 if self.listens is None and not self.is_training else self.listens


class Question(_Section):
    name: Name
    when: Name
    """`start`, `end`, or the phase after which it is asked."""
    text: str = Field(min_length=1, max_length=300)
    scale: Annotated[Range, AfterValidator(_scale)] | None = None
    """Without one, it is answered in words."""
    low: str = Field(default="", max_length=40)
    high: str = Field(default="", max_length=40)


class Protocol(_Section):
    version: int
    name: Name
    title: str = Field(default="", max_length=120)
    seed: int
    design: Literal["within", "between"]
    instrument: Instrument = "flute"
    acoustic: bool = False
    real_gloves: bool = False
    consent: str = Field(min_length=1, max_length=20_000)
    conditions: dict[Name, Condition] = Field(min_length=2, max_length=6)
    songs: tuple[Song, ...] = Field(min_length=1, max_length=6)
    phases: tuple[Phase, ...] = Field(min_length=1, max_length=12)
    questions: tuple[Question, ...] = Field(default=(), max_length=100)

    @property
    def fingerprint(self) -> str:
        """Of all but the wording, which may be corrected while a study runs."""
        design = self.model_dump(mode="json", exclude=_WORDING, exclude_defaults=True)  # type: ignore[arg-type]
        return hashlib.sha256(json.dumps(design).encode()).hexdigest()[:16]

    @property
    def needs_a_model(self) -> bool:
        return any(condition.teacher == "gpt" for condition in self.conditions.values())

    def phases_of(self, kind: PhaseKind) -> list[Phase]:
        return [phase for phase in self.phases if phase.kind == kind]
