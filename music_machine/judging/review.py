"""The one result type of a take, and the rules for what counts as a mistake."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple

from music_machine.judging.coverage import Coverage, is_heard_enough
from music_machine.judging.passage import Passage, Written
from music_machine.judging.rating import accuracy_of, points_off, rating_of
from songs.bar_names import COUNTED, BarNames
from songs.caching import Caching
from songs.hands import LEFT, RIGHT
from songs.pitch import pitch_name
from songs.score import Segment

ON_TIME_S = 0.15
_MIDDLE_C = 60
PitchVerdict = Literal["correct", "octave_wrong", "unrelated", "missed", "extra"]
TimingVerdict = Literal["on_time", "early", "late"]
Fault = Literal["overblown", "squeak"]


class Tone(NamedTuple):
    """A note as it sounded, on the take's clock."""

    pitch: int
    onset_s: float
    end_s: float
    loudness: float | None
    """From 0 to 1. A microphone does not tell."""

    def rounded(self) -> "Tone":
        loudness = None if self.loudness is None else round(self.loudness, 2)
        return Tone(self.pitch, round(self.onset_s, 4), round(self.end_s, 3), loudness)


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
    cut_short: bool = False
    loudness: float | None = None
    """From 0 to 1."""
    fifths: int = 0
    """The key that spells it as the score does."""
    moved: bool = False
    """Wrong only as its whole passage is, which lay in another octave or key."""

    @property
    def shift(self) -> int:
        """The semitones by which it was played above what is written."""
        return 0 if self.played is None or self.written is None else self.played - self.written

    @property
    def fits(self) -> bool:
        """It is the tune's note, if not in its octave or key."""
        return self.pitch in ("correct", "octave_wrong") or self.moved

    @property
    def right(self) -> bool:
        """The written note was played, or may have been. Its timing and its length are counted apart."""
        return self.pitch == "correct" or self.doubtful

    @property
    def out_of_time(self) -> bool:
        return self.timing in ("early", "late") and not self.doubtful

    @property
    def mistake(self) -> bool:
        return not self.doubtful and (not self.right or self.out_of_time or self.cut_short)

    @property
    def written_name(self) -> str | None:
        return None if self.written is None else pitch_name(self.written, self.fifths)

    @property
    def played_name(self) -> str | None:
        if self.played is None:
            return None
        if self.written is not None and (self.played - self.written) % 12:
            return _name_beside(self.played, self.written, self.fifths)
        return pitch_name(self.played, self.fifths)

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
            "cut_short": self.cut_short,
            "written_name": self.written_name,
            "played_name": self.played_name,
            **({"doubtful": True} if self.doubtful else {}),
            **({"moved": True} if self.moved else {}),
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


def _name_beside(played: int, written: int, fifths: int) -> str:
    """A sharp or a flat that was forgotten leaves the natural of the same letter: F for F#, and never E#."""
    natural = pitch_name(played)
    same_letter = len(natural) == 2 and natural[0] == pitch_name(written, fifths)[0]
    return natural if same_letter else pitch_name(played, fifths)


def finding_to_stored(finding: Finding) -> dict[str, Any]:
    """With its place in the score, so that it can be marked there again."""
    place = {name: value for name, value in vars(finding).items() if name in ("quarters", "hand", "fifths")}
    return finding.to_json() | place


def finding_from_stored(entry: Mapping[str, Any]) -> Finding:
    kind = Verdict if "pitch" in entry else HeldRest
    known = {each.name: entry[each.name] for each in fields(kind) if each.name in entry}
    return kind(**{"quarters": 0.0, **known})


def pitch_verdict(written: int, played: int) -> PitchVerdict:
    if played == written:
        return "correct"
    return "octave_wrong" if (played - written) % 12 == 0 else "unrelated"


def timing_verdict(offset_s: float) -> TimingVerdict:
    if abs(offset_s) <= ON_TIME_S + 1e-6:
        return "on_time"
    return "early" if offset_s < 0 else "late"


def attempted(note: Written, pitch: int, onset_s: float, timed: bool, corrected: bool = False) -> Verdict:
    offset_s = onset_s - note.onset_s if timed else None
    timing = None if offset_s is None else timing_verdict(offset_s)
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
        offset_s=offset_s,
        fifths=note.fifths,
    )


def missed(note: Written) -> Verdict:
    return Verdict(
        note.id,
        note.bar,
        note.pitch,
        None,
        None,
        "missed",
        None,
        note.quarters,
        hand=note.hand,
        fifths=note.fifths,
    )


