"""ABC tunes and tune books."""

import re
from dataclasses import dataclass, replace
from fractions import Fraction

from songs.errors import BadInput
from songs.formats import abc_fields
from songs.formats.abc_voice import NOTE, Voice, WrittenBar
from songs.formats.files import naming
from songs.score import Meter, Note, Part, Score, Tempo, assemble, check_size, clean_title, lay_bars

_DEFAULT_QUARTERS_PER_MINUTE = 120.0
_MAX_VOICES = 32
_FIELD = re.compile(r"([A-Za-z+]):(?![|:])\s*(.*)")
_TOKEN = re.compile(
    rf"""(?P<field>\[[A-Za-z]:[^\]]*\])
    |(?P<ignored>"[^"]*"|![^!\s|]*!|\+[^+\s|]*\+|\{{[^}}]*\}}|[\s`$\\!*.~)H-Wh-wy]|\((?![2-9]))
    |(?P<ending>(?:\[|(?<=\|))[1-9](?:[,-][1-9])*)
    |(?P<bar>:*\[?\|+\]?:*|::+)
    |(?P<chord>\[(?P<members>[^\[\]|]*)\](?P<chord_length>[\d/]*))
    |(?P<note>{NOTE})
    |(?P<rest>[zx][\d/]*)
    |(?P<silent_bars>[ZX]\d{{0,4}})
    |(?P<tuplet>\([2-9](?::\d?){{0,2}})
    |(?P<broken>>{{1,3}}|<{{1,3}})
    |(?P<tie>-)""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class TuneText:
    number: str
    lines: list[tuple[int, str]]


def split_book(text: str) -> list[TuneText]:
    """A tune runs from its X: line to the first empty line after its music."""
    lines = [(number, line.strip()) for number, line in enumerate(text.split("\n"), 1)]
    numbered = any(line.startswith("X:") for _, line in lines)
    tunes = [] if numbered else [TuneText("1", [])]
    open_tune, has_music = not numbered, False
    for number, raw in lines:
        line = re.sub(r"(?<!\\)%.*", "", raw).strip().replace("\\%", "%")
        if line.startswith("X:"):
            tunes.append(TuneText(line[2:].strip().lstrip("0") or "0", []))
            open_tune, has_music = True, False
        elif not raw and has_music:
            # Some editors put an empty line after every line, so music that follows still belongs.
            open_tune = bool(tunes) and _music_follows(lines, number)
        elif line and open_tune:
            tunes[-1].lines.append((number, line))
            has_music = has_music or not _FIELD.match(line)
    return tunes


def _music_follows(lines: list[tuple[int, str]], start: int) -> bool:
    following = next((line for _, line in lines[start : start + 3] if line), "")
    return "|" in following or following.startswith(("V:", "P:", "K:", "M:", "w:"))


def read_tune(tune: TuneText, fallback_title: str = "") -> Score:
    reader = _Reader()
    for number, line in tune.lines:
        with naming(f"line {number}"):
            reader.read_line(line)
    if not reader.voices:
        raise BadInput("It has no music after a K: line. An ABC tune needs X:, K: and then its notes.")
    return reader.score(fallback_title)


class _Reader:
    def __init__(self) -> None:
        self.voices: dict[str, Voice] = {}
        self._titles: list[str] = []
        self._credit = ""
        self._meter = Meter(4, 4)
        self._unit_quarters: Fraction | None = None
        self._key: dict[str, int] | None = None
        self._tempo = _DEFAULT_QUARTERS_PER_MINUTE
        self._voice_id = ""
        self._voice_names: dict[str, str] = {}
        self._warnings: list[str] = []

    def read_line(self, line: str) -> None:
        if field := _FIELD.match(line):
            self._read_field(field[1], field[2].strip())
            return
        if self._key is None:
            raise BadInput("This comes before the K: line. End the header with a key, such as K:C.")
        position = 0
        while position < len(line):
            token = _TOKEN.match(line, position)
            if not token:
                raise BadInput(
                    f"Cannot read {line[position : position + 12]!r} as ABC. Correct or remove it."
                )
            self._read_token(token)
            position = token.end()

    def score(self, fallback_title: str) -> Score:
        played = [voice.played_bars() for voice in self.voices.values()]
        notes: list[Note] = []
        tempos = [Tempo(Fraction(0), self._tempo)]
        for part, voice_bars in enumerate(played):
            _sound_out(voice_bars, part, notes, tempos)
        shapes = _joined_shapes(max(played, key=lambda bars: sum(bar.length_quarters for bar in bars)))
        pickup = len(shapes) > 1 and shapes[0][0] < shapes[0][1].bar_quarters
        parts = [Part(voice.name) for voice in self.voices.values()]
        title, *other_titles = self._titles or [fallback_title]
        score = assemble(title, notes, lay_bars(shapes, pickup), tempos, parts)
        warnings = tuple(dict.fromkeys(self._warnings))
        return replace(score, other_titles=tuple(other_titles), credit=self._credit, warnings=warnings)

    @property
    def _voice(self) -> Voice:
        if self._voice_id not in self.voices:
            if len(self.voices) == _MAX_VOICES:
                raise BadInput(f"It has more than {_MAX_VOICES} voices. Keep only those that you need.")
            unit = self._unit_quarters or Fraction(1, 4 if self._meter.bar_quarters < 3 else 2)
            name = self._voice_names.get(self._voice_id, "Melody")
            self.voices[self._voice_id] = Voice(name, self._meter, unit, self._key or {})
        return self.voices[self._voice_id]

    def _read_field(self, letter: str, text: str) -> None:
        in_header = self._key is None
        if letter == "T" and in_header and clean_title(text):
            self._titles.append(clean_title(text))
        elif letter in "CO" and not self._credit:
            self._credit = clean_title(text)
        elif letter in "PY" and in_header and len(text) > 1:
            self._warnings.append("Its parts are played as written, not in the order that its header gives.")
        elif letter == "V" and text:
            voice_id = text.split()[0]
            name = re.search(r'\b(?:name|nm)="([^"]*)"', text)
            self._voice_names.setdefault(voice_id, clean_title(name[1] if name else f"Part {voice_id}"))
            self._voice_id = (self._voice_id or voice_id) if in_header else voice_id
        elif in_header or not (self.voices or self._voice_id):
            self._read_default(letter, text)
        else:
            self._read_change(letter, text)

    def _read_default(self, letter: str, text: str) -> None:
        if letter == "K":
            key = abc_fields.read_key(text)
            self._key = (self._key or {}) if key is None else key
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
            case "ending":
                self._voice.open_ending(text.lstrip("["))
            case "bar":
                self._voice.bar_line(text)
            case "chord":
                self._voice.add_notes(re.sub(r'"[^"]*"|![^!]*!', "", token["members"]), token["chord_length"])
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
            case "tie":
                self._voice.tie()


def _sound_out(bars: list[WrittenBar], part: int, notes: list[Note], tempos: list[Tempo]) -> None:
    position = Fraction(0)
    tied: dict[int, int] = {}
    for sound in (sound for bar in bars for sound in bar.sounds):
        if sound.quarters_per_minute is not None:
            tempos.append(Tempo(position, sound.quarters_per_minute))
        carried, tied = tied, {}
        for pitch in sound.pitches:
            index = carried.get(pitch, len(notes))
            if index == len(notes):
                notes.append(Note(pitch, position, Fraction(0), part))
            length = notes[index].length_quarters + sound.length_quarters
            notes[index] = replace(notes[index], length_quarters=length)
            if pitch in sound.tied:
                tied[pitch] = index
        position += sound.length_quarters
        check_size(notes=len(notes), bars=position // 16)


def _joined_shapes(bars: list[WrittenBar]) -> list[tuple[Fraction, Meter]]:
    """Bar lengths, joining a bar that a repeat sign split, and dividing music that has no bar lines."""
    shapes: list[tuple[Fraction, Meter]] = []
    for bar in bars:
        length, full = bar.length_quarters, bar.meter.bar_quarters
        if len(shapes) > 1 and shapes[-1][1] == bar.meter and shapes[-1][0] + length <= full:
            length += shapes.pop()[0]
        while length >= 2 * full:
            shapes.append((full, bar.meter))
            check_size(bars=len(shapes))
            length -= full
        shapes.append((length, bar.meter))
    return shapes
