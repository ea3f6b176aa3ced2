"""The one score model: repeats unfolded, ties joined, positions in exact quarter notes.

Notes that start together are a chord, and a gap between notes is a rest.
"""

import hashlib
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import Literal, TypeVar

from songs.bar_names import BarNames
from songs.caching import Caching
from songs.errors import BadInput
from songs.pitch import fifths_spelling
from songs.source import Source
from songs.swing import EVEN, STRAIGHT, Swing, SwungPairs, changes_among

MAX_NOTES = 50_000
MAX_BARS = 5_000
MAX_BEATS_IN_BAR = 64
MAX_TITLE_LENGTH = 120
SLOWEST_QUARTERS_PER_MINUTE = 5
FASTEST_QUARTERS_PER_MINUTE = 1000
UNMARKED_QUARTERS_PER_MINUTE = 120.0
UNMARKED_DYNAMIC = "mf"
LOUDNESS = {
    mark: level for level, mark in enumerate(("pppp", "ppp", "pp", "p", "mp", "mf", "f", "ff", "fff", "ffff"))
}

Mark = Literal["grace", "optional", "ornament", "rolled", "staccato", "legato", "accent", "fermata"]
"""A grace note has no length. An optional note is a cue, or one that is not printed."""
Sign = Literal[
    "trill",
    "upper_mordent",
    "lower_mordent",
    "turn",
    "inverted_turn",
    "roll",
    "tremolo",
    "appoggiatura",
    "staccatissimo",
    "tenuto",
    "breath",
]
"""What a performer must know beyond the marks, which are all that a judge needs."""
ExerciseAuthor = Literal["", "model", "rules", "hand"]
Trim = tuple[int, int]
"""Part of some bars: the number of the first note in the first bar, and of the last note in the last bar.

A chord counts as one note, and 0 stands for the bar's edge."""
WHOLE_BARS: Trim = (0, 0)
DirectionKind = Literal[
    "dynamic",
    "sforzando",
    "crescendo",
    "diminuendo",
    "steady",
    "ritardando",
    "free",
    "a_tempo",
    "pause",
    "pedal",
    "pedal_up",
    "jump",
]
"""A jump is not printed. It marks a repeat or a jump that is taken, and its text is any dynamic to resume."""
SFORZANDOS = ("sf", "sfz", "sffz", "fz", "rf", "rfz", "fp", "sfp", "sfpp", "sfzp")
SOFT_AFTER = {"fp": "p", "sfp": "p", "sfzp": "p", "sfpp": "pp"}
"""The dynamic that those sforzandos leave behind them."""
DRUMS = 128
"""Stands for the drum kit among General MIDI's programs."""


@dataclass(frozen=True)
class Meter:
    """A time signature."""

    count: int
    unit: int

    def __post_init__(self) -> None:
        if not 1 <= self.count <= MAX_BEATS_IN_BAR or self.unit not in (1, 2, 4, 8, 16, 32, 64):
            raise BadInput(f"{self} is not a meter. Use one such as 4/4 or 6/8.")

    def __str__(self) -> str:
        return f"{self.count}/{self.unit}"

    @property
    def compound(self) -> bool:
        return self.unit >= 8 and self.count % 3 == 0 and self.count > 3

    @property
    def bar_quarters(self) -> Fraction:
        return Fraction(4 * self.count, self.unit)

    @property
    def beat_quarters(self) -> Fraction:
        return Fraction(12 if self.compound else 4, self.unit)


@dataclass(frozen=True)
class Part:
    """One player's share of a score."""

    name: str
    staves: int = 1
    program: int | None = field(default=None, compare=False)
    """General MIDI's number for its instrument, from 0, where it comes from a MIDI file."""


