"""One voice of an ABC tune: its written bars, and the order in which they are played."""

import re
from dataclasses import dataclass, field
from fractions import Fraction

from songs.errors import BadInput
from songs.formats.abc_fields import ALTERATIONS, read_length
from songs.pitch import SEMITONES_OF_LETTER
from songs.score import Meter, check_size

NOTE = r"(\^\^?|__?|=)?([A-Ga-g])([,']*)([\d/]*)"
_NOTE = re.compile(NOTE + r"(-?)")
_TUPLET_SPANS = {2: 3, 3: 2, 4: 3, 6: 2, 8: 3}


@dataclass
class Sound:
    """A note, a chord, or with no pitches a rest."""

    pitches: list[int]
    length_quarters: Fraction
    tied: set[int] = field(default_factory=set)
    quarters_per_minute: float | None = None


@dataclass
class WrittenBar:
    meter: Meter
    sounds: list[Sound] = field(default_factory=list)
    opens_repeat: bool = False
    closes_repeat: bool = False
    closes_section: bool = False
    endings: frozenset[int] = frozenset()

    @property
    def length_quarters(self) -> Fraction:
        return sum((sound.length_quarters for sound in self.sounds), Fraction(0))


class Voice:
    def __init__(self, name: str, meter: Meter, unit_quarters: Fraction, key: dict[str, int]) -> None:
        self.name = name
        self.unit_quarters = unit_quarters
        self.key = key
        self.coming_tempo: float | None = None
        self._meter = meter
        self._bars = [WrittenBar(meter)]
        self._accidentals: dict[str, int] = {}
        self._pitch_of_spelling: dict[str, int] = {}
        self._last: Sound | None = None
        self._next_scale = Fraction(1)
        self._tuplet_scale = Fraction(1)
        self._tuplet_left = 0
        self._note_count = 0

    def set_meter(self, meter: Meter) -> None:
        self._meter = meter
        if not self._bars[-1].sounds:
            self._bars[-1].meter = meter

    def add_notes(self, text: str, chord_length: str = "") -> None:
        notes = _NOTE.findall(text)
        if not notes:
            return
        self._note_count += len(notes)
        check_size(notes=self._note_count)
        carried = {
            spelling: pitch
            for spelling, pitch in self._pitch_of_spelling.items()
            if self._last and pitch in self._last.tied
        }
        self._pitch_of_spelling = {}
        pitches = [self._pitch(sign, letter, octave, carried) for sign, letter, octave, _, _ in notes]
        tied = {pitch for pitch, note in zip(pitches, notes, strict=True) if note[4]}
        self._add(list(dict.fromkeys(pitches)), read_length(notes[0][3]) * read_length(chord_length), tied)

    def add_rest(self, length: str) -> None:
        self._add([], read_length(length), set())

    def add_silent_bars(self, count: int) -> None:
        for index in range(count):
            if index:
                self.bar_line("|")
            self._add([], self._meter.bar_quarters / self.unit_quarters, set())

    def tie(self) -> None:
        if self._last:
            self._last.tied = set(self._last.pitches)

    def break_rhythm(self, arrows: str) -> None:
        if self._last:
            short = Fraction(1, 2 ** len(arrows))
            before, self._next_scale = (2 - short, short) if arrows[0] == ">" else (short, 2 - short)
            self._last.length_quarters *= before

    def open_tuplet(self, text: str) -> None:
        notes, span, count = (int(part or 0) for part in [*text.split(":"), "", ""][:3])
        span = span or _TUPLET_SPANS.get(notes, 3 if self._meter.compound else 2)
        self._tuplet_scale, self._tuplet_left = Fraction(span, notes), count or notes

    def bar_line(self, text: str) -> None:
        if self._bars[-1].sounds:
            self._bars.append(WrittenBar(self._meter))
            check_size(bars=len(self._bars))
        if len(self._bars) > 1:
            self._bars[-2].closes_repeat |= text.startswith(":")
            self._bars[-2].closes_section |= "||" in text or "]" in text or "[" in text
        self._bars[-1].opens_repeat |= text.endswith(":")
        self._accidentals.clear()

    def open_ending(self, text: str) -> None:
        ranges = [[int(number) for number in part.split("-")] for part in text.split(",")]
        self._bars[-1].endings = frozenset(n for ends in ranges for n in range(ends[0], ends[-1] + 1))

    def played_bars(self) -> list[WrittenBar]:
        bars = [bar for bar in self._bars if bar.sounds]
        played: list[WrittenBar] = []
        index = start = 0
        time_through = 1
        endings: frozenset[int] = frozenset()
        while index < len(bars):
            bar = bars[index]
            if bar.opens_repeat and index != start:
                start, time_through, endings = index, 1, frozenset()
            endings = bar.endings or endings
            index += 1
            if endings and time_through not in endings:
                endings = frozenset() if bar.closes_repeat else endings
                continue
            played.append(bar)
            check_size(bars=len(played))
            more_endings = index < len(bars) and bool(bars[index].endings)
            if bar.closes_repeat and (time_through == 1 or (endings and more_endings)):
                index, time_through, endings = start, time_through + 1, frozenset()
            elif bar.closes_repeat or (bar.closes_section and endings):
                start, time_through, endings = index, 1, frozenset()
        return played

    def _pitch(self, sign: str, letter: str, octave_marks: str, carried: dict[str, int]) -> int:
        step, spelling = letter.upper(), letter + octave_marks
        if sign:
            self._accidentals[step] = ALTERATIONS[sign]
        octave = letter.islower() + octave_marks.count("'") - octave_marks.count(",")
        alteration = self._accidentals.get(step, self.key.get(step, 0))
        pitch = 60 + 12 * octave + SEMITONES_OF_LETTER[step] + alteration
        self._pitch_of_spelling[spelling] = pitch if sign else carried.get(spelling, pitch)
        return self._pitch_of_spelling[spelling]

    def _add(self, pitches: list[int], units: Fraction, tied: set[int]) -> None:
        length = units * self.unit_quarters * self._next_scale
        if self._tuplet_left:
            length *= self._tuplet_scale
            self._tuplet_left -= 1
        if length < Fraction(1, 64):
            raise BadInput("A note is shorter than a 256th. Check its length and the L: field.")
        self._next_scale = Fraction(1)
        self._last = Sound(pitches, length, tied, self.coming_tempo)
        self.coming_tempo = None
        self._bars[-1].sounds.append(self._last)
