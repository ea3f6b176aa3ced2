"""A melody or a piano part as MEI, written afresh from its notes, for Verovio to engrave."""

from fractions import Fraction
from html import escape
from itertools import chain, groupby
from statistics import fmean

from songs.notation import mei_signs
from songs.notation.layers import Layer, layers_of
from songs.notation.page import Glyph, Measure, Page, with_signs
from songs.notation.rhythm import Symbol, symbols_of
from songs.pitch import alterations_in_key, spelled, spelling_of
from songs.score import Bar, Note, Score, Segment, with_its_graces
from songs.spelling import spelled_out
from songs.swing import STRAIGHT

_ACCIDENTALS = {-2: "ff", -1: "f", 0: "n", 1: "s", 2: "x"}
_LOWEST_FOR_TREBLE = (52, 64)


def page_from_the_notes(score: Score, segment: Segment) -> Page:
    mei = _Mei(spelled_out(score), segment)
    return Page(mei.text, mei.measures, tuple(range(len(mei.clefs))))


class _Mei:
    def __init__(self, score: Score, segment: Segment) -> None:
        self._score = score
        self._last_heads: dict[tuple[int, int], tuple[str, int]] = {}
        self._signs: dict[int, list[str]] = {}
        self._accidentals: dict[int, str] = {}
        """By the identity of the note, because grace notes may be equal."""
        self._graces: dict[tuple[int, Fraction], list[Note]] = {}
        self._struck: dict[int, list[mei_signs.Struck]] = {}
        self._pauses = {each.start_quarters for each in score.directions if each.kind == "pause"}
        bars = score.bars_in(segment)
        self.measures = {
            f"bar{bar.number}": Measure([(bar.start_quarters, bar.end_quarters)]) for bar in bars
        }
        start, end = score.span_quarters(segment)
        near = [note for note in score.notes if note.end_quarters > start and note.start_quarters < end]
        for note in chain.from_iterable(map(with_its_graces, near)):
            if "grace" in note.marks and "optional" not in note.marks:
                self._graces.setdefault((note.staff, note.start_quarters), []).append(note)
        staves = [[note for note in near if note.staff == staff] for staff in range(score.parts[0].staves)]
        self.clefs = [_clef_for(notes, staff) if staves[1:] else "G" for staff, notes in enumerate(staves)]
        layers = list(map(layers_of, staves))
        contents = ["".join(self._staff(n, its, bar) for n, its in enumerate(layers, 1)) for bar in bars]
        slurs = (slur for line in self._struck.values() for slur in mei_signs.slurs_over(line))
        for number, sign in (*slurs, *mei_signs.dynamics_in(score, segment)):
            self._signs.setdefault(number, []).append(sign)
        self._add_swing(segment)
        self._add_chord_names(segment)
        body = []
        for before, bar, content in zip([bars[0], *bars], bars, contents, strict=False):
            if changes := " ".join(
                each for each in self._signature(bar) if each not in self._signature(before)
            ):
                body.append(f"<scoreDef {changes}/>")
            ending = ' right="end"' if bar.number == score.whole.last_bar else ""
            signs = "".join(self._signs.get(bar.number, ()))
            # Verovio gives a bar of rest its least width only if it is said to fill its meter.
            fills = "false" if self.measures[f"bar{bar.number}"].glyphs else "true"
            body.append(
                f'<measure xml:id="bar{bar.number}" metcon="{fills}"{ending}>{content}{signs}</measure>'
            )
        definitions = "".join(
            f'<staffDef n="{number}" lines="5" clef.shape="{clef}" clef.line="{2 if clef == "G" else 4}"/>'
            for number, clef in enumerate(self.clefs, 1)
        )
        brace = ' symbol="brace" bar.thru="true"' if len(staves) > 1 else ""
        self.text = (
            '<mei xmlns="http://www.music-encoding.org/ns/mei" meiversion="5.0">'
            "<meiHead><fileDesc><titleStmt><title/></titleStmt><pubStmt/></fileDesc></meiHead>"
            f"<music><body><mdiv><score><scoreDef {' '.join(self._signature(bars[0]))}>"
            f"<staffGrp{brace}>{definitions}</staffGrp></scoreDef>"
            f"<section>{''.join(body)}</section></score></mdiv></body></music></mei>"
        )

    def _signature(self, bar: Bar) -> tuple[str, str]:
        fifths = self._score.fifths_at(bar.start_quarters)
        key = f"{abs(fifths)}{'s' if fifths > 0 else 'f' if fifths else ''}"
        return f'meter.count="{bar.meter.count}" meter.unit="{bar.meter.unit}"', f'keysig="{key}"'

    def _add_swing(self, segment: Segment) -> None:
        so_far = STRAIGHT.words
        for bar in self._score.bars_in(segment) if self._score.swings else ():
            if (words := self._score.swing_at(bar.start_quarters).words) != so_far:
                sign = f'<dir staff="1" place="above" tstamp="1">{words}</dir>'
                self._signs.setdefault(bar.number, []).append(sign)
            so_far = words

    def _add_chord_names(self, segment: Segment) -> None:
        for chord in self._score.chords_in(segment):
            bar = self._score.bar_at(chord.start_quarters)
            place = f'staff="1" place="above" tstamp="{mei_signs.beat_of(chord.start_quarters, bar)}"'
            self._signs.setdefault(bar.number, []).append(
                f"<harm {place}>{escape(with_signs(chord.text))}</harm>"
            )

    def _staff(self, number: int, layers: list[Layer], bar: Bar) -> str:
        laid = [(layer, symbols_of(layer.leads, bar)) for layer in layers]
        laid = [(layer, symbols) for layer, symbols in laid if any(symbol.note for symbol in symbols)]
        laid.sort(key=lambda pair: -fmean(symbol.note.pitch for symbol in pair[1] if symbol.note))
        self._choose_accidentals(laid, bar)
        texts = [
            "".join(
                self._group(bar, layer, [*alike], index > 0)
                for _, alike in groupby(symbols, lambda s: s.triplet)
            )
            for index, (layer, symbols) in enumerate(laid)
        ] or ["<mRest/>"]
        return (
            f'<staff n="{number}">'
            + "".join(f'<layer n="{n}">{text}</layer>' for n, text in enumerate(texts, 1))
            + "</staff>"
        )

    def _choose_accidentals(self, laid: list[tuple[Layer, list[Symbol]]], bar: Bar) -> None:
        fifths = self._score.fifths_at(bar.start_quarters)
        in_key, altered = alterations_in_key(fifths), dict[tuple[str, int], int]()
        struck = (
            note
            for layer, symbols in laid
            for symbol in symbols
            if symbol.note and not symbol.continues
            for note in (
                *self._graces_before(symbol, laid[0][0] is not layer),
                *layer.chords[symbol.note.start_quarters],
            )
        )
        self._accidentals = {}
        for note in sorted(struck, key=lambda note: note.start_quarters):
            letter, alteration, octave = spelled(note.pitch, self._score.fifths_for(note))
            if altered.get((letter, octave), in_key[letter]) != alteration:
                altered[letter, octave] = alteration
                self._accidentals[id(note)] = f' accid="{_ACCIDENTALS[alteration]}"'

    def _group(self, bar: Bar, layer: Layer, symbols: list[Symbol], lower: bool) -> str:
        beam_span = Fraction(3, 2) if bar.meter.bar_quarters == Fraction(3, 2) else bar.meter.beat_quarters

        def beam_of(symbol: Symbol) -> int | None:
            beamed = symbol.note is not None and symbol.value < 1
            return (symbol.start_quarters - bar.downbeat_quarters) // beam_span if beamed else None

        text = ""
        for beam, alike in groupby(symbols, beam_of):
            elements = [self._element(symbol, bar, layer, lower) for symbol in alike]
            beamed = beam is not None and elements[1:]
            text += f"<beam>{''.join(elements)}</beam>" if beamed else "".join(elements)
        return text if symbols[0].triplet is None else f'<tuplet num="3" numbase="2">{text}</tuplet>'

    def _element(self, symbol: Symbol, bar: Bar, layer: Layer, lower: bool) -> str:
        glyphs, offset = self.measures[f"bar{bar.number}"].glyphs, symbol.start_quarters - bar.start_quarters
        element_id = f"m{bar.number}s{len(glyphs)}"
        common = f'dur="{symbol.denominator}"'
        if symbol.dotted:
            common += ' dots="1"'
        if symbol.note is None and lower:
            return f"<space {common}/>"
        if symbol.note is None:
            glyphs[element_id] = Glyph(offset)
            if symbol.end_quarters in self._pauses:
                self._signs.setdefault(bar.number, []).append(mei_signs.sign_over("fermata", element_id))
            return f'<rest xml:id="{element_id}" {common}/>'
        members = layer.chords[symbol.note.start_quarters]
        self._add_signs(members, f"{element_id}x0", symbol, bar, layer)
        marks = mei_signs.articulations_of(symbol.note)
        if marks and not symbol.continues:
            common += f' artic="{marks}"'
        heads = [self._head(note, f"{element_id}x{n}", symbol, bar, layer) for n, note in enumerate(members)]
        graces = self._grace_notes(self._graces_before(symbol, lower), element_id, bar)
        if len(heads) == 1:
            return f"{graces}<note {common} {heads[0]}/>"
        return f"{graces}<chord {common}>" + "".join(f"<note {head}/>" for head in heads) + "</chord>"

    def _graces_before(self, symbol: Symbol, lower: bool) -> list[Note]:
        if not symbol.note or symbol.continues or lower:
            return []
        return self._graces.get((symbol.note.staff, symbol.note.start_quarters), [])

    def _grace_notes(self, graces: list[Note], element_id: str, bar: Bar) -> str:
        """One alone is an eighth with a stroke, and several are beamed sixteenths."""
        look = 'dur="16" grace="acc"' if graces[1:] else 'dur="8" grace="unacc" stem.mod="1slash"'
        text = ""
        for number, note in enumerate(graces):
            letter, alteration, octave = spelled(note.pitch, self._score.fifths_for(note))
            self.measures[f"bar{bar.number}"].glyphs[head_id := f"{element_id}g{number}"] = Glyph(
                note.start_quarters - bar.start_quarters,
                note.pitch,
                spelling_of(letter, alteration),
                min(note.staff, 1),
                takes_time=False,
            )
            pitch = f'pname="{letter.lower()}" oct="{max(0, octave)}"{self._accidentals.get(id(note), "")}'
            text += f'<note xml:id="{head_id}" {look} {pitch}/>'
        return f"<graceGrp><beam>{text}</beam></graceGrp>" if graces[1:] else text

    def _add_signs(self, chord: list[Note], head_id: str, symbol: Symbol, bar: Bar, layer: Layer) -> None:
        signs, top = self._signs.setdefault(bar.number, []), chord[0]
        if not symbol.continues:
            self._struck.setdefault(id(layer), []).append(mei_signs.Struck(top, head_id, bar.number))
            signs += dict.fromkeys(sign for note in chord for sign in mei_signs.signs_over(note, head_id))
        if "breath" in top.signs and symbol.end_quarters >= top.end_quarters:
            signs.append(mei_signs.breath_after(symbol, bar, top.staff))

    def _head(self, note: Note, head_id: str, symbol: Symbol, bar: Bar, layer: Layer) -> str:
        fifths = self._score.fifths_for(note)
        letter, alteration, octave = spelled(note.pitch, fifths)
        self.measures[f"bar{bar.number}"].glyphs[head_id] = Glyph(
            symbol.start_quarters - bar.start_quarters,
            note.pitch,
            spelling_of(letter, alteration),
            min(note.staff, 1),
            notes=[] if symbol.continues else [note],
        )
        if symbol.continues and (tied := self._last_heads.get((id(layer), note.pitch))):
            self._signs.setdefault(tied[1], []).append(f'<tie startid="#{tied[0]}" endid="#{head_id}"/>')
        self._last_heads[id(layer), note.pitch] = (head_id, bar.number)
        accidental = "" if symbol.continues else self._accidentals.get(id(note), "")
        return f'xml:id="{head_id}" pname="{letter.lower()}" oct="{max(0, octave)}"{accidental}'


def _clef_for(notes: list[Note], staff: int) -> str:
    height = fmean(note.pitch for note in notes) if notes else 60
    return "G" if height >= _LOWEST_FOR_TREBLE[staff] else "F"
