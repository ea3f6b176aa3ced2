"""A MIDI file as a score: each track or channel is a part."""

import re
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

from songs.band import piano_parts
from songs.errors import BadInput
from songs.file_titles import is_a_title, names_of, title_from
from songs.formats.grid import Grid
from songs.formats.midi_band import Channels, band_of
from songs.formats.midi_file import MidiFile, read_midi_file
from songs.formats.midi_written import as_it_was_written
from songs.score import (
    FASTEST_QUARTERS_PER_MINUTE,
    SLOWEST_QUARTERS_PER_MINUTE,
    Direction,
    Key,
    Meter,
    Note,
    Part,
    Score,
    Tempo,
    assemble,
    clean_title,
    lay_bars,
)

_PLACEHOLDER_TITLE = re.compile(r"(untitled|conductor|tempo|control|track|sequence)\b.*", re.IGNORECASE)


def read_midi(path: Path) -> Score:
    midi = read_midi_file(path)
    if midi.has_drums and not midi.tracks:
        raise BadInput("It has no notes but drums. Choose a file with a tune in it.")
    notes, channels = [], Channels(midi)
    for part, track in enumerate(midi.tracks):
        grid = Grid(note.start_quarters for note in track.notes)
        notes += [
            Note(n.pitch, *grid.place(n.start_quarters, n.end_quarters), part, velocity=n.velocity)
            for n in track.notes
        ]
    end = max((note.end_quarters for note in notes), default=Fraction(0))
    shapes = list(lay_bars(_bar_shapes(midi, end)))
    # A pickup is a short first bar: either a cut-off one, or one with a short meter of its own.
    pickup = len(shapes) > 1 and shapes[0].length_quarters < shapes[1].meter.bar_quarters
    pickup = pickup and (
        shapes[0].length_quarters < shapes[0].meter.bar_quarters
        or shapes[0].length_quarters <= shapes[1].meter.bar_quarters / 2
    )
    if pickup:
        shapes[0] = replace(shapes[0], meter=shapes[1].meter)
    bars = lay_bars(((bar.length_quarters, bar.meter) for bar in shapes), pickup)
    tempos = [Tempo(_exact(start), _playable(round(60 / pace, 3))) for start, pace in midi.paces]
    parts = [
        Part(clean_title(track.name) or f"Part {n}", program=channels.program_of(track))
        for n, track in enumerate(midi.tracks, 1)
    ]
    named = is_a_title(midi.title) and not _PLACEHOLDER_TITLE.fullmatch(midi.title)
    score = assemble(midi.title if named else title_from(path), notes, bars, tempos, parts)
    score = replace(score, band=band_of(midi, channels))
    pianos = piano_parts(score)
    is_a_band = midi.has_drums or len(pianos) < len(parts) or len({part.program for part in parts}) > 1
    pedalling = {change for part in pianos for change in channels.pedalling(midi.tracks[part].channel)}
    score = replace(
        score,
        band=score.band if is_a_band else (),
        directions=tuple(
            Direction(_exact(at), "pedal" if down else "pedal_up") for at, down in sorted(pedalling)
        ),
        other_titles=names_of(path, score.title),
        warnings=midi.warnings,
        keys=tuple(Key(_exact(start), fifths) for start, fifths in sorted(midi.keys.items())),
        tempo_marking="" if midi.seconds_per_quarter else None,
    )
    return as_it_was_written(score, midi)


def _playable(quarters_per_minute: float) -> float:
    """Sequencers hold a pause, or rush through set-up bars, with an absurd tempo."""
    return min(max(quarters_per_minute, SLOWEST_QUARTERS_PER_MINUTE), FASTEST_QUARTERS_PER_MINUTE)


def _exact(quarters: float) -> Fraction:
    return Fraction(round(quarters * 48), 48)


def _bar_shapes(midi: MidiFile, end: Fraction) -> Iterator[tuple[Fraction, Meter]]:
    changes = [(_exact(start), Meter(count, unit)) for start, (count, unit) in sorted(midi.meters.items())]
    for index, (start, meter) in enumerate(changes):
        following = changes[index + 1][0] if index + 1 < len(changes) else None
        while start < end and (following is None or start < following):
            length = meter.bar_quarters if following is None else min(meter.bar_quarters, following - start)
            yield length, meter
            start += length
