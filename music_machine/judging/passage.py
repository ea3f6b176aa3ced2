"""A segment of a song laid out in seconds. Zero is the segment's first beat."""

import copy
import math
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import groupby
from typing import Literal

from songs.caching import Caching
from songs.hands import LEFT, RIGHT
from songs.score import WHOLE_BARS, Bar, Mark, Note, Score, Segment, Trim, is_essential, with_its_graces

Hands = Literal["both", "right", "left"]
STAVES_OF: dict[Hands, tuple[int, ...]] = {"both": (RIGHT, LEFT), "right": (RIGHT,), "left": (LEFT,)}
ALL_KEYS = range(128)
_SHORTEST_COUNT_IN_S = 1.5
_FEWEST_COUNTS = 3


@dataclass(frozen=True)
class Written:
    """One note of a passage, as the score has it."""

    id: str
    pitch: int
    bar: int
    quarters: float
    onset_s: float
    end_s: float
    hand: int = RIGHT
    marks: tuple[Mark, ...] = ()
    fifths: int = 0
    """The key that spells it as the score does."""
    gain: float = 1.0
    """How loud it sounds, against the reference's usual level."""

    @property
    def essential(self) -> bool:
        return is_essential(self.marks)

    @property
    def length_s(self) -> float:
        return self.end_s - self.onset_s


@dataclass(frozen=True)
class Click:
    at_s: float
    beat: int


