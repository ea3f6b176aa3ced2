"""The research boards' messages. A wrong one halts a board, so only these few can be made."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass

TCP_PORT, UDP_PORT = 2353, 2352
SILENCE = 129
SLOWEST_MS_PER_DEGREE = 78
ROLES = {b"HF.": "flute", b"HGL": "left", b"HGR": "right"}

GO_AHEAD = b"B"
FLUTE_TOUCH_THRESHOLD = b"C\x0c"


class NotABoard(Exception):
    pass


@dataclass(frozen=True)
class Hello:
    role: str


@dataclass(frozen=True)
class Finger:
    finger: int
    covered: bool


@dataclass(frozen=True)
class Note:
    pitch: int


@dataclass(frozen=True)
class Ready:
    pass


@dataclass(frozen=True)
class Log:
    level: str
    text: str


Message = Hello | Finger | Note | Ready | Log


def jump(finger: int, degrees: int) -> bytes:
    return b"S" + _servo_and_angle(finger, degrees)


def glide(finger: int, degrees: int, ms_per_degree: int) -> bytes:
    if not 0 <= ms_per_degree <= SLOWEST_MS_PER_DEGREE:
        raise ValueError(f"{ms_per_degree} ms a degree cannot be sent")
    return b"D" + _servo_and_angle(finger, degrees) + bytes([48 + ms_per_degree])


def answer_to_ping(datagram: bytes, host_us: int) -> bytes | None:
    is_ping = len(datagram) == 9 and datagram.startswith(b"T")
    return datagram[:5] + struct.pack("<q", host_us) if is_ping else None


def _servo_and_angle(finger: int, degrees: int) -> bytes:
    if not (0 <= finger < 6 and 0 <= degrees <= 180):
        raise ValueError(f"finger {finger} at {degrees} degrees would halt a board")
    return bytes((b"LR"[finger // 3], b"234"[finger % 3], degrees // 127 + 1, degrees % 127 + 1))


class StreamDecoder:
    """Cuts the bytes from a research board into messages.

    The stream has no markers, so after one wrong byte nothing more can be trusted.
    """

    def __init__(self) -> None:
        self._unread = b""

    def feed(self, data: bytes) -> Iterator[Message]:
        self._unread += data
        while len(head := self._unread[:3]) == 3:
            length = 4 + _base_95(head) if head.startswith(b"L") else 3
            if len(self._unread) < length:
                return
            whole, self._unread = self._unread[:length], self._unread[length:]
            yield _read(whole)


def _base_95(message: bytes) -> int:
    high, low = message[1] - 32, message[2] - 32
    if not (0 <= high < 95 and 0 <= low < 95):
        raise NotABoard
    return 95 * high + low


def _read(message: bytes) -> Message:
    match message[:1]:
        case b"H" if message in ROLES:
            return Hello(ROLES[message])
        case b"F" if message[1] in b"012345" and message[2] in b"_^":
            return Finger(int(message[1:2]), message.endswith(b"_"))
        case b"N":
            return Note(_base_95(message))
        case b"R":
            return Ready()
        case b"L":
            return Log(chr(message[3]), message[4:].decode("ascii", "replace"))
    raise NotABoard
