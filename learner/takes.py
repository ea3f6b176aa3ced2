"""A stored take in brief: what its review says was played and how well, and what that is enough for."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from pydantic import TypeAdapter, ValidationError

from learner.paths import PASS_MARK, PathLesson
from learner.skills import TEMPO_FOR_MASTERY
from music_machine.judging.coverage import Coverage
from music_machine.judging.passage import STAVES_OF, Hands
from music_machine.judging.review import BarTimes, HeldRest, Pattern, Review, Tone, Verdict
from music_machine.state import Instrument
from songs.bar_names import COUNTED, BarNames
from songs.score import Segment
from songs.titles import known_by_title

SHORT_ID = 8
"""People name a take by this many characters at the end of its id, which an import keeps."""
_LOWEST_RATING_THAT_PROVES, _ACCURACY_THAT_PROVES = 3.0, 0.95
_MOST_FAULTY_BARS = 0.25
_TEMPO_ALLOWANCE = 0.9
_MOST_REMARKS, _LONGEST_REMARK = 6, 300
_PARTS = TypeAdapter(tuple[list[Verdict], list[HeldRest], Coverage, tuple[Pattern, ...]])
_SOUND = TypeAdapter(tuple[tuple[BarTimes, ...], tuple[Tone, ...]])


@dataclass(frozen=True)
class Brief:
    """All of a stored take but its notes."""

    id: str
    at: float
    workshop: str
    piece: str
    song: str
    instrument: Instrument
    hands: Hands
    """Those that were asked for."""
    mode: str
    first_bar: int
    last_bar: int
    help: int
    tempo: float
    accuracy: float
    rating: float
    coverage: Coverage
    hands_played: Hands
    faulty_bars: tuple[int, ...]
    remarks: tuple[str, ...]
    bar_names: BarNames = COUNTED

    @property
    def bars_played(self) -> tuple[int, ...]:
        return tuple(sorted(self.coverage.bars(self.hands_played).union(self.coverage.apart)))

    @property
    def kind(self) -> tuple[object, ...]:
        """Takes can be compared if they have this in common."""
        coverage = self.coverage
        played = self.instrument, self.hands_played, self.bars_played, coverage.semitones, coverage.apart
        return self.piece, *played, self.help, coverage.proves_timing, coverage.heard_enough

    def passes(self, bars: Segment, hands: Hands, tempo: float = 0.0) -> bool:
        """A good take of at least those bars, in time and with no help, and not poor just there."""
        if self.help or not is_good(self.accuracy, self.coverage, bars, hands):
            return False
        if self.hands not in ("both", hands) or (hands != "both" and self.instrument != "piano"):
            return False
        is_wider = self.first_bar < bars.first_bar or bars.last_bar < self.last_bar
        if is_wider and sum(bar in bars for bar in self.faulty_bars) > _MOST_FAULTY_BARS * len(bars):
            return False
        return self.tempo >= _TEMPO_ALLOWANCE * tempo

    def finishes(self, lesson: PathLesson) -> bool:
        song = lesson.song()
        return self.piece in (song.piece, known_by_title(lesson.title)) and self.passes(song.whole, "both")


def is_good(accuracy: float, coverage: Coverage, bars: Segment, hands: Hands) -> bool:
    return accuracy >= PASS_MARK and coverage.proves_timing and coverage.includes(bars, hands)


def proves_mastery(help: int, rating: float, accuracy: float, proves_timing: bool, tempo: float) -> bool:
    """Of the bars that were clean in it. Where only one hand counts, the rating is still of both."""
    sound = rating >= _LOWEST_RATING_THAT_PROVES or accuracy >= _ACCURACY_THAT_PROVES
    return not help and proves_timing and sound and tempo >= TEMPO_FOR_MASTERY


def review_in(document: Mapping[str, Any], segment: Segment) -> Review | None:
    """None if it is damaged, as one from an edited export may be."""
    parts = [document.get(name, empty) for name, empty in (("rests", ()), ("coverage", {}), ("patterns", ()))]
    try:
        notes, rests, coverage, patterns = _PARTS.validate_python((document.get("notes"), *parts))
    except ValidationError:
        return None
    found: list[Verdict | HeldRest] = [*notes, *rests]
    findings = tuple(sorted(found, key=lambda finding: (finding.bar, finding.quarters)))
    review = Review(segment, findings, (), bool(document.get("timed", True)), bool(document.get("completed")))
    delay_s = document.get("delay_removed_s")
    return replace(
        review,
        coverage=coverage,
        patterns=patterns,
        bar_names=BarNames.from_json(document.get("bar_names")),
        delay_removed_s=delay_s if isinstance(delay_s, float) else None,
    )


def review_with_its_sound(document: Mapping[str, Any], segment: Segment) -> Review | None:
    """With the bars' times and all that sounded. Fipple 0.1 did not store the latter."""
    try:
        bars, tones = _SOUND.validate_python((document.get("bars", ()), document.get("tones", ())))
    except ValidationError:
        return None
    review = review_in(document, segment)
    return review and replace(review, bars=bars, tones=tones)


def rating_in(document: Mapping[str, Any]) -> float:
    rating = document.get("rating")
    return float(rating) if isinstance(rating, int | float) and 1 <= rating <= 5 else 1.0


def entries_in(document: Mapping[str, Any], name: str) -> list[dict[str, Any]]:
    entries = document.get(name)
    return [entry for entry in entries if isinstance(entry, dict)] if isinstance(entries, list) else []


def remarks_in(document: Mapping[str, Any]) -> list[str]:
    """What was not played as written, then the causes of the slips, then what cost the most."""
    entries = (entry for name in ("remarks", "patterns", "issues") for entry in entries_in(document, name))
    texts = (entry["text"].strip() for entry in entries if isinstance(entry.get("text"), str))
    printable = ("".join(filter(str.isprintable, text[:_LONGEST_REMARK])) for text in texts if text)
    return [*dict.fromkeys(text if text.endswith((".", "!", "?")) else f"{text}." for text in printable)]


def leading_remarks_in(document: Mapping[str, Any]) -> list[str]:
    """Many stumbles do not crowd out the patterns."""
    some = entries_in(document, "remarks")[: _MOST_REMARKS // 2]
    return remarks_in({**document, "remarks": some})[:_MOST_REMARKS]


def faulty_bars_in(document: Mapping[str, Any], review: Review, hands: Hands) -> list[int]:
    """A recording's review also flags a bar for a break or a hesitation, which is either hand's fault."""
    bars = entries_in(document, "bars") if "evidence" in document else []
    slips = [each for each in review.mistakes if not getattr(each, "slight", False)]
    of_the_other = {
        n for n in slips if isinstance(n, Verdict) and n.written and n.hand not in STAVES_OF[hands]
    }
    accounted_for = {note.bar for note in of_the_other}
    flagged = {
        number
        for bar in bars
        if bar.get("flagged") and isinstance(number := bar.get("bar"), int)
        if bar.get("lapses") or number not in accounted_for
    }
    return sorted(flagged | {each.bar for each in slips if each not in of_the_other})
