"""What happened over a whole passage, and so is named once rather than note by note."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from typing import Literal

from music_machine.judging.passage import Passage
from music_machine.whole_take.alignment import Alignment, Stretch
from songs.hands import RIGHT
from songs.score import Segment

Kind = Literal[
    "late_start",
    "early_stop",
    "restart",
    "stumble",
    "skip",
    "skipped_repeat",
    "extra_repeat",
    "one_hand",
    "octave",
    "other_key",
]
_LONGEST_STUMBLE_BARS = 1


@dataclass(frozen=True)
class Remark:
    kind: Kind
    bars: Segment
    at_s: float
    text: str
    flags: int | None = None
    """The bar to go back to."""


@dataclass(frozen=True)
class _Manner:
    """Who played some bars, and how: a remark before it is merged with its neighbours and put in words."""

    kind: Kind
    bars: Segment
    at_s: float
    who: str
    how: str
    flags: int | None = None


def remarks_on(alignment: Alignment, passage: Passage) -> list[Remark]:
    stretches, notes = alignment.stretches, passage.notes
    first, last = stretches[0], stretches[-1]
    found = [_between(before, after, passage) for before, after in pairwise(stretches)]
    begins_late = (
        first.notes[0].bar > notes[0].bar + 1 if first.alone else first.notes[0].onset_s > notes[0].onset_s
    )
    if begins_late:
        bar = first.notes[0].bar
        found.append(Remark("late_start", Segment(bar, bar), first.heard_s[0], f"You began at bar {bar}."))
    reached = max(stretch.notes[-1].bar for stretch in stretches)
    if reached < notes[-1].bar - bool(last.alone):
        left = Segment(reached + 1, notes[-1].bar)
        if _all_played_before(left, passage):
            found.append(
                Remark("skipped_repeat", left, last.heard_s[-1], f"You left out the repeat, {left}.")
            )
        else:
            found.append(Remark("early_stop", left, last.heard_s[-1], f"You stopped in bar {reached}."))
    if semitones := alignment.semitones:
        size = abs(semitones)
        amount = f"{size} {'semitones' if size > 1 else 'semitone'}" if size % 12 else _octaves(size)
        text = f"You played it all {amount} {'higher' if semitones > 0 else 'lower'} than written."
        kind: Kind = "other_key" if size % 12 else "octave"
        found.append(Remark(kind, passage.segment, first.heard_s[0], text, first.notes[0].bar))
    found += _merged(
        [manner for stretch in stretches for manner in (*_hands_alone(stretch), *_moved(stretch, passage))]
    )
    return sorted(found, key=lambda remark: remark.at_s)


def stumble_in(bar: int, at_s: float) -> Remark:
    return Remark("stumble", Segment(bar, bar), at_s, f"You stumbled in bar {bar}, and played it again.", bar)


def _between(before: Stretch, after: Stretch, passage: Passage) -> Remark:
    left, resumed, at_s = before.notes[-1].bar, after.notes[0].bar, after.heard_s[0]
    score = passage.score
    if after.written_s[0] <= before.written_s[-1]:
        again = Segment(min(left, resumed), left)
        ends_bar = (
            passage.bar_at(max(note.end_s for note in before.notes[-8:]) + 1e-3) > left
            or left == score.whole.last_bar
        )
        if ends_bar and len(again) > 2 and _repeats_elsewhere(left, resumed, passage):
            return Remark("extra_repeat", again, at_s, f"You played {again} once more than is written.")
        if left - resumed <= _LONGEST_STUMBLE_BARS:
            return stumble_in(left, at_s)
        return Remark("restart", again, at_s, f"In bar {left} you went back to bar {resumed}.", left)
    skipped = Segment(min(left + 1, resumed - 1), max(resumed - 1, left))
    if len(skipped) > 1 and _all_played_before(skipped, passage):
        return Remark("skipped_repeat", skipped, at_s, f"You left out the repeat, {skipped}.")
    return Remark("skip", skipped, at_s, f"You skipped from bar {left} to bar {resumed}.", resumed)


def _all_played_before(bars: Segment, passage: Passage) -> bool:
    """But for a first ending."""
    score = passage.score
    earlier = {bar.printed for bar in score.bars if bar.number < bars.first_bar} - {""}
    return sum(bar.printed in earlier for bar in score.bars_in(bars)) >= 0.6 * len(bars)


def _repeats_elsewhere(left: int, resumed: int, passage: Passage) -> bool:
    score = passage.score
    way = (score.bar(left).printed, score.bar(resumed).printed)
    return all(way) and any((a.printed, b.printed) == way for a, b in pairwise(score.bars))


def _hands_alone(stretch: Stretch) -> Iterator[_Manner]:
    for hands, first, last in stretch.alone:
        onset_s = next((note.onset_s for note in stretch.notes if note.bar >= first), 0.0)
        yield _Manner(
            "one_hand", Segment(first, last), float(stretch.when(onset_s)), f"The {hands} hand", "alone"
        )


def _moved(stretch: Stretch, passage: Passage) -> Iterator[_Manner]:
    hands = {note.hand for note in passage.notes}
    for hand in hands:
        its = (
            (note, shift)
            for note, shift in zip(stretch.notes, stretch.shifts, strict=True)
            if note.hand == hand
        )
        for shift, alike in groupby(its, lambda pair: pair[1]):
            if not shift:
                continue
            notes = [note for note, _ in alike]
            who = "You" if len(hands) == 1 else f"The {'right' if hand == RIGHT else 'left'} hand"
            how = f"{_octaves(abs(shift))} too {'high' if shift > 0 else 'low'}"
            bars = Segment(notes[0].bar, notes[-1].bar)
            yield _Manner("octave", bars, float(stretch.when(notes[0].onset_s)), who, how, bars.first_bar)


def _merged(manners: list[_Manner]) -> list[Remark]:
    """Passages of one sort that adjoin are one, also across a restart, and both hands moved are one."""
    merged: list[_Manner] = []
    for manner in sorted(manners, key=lambda manner: (manner.who, manner.how, manner.bars.first_bar)):
        last = merged[-1] if merged else None
        if (
            last
            and (last.who, last.how) == (manner.who, manner.how)
            and manner.bars.first_bar <= last.bars.last_bar + 2
        ):
            bars = Segment(last.bars.first_bar, max(last.bars.last_bar, manner.bars.last_bar))
            merged[-1] = replace(last, bars=bars, at_s=min(last.at_s, manner.at_s))
        else:
            merged.append(manner)
    once: dict[tuple[str, Segment], Remark] = {}
    for manner in merged:
        how, bars = manner.how, manner.bars
        who = "Both hands" if manner.kind == "octave" and (how, bars) in once else manner.who
        once[how, bars] = Remark(
            manner.kind, bars, manner.at_s, f"{who} played {how} in {bars}.", manner.flags
        )
    return list(once.values())


def _octaves(semitones: int) -> str:
    return "an octave" if semitones == 12 else f"{semitones // 12} octaves"
