"""One voice of an ABC tune: its written bars, and the order in which they are played."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import pairwise

from songs.audience import worded
from songs.chord_names import read_chord_name, transposed
from songs.errors import BadInput
from songs.formats.abc_fields import ALTERATIONS, read_length
from songs.formats.repeats import Signs, played_order, share_signs
from songs.formats.words import direction_in, read_jump, sort_out_codas
from songs.pitch import SEMITONES_OF_LETTER, spelling_of
from songs.score import LOUDNESS, SFORZANDOS, ChordName, DirectionKind, Mark, Meter, Sign, check_size
from songs.swing import Swing

NOTE = r"(\^\^?|__?|=)?([A-Ga-g])([,']*)([\d/]*)"
_NOTE = re.compile(NOTE + r"(-?)")
_MARKS: dict[str, Mark] = {
    **dict.fromkeys(("trill", "trill(", "roll", "turn", "mordent", "pralltriller"), "ornament"),
    **dict.fromkeys(("lowermordent", "uppermordent", "turnx", "invertedturn", "invertedturnx"), "ornament"),
    **dict.fromkeys((".", "staccato", "wedge"), "staccato"),
    **dict.fromkeys((">", "accent", "emphasis", "^", "marcato"), "accent"),
    **dict.fromkeys(("fermata", "invertedfermata"), "fermata"),
    "arpeggio": "rolled",
}
_SIGNS: dict[str, Sign] = {
    **dict.fromkeys(("trill", "trill("), "trill"),
    **dict.fromkeys(("uppermordent", "pralltriller"), "upper_mordent"),
    **dict.fromkeys(("lowermordent", "mordent"), "lower_mordent"),
    **dict.fromkeys(("turn", "turnx"), "turn"),
    **dict.fromkeys(("invertedturn", "invertedturnx"), "inverted_turn"),
    "roll": "roll",
    "wedge": "staccatissimo",
    "tenuto": "tenuto",
    "breath": "breath",
}
_PEDALLING: dict[str, DirectionKind] = {
    **dict.fromkeys(("ped", "ped(", "Ped", "Ped."), "pedal"),
    **dict.fromkeys(("ped-up", "ped)"), "pedal_up"),
}
_HAIRPINS: dict[str, DirectionKind] = {
    **dict.fromkeys(("<(", "crescendo("), "crescendo"),
    **dict.fromkeys((">(", "diminuendo("), "diminuendo"),
    **dict.fromkeys(("<)", ">)", "crescendo)", "diminuendo)"), "steady"),
}
_MEMBER = re.compile(rf'"([^"]*)"|!([^!]*)!|(\.)|{NOTE}-?')
_NOT_NOTE_NAMES = re.compile(r"\(?[A-Za-z][A-Za-z.]")
"""Tells "D.C." and "DC" from "D/C" and "D C"."""
_FINGERS = ("1", "2", "3", "4", "5")
_MOST_OVERLAYS, _DEEPEST_SLUR = 8, 8
TUPLET_SPANS = {2: 3, 3: 2, 4: 3, 6: 2, 8: 3}


@dataclass
class Sound:
    """A note, a chord, or with no pitches a rest."""

    pitches: list[int]
    length_quarters: Fraction
    tied: set[int] = field(default_factory=set)
    quarters_per_minute: float | None = None
    marks: tuple[Mark, ...] = ()
    graces: tuple[int, ...] = ()
    directions: tuple[tuple[DirectionKind, str], ...] = ()
    swing: Swing | None = None
    signs: tuple[Sign, ...] = ()
    spellings: dict[int, int] = field(default_factory=dict)
    fingers: dict[int, int] = field(default_factory=dict)
    chord: ChordName | None = None


@dataclass
class WrittenBar:
    """A bar of ABC as it is written, before repeats are unfolded."""

    meter: Meter
    sounds: list[Sound] = field(default_factory=list)
    overlays: list[list[Sound]] = field(default_factory=list)
    signs: Signs = field(default_factory=Signs)
    closes_section: bool = False
    part: str = ""
    fifths: int = 0
    number: int = 0
    index: int = 0
    """Among its voice's bars, as they are written."""

    @property
    def length_quarters(self) -> Fraction:
        layers = (self.sounds, *self.overlays)
        return max(sum((sound.length_quarters for sound in sounds), Fraction(0)) for sounds in layers)