class Passage(Caching):
    """The bars being practised, as timed notes that judges, followers and guidance all read.

    `notes` are the learner's. What the other hand has, or the keyboard lacks, is `accompaniment`.
    """

    def __init__(
        self,
        score: Score,
        segment: Segment,
        tempo_multiplier: float,
        hands: Hands = "both",
        keys: range = ALL_KEYS,
        other_part: tuple[Note, ...] = (),
        trim: Trim = WHOLE_BARS,
    ) -> None:
        self.score = score
        self.segment = segment
        self.tempo_multiplier = tempo_multiplier
        self.trim = trim
        self.span_quarters = start, end = score.span_quarters(segment, trim)
        self._start_s = score.seconds_at(score.bar(segment.first_bar).start_quarters)
        self.length_s = self.seconds_at(end)
        every = [
            self._written(each) for note in score.notes_in(segment, trim) for each in with_its_graces(note)
        ]
        theirs = [note for note in every if note.hand in STAVES_OF[hands] and note.pitch in keys]
        self.notes = _once_each(note for note in theirs if note.essential)
        struck = {(note.quarters, note.pitch) for note in self.notes}
        self.embellishments = tuple(
            note for note in theirs if "grace" in note.marks or (note.quarters, note.pitch) not in struck
        )
        """Grace notes and cues, which may be played or left out."""
        self.accompaniment = _once_each(
            n for n in every if n.essential and (n.quarters, n.pitch) not in struck
        )
        self.not_asked_for = tuple(n for n in every if n.essential and n.hand not in STAVES_OF[hands])
        """The notes of a hand that is not being practised, and of the parts of bars that are not."""
        if trim != WHOLE_BARS:
            trimmed = (note for note in score.notes_in(segment) if not start <= note.start_quarters < end)
            self.not_asked_for += tuple(map(self._written, trimmed))
        self.out_of_reach = sum(note.hand in STAVES_OF[hands] for note in self.accompaniment)
        if other_part:
            others: Iterable[Written] = map(self._written, replace(score, notes=other_part).notes_in(segment))
            others = (note for note in others if start <= note.quarters < end)
            self.accompaniment = _once_each(sorted((*self.accompaniment, *others), key=lambda n: n.onset_s))

    def delayed(self, delay_s: float) -> "Passage":
        """As a microphone with that delay would hear it."""
        later = copy.copy(self)
        for name in ("all_parts", "chords", "adornments"):
            vars(later).pop(name, None)
        later._start_s -= delay_s * self.tempo_multiplier
        later.length_s += delay_s
        later.notes, later.embellishments, later.accompaniment = (
            tuple(replace(note, onset_s=note.onset_s + delay_s, end_s=note.end_s + delay_s) for note in notes)
            for notes in (self.notes, self.embellishments, self.accompaniment)
        )
        return later

    def fifths_for(self, pitch: int, quarters: float) -> int:
        """The key that spells a played note like the same note in the score there, if there is one."""
        index = bisect_left(self.notes, quarters, key=lambda note: note.quarters)
        near = (note for note in self.notes[max(0, index - 8) : index + 8] if note.pitch == pitch)
        nearest = min(near, key=lambda note: abs(note.quarters - quarters), default=None)
        return nearest.fifths if nearest else self.score.fifths_at(quarters)

    def pitches_between(self, from_s: float, until_s: float) -> set[int]:
        """Of the learner's notes that begin then."""
        first, last = (bisect_left(self.notes, at_s, key=lambda n: n.onset_s) for at_s in (from_s, until_s))
        return {note.pitch for note in self.notes[first:last]}

    @cached_property
    def all_parts(self) -> list[Written]:
        return sorted((*self.notes, *self.accompaniment), key=lambda note: note.onset_s)

    @cached_property
    def chords(self) -> list[list[Written]]:
        return [list(chord) for _, chord in groupby(self.notes, lambda note: note.quarters)]

    @cached_property
    def adornments(self) -> list[Written]:
        ornamented = (note for note in self.notes if "ornament" in note.marks)
        return sorted([*self.embellishments, *ornamented], key=lambda note: note.onset_s)

    @cached_property
    def graced(self) -> set[tuple[float, int]]:
        """The places that have a grace note, each with its hand."""
        return {(note.quarters, note.hand) for note in self.embellishments if "grace" in note.marks}

    def accompanies(self, pitch: int, from_s: float, until_s: float) -> bool:
        return any(note.pitch == pitch for note in self._accompaniment_between(from_s, until_s))

    def span_on_reaching(self, position: int) -> tuple[float, float]:
        """Where the music waits: the time of the chord just played, and of the next."""
        from_s = self.notes[position - 1].onset_s if position else 0.0
        return from_s, self.notes[position].onset_s if position < len(self.notes) else math.inf

    def _accompaniment_between(self, from_s: float, until_s: float) -> tuple[Written, ...]:
        first, last = (
            bisect_left(self.accompaniment, at_s, key=lambda n: n.onset_s) for at_s in (from_s, until_s)
        )
        return self.accompaniment[first:last]

    def _written(self, note: Note) -> Written:
        start, bar = float(note.start_quarters), self.score.bar_at(note.start_quarters).number
        onset_s, end_s = self.seconds_at(start), self.seconds_at(note.end_quarters)
        fifths = self.score.fifths_for(note)
        return Written(note.id, note.pitch, bar, start, onset_s, end_s, note.staff, note.marks, fifths)

    def seconds_at(self, quarters: Fraction | float) -> float:
        return (self.score.seconds_at(quarters) - self._start_s) / self.tempo_multiplier

    def quarters_at(self, seconds: float) -> float:
        return self.score.quarters_at(seconds * self.tempo_multiplier + self._start_s)

    def bar_at(self, seconds: float) -> int:
        number = self.score.bar_at(self.quarters_at(seconds) + 1e-6).number
        return min(max(number, self.segment.first_bar), self.segment.last_bar)

    def beat_s(self, bar: int) -> float:
        found = self.score.bar(bar)
        return (
            60
            * float(found.meter.beat_quarters)
            / self.score.tempo_at(found.start_quarters)
            / self.tempo_multiplier
        )

    def metronome(self) -> list[Click]:
        """A click on every beat, from the count-in on."""
        bars = self.score.bars_in(self.segment)
        return self.count_in() + [
            Click(self.seconds_at(quarters), beat)
            for bar in bars
            for beat, quarters in _beats(bar)
            if bar.start_quarters <= quarters < self.span_quarters[1]
        ]

    def count_in(self) -> list[Click]:
        """From a downbeat up to the first note, so that a pickup falls on its own beat."""
        bar = self.score.bar(self.segment.first_bar)
        quarter_s = 60 / self.score.tempo_at(bar.start_quarters) / self.tempo_multiplier
        step = bar.meter.beat_quarters
        beats_in_bar = int(bar.meter.bar_quarters / step)
        clicks: list[Click] = []
        index = math.ceil((bar.start_quarters - bar.downbeat_quarters) / step)
        while len(clicks) < _FEWEST_COUNTS or clicks[0].at_s > -_SHORTEST_COUNT_IN_S or clicks[0].beat != 1:
            index -= 1
            ahead_quarters = self.score.swung(bar.start_quarters) - float(
                bar.downbeat_quarters + index * step
            )
            clicks.insert(0, Click(-ahead_quarters * quarter_s, index % beats_in_bar + 1))
        return clicks


def _once_each(notes: Iterable[Written]) -> tuple[Written, ...]:
    """Two voices may share a key. It is struck once, for the longer of them."""
    kept: dict[tuple[float, int], Written] = {}
    for note in notes:
        if note.end_s > kept.setdefault(place := (note.quarters, note.pitch), note).end_s:
            kept[place] = note
    return tuple(kept.values())


def _beats(bar: Bar) -> list[tuple[int, Fraction]]:
    step = bar.meter.beat_quarters
    count = math.ceil((bar.end_quarters - bar.downbeat_quarters) / step)
    return [(index + 1, bar.downbeat_quarters + index * step) for index in range(count)]
