"""One part of a MusicXML score, measure by measure as it is written."""

import math
import re
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import lru_cache
from xml.etree.ElementTree import Element

from songs.chord_names import transposed
from songs.errors import BadInput
from songs.formats import words
from songs.formats.musicxml_harmony import read_harmony
from songs.formats.repeats import Signs
from songs.pitch import SEMITONES_OF_LETTER, spelling_of
from songs.score import (
    LOUDNESS,
    MAX_BEATS_IN_BAR,
    SFORZANDOS,
    ChordName,
    DirectionKind,
    Mark,
    Meter,
    Sign,
    check_size,
)
from songs.swing import EIGHTHS, EVEN, SIXTEENTHS, Swing

_QUARTERS_OF_TYPE = {
    "maxima": 32,
    "long": 16,
    "breve": 8,
    "whole": 4,
    "half": 2,
    "quarter": 1,
    "eighth": 0.5,
    "16th": 0.25,
    "32nd": 0.125,
    **{f"{2**power}th": 4 / 2**power for power in range(6, 11)},
}
_MARKS: dict[str, Mark] = {
    **dict.fromkeys(("staccato", "staccatissimo", "spiccato"), "staccato"),
    **dict.fromkeys(("accent", "strong-accent"), "accent"),
    **dict.fromkeys(("fermata", "caesura", "breath-mark"), "fermata"),
    **dict.fromkeys(
        ("trill-mark", "wavy-line", "mordent", "inverted-mordent", "shake", "schleifer"), "ornament"
    ),
    **dict.fromkeys(("turn", "inverted-turn", "delayed-turn", "delayed-inverted-turn"), "ornament"),
    **dict.fromkeys(("tremolo", "glissando"), "ornament"),
    "arpeggiate": "rolled",
}
_SIGNS: dict[str, Sign] = {
    **dict.fromkeys(("trill-mark", "wavy-line", "shake"), "trill"),
    **dict.fromkeys(("turn", "delayed-turn"), "turn"),
    **dict.fromkeys(("inverted-turn", "delayed-inverted-turn"), "inverted_turn"),
    **dict.fromkeys(("tenuto", "detached-legato"), "tenuto"),
    "mordent": "lower_mordent",
    "inverted-mordent": "upper_mordent",
    "tremolo": "tremolo",
    "staccatissimo": "staccatissimo",
    "breath-mark": "breath",
}
_JUMPS = {
    "dacapo": "da_capo",
    "dalsegno": "dal_segno",
    "tocoda": "to_coda",
    "segno": "segno",
    "coda": "coda",
    "fine": "fine",
    "forward-repeat": "opens_repeat",
}
_FINEST = 10_080
_MOST_STAVES = 16


@dataclass(frozen=True)
class WrittenNote:
    pitch: int
    offset: Fraction
    length: Fraction
    staff: int
    id: str
    marks: tuple[Mark, ...]
    ties: frozenset[str]
    spelling: int
    finger: int | None
    signs: tuple[Sign, ...]


@dataclass
class Measure:
    """Places in it are in quarter notes from its beginning."""

    number: str
    meter: Meter
    fifths: int
    length: Fraction = Fraction(0)
    notes: list[WrittenNote] = field(default_factory=list)
    directions: list[tuple[Fraction, DirectionKind, str]] = field(default_factory=list)
    tempos: list[tuple[Fraction, float]] = field(default_factory=list)
    tempo_words: list[tuple[str, float]] = field(default_factory=list)
    swings: list[Swing] = field(default_factory=list)
    chords: list[ChordName] = field(default_factory=list)