@dataclass(frozen=True)
class Note:
    """One written note, placed in quarter notes from the start of the score."""

    pitch: int
    start_quarters: Fraction
    length_quarters: Fraction
    part: int = 0
    staff: int = 0
    id: str = ""
    """Not unique: a note keeps it when it is repeated."""
    marks: tuple[Mark, ...] = ()
    spelling: int | None = field(default=None, compare=False)
    """As its file names it, if it does: see `pitch.spelling_of`."""
    finger: int | None = field(default=None, compare=False)
    """As it is printed, from 1 for the thumb to 5."""
    signs: tuple[Sign, ...] = field(default=(), compare=False, kw_only=True)
    velocity: int | None = field(default=None, compare=False, kw_only=True)
    """As a MIDI file has it."""
    graces: tuple[int, ...] = field(default=(), compare=False, kw_only=True)
    """The pitches of its grace notes, in an arrangement, where they are no notes of their own."""

    @property
    def end_quarters(self) -> Fraction:
        return self.start_quarters + self.length_quarters


@dataclass(frozen=True)
class BandNote:
    """A note that accompanies, and is neither shown nor judged."""

    pitch: int
    start_quarters: float
    end_quarters: float
    velocity: int
    program: int
    part: int | None = None
    """The part of the score that has it too, until it is settled which parts are the learner's."""


@dataclass(frozen=True)
class Bar:
    """One bar, in the order of playing."""

    number: int
    start_quarters: Fraction
    length_quarters: Fraction
    meter: Meter
    printed: str = ""
    """Its number on the page, which it shares with its repeats."""

    @property
    def end_quarters(self) -> Fraction:
        return self.start_quarters + self.length_quarters

    @property
    def downbeat_quarters(self) -> Fraction:
        """Where beat one falls, which for a pickup is before the bar begins."""
        return self.end_quarters - self.meter.bar_quarters if self.number == 0 else self.start_quarters


@dataclass(frozen=True)
class Tempo:
    start_quarters: Fraction
    quarters_per_minute: float


@dataclass(frozen=True)
class Direction:
    start_quarters: Fraction
    kind: DirectionKind
    text: str = ""


@dataclass(frozen=True)
class ChordName:
    """A chord written over the tune. It holds until the next."""

    start_quarters: Fraction
    text: str
    pitch_classes: tuple[int, ...]
    """From the root up, with 0 for C. Empty for "N.C."."""
    bass: int | None = None
    """The pitch class after a slash."""


@dataclass(frozen=True)
class Key:
    start_quarters: Fraction
    fifths: int


Placed = TypeVar("Placed", ChordName, Direction, Key, Swing)


@dataclass(frozen=True)
class Segment:
    """A range of bars, both ends included."""

    first_bar: int
    last_bar: int

    def __str__(self) -> str:
        return f"bar {self.first_bar}" if len(self) == 1 else f"bars {self.first_bar}-{self.last_bar}"

    def __len__(self) -> int:
        return self.last_bar - self.first_bar + 1

    def __contains__(self, bar: int) -> bool:
        return self.first_bar <= bar <= self.last_bar


