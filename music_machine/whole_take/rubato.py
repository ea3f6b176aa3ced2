"""Where the score itself asks the player to leave the beat."""

from bisect import bisect_right
from dataclasses import dataclass
from fractions import Fraction

from music_machine.judging.passage import Passage
from songs.score import DirectionKind, Score

_LONGEST_BARS = 4
HEARD_SLOWING = 1.08
_ENDED_BY: dict[DirectionKind, tuple[DirectionKind, ...]] = {
    "ritardando": ("a_tempo", "free"),
    "free": ("a_tempo",),
    "crescendo": ("steady", "dynamic", "diminuendo"),
    "diminuendo": ("steady", "dynamic", "crescendo"),
}


@dataclass(frozen=True)
class Span:
    """In the passage's seconds."""

    start_s: float
    end_s: float


def spans_of(kind: DirectionKind, passage: Passage) -> list[Span]:
    return [Span(*map(passage.seconds_at, place)) for place in places_of(kind, passage.score)]


def slows_as_written(score: Score, start: Fraction, end: Fraction) -> bool:
    """Engravers often spell a ritardando out in tempo marks that are not printed."""
    within = [tempo.quarters_per_minute for tempo in score.tempos if start <= tempo.start_quarters < end]
    return bool(within) and score.tempo_at(start - Fraction(1, 64)) >= HEARD_SLOWING * min(within)


def places_of(kind: DirectionKind, score: Score) -> list[tuple[Fraction, Fraction]]:
    """In quarter notes. Each lasts until something ends it, and at most a few bars."""
    ends = [each.start_quarters for each in score.directions if each.kind in (*_ENDED_BY[kind], "jump")]
    if kind == "ritardando" and score.source:
        ends = sorted([*ends, *score.source.section_ends])
    spans = []
    for start in dict.fromkeys(each.start_quarters for each in score.directions if each.kind == kind):
        latest = score.bar(
            min(score.bar_at(start).number + _LONGEST_BARS - 1, score.whole.last_bar)
        ).end_quarters
        end = min([latest, *ends[bisect_right(ends, start) :][:1]])
        spans.append((start, end))
    return spans


class Freedom:
    """The spans of a passage in which leaving the beat is no fault."""

    def __init__(self, passage: Passage) -> None:
        score = passage.score
        spans = [*spans_of("ritardando", passage), *spans_of("free", passage)]
        spans += [Span(note.onset_s, note.end_s) for note in passage.notes if "fermata" in note.marks]
        spans += [
            Span(at_s - 1e-3, at_s)
            for at_s in (passage.seconds_at(d.start_quarters) for d in score.directions if d.kind == "pause")
        ]
        self._edges_s: list[float] = []
        for span in sorted(spans, key=lambda span: span.start_s):
            if self._edges_s and span.start_s <= self._edges_s[-1]:
                self._edges_s[-1] = max(self._edges_s[-1], span.end_s)
            else:
                self._edges_s += [span.start_s, span.end_s]

    def touches(self, start_s: float, end_s: float) -> bool:
        first, last = bisect_right(self._edges_s, start_s + 1e-6), bisect_right(self._edges_s, end_s - 1e-6)
        return first % 2 == 1 or first != last
