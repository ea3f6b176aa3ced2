"""A tune cut up at its bar lines and its changes of chord, with the pulse that each piece has."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from songs.accompaniment.voicing import Voicing, voiced
from songs.score import Bar, Note, Score, Segment

_SLOWEST_PULSE_S = 0.65


class Pulse(NamedTuple):
    at: float
    length: float
    place: int
    """In a group of two or three, from 0."""
    group: int


@dataclass(frozen=True)
class Stretch:
    """One chord within one bar. Places are in quarter notes."""

    start: float
    end: float
    voicing: Voicing
    pulses: list[Pulse]
    """The first is at the start."""
    quarter_s: float
    is_new: bool
    """The bar before had another chord."""
    is_held: bool
    """The tune pauses or ends here."""


def stretches_of(score: Score, segment: Segment) -> Iterator[Stretch]:
    starts = [chord.start_quarters for chord in score.chords]
    last_onset = score.notes[-1].start_quarters
    voicing, sounding, held_over = None, None, list[Note]()
    for bar in score.bars_in(segment):
        tune = held_over + score.notes_in(Segment(bar.number, bar.number))
        held_over = tune[-1:]
        quarter_s = 60 / score.tempo_at(bar.start_quarters)
        pulses = _pulses(bar, quarter_s)
        changes = starts[bisect_right(starts, bar.start_quarters) : bisect_left(starts, bar.end_quarters)]
        pauses = {note.start_quarters for note in tune if "fermata" in note.marks}
        edges = {bar.start_quarters, *changes, *pauses, bar.end_quarters}
        for start, end in pairwise(sorted(edge for edge in edges if edge >= bar.start_quarters)):
            index = bisect_right(starts, start) - 1
            if index < 0 or not (chord := score.chords[index]).pitch_classes:
                continue
            is_new, sounding = (
                (chord.pitch_classes, chord.bass) != sounding,
                (chord.pitch_classes, chord.bass),
            )
            over = [n.pitch for n in tune if n.start_quarters < end and n.end_quarters >= start]
            voicing = voiced(chord, over, voicing)
            ends = start >= last_onset and bar.number == score.whole.last_bar
            within = _within(pulses, float(start), float(end))
            yield Stretch(
                float(start), float(end), voicing, within, quarter_s, is_new, ends or start in pauses
            )


def _pulses(bar: Bar, quarter_s: float) -> list[Pulse]:
    """In threes for 3/4 and 6/8, and otherwise in twos, with a three at the end of 5/4 or 7/8."""
    count, length = bar.meter.count, Fraction(4, bar.meter.unit)
    if count % 3 == 0:
        groups = [3] * (count // 3)
    else:
        if length * quarter_s > _SLOWEST_PULSE_S and count <= 2:
            count, length = 2 * count, length / 2
        groups = [2] * (count // 2 - 1) + [min(count, 2 + count % 2)]
    pulses, at = [], float(bar.downbeat_quarters)
    while at < bar.end_quarters:
        for group in groups:
            pulses += [
                Pulse(at + float(place * length), float(length), place, group) for place in range(group)
            ]
            at += float(group * length)
    return pulses


def _within(pulses: list[Pulse], start: float, end: float) -> list[Pulse]:
    """A chord that comes between two pulses is struck where it is written."""
    return [
        pulse._replace(at=(at := max(start, pulse.at)), length=min(end, pulse.at + pulse.length) - at)
        for pulse in pulses
        if start - pulse.length + 1e-9 < pulse.at < end - 1e-9
    ]
