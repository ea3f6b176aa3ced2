"""An ABC tune as MusicXML. Verovio's own reader of ABC has one voice, and no fingering or hairpins."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from statistics import fmean
from xml.etree.ElementTree import Element

from songs.as_written.abc_notation import Bar, Event, Head, Notation, Remarks
from songs.as_written.abc_signs import TYPES, add, add_clef, add_directions, add_signatures, decorate
from songs.as_written.tidying import ACCIDENTALS
from songs.formats.abc_fields import keyboard_staves

_DIVISIONS = 20_160
_VALUES = {
    value * (2 - Fraction(1, 2**dots)): (name, dots) for value, name in TYPES.items() for dots in (0, 1, 2)
}
_LOWEST_FOR_TREBLE = {1: 55, 2: 64}
_LAYERS_OF_A_VOICE = 10
_SLURS_OF_A_VOICE = 100
_BAR_STYLES = {"||": "light-light", "|]": "light-heavy", "[|]": "none"}

Line = tuple[int, list[Bar]]
"""A voice's staff in its part, from 1, and its bars."""


def abc_as_musicxml(text: str) -> Element:
    notation = Notation(text)
    voices = {name: bars for name, voice in notation.voices.items() if (bars := voice.finish())}
    hands = keyboard_staves(notation.layout, list(notation.voices))
    parts = [[(1, bars)] for name, bars in voices.items() if name not in hands]
    piano = [(hands[name] + 1, bars) for name, bars in voices.items() if name in hands]
    if piano:
        parts.append(sorted(piano, key=lambda line: line[0]))
    root = Element("score-partwise", version="4.0")
    for lines in parts:
        _write_part(add(root, "part"), lines, max(map(len, voices.values())))
    return root


def _write_part(part: Element, lines: list[Line], length: int) -> None:
    # Repeats may be typed in any one of the voices.
    signed = max((bars for _, bars in lines if len(bars) == len(lines[0][1])), key=_count_of_repeat_signs)
    endings = dict(_endings(signed))
    for index in range(length):
        measure = add(part, "measure")
        present = [
            (voice, staff, bars[index]) for voice, (staff, bars) in enumerate(lines) if index < len(bars)
        ]
        if index == 0:
            _open_part(add(measure, "attributes"), lines)
        leading = signed[index] if index < len(signed) else present[0][2] if present else None
        if leading:
            _open_bar(measure, leading)
        back = 0
        for voice, staff, bar in present:
            for layer, events in enumerate(bar.layers):
                if back:
                    add(add(measure, "backup"), "duration", back)
                back = _write_layer(measure, events, staff, voice, layer, is_first_bar=index == 0)
                if layer == 0:
                    add_directions(measure, bar.closing, staff, ends_bar=True)
        if leading:
            _close_bar(measure, leading, endings.get(index))


def _count_of_repeat_signs(bars: list[Bar]) -> int:
    return sum(bar.opens_repeat + bool(bar.ending) + bar.line.startswith(":") for bar in bars)


def _open_part(attributes: Element, lines: list[Line]) -> None:
    add(attributes, "divisions", _DIVISIONS)
    add_signatures(attributes, _first_fields(lines[0][1]))
    add(attributes, "staves", staves := lines[-1][0])
    for staff in range(1, staves + 1):
        voices = [bars for its, bars in lines if its == staff]
        events = (event for bars in voices for bar in bars for event in bar.layers[0])
        height = fmean([head.pitch for event in events for head in event.heads] or [60])
        usual = "treble" if height >= _LOWEST_FOR_TREBLE[staff] else "bass"
        add_clef(attributes, next(filter(None, (_first_fields(v).get("clef") for v in voices)), usual), staff)


def _first_fields(bars: list[Bar]) -> dict[str, str]:
    return bars[0].layers[0][0].remarks.fields


def _endings(bars: list[Bar]) -> Iterator[tuple[int, tuple[str, str]]]:
    """Where each bracket ends, with its numbers. One that leads on, and not back, is drawn over one bar."""
    for first in (index for index, bar in enumerate(bars) if bar.ending):
        last = first
        while last + 1 < len(bars) and bars[last].line in ("", "|"):
            if bars[last + 1].ending or bars[last + 1].opens_repeat:
                break
            last += 1
        if bars[last].line.startswith(":") or (last + 1 < len(bars) and bars[last + 1].ending):
            yield last, (bars[first].ending, "stop")
        else:
            yield first, (bars[first].ending, "discontinue")


def _open_bar(measure: Element, bar: Bar) -> None:
    if bar.opens_repeat or bar.ending:
        line = add(measure, "barline", location="left")
        if bar.opens_repeat:
            add(line, "bar-style", "heavy-light")
            add(line, "repeat", direction="forward")
        if bar.ending:
            add(line, "ending", number=bar.ending, type="start")


def _close_bar(measure: Element, bar: Bar, ending: tuple[str, str] | None) -> None:
    line, repeats = add(measure, "barline", location="right"), bar.line.startswith(":")
    if style := "light-heavy" if repeats else _BAR_STYLES.get(bar.line):
        add(line, "bar-style", style)
    if "fermata" in bar.closing.decorations:
        add(line, "fermata")
    if ending:
        add(line, "ending", number=ending[0], type=ending[1])
    if repeats:
        add(line, "repeat", direction="backward")