class PartReader:
    """`signs` is shared by all parts, since a jump is often written in only one."""

    def __init__(self, signs: list[Signs], warnings: list[str]) -> None:
        self.measures: list[Measure] = []
        self.staves = 1
        self._signs = signs
        self._warnings = warnings
        self._divisions = Fraction(1)
        self._semitones = self._fifths = self._note_count = 0
        self._meter = Meter(4, 4)
        self._position = self._last_onset = Fraction(0)
        self._endings: frozenset[int] = frozenset()
        self._slurred: set[str] = set()
        self._chord_marks: tuple[Mark, ...] = ()
        self._bars_repeated: dict[int | None, int] = {}
        """By staff, or under None for every staff: how far back the bar is that a repeat sign stands for."""

    def read(self, element: Element, number: str) -> None:
        self.measures.append(measure := Measure(number, self._meter, self._fifths))
        check_size(bars=len(self.measures))
        if len(self._signs) < len(self.measures):
            self._signs.append(Signs())
        signs = self._signs[len(self.measures) - 1]
        signs.endings |= self._endings
        self._position = self._last_onset = Fraction(0)
        for child in element:
            match child.tag:
                case "note":
                    self._read_note(child, measure)
                case "backup":
                    self._position = max(Fraction(0), self._position - self._duration(child))
                case "forward":
                    self._position += self._duration(child)
                case "attributes":
                    self._read_attributes(child, measure)
                case "direction" | "sound":
                    self._read_direction(child, measure, signs)
                case "harmony":
                    self._read_harmony(child, measure)
                case "barline":
                    self._read_barline(child, measure, signs)
            if self._position > measure.length:
                measure.length = self._position
        self._fill_in_repeated_bars(measure)

    def _fill_in_repeated_bars(self, measure: Measure) -> None:
        """Some programs write the notes beneath the sign, and others only a rest."""
        for staff in range(min(self.staves, _MOST_STAVES)) if self._bars_repeated else ():
            back = self._bars_repeated.get(staff, self._bars_repeated.get(None, 0))
            if 0 < back < len(self.measures) and not any(note.staff == staff for note in measure.notes):
                earlier = self.measures[-1 - back]
                notes = [note for note in earlier.notes if note.staff == staff]
                measure.notes += notes
                measure.length = max(measure.length, earlier.length)
                self._note_count += len(notes)
                check_size(notes=self._note_count)

    def _read_style(self, style: Element, measure: Measure) -> None:
        if (sign := style.find("measure-repeat")) is not None:
            staff = int(_number(number)) - 1 if (number := style.get("number")) else None
            if staff is None:
                self._bars_repeated.clear()
            back = int(_number((sign.text or "").strip() or "1"))
            self._bars_repeated[staff] = back if sign.get("type") == "start" else 0
        if style.find("beat-repeat[@type='start']") is not None:
            self._warnings.append(
                f"The sign in bar {measure.number[:9]} that repeats a beat plays only the notes that were "
                "exported with it. If any are missing, write them out."
            )

    def _duration(self, element: Element) -> Fraction:
        return _quarters(element.findtext("duration") or "0", self._divisions)

    def _read_attributes(self, element: Element, measure: Measure) -> None:
        for style in element.iterfind("measure-style"):
            self._read_style(style, measure)
        if divisions := element.findtext("divisions"):
            self._divisions = _number(divisions) or Fraction(1)
        if (shift := element.find("transpose")) is not None:
            octaves = _number(shift.findtext("octave-change") or "0")
            self._semitones = round(_number(shift.findtext("chromatic") or "0") + 12 * octaves)
        if fifths := element.findtext("key/fifths"):
            sounding = int(_number(fifths)) + (7 * self._semitones + 6) % 12 - 6
            measure.fifths = self._fifths = sounding if abs(sounding) <= 7 else (sounding + 6) % 12 - 6
        if (time := element.find("time")) is not None and (meter := _meter_of(time)):
            self._meter = meter
            measure.meter = measure.meter if self._position else meter

    def _read_note(self, element: Element, measure: Measure) -> None:
        parts = {child.tag: child for child in element}
        length = Fraction(0) if "grace" in parts else self._duration(element)
        if "duration" not in parts and "grace" not in parts:
            length = Fraction(_QUARTERS_OF_TYPE.get(element.findtext("type") or "", 0))
        if "chord" not in parts:
            self._last_onset = self._position
            self._position += length
        marks, ties = self._notations(element, "chord" in parts)
        if (pitch := parts.get("pitch")) is None:
            if "rest" in parts and element.find("notations/fermata") is not None:
                measure.directions.append((self._position, "pause", ""))
            return
        step = (pitch.findtext("step") or "").strip().upper()
        octave, alter = (_number(pitch.findtext(tag) or "0") for tag in ("octave", "alter"))
        number = 12 * (int(octave) + 1) + SEMITONES_OF_LETTER.get(step, -999) + round(alter) + self._semitones
        if not 0 <= number <= 127:
            self._warnings.append(f"A note with no possible pitch in bar {measure.number[:9]} is left out.")
            return
        if not length:
            marks = (*marks, "grace")
        if "cue" in parts or element.get("print-object") == "no":
            marks = (*marks, "optional")
        staff = max(0, int(_number(element.findtext("staff") or "1")) - 1)
        self.staves = max(self.staves, staff + 1)
        spelling = spelling_of(step, round(alter)) if step in SEMITONES_OF_LETTER else 0
        name, finger = element.get("id", ""), _finger_of(element)
        measure.notes.append(
            WrittenNote(
                number,
                self._last_onset,
                length,
                staff,
                name,
                marks,
                ties,
                spelling,
                finger,
                _signs_of(element),
            )
        )
        self._note_count += 1
        check_size(notes=self._note_count)

    def _notations(self, note: Element, in_chord: bool) -> tuple[tuple[Mark, ...], frozenset[str]]:
        """Marks written on a chord's first note hold for all of it, except an ornament."""
        found: dict[Mark, None] = dict.fromkeys(self._chord_marks if in_chord else ())
        voice = note.findtext("voice") or ""
        ties = {tie.get("type", "") for tie in note.iterfind("tie")}
        for sign in (sign for notations in note.iterfind("notations") for sign in notations.iter()):
            if sign.tag in _MARKS:
                found[_MARKS[sign.tag]] = None
            elif sign.tag == "slur" and sign.get("type") in ("start", "stop"):
                (self._slurred.add if sign.get("type") == "start" else self._slurred.discard)(voice)
            elif sign.tag == "tied":
                ties.add(sign.get("type", ""))
        if voice in self._slurred and "staccato" not in found:
            found["legato"] = None
        self._chord_marks = tuple(mark for mark in found if mark != "ornament")
        return tuple(found), frozenset(ties)

    def _read_direction(self, element: Element, measure: Measure, signs: Signs) -> None:
        place, tempo = max(Fraction(0), self._position + self._sounding_offset(element)), None
        # A jump is often printed with the sign that it leads to.
        leaves = element.find("sound[@dalsegno]") is not None or element.find("sound[@tocoda]") is not None
        for sign in element.iter():
            kind = sign.get("type")
            match sign.tag:
                case "dynamics":
                    measure.directions += [
                        (place, "dynamic", mark.tag) for mark in sign if mark.tag in LOUDNESS
                    ]
                    measure.directions += [
                        (place, "sforzando", mark.tag) for mark in sign if mark.tag in SFORZANDOS
                    ]
                case "wedge" if kind in ("crescendo", "diminuendo", "stop"):
                    named: dict[str, DirectionKind] = {
                        "crescendo": "crescendo",
                        "diminuendo": "diminuendo",
                        "stop": "steady",
                    }
                    measure.directions.append((place, named[kind], ""))
                case "pedal" if kind in ("start", "change"):
                    measure.directions.append((place, "pedal", ""))
                case "pedal" if kind == "stop":
                    measure.directions.append((place, "pedal_up", ""))
                case "words" if text := (sign.text or "").strip()[:80]:
                    self._read_words(text, measure, signs)
                case "segno" | "coda" if not leaves:
                    setattr(signs, sign.tag, True)
                case "metronome":
                    tempo = tempo or _metronome(sign)
                case "sound":
                    tempo = float(_number(sign.get("tempo", "0"))) or tempo
                    for attribute in _JUMPS.keys() & sign.attrib.keys():
                        setattr(signs, _JUMPS[attribute], sign.get(attribute) != "no")
        if tempo:
            measure.tempos.append((place, tempo))
        if swing := _swing(element):
            measure.swings.append(replace(swing, start_quarters=place))

    def _read_harmony(self, element: Element, measure: Measure) -> None:
        offset = (_number(element.findtext("offset") or "0") / self._divisions).limit_denominator(_FINEST)
        place = self._position + offset
        # Some programs nudge the print with the same element that others use for a later beat.
        if offset < 0 or place % Fraction(1, 4):
            place = max(self._position, Fraction(round(2 * place), 2))
        written_fifths = (self._fifths - 7 * self._semitones + 5) % 12 - 5
        if chord := read_harmony(element, place):
            measure.chords.append(transposed(chord, self._semitones, written_fifths))

    def _sounding_offset(self, element: Element) -> Fraction:
        """A direction's own offset only moves the print, unless it says otherwise."""
        paths = ("offset",) if element.tag == "sound" else ("sound/offset", "offset[@sound='yes']")
        text = next(filter(None, map(element.findtext, paths)), "0")
        return (_number(text) / self._divisions).limit_denominator(_FINEST)

    def _read_words(self, text: str, measure: Measure, signs: Signs) -> None:
        words.read_jump(text, signs)
        if kind := words.direction_in(text):
            measure.directions.append((self._position, kind, ""))
        elif beats_per_minute := words.usual_tempo(text):
            measure.tempo_words.append((text, beats_per_minute * float(self._meter.beat_quarters)))

    def _read_barline(self, element: Element, measure: Measure, signs: Signs) -> None:
        for sign in element:
            if sign.tag == "repeat" and sign.get("direction") == "forward":
                signs.opens_repeat = True
            elif sign.tag == "repeat":
                signs.closes_repeat, signs.times = True, int(_number(sign.get("times", "2")))
                signs.repeats_after_jump |= sign.get("after-jump") == "yes"
                self._endings = frozenset()
            elif sign.tag == "ending" and sign.get("type") == "start":
                signs.endings = self._endings = frozenset(
                    map(int, re.findall(r"\d{1,2}", sign.get("number", "")))
                )
            elif sign.tag == "ending":
                self._endings = frozenset()
            elif sign.tag in ("segno", "coda"):
                setattr(signs, sign.tag, True)
            elif sign.tag == "fermata":
                measure.directions.append((self._position, "pause", ""))


