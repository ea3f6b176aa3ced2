"""Finds the least awkward fingering of each hand that keeps every printed finger."""

import time
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple

from songs.fingering.effort import WEIGHTS, Grip, Key, Move, grip_efforts, move_efforts, ways_to_finger
from songs.hands import LEFT, RIGHT
from songs.score import Note, Score

_PLACES = (0, 0.5, 1, 1.5, 2, 3, 3.5, 4, 4.5, 5, 5.5, 6)
_WIDEST_GRIP = 8
_SHORTEST_STAY = 12
_NEARBY, _AHEAD = 4, 3
_WIDEST_SPAN, _JOINED_IN_A_LEAP = 8, 0.1
"""In white keys. Beyond that the hand has to jump."""
_JOINED_ACROSS_A_REST, _JOINED_AFTER_A_LONG_NOTE, _JOINED_WHEN_DETACHED = 0.3, 0.4, 0.6
_SHORTEST_REST_QUARTERS, _QUICK_QUARTERS, _LONG_QUARTERS = 0.45, 0.5, 2.0
_AGAINST_THE_PAGE, _LETTING_GO, _UNLIKE_BEFORE = 1000.0, 20.0, 2.0


class Finger(NamedTuple):
    number: int
    suggested: bool

    @property
    def label(self) -> str:
        """An editor's own additions are put in brackets, too."""
        return f"({self.number})" if self.suggested else str(self.number)


class Place(NamedTuple):
    quarters: float
    hand: int
    pitch: int


class Step(NamedTuple):
    """What one hand strikes at once, with the notes that it still holds."""

    notes: tuple[Note, ...]
    held: tuple[Note, ...]
    grip: Grip
    move: Move | None


def place_of(note: Note) -> Place:
    return Place(float(note.start_quarters), note.staff, note.pitch)


def fingers_for(score: Score) -> Mapping[Place, Finger]:
    """Of a score as `for_piano` gives it. What one hand cannot take has no finger."""
    return _fingers_for(score, tuple(note.finger for note in score.notes))


@lru_cache(maxsize=8)
def _fingers_for(score: Score, _printed: tuple[int | None, ...]) -> Mapping[Place, Finger]:
    """Scores that differ only in their fingering are equal, so that is in the cache's key too."""
    fingers = {}
    first_time: dict[tuple[object, ...], int] = {}
    for hand in (RIGHT, LEFT):
        steps = steps_of(score, hand)
        found = list(_easiest(steps, {}))
        if wanted := _as_the_first_time(found, score):
            found = list(_easiest(steps, wanted))
        for note, finger in found:
            # A note that is printed once has one finger, however often it is played.
            bar = score.bar_at(note.start_quarters)
            on_the_page = bar.printed or bar.start_quarters, note.start_quarters - bar.start_quarters
            finger = first_time.setdefault((*on_the_page, hand, note.pitch, note.marks), finger)
            fingers[place_of(note)] = Finger(finger, suggested=True)
    return fingers | {place_of(note): Finger(note.finger, False) for note in score.notes if note.finger}


def _as_the_first_time(found: Sequence[tuple[Note, int]], score: Score) -> dict[Place, int]:
    """For a bar that comes back after the same bar as before. One fingering is enough to learn."""
    wanted: dict[Place, int] = {}
    first_times: dict[object, list[tuple[Note, int]]] = {}
    before: tuple[object, ...] = ()
    for bar, together in groupby(found, lambda pair: score.bar_at(pair[0].start_quarters)):
        its = list(together)
        music = tuple((note.start_quarters - bar.start_quarters, note.pitch) for note, _ in its)
        if (first := first_times.setdefault((before, music), its)) is not its:
            for (note, _), (earlier, finger) in zip(its, first, strict=True):
                wanted[place_of(note)] = wanted[place_of(earlier)] = finger
        before = music
        _let_others_run()
    return wanted


def steps_of(score: Score, hand: int) -> list[Step]:
    gripped = list(_grips(score, hand))
    keys = [tuple(key_of(note.pitch, hand) for note in notes) for notes, _ in gripped]
    homes = _homes(keys)
    steps: list[Step] = []
    for index, (notes, held) in enumerate(gripped):
        origin = keys[index][0].place
        around = _extent(keys[max(0, index - _NEARBY) : index + _NEARBY + 1], origin)
        ahead = _extent(keys[index : index + _AHEAD + 1], origin)
        grip = Grip(
            _from(origin, keys[index]), around, ahead, homes[index] - origin if index in homes else None
        )
        move = None
        if steps:
            start, before = max(note.start_quarters for note in notes), steps[-1].notes
            since = float(start - max(note.start_quarters for note in before))
            rest = float(start - max(note.end_quarters for note in before))
            joined = 1.0
            places = [key.place for key in (*keys[index - 1], *keys[index])]
            if max(places) - min(places) > _WIDEST_SPAN:
                joined = _JOINED_IN_A_LEAP
            elif rest >= _SHORTEST_REST_QUARTERS:
                joined = _JOINED_ACROSS_A_REST
            elif since >= _LONG_QUARTERS:
                joined = _JOINED_AFTER_A_LONG_NOTE
            elif any("staccato" in note.marks for note in before):
                joined = _JOINED_WHEN_DETACHED
            in_a_run = _goes_one_way(keys[max(0, index - 2) : index + 2])
            move = Move(_from(origin, keys[index - 1]), grip.keys, joined, since < _QUICK_QUARTERS, in_a_run)
        steps.append(Step(notes, held, grip, move))
        _let_others_run()
    return steps


def _goes_one_way(grips: Sequence[Sequence[Key]]) -> bool:
    steps = [after[0].place - before[0].place for before, after in pairwise(grips)]
    return len(steps) > 2 and (min(steps) > 0 or max(steps) < 0)