@dataclass(frozen=True)
class Score(Caching):
    """A song as it is played, with repeats unfolded. Display, playback and judging all read it."""

    title: str
    parts: tuple[Part, ...]
    notes: tuple[Note, ...]
    bars: tuple[Bar, ...]
    tempos: tuple[Tempo, ...]
    sections: tuple[Segment, ...] = ()
    other_titles: tuple[str, ...] = ()
    credit: str = ""
    warnings: tuple[str, ...] = ()
    directions: tuple[Direction, ...] = ()
    keys: tuple[Key, ...] = ()
    tempo_marking: str | None = ""
    """Empty for a tempo given as a number, the words for one in words, and None for neither."""
    swings: tuple[Swing, ...] = ()
    chords: tuple[ChordName, ...] = ()
    band: tuple[BandNote, ...] = field(default=(), compare=False, kw_only=True)
    """A MIDI file's players, unrounded and in the order of their onsets."""
    source: Source | None = field(default=None, compare=False, kw_only=True)
    identity: str = field(default="", compare=False, kw_only=True)
    """The piece that it stands for, where its own notes would not tell: an arrangement's, or a lesson's."""
    exercise_by: ExerciseAuthor = field(default="", compare=False, kw_only=True)
    """Who wrote it, if it was written for one learner in a workshop."""

    @cached_property
    def piece(self) -> str:
        """What a learner's history goes by. The notes and the bar lines decide it; title and tempo do not."""
        if self.identity:
            return self.identity
        notes = {f"{n.start_quarters} {n.length_quarters} {n.pitch}" for n in self.notes if n.length_quarters}
        bars = [f"{bar.number} {bar.start_quarters}" for bar in self.bars]
        return hashlib.sha256("\n".join([*sorted(notes), *bars]).encode()).hexdigest()[:16]

    @property
    def whole(self) -> Segment:
        return Segment(self.bars[0].number, self.bars[-1].number)

    @cached_property
    def bar_names(self) -> BarNames:
        """Whatever a person reads or hears names its bars through this."""
        return BarNames.of(self.bars[0].number, [bar.printed for bar in self.bars])

    def bar(self, number: int) -> Bar:
        return self.bars[number - self.bars[0].number]

    def bar_at(self, quarters: Fraction | float) -> Bar:
        return self.bars[max(0, bisect_right(self._bar_starts, float(quarters)) - 1)]

    def bars_in(self, segment: Segment) -> list[Bar]:
        return [bar for bar in self.bars if bar.number in segment]

    def span_quarters(self, segment: Segment, trim: Trim = WHOLE_BARS) -> tuple[Fraction, Fraction]:
        start, end = self.bar(segment.first_bar).start_quarters, self.bar(segment.last_bar).end_quarters
        first_note, last_note = trim
        if first_note:
            start = self.onset_of(segment.first_bar, first_note)
        if last_note:
            end = next(iter(self.onsets_in(segment.last_bar)[last_note:]), end)
        return start, end

    def onsets_in(self, bar: int) -> list[Fraction]:
        """Where its notes begin. People and teachers count a bar's notes by these, from 1."""
        notes = self.notes_in(Segment(bar, bar))
        return sorted({note.start_quarters for note in notes if is_essential(note.marks)})

    def onset_of(self, bar: int, note: int) -> Fraction:
        if not (onsets := self.onsets_in(bar)):
            raise BadInput(f"No note begins in {self.bar_names.bar(bar)}. Choose another bar.")
        if not 1 <= note <= len(onsets):
            name = self.bar_names.bar(bar, goes_on=True).capitalize()
            raise BadInput(f"{name} has no note {note}. Choose from 1 to {len(onsets)}.")
        return onsets[note - 1]

    def notes_in(self, segment: Segment, trim: Trim = WHOLE_BARS) -> list[Note]:
        """The notes that begin in the segment, cut off at its end."""
        start, end = self.span_quarters(segment, trim)
        first, last = (
            bisect_left(self.notes, edge, key=lambda note: note.start_quarters) for edge in (start, end)
        )
        return [
            note if note.end_quarters <= end else replace(note, length_quarters=end - note.start_quarters)
            for note in self.notes[first:last]
        ]

    def segment(self, begin: int, end: int) -> Segment:
        """Check a range of bars as a command gives it, with -1 for the last bar."""
        whole = self.whole
        first, last = (whole.last_bar if bar == -1 else bar for bar in (begin, end))
        for bar in (first, last):
            if bar not in whole:
                counting = ", counted as they are played" if self.bar_names.differ else ""
                raise BadInput(f"There is no bar {bar}. Choose within {whole}{counting}.")
        if first > last:
            raise BadInput(f"Bar {first} comes after bar {last}. Give the earlier bar first.")
        return Segment(first, last)

    def excerpt(self, segment: Segment, title: str) -> "Score":
        """The segment as a piece of its own, with bars counted afresh."""
        start, end = self.span_quarters(segment)
        first_number = min(1, segment.first_bar)
        return replace(
            self,
            title=title,
            identity="",
            notes=tuple(replace(n, start_quarters=n.start_quarters - start) for n in self.notes_in(segment)),
            bars=tuple(
                replace(bar, number=number, start_quarters=bar.start_quarters - start)
                for number, bar in enumerate(self.bars_in(segment), first_number)
            ),
            tempos=(
                Tempo(Fraction(0), self.tempo_at(start)),
                *(
                    replace(tempo, start_quarters=tempo.start_quarters - start)
                    for tempo in self.tempos
                    if start < tempo.start_quarters < end
                ),
            ),
            sections=(),
            source=self.source and self.source.begun_at(start),
            band=tuple(
                replace(n, start_quarters=n.start_quarters - start, end_quarters=n.end_quarters - start)
                for n in self.band
                if start <= n.start_quarters < end
            ),
            directions=_moved(self.directions, start, end),
            chords=_moved(self.chords_in(segment), start, end),
            keys=(Key(Fraction(0), self.fifths_at(start)), *_moved(self.keys, start, end)),
            swings=changes_among(
                (replace(self.swing_at(start), start_quarters=Fraction(0)), *_moved(self.swings, start, end))
            ),
        )

    def chord_at(self, quarters: Fraction | float) -> ChordName | None:
        index = bisect_right(self.chords, quarters, key=lambda chord: chord.start_quarters)
        return self.chords[index - 1] if index else None

    def chords_in(self, segment: Segment) -> tuple[ChordName, ...]:
        """A chord that holds from before the segment is named again at its start."""
        start, end = self.span_quarters(segment)
        later = tuple(chord for chord in self.chords if start < chord.start_quarters < end)
        held = self.chord_at(start)
        return (replace(held, start_quarters=start), *later) if held else later

    def swing_at(self, quarters: Fraction) -> Swing:
        index = bisect_right(self.swings, quarters, key=lambda swing: swing.start_quarters)
        return self.swings[index - 1] if index else STRAIGHT

    def swung(self, quarters: Fraction | float) -> float:
        """Where that place falls against an even beat."""
        return self._swung_pairs.played(float(quarters)) if self.swings else float(quarters)

    def fifths_at(self, quarters: Fraction | float) -> int:
        return next((key.fifths for key in reversed(self.keys) if key.start_quarters <= quarters), 0)

    @cached_property
    def likely_fifths(self) -> int:
        """The signature that leaves the fewest accidentals."""
        counts = Counter(note.pitch % 12 for note in self.notes)
        signatures = sorted(range(-6, 6), key=abs)
        return max(
            signatures, key=lambda fifths: sum(counts[7 * (fifths + step) % 12] for step in range(-1, 6))
        )

    def fifths_for(self, note: Note) -> int:
        """The key in which to name that note and to place it on the staff."""
        return fifths_spelling(note.pitch, note.spelling, self.fifths_at(note.start_quarters))

    def tempo_at(self, quarters: Fraction | float) -> float:
        return self.tempos[self._tempo_index(quarters)].quarters_per_minute

    def seconds_at(self, quarters: Fraction | float) -> float:
        """Time from the start at the written tempo, and with the written swing."""
        quarters = self.swung(quarters)
        index = self._tempo_index(quarters)
        elapsed_quarters = quarters - self._tempo_starts[index]
        return self._tempo_starts_s[index] + elapsed_quarters * 60 / self.tempos[index].quarters_per_minute

    def quarters_at(self, seconds: float) -> float:
        index = max(0, bisect_right(self._tempo_starts_s, seconds) - 1)
        elapsed_s = seconds - self._tempo_starts_s[index]
        quarters = self._tempo_starts[index] + elapsed_s * self.tempos[index].quarters_per_minute / 60
        return self._swung_pairs.written(quarters) if self.swings else quarters

    def _tempo_index(self, quarters: Fraction | float) -> int:
        return max(0, bisect_right(self._tempo_starts, float(quarters)) - 1)

    @cached_property
    def _swung_pairs(self) -> SwungPairs:
        return SwungPairs(pair for bar in self.bars for pair in self._pairs_to_swing(bar))

    def _pairs_to_swing(self, bar: Bar) -> Iterator[Swing]:
        """Triplets and quicker notes are played as they are written, and no beat is moved."""
        start = bar.downbeat_quarters
        while start < bar.end_quarters:
            swing = self.swing_at(max(start, bar.start_quarters))
            end = start + swing.pair_quarters
            first, last = (
                bisect_left(self.notes, edge, key=lambda note: note.start_quarters) for edge in (start, end)
            )
            plain = all(note.start_quarters in (start, (start + end) / 2) for note in self.notes[first:last])
            within_a_beat = bar.meter.beat_quarters % swing.pair_quarters == 0
            if plain and within_a_beat and swing.first_share != EVEN and end <= bar.end_quarters:
                yield replace(swing, start_quarters=start)
            start = end

    @cached_property
    def _bar_starts(self) -> list[float]:
        return [float(bar.start_quarters) for bar in self.bars]

    @cached_property
    def _tempo_starts(self) -> list[float]:
        return [float(tempo.start_quarters) for tempo in self.tempos]

    @cached_property
    def _tempo_starts_s(self) -> list[float]:
        starts_s = [0.0]
        for tempo, following in pairwise(self.tempos):
            quarters = float(following.start_quarters - tempo.start_quarters)
            starts_s.append(starts_s[-1] + quarters * 60 / tempo.quarters_per_minute)
        return starts_s


