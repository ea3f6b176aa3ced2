"""Sorts a staff's notes into at most two lines of chords, as engraving needs them."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import groupby

from songs.score import Note, is_essential

_MOST_LAYERS = 2


@dataclass
class Layer:
    """Notes of one staff that can be written as a single voice."""

    leads: list[Note] = field(default_factory=list)
    """One for each chord. They never overlap."""
    chords: dict[Fraction, list[Note]] = field(default_factory=dict)


def layers_of(notes: Iterable[Note]) -> list[Layer]:
    """A third voice joins the nearest, and may cut a held note short."""
    layers = [Layer()]
    for start, together in groupby(
        (note for note in notes if is_essential(note.marks)), lambda note: note.start_quarters
    ):
        by_length: dict[Fraction, list[Note]] = {}
        for note in sorted(together, key=lambda note: -note.pitch):
            by_length.setdefault(note.length_quarters, []).append(note)
        for chord in by_length.values():
            layer = _place_for(chord[0], layers)
            if start not in layer.chords:
                if layer.leads and (held := layer.leads[-1]).end_quarters > start:
                    layer.leads[-1] = replace(held, length_quarters=start - held.start_quarters)
                layer.leads.append(chord[0])
            members = layer.chords.setdefault(start, [])
            members += [
                note
                for note in {n.pitch: n for n in chord}.values()
                if all(note.pitch != m.pitch for m in members)
            ]
    return layers


def _place_for(note: Note, layers: list[Layer]) -> Layer:
    for layer in layers:
        if not layer.leads or layer.leads[-1].end_quarters <= note.start_quarters:
            return layer
    if len(layers) < _MOST_LAYERS:
        layers.append(Layer())
        return layers[-1]
    return min(layers, key=lambda layer: abs(layer.leads[-1].pitch - note.pitch))
