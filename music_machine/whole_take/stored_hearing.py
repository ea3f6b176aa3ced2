"""Keeps the listener's doubt and tuning in a take's MIDI file, in a chunk that other programs pass over."""

import struct
from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from music_machine.judging.hearing import Hearing, Trace
from songs.formats.midi_file import MidiFile

_CHUNK = b"FPhr"


class _Stored(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    version: Literal[1]
    piano: bool
    tuning_cents: float | None
    traces: Sequence[tuple[float, int, float] | tuple[float, int, float, int]]


def hearing_chunk(hearing: Hearing | None) -> bytes:
    """To follow the file's last track."""
    if not hearing:
        return b""
    traces = [(round(trace.onset_s, 4), *trace[1:]) for trace in hearing.traces]
    stored = _Stored(version=1, piano=hearing.piano, tuning_cents=hearing.tuning_cents, traces=traces)
    body = stored.model_dump_json().encode()
    return struct.pack(">4sI", _CHUNK, len(body)) + body


def hearing_in(midi: MidiFile) -> Hearing | None:
    """Without a chunk that can be read, the notes still stand."""
    try:
        stored = _Stored.model_validate_json(midi.chunks[_CHUNK])
    except (KeyError, ValidationError):
        return None
    return Hearing(stored.piano, tuple(sorted(Trace(*trace) for trace in stored.traces)), stored.tuning_cents)
