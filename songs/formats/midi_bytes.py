"""The events in a Standard MIDI File. A bad event is skipped, as players do; mido would refuse the file."""

import struct
from dataclasses import dataclass, field
from typing import NamedTuple

from songs.errors import BadInput

META = 0xFF
_END_OF_TRACK = 0x2F
_DATA_BYTES_OF_SYSTEM_MESSAGE = {0xF1: 1, 0xF2: 2, 0xF3: 1}
# No more than the closing event may be missing from a file that is called whole.
_MOST_BYTES_MISSING = 4
_CUT_SHORT = "The MIDI file is cut short. Export or download it again."


class MidiEvent(NamedTuple):
    """For a meta event, `first` is its type."""

    ticks: int
    status: int
    first: int
    second: int = 0
    data: bytes = b""


@dataclass
class MidiEvents:
    """A file's tracks as raw events, with a count of the bad ones."""

    one_after_another: bool
    """Type 2: its tracks are separate pieces."""
    ticks_per_quarter: float
    timed_in_frames: bool
    tracks: list[list[MidiEvent]] = field(default_factory=list)
    chunks: dict[bytes, bytes] = field(default_factory=dict)
    """Those that are not tracks, by name."""
    faults: int = 0


def parse_midi(data: bytes) -> MidiEvents:
    position = data.find(b"MThd", 0, 256)
    if position < 0:
        raise BadInput("It is not a MIDI file. Export it as a Standard MIDI File.")
    if len(data) < position + 14:
        raise BadInput(_CUT_SHORT)
    size, kind, count, division = struct.unpack_from(">IHHh", data, position + 4)
    # A file that is timed in frames is taken at 120 quarter notes a minute.
    ticks_per_quarter = (
        division
        if division >= 0
        else {29: 29.97}.get(-(division >> 8), -(division >> 8)) * (division & 0xFF) / 2
    )
    if not ticks_per_quarter:
        raise BadInput("The MIDI file is damaged (it has no time base). Export it again.")
    file = MidiEvents(kind == 2, ticks_per_quarter, division < 0)
    position += 8 + size
    while position + 8 <= len(data):
        name, size = struct.unpack_from(">4sI", data, position)
        body = data[position + 8 : position + 8 + size]
        if name == b"MTrk":
            if size - len(body) > _MOST_BYTES_MISSING and not body.endswith(b"\xff\x2f\x00"):
                raise BadInput(_CUT_SHORT)
            file.tracks.append(_events_in(body, file))
        else:
            file.chunks[name] = body
        position += 8 + size
    if len(file.tracks) < count:
        raise BadInput(_CUT_SHORT)
    return file


def _events_in(body: bytes, file: MidiEvents) -> list[MidiEvent]:
    events: list[MidiEvent] = []
    position = ticks = running = 0
    try:
        while position < len(body):
            delta, position = _quantity(body, position)
            ticks += delta
            status = body[position] if body[position] & 0x80 else running
            position += body[position] >> 7
            if status == META:
                kind, (size, position) = body[position], _quantity(body, position + 1)
                events.append(MidiEvent(ticks, META, kind, 0, body[position : position + size]))
                position += size
                if kind == _END_OF_TRACK:
                    break
            elif status in (0xF0, 0xF7):
                size, position = _quantity(body, position)
                position += size
            elif not 0x80 <= status < 0xF0:
                position += _DATA_BYTES_OF_SYSTEM_MESSAGE.get(status, int(not status))
                file.faults += 1
            else:
                running, size = status, 1 if 0xC0 <= status < 0xE0 else 2
                first, second = body[position], body[position + 1] if size == 2 else 0
                position += size
                file.faults += (first | second) > 0x7F
                if first <= 0x7F:
                    events.append(MidiEvent(ticks, status, first, min(second, 0x7F)))
    except IndexError:
        file.faults += 1
    return events


def _quantity(body: bytes, position: int) -> tuple[int, int]:
    value = 0
    for place in range(position, position + 4):
        value = value << 7 | body[place] & 0x7F
        if body[place] < 0x80:
            break
    return value, place + 1