def _signs_of(note: Element) -> tuple[Sign, ...]:
    signs = [_SIGNS[sign.tag] for sign in note.iterfind("notations/*/*") if sign.tag in _SIGNS]
    if (grace := note.find("grace")) is not None and grace.get("slash") != "yes":
        signs.append("appoggiatura")
    return tuple(dict.fromkeys(signs))


def _finger_of(note: Element) -> int | None:
    """Of a change of fingers on one key, the one that strikes it."""
    found = re.search("[1-5]", note.findtext("notations/technical/fingering") or "")
    return int(found[0]) if found else None


@lru_cache(maxsize=512)
def _number(text: str) -> Fraction:
    if not re.fullmatch(r"\s*[-+]?(?:\d{1,9}(?:\.\d{0,20})?|\.\d{1,20})\s*", text):
        raise BadInput(
            f"{text.strip()[:20]!r} is not a usable number. Correct it, or export the score again."
        )
    return Fraction(text)


@lru_cache(maxsize=512)
def _quarters(duration: str, divisions: Fraction) -> Fraction:
    return abs(_number(duration) / divisions).limit_denominator(_FINEST)


def _meter_of(time: Element) -> Meter | None:
    """Several meters in one are summed. Without one, the bars still keep their lengths."""
    pairs = [
        (sum(map(int, re.findall(r"\d{1,3}", beats.text or ""))), int(_number(unit.text or "4")))
        for beats, unit in zip(time.iterfind("beats"), time.iterfind("beat-type"), strict=False)
    ]
    if not pairs or any(unit not in (1, 2, 4, 8, 16, 32, 64) for _, unit in pairs):
        return None
    finest = math.lcm(*(unit for _, unit in pairs))
    count = sum(beats * finest // unit for beats, unit in pairs)
    return Meter(count, finest) if 1 <= count <= MAX_BEATS_IN_BAR else None


def _swing(direction: Element) -> Swing | None:
    """By the element for it, by the sign that makes two eighths a triplet, or in words."""
    if (swing := direction.find(".//swing")) is not None:
        first, second = (_number(swing.findtext(tag) or "0") for tag in ("first", "second"))
        share = first / (first + second) if first > 0 and second > 0 else EVEN
        quick = (swing.findtext("swing-type") or "").strip() == "16th"
        return Swing(first_share=share, pair_quarters=SIXTEENTHS if quick else EIGHTHS)
    sign = direction.findall(".//metronome[metronome-relation]/metronome-note")
    if len(sign) == 4 and sign[-1].find("metronome-tuplet") is not None:
        return Swing(pair_quarters=SIXTEENTHS if sign[0].findtext("metronome-type") == "16th" else EIGHTHS)
    return words.swing_in(" ".join(each.text or "" for each in direction.iter("words"))[:80])


def _metronome(mark: Element) -> float | None:
    count = re.search(r"\d{1,4}(?:\.\d+)?", mark.findtext("per-minute") or "")
    unit = _QUARTERS_OF_TYPE.get(mark.findtext("beat-unit") or "")
    return (
        float(count[0]) * unit * (2 - 0.5 ** len(mark.findall("beat-unit-dot"))) if count and unit else None
    )
