"""Notices where a sound file could not be read, so that no part of a take is lost in silence."""

import math
import struct
from pathlib import Path

_NOTICED_S, _SHORT_BY_S, _MOST_TOLD = 0.2, 0.5, 3
_FEWEST_BAD_BYTES = 2000
_TAGS = (b"ID3", b"TAG")
_UNKNOWN_RIFF_SIZE = 0x7FFF_0000
_LONGEST_OGG_PAGE, _LAST_OGG_PAGE = 65_307, 0x04


class Damage:
    """`promised_s` is the length that the file states, or 0 where that is only an estimate."""

    def __init__(self, path: Path, promised_s: float) -> None:
        self.read_s = 0.0
        self._promised_s = promised_s
        self._cut_off = _is_cut_off(path)
        self._places_s: list[float] = []
        self._bad_bytes = 0
        self._next_stamp_s = math.inf

    def bad_packet(self, data: bytes) -> None:
        if not any(tag in data for tag in _TAGS):
            self._bad_bytes += len(data) or _FEWEST_BAD_BYTES

    def gap_before(self, stamp_s: float | None, length_s: float) -> float:
        """For each frame that was read: the seconds that are known to be missing before it."""
        gap_s = 0.0 if stamp_s is None else stamp_s - self._next_stamp_s
        if gap_s < _NOTICED_S or self.read_s + gap_s > self._promised_s:
            gap_s = 0.0
        damaged = gap_s or self._bad_bytes >= _FEWEST_BAD_BYTES
        if damaged and (not self._places_s or self.read_s > self._places_s[-1] + 1):
            self._places_s.append(self.read_s)
        self._next_stamp_s = (self._next_stamp_s if stamp_s is None else stamp_s) + length_s
        self.read_s, self._bad_bytes = self.read_s + gap_s + length_s, 0
        return gap_s

    def warnings(self) -> list[str]:
        short = self._promised_s - self.read_s > _SHORT_BY_S
        found = []
        if self._places_s:
            places = ", ".join(map(_clock, self._places_s[:_MOST_TOLD]))
            more = " and later" if len(self._places_s) > _MOST_TOLD else ""
            found.append(f"The sound is damaged at {places}{more}, so notes may be missing there.")
        if self._cut_off or (short and not found) or (self._bad_bytes and (short or not self._promised_s)):
            whole = f" of {_clock(self._promised_s)}" if short else ""
            found.append(f"The sound breaks off at {_clock(self.read_s)}{whole}. Save or copy it again.")
        return found


def _is_cut_off(path: Path) -> bool:
    """FFmpeg gives these containers the length of what is left."""
    size = path.stat().st_size
    with path.open("rb") as file:
        head = file.read(8192)
        file.seek(max(0, size - _LONGEST_OGG_PAGE))
        tail = file.read()
    if head.startswith(b"RIFF"):
        return size + _FEWEST_BAD_BYTES < int.from_bytes(head[4:8], "little") < _UNKNOWN_RIFF_SIZE
    if head.startswith(b"riff"):
        return size + _FEWEST_BAD_BYTES < int.from_bytes(head[16:24], "little", signed=True) < 2**62
    if head.startswith(b"caff") and 0 < (data := head.find(b"data")) < len(head) - 12:
        return bool(size < data + struct.unpack_from(">q", head, data + 4)[0])
    if head.startswith(b"OggS") and (page := tail.rfind(b"OggS\0")) >= 0:
        return not int.from_bytes(tail[page + 5 : page + 6]) & _LAST_OGG_PAGE
    return False


def _clock(seconds: float) -> str:
    minutes, tenths = divmod(round(10 * seconds), 600)
    return f"{minutes}:{tenths / 10:04.1f}"
