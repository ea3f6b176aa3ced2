"""The measured round trip of this computer's sound, as it is stored."""

import json
from pathlib import Path

from fipple import terminal
from fipple.settings import environment
from songs.errors import BadInput
from songs.files import read_text, write_whole

_VERSION = 1
_LONGEST_MS = 1000


def _path() -> Path:
    return environment.home() / "sound-delay.json"


def read_round_trip_s() -> float | None:
    """None until it has been measured. A damaged file counts as none, with a line that says so."""
    if environment.variable("FIPPLE_SOUND_DELAY_MS"):
        return environment.number("FIPPLE_SOUND_DELAY_MS", 0, 0, _LONGEST_MS) / 1000
    if not _path().exists():
        return None
    try:
        stored = json.loads(read_text(_path()))
        if stored["version"] == _VERSION and 0 <= stored["round_trip_ms"] <= _LONGEST_MS:
            return float(stored["round_trip_ms"]) / 1000
    except (BadInput, OSError, ValueError, KeyError, TypeError, RecursionError):
        pass
    terminal.say(f"{_path()} cannot be used. Measure again with: fipple calibrate --sound", aside=True)
    return None


def save_round_trip(seconds: float, method: str) -> None:
    stored = {
        "format": "fipple-sound-delay",
        "version": _VERSION,
        "round_trip_ms": round(1000 * seconds, 1),
        "method": method,
    }
    try:
        write_whole(_path(), json.dumps(stored, indent=2).encode())
    except OSError as error:
        raise BadInput(f"Cannot write {_path()} ({error.strerror}). Free some space.") from error
