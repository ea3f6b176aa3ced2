"""Bars of a score as ABC that reads back as the very same notes."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import groupby, pairwise
from statistics import fmean

from songs.notation.layers import Layer
from songs.notation.rhythm import symbols_of
from songs.pitch import alterations_in_key, spelled
from songs.score import Bar, Note, Score, Segment, is_essential
from songs.swing import STRAIGHT

_KEYS = dict(
    enumerate(["Cb", "Gb", "Db", "Ab", "Eb", "Bb", "F", "C", "G", "D", "A", "E", "B", "F#", "C#"], -7)
)
_SIGNS = {2: "^^", 1: "^", 0: "=", -1: "_", -2: "__"}
_MARKS = {
    "staccato": ".",
    "accent": "!>!",
    "fermata": "!fermata!",
    "ornament": "!trill!",
    "rolled": "!arpeggio!",
}
_BARS_IN_A_LINE = 4
_LOWEST_FOR_TREBLE = (52, 64)


@dataclass(frozen=True)
class _Item:
    note: Note | None
    start_quarters: Fraction
    end_quarters: Fraction
    value: Fraction
    triplet: int | None = None


def as_abc(score: Score, segment: Segment) -> str:
    """A piano's voices are R1, R2 and so on for the right hand, and L1 on for the left."""
    bars, notes = score.bars_in(segment), score.notes_in(segment)
    staves = [[note for note in notes if note.staff == staff] for staff in range(score.parts[0].staves)]
    names = {chord.start_quarters: chord.text for chord in score.chords_in(segment)}
    hands = [
        [
            _Voice(
                f"{'RL'[staff]}{n}",
                score,
                layer,
                its if n == 1 else [],
                names if (staff, n) == (0, 1) else {},
            )
            for n, layer in enumerate(_layers(its), 1)
        ]
        for staff, its in enumerate(staves)
    ]
    start, title = bars[0].start_quarters, score.title.replace("%", r"\%")
    lines = ["X:1", f"T:{title}", f"M:{bars[0].meter}", "L:1/8", _tempo(score, start)]
    if on_two_staves := len(hands) > 1:
        lines.append(
            "%%score {" + " | ".join(f"({' '.join(v.name for v in voices)})" for voices in hands) + "}"
        )
        for staff, its in enumerate(staves):
            high = fmean([note.pitch for note in its] or [60]) >= _LOWEST_FOR_TREBLE[staff]
            lines += [f"V:{voice.name} clef={'treble' if high else 'bass'}" for voice in hands[staff]]
    lines.append(f"K:{_key(score, start)}")
    for voice in (voice for voices in hands for voice in voices):
        texts = [voice.written(bar, before) for before, bar in pairwise([bars[0], *bars])]
        if on_two_staves:
            lines.append(f"V:{voice.name}")
        lines += [
            " | ".join(texts[at : at + _BARS_IN_A_LINE]) + " |"
            for at in range(0, len(texts), _BARS_IN_A_LINE)
        ]
        lines[-1] += "]"
    return "\n".join(lines) + "\n"


def _layers(notes: Sequence[Note]) -> list[Layer]:
    """As many as it takes for every note to keep its own length."""
    layers = [Layer()]
    for note in sorted(
        (n for n in notes if is_essential(n.marks)), key=lambda n: (n.start_quarters, -n.pitch)
    ):
        if not (layer := next((layer for layer in layers if _has_room(layer, note)), None)):
            layers.append(layer := Layer())
        if note.start_quarters not in layer.chords:
            layer.leads.append(note)
        layer.chords.setdefault(note.start_quarters, []).insert(0, note)
    return layers


def _has_room(layer: Layer, note: Note) -> bool:
    if chord := layer.chords.get(note.start_quarters):
        return chord[0].length_quarters == note.length_quarters and chord[0].pitch != note.pitch
    return not layer.leads or layer.leads[-1].end_quarters <= note.start_quarters


