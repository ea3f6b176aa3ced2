"""What happened over a whole passage, and so is named once rather than note by note."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple

from music_machine.judging.passage import Hands, Passage
from music_machine.whole_take.alignment import Alignment, Stretch
from songs.bar_names import BarNames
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


def remarks_on(alignment: Alignment, passage: Passage) -> list[Remark]:
    stretches, notes, names = alignment.stretches, passage.notes, passage.score.bar_names
    first, last = stretches[0], stretches[-1]
    breaks = () if alignment.in_turns else pairwise(stretches)
    found = [_between(*two, passage) for two in breaks if not _changes_hands(*two)]
    begins_late = (
        first.notes[0].bar > notes[0].bar + 1 if first.alone else first.notes[0].onset_s > notes[0].onset_s
    )
    if begins_late:
        bar = first.notes[0].bar
        found.append(
            Remark("late_start", Segment(bar, bar), first.heard_s[0], f"You began at {names.bar(bar)}.")
        )
    reached = max(stretch.notes[-1].bar for stretch in stretches)
    if reached < notes[-1].bar - bool(last.alone):
        left = Segment(reached + 1, notes[-1].bar)
        if _all_played_before(left, passage):
            found.append(
                Remark(
                    "skipped_repeat", left, last.heard_s[-1], f"You left out the repeat, {names.span(left)}."
                )
            )
        else:
            found.append(
                Remark("early_stop", left, last.heard_s[-1], f"You stopped in {names.bar(reached)}.")
            )
    found += _hands_alone(stretches, names)
    return sorted(found, key=lambda remark: remark.at_s)


def stumble_in(bar: int, at_s: float, names: BarNames) -> Remark:
    text = f"You stumbled in {names.bar(bar)}, and played it again."
    return Remark("stumble", Segment(bar, bar), at_s, text, bar)


def _between(before: Stretch, after: Stretch, passage: Passage) -> Remark:
    left, resumed, at_s = before.notes[-1].bar, after.notes[0].bar, after.heard_s[0]
    score, names = passage.score, passage.score.bar_names
    leaving = names.bar(left, goes_on=True)
    if after.written_s[0] <= before.written_s[-1]:
        again = Segment(min(left, resumed), left)
        ends_bar = (
            passage.bar_at(max(note.end_s for note in before.notes[-8:]) + 1e-3) > left
            or left == score.whole.last_bar
        )
        if ends_bar and len(again) > 2 and _repeats_elsewhere(left, resumed, passage):
            text = f"You played {names.span(again, goes_on=True)} once more than is written."
            return Remark("extra_repeat", again, at_s, text)
        if left - resumed <= _LONGEST_STUMBLE_BARS:
            return stumble_in(left, at_s, names)
        return Remark("restart", again, at_s, f"In {leaving} you went back to {names.bar(resumed)}.", left)
    skipped = Segment(min(left + 1, resumed - 1), max(resumed - 1, left))
    if len(skipped) > 1 and _all_played_before(skipped, passage):
        return Remark("skipped_repeat", skipped, at_s, f"You left out the repeat, {names.span(skipped)}.")
    return Remark("skip", skipped, at_s, f"You skipped from {leaving} to {names.bar(resumed)}.", resumed)


def _all_played_before(bars: Segment, passage: Passage) -> bool:
    """But for a first ending."""
    score = passage.score
    earlier = {bar.printed for bar in score.bars if bar.number < bars.first_bar} - {""}
    return sum(bar.printed in earlier for bar in score.bars_in(bars)) >= 0.6 * len(bars)


def _repeats_elsewhere(left: int, resumed: int, passage: Passage) -> bool:
    score = passage.score
    way = (score.bar(left).printed, score.bar(resumed).printed)
    return all(way) and any((a.printed, b.printed) == way for a, b in pairwise(score.bars))


def _changes_hands(before: Stretch, after: Stretch) -> bool:
    """Going back to play the other hand is a way to practise, and no break."""
    if not (before.alone and after.alone) or after.written_s[0] > before.written_s[-1]:
        return False
    (one, _, last), (other, first, _) = before.alone[-1], after.alone[0]
    return one != other and last == before.notes[-1].bar and first == after.notes[0].bar


class _Spell(NamedTuple):
    """Bars in which a hand played alone."""

    hands: Hands
    first_bar: int
    last_bar: int
    at_s: float


def _hands_alone(stretches: list[Stretch], names: BarNames) -> Iterator[Remark]:
    """Passages of one hand that adjoin are one, also across a restart."""
    merged: list[_Spell] = []
    for spell in sorted(spell for stretch in stretches for spell in _spells_in(stretch)):
        if merged and merged[-1].hands == spell.hands and spell.first_bar <= merged[-1].last_bar + 2:
            last = merged.pop()
            spell = last._replace(
                last_bar=max(last.last_bar, spell.last_bar), at_s=min(last.at_s, spell.at_s)
            )
        merged.append(spell)
    for hands, first_bar, last_bar, at_s in merged:
        bars = Segment(first_bar, last_bar)
        yield Remark("one_hand", bars, at_s, f"The {hands} hand played alone in {names.span(bars)}.")


def _spells_in(stretch: Stretch) -> Iterator[_Spell]:
    for hands, first, last in stretch.alone:
        onset_s = next((note.onset_s for note in stretch.notes if note.bar >= first), 0.0)
        yield _Spell(hands, first, last, float(stretch.when(onset_s)))
