"""What holds after a repeat or a jump: all that was in force when its target was first reached."""

from bisect import bisect_left, bisect_right, insort
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple, TypeVar

from songs.formats.repeats import Signs
from songs.score import LOUDNESS, SOFT_AFTER, UNMARKED_DYNAMIC, ChordName, Direction, Score, Tempo
from songs.source import Played
from songs.swing import STRAIGHT, Swing, changes_among

Lasting = TypeVar("Lasting", ChordName, Swing, Tempo)


class _Jump(NamedTuple):
    quarters: Fraction
    first_visit: Fraction | None
    """Where its target was first played. None for a coda, which carries on as the music was."""


def with_jumps_heeded(score: Score, marked: list[Tempo], played: Played, signs: Mapping[int, Signs]) -> Score:
    """`marked` has every tempo mark, even one that changes nothing. `signs` go by the written bar."""
    jumps = list(_jumps_in(played, signs))
    ordered = sorted({tempo.start_quarters: tempo for tempo in marked}.values(), key=_start)
    tempos = _restored(ordered, jumps)
    changes = (
        now for before, now in pairwise(tempos) if now.quarters_per_minute != before.quarters_per_minute
    )
    return replace(
        score,
        tempos=(tempos[0], *changes),
        swings=changes_among(_restored([STRAIGHT, *score.swings], jumps)) if score.swings else (),
        chords=tuple(_restored(score.chords, jumps)),
        directions=_directions(score, jumps) if score.directions else (),
    )


def _jumps_in(played: Played, signs: Mapping[int, Signs]) -> Iterator[_Jump]:
    """Passing over a first ending is no jump, because the phrase goes on into the second."""
    first_visits = dict(reversed(played))
    for (bar, _), (target, start) in pairwise(played):
        skips_ending = target > bar and signs.get(bar + 1, Signs()).endings and not signs[target].coda
        if target != bar + 1 and not skips_ending:
            yield _Jump(start, first_visits[target] if first_visits[target] < start else None)


def _restored(items: Sequence[Lasting], jumps: list[_Jump]) -> list[Lasting]:
    restored = list(items)
    for jump in jumps:
        if jump.first_visit is None or not (index := bisect_right(restored, jump.first_visit, key=_start)):
            continue
        then, now = restored[index - 1], restored[bisect_right(restored, jump.quarters, key=_start) - 1]
        if now.start_quarters < jump.quarters and replace(then, start_quarters=now.start_quarters) != now:
            insort(restored, replace(then, start_quarters=jump.quarters), key=_start)
    return restored


def _directions(score: Score, jumps: list[_Jump]) -> tuple[Direction, ...]:
    """What is written at the place of a jump comes after what the jump brings, and so overrules it."""
    levels = [each for each in score.directions if each.text in LOUDNESS or each.text in SOFT_AFTER]
    pedalling = [each for each in score.directions if each.kind in ("pedal", "pedal_up")]
    added = []
    for at, first_visit in jumps:
        if first_visit is None:
            added.append(Direction(at, "jump"))
            continue
        then, now = _last_until(levels, first_visit), _last_until(levels, at)
        if now and _leads_into(at, now, score):
            added.append(Direction(at, "jump"))
        else:
            added.append(Direction(at, "jump", _level_of(then)))
            if then and _level_of(then) != _level_of(now):
                added.append(Direction(at, "dynamic", _level_of(then)))
                insort(levels, added[-1], key=_start)
        if _is_pedalled_across(first_visit, pedalling):
            added.append(Direction(at, "pedal"))
    return tuple(sorted([*added, *score.directions], key=_start))


def _leads_into(jump: Fraction, mark: Direction, score: Score) -> bool:
    """A dynamic on the upbeat to a jump is meant for what follows."""
    bar = score.bar_at(mark.start_quarters)
    on_the_last_beat = jump - mark.start_quarters <= bar.meter.beat_quarters
    return mark.start_quarters == jump or (on_the_last_beat and mark.start_quarters > bar.start_quarters)


def _is_pedalled_across(place: Fraction, pedalling: list[Direction]) -> bool:
    index = bisect_left(pedalling, place, key=_start)
    if not 0 < index < len(pedalling):
        return False
    before, after = pedalling[index - 1 : index + 1]
    return before.kind == "pedal" and after.kind == "pedal_up" and after.start_quarters > place


def _last_until(marks: list[Direction], place: Fraction) -> Direction | None:
    index = bisect_right(marks, place, key=_start)
    return marks[index - 1] if index else None


def _level_of(mark: Direction | None) -> str:
    return SOFT_AFTER.get(mark.text, mark.text) if mark else UNMARKED_DYNAMIC


def _start(item: ChordName | Direction | Swing | Tempo) -> Fraction:
    return item.start_quarters
