"""What an ABC tune prints, voice by voice. `formats.abc` reads what it sounds, and has checked the text."""

import re
from dataclasses import dataclass, field
from fractions import Fraction

from songs.formats import abc_fields
from songs.formats.abc import FIELD, SYMBOLS, TOKEN
from songs.formats.abc_voice import NOTE, TUPLET_SPANS
from songs.pitch import SEMITONES_OF_LETTER

_MEMBER = re.compile(rf'"(?P<words>[^"]*)"|!(?P<sign>[^!]*)!|(?P<dot>\.)|{NOTE}(-?)')
_CLEF = re.compile(r"\b(treble|bass|alto|tenor)[1-5]?([-+]8)?(?!\S)")
_SYLLABLE = re.compile(r"((?:\\.|[^\s_*|\\-])+)(-?)|[_*|-]")
_FINGERS = ("1", "2", "3", "4", "5")


@dataclass
class Head:
    letter: str
    octave: int
    alteration: int
    has_accidental: bool
    tied_on: bool = False
    tied_to: bool = False
    finger: str = ""

    @property
    def pitch(self) -> int:
        return 12 * (self.octave + 1) + SEMITONES_OF_LETTER[self.letter] + self.alteration


@dataclass
class Remarks:
    """What stands before a note or a bar line."""

    decorations: list[str] = field(default_factory=list)
    words: list[str] = field(default_factory=list)
    """A chord name, or an annotation with its sign of where to print it."""
    fields: dict[str, str] = field(default_factory=dict)
    """M, P and Q as they are written, K as a count of sharps, and `clef`."""


@dataclass
class Event:
    """A note, a chord, or with no heads a rest."""

    heads: list[Head]
    value_quarters: Fraction
    remarks: Remarks = field(default_factory=Remarks)
    visible: bool = True
    is_bar_of_rest: bool = False
    follows_a_space: bool = False
    tuplet: Fraction = Fraction(1)
    tuplet_number: int = 0
    tuplet_edges: list[str] = field(default_factory=list)
    graces: list["Event"] = field(default_factory=list)
    slashed: bool = False
    slurs: list[tuple[str, int]] = field(default_factory=list)
    syllables: dict[int, tuple[str, str]] = field(default_factory=dict)
    """For each verse, the text and MusicXML's name for its place in the word."""


@dataclass
class Bar:
    layers: list[list[Event]] = field(default_factory=lambda: [[]])
    opens_repeat: bool = False
    ending: str = ""
    line: str = ""
    closing: Remarks = field(default_factory=Remarks)


