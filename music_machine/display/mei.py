"""A melody as MEI, the format that Verovio engraves, with every note in the colour of its pitch."""

from fractions import Fraction
from itertools import groupby

from music_machine.display.rhythm import Symbol, symbols_of
from songs.pitch import class_name, octave_of
from songs.score import Bar, Score, Segment

COLOUR_OF_LETTER = {
    "C": "#eb6437",
    "D": "#c9a800",
    "E": "#008a61",
    "F": "#3fa3ee",
    "G": "#0062bf",
    "A": "#774fc2",
    "B": "#9f1d3f",
}
_REST_COLOUR = "#8a909c"


def colour_of(pitch: int) -> str:
    return COLOUR_OF_LETTER[class_name(pitch)[0]]


class Mei:
    """`symbols` finds each note head and rest again by its id in the engraving."""

    def __init__(self, score: Score, segment: Segment) -> None:
        self.symbols: dict[str, Symbol] = {}
        self._last_head = ""
        self._ties: dict[int, str] = {}
        self._last_head_bar = self._bar_number = 0
        self._accidentals: dict[str, str] = {}
        bars = score.bars_in(segment)
        layers = [self._layer(bar, symbols_of(score, bar)) for bar in bars]
        body = []
        for before, bar, layer in zip([bars[0], *bars], bars, layers, strict=False):
            if bar.meter != before.meter:
                body.append(f'<scoreDef meter.count="{bar.meter.count}" meter.unit="{bar.meter.unit}"/>')
            ending = ' right="end"' if bar.number == score.whole.last_bar else ""
            body.append(
                f'<measure xml:id="bar{bar.number}" metcon="false"{ending}><staff n="1">'
                f'<layer n="1">{layer}</layer></staff>{self._ties.get(bar.number, "")}</measure>'
            )
        self.text = (
            '<mei xmlns="http://www.music-encoding.org/ns/mei" meiversion="5.0">'
            "<meiHead><fileDesc><titleStmt><title/></titleStmt><pubStmt/></fileDesc></meiHead>"
            f'<music><body><mdiv><score><scoreDef meter.count="{bars[0].meter.count}" '
            f'meter.unit="{bars[0].meter.unit}"><staffGrp>'
            '<staffDef n="1" lines="5" clef.shape="G" clef.line="2"/></staffGrp></scoreDef>'
            f"<section>{''.join(body)}</section></score></mdiv></body></music></mei>"
        )

    def _layer(self, bar: Bar, symbols: list[Symbol]) -> str:
        self._accidentals, self._bar_number = {}, bar.number
        if all(symbol.note is None for symbol in symbols):
            return f'<mRest color="{_REST_COLOUR}"/>'
        return "".join(self._group(bar, list(alike)) for _, alike in groupby(symbols, lambda s: s.triplet))

    def _group(self, bar: Bar, symbols: list[Symbol]) -> str:
        beam_span = Fraction(3, 2) if bar.meter.bar_quarters == Fraction(3, 2) else bar.meter.beat_quarters

        def beam_of(symbol: Symbol) -> int | None:
            beamed = symbol.note is not None and symbol.value < 1
            return (symbol.start_quarters - bar.downbeat_quarters) // beam_span if beamed else None

        text = ""
        for beam, alike in groupby(symbols, beam_of):
            elements = [self._element(symbol) for symbol in alike]
            text += (
                f"<beam>{''.join(elements)}</beam>"
                if beam is not None and elements[1:]
                else "".join(elements)
            )
        return text if symbols[0].triplet is None else f'<tuplet num="3" numbase="2">{text}</tuplet>'

    def _element(self, symbol: Symbol) -> str:
        element_id = f"s{len(self.symbols)}"
        self.symbols[element_id] = symbol
        common = f'xml:id="{element_id}" dur="{symbol.denominator}"' + ' dots="1"' * symbol.dotted
        if symbol.note is None:
            return f'<rest {common} color="{_REST_COLOUR}"/>'
        pitch = symbol.note.pitch
        letter, sign = class_name(pitch)[0], {"#": "s", "b": "f", "": "n"}[class_name(pitch)[1:]]
        place = f"{letter}{octave_of(pitch)}"
        accidental = ""
        if symbol.continues and self._last_head:
            tie = f'<tie startid="#{self._last_head}" endid="#{element_id}" color="{colour_of(pitch)}"/>'
            self._ties[self._last_head_bar] = self._ties.get(self._last_head_bar, "") + tie
        elif self._accidentals.get(place, "n") != sign:
            self._accidentals[place], accidental = sign, f' accid="{sign}"'
        self._last_head, self._last_head_bar = element_id, self._bar_number
        spelling = f'pname="{letter.lower()}" oct="{octave_of(pitch)}"{accidental}'
        return f'<note {common} {spelling} color="{colour_of(pitch)}"/>'
