"""Reads an exercise that was written in ABC, and says what must change before it can be played."""

import re
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import groupby, takewhile
from statistics import fmean

from songs.audience import worded
from songs.errors import BadInput
from songs.exercises.setting import Setting
from songs.formats.abc import TuneText, is_field, read_tune, written_bars
from songs.formats.abc_voice import WrittenBar
from songs.hands import LEFT, RIGHT
from songs.pitch import pitch_name
from songs.score import Part, Score, clean_title

MOST_BARS = 64
_KEYS = ("Cb", "Gb", "Db", "Ab", "Eb", "Bb", "F", "C", "G", "D", "A", "E", "B", "F#", "C#")
_MOST_FAULTS = 4
_FEWEST_BARS_AFTER_A_PICKUP = 3
_LOWEST_FOR_THE_RIGHT_HAND = 57
_OCTAVES = "In ABC, C, is C3, C is C4 (middle C), c is C5 and c' is C6."
_NOT_NOTES = re.compile(r'"[^"]*"|![^!\s|]*!|\+[^+\s|]*\+|\[[A-Za-z]:[^\]]*\]')
# A tune book's reader passes over these letters, as ornaments that it does not know.
_WORD = re.compile(r"[A-Za-z]*[h-tw][A-Za-z]*")
_SIGN_AFTER_ITS_NOTE = re.compile(r"([A-Ga-g])[,']*([#♯♭♮])")
_FLAT_AS_IN_PROSE = re.compile(r"\b([ABDEG])b\d?\b")
_ACCIDENTALS = {"#": "^", "♯": "^", "♭": "_", "♮": "="}

Lines = list[tuple[int, str]]


def read_exercise(title: str, abc: str, setting: Setting) -> Score:
    """Fields that the header lacks are the song's."""
    header, body = _header_and_body(abc)
    music = " ".join(_NOT_NOTES.sub(" ", line) for _, line in body if not is_field(line))
    _refuse_what_is_not_abc(music)
    tune = _tune(header, body, setting)
    if not any(sound.pitches for bars in written_bars(tune).values() for bar in bars for sound in bar.sounds):
        raise BadInput("It has no notes, only rests. Write at least one, as a letter from A to G.")
    faults = list(_faults_of_length(tune))
    if faults and not any(line.startswith("L:") for _, line in header):
        in_quarters = _tune([(0, "L:1/4"), *header], body, setting)
        if not any(_faults_of_length(in_quarters)):
            tune, faults = in_quarters, []
    if faults:
        unit = next((line for _, line in header if line.startswith("L:")), "no L: field")
        flat = _FLAT_AS_IN_PROSE.search(music)
        hint = f" {flat[1]}b is two notes, and {flat[1]} flat is _{flat[1]}." if flat else ""
        lengths = worded(
            f"You gave {unit}: with L:1/4, C is a quarter note, C2 a half and C/ an eighth.",
            "C2 is twice as long as C, and C/ half as long.",
        )
        raise BadInput(
            f"{' '.join(faults[:_MOST_FAULTS])} Fill each bar exactly; z is a rest. {lengths}{hint}"
        )
    score = replace(read_tune(tune), title=clean_title(title), other_titles=())
    if score.warnings:
        raise BadInput(f"{score.warnings[0]} Correct that.")
    if len(score.bars) > MOST_BARS:
        raise BadInput(f"It has {len(score.bars)} bars, and may have {MOST_BARS}. Shorten it.")
    if faults := list(dict.fromkeys(_faults_of_pitch(score, setting))):
        raise BadInput(f"{' '.join(faults[:_MOST_FAULTS])} Change or transpose them. {_OCTAVES}")
    return _for_one_pipe(score) if setting.wind else _for_the_hands(score, setting)


def _refuse_what_is_not_abc(music: str) -> None:
    if word := _WORD.search(music):
        raise BadInput(f"{word[0][:20]!r} is not ABC. Write only notes and bar lines, as in G4 A4 | B8 |")
    if sign := _SIGN_AFTER_ITS_NOTE.search(music):
        raise BadInput(
            f"In ABC, ^ is a sharp and _ a flat, and each goes before its note. "
            f"Write {sign[1]}{sign[2]} as {_ACCIDENTALS[sign[2]]}{sign[1]}."
        )


