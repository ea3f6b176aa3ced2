"""The written notes of a transcription, kept in its MIDI file in a chunk that other programs pass over.

The file's own notes are as they were played, under a tempo that follows the player.
"""

import json
import struct
import zlib
from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from typing import Any

from songs.errors import BadInput
from songs.formats.midi_file import MidiFile
from songs.score import Meter, Note, Score, Tempo, assemble, lay_bars

TICKS_IN_A_QUARTER = 960
_CHUNK, _VERSION, _STEPS_IN_A_QUARTER = b"FPwr", 1, 24


def written_chunk(score: Score, lead_in_quarters: Fraction, played: Iterable[tuple[int, int]]) -> bytes:
    """To follow the file's last track. `played` has the tick and the pitch of each note in the file."""
    document = {
        "version": _VERSION,
        "checksum": _checksum(played),
        "lead_in": _steps(lead_in_quarters),
        "tempo": score.tempo_at(0),
        "meter": [score.bars[0].meter.count, score.bars[0].meter.unit],
        "first_bar": _steps(score.bars[0].length_quarters),
        "bars": len(score.bars),
        "notes": [
            [n.pitch, _steps(n.start_quarters), _steps(n.length_quarters), n.velocity] for n in score.notes
        ],
    }
    body = json.dumps(document, separators=(",", ":")).encode()
    return struct.pack(">4sI", _CHUNK, len(body)) + body


def as_it_was_written(played: Score, midi: MidiFile) -> Score:
    """With no chunk that can be read, or if the notes have been edited since, they stand as they are."""
    if _CHUNK not in midi.chunks:
        return played
    notes = (note for track in midi.tracks for note in track.notes)
    checksum = _checksum((round(note.start_quarters * TICKS_IN_A_QUARTER), note.pitch) for note in notes)
    try:
        document = json.loads(midi.chunks[_CHUNK])
        fits = (document["version"], document["checksum"]) == (_VERSION, checksum)
        return _with_its_notes(played, document) if fits else played
    except (BadInput, ValueError, LookupError, TypeError, ArithmeticError, RecursionError):
        return played


def _with_its_notes(played: Score, document: dict[str, Any]) -> Score:
    meter, first_bar = Meter(*map(int, document["meter"])), _quarters(document["first_bar"])
    count = int(document["bars"])
    shapes = ((meter.bar_quarters if index else first_bar, meter) for index in range(count))
    bars = lay_bars(shapes, pickup=first_bar < meter.bar_quarters and count > 1)
    notes = [
        Note(int(pitch), _quarters(start), _quarters(length), velocity=max(1, min(127, int(velocity))))
        for pitch, start, length, velocity in document["notes"]
    ]
    if first_bar <= 0 or not all(
        0 <= n.start_quarters < n.end_quarters <= bars[-1].end_quarters for n in notes
    ):
        raise ValueError("a note is outside the bars")
    written = assemble(played.title, notes, bars, [Tempo(Fraction(0), float(document["tempo"]))])
    lead_in = _quarters(document["lead_in"])
    directions = (
        replace(each, start_quarters=max(Fraction(0), each.start_quarters - lead_in))
        for each in played.directions
    )
    return replace(
        played, notes=written.notes, bars=bars, tempos=written.tempos, directions=tuple(directions)
    )


def _checksum(played: Iterable[tuple[int, int]]) -> int:
    return zlib.crc32(repr(sorted(played)).encode())


def _steps(quarters: Fraction) -> int:
    return round(quarters * _STEPS_IN_A_QUARTER)


def _quarters(steps: Any) -> Fraction:
    return Fraction(int(steps), _STEPS_IN_A_QUARTER)
