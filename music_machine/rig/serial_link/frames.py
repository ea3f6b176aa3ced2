"""SLIP frames around a type, a sequence number, a payload and a CRC-32."""

import re
import zlib
from typing import NamedTuple

MOST_PAYLOAD = 36
_END = b"\xc0"
_OVERHEAD = 6
_LONGEST_ESCAPED = 2 * (MOST_PAYLOAD + _OVERHEAD)
_BAD_ESCAPE = re.compile(b"\xdb(?![\xdc\xdd])")


class Frame(NamedTuple):
    type: int
    sequence: int
    payload: bytes


def encode_frame(frame: Frame) -> bytes:
    body = bytes((frame.type, frame.sequence)) + frame.payload
    body += zlib.crc32(body).to_bytes(4, "little")
    return _END + body.replace(b"\xdb", b"\xdb\xdd").replace(_END, b"\xdb\xdc") + _END


class FrameDecoder:
    """Cuts the bytes from a serial port into frames.

    Whatever is not a sound frame is skipped: boot text, noise, and frames that were damaged.
    """

    def __init__(self) -> None:
        self._unfinished = b""

    def feed(self, data: bytes) -> list[Frame]:
        *finished, rest = (self._unfinished + data).split(_END)
        self._unfinished = rest[: _LONGEST_ESCAPED + 1]
        return [frame for frame in map(_checked, finished) if frame]


def _checked(escaped: bytes) -> Frame | None:
    body = escaped.replace(b"\xdb\xdc", _END).replace(b"\xdb\xdd", b"\xdb")
    if not 0 <= len(body) - _OVERHEAD <= MOST_PAYLOAD or _BAD_ESCAPE.search(escaped):
        return None
    sound = zlib.crc32(body[:-4]) == int.from_bytes(body[-4:], "little")
    return Frame(body[0], body[1], body[2:-4]) if sound else None