class _Voice:
    def __init__(
        self, name: str, score: Score, layer: Layer, adorned_by: Sequence[Note], names: dict[Fraction, str]
    ) -> None:
        self.name = name
        self.names = names
        """Of chords, by their places."""
        self._score = score
        self._layer = layer
        graces = (note for note in adorned_by if "grace" in note.marks)
        self._graces = {at: list(alike) for at, alike in groupby(graces, lambda note: note.start_quarters)}
        self._marked = sorted({*self._graces, *names})
        self._fifths = 0
        self._altered: dict[object, int] = {}

    def written(self, bar: Bar, before: Bar) -> str:
        score, here, there = self._score, bar.start_quarters, before.start_quarters
        self._fifths, self._altered = max(-7, min(7, score.fifths_at(here))), {}
        text = ""
        if bar.meter != before.meter:
            text += f"[M:{bar.meter}]"
        if _key(score, here) != _key(score, there):
            text += f"[K:{_key(score, here)}]"
        if self.name == "R1" and _tempo(score, here) != _tempo(score, there):
            text += f"[{_tempo(score, here)}]"
        swing, so_far = score.swing_at(here).words, STRAIGHT if bar is before else score.swing_at(there)
        if self.name == "R1" and swing != so_far.words:
            text += f'"^{swing}"'
        marked = self._marked[bisect_left(self._marked, here) : bisect_left(self._marked, bar.end_quarters)]
        for triplet, alike in groupby(_items(self._layer.leads, bar, marked), lambda item: item.triplet):
            items = list(alike)
            if triplet is not None:
                text += " (3" if len(items) == 3 else f" (3:2:{len(items)}"
            for index, item in enumerate(items):
                on_beat = (item.start_quarters - bar.downbeat_quarters) % bar.meter.beat_quarters == 0
                if (on_beat or item.value >= 1) and (index or triplet is None):
                    text += " "
                text += self._sound(item)
        return text.strip()

    def _sound(self, item: _Item) -> str:
        graces = "".join(map(self._head, self._graces.get(item.start_quarters, ())))
        eighths = 2 * item.value
        text = f"{{{graces}}}" if graces else ""
        if name := self.names.get(item.start_quarters):
            text += f'"{name}"'
        length = str(eighths.numerator) if eighths.numerator > 1 else ""
        if eighths.denominator > 1:
            length += f"/{eighths.denominator}"
        if not (note := item.note):
            return f"{text}{'z' if self.name[1:] == '1' else 'x'}{length}"
        if note.start_quarters == item.start_quarters:
            text += "".join(_MARKS.get(mark, "") for mark in note.marks)
        chord = self._layer.chords[note.start_quarters]
        tie = "-" if item.end_quarters < note.end_quarters else ""
        heads = [_finger(member, item) + self._head(member) for member in chord]
        if len(chord) == 1:
            return f"{text}{heads[0]}{length}{tie}"
        return f"{text}[{''.join(head + tie for head in heads)}]{length}"

    def _head(self, note: Note) -> str:
        letter, alteration, octave = spelled(note.pitch, self._fifths)
        in_key = alterations_in_key(self._fifths)[letter]
        # Programs differ on whether an accidental holds in the other octaves, so it must be right for both.
        places, sign = (letter, (letter, octave)), ""
        if any(self._altered.get(place, in_key) != alteration for place in places):
            self._altered |= dict.fromkeys(places, alteration)
            sign = _SIGNS[alteration]
        return sign + (letter.lower() + "'" * (octave - 5) if octave > 4 else letter + "," * (4 - octave))


def _items(line: Sequence[Note], bar: Bar, marked: list[Fraction]) -> Iterator[_Item]:
    """In a musician's note values where those are exact, and otherwise in plain fractions."""
    first = bisect_right(line, bar.start_quarters, key=lambda note: note.end_quarters)
    notes = line[first : bisect_left(line, bar.end_quarters, key=lambda note: note.start_quarters)]
    places = {*marked, *(edge for note in notes for edge in (note.start_quarters, note.end_quarters))}
    edges = {
        bar.start_quarters,
        bar.end_quarters,
        *(at for at in places if bar.start_quarters < at < bar.end_quarters),
    }
    items, position = [], bar.start_quarters
    for symbol in symbols_of(notes, bar):
        length = symbol.value * (1 if symbol.triplet is None else Fraction(2, 3))
        items.append(
            _Item(symbol.note, position, position := position + length, symbol.value, symbol.triplet)
        )
    if position == bar.end_quarters and edges <= {position, *(item.start_quarters for item in items)}:
        yield from items
        return
    for start, end in pairwise(sorted(edges)):
        yield _Item(
            next((n for n in notes if n.start_quarters <= start < n.end_quarters), None),
            start,
            end,
            end - start,
        )


def _finger(note: Note, item: _Item) -> str:
    return f"!{note.finger}!" if note.finger and note.start_quarters == item.start_quarters else ""


def _key(score: Score, quarters: Fraction) -> str:
    return _KEYS[max(-7, min(7, score.fifths_at(quarters)))]


def _tempo(score: Score, quarters: Fraction) -> str:
    return f"Q:1/4={round(score.tempo_at(quarters))}"
