"""Routines and ladders as they are given and stored."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from music_machine.judging.passage import Hands
from music_machine.judging.review import Review, Verdict

SLOWEST_BPM, FASTEST_BPM = 20, 300
Name = Annotated[
    str,
    Field(min_length=1, max_length=40),
    AfterValidator(lambda name: "_".join(name.casefold().replace("-", " ").split())),
]


class _Strict(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


Measure = Literal["accuracy", "notes", "timing", "length"]


class Step(_Strict):
    action: Literal["listen", "play"]
    begin: int | None = None
    end: int | None = None
    hands: Hands | None = None
    mode: Name | None = None
    tempo: float | None = Field(default=None, ge=0.25, le=2)
    hide_score: bool | None = None
    overlay: bool | None = None
    until: float | None = Field(default=None, ge=0, le=1)
    measure: Measure = "accuracy"
    tries: int = Field(default=3, ge=1, le=10)
    back_to: int | None = Field(default=None, ge=1)


class Routine(_Strict):
    name: Name
    steps: tuple[Step, ...] = Field(min_length=1, max_length=24)
    bars_at_a_time: int | None = Field(default=None, ge=1, le=64)

    @model_validator(mode="after")
    def _can_be_run(self) -> Self:
        if not self.name.replace("_", "").isalnum():
            raise ValueError("a name has letters, digits and underscores only")
        for number, step in enumerate(self.steps, 1):
            if step.until is not None and step.action != "play":
                raise ValueError(f"step {number} only listens, so it can have no until")
            if step.back_to and (step.until is None or step.back_to > number):
                raise ValueError(f"back_to in step {number} needs an until, and an earlier step")
            if step.end is not None and step.begin is None:
                raise ValueError(f"step {number} has an end but no begin")
        return self


class LadderRules(_Strict):
    step_bpm: float = Field(default=5, ge=1, le=60)
    pass_mark: float = Field(default=0.9, gt=0, le=1)
    timing_weight: float = Field(default=0.5, ge=0, le=1)
    extra_weight: float = Field(default=0.5, ge=0, le=1)


def share_with_every_hand(review: Review) -> float:
    """Of the bars. A hand that rested made no mistakes, and yet must not pass."""
    alone = {bar for pattern in review.patterns if pattern.kind == "one_hand" for bar in pattern.bars}
    return 1 - len(alone) / len(review.segment)


class Ladder(LadderRules):
    """A climb in tempo from a start to a goal, with the rules for each step up or down."""

    start_bpm: float = Field(ge=SLOWEST_BPM, le=FASTEST_BPM)
    goal_bpm: float = Field(ge=SLOWEST_BPM, le=FASTEST_BPM)
    at_bpm: float | None = None
    """The rung that was reached."""

    @model_validator(mode="after")
    def _climbs(self) -> Self:
        if not self.start_bpm <= (self.at_bpm or self.start_bpm) <= self.goal_bpm:
            raise ValueError("the goal must not be slower than the start")
        return self

    def score(self, review: Review) -> float:
        def cost(mistake: object) -> float:
            if isinstance(mistake, Verdict) and mistake.pitch != "correct":
                return self.extra_weight if mistake.pitch == "extra" else 1.0
            return self.timing_weight

        right = max(0.0, 1 - sum(map(cost, review.mistakes)) / max(1, len(review.written_notes)))
        return right * share_with_every_hand(review)

    def rule(self) -> str:
        return (
            f"A take passes with {self.pass_mark:.0%} of its notes. A wrong or missed note costs 1, "
            f"an early or late one {self.timing_weight:g}, and an extra one {self.extra_weight:g}."
        )
