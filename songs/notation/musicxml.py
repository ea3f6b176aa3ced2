"""A single line of notes as MusicXML."""

from fractions import Fraction
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from songs.chord_names import SUFFIX_OF_KIND, intervals_of, pieces_of
from songs.notation.rhythm import Symbol, symbols_of
from songs.pitch import alterations_in_key, spelled
from songs.score import ChordName, Score

_DIVISIONS = 4
_ACCIDENTALS = {-2: "flat-flat", -1: "flat", 0: "natural", 1: "sharp", 2: "double-sharp"}
_TYPES = {1: "whole", 2: "half", 4: "quarter", 8: "eighth", 16: "16th"}


def tune_as_musicxml(tune: Score) -> bytes:
    """For a tune in one key, meter and tempo, with no triplets and nothing shorter than a sixteenth."""
    root, fifths, meter = Element("score-partwise", version="4.0"), tune.fifths_at(0), tune.bars[0].meter
    _add(root, "work", {"work-title": tune.title})
    _add(SubElement(root, "part-list"), "score-part", {"part-name": "Piano"}).set("id", "P1")
    part = SubElement(root, "part", id="P1")
    for bar in tune.bars:
        measure = SubElement(part, "measure", number=str(bar.number))
        if bar is tune.bars[0]:
            attributes = _add(measure, "attributes", {"divisions": _DIVISIONS})
            _add(attributes, "key", {"fifths": fifths})
            _add(attributes, "time", {"beats": meter.count, "beat-type": meter.unit})
            _add(attributes, "clef", {"sign": "G", "line": 2})
            direction, tempo = SubElement(measure, "direction", placement="above"), f"{tune.tempo_at(0):g}"
            _add(
                SubElement(direction, "direction-type"),
                "metronome",
                {"beat-unit": "quarter", "per-minute": tempo},
            )
            SubElement(direction, "sound", tempo=tempo)
        in_force: dict[tuple[str, int], int] = {}
        for symbol in symbols_of(tune.notes, bar):
            for chord in tune.chords:
                if 0 <= (offset := chord.start_quarters - symbol.start_quarters) < symbol.value:
                    _add_harmony(measure, chord, offset)
            _add_symbol(SubElement(measure, "note"), symbol, fifths, in_force)
    indent(root)
    return bytes(tostring(root, "UTF-8", xml_declaration=True))


def _add_harmony(measure: Element, chord: ChordName, offset_quarters: Fraction) -> None:
    root, suffix, bass = pieces_of(chord) or (("C", 0), chord.text, None)
    intervals = intervals_of(suffix)
    kinds = (kind for kind, usual in SUFFIX_OF_KIND.items() if intervals_of(usual) == intervals)
    harmony = SubElement(measure, "harmony")
    _add(harmony, "root", {"root-step": root[0], "root-alter": root[1]})
    SubElement(harmony, "kind", text=suffix).text = next(kinds, "other") if intervals else "none"
    if bass:
        _add(harmony, "bass", {"bass-step": bass[0], "bass-alter": bass[1]})
    if offset_quarters:
        SubElement(harmony, "offset").text = str(round(offset_quarters * _DIVISIONS))


def _add_symbol(element: Element, symbol: Symbol, fifths: int, in_force: dict[tuple[str, int], int]) -> None:
    note, ties, accidental = symbol.note, [], None
    if note:
        letter, alteration, octave = spelled(note.pitch, fifths)
        _add(element, "pitch", {"step": letter, "alter": alteration, "octave": octave})
        if symbol.continues:
            ties.append("stop")
        if symbol.start_quarters + symbol.value < note.end_quarters:
            ties.append("start")
        if not symbol.continues and alteration != in_force.get(
            (letter, octave), alterations_in_key(fifths)[letter]
        ):
            in_force[letter, octave], accidental = alteration, _ACCIDENTALS[alteration]
    else:
        SubElement(element, "rest")
    SubElement(element, "duration").text = str(Fraction(symbol.value * _DIVISIONS))
    element.extend([Element("tie", type=kind) for kind in ties])
    SubElement(element, "type").text = _TYPES[symbol.denominator]
    if symbol.dotted:
        SubElement(element, "dot")
    if accidental:
        SubElement(element, "accidental").text = accidental
    if ties:
        SubElement(element, "notations").extend([Element("tied", type=kind) for kind in ties])


def _add(parent: Element, tag: str, children: dict[str, object]) -> Element:
    element = SubElement(parent, tag)
    for name, value in children.items():
        SubElement(element, name).text = str(value)
    return element
