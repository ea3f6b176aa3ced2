"""Rushing, dragging and coming in at the wrong moment, against the click or the player's own beat."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, pairwise
from statistics import fmean, median
from typing import NamedTuple

from music_machine.judging.passage import Passage
from music_machine.judging.review import ON_TIME_S, Pattern, Verdict
from music_machine.judging.tempo import Step, steps_in
from music_machine.judging.wording import in_ms
from songs.bar_names import BarNames

_FEWEST_PLACES = 3
_SHARE_THAT_IS_A_HABIT = 0.15
_WHOLE_BEATS_WITHIN, _SHORTEST_SLIP_S = 0.2, 0.3
_FEWEST_STEPS, _FEWEST_STEPS_IN_A_SPURT = 6, 4
_HEARD_DRIFT, _HEARD_SPURT, _TOO_FAST = 1.08, 1.14, 1.14
_BEYOND_CHANCE = 3.5


class _Place(NamedTuple):
    due_s: float
    offset_s: float
    bar: int


def against_the_click(verdicts: Sequence[Verdict], passage: Passage) -> list[Pattern]:
    """The account that fits best: out from one place on, by ever more, alike throughout, or at times."""
    places = _places(verdicts, passage)
    if len(_beyond(places, 1)) + len(_beyond(places, -1)) < _FEWEST_PLACES:
        return []
    third = max(1, len(places) // 3)
    first, last = _middle_of(places[:third]), _middle_of(places[-third:])
    slope = (last.offset_s - first.offset_s) / (last.due_s - first.due_s)
    sloped_s = _scatter_s([place.offset_s - slope * place.due_s for place in places])
    level_s = _scatter_s([place.offset_s for place in places])
    split = _greatest_jump(places)
    before, after = [p.offset_s for p in places[:split]], [p.offset_s for p in places[split:]]
    jump_s = median(after) - median(before)
    stepped_s = _scatter_s([*before, *(offset_s - jump_s for offset_s in after)])
    if abs(jump_s) >= _SHORTEST_SLIP_S and len(after) >= _FEWEST_PLACES and stepped_s < 0.6 * sloped_s:
        if abs(median(after)) > ON_TIME_S:
            return [*_out_alike(places[:split], passage), _slipped(places[split:], jump_s, passage)]
    elif abs(slope) * (places[-1].due_s - places[0].due_s) >= ON_TIME_S and sloped_s < 0.75 * level_s:
        entry_s = median(place.offset_s - slope * (place.due_s - places[0].due_s) for place in places[:5])
        entry = [*_came_in(places, entry_s, passage)]
        if entry or _beyond(places[-third:], slope):
            return [*entry, _drifted(places, slope)]
    return [*_out_alike(places, passage)] or [*_at_times(places, passage.score.bar_names)]


def _places(verdicts: Sequence[Verdict], passage: Passage) -> list[_Place]:
    timed = sorted((v.quarters, v.bar, v.offset_s) for v in verdicts if v.offset_s is not None)
    return [
        _Place(passage.seconds_at(quarters), median(offset_s for *_, offset_s in chord), bar)
        for (quarters, bar), chord in groupby(timed, lambda each: each[:2])
    ]


def _beyond(places: Sequence[_Place], direction: float) -> list[_Place]:
    """Those that were late, or for a direction below zero, early."""
    return [place for place in places if math.copysign(1, direction) * place.offset_s > ON_TIME_S]


def _middle_of(places: Sequence[_Place]) -> _Place:
    return _Place(median(p.due_s for p in places), median(p.offset_s for p in places), places[0].bar)


def _scatter_s(offsets_s: Sequence[float]) -> float:
    middle_s = median(offsets_s)
    return fmean(abs(offset_s - middle_s) for offset_s in offsets_s)


def _greatest_jump(places: Sequence[_Place]) -> int:
    def jump_s(index: int) -> float:
        before, after = places[max(0, index - 3) : index], places[index : index + 3]
        return abs(fmean(p.offset_s for p in after) - fmean(p.offset_s for p in before))

    return max(range(1, len(places)), key=jump_s)


def _bars(places: Sequence[_Place] | Sequence[Step]) -> tuple[int, ...]:
    return tuple(sorted({place.bar for place in places}))


def in_beats(offset_s: float, bar: int, passage: Passage) -> str | None:
    """None unless it is about a whole number of them."""
    beats = abs(offset_s) / passage.beat_s(bar)
    whole = round(beats)
    if not whole or abs(beats - whole) > _WHOLE_BEATS_WITHIN or abs(offset_s) < _SHORTEST_SLIP_S:
        return None
    meter = passage.score.bar(bar).meter
    bars, rest = divmod(whole, int(meter.bar_quarters / meter.beat_quarters))
    count, unit = (whole, "beat") if rest else (bars, "bar")
    return f"a {unit}" if count == 1 else f"{count} {unit}s"


def _came_in(places: Sequence[_Place], offset_s: float, passage: Passage) -> Iterator[Pattern]:
    if size := in_beats(offset_s, places[0].bar, passage):
        side = "late" if offset_s > 0 else "early"
        text = f"You came in {size} {side} ({in_ms(offset_s)}), so what followed was {side} too."
        yield Pattern(f"{side}_entry", _bars(places), text, 1.0, (side,))


def _out_alike(places: Sequence[_Place], passage: Passage) -> Iterator[Pattern]:
    offset_s = median(place.offset_s for place in places)
    alike = sum(abs(place.offset_s - offset_s) < min(0.6 * abs(offset_s), 0.2) for place in places)
    if len(_beyond(places, offset_s)) < max(_FEWEST_PLACES, 0.4 * len(places)) or alike < 0.85 * len(places):
        return
    side = "late" if offset_s > 0 else "early"
    text = f"The beat was steady, but the notes were all {side} alike, by about {in_ms(offset_s)}."
    yield next(
        _came_in(places, offset_s, passage), Pattern(f"{side}_alike", _bars(places), text, 0.8, (side,))
    )


def _slipped(after: Sequence[_Place], jump_s: float, passage: Passage) -> Pattern:
    size = in_beats(jump_s, after[0].bar, passage) or in_ms(jump_s)
    way = f"fell {size} behind" if jump_s > 0 else f"jumped {size} ahead of"
    where = passage.score.bar_names.bar(after[0].bar, goes_on=True)
    text = f"In {where} you {way} the click, and stayed there."
    return Pattern("lost_beat", _bars(after), text, 0.9, ("early", "late"))


def _drifted(places: Sequence[_Place], slope: float) -> Pattern:
    change = abs(1 / max(0.1, 1 + slope) - 1)
    kind, way, than = (
        ("rushing", "ran ahead", "faster") if slope < 0 else ("dragging", "fell behind", "slower")
    )
    text = f"The tempo {way}: you played about {max(0.01, change):.0%} {than} than the click."
    out = _beyond(places, 1) + _beyond(places, -1)
    return Pattern(kind, _bars(out), text, 0.3 + 0.6 * len(out) / len(places), ("early", "late"))


def _at_times(places: Sequence[_Place], names: BarNames) -> Iterator[Pattern]:
    for direction, kind, verb, side in (
        (-1, "rushing", "rushed", "early"),
        (1, "dragging", "dragged", "late"),
    ):
        out = _beyond(places, direction)
        one_sided = len(out) >= 3 * len(_beyond(places, -direction))
        if not one_sided or len(out) < _SHARE_THAT_IS_A_HABIT * len(places):
            windows = (_beyond(places[n : n + _FEWEST_PLACES + 1], direction) for n in range(len(places)))
            out = sorted({place for window in windows if len(window) >= _FEWEST_PLACES for place in window})
        if len(out) >= _FEWEST_PLACES:
            size = in_ms(median(place.offset_s for place in out))
            text = f"You {verb} in {names.briefly(_bars(out))}: notes came about {size} {side}."
            yield Pattern(kind, _bars(out), text, 0.6 * len(out) / len(places), (side,))


def against_own_beat(
    verdicts: Sequence[Verdict], passage: Passage, is_free: Callable[[float, float], bool]
) -> list[Pattern]:
    """A slow tempo that is held is a way to practise, and no pattern. Nor is slowing at the very end."""
    every = steps_in(verdicts, passage)
    steps = [step for step, after in pairwise(every) if not is_free(step.written_s, after.written_s)]
    if len(steps) < _FEWEST_STEPS:
        return [*_faster_than_marked(every, passage)]
    logs = [math.log(step.pace) for step in steps]
    unevenness = median(abs(after - before) for before, after in pairwise(logs))
    third = len(steps) // 3
    drift = median(logs[-third:]) - median(logs[:third])
    if abs(drift) >= max(math.log(_HEARD_DRIFT), _BEYOND_CHANCE * unevenness / math.sqrt(third)):
        kind, way, than = (
            ("rushing", "ran ahead", "faster") if drift < 0 else ("dragging", "fell away", "slower")
        )
        text = f"The tempo {way}: you ended about {abs(math.exp(-drift) - 1):.0%} {than} than you began."
        return [Pattern(kind, _bars(every[third:]), text, min(0.9, 3 * abs(drift)))]
    return [
        *_spurts(steps, max(math.log(_HEARD_SPURT), 2 * unevenness), passage.score.bar_names),
        *_faster_than_marked(steps, passage),
    ]


def _spurts(steps: Sequence[Step], least: float, names: BarNames) -> Iterator[Pattern]:
    usual = median(step.pace for step in steps)
    for direction, kind, verb, than in (
        (-1, "rushing", "rushed", "faster"),
        (1, "dragging", "dragged", "slower"),
    ):
        runs = groupby(steps, lambda step: direction * math.log(step.pace / usual) >= least)  # noqa: B023
        long_runs = [run for out, some in runs if out and len(run := list(some)) >= _FEWEST_STEPS_IN_A_SPURT]
        if out := [step for run in long_runs for step in run]:
            change = abs(usual / median(step.pace for step in out) - 1)
            text = f"You {verb} in {names.briefly(_bars(out))}, about {change:.0%} {than} than elsewhere."
            yield Pattern(kind, _bars(out), text, 0.6 * len(out) / len(steps))


def _faster_than_marked(steps: Sequence[Step], passage: Passage) -> Iterator[Pattern]:
    """A word such as Allegro gives too rough a tempo to tell."""
    if len(steps) >= _FEWEST_PLACES and passage.score.tempo_marking == "":
        tempo = 1 / median(step.pace for step in steps)
        if tempo >= _TOO_FAST:
            text = f"The tempo ran ahead: you played about {tempo - 1:.0%} faster than it is marked."
            yield Pattern("rushing", _bars(steps), text, 0.1)