def is_essential(marks: tuple[Mark, ...]) -> bool:
    return "grace" not in marks and "optional" not in marks


def with_its_graces(note: Note) -> list[Note]:
    """Those that it carries come first, as notes of their own."""
    place, part, staff = note.start_quarters, note.part, note.staff
    return [*(Note(pitch, place, Fraction(0), part, staff, marks=("grace",)) for pitch in note.graces), note]


def _moved(items: tuple[Placed, ...], start: Fraction, end: Fraction) -> tuple[Placed, ...]:
    within = (item for item in items if start <= item.start_quarters < end)
    return tuple(replace(item, start_quarters=item.start_quarters - start) for item in within)


def clean_title(text: str) -> str:
    printable = "".join(character if character.isprintable() else " " for character in text)
    return " ".join(printable.split())[:MAX_TITLE_LENGTH]


def check_size(notes: int = 0, bars: float = 0) -> None:
    if notes > MAX_NOTES or bars > MAX_BARS:
        raise BadInput(f"It is over the limit of {MAX_NOTES:,} notes or {MAX_BARS:,} bars. Split it up.")


def lay_bars(shapes: Iterable[tuple[Fraction, Meter]], pickup: bool = False) -> tuple[Bar, ...]:
    """Bars of the given lengths and meters, end to end."""
    bars: list[Bar] = []
    start = Fraction(0)
    for number, (length, meter) in enumerate(shapes, 0 if pickup else 1):
        check_size(bars=number)
        bars.append(Bar(number, start, length, meter))
        start += length
    return tuple(bars)


