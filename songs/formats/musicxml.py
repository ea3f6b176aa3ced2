"""A MusicXML score, with its repeats unfolded, its ties joined and its pitches as they sound."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import zip_longest
from pathlib import Path
from xml.etree.ElementTree import Element, tostring

from songs.chord_names import one_at_each_place
from songs.errors import BadInput
from songs.file_titles import names_of, title_from
from songs.files import naming
from songs.formats.jumps import with_jumps_heeded
from songs.formats.musicxml_heading import heading_of
from songs.formats.musicxml_part import Measure, PartReader
from songs.formats.repeats import Signs, played_order
from songs.formats.words import sort_out_codas
from songs.formats.xml_file import read_xml
from songs.score import (
    FASTEST_QUARTERS_PER_MINUTE,
    SLOWEST_QUARTERS_PER_MINUTE,
    UNMARKED_QUARTERS_PER_MINUTE,
    Bar,
    ChordName,
    Direction,
    Key,
    Note,
    Part,
    Score,
    Tempo,
    assemble,
    check_size,
    clean_title,
)
from songs.source import Played, Source, source_of
from songs.swing import Swing, changes_among

MAX_PARTS = 128
_WIDEST_TIE_GAP = 2

Column = list[Measure | None]
"""One written bar in every part."""


def read_musicxml(path: Path) -> Score:
    root = read_xml(path)
    if root.tag not in ("score-partwise", "score-timewise"):
        raise BadInput("It is XML, but not a MusicXML score. Export it as MusicXML.")
    signs: list[Signs] = []
    warnings: list[str] = []
    readers: dict[str, PartReader] = {}
    for part_id, number, element in _measures_in(root):
        if part_id not in readers and len(readers) == MAX_PARTS:
            raise BadInput(f"It has more than {MAX_PARTS} parts. Keep only those that you need.")
        with naming(f"bar {number[:9]}"):
            readers.setdefault(part_id, PartReader(signs, warnings)).read(element, number)
    sort_out_codas(signs)
    columns: list[Column] = [
        [*each] for each in zip_longest(*(reader.measures for reader in readers.values()))
    ]
    unfolding = _Unfolding(len(readers))
    for index in played_order(signs):
        unfolding.add(columns[index], index)
    names = {
        e.get("id"): clean_title(e.findtext("part-name") or "") for e in root.iterfind("part-list/score-part")
    }
    parts = [Part(names.get(key) or f"Part {n}", r.staves) for n, (key, r) in enumerate(readers.items(), 1)]
    tempos, marking = unfolding.tempos()
    heading = heading_of(root)
    title = heading.title or title_from(path)
    score = replace(
        assemble(title, unfolding.notes, unfolding.bars(), tempos, parts),
        other_titles=(*heading.other_titles, *names_of(path, title)),
        credit=heading.composer,
        warnings=tuple(dict.fromkeys(warnings))[:5],
        directions=tuple(sorted(dict.fromkeys(unfolding.directions), key=lambda each: each.start_quarters)),
        keys=tuple(unfolding.keys),
        tempo_marking=marking,
        source=_source(root, tuple(unfolding.played)),
        swings=changes_among(unfolding.swings),
        chords=one_at_each_place(unfolding.chords),
    )
    return with_jumps_heeded(score, tempos, tuple(unfolding.played), dict(enumerate(signs)))


def _source(root: Element, played: Played) -> Source | None:
    try:
        return source_of("musicxml", tostring(root, "unicode"), played)
    except RecursionError:
        return None


def _measures_in(root: Element) -> Iterator[tuple[str, str, Element]]:
    if root.tag == "score-partwise":
        for index, part in enumerate(root.iterfind("part")):
            yield from (
                (part.get("id") or str(index), m.get("number", ""), m) for m in part.iterfind("measure")
            )
    else:
        for measure in root.iterfind("measure"):
            yield from (
                (part.get("id", ""), measure.get("number", ""), part) for part in measure.iterfind("part")
            )


class _Unfolding:
    """Lays the parts' measures end to end, in the order of playing."""

    def __init__(self, part_count: int) -> None:
        self.notes: list[Note] = []
        self.directions: list[Direction] = []
        self.keys: list[Key] = []
        self.swings: list[Swing] = []
        self.chords: list[ChordName] = []
        self.played: list[tuple[int, Fraction]] = []
        self._bars: list[Bar] = []
        self._tempos: list[Tempo] = []
        self._tempo_words: list[tuple[str, float]] = []
        self._position = Fraction(0)
        self._open_ties: list[dict[int, list[int]]] = [{} for _ in range(part_count)]

    def add(self, column: Column, index: int) -> None:
        present = [measure for measure in column if measure]
        first, start = present[0], self._position
        length = max(measure.length for measure in present) or first.meter.bar_quarters
        self.played.append((index, start))
        for part, measure in enumerate(column):
            if measure:
                self._add_notes(measure, part)
                self.swings += [
                    replace(each, start_quarters=start + min(each.start_quarters, length))
                    for each in measure.swings
                ]
                self.chords += [
                    replace(each, start_quarters=start + each.start_quarters)
                    for each in measure.chords
                    if each.start_quarters < length
                ]
                self.directions += [
                    Direction(start + min(at, length), kind, text) for at, kind, text in measure.directions
                ]
                self._tempos += [Tempo(start + min(at, length), pace) for at, pace in measure.tempos]
                if index < 2:
                    self._tempo_words += measure.tempo_words
        if not self.keys or self.keys[-1].fifths != first.fifths:
            self.keys.append(Key(start, first.fifths))
        last = self._bars[-1] if len(self._bars) > 1 else None
        # A repeat sign or a line break may stand in the middle of a bar.
        if last and last.meter == first.meter and last.length_quarters + length == first.meter.bar_quarters:
            self._bars[-1] = replace(last, length_quarters=first.meter.bar_quarters)
        else:
            self._bars.append(
                Bar(0, start, length, first.meter, clean_title(first.number)[:9] or str(index + 1))
            )
        self._position += length
        check_size(notes=max(len(self.notes), len(self.chords)), bars=self._position // 64)

    def bars(self) -> list[Bar]:
        pickup = len(self._bars) > 1 and self._bars[0].length_quarters < self._bars[0].meter.bar_quarters
        return [replace(bar, number=number) for number, bar in enumerate(self._bars, 0 if pickup else 1)]

    def tempos(self) -> tuple[list[Tempo], str | None]:
        """And the marking, as `Score.tempo_marking` has it."""
        playable = [
            t
            for t in self._tempos
            if SLOWEST_QUARTERS_PER_MINUTE <= t.quarters_per_minute <= FASTEST_QUARTERS_PER_MINUTE
        ]
        playable.sort(key=lambda tempo: tempo.start_quarters)
        if playable and playable[0].start_quarters <= self._bars[:2][-1].start_quarters:
            return [replace(playable[0], start_quarters=Fraction(0)), *playable], ""
        words, pace = self._tempo_words[0] if self._tempo_words else (None, UNMARKED_QUARTERS_PER_MINUTE)
        return [Tempo(Fraction(0), pace), *playable], words and clean_title(words)

    def _add_notes(self, measure: Measure, part: int) -> None:
        open_ties = self._open_ties[part]
        for written in sorted(measure.notes, key=lambda note: note.offset):
            start = self._position + written.offset
            waiting = open_ties.setdefault(written.pitch, [])
            index = self._tied_from(waiting, start) if "stop" in written.ties and written.length else None
            if index is None:
                index = len(self.notes)
                self.notes.append(
                    Note(
                        written.pitch,
                        start,
                        written.length,
                        part,
                        written.staff,
                        written.id,
                        written.marks,
                        written.spelling,
                        written.finger,
                        signs=written.signs,
                    )
                )
            else:
                held = self.notes[index]
                later = [mark for mark in written.marks if mark in ("ornament", "fermata")]
                # Grace notes that are tied into a chord are its notes, spread out.
                marks = tuple(dict.fromkeys([*("rolled" if m == "grace" else m for m in held.marks), *later]))
                self.notes[index] = replace(
                    held,
                    length_quarters=start + written.length - held.start_quarters,
                    marks=marks,
                    signs=tuple(dict.fromkeys((*held.signs, *written.signs))),
                )
            if "start" in written.ties:
                waiting[:] = [*waiting[-3:], index]

    def _tied_from(self, waiting: list[int], start: Fraction) -> int | None:
        """Engravers also tie across a gap, as from a broken chord into the held one."""
        near = [index for index in waiting if 0 <= start - self.notes[index].end_quarters <= _WIDEST_TIE_GAP]
        if not near:
            return None
        waiting.remove(index := max(near, key=lambda each: self.notes[each].end_quarters))
        return index