def _write_layer(
    measure: Element, events: list[Event], staff: int, voice: int, layer: int, is_first_bar: bool
) -> int:
    """Returns how long it is, in divisions."""
    events = [piece for event in events for piece in _in_note_values(event)]
    number, length = 1 + voice * _LAYERS_OF_A_VOICE + layer, 0
    for index, (event, beam) in enumerate(zip(events, _beams(events), strict=True)):
        if (fields := event.remarks.fields) and (index or not is_first_bar):
            attributes = add(measure, "attributes")
            add_signatures(attributes, fields if voice == 0 else {})
            if "clef" in fields:
                add_clef(attributes, fields["clef"], staff)
        add_directions(measure, event.remarks, staff)
        for grace, grace_beam in zip(event.graces, _beams(event.graces), strict=True):
            _write_event(measure, grace, grace_beam, staff, number, None)
        duration = round(event.value_quarters * event.tuplet * _DIVISIONS)
        _write_event(measure, event, beam, staff, number, duration)
        length += duration
    return length


def _in_note_values(event: Event) -> list[Event]:
    """ABC can give a note a length, such as five eighths, that takes several tied notes to print."""
    if event.is_bar_of_rest:
        return [event]
    values, left = [], event.value_quarters
    while left:
        values.append(
            max(value for value in _VALUES if value == left or (value < left and _VALUES[value][1] < 2))
        )
        left -= values[-1]
    if len(values) == 1:
        return [event]
    pieces = []
    for index, value in enumerate(values):
        edges = {"start"} if index == 0 else {"stop"} if index == len(values) - 1 else set()
        heads = [replace(head, tied_on=head.tied_on or "stop" not in edges) for head in event.heads]
        piece = replace(
            event,
            heads=heads,
            value_quarters=value,
            tuplet_edges=[edge for edge in event.tuplet_edges if edge in edges],
            slurs=[slur for slur in event.slurs if slur[0] in edges],
        )
        if index:
            heads = [replace(head, tied_to=True, has_accidental=False, finger="") for head in heads]
            piece = replace(piece, heads=heads, remarks=Remarks(), graces=[], syllables={})
        pieces.append(piece)
    return pieces


def _beams(events: list[Event]) -> list[str]:
    """Short notes with no space between them share a beam."""
    joins = [
        all(each.heads and each.value_quarters < 1 for each in (event, following))
        and not (
            following.follows_a_space or "start" in following.tuplet_edges or "stop" in event.tuplet_edges
        )
        for event, following in pairwise(events)
    ]
    names = {(False, True): "begin", (True, True): "continue", (True, False): "end"}
    return [names.get(sides, "") for sides in pairwise([False, *joins, False])][: len(events)]


def _write_event(
    measure: Element, event: Event, beam: str, staff: int, voice: int, duration: int | None
) -> None:
    """A grace note has no duration."""
    # Verovio stacks a chord's fingers outwards from the staff, in the order of its notes.
    heads = sorted(event.heads, key=lambda head: head.pitch, reverse=staff > 1)
    notes = [add(measure, "note") for _ in range(len(heads) or 1)]
    kind, dots = _VALUES.get(event.value_quarters, ("16th", 0))
    if event.is_bar_of_rest:
        kind, dots = "whole", 0
    for index, note in enumerate(notes):
        if duration is None:
            add(note, "grace", slash="yes" if event.slashed else "no")
        if index:
            add(note, "chord")
        if heads:
            _write_head(note, heads[index], staff)
        elif event.is_bar_of_rest:
            add(note, "rest", measure="yes")
        else:
            add(note, "rest")
        if not event.visible:
            note.set("print-object", "no")
        for tag, text in (("duration", duration), ("voice", voice), ("type", kind), ("staff", staff)):
            if text is not None:
                add(note, tag, text)
        note.extend([Element("dot") for _ in range(dots)])
        if event.tuplet_number:
            add(note, "time-modification/actual-notes", event.tuplet_number)
            add(note, "time-modification/normal-notes", event.tuplet * event.tuplet_number)
        decorate(note, [name for name in event.remarks.decorations if index == 0 or name == "arpeggio"])
    if beam:
        add(notes[0], "beam", beam, number="1")
    for edge in event.tuplet_edges:
        add(notes[0], "notations/tuplet", type=edge)
    for edge, number in event.slurs:
        add(
            notes[0],
            "notations/slur",
            type=edge,
            number=str(voice * _SLURS_OF_A_VOICE + number % _SLURS_OF_A_VOICE),
        )
    for verse, (text, place) in event.syllables.items():
        lyric = add(notes[0], "lyric", number=str(verse))
        add(lyric, "syllabic", place)
        add(lyric, "text", text)


def _write_head(note: Element, head: Head, staff: int) -> None:
    for tag, text in (("step", head.letter), ("alter", head.alteration), ("octave", head.octave)):
        add(note, f"pitch/{tag}", text)
    if head.has_accidental:
        add(note, "accidental", ACCIDENTALS[head.alteration])
    for edge, is_tied in (("stop", head.tied_to), ("start", head.tied_on)):
        if is_tied:
            add(note, "notations/tied", type=edge)
    if head.finger:
        add(note, "notations/technical/fingering", head.finger, placement="below" if staff > 1 else "above")