def extra(
    bar: int, quarters: float, pitch: int, onset_s: float, in_rest: bool = False, fifths: int = 0
) -> Verdict:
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
        fifths=fifths,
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
    explains: tuple[str, ...] = ()
    """The kinds of mistake in its bars that are only its symptoms, such as "late"."""
    pitches: tuple[int, ...] = ()
    """Of a finger change: the note that it leaves, and the one that it reaches."""

    def to_json(self) -> dict[str, Any]:
        return {"kind": self.kind, "bars": list(self.bars), "text": self.text}

    def to_stored(self) -> dict[str, Any]:
        more = {"weight": round(self.weight, 3), "explains": [*self.explains], "pitches": [*self.pitches]}
        return self.to_json() | more

    @staticmethod
    def from_stored(entry: Mapping[str, Any]) -> "Pattern":
        bars, explains, pitches = (tuple(entry.get(name, ())) for name in ("bars", "explains", "pitches"))
        return Pattern(entry["kind"], bars, entry["text"], entry.get("weight", 0.0), explains, pitches)


@dataclass(frozen=True)
class BarTimes:
    bar: int
    start_s: float
    end_s: float


@dataclass(frozen=True)
class Review(Caching):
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
    tones: tuple[Tone, ...] = field(default=(), kw_only=True)
    """All that was played, with the passing notes that no verdict counts."""
    bar_names: BarNames = field(default=COUNTED, kw_only=True)

    @property
    def where(self) -> str:
        """Its bars, as people call them."""
        return self.bar_names.span(self.segment)

    @property
    def notes(self) -> list[Verdict]:
        return [finding for finding in self.findings if isinstance(finding, Verdict)]

    @property
    def written_notes(self) -> list[Verdict]:
        return [note for note in self.notes if note.pitch != "extra"]

    @property
    def heard_notes(self) -> list[Verdict]:
        """The written notes that could be judged."""
        return [note for note in self.written_notes if not note.doubtful]

    @property
    def unheard_notes(self) -> list[Verdict]:
        return [note for note in self.written_notes if note.doubtful]

    @property
    def heard_enough(self) -> bool:
        return is_heard_enough(self.written_notes)

    @property
    def notes_right(self) -> int:
        """Of those that were heard, by pitch alone."""
        return sum(note.right for note in self.heard_notes)

    @property
    def notes_timed(self) -> int:
        """Those whose timing was judged."""
        return sum(note.timing is not None for note in self.heard_notes)

    @property
    def notes_on_time(self) -> int:
        return self.notes_timed - sum(note.out_of_time for note in self.written_notes)

    @property
    def mistakes(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.mistake]

    @property
    def silent(self) -> bool:
        return all(note.played is None or note.doubtful for note in self.notes)

    @cached_property
    def points_off(self) -> dict[str, float]:
        """What each kind of fault takes off the rating."""
        return points_off(self)

    @property
    def accuracy(self) -> float:
        return accuracy_of(self.points_off)

    @property
    def rating(self) -> float:
        return rating_of(self.points_off)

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
            "coverage": self.coverage.to_json(),
            "patterns": [pattern.to_json() for pattern in self.patterns],
        }

    def to_stored(self) -> dict[str, Any]:
        """With each finding's place in the score, so that it can be marked there again."""
        document = self.to_json()
        rests = [finding for finding in self.findings if isinstance(finding, HeldRest)]
        if self.bar_names.differ:
            document["bar_names"] = self.bar_names.to_json()
        return document | {
            "notes": [*map(finding_to_stored, self.notes)],
            "rests": [*map(finding_to_stored, rests)],
            "patterns": [pattern.to_stored() for pattern in self.patterns],
            "timed": self.timed,
            "tones": [[*tone] for tone in self.tones],
        }

    @staticmethod
    def from_stored(document: Mapping[str, Any], segment: Segment) -> "Review":
        """What an earlier release did not store is left empty."""
        findings = map(finding_from_stored, [*document.get("notes", ()), *document.get("rests", ())])
        return Review(
            segment,
            tuple(sorted(findings, key=lambda finding: (finding.bar, finding.quarters))),
            tuple(BarTimes(bar["bar"], bar["start_s"], bar["end_s"]) for bar in document.get("bars", ())),
            document.get("timed", True),
            bool(document.get("completed")),
            delay_removed_s=document.get("delay_removed_s"),
            coverage=Coverage.from_json(document.get("coverage", {})),
            patterns=tuple(map(Pattern.from_stored, document.get("patterns", ()))),
            tones=tuple(Tone(*tone) for tone in document.get("tones", ())),
            bar_names=BarNames.from_json(document.get("bar_names")),
        )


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
    return Review(segment, within, times, timed, completed, bar_names=passage.score.bar_names)
