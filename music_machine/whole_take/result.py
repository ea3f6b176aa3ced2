"""A review of a whole take: all that a live one has, and what only hindsight can add."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, Literal

from music_machine.judging.rating import BEST, WORST, points_off
from music_machine.judging.review import BarTimes, Review
from music_machine.whole_take.expression import Unobserved
from music_machine.whole_take.remarks import Remark

Evidence = Literal["enough", "too_little", "too_noisy", "another_piece"]


@dataclass(frozen=True)
class BarReport(BarTimes):
    """The times are of the last time that it was played."""

    printed: str = ""
    flagged: bool = False
    notes_right: int = 0
    notes_written: int = 0
    length_ratio: float = 1.0
    """Against the player's usual bar."""
    lapses: tuple[str, ...] = ()
    loudness_right: float | None = None
    loudness_left: float | None = None
    pedal: float = 0.0
    not_observed: tuple[Unobserved, ...] = ()


@dataclass(frozen=True)
class Issue:
    kind: str
    weight: float
    """The points that it takes off the rating."""
    bars: tuple[int, ...]
    text: str


@dataclass(frozen=True)
class TempoReport:
    beats_per_minute: float
    marked_beats_per_minute: float | None
    marking: str | None
    steadiness: float
    """From 0 to 1."""


@dataclass(frozen=True)
class WholeReview(Review):
    """The result of reviewing a recording from start to end."""

    bars: tuple[BarReport, ...]
    evidence: Evidence = "enough"
    remarks: tuple[Remark, ...] = ()
    issues: tuple[Issue, ...] = ()
    tempo: TempoReport | None = None

    @cached_property
    def points_off(self) -> dict[str, float]:
        if self.evidence != "enough":
            return {"notes": BEST - WORST}
        points = {issue.kind: issue.weight for issue in self.issues}
        # Notes that were cut short are listed as articulation, and yet they are slips.
        if cut_short := points_off(self).get("cut_short"):
            points |= {
                "cut_short": cut_short,
                "articulation": points.get("articulation", cut_short) - cut_short,
            }
        return points

    def to_json(self) -> dict[str, Any]:
        remarks = [{"kind": r.kind, **asdict(r.bars), "at_s": r.at_s, "text": r.text} for r in self.remarks]
        return {
            **super().to_json(),
            "bars": [_rounded(vars(bar)) for bar in self.bars],
            "rating": self.rating if self.evidence == "enough" and self.heard_enough else None,
            "evidence": self.evidence,
            "remarks": list(map(_rounded, remarks)),
            "issues": [_rounded(vars(issue)) for issue in self.issues],
            "tempo": self.tempo and _rounded(vars(self.tempo)),
        }


def _rounded(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: round(value, 4) if isinstance(value, float) else value for name, value in fields.items()}
