"""What happened over a whole passage, and so is named once rather than note by note."""

from collections.abc import Iterator
from dataclasses import dataclass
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
        [remark for stretch in stretches for remark in (*_hands_alone(stretch), *_moved(stretch, passage))]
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


def _hands_alone(stretch: Stretch) -> Iterator[Remark]:
    for hands, first, last in stretch.alone:
        onset_s = next((note.onset_s for note in stretch.notes if note.bar >= first), 0.0)
        yield Remark(
            "one_hand", Segment(first, last), float(stretch.when(onset_s)), f"The {hands} hand played alone"
        )


def _moved(stretch: Stretch, passage: Passage) -> Iterator[Remark]:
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
            text = f"{who} played {_octaves(abs(shift))} too {'high' if shift > 0 else 'low'}"
            bars = Segment(notes[0].bar, notes[-1].bar)
            yield Remark("octave", bars, float(stretch.when(notes[0].onset_s)), text, bars.first_bar)


def _merged(remarks: list[Remark]) -> list[Remark]:
    """Passages of one sort that adjoin are one, also across a restart, and both hands moved are one."""
    merged: list[Remark] = []
    for remark in sorted(remarks, key=lambda remark: (remark.text, remark.bars.first_bar)):
        if (
            merged
            and merged[-1].text == remark.text
            and remark.bars.first_bar <= merged[-1].bars.last_bar + 2
        ):
            last = merged.pop()
            bars = Segment(last.bars.first_bar, max(last.bars.last_bar, remark.bars.last_bar))
            remark = Remark(last.kind, bars, min(last.at_s, remark.at_s), last.text, last.flags)
        merged.append(remark)
    once: dict[tuple[str, Segment], Remark] = {}
    for remark in merged:
        _, _, how = remark.text.partition(" played ")
        text = (
            f"Both hands played {how}"
            if remark.kind == "octave" and (how, remark.bars) in once
            else remark.text
        )
        once[how, remark.bars] = Remark(
            remark.kind, remark.bars, remark.at_s, f"{text} in {remark.bars}.", remark.flags
        )
    return list(once.values())


def _octaves(semitones: int) -> str:
    return "an octave" if semitones == 12 else f"{semitones // 12} octaves"
