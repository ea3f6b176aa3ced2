"""A change from one note to the next that fails again and again, and the finger that is behind it."""

import math
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from statistics import median
from typing import NamedTuple

from music_machine.judging.passage import Passage
from music_machine.judging.review import Pattern, Verdict
from music_machine.judging.settling import Sounded
from music_machine.judging.wording import in_ms
from songs.pitch import pitch_name
from songs.winds import Wind

_FINGERS = (
    "left index finger",
    "left middle finger",
    "left ring finger",
    "right index finger",
    "right middle finger",
    "right ring finger",
    "right little finger",
)
_PART_OF_THE_CHANGE_S, _HELD_UP_S = 0.15, 0.12
_FEWEST_FAILURES, _FEWEST_FOR_A_HABIT = 2, 3
_CHANCE_ALLOWED_FOR_LAG_S = {0.055: 0.01, 0.03: 0.001}
"""Anyone's fingers pass through a note now and then, so the briefer the lag, the more often it must come."""

_Notes = tuple[int, int]


class Change(NamedTuple):
    """One time that a hand went from a note to the next."""

    start: Verdict
    end: Verdict
    failed: bool
    via: int | None = None
    """The note that sounded on the way, or in its place."""
    lag_s: float | None = None
    lagging: tuple[str, ...] = ()
    moving: tuple[str, ...] = ()

    @property
    def notes(self) -> _Notes:
        return self.start.written or 0, self.end.written or 0


def failing_change(
    verdicts: Sequence[Verdict], passage: Passage, wind: Wind | None, played: Sequence[Sounded]
) -> tuple[Pattern, list[Verdict]] | None:
    """The change, or else the finger, that stands out most from the rest, with the notes that it spoilt."""
    changes = [_change(start, end, wind, played) for start, end in _neighbours(verdicts, passage)]
    for shortest_s, chance_allowed in _CHANCE_ALLOWED_FOR_LAG_S.items():
        counted = [
            each._replace(failed=False, lagging=()) if (each.lag_s or math.inf) < shortest_s else each
            for each in changes
        ]
        if group := _standing_out(counted, chance_allowed):
            spoilt = [change.end for change in group if change.failed]
            weight = 0.15 + sum(note.mistake for note in spoilt) / len(changes)
            bars = tuple(sorted({note.bar for note in spoilt}))
            pitches = Counter(each.notes for each in group if each.failed).most_common(1)[0][0]
            return Pattern(
                "finger_change",
                bars,
                _in_words(group, passage.score.bar_names.briefly(bars)),
                weight,
                pitches=pitches,
            ), spoilt
    return None


def _standing_out(changes: list[Change], chance_allowed: float) -> list[Change]:
    by_notes: dict[_Notes, list[Change]] = {}
    by_finger: dict[str, list[Change]] = {}
    for change in changes:
        by_notes.setdefault(change.notes, []).append(change)
        for finger in change.moving if len(change.moving) > 1 else ():
            by_finger.setdefault(finger, []).append(change._replace(failed=finger in change.lagging))
    failing = {notes: group for notes, group in by_notes.items() if _mostly_fails(group, 1)}
    both_ways = [group + failing[b, a] for (a, b), group in failing.items() if a < b and (b, a) in failing]
    suspects = [(group, _FEWEST_FAILURES) for group in by_notes.values()]
    suspects += [(group, _FEWEST_FOR_A_HABIT) for group in (*both_ways, *by_finger.values())]
    tried = sum(len(group) >= fewest for group, fewest in suspects)
    # Or two changes that always fail would each make the other look usual.
    habits = {notes for notes, group in failing.items() if _always_fails_alike(group)}
    usual = [change for change in changes if change.notes not in habits]
    found = [
        (_chance_among(group, usual), group) for group, fewest in suspects if _mostly_fails(group, fewest)
    ]
    chance, group = min(found, key=lambda each: each[0], default=(1.0, []))
    return group if chance * tried <= chance_allowed else []


def _failures(changes: list[Change]) -> int:
    return sum(change.failed for change in changes)


def _mostly_fails(group: list[Change], fewest: int) -> bool:
    return _failures(group) >= max(fewest, len(group) / 2)


def _always_fails_alike(group: list[Change]) -> bool:
    alike = all(change.failed and change.via == group[0].via for change in group)
    return alike and group[0].via is not None and len(group) >= _FEWEST_FOR_A_HABIT


def _chance_among(group: list[Change], usual: list[Change]) -> float:
    spoilt, its = {id(each.end) for each in group if each.failed}, {id(each.end) for each in group}
    failed_elsewhere = sum(each.failed and id(each.end) not in spoilt for each in usual)
    return _chance_of(
        len(spoilt), len(group), failed_elsewhere, sum(id(each.end) not in its for each in usual)
    )


def _chance_of(failed: int, times: int, failed_elsewhere: int, times_elsewhere: int) -> float:
    """That so many would fail, if they were no harder than the other changes."""
    rate = min(0.99, (failed_elsewhere + 0.2) / (times_elsewhere + 2))
    ways = math.lgamma(times + 1) - math.lgamma(failed + 1) - math.lgamma(times - failed + 1)
    return math.exp(min(0.0, ways + failed * math.log(rate)))