class Voice:
    def __init__(self, fields: dict[str, str], key: dict[str, int], unit_quarters: Fraction) -> None:
        self.bars, self.key, self.unit_quarters = [Bar()], key, unit_quarters
        self.coming, self.meter = Remarks(fields=dict(fields)), abc_fields.read_meter(fields.get("M", ""))
        self.shifts: dict[str, int] = {}
        self.accidentals_reach = "pitch"
        self.line_start = 0
        self._accidentals: dict[tuple[str, int | None], int] = {}
        self._last: Event | None = None
        self._before_overlay: Event | None = None
        self._graces: list[Event] = []
        self._spaced, self._next_scale = False, Fraction(1)
        self._tuplet, self._tuplet_number, self._tuplet_size, self._tuplet_left = Fraction(1), 0, 0, 0
        self._open_slurs: list[int] = []
        self._coming_slurs = self._slur_count = 0
        self._sung: list[tuple[int, Event]] = []
        self._verse, self._verse_span = 0, range(0)

    def begin_line(self) -> None:
        self._spaced = True
        self.line_start = len(self._sung)

    def read(self, kind: str | None, token: re.Match[str]) -> None:
        text = token[0]
        match kind:
            case "note" | "old_chord":
                self._add(*self._heads(text))
            case "chord":
                heads, units = self._heads(token["members"])
                if heads:
                    self._add(heads, units * abc_fields.read_length(token["chord_length"]))
            case "rest":
                self._add([], abc_fields.read_length(text[1:])).visible = text[0] == "z"
            case "silent_bars":
                for index in range(int(text[1:] or 1)):
                    if index:
                        self._close_bar("|")
                    rest = self._add([], self.meter.bar_quarters / self.unit_quarters)
                    rest.visible = rest.is_bar_of_rest = text[0] == "Z"
            case "graces":
                self._add_graces(text)
            case "decoration":
                self.coming.decorations.append(text[1:-1] or text)
            case "words":
                self.coming.words.append(text[1:-1])
            case "bar":
                self._close_bar(text)
            case "ending":
                self.bars[-1].ending = text.lstrip("[")
            case "tuplet":
                notes, span, count = (int(part or 0) for part in [*text[1:].split(":"), "", ""][:3])
                span = span or TUPLET_SPANS.get(notes, 3 if self.meter.compound else 2)
                self._tuplet, self._tuplet_number = Fraction(span, notes), notes
                self._tuplet_size = self._tuplet_left = count or notes
            case "broken" if self._last:
                short = Fraction(1, 2 ** len(text))
                before, self._next_scale = (2 - short, short) if text[0] == ">" else (short, 2 - short)
                self._last.value_quarters *= before
            case "slur" if text == "(":
                self._coming_slurs += 1
            case "slur" if self._last and self._open_slurs:
                self._last.slurs.append(("stop", self._open_slurs.pop()))
            case "tie" if self._last:
                for head in self._last.heads:
                    head.tied_on = True
            case "overlay" if self.bars[-1].layers[0]:
                self._before_overlay, self._last = self._before_overlay or self._last, None
                self.bars[-1].layers.append([])
                self._accidentals.clear()
            case "ignored" if text.isspace():
                self._spaced = True

    def add_verse(self, text: str) -> None:
        """Under the last line of music, or if they are too many for it, under all that has no words yet."""
        tokens = list(_SYLLABLE.finditer(text))
        if len(self._sung) > self._verse_span.stop:
            fits = sum(token[0] != "|" for token in tokens) <= len(self._sung) - self.line_start + 1
            self._verse_span = range(self.line_start if fits else self._verse_span.stop, len(self._sung))
            self._verse = 0
        self._verse += 1
        notes, bar, in_word = [self._sung[index] for index in reversed(self._verse_span)], 0, False
        for token in tokens:
            if token[0] == "|":
                notes = [note for note in notes if note[0] > bar]
            elif notes:
                bar, event = notes.pop()
                if token[1]:
                    place = (("single", "begin"), ("end", "middle"))[in_word][bool(token[2])]
                    words = re.sub(r"(?<!\\)~", " ", token[1]).replace("\\-", "-")
                    event.syllables[self._verse], in_word = (
                        (abc_fields.read_words(words), place),
                        bool(token[2]),
                    )

    def finish(self) -> list[Bar]:
        self._close_bar("")
        bars = self.bars[:-1]
        for bar in bars[-1:]:
            bar.closing.decorations += self.coming.decorations
            bar.closing.words += self.coming.words
        return bars

    def _add_graces(self, text: str) -> None:
        notes = [self._heads(note[0]) for note in re.finditer(NOTE, text)]
        unit_quarters = Fraction(1, 2 if len(notes) == 1 else 4)
        self._graces += [
            Event(heads, units * unit_quarters, slashed="/" in text[:2]) for heads, units in notes
        ]

    def _heads(self, text: str) -> tuple[list[Head], Fraction]:
        heads: list[Head] = []
        units, finger = Fraction(1), ""
        for member in _MEMBER.finditer(text):
            if member["words"] is not None:
                self.coming.words.append(member["words"])
            elif member["sign"] in _FINGERS:
                finger = member["sign"]
            elif member["sign"] is not None or member["dot"]:
                self.coming.decorations.append(member["sign"] or member["dot"] or "")
            else:
                sign, letter, octave_marks, length, tie = member.groups()[3:]
                units = units if heads else abc_fields.read_length(length)
                heads.append(head := self._head(sign, letter, octave_marks))
                head.tied_on, head.finger, finger = bool(tie), finger, ""
        return heads, units

    def _head(self, sign: str | None, letter: str, octave_marks: str) -> Head:
        octave = 4 + letter.islower() + octave_marks.count("'") - octave_marks.count(",")
        octave += abc_fields.semitones_of(self.shifts) // 12
        letter = letter.upper()
        reach = letter, octave if self.accidentals_reach == "octave" else None
        if sign and self.accidentals_reach != "not":
            self._accidentals[reach] = abc_fields.ALTERATIONS[sign]
        alteration = abc_fields.ALTERATIONS.get(
            sign or "", self._accidentals.get(reach, self.key.get(letter, 0))
        )
        return Head(letter, octave, alteration, bool(sign))

    def _add(self, heads: list[Head], units: Fraction) -> Event:
        event = Event(heads, units * self.unit_quarters * self._next_scale, self.coming, graces=self._graces)
        event.follows_a_space = self._spaced
        self.coming, self._graces, self._spaced, self._next_scale = Remarks(), [], False, Fraction(1)
        self._tie_to(heads)
        fingers = (name for name in event.remarks.decorations if name in _FINGERS)
        for head, finger in zip(heads, fingers, strict=False):
            head.finger = head.finger or finger
        if self._tuplet_left:
            event.tuplet, event.tuplet_number = self._tuplet, self._tuplet_number
            edges = {"start": self._tuplet_size, "stop": 1}
            event.tuplet_edges = [edge for edge, left in edges.items() if left == self._tuplet_left]
            self._tuplet_left -= 1
        for _ in range(self._coming_slurs):
            self._slur_count += 1
            self._open_slurs.append(self._slur_count)
            event.slurs.append(("start", self._slur_count))
        self._coming_slurs, self._last = 0, event
        self.bars[-1].layers[-1].append(event)
        if heads and len(self.bars[-1].layers) == 1:
            self._sung.append((len(self.bars), event))
        return event

    def _tie_to(self, heads: list[Head]) -> None:
        """A tie carries its accidental over a bar line. One that leads to no such note is not drawn."""
        for before in self._last.heads if self._last else ():
            alike = (head for head in heads if (head.letter, head.octave) == (before.letter, before.octave))
            head = next(alike, None) if before.tied_on else None
            if head and (not head.has_accidental or head.alteration == before.alteration):
                head.alteration, head.tied_to = before.alteration, True
            else:
                before.tied_on = False

    def _close_bar(self, line: str) -> None:
        self._last, self._before_overlay = self._before_overlay or self._last, None
        if (bar := self.bars[-1]).layers[0]:
            bar.closing.decorations, self.coming.decorations = self.coming.decorations, []
            bar.closing.words = [words for words in self.coming.words if words[:1] in "^_<>@"]
            self.coming.words = [words for words in self.coming.words if words[:1] not in "^_<>@"]
            self.bars.append(Bar())
        for before in self.bars[-2:-1]:
            before.line = max(
                before.line, line.rstrip(":") or line, key=lambda sign: (":" in sign, len(sign))
            )
        self.bars[-1].opens_repeat |= line.endswith(":")
        self._accidentals.clear()


