"""Pairs played notes with written ones in fixed timing, by the explanation with the fewest slips."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from music_machine.judging.passage import Written
from music_machine.judging.review import ON_TIME_S, timing_verdict
from music_machine.judging.settling import PlayedNote

_REACH_S = 0.45
_SLIP = 1.0
_WRONG_NOTE = 0.95
_OCTAVE_SLIP = 0.8
_OFF_TIME = 0.5
_OVERDUE = 0.4
_MOST_FOR_DISTANCE = 0.6
_PASSING_TAKEN_AS_MEANT = 0.5
_CORRECTION = 0.1


@dataclass(frozen=True)
class Slot:
    """A written note, with the stretch of time in which an attempt at it may begin."""

    note: Written
    earliest_s: float
    latest_s: float
    spacing_s: float


@dataclass(frozen=True)
class Pairing:
    """The played notes `first` to `last` answer a slot. More than one means a wrong note, corrected."""

    first: int
    last: int


def slots_for(notes: Sequence[Written]) -> list[Slot]:
    slots = []
    for index, note in enumerate(notes):
        before_s = note.onset_s - notes[index - 1].onset_s if index else math.inf
        after_s = notes[index + 1].onset_s - note.onset_s if index + 1 < len(notes) else math.inf
        slots.append(
            Slot(
                note,
                earliest_s=note.onset_s - max(_REACH_S, min(0.75 * before_s, 1.0)),
                latest_s=max(note.onset_s + _REACH_S, min(note.end_s + _REACH_S, note.onset_s + after_s)),
                spacing_s=min(before_s, after_s, 1.0),
            )
        )
    return slots


def first_pairing(
    slots: Sequence[Slot], played: Sequence[PlayedNote], now_s: float, lag_s: float
) -> Pairing | None:
    """What answers the first slot, in the best alignment of all of them.

    Slots still open may yet be played. `lag_s` is how far behind the beat the learner has lately been.
    """
    # Each row holds, for every count of played notes used, the least cost and the first slot's pairing.
    row: list[tuple[float, Pairing | None]] = [(0.0, None)]
    for note in played:
        row.append((row[-1][0] + _cost_unpaired(note), None))
    waiting = [_cost_still_open(slot, now_s, lag_s) for slot in slots]
    best = (row[-1][0] + sum(waiting), row[-1][1])
    for index, slot in enumerate(slots):
        above, row = row, [(cost + _SLIP, pairing) for cost, pairing in row]
        for first, note in enumerate(played):
            for last, cost in _answers(slot, played, first, lag_s):
                if above[first][0] + cost < row[last + 1][0]:
                    row[last + 1] = (
                        above[first][0] + cost,
                        above[first][1] if index else Pairing(first, last),
                    )
            if row[first][0] + _cost_unpaired(note) < row[first + 1][0]:
                row[first + 1] = (row[first][0] + _cost_unpaired(note), row[first][1])
        if (total := row[-1][0] + sum(waiting[index + 1 :])) < best[0]:
            best = (total, row[-1][1])
    return best[1]


def _answers(slot: Slot, played: Sequence[PlayedNote], first: int, lag_s: float) -> list[tuple[int, float]]:
    """How played notes from `first` on could answer the slot: the last one used, and the cost."""
    attempt, note = played[first], slot.note
    if not slot.earliest_s <= attempt.onset_s <= slot.latest_s:
        return []
    cost = _cost_of_timing(slot, attempt.onset_s, lag_s)
    if attempt.pitch == note.pitch:
        return [(first, cost + _PASSING_TAKEN_AS_MEANT if attempt.passes_for(note) else cost)]
    if attempt.passes_for(note) or attempt.resumes:
        return []
    if (attempt.pitch - note.pitch) % 12 == 0:
        cost += _OCTAVE_SLIP
    elif note.onset_s - _REACH_S <= attempt.onset_s < max(note.end_s, note.onset_s + ON_TIME_S):
        cost += _WRONG_NOTE
    else:
        return []
    for last in range(first + 1, len(played)):
        fix = played[last]
        if fix.onset_s >= note.end_s:
            break
        if fix.pitch == note.pitch and not fix.passes_for(note):
            # With the right note on time after all, the one before it was an extra note.
            if timing_verdict(fix.onset_s - note.onset_s) == "late":
                return [(first, cost), (last, cost + _CORRECTION)]
            break
    return [(first, cost)]


def _cost_of_timing(slot: Slot, onset_s: float, lag_s: float) -> float:
    offset_s = min(onset_s - slot.note.onset_s, onset_s - slot.note.onset_s - lag_s, key=abs)
    distance = min(_MOST_FOR_DISTANCE, 0.5 * abs(offset_s) / slot.spacing_s)
    return distance if timing_verdict(offset_s) == "on_time" else distance + _OFF_TIME


def _cost_unpaired(note: PlayedNote) -> float:
    return _SLIP if note.meant else 0.0


def _cost_still_open(slot: Slot, now_s: float, lag_s: float) -> float:
    """What a slot costs if its note comes right now, plus the chance that an overdue one never does."""
    if now_s <= slot.note.onset_s + max(lag_s, 0.0):
        return 0.0
    return _SLIP if now_s > slot.latest_s else min(_SLIP, _OVERDUE + _cost_of_timing(slot, now_s, lag_s))
