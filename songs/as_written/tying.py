"""Ties a score's notes to those of its source, which is shown only if it has just what is to be played."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from xml.etree.ElementTree import Element, tostring

from songs.as_written import tidying
from songs.as_written.abc_as_musicxml import abc_as_musicxml
from songs.as_written.measures import Written, measure_id, parts_of, staves_of, written_in
from songs.formats.xml_file import parse_xml
from songs.notation.page import Glyph, Measure, Page
from songs.score import Note, Score, Segment, is_essential
from songs.source import Source

_MOST_STAVES_SHOWN, _MOST_STAVES_AT_FULL_SIZE = 6, 3

Times = dict[int, list[tuple[Fraction, Fraction]]]
"""For each measure, where it starts and ends whenever it is played."""
Strike = tuple[Fraction, int]


@dataclass(eq=False)
class _Part:
    element: Element
    staves: int
    written: list[Written]
    heads: dict[Strike, list[Written]]


def page_as_written(score: Score, segment: Segment) -> Page | None:
    """None for an arrangement, and for anything else that its source would misrepresent."""
    if not score.source:
        return None
    root, times = tree_of(score.source), _times(score.source, *score.span_quarters(score.whole))
    parts = [_read_part(part, number, times) for number, part in enumerate(parts_of(root))]
    if not (own := _own_parts(score, parts)):
        return None
    # A pianist follows the singer, but a wind player needs the room.
    all_staves = sum(part.staves for part in parts)
    shown = parts if score.parts[0].staves > 1 and all_staves <= _MOST_STAVES_SHOWN else own
    tidying.keep_parts(root, [part.element for part in shown])
    lacks_accidentals = score.source.format == "abc" or root.find(".//accidental") is None
    for part in shown:
        tidying.tidy(part.element)
        if part not in own and all_staves > _MOST_STAVES_AT_FULL_SIZE:
            tidying.make_small(part.element)
        if lacks_accidentals:
            tidying.add_missing_accidentals(part.element, part.written)

    count = len(shown[0].element.findall("measure"))
    times = _times(score.source, *score.span_quarters(segment))
    if max(times) >= count:
        return None
    indices = range(count) if _has_all(score, segment) else range(min(times), max(times) + 1)
    measures = {index: Measure(times.get(index, [])) for index in indices}
    _add_glyphs(measures, shown, own, score.notes_in(segment))
    staves = [part in own for part in shown for _ in range(part.staves)]
    played = [index for index, is_own in enumerate(staves) if is_own]
    return Page(
        tostring(root, "unicode"),
        {measure_id(index): measure for index, measure in measures.items()},
        tuple(sorted({played[0], played[-1]})),
        has_other_staves=len(staves) > len(played),
        is_part_of_text=len(measures) < count,
    )


def tree_of(source: Source) -> Element:
    return abc_as_musicxml(source.text.decode()) if source.format == "abc" else parse_xml(source.text)


def _has_all(score: Score, segment: Segment) -> bool:
    """Then even a measure that is never played is shown. A section of a song has only some."""
    assert score.source
    played, end = score.source.played, score.bars[-1].end_quarters
    return segment == score.whole and played[0][1] == 0 and played[-1][1] < end


def _times(source: Source, first: Fraction, last: Fraction) -> Times:
    times: Times = {}
    for (index, start), (_, end) in pairwise([*source.played, (0, last)]):
        if start < last and end > first:
            times.setdefault(index, []).append((start, min(end, last)))
    return times


def _read_part(element: Element, number: int, times: Times) -> _Part:
    written, heads = list(written_in(element, f"p{number}")), dict[Strike, list[Written]]()
    for note in written:
        for start, end in times.get(note.measure, ()):
            place = start + note.offset_quarters
            if note.pitch is not None and place >= 0 and (place < end or (place == end and note.is_grace)):
                heads.setdefault((place, note.pitch), []).append(note)
    return _Part(element, staves_of(element), written, heads)


def _own_parts(score: Score, parts: list[_Part]) -> list[_Part]:
    """One part that has the learner's notes and no others, or two that are a hand each."""
    strikes = {(note.start_quarters, note.pitch) for note in score.notes}
    hands = score.parts[0].staves
    asked_for = [
        part
        for part in parts
        if part.heads
        and (hands > 1 or part.staves == 1)
        and all(_is_held(score, *strike) for strike in _to_be_struck(part, but=strikes))
    ]
    choices = [[part] for part in sorted(asked_for, key=lambda part: -part.staves)]
    if hands > 1 and [part.staves for part in asked_for] == [1, 1]:
        choices.append(asked_for)
    return next((choice for choice in choices if _shows_every_note(choice, score)), [])


def _to_be_struck(part: _Part, but: set[Strike]) -> Iterator[Strike]:
    for strike, heads in part.heads.items():
        if strike not in but and any(head.is_to_be_struck for head in heads):
            yield strike


def _is_held(score: Score, quarters: Fraction, pitch: int) -> bool:
    """As by a tie into a second ending, which has no mark at that end."""
    return any(n.pitch == pitch and n.start_quarters < quarters < n.end_quarters for n in score.notes)


def _shows_every_note(parts: list[_Part], score: Score) -> bool:
    assert score.source
    lacking = [
        note.start_quarters
        for note in score.notes
        if is_essential(note.marks) and all((note.start_quarters, note.pitch) not in p.heads for p in parts)
    ]
    if not lacking:
        return True
    times = _times(score.source, *score.span_quarters(score.whole))
    signs = [time for part in parts for index in _repeat_signs(part.element) for time in times.get(index, ())]
    return all(any(start <= place < end for start, end in signs) for place in lacking)


def _repeat_signs(part: Element) -> Iterator[int]:
    """The measures that have a sign for "as before" in place of their notes."""
    repeating = False
    for index, measure in enumerate(part.iterfind("measure")):
        for sign in measure.iter("measure-repeat"):
            repeating = sign.get("type") == "start"
        if repeating:
            yield index


def _add_glyphs(
    measures: dict[int, Measure], shown: list[_Part], own: list[_Part], notes: list[Note]
) -> None:
    first_hands = {part: hand for hand, part in enumerate(own)}
    glyphs: dict[str, Glyph] = {}
    for part in shown:
        for each in part.written:
            if each.measure in measures:
                hand = min(1, first_hands[part] + each.staff) if part in own else None
                glyph = Glyph(each.offset_quarters, each.pitch, each.spelling, hand, not each.is_grace)
                glyphs[each.id] = measures[each.measure].glyphs[each.id] = glyph
    for note in notes:
        heads = [head for part in own for head in part.heads.get((note.start_quarters, note.pitch), ())]
        # Two voices may share a key, and a grace note its pitch with the note after it.
        misfits = {
            head.id: (
                head.is_grace != ("grace" in note.marks),
                head.element.get("print-object") == "no",
                glyphs[head.id].hand != note.staff,
            )
            for head in heads
            if head.id in glyphs
        }
        if misfits:
            glyph = glyphs[min(misfits, key=misfits.__getitem__)]
            glyph.notes.append(note)
            glyph.hand = note.staff