def _header_and_body(abc: str) -> tuple[Lines, Lines]:
    # Models escape their line ends twice, and put fences round their code.
    texts = (re.sub(r"%.*|```\w*", "", line).strip() for line in abc.replace("\\n", "\n").splitlines())
    lines = [(number, text) for number, text in enumerate(texts, 1) if text]
    fields = [*takewhile(lambda line: is_field(line[1]), lines)]
    while fields and fields[-1][1].startswith("V:"):
        fields.pop()
    if not lines[len(fields) :]:
        raise BadInput(
            worded(
                "It has no notes. Put each field, such as M:4/4, on a line of its own, above the notes.",
                "It has no notes. Write them on a line of their own, such as G2 A2 B4.",
            )
        )
    return fields, lines[len(fields) :]


def _tune(header: Lines, body: Lines, setting: Setting) -> TuneText:
    keys = [line for line in header if line[1].startswith("K:")] or [(0, f"K:{_KEYS[setting.fifths + 7]}")]
    defaults = [(0, f"M:{setting.meter}"), (0, f"Q:1/4={round(setting.quarters_per_minute)}")]
    return TuneText("1", [*defaults, *(line for line in header if line not in keys), *keys, *body])


def _faults_of_length(tune: TuneText) -> Iterator[str]:
    voices = written_bars(tune)
    for name, played in voices.items():
        bars = _whole_bars(played)
        where = f" of voice {name}" if len(voices) > 1 else ""
        first = 0 if _has_pickup(bars) else 1
        for number, (length, bar) in enumerate(bars, first):
            closes = not first and number == len(bars) - 1 and length + bars[0][0] == bar.meter.bar_quarters
            if number and length != bar.meter.bar_quarters and not closes:
                yield (
                    f"Bar {number}{where} lasts {float(length):g} quarter notes, "
                    f"and {bar.meter} needs {float(bar.meter.bar_quarters):g}."
                )
    if len({sum(bar.length_quarters for bar in bars) for bars in voices.values()}) > 1:
        counts = ", ".join(f"{name} has {len(bars)}" for name, bars in voices.items())
        yield f"The voices differ in length. In bars: {counts}."


def _whole_bars(played: list[WrittenBar]) -> list[tuple[Fraction, WrittenBar]]:
    """A repeat sign or a double bar may stand in the middle of one."""
    bars: list[tuple[Fraction, WrittenBar]] = []
    for bar in played:
        length = bar.length_quarters
        if len(bars) > 1:
            begun, before = bars[-1]
            divides = before.signs.closes_repeat or before.closes_section or bar.signs.opens_repeat
            if divides and begun + length == bar.meter.bar_quarters:
                length += bars.pop()[0]
        bars.append((length, bar))
    return bars


def _has_pickup(bars: list[tuple[Fraction, WrittenBar]]) -> bool:
    """In a short exercise, a first bar that lacks a beat is likelier a slip."""
    if len(bars) < 3:
        return False
    length, full = bars[0][0], bars[0][1].meter.bar_quarters
    return 2 * length <= full and (length + bars[-1][0] == full or len(bars) > _FEWEST_BARS_AFTER_A_PICKUP)


def _faults_of_pitch(score: Score, setting: Setting) -> Iterator[str]:
    for note in score.notes:
        if not setting.has(note.pitch):
            name, bar = pitch_name(note.pitch, score.fifths_for(note)), score.bar_at(note.start_quarters)
            yield f"{name} in bar {bar.number} {setting.why_not(note.pitch)}."


def _for_one_pipe(score: Score) -> Score:
    sounding = (note for note in score.notes if note.length_quarters)
    for start, together in groupby(sounding, lambda note: note.start_quarters):
        if len([*together]) > 1:
            raise BadInput(
                f"Bar {score.bar_at(start).number} has two notes at once. Write one voice, with no chords."
            )
    return score


def _for_the_hands(score: Score, setting: Setting) -> Score:
    if score.parts[0].staves > 1:
        return score
    if len(score.parts) > 2:
        raise BadInput("It has too many voices. Call the right hand V:R and the left hand V:L.")
    is_low = fmean(note.pitch for note in score.notes) < _LOWEST_FOR_THE_RIGHT_HAND
    hands = (RIGHT, LEFT) if score.parts[1:] else (LEFT if setting.left_hand or is_low else RIGHT,)
    notes = tuple(replace(note, part=0, staff=hands[note.part]) for note in score.notes)
    return replace(score, parts=(Part("Piano", 2),), notes=notes)
