"""Reads a finished take again where the live judge lost a player who was out of step, or transposed."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from music_machine.judging import review
from music_machine.judging.passage import Passage, Written
from music_machine.judging.review import Finding, HeldRest, Pattern, Verdict
from music_machine.judging.settling import PlayedNote
from music_machine.whole_take.recording import Recording, Struck
from music_machine.whole_take.remarks import Remark
from music_machine.whole_take.reviewing import review_take
from songs.hands import LEFT, RIGHT
from songs.winds import Wind

_FEWEST_MISFITS, _FEWEST_OUT_OF_STEP, _CLOSE_TOGETHER = 3, 4, 8
_FEWEST_GAINED, _MOST_MISFITS_LEFT = 2, 0.6
_MOST_NOTES = 3000
"""Beyond this many, the take's end would keep the player waiting."""


class Rereading(NamedTuple):
    findings: list[Finding]
    turns: list[Pattern]
    """Where the hands played one after the other. They then kept their own time, and not the click's."""


def read_again(
    passage: Passage,
    wind: Wind | None,
    findings: Sequence[Finding],
    played: Sequence[PlayedNote],
    timed: bool,
    now_s: float,
    completed: bool,
) -> Rereading | None:
    """None unless that explains the playing far better. The click still keeps the time, but for turns."""
    live = [finding for finding in findings if isinstance(finding, Verdict)]
    meant = sum(note.meant for note in played)
    # Chord by chord, a key in another octave is easily taken for the other hand's.
    displaced = timed and not wind and _bunched([v.pitch == "octave_wrong" for v in live], _FEWEST_MISFITS)
    if max(len(played), len(passage.notes)) > _MOST_NOTES or not (displaced or _was_lost(live, meant, timed)):
        return None
    notes = sorted(
        Struck(note.onset_s, min(note.end_s, now_s), note.pitch, max(1, round(127 * note.loudness)))
        for note in played
        if not note.taken_back
    )
    whole = review_take(passage, Recording(tuple(notes)), wind)
    again = whole.notes
    answers = {(v.quarters, v.written): v for v in reversed(again) if v.played is not None}
    reached = max((quarters for quarters, written in answers if written is not None), default=-1.0)
    asked = [note for note in passage.notes if completed or note.quarters <= reached]
    found = [answers.get((note.quarters, note.pitch)) or review.missed(note) for note in asked]
    gained = _fitting(found, timed) - _fitting(live, timed)
    alone = [remark for remark in whole.remarks if remark.kind == "one_hand"]
    # What a resting hand left out is missing from both readings, and speaks for neither.
    judged = {(verdict.quarters, verdict.written) for verdict in again}
    unplayed = [note for note in asked if (note.quarters, note.pitch) not in judged]
    rested = sum(any(note.bar in remark.bars for remark in alone) for note in unplayed)
    misfits_now, misfits_live = (_misfits(each, meant, timed) - rested for each in (found, live))
    far_better = gained >= _FEWEST_GAINED and misfits_now <= _MOST_MISFITS_LEFT * misfits_live
    moved = displaced and gained >= 0 and any(verdict.moved for verdict in found)
    if not (far_better or moved or (gained > 0 and _out_of_step(live))):
        return None
    others = [each for each in whole.findings if isinstance(each, HeldRest) or each.pitch == "extra"]
    turns = _turns(alone, len(passage.segment))
    if not (turns and timed):
        found = [_as_live(verdict, note, timed) for verdict, note in zip(found, asked, strict=True)]
    return Rereading([*found, *others], turns)


def _turns(alone: Sequence[Remark], bar_count: int) -> list[Pattern]:
    """Nothing, unless each hand had the same bars to itself."""
    spells = [tuple(range(each.bars.first_bar, each.bars.last_bar + 1)) for each in alone]
    if len({bar for bars in spells for bar in bars}) == sum(map(len, spells)):
        return []
    return [
        Pattern("one_hand", bars, remark.text, len(bars) / bar_count)
        for remark, bars in zip(alone, spells, strict=True)
    ]


def _fits(verdict: Verdict, timed: bool) -> bool:
    """Against the click, the right note late after the one before it looks like a correction."""
    return verdict.fits or (verdict.corrected and not timed)


def _fitting(verdicts: Sequence[Verdict], timed: bool) -> int:
    return sum(_fits(verdict, timed) for verdict in verdicts)


def _misfits(verdicts: Sequence[Verdict], meant: int, timed: bool) -> int:
    """Played notes that fit no written one, and written notes that were not played."""
    return max(0, meant - _fitting(verdicts, timed)) + sum(verdict.pitch == "missed" for verdict in verdicts)


def _out_of_step(live: Sequence[Verdict]) -> bool:
    """For some notes on end."""
    return _bunched([verdict.out_of_time for verdict in live], _FEWEST_OUT_OF_STEP)


def _was_lost(live: Sequence[Verdict], meant: int, timed: bool) -> bool:
    """Slips here and there are what they seem. Where the music waits, it may never have moved on."""
    astray = [not _fits(verdict, timed) for verdict in live]
    stuck = not timed and meant - len(live) >= _FEWEST_MISFITS
    # A hand with few notes can be lost among the other's right ones.
    of_each_hand = (
        [flag for flag, verdict in zip(astray, live, strict=True) if verdict.hand == hand and verdict.played]
        for hand in (RIGHT, LEFT)
    )
    bunched = any(_bunched(flags, _FEWEST_MISFITS) for flags in (astray, *of_each_hand))
    return stuck or bunched or (any(astray) and _out_of_step(live))


def _bunched(flags: list[bool], fewest: int) -> bool:
    return any(sum(flags[first : first + _CLOSE_TOGETHER]) >= fewest for first in range(len(flags)))


def _as_live(verdict: Verdict, note: Written, timed: bool) -> Verdict:
    if verdict.played is None or verdict.onset_s is None:
        return verdict
    judged = review.attempted(note, verdict.played, verdict.onset_s, timed, verdict.corrected)
    return replace(judged, slight=verdict.slight, moved=verdict.moved)
