"""The measured delays of this computer's sound, as they are stored."""

import json
from pathlib import Path
from typing import NamedTuple

from fipple import terminal
from fipple.settings import environment
from songs.errors import BadInput
from songs.files import read_text, write_whole

_VERSION = 1
_LONGEST_MS = 1000
_SAME_SPEAKERS_WITHIN_S = 0.1


class SoundDelays(NamedTuple):
    """From mixing a sound. Each is None until it has been measured."""

    round_trip_s: float | None = None
    """To capturing it."""
    keys_s: float | None = None
    """To the press of a key that goes with it."""

    @property
    def for_keys_s(self) -> float:
        """Most of a long round trip is the speakers'."""
        return (self.round_trip_s or 0.0) if self.keys_s is None else self.keys_s


def _path() -> Path:
    return environment.home() / "sound-delay.json"


def read_delays() -> SoundDelays:
    """A damaged file counts as none, with a line that says so."""
    if environment.variable("FIPPLE_SOUND_DELAY_MS"):
        return SoundDelays(environment.number("FIPPLE_SOUND_DELAY_MS", 0, 0, _LONGEST_MS) / 1000)
    if stored := _stored():
        return stored[0]
    terminal.say(f"{_path()} cannot be used. Measure again with: fipple calibrate --sound", aside=True)
    return SoundDelays()


def read_round_trip_s() -> float | None:
    return read_delays().round_trip_s


def save_round_trip(seconds: float, method: str) -> None:
    """A delay of the keys that is far from it was measured with other speakers."""
    keys_s = (_stored() or _UNMEASURED)[0].keys_s
    stale = keys_s is not None and abs(keys_s - seconds) > _SAME_SPEAKERS_WITHIN_S
    _save(SoundDelays(seconds, None if stale else keys_s), method)


def save_keys_delay(seconds: float) -> None:
    delays, method = _stored() or _UNMEASURED
    _save(delays._replace(keys_s=seconds), method)


_UNMEASURED: tuple[SoundDelays, str | None] = SoundDelays(), None


def _stored() -> tuple[SoundDelays, str | None] | None:
    """With how the round trip was measured. None if the file is damaged."""
    if not _path().exists():
        return _UNMEASURED
    try:
        stored = json.loads(read_text(_path()))
        both_ms = stored["round_trip_ms"], stored.get("keys_ms")
        known_ms = [ms for ms in both_ms if ms is not None]
        if stored["version"] == _VERSION and known_ms and all(0 <= ms <= _LONGEST_MS for ms in known_ms):
            return SoundDelays(*(None if ms is None else ms / 1000 for ms in both_ms)), stored.get("method")
    except (BadInput, OSError, ValueError, KeyError, TypeError, RecursionError):
        pass
    return None


def _save(delays: SoundDelays, method: str | None) -> None:
    round_trip_ms, keys_ms = (None if seconds is None else round(1000 * seconds, 1) for seconds in delays)
    stored = {
        "format": "fipple-sound-delay",
        "version": _VERSION,
        "round_trip_ms": round_trip_ms,
        "method": method,
        "keys_ms": keys_ms,
    }
    try:
        write_whole(_path(), json.dumps(stored, indent=2).encode())
    except OSError as error:
        raise BadInput(f"Cannot write {_path()} ({error.strerror}). Free some space.") from error