class Notation:
    """`voices` are in the order in which they begin, and `layout` may say how they share staves."""

    def __init__(self, text: str) -> None:
        self.voices: dict[str, Voice] = {}
        self.layout = ""
        self._fields: dict[str, str] = {}
        self._key: dict[str, int] | None = None
        self._unit_quarters: Fraction | None = None
        self._clefs: dict[str, str] = {}
        self._shifts: dict[str, dict[str, int]] = {}
        self._symbols = dict(SYMBOLS)
        self._voice_id, self._accidentals_reach = "", "pitch"
        for line in text.split("\n"):
            self._read_line(line)

    def _read_line(self, line: str) -> None:
        if found := FIELD.match(line):
            self._read_field(found[1], found[2].strip())
            return
        for voice in self.voices.values():
            if voice is self.voices.get(self._voice_id) and not line.startswith("[V:"):
                voice.begin_line()
        for token in TOKEN.finditer(line):
            if token.lastgroup == "field":
                self._read_field(token[0][1], token[0][3:-1].strip())
                if token[0][1] == "V" and self._voice_id in self.voices:
                    self._voice.begin_line()
            elif token.lastgroup == "symbol":
                self._voice.coming.decorations.append(self._symbols.get(token[0], ""))
            elif token.lastgroup != "ignored" or self._voice_id in self.voices:
                self._voice.read(token.lastgroup, token)

    @property
    def _voice(self) -> Voice:
        name = self._voice_id
        if name not in self.voices:
            # Only the first voice prints the tempo and the parts.
            fields = {key: text for key, text in self._fields.items() if key in "KM" or not self.voices}
            if clef := self._clefs.get(name) or self._clefs.get(""):
                fields["clef"] = clef
            self.voices[name] = Voice(fields, self._key or {}, self._unit_quarters or Fraction(1, 2))
        self.voices[name].shifts = self._shifts.get("", {}) | self._shifts.get(name, {})
        self.voices[name].accidentals_reach = self._accidentals_reach
        return self.voices[name]

    def _read_field(self, letter: str, text: str) -> None:
        in_header = self._key is None
        if letter == "V" and text:
            self._read_clef(text.split()[0], text)
            self._voice_id = (self._voice_id or text.split()[0]) if in_header else text.split()[0]
        elif letter == "U" and (symbol := re.match(r"(\S)\s*=\s*(?:[!+](\S*)[!+])?", text)):
            self._symbols[symbol[1]] = symbol[2] or ""
        elif letter == "I" and text.startswith(("score", "staves")):
            self.layout = text
        elif letter == "I" and (reach := re.match(r"propagate-accidentals\s+(not|octave|pitch)\b", text)):
            self._accidentals_reach = reach[1]
        elif letter == "w" and self._voice_id in self.voices:
            self._voice.add_verse(text)
        elif letter == "P" and in_header:
            self._fields["order"] = text
        elif letter in "KLMPQ" and (in_header or not (self.voices or self._voice_id)):
            self._read_default(letter, text)
        elif letter in "KLMPQ":
            self._read_change(letter, text)

    def _read_clef(self, whose: str, text: str) -> None:
        self._shifts.setdefault(whose, {}).update(abc_fields.read_shifts(text))
        if clef := _CLEF.search(re.sub(r'"[^"]*"', "", text)):
            self._clefs[whose] = clef[1] + (clef[2] or "")
            if whose in self.voices:
                self.voices[whose].coming.fields["clef"] = self._clefs[whose]

    def _read_default(self, letter: str, text: str) -> None:
        if letter == "K":
            self._read_clef("", text)
            self._key = (self._key or {}) if (key := abc_fields.read_key(text)) is None else key
            self._fields["K"] = _fifths(self._key)
            is_short = abc_fields.read_meter(self._fields.get("M", "")).bar_quarters < 3
            self._unit_quarters = self._unit_quarters or Fraction(1, 4 if is_short else 2)
        elif letter == "L":
            self._unit_quarters = abc_fields.read_unit_quarters(text)
        else:
            self._fields[letter] = text

    def _read_change(self, letter: str, text: str) -> None:
        voice = self._voice
        if letter == "K":
            self._read_clef(self._voice_id, text)
            if (key := abc_fields.read_key(text)) is not None:
                voice.key, voice.coming.fields["K"] = key, _fifths(key)
        elif letter == "L":
            voice.unit_quarters = abc_fields.read_unit_quarters(text)
        else:
            voice.meter = abc_fields.read_meter(text) if letter == "M" else voice.meter
            voice.coming.fields[letter] = text


def _fifths(key: dict[str, int]) -> str:
    return str(max(-7, min(7, sum(key.values()))))
