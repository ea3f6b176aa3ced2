"""The one result type of a take, and the rules for what counts as a mistake."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal

from music_machine.judging.coverage import Coverage
from music_machine.judging.passage import Passage, Written
from songs.hands import LEFT, RIGHT
from songs.score import Segment

ON_TIME_S = 0.15
_MIDDLE_C = 60
PitchVerdict = Literal["correct", "octave_wrong", "unrelated", "missed", "extra"]
TimingVerdict = Literal["on_time", "early", "late"]
Fault = Literal["overblown", "squeak"]
_LEAST_ACCURACY_FOR_RATING = {5: 0.98, 4: 0.87, 3: 0.7, 2: 0.45, 1: 0.0}


@dataclass(frozen=True)
class Verdict:
    """What became of one written note, or of one played note that is not written."""

    score_id: str | None
    bar: int
    written: int | None
    played: int | None
    onset_s: float | None
    pitch: PitchVerdict
    timing: TimingVerdict | None
    quarters: float
    corrected: bool = False
    in_rest: bool = False
    hand: int = RIGHT
    slight: bool = False
    """Hardly to be heard: a key that was brushed, a doubled note, or one missing inside a chord."""
    fault: Fault | None = None
    offset_s: float | None = None
    """From when it was due. Late is positive."""
    held: float | None = None
    """The share of its written length that it sounded."""
    doubtful: bool = False
    """The microphone may have misheard, so the player is not blamed."""

    @property
    def mistake(self) -> bool:
        return self.pitch != "correct" or self.timing in ("early", "late")

    def to_json(self) -> dict[str, Any]:
        return {
            "score_id": self.score_id,
            "bar": self.bar,
            "written": self.written,
            "played": self.played,
            "onset_s": None if self.onset_s is None else round(self.onset_s, 4),
            "pitch": self.pitch,
            "timing": self.timing,
            "corrected": self.corrected,
            "in_rest": self.in_rest,
            "slight": self.slight,
            "offset_s": None if self.offset_s is None else round(self.offset_s, 4),
            "held": None if self.held is None else round(self.held, 3),
            **({"doubtful": True} if self.doubtful else {}),
            **({"fault": self.fault} if self.fault else {}),
        }


@dataclass(frozen=True)
class HeldRest:
    """A rest that the note before it was held through."""

    bar: int
    quarters: float
    start_s: float
    end_s: float

    @property
    def mistake(self) -> bool:
        return True

    def to_json(self) -> dict[str, Any]:
        return {"bar": self.bar, "start_s": round(self.start_s, 4), "end_s": round(self.end_s, 4)}


Finding = Verdict | HeldRest


def pitch_verdict(written: int, played: int) -> PitchVerdict:
    if played == written:
        return "correct"
    return "octave_wrong" if (played - written) % 12 == 0 else "unrelated"


def timing_verdict(offset_s: float) -> TimingVerdict:
    if abs(offset_s) <= ON_TIME_S + 1e-6:
        return "on_time"
    return "early" if offset_s < 0 else "late"


def attempted(note: Written, pitch: int, onset_s: float, timed: bool, corrected: bool = False) -> Verdict:
    timing = timing_verdict(onset_s - note.onset_s) if timed else None
    verdict = pitch_verdict(note.pitch, pitch)
    return Verdict(
        note.id,
        note.bar,
        note.pitch,
        pitch,
        onset_s,
        verdict,
        timing,
        note.quarters,
        corrected,
        hand=note.hand,
    )


def missed(note: Written) -> Verdict:
    return Verdict(note.id, note.bar, note.pitch, None, None, "missed", None, note.quarters, hand=note.hand)


def extra(bar: int, quarters: float, pitch: int, onset_s: float, in_rest: bool = False) -> Verdict:
    return Verdict(
        None,
        bar,
        None,
        pitch,
        onset_s,
        "extra",
        None,
        quarters,
        in_rest=in_rest,
        hand=LEFT if pitch < _MIDDLE_C else RIGHT,
    )


def as_blown(finding: Finding, passage: Passage) -> Finding:
    """On a real pipe, the octave above is overblowing, and any other note as high as that is a squeak."""
    if not isinstance(finding, Verdict) or finding.played is None:
        return finding
    meant = (
        finding.written or min(passage.notes, key=lambda note: abs(note.quarters - finding.quarters)).pitch
    )
    if finding.played - meant < 12:
        return finding
    return replace(finding, fault="overblown" if finding.played - meant == 12 else "squeak")


@dataclass(frozen=True)
class Pattern:
    """One cause behind several slips, as a teacher would name it."""

    kind: str
    bars: tuple[int, ...]
    text: str
    weight: float = 0.0

    def to_json(self) -> dict[str, Any]:
        return {"kind": self.kind, "bars": list(self.bars), "text": self.text}


@dataclass(frozen=True)
class BarTimes:
    bar: int
    start_s: float
    end_s: float


@dataclass(frozen=True)
class Review:
    """The result of a take: its verdicts, and the counts and the rating that follow from them."""

    segment: Segment
    findings: tuple[Finding, ...]
    bars: tuple[BarTimes, ...]
    timed: bool
    completed: bool
    delay_removed_s: float | None = field(default=None, kw_only=True)
    """The steady lateness that was put down to a microphone which has not been calibrated."""
    coverage: Coverage = field(default=Coverage(), kw_only=True)
    patterns: tuple[Pattern, ...] = field(default=(), kw_only=True)
    """The weightiest first."""

    @property
    def notes(self) -> list[Verdict]:
        return [finding for finding in self.findings if isinstance(finding, Verdict)]

    @property
    def written_notes(self) -> list[Verdict]:
        return [note for note in self.notes if note.pitch != "extra"]

    @property
    def notes_right(self) -> int:
        return sum(not note.mistake for note in self.written_notes)

    @property
    def mistakes(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.mistake]

    @property
    def silent(self) -> bool:
        return all(note.played is None for note in self.notes)

    @property
    def accuracy(self) -> float:
        """From 0 to 1. A wrong or missed note costs a whole note, and any other mistake half of one."""
        lost = sum(
            1.0 if isinstance(mistake, Verdict) and mistake.pitch in ("unrelated", "missed") else 0.5
            for mistake in self.mistakes
        )
        return max(0.0, 1 - lost / len(self.written_notes)) if self.written_notes else 0.0

    @property
    def rating(self) -> float:
        return next(mark for mark, least in _LEAST_ACCURACY_FOR_RATING.items() if self.accuracy >= least)

    def to_json(self) -> dict[str, Any]:
        flagged = {mistake.bar for mistake in self.mistakes}
        return {
            "notes": [note.to_json() for note in self.notes],
            "rests": [finding.to_json() for finding in self.findings if isinstance(finding, HeldRest)],
            "bars": [
                {
                    "bar": bar.bar,
                    "start_s": round(bar.start_s, 4),
                    "end_s": round(bar.end_s, 4),
                    "flagged": bar.bar in flagged,
                }
                for bar in self.bars
            ],
            "rating": self.rating,
            "completed": self.completed,
            "delay_removed_s": self.delay_removed_s,
            "coverage": asdict(self.coverage),
            "patterns": [pattern.to_json() for pattern in self.patterns],
        }

    def to_stored(self) -> dict[str, Any]:
        """With each finding's place in the score, so that it can be marked there again."""
        document = self.to_json()
        rests = [finding for finding in self.findings if isinstance(finding, HeldRest)]
        for entry, finding in zip(document["notes"] + document["rests"], [*self.notes, *rests], strict=True):
            entry |= {name: value for name, value in vars(finding).items() if name in ("quarters", "hand")}
        return document | {"timed": self.timed}


def review_of(
    passage: Passage,
    segment: Segment,
    findings: Sequence[Finding],
    timed: bool,
    now_s: float,
    completed: bool,
) -> Review:
    within = tuple(sorted((f for f in findings if f.bar in segment), key=lambda f: (f.bar, f.quarters)))
    bars = passage.score.bars_in(segment)
    if timed:
        edges_s = [passage.seconds_at(bar.start_quarters) for bar in bars]
        edges_s.append(passage.seconds_at(bars[-1].end_quarters))
    else:
        first_onset_s = {f.bar: f.onset_s for f in reversed(within) if isinstance(f, Verdict) and f.played}
        edges_s = [now_s]
        for bar in reversed(bars):
            onset_s = first_onset_s.get(bar.number)
            edges_s.insert(0, edges_s[0] if onset_s is None else onset_s)
    times = tuple(BarTimes(bar.number, edges_s[n], edges_s[n + 1]) for n, bar in enumerate(bars))
    return Review(segment, within, times, timed, completed)
