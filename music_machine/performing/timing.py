"""Ritardandos and fermatas, written into a score's tempos so that sound, playhead and gloves all agree."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from music_machine.whole_take.rubato import places_of, slows_as_written
from songs.score import Score, Tempo

_FIRST_SLOWING, _LAST_SLOWING = 1.1, 1.5
_STEPS = 8
_LEAST_HOLD_S, _MOST_HOLD_S = 0.6, 2.0
_BARS_THAT_STAY_SLOW = 2

Slowing = tuple[Fraction, Fraction, float]
"""From where to where, and how many times as long it takes."""


def with_rubato(score: Score) -> Score:
    slowings = [*_ritardandos(score), *_holds(score)]
    if not slowings:
        return score
    edges = sorted({*(t.start_quarters for t in score.tempos), *(edge for s in slowings for edge in s[:2])})
    factors = [1.0] * len(edges)
    for start, end, factor in slowings:
        for index in range(bisect_left(edges, start), bisect_left(edges, end)):
            factors[index] = max(factors[index], factor)
    tempos = (Tempo(edge, score.tempo_at(edge) / factor) for edge, factor in zip(edges, factors, strict=True))
    return replace(score, tempos=tuple(tempos))


def _ritardandos(score: Score) -> Iterator[Slowing]:
    resumed = [each.start_quarters for each in score.directions if each.kind in ("a_tempo", "jump")]
    for start, end in places_of("ritardando", score):
        if slows_as_written(score, start, end):
            continue
        step = (end - start) / _STEPS
        for index in range(_STEPS):
            factor = _FIRST_SLOWING + (_LAST_SLOWING - _FIRST_SLOWING) * index / (_STEPS - 1)
            yield start + index * step, start + (index + 1) * step, factor
        near_the_end = score.bar_at(end).number > score.whole.last_bar - _BARS_THAT_STAY_SLOW
        if near_the_end and not (resumed and resumed[-1] >= end):
            yield end, score.bars[-1].end_quarters, _LAST_SLOWING


def _holds(score: Score) -> Iterator[Slowing]:
    """What is held is the last note to begin under the fermata, in any part."""
    ends = {
        note.end_quarters for note in score.notes if "fermata" in note.marks and "breath" not in note.signs
    }
    ends |= {each.start_quarters for each in score.directions if each.kind == "pause"}
    for end in ends:
        if not (index := bisect_left(score.notes, end, key=lambda note: note.start_quarters)):
            continue
        last = score.notes[index - 1]
        start = last.end_quarters if last.end_quarters < end else last.start_quarters
        length_s = score.seconds_at(end) - score.seconds_at(start)
        yield start, end, 1 + min(_MOST_HOLD_S, max(_LEAST_HOLD_S, length_s)) / length_s
