"""ABC tunes and tune books."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import accumulate, dropwhile
from pathlib import Path

from songs.audience import worded
from songs.chord_names import one_at_each_place
from songs.errors import BadInput
from songs.files import as_text, naming, read_bytes
from songs.formats import abc_fields
from songs.formats.abc_voice import NOTE, Sound, Voice, WrittenBar, join_voices
from songs.formats.jumps import with_jumps_heeded
from songs.formats.words import swing_in
from songs.score import (
    UNMARKED_QUARTERS_PER_MINUTE,
    Direction,
    Key,
    Meter,
    Note,
    Part,
    Score,
    Tempo,
    assemble,
    check_size,
    lay_bars,
)
from songs.source import source_of
from songs.swing import Swing, changes_among

_MAX_VOICES = 32
_LONGEST_FIELD = 1000
_CHARSET = re.compile(rb"(?:%%|I:)[ \t]*abc-charset[ \t]+([\w.-]{1,40})")
FIELD = re.compile(r"([A-Za-z+]):(?![|:])\s*(.*)")
_DEFAULT = re.compile(r"[LM]:|U:\s*([~H-Wh-w])|I:\s*propagate-accidentals")
_NOT_A_TUNE = "It is not a whole tune in ABC. Download it again, or upload it as MusicXML or MIDI."
_DIRECTIVE = re.compile(r"%%[ \t]*(?=(?:propagate-accidentals|score|staves)\b)")
_OCTAVE_LINE = re.compile(r"(?:8v|15m)[ab][()]?")
SYMBOLS = {
    **{"~": "roll", "H": "fermata", "L": "accent", "M": "lowermordent", "P": "uppermordent", "T": "trill"},
    **{"O": "coda", "S": "segno"},
}
TOKEN = re.compile(
    rf"""(?P<field>\[[A-Za-z]:[^\]]*\])
    |(?P<old_chord>\+(?!(?:f+|fade)\+)(?:\s*{NOTE})+\s*\+)
    |(?P<decoration>![^!\s|]*!|\+[^+\s|]*\+|\.(?![|-]|\((?![2-9])))
    |(?P<symbol>[~H-Wh-w])
    |(?P<graces>\{{[^}}]*\}})
    |(?P<words>"[^"]*")
    |(?P<slur>\((?![2-9])|\))
    |(?P<ignored>[\s`$\\!*.y])
    |(?P<ending>(?:\[|(?<=\|))[1-9](?:[,-][1-9])*)
    |(?P<bar>:*\[?\|+\]?:*|::+)
    |(?P<chord>\[(?P<members>[^\[\]|]*)\](?P<chord_length>[\d/]*))
    |(?P<stray>[\[\]](?!\d))
    |(?P<note>{NOTE})
    |(?P<rest>[zx][\d/]*)
    |(?P<silent_bars>[ZX]\d{{0,4}})
    |(?P<tuplet>\([2-9](?::\d?){{0,2}})
    |(?P<broken>>{{1,3}}|<{{1,3}})
    |(?P<overlay>(?<!\()&(?![&)]))
    |(?P<tie>-)""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class TuneText:
    """The lines of one tune in a book, each with its line number."""

    number: str
    lines: list[tuple[int, str]]


def read_book(path: Path) -> list[TuneText]:
    """Call it inside `naming`."""
    data = read_bytes(path)
    declared = _CHARSET.search(data)
    return split_book(as_text(data, declared[1].decode() if declared else ""))


def is_field(line: str) -> bool:
    return bool(FIELD.match(line))


def split_book(text: str) -> list[TuneText]:
    """A tune runs from its X: line to the first empty line after its music."""
    lines = [(number, line.strip()) for number, line in enumerate(text.split("\n"), 1)]
    numbered = any(line.startswith("X:") for _, line in lines)
    tunes = [] if numbered else [TuneText("1", [])]
    open_tune, has_music = not numbered, False
    defaults = _file_header(lines)
    for number, raw in lines:
        line = _without_comment(raw)
        if line.startswith("X:"):
            tunes.append(TuneText(line[2:].strip().lstrip("0") or "0", [*defaults]))
            open_tune, has_music = True, False
        elif not raw and has_music:
            # Some editors put an empty line after every line, so music that follows still belongs.
            open_tune = bool(tunes) and _music_follows(lines, number)
        elif line.startswith("+:") and open_tune and tunes[-1].lines and not has_music:
            begun, field = tunes[-1].lines.pop()
            tunes[-1].lines.append((begun, f"{field} {line[2:]}"[:_LONGEST_FIELD]))
        elif line and open_tune:
            tunes[-1].lines.append((number, line))
            has_music = has_music or not FIELD.match(line)
    return tunes


def _without_comment(line: str) -> str:
    """A directive that bears on the notes becomes the I: field that means the same."""
    if directive := _DIRECTIVE.match(line):
        line = f"I:{line[directive.end() :]}"
    return re.sub(r"(?<!\\)%.*", "", line).strip().replace("\\%", "%")


def _file_header(lines: list[tuple[int, str]]) -> list[tuple[int, str]]:
    """The fields in a book's first paragraph that bear on the notes of all its tunes."""
    fields = {}
    for number, line in dropwhile(lambda each: not _without_comment(each[1]), lines):
        if not line or line.startswith("X:"):
            break
        if field := _DEFAULT.match(text := _without_comment(line)):
            fields[field[1], text[0]] = number, text[:_LONGEST_FIELD]
    return [*fields.values()]


def _music_follows(lines: list[tuple[int, str]], start: int) -> bool:
    following = next((line for _, line in lines[start : start + 3] if line), "")
    return "|" in following or following.startswith(("V:", "P:", "K:", "M:", "w:"))


def read_tune(tune: TuneText, fallback_title: str = "") -> Score:
    return _read(tune).score(fallback_title, "\n".join(line for _, line in tune.lines))


def written_bars(tune: TuneText) -> dict[str, list[WrittenBar]]:
    """Each voice's, in the order of playing, and before any are joined or divided."""
    return {name: voice.played_bars("") for name, voice in _read(tune).voices.items()}


def _read(tune: TuneText) -> "_Reader":
    reader = _Reader()
    for number, line in tune.lines:
        with naming(f"line {number}"):
            reader.read_line(line)
    if not reader.voices:
        raise BadInput(
            worded(
                "It has no music after a K: line. An ABC tune needs X:, K: and then its notes.", _NOT_A_TUNE
            )
        )
    join_voices(reader.voices.values())
    return reader


class _Reader:
    """Turns the lines of one tune into a score."""

    def __init__(self) -> None:
        self.voices: dict[str, Voice] = {}
        self._titles: list[str] = []
        self._credit = ""
        self._meter = Meter(4, 4)
        self._unit_quarters: Fraction | None = None
        self._key: dict[str, int] | None = None
        self._tempo: float | None = None
        self._swing: Swing | None = None
        self._order_of_parts = self._part = ""
        self._shifts: dict[str, dict[str, int]] = {}
        self._symbols = dict(SYMBOLS)
        self._voice_id = ""
        self._voice_names: dict[str, str] = {}
        self._warnings: list[str] = []
        self._accidentals_reach = "pitch"
        self._layout = ""

    def read_line(self, line: str) -> None:
        if field := FIELD.match(line):
            self._read_field(field[1], field[2].strip())
            return
        if self._key is None:
            raise BadInput(
                worded("This comes before the K: line. End the header with a key, such as K:C.", _NOT_A_TUNE)
            )
        position = 0
        while position < len(line):
            token = TOKEN.match(line, position)
            if not token:
                raise BadInput(
                    f"Cannot read {line[position : position + 12]!r} as ABC. Correct or remove it."
                )
            self._read_token(token)
            position = token.end()

    def score(self, fallback_title: str, text: str) -> Score:
        played = [voice.played_bars(self._order_of_parts) for voice in self.voices.values()]
        notes: list[Note] = []
        tempos = [Tempo(Fraction(0), UNMARKED_QUARTERS_PER_MINUTE if self._tempo is None else self._tempo)]
        directions: list[Direction] = []
        for part, voice_bars in enumerate(played):
            _sound_out(voice_bars, part, notes, tempos, directions)
        longest = max(played, key=lambda bars: sum(bar.length_quarters for bar in bars))
        shapes = _joined_shapes(longest)
        pickup = len(shapes) > 1 and shapes[0][0] < shapes[0][1].bar_quarters
        laid = lay_bars(((length, meter) for length, meter, _ in shapes), pickup)
        bars = [replace(bar, printed=printed) for bar, (*_, printed) in zip(laid, shapes, strict=True)]
        parts = [Part(voice.name) for voice in self.voices.values()]
        if staves := abc_fields.keyboard_staves(self._layout, list(self.voices)):
            parts, notes = _with_a_piano(parts, notes, [staves.get(name) for name in self.voices])
        starts = accumulate((bar.length_quarters for bar in longest), initial=Fraction(0))
        order = tuple(zip((bar.index for bar in longest), starts, strict=False))
        title, *other_titles = self._titles or [fallback_title]
        score = assemble(title, notes, bars, tempos, parts)
        score = replace(
            score,
            other_titles=tuple(other_titles),
            credit=self._credit,
            warnings=tuple(dict.fromkeys(self._warnings)),
            directions=tuple(
                sorted(dict.fromkeys(directions), key=lambda direction: direction.start_quarters)
            ),
            keys=_keys_in(longest),
            source=source_of("abc", text, order),
            tempo_marking=None if self._tempo is None and len(tempos) == 1 else "",
            swings=changes_among(self._swings(played)),
            chords=one_at_each_place(
                [
                    replace(sound.chord, start_quarters=position)
                    for voice_bars in played
                    for position, _, sound in _timed(voice_bars)
                    if sound.chord
                ]
            ),
        )
        return with_jumps_heeded(score, tempos, order, {bar.index: bar.signs for bar in longest})

    def _swings(self, played: list[list[WrittenBar]]) -> Iterator[Swing]:
        if self._swing:
            yield self._swing
        for bars in played:
            for position, _, sound in _timed(bars):
                if sound.swing:
                    yield replace(sound.swing, start_quarters=position)

    def _read_swing(self, words: str) -> None:
        if not (swing := swing_in(words[:80])):
            return
        if self._key is None or not self.voices:
            self._swing = swing
        else:
            self._voice.coming_swing = swing

    @property
    def _voice(self) -> Voice:
        if self._voice_id not in self.voices:
            if len(self.voices) == _MAX_VOICES:
                raise BadInput(f"It has more than {_MAX_VOICES} voices. Keep only those that you need.")
            name = self._voice_names.get(self._voice_id, "Melody")
            self.voices[self._voice_id] = Voice(name, self._meter, self._unit, self._key or {})
            self.voices[self._voice_id].part = self._part
        shifts = self._shifts.get("", {}) | self._shifts.get(self._voice_id, {})
        self.voices[self._voice_id].semitones = abc_fields.semitones_of(shifts)
        self.voices[self._voice_id].accidentals_reach = self._accidentals_reach
        return self.voices[self._voice_id]

    @property
    def _unit(self) -> Fraction:
        return self._unit_quarters or Fraction(1, 4 if self._meter.bar_quarters < 3 else 2)

    def _read_field(self, letter: str, text: str) -> None:
        in_header = self._key is None
        if letter in "KV" and (shifts := abc_fields.read_shifts(text)):
            whose = text.split()[0] if letter == "V" else "" if in_header else self._voice_id
            self._shifts.setdefault(whose, {}).update(shifts)
        if letter in "QR":
            self._read_swing(text)
        if letter == "T" and in_header and abc_fields.read_words(text):
            self._titles.append(abc_fields.read_words(text))
        elif letter in "CO" and not self._credit:
            self._credit = abc_fields.read_words(text)
        elif letter == "U" and (symbol := re.match(r"([~H-Wh-w])\s*=\s*(?:[!+](\S*)[!+])?", text)):
            self._symbols[symbol[1]] = symbol[2] or ""
        elif letter == "I":
            self._read_directive(text)
        elif letter == "P" and in_header:
            self._order_of_parts = abc_fields.read_order_of_parts(text)
        elif letter == "P" and re.match(r"[A-Z]\b(?![.&\\])", text):
            self._part = text[0]
            for voice in self.voices.values():
                voice.part = self._part
        elif letter == "Y" and in_header and list(text) != sorted(set(text)):
            self._warnings.append(
                "Y: is not ABC, so the parts are played as written. Make it P: to use its order."
            )
        elif letter == "V" and text:
            voice_id = text.split()[0]
            name = re.search(r'\b(?:name|nm)="([^"]*)"', text)
            self._voice_names.setdefault(
                voice_id, abc_fields.read_words(name[1] if name else f"Part {voice_id}")
            )
            self._voice_id = (self._voice_id or voice_id) if in_header else voice_id
        elif in_header or not (self.voices or self._voice_id):
            self._read_default(letter, text)
        else:
            self._read_change(letter, text)

    def _read_directive(self, text: str) -> None:
        if reach := re.match(r"propagate-accidentals\s+(not|octave|pitch)\b", text):
            self._accidentals_reach = reach[1]
        elif re.match(r"(?:score|staves)\b", text):
            self._layout = text[:_LONGEST_FIELD]

    def _read_default(self, letter: str, text: str) -> None:
        if letter == "K":
            key = abc_fields.read_key(text)
            self._key = (self._key or {}) if key is None else key
            # The header ends here, and a later meter no longer sets the unit.
            self._unit_quarters = self._unit
        elif letter == "M":
            self._meter = abc_fields.read_meter(text)
        elif letter == "L":
            self._unit_quarters = abc_fields.read_unit_quarters(text)
        elif letter == "Q" and (tempo := abc_fields.read_quarters_per_minute(text)) is not None:
            self._tempo = tempo

    def _read_change(self, letter: str, text: str) -> None:
        if letter == "K" and (key := abc_fields.read_key(text)) is not None:
            self._voice.key = key
        elif letter == "M":
            self._voice.set_meter(abc_fields.read_meter(text))
        elif letter == "L":
            self._voice.unit_quarters = abc_fields.read_unit_quarters(text)
        elif letter == "Q":
            self._voice.coming_tempo = abc_fields.read_quarters_per_minute(text)

    def _read_token(self, token: re.Match[str]) -> None:
        text = token[0]
        match token.lastgroup:
            case "field":
                self._read_field(text[1], text[3:-1].strip())
            case "words":
                self._read_swing(text.strip('"^_<>@'))
                self._voice.add_words(text[1:-1])
            case "ending":
                self._voice.open_ending(text.lstrip("["))
            case "bar":
                self._voice.bar_line(text)
            case "chord":
                self._voice.add_chord(token["members"], token["chord_length"])
            case "old_chord":
                self._voice.add_notes(text)
            case "decoration" if _OCTAVE_LINE.fullmatch(text[1:-1]):
                self._warnings.append(
                    "An octave line such as !8va(! is not standard ABC, so its notes are played and shown as "
                    "typed. Type them in the octave in which they should sound."
                )
            case "decoration":
                self._voice.decorate(text[1:-1] or text)
            case "symbol" if self._symbols.get(text):
                self._voice.decorate(self._symbols[text])
            case "overlay":
                self._voice.open_overlay()
            case "graces":
                self._voice.add_graces(text)
            case "stray":
                self._warnings.append("A chord's bracket has no partner, so its notes are played one by one.")
            case "note":
                self._voice.add_notes(text)
            case "rest":
                self._voice.add_rest(text[1:])
            case "silent_bars":
                self._voice.add_silent_bars(int(text[1:] or 1))
            case "tuplet":
                self._voice.open_tuplet(text[1:])
            case "broken":
                self._voice.break_rhythm(text)
            case "slur" if text == "(":
                self._voice.open_slur()
            case "slur" if self._voice_id in self.voices:
                self._voice.close_slur()
            case "tie":
                self._voice.tie()


def _with_a_piano(
    parts: list[Part], notes: list[Note], staves: list[int | None]
) -> tuple[list[Part], list[Note]]:
    """The voices that have a staff become one part, after the others."""
    others = [index for index, staff in enumerate(staves) if staff is None]
    numbers = [others.index(index) if staff is None else len(others) for index, staff in enumerate(staves)]
    moved = [replace(note, part=numbers[note.part], staff=staves[note.part] or 0) for note in notes]
    return [*(parts[index] for index in others), Part("Piano", 2)], moved


def _sound_out(
    bars: list[WrittenBar], part: int, notes: list[Note], tempos: list[Tempo], directions: list[Direction]
) -> None:
    ties: dict[int, dict[int, int]] = {}
    for position, layer, sound in _timed(bars):
        if sound.quarters_per_minute is not None:
            tempos.append(Tempo(position, sound.quarters_per_minute))
        directions += [Direction(position, *direction) for direction in sound.directions]
        if "fermata" in sound.marks and not (
            sound.pitches and ties.get(layer, {}).keys().isdisjoint(sound.pitches)
        ):
            # A rest, or the far end of a tie, has no note of its own to carry it.
            directions.append(Direction(position + sound.length_quarters, "pause"))
        notes += [Note(pitch, position, Fraction(0), part, marks=("grace",)) for pitch in sound.graces]
        carried, ties[layer] = ties.get(layer, {}), {}
        for pitch in sound.pitches:
            index = carried.get(pitch, len(notes))
            if index == len(notes):
                spelling, finger = sound.spellings.get(pitch), sound.fingers.get(pitch)
                notes.append(
                    Note(
                        pitch,
                        position,
                        Fraction(0),
                        part,
                        marks=sound.marks,
                        spelling=spelling,
                        finger=finger,
                        signs=sound.signs,
                    )
                )
            length = notes[index].length_quarters + sound.length_quarters
            notes[index] = replace(notes[index], length_quarters=length)
            if pitch in sound.tied:
                ties[layer][pitch] = index
        check_size(notes=len(notes), bars=(position + sound.length_quarters) // 16)


def _timed(bars: list[WrittenBar]) -> Iterator[tuple[Fraction, int, Sound]]:
    start = Fraction(0)
    for bar in bars:
        for layer, sounds in enumerate((bar.sounds, *bar.overlays)):
            position = start
            for sound in sounds:
                yield position, layer, sound
                position += sound.length_quarters
        start += bar.length_quarters


def _keys_in(bars: list[WrittenBar]) -> tuple[Key, ...]:
    keys: list[Key] = []
    position = Fraction(0)
    for bar in bars:
        if not keys or keys[-1].fifths != bar.fifths:
            keys.append(Key(position, bar.fifths))
        position += bar.length_quarters
    return tuple(keys)


def _joined_shapes(bars: list[WrittenBar]) -> list[tuple[Fraction, Meter, str]]:
    """Bar lengths, joining a bar that a repeat sign split, and dividing music that has no bar lines."""
    shapes: list[tuple[Fraction, Meter, str]] = []
    for bar in bars:
        length, full, printed = bar.length_quarters, bar.meter.bar_quarters, str(bar.number)
        if len(shapes) > 1 and shapes[-1][1] == bar.meter and shapes[-1][0] + length <= full:
            begun, _, printed = shapes.pop()
            length += begun
        while length >= 2 * full:
            shapes.append((full, bar.meter, printed := ""))
            check_size(bars=len(shapes))
            length -= full
        shapes.append((length, bar.meter, printed))
    return shapes