class Voice:
    """Collects one ABC voice's notes into bars as they are read."""

    def __init__(self, name: str, meter: Meter, unit_quarters: Fraction, key: dict[str, int]) -> None:
        self.name = name
        self.unit_quarters = unit_quarters
        self.key = key
        self.coming_tempo: float | None = None
        self.coming_swing: Swing | None = None
        self._meter = meter
        self._bars = [WrittenBar(meter)]
        self.accidentals_reach = "pitch"
        """In its bar, an accidental holds for every octave of its "pitch", for its "octave", or "not"."""
        self._accidentals: dict[object, int] = {}
        self._chord: ChordName | None = None
        self._pitch_of_spelling: dict[str, int] = {}
        self._last: Sound | None = None
        self._before_overlay: tuple[Sound | None, dict[str, int]] | None = None
        self._next_scale = Fraction(1)
        self._tuplet_scale = Fraction(1)
        self._tuplet_left = 0
        self._note_count = 0
        self.semitones = 0
        self.part = ""
        self._marks: list[Mark] = []
        self._signs: list[Sign] = []
        self._graces: list[int] = []
        self._fingers: list[int] = []
        self._struck: list[Sound] = []
        """Every sound but those that only carry a tie on."""
        self._slur_starts: list[int] = []
        self._spellings: dict[int, int] = {}
        self._directions: list[tuple[DirectionKind, str]] = []
        self._coming_words: list[str] = []

    @property
    def bars(self) -> list[WrittenBar]:
        return [bar for bar in self._bars if bar.sounds]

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

    def add_chord(self, members: str, length: str) -> None:
        """A finger that is written inside the brackets belongs to the note after it."""
        notes: list[str] = []
        for member in _MEMBER.finditer(members):
            words, decoration = member[1], member[2] or member[3]
            if words is not None:
                self.add_words(words)
            elif decoration in _FINGERS:
                self._fingers += [0] * (len(notes) - len(self._fingers))
                self._fingers.append(int(decoration))
            elif decoration:
                self.decorate(decoration)
            else:
                notes.append(member[0])
        self.add_notes("".join(notes), length)

    def add_words(self, words: str) -> None:
        """A chord name, or else an annotation, which may begin with a sign of where to print it."""
        if chord := read_chord_name(words):
            self._chord = self._chord or transposed(chord, self.semitones, sum(self.key.values()))
            return
        plain = words[:80].lstrip("^_<>@").strip()
        if plain in _PEDALLING:
            self.decorate(plain)
        elif kind := direction_in(plain):
            self._directions.append((kind, ""))
        elif plain.casefold() in ("segno", "coda"):
            self.decorate(plain.casefold())
        elif _NOT_NOTE_NAMES.match(plain):
            self._coming_words.append(plain)

    def place_jumps(self) -> None:
        """One in words belongs to the bar of the note after it, or else to the bar that it closes."""
        bar = self._bars[-1 if self._bars[-1].sounds or len(self._bars) == 1 else -2]
        while self._coming_words:
            read_jump(self._coming_words.pop(), bar.signs)

    def add_graces(self, text: str) -> None:
        self._graces += [
            self._pitch(sign, letter, octave, {}) for sign, letter, octave, _, _ in _NOTE.findall(text)
        ]
        self._note_count += len(self._graces)

    def decorate(self, name: str) -> None:
        if name in _MARKS or name in _SIGNS:
            self._marks += [_MARKS[name]] if name in _MARKS else []
            self._signs += [_SIGNS[name]] if name in _SIGNS else []
        elif name in SFORZANDOS:
            self._directions.append(("sforzando", name))
        elif name in _PEDALLING:
            self._directions.append((_PEDALLING[name], ""))
        elif name in _FINGERS:
            self._fingers.append(int(name))
        elif name in LOUDNESS or name in _HAIRPINS:
            self._directions.append((_HAIRPINS.get(name, "dynamic"), name if name in LOUDNESS else ""))
        elif kind := direction_in(name):
            self._directions.append((kind, ""))
        else:
            # A jump that is written after a bar line belongs to the bar before it.
            begins = name in ("segno", "coda") or self._bars[-1].sounds or len(self._bars) == 1
            read_jump(name, self._bars[-1 if begins else -2].signs)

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

    def open_slur(self) -> None:
        if len(self._slur_starts) < _DEEPEST_SLUR:
            self._slur_starts.append(len(self._struck) - bool(self._last and self._last.tied))

    def close_slur(self) -> None:
        """Each note that it joins to the next is marked."""
        if not self._slur_starts:
            return
        start = self._slur_starts.pop()
        for sound, following in pairwise(self._struck[start:]):
            if following.pitches and not {"staccato", "legato"} & {*sound.marks}:
                sound.marks += ("legato",)

    def break_rhythm(self, arrows: str) -> None:
        if self._last:
            short = Fraction(1, 2 ** len(arrows))
            before, self._next_scale = (2 - short, short) if arrows[0] == ">" else (short, 2 - short)
            self._last.length_quarters *= before

    def open_tuplet(self, text: str) -> None:
        notes, span, count = (int(part or 0) for part in [*text.split(":"), "", ""][:3])
        span = span or TUPLET_SPANS.get(notes, 3 if self._meter.compound else 2)
        self._tuplet_scale, self._tuplet_left = Fraction(span, notes), count or notes

    def open_overlay(self) -> None:
        """What follows is played together with the bar so far."""
        if self._bars[-1].sounds:
            self._before_overlay = self._before_overlay or (self._last, self._pitch_of_spelling)
            self._bars[-1].overlays.append([])
            self._last, self._pitch_of_spelling = None, {}
            self._accidentals.clear()
            if len(self._bars[-1].overlays) > _MOST_OVERLAYS:
                raise BadInput(f"A bar has over {_MOST_OVERLAYS} overlays. Make some of them voices.")

    def bar_line(self, text: str) -> None:
        self.place_jumps()
        if self._before_overlay:
            (self._last, self._pitch_of_spelling), self._before_overlay = self._before_overlay, None
        if self._bars[-1].sounds:
            self._bars.append(WrittenBar(self._meter))
            check_size(bars=len(self._bars))
        if len(self._bars) > 1:
            self._bars[-2].signs.closes_repeat |= text.startswith(":")
            if colons := re.match(r"(::+)\|", text):
                self._bars[-2].signs.times = len(colons[1]) + 1
            self._bars[-2].closes_section |= text != "[|]" and ("||" in text or "]" in text or "[" in text)
        self._bars[-1].signs.opens_repeat |= text.endswith(":")
        self._accidentals.clear()

    def open_ending(self, text: str) -> None:
        ranges = [[int(number) for number in part.split("-")] for part in text.split(",")]
        self._bars[-1].signs.endings = frozenset(n for ends in ranges for n in range(ends[0], ends[-1] + 1))

    def played_bars(self, order_of_parts: str) -> list[WrittenBar]:
        """Whatever comes before the first part is an introduction."""
        bars = self.bars
        for bar in bars[:1]:
            bar.number = int(bar.length_quarters >= bar.meter.bar_quarters)
        for bar, following in pairwise(bars):
            is_rest_of_bar = (
                bar.number and bar.length_quarters + following.length_quarters <= bar.meter.bar_quarters
            )
            following.index = bar.index + 1
            following.number = bar.number + (not is_rest_of_bar)
            ends_bracket = bar.signs.closes_repeat or bar.closes_section or following.part != bar.part
            if not (ends_bracket or following.signs.endings or following.signs.opens_repeat):
                following.signs.endings = bar.signs.endings
        sort_out_codas([bar.signs for bar in bars])
        if not any(bar.part and bar.part in order_of_parts for bar in bars):
            return _unfolded(bars)
        parts = {name: _unfolded([bar for bar in bars if bar.part == name]) for name in {"", *order_of_parts}}
        check_size(bars=sum(len(parts[name]) for name in order_of_parts))
        return [bar for name in ("", *order_of_parts) for bar in parts[name]]

    def _pitch(self, sign: str, letter: str, octave_marks: str, carried: dict[str, int]) -> int:
        step, spelling = letter.upper(), letter + octave_marks
        octave = letter.islower() + octave_marks.count("'") - octave_marks.count(",")
        reach = (step, octave) if self.accidentals_reach == "octave" else step
        alteration = ALTERATIONS[sign] if sign else self._accidentals.get(reach, self.key.get(step, 0))
        if sign and self.accidentals_reach != "not":
            self._accidentals[reach] = alteration
        pitch = 60 + 12 * octave + SEMITONES_OF_LETTER[step] + alteration + self.semitones
        self._spellings[pitch] = spelling_of(step, alteration)
        self._pitch_of_spelling[spelling] = pitch if sign else carried.get(spelling, pitch)
        return self._pitch_of_spelling[spelling]

    def _add(self, pitches: list[int], units: Fraction, tied: set[int]) -> None:
        length = units * self.unit_quarters * self._next_scale
        if self._tuplet_left:
            length *= self._tuplet_scale
            self._tuplet_left -= 1
        if length < Fraction(1, 64):
            raise BadInput(
                worded(
                    "A note is shorter than a 256th. Check its length and the L: field.",
                    "A note is shorter than a 256th. Check its length.",
                )
            )
        self._next_scale = Fraction(1)
        held_over = bool(pitches and self._last and self._last.tied.issuperset(pitches))
        marks = tuple(dict.fromkeys(self._marks))
        self._last = Sound(
            pitches, length, tied, self.coming_tempo, marks, (*self._graces,), (*self._directions,)
        )
        if not held_over:
            self._struck.append(self._last)
        self.coming_tempo, self._marks, self._graces, self._directions = None, [], [], []
        self._last.spellings, self._spellings = self._spellings, {}
        fingered = zip(pitches, self._fingers, strict=False)
        self._last.fingers, self._fingers = {pitch: finger for pitch, finger in fingered if finger}, []
        self._last.chord, self._chord = self._chord, None
        self._last.signs, self._signs = tuple(self._signs), []
        self._last.swing, self.coming_swing = self.coming_swing, None
        if not self._bars[-1].sounds:
            self._bars[-1].part, self._bars[-1].fifths = self.part, max(-7, min(7, sum(self.key.values())))
        (self._bars[-1].overlays or [self._bars[-1].sounds])[-1].append(self._last)
        self.place_jumps()


def join_voices(voices: Iterable[Voice]) -> None:
    """A repeat or jump in one voice holds for all with as many bars. A longer one may have it written out."""
    by_length: dict[int, list[list[WrittenBar]]] = {}
    for voice in voices:
        voice.place_jumps()
        by_length.setdefault(len(voice.bars), []).append(voice.bars)
    for alike in by_length.values():
        for together in zip(*alike, strict=True):
            share_signs([bar.signs for bar in together])
            for bar in together:
                bar.closes_section = any(each.closes_section for each in together)


def _unfolded(bars: list[WrittenBar]) -> list[WrittenBar]:
    return [bars[index] for index in played_order([bar.signs for bar in bars])]
