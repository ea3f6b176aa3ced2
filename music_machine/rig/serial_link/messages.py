"""The messages, and the one table that packs and unpacks them."""

import struct
from dataclasses import dataclass
from typing import Any

from music_machine.rig.serial_link.frames import Frame

PROTOCOL_VERSION = 1
LEFT, RIGHT, FLUTE, SIMULATED = 1, 2, 4, 0x80


@dataclass(frozen=True)
class Welcome:
    version: int
    session: int


@dataclass(frozen=True)
class Ping:
    number: int


@dataclass(frozen=True)
class Stop:
    number: int


@dataclass(frozen=True)
class Fit:
    finger: int
    neutral_us: int
    up_us: int
    down_us: int


@dataclass(frozen=True)
class Arm:
    holds: int


@dataclass(frozen=True)
class Move:
    scheduled: bool
    due_us: int
    fingers: int
    levels: tuple[int, ...]


@dataclass(frozen=True)
class Relax:
    pass


@dataclass(frozen=True)
class Sense:
    report_touch: bool
    covered_above: tuple[int, ...]
    open_below: tuple[int, ...]


@dataclass(frozen=True)
class Hello:
    version: int
    parts: int
    identity: int
    session: int


@dataclass(frozen=True)
class Status:
    number: int
    expected: int
    latch: int
    holds: int
    board_us: int


@dataclass(frozen=True)
class Playing:
    holes: int
    breath_pa: int
    board_us: int


@dataclass(frozen=True)
class Touch:
    readings: tuple[int, ...]


@dataclass(frozen=True)
class Sensor:
    kind: int
    chip_id: int


Command = Fit | Arm | Move | Relax | Sense
"""These are numbered, and sent again until they arrive."""
Message = Welcome | Ping | Stop | Command | Hello | Status | Playing | Touch | Sensor

_LAYOUTS: dict[type[Any], tuple[int, str]] = {
    Welcome: (0x01, "B I"),
    Ping: (0x02, "B"),
    Stop: (0x03, "B"),
    Fit: (0x10, "B h h h"),
    Arm: (0x11, "B"),
    Move: (0x12, "? I B 6b"),
    Relax: (0x13, ""),
    Sense: (0x14, "? 6H 6H"),
    Hello: (0x81, "B B I I"),
    Status: (0x82, "B B B B I"),
    Playing: (0x83, "B h I"),
    Touch: (0x84, "6H"),
    Sensor: (0x85, "B B"),
}
_KINDS = {number: kind for kind, (number, _) in _LAYOUTS.items()}


def pack(message: Message, sequence: int) -> Frame:
    number, layout = _LAYOUTS[type(message)]
    values = (
        v for field in vars(message).values() for v in (field if isinstance(field, tuple) else (field,))
    )
    return Frame(number, sequence, struct.pack(f"<{layout}", *values))


def unpack(frame: Frame) -> Message | None:
    kind = _KINDS.get(frame.type)
    if kind is Hello and frame.payload and frame.payload[0] != PROTOCOL_VERSION:
        return Hello(frame.payload[0], 0, 0, 0)
    if kind is None or len(frame.payload) != struct.calcsize(layout := f"<{_LAYOUTS[kind][1]}"):
        return None
    values = iter(struct.unpack(layout, frame.payload))
    fields = [
        tuple(next(values) for _ in range(6)) if code[0] == "6" else next(values)
        for code in layout[1:].split()
    ]
    message: Message = kind(*fields)
    return message