def _neighbours(verdicts: Sequence[Verdict], passage: Passage) -> Iterator[tuple[Verdict, Verdict]]:
    """Single notes that follow each other in one hand, of which the first was found."""
    for hand in sorted({note.hand for note in passage.notes}):
        places = (note.quarters for note in passage.notes if note.hand == hand)
        sizes = [(quarters, len(list(chord))) for quarters, chord in groupby(places)]
        steps = {(a, b) for (a, size_a), (b, size_b) in pairwise(sizes) if size_a == size_b == 1}
        its = (v for v in verdicts if v.hand == hand and v.written is not None and v.onset_s is not None)
        for start, end in pairwise(sorted(its, key=lambda verdict: verdict.onset_s or 0.0)):
            found = start.pitch != "unrelated" or start.corrected
            if found and start.written != end.written and (start.quarters, end.quarters) in steps:
                yield start, end


def _change(start: Verdict, end: Verdict, wind: Wind | None, played: Sequence[Sounded]) -> Change:
    began_s, ended_s = start.onset_s or 0.0, end.onset_s or 0.0
    first = bisect_right(played, began_s, key=lambda note: note.onset_s)
    last = bisect_left(played, ended_s, key=lambda note: note.onset_s)
    passing = [
        (min(note.end_s, ended_s) - note.onset_s, note.pitch)
        for note in (played[first:last] if wind else ())
        if note.pitch not in (start.played, start.written, end.played)
        and note.end_s > ended_s - _PART_OF_THE_CHANGE_S
    ]
    held_up_s = (end.offset_s or 0.0) - max(0.0, start.offset_s or 0.0) if start.timing != "early" else 0.0
    via, lag_s = None, None
    if end.pitch == "unrelated":
        via = end.played
    elif passing and max(passing)[0] >= min(_CHANCE_ALLOWED_FOR_LAG_S):
        lag_s, via = max(passing)
    elif end.timing == "late" and start.timing != "late" and held_up_s > _HELD_UP_S:
        lag_s = held_up_s
    moving, lagging = fingers_of(wind, start.written, end.written, via)
    return Change(start, end, via is not None or lag_s is not None, via, lag_s, lagging, moving)


def fingers_of(
    wind: Wind | None, start: int | None, end: int | None, via: int | None
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Those that move from `start` to `end`, and those of them that have not moved yet while `via` sounds."""
    if wind is None:
        return (), ()
    before, after, between = (wind.holes.get(pitch or 0, "") for pitch in (start, end, via))
    names = ("left thumb", *_FINGERS) if wind.thumb else _FINGERS
    moving = [hole for hole, (old, new) in enumerate(zip(before, after, strict=False)) if old != new]
    lagging: list[int] = []
    if between and all(now in (old, new) for now, old, new in zip(between, before, after, strict=False)):
        lagging = [hole for hole in moving if between[hole] == before[hole]]
    if lagging == moving:
        lagging = []
    elif still_open := [hole for hole in lagging if after[hole] == "1"]:
        # Below a hole that is still open, what the fingers do can hardly be heard.
        lagging = [hole for hole in lagging if hole <= still_open[0]]
    return tuple(names[hole] for hole in moving), tuple(names[hole] for hole in lagging)


def _in_words(group: list[Change], where: str) -> str:
    failed = [change for change in group if change.failed]
    ways = Counter(change.notes for change in failed)
    there, *others = (
        [change for change in failed if change.notes == notes] for notes, _ in ways.most_common()
    )
    first = there[0]
    count = f"failed {len(failed)} of {len(group)} times, in {where}"
    if len(others) == 1 and others[0][0].notes == first.notes[::-1]:
        return (
            f"The change from {first.start.written_name} to {first.end.written_name} and back {count}: "
            f"{_cause(there)}. On the way back, {_cause(others[0])}."
        )
    subject = "Changes such as" if others else "The change"
    return f"{subject} from {first.start.written_name} to {first.end.written_name} {count}: {_cause(failed)}."


def _cause(failed: list[Change]) -> str:
    lags_s = [change.lag_s for change in failed if change.lag_s is not None]
    size = f" by about {in_ms(median(lags_s))}" if lags_s else ""
    fingerings = Counter(change.lagging for change in failed if change.lagging)
    vias = Counter(change.via for change in failed if change.via is not None)
    if fingerings:
        fingers = fingerings.most_common(1)[0][0]
        example = next(change for change in failed if change.lagging == fingers)
        *some, last = (finger.removesuffix(" finger") for finger in fingers)
        who = f"{', '.join(some)} and {last} fingers lag" if some else f"{fingers[0]} lags"
        return f"the {who}{size}, so that {pitch_name(example.via or 0, example.end.fifths)} sounds"
    if vias:
        return f"{pitch_name(vias.most_common(1)[0][0], failed[0].end.fifths)} got in the way"
    return f"it came late{size}"
