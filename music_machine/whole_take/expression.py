"""Loudness, touch and ritardandos, against what the score asks for."""

import math
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from statistics import fmean, median
from typing import Literal

from music_machine.judging.passage import Passage, Written
from music_machine.whole_take.recording import Recording, Struck
from music_machine.whole_take.rubato import HEARD_SLOWING, Span, places_of, slows_as_written, spans_of
from songs.score import LOUDNESS, SOFT_AFTER

Unobserved = Literal["dynamic", "crescendo", "diminuendo", "staccato", "legato", "accent", "ritardando"]

_HEARD_VELOCITY_STEP = 3.0
_LONGEST_STACCATO_SHARE, _ALWAYS_SHORT_S = 0.7, 0.16
_WIDEST_LEGATO_GAP_S = 0.09
_COMPARED_S = 4.0


@dataclass(frozen=True)
class Sounded:
    note: Written
    struck: Struck
    length_s: float
    """What the written length comes to in this take."""


class Expression:
    """Compares a take's loudness, touch and slowing with the score's marks.

    `sounded` is in the score's order, with each note once.
    """

    def __init__(self, sounded: list[Sounded], recording: Recording, passage: Passage) -> None:
        self._sounded, self._recording, self._passage = sounded, recording, passage
        self.has_loudness = len({each.struck.velocity for each in sounded}) > 2

    def loudness_by_bar(self) -> dict[tuple[int, int], float]:
        """The mean velocity of each bar and hand."""
        velocities: dict[tuple[int, int], list[int]] = {}
        for each in self._sounded:
            velocities.setdefault((each.note.bar, each.note.hand), []).append(each.struck.velocity)
        return {place: fmean(some) for place, some in velocities.items()}

    def unobserved(self) -> list[tuple[int, Unobserved]]:
        found = [*self._touch(), *self._ritardandos()]
        return [*found, *self._dynamics(), *self._accents()] if self.has_loudness else found

    def _within(self, start_s: float, end_s: float) -> list[Sounded]:
        first, last = (
            bisect_left(self._sounded, edge - 1e-6, key=lambda each: each.note.onset_s)
            for edge in (start_s, end_s)
        )
        return self._sounded[first:last]

    def _change(self, before: Span, after: Span) -> float | None:
        """In velocity, hand by hand, so that a change of texture is not taken for one of loudness."""
        changes = []
        for hand in (0, 1):
            old, new = (
                [e.struck.velocity for e in self._within(s.start_s, s.end_s) if e.note.hand == hand]
                for s in (before, after)
            )
            changes += [fmean(new) - fmean(old)] if old and new else []
        return fmean(changes) if changes else None

    def _dynamics(self) -> Iterator[tuple[int, Unobserved]]:
        passage = self._passage
        marks = [
            (passage.seconds_at(d.start_quarters), LOUDNESS.get(d.text))
            for d in passage.score.directions
            if d.kind == "dynamic" or d.text in SOFT_AFTER
        ]
        edges_s = [*(at_s for at_s, _ in marks), passage.length_s]
        for index, ((old_s, old), (at_s, new)) in enumerate(pairwise(marks)):
            if old is None or new is None:
                continue
            # Its beginning, since a crescendo may lead from one mark to the next.
            before = Span(old_s, min(at_s, old_s + 2 * _COMPARED_S))
            change = self._change(before, Span(at_s, min(edges_s[index + 2], at_s + _COMPARED_S)))
            if new != old and change is not None and change * (1 if new > old else -1) < _HEARD_VELOCITY_STEP:
                yield passage.bar_at(at_s), "dynamic"
        kinds: tuple[tuple[Literal["crescendo", "diminuendo"], int], ...] = (
            ("crescendo", 1),
            ("diminuendo", -1),
        )
        for kind, sign in kinds:
            # A hairpin over a few notes is a shading that the velocities of a whole hand cannot show.
            for span in (
                span for span in spans_of(kind, passage) if span.end_s - span.start_s >= _COMPARED_S / 2
            ):
                third_s = (span.end_s - span.start_s) / 3
                first = Span(span.start_s - third_s / 2, span.start_s + third_s)
                # The note that it ends on may be its goal, or a sudden change the other way.
                lasts = (Span(span.end_s - third_s, span.end_s + more_s) for more_s in (0, 1e-3))
                changes = [sign * each for last in lasts if (each := self._change(first, last)) is not None]
                if changes and max(changes) < _HEARD_VELOCITY_STEP / 2:
                    yield passage.bar_at(span.start_s), kind

    def _accents(self) -> Iterator[tuple[int, Unobserved]]:
        """Against the notes around it that are under the same dynamic."""
        passage = self._passage
        marks = (each for each in passage.score.directions if each.kind in ("dynamic", "jump"))
        edges_s = [-math.inf, *(passage.seconds_at(mark.start_quarters) for mark in marks), math.inf]
        for each in (each for each in self._sounded if "accent" in each.note.marks):
            onset_s = each.note.onset_s
            edge = bisect_left(edges_s, onset_s + 1e-6)
            near = self._within(
                max(edges_s[edge - 1], onset_s - _COMPARED_S / 2),
                min(edges_s[edge], onset_s + _COMPARED_S / 2),
            )
            plain = [
                e.struck.velocity
                for e in near
                if e.note.hand == each.note.hand and "accent" not in e.note.marks
            ]
            chord = [
                e.struck.velocity
                for e in near
                if (e.note.hand, e.note.onset_s) == (each.note.hand, each.note.onset_s)
            ]
            if plain and max(chord) < median(plain) + _HEARD_VELOCITY_STEP / 2:
                yield each.note.bar, "accent"

    def _touch(self) -> Iterator[tuple[int, Unobserved]]:
        """A bar is named when most of its marked notes fail."""
        for bar, alike in groupby(self._sounded, lambda each: each.note.bar):
            notes = list(alike)
            staccatos = [self._too_long(each) for each in notes if "staccato" in each.note.marks]
            legatos = [self._broken_off(each) for each in notes if "legato" in each.note.marks]
            if staccatos and fmean(staccatos) > 0.5:
                yield bar, "staccato"
            if legatos and fmean(legatos) > 0.5:
                yield bar, "legato"

    @staticmethod
    def _too_long(each: Sounded) -> bool:
        return each.struck.end_s - each.struck.onset_s > max(
            _ALWAYS_SHORT_S, _LONGEST_STACCATO_SHARE * each.length_s
        )

    def _broken_off(self, each: Sounded) -> bool:
        """A key must come up before it is struck again, and the pedal or a grace note joins notes too."""
        following = [
            e for e in self._within(each.note.end_s, each.note.end_s + 1e-3) if e.note.hand == each.note.hand
        ]
        if not following or any(e.note.pitch == each.note.pitch for e in following):
            return False
        if (following[0].note.quarters, each.note.hand) in self._passage.graced:
            return False
        end_s, next_s = each.struck.end_s, min(e.struck.onset_s for e in following)
        return (
            next_s - end_s > max(_WIDEST_LEGATO_GAP_S, 0.15 * each.length_s)
            and self._recording.pedal_share(end_s, next_s) < 0.5
        )

    def _ritardandos(self) -> Iterator[tuple[int, Unobserved]]:
        score = self._passage.score
        for place in places_of("ritardando", score):
            if slows_as_written(score, *place):
                continue
            span = Span(*map(self._passage.seconds_at, place))
            before = _pace(self._within(span.start_s - 2 * _COMPARED_S, span.start_s + 1e-3))
            within = self._within(span.start_s, span.end_s + 1e-3)
            during = max(_pace(within), _pace(within[len(within) // 2 :]))
            if before and during and during < HEARD_SLOWING * before:
                yield self._passage.bar_at(span.start_s), "ritardando"


def _pace(notes: list[Sounded]) -> float:
    written_s = notes[-1].note.onset_s - notes[0].note.onset_s if notes else 0.0
    return (notes[-1].struck.onset_s - notes[0].struck.onset_s) / written_s if written_s else 0.0
