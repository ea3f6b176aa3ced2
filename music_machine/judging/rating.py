"""The one rating of a take, live or recorded, and the accuracy that goes with it.

Each kind of fault takes points off 5. Slips take 4 times the root of the share of the notes that they
spoil, since the first few are heard most. Accuracy is that share again, so the two cannot disagree.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence, Sized
from typing import Protocol

BEST, WORST = 5.0, 1.0
POLISH = ("tempo", "balance", "dynamics", "articulation", "ritardando")
"""Faults that leave the notes and their rhythm right. They lower the rating, and not the accuracy."""
MOST_FOR_POLISH = 1.0
_WHOLE_NOTE, _HALF_A_NOTE, _HIDDEN_IN_A_CHORD, _HARDLY_HEARD = 1.0, 0.5, 0.1, 0.02
_FOR_BALANCE_IN_EVERY_BAR = 0.3


class _Judged(Protocol):
    """What the rating reads of a verdict."""

    @property
    def written(self) -> int | None: ...
    @property
    def pitch(self) -> str: ...
    @property
    def slight(self) -> bool: ...
    @property
    def doubtful(self) -> bool: ...
    @property
    def out_of_time(self) -> bool: ...
    @property
    def cut_short(self) -> bool: ...
    @property
    def moved(self) -> bool: ...


class _Habit(Protocol):
    """What the rating reads of a pattern."""

    @property
    def kind(self) -> str: ...
    @property
    def bars(self) -> Sized: ...


class _Reviewed(Protocol):
    """What the rating reads of a review."""

    @property
    def notes(self) -> Sequence[_Judged]: ...
    @property
    def patterns(self) -> Sequence[_Habit]: ...
    @property
    def findings(self) -> Sized: ...
    @property
    def bars(self) -> Sized: ...


def points_off(review: _Reviewed) -> dict[str, float]:
    """For the slips, as `notes`, `octave`, `rhythm` and `cut_short`, and for the `balance`."""
    points = _points_for_slips(review)
    for pattern in review.patterns:
        if pattern.kind == "balance":
            share = min(1.0, len(pattern.bars) / max(1, len(review.bars)))
            points[pattern.kind] = _FOR_BALANCE_IN_EVERY_BAR * math.sqrt(share)
    return points


def rating_of(points: Mapping[str, float]) -> float:
    """From 1 to 5, in tenths."""
    polish = min(MOST_FOR_POLISH, sum(points.get(kind, 0.0) for kind in POLISH))
    return round(max(WORST, BEST - _for_what_was_wrong(points) - polish), 1)


def accuracy_of(points: Mapping[str, float]) -> float:
    """From 0 to 1. With slips alone, it is the share of the notes that they left unspoilt."""
    return round(max(0.0, 1 - (_for_what_was_wrong(points) / (BEST - WORST)) ** 2), 9)


def _for_what_was_wrong(points: Mapping[str, float]) -> float:
    return sum(lost for kind, lost in points.items() if kind not in POLISH)


def _points_for_slips(review: _Reviewed) -> dict[str, float]:
    notes = [note for note in review.notes if not note.doubtful]
    written = sum(note.written is not None for note in notes)
    if not written:
        return {"notes": BEST - WORST}
    held_rests = len(review.findings) - len(review.notes)
    spoilt = defaultdict(float, rhythm=_HALF_A_NOTE * held_rests)
    for kind, cost in map(_cost, notes):
        spoilt[kind] += cost
    total = sum(spoilt.values())
    points = (BEST - WORST) * math.sqrt(min(1.0, total / written))
    return {kind: points * cost / total for kind, cost in spoilt.items() if cost}


def _cost(note: _Judged) -> tuple[str, float]:
    if note.moved:
        return "octave", _HALF_A_NOTE
    if note.pitch == "correct":
        if note.out_of_time:
            return "rhythm", _HALF_A_NOTE
        return "cut_short", _HALF_A_NOTE if note.cut_short else 0.0
    if note.slight:
        return "notes", _HIDDEN_IN_A_CHORD if note.pitch == "missed" else _HARDLY_HEARD
    return "notes", _WHOLE_NOTE if note.pitch in ("unrelated", "missed") else _HALF_A_NOTE