def _homes(grips: Sequence[Sequence[Key]]) -> dict[int, float]:
    """The thumb's place, for each grip in a long passage that spans a fifth. The longest passage wins."""
    passages = []
    for thumb in {keys[0].place for keys in grips}:
        fits = (thumb <= keys[0].place and keys[-1].place <= thumb + 4.5 for keys in grips)
        for fit, run in groupby(enumerate(fits), lambda pair: pair[1]):
            within = [index for index, _ in run] if fit else []
            if len(within) >= _SHORTEST_STAY:
                lowest, highest = _extent([grips[index] for index in within], thumb)
                if lowest == 0 and highest >= 3.5:
                    passages.append((len(within), thumb, within))
        _let_others_run()
    return {index: thumb for _, thumb, within in sorted(passages) for index in within}


def _grips(score: Score, hand: int) -> Iterator[tuple[tuple[Note, ...], tuple[Note, ...]]]:
    """The notes that are down, from the thumb's side, and those of them that were struck earlier."""
    its = (note for note in score.notes if note.staff == hand and "optional" not in note.marks)
    side = 1 if hand == RIGHT else -1
    down: list[Note] = []
    # Each grace note is struck by itself.
    for _, chord in groupby(its, lambda note: (note.start_quarters, None if note.length_quarters else note)):
        by_pitch = {note.pitch: note for note in sorted(chord, key=lambda note: bool(note.finger))}
        struck = sorted(by_pitch.values(), key=lambda note: side * note.pitch)[-5:]
        held = [n for n in down if n.end_quarters > struck[0].start_quarters and n.pitch not in by_pitch]
        down = sorted([*struck, *held], key=lambda note: side * note.pitch)
        if (
            len(down) > 5
            or key_of(down[-1].pitch, hand).place - key_of(down[0].pitch, hand).place > _WIDEST_GRIP
        ):
            down, held = struck, []
        yield tuple(down), tuple(held)
        _let_others_run()


def _easiest(steps: Sequence[Step], wanted: Mapping[Place, int]) -> Iterator[tuple[Note, int]]:
    """The Viterbi algorithm."""
    totals: list[float] = []
    came_from: list[list[int]] = []
    for index, step in enumerate(steps):
        parts = _grip_costs(step.grip), against_the_page(step), _unlike(step, wanted)
        own = [sum(costs) for costs in zip(*parts, strict=True)]
        if step.move:
            moves = _move_costs(step.move, kept_down(steps[index - 1], step))
            ways = [[total + cost for total, cost in zip(totals, costs, strict=True)] for costs in moves]
            came_from.append([way.index(min(way)) for way in ways])
            own = [cost + min(way) for cost, way in zip(own, ways, strict=True)]
        totals = own
        _let_others_run()
    chosen = [totals.index(min(totals))] if steps else []
    for before in reversed(came_from):
        chosen.append(before[chosen[-1]])
    for step, way in zip(steps, reversed(chosen), strict=True):
        fingered = zip(step.notes, ways_to_finger(len(step.notes))[way], strict=True)
        yield from ((note, finger) for note, finger in fingered if not any(note is n for n in step.held))
        _let_others_run()


def against_the_page(step: Step) -> list[float]:
    printed = [(index, note.finger) for index, note in enumerate(step.notes) if note.finger]
    return [
        _AGAINST_THE_PAGE * sum(way[index] != finger for index, finger in printed)
        for way in ways_to_finger(len(step.notes))
    ]


def _unlike(step: Step, wanted: Mapping[Place, int]) -> list[float]:
    fingers = [wanted.get(place_of(note)) for note in step.notes]
    return [
        _UNLIKE_BEFORE * sum(finger not in (None, its) for finger, its in zip(fingers, way, strict=True))
        for way in ways_to_finger(len(step.notes))
    ]


def kept_down(before: Step, step: Step) -> tuple[tuple[int, int], ...]:
    """Each held note's index in the two steps."""
    return tuple((before.notes.index(note), step.notes.index(note)) for note in step.held)


def letting_go(before: Sequence[int], after: Sequence[int], kept: Sequence[tuple[int, int]]) -> float:
    return _LETTING_GO * sum(before[was] != after[now] for was, now in kept)


@lru_cache(maxsize=4096)
def _grip_costs(grip: Grip) -> list[float]:
    return [_weighed(grip_efforts(grip, way)) for way in ways_to_finger(len(grip.keys))]


@lru_cache(maxsize=4096)
def _move_costs(move: Move, kept: tuple[tuple[int, int], ...]) -> list[list[float]]:
    """For each way after it, from each way before."""
    costs = []
    for after in ways_to_finger(len(move.after)):
        ways = ways_to_finger(len(move.before))
        costs.append(
            [_weighed(move_efforts(move, way, after)) + letting_go(way, after, kept) for way in ways]
        )
        _let_others_run()
    return costs


def _weighed(efforts: Mapping[str, float]) -> float:
    return sum(WEIGHTS[name] * amount for name, amount in efforts.items())


def key_of(pitch: int, hand: int) -> Key:
    place = 7 * (pitch // 12) + _PLACES[pitch % 12]
    return Key(place if hand == RIGHT else -place, place != int(place))


def _from(origin: float, keys: Sequence[Key]) -> tuple[Key, ...]:
    return tuple(Key(key.place - origin, key.black) for key in keys)


def _extent(grips: Sequence[Sequence[Key]], origin: float) -> tuple[float, float]:
    return min(keys[0].place for keys in grips) - origin, max(keys[-1].place for keys in grips) - origin


def _let_others_run() -> None:
    """A thread that draws, or that takes notes, would otherwise wait 5 ms at a time for the interpreter."""
    time.sleep(0)