def assemble(
    title: str,
    notes: Sequence[Note],
    bars: Sequence[Bar],
    tempos: Iterable[Tempo],
    parts: Sequence[Part] = (Part("Melody"),),
) -> Score:
    """Put what an importer found in order, check it, and name its notes."""
    if not notes:
        raise BadInput("It has no notes. Choose a file with music in it.")
    check_size(len(notes), len(bars))
    for note in notes:
        if not 0 <= note.pitch <= 127:
            raise BadInput(f"Pitch {note.pitch} is outside 0-127. Correct the note or the transposition.")
    latest_at_each_place = {tempo.start_quarters: tempo for tempo in tempos}
    changes: list[Tempo] = []
    for _, tempo in sorted(latest_at_each_place.items()):
        if not SLOWEST_QUARTERS_PER_MINUTE <= tempo.quarters_per_minute <= FASTEST_QUARTERS_PER_MINUTE:
            raise BadInput(
                f"A tempo of {tempo.quarters_per_minute:g} cannot be played. Use "
                f"{SLOWEST_QUARTERS_PER_MINUTE} to {FASTEST_QUARTERS_PER_MINUTE} quarter notes a minute."
            )
        if not changes or tempo.quarters_per_minute != changes[-1].quarters_per_minute:
            changes.append(tempo)
    ordered = enumerate(sorted(notes, key=_place_in_order), 1)
    named = tuple(note if note.id else replace(note, id=f"n{index}") for index, note in ordered)
    return Score(clean_title(title) or "Untitled", tuple(parts), named, tuple(bars), tuple(changes))


def _place_in_order(note: Note) -> tuple[float, bool, int, int, int]:
    """Grace notes come first, as they are written."""
    sounds = bool(note.length_quarters)
    return float(note.start_quarters), sounds, note.part, note.staff, note.pitch * sounds
