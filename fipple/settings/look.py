"""The look of the score on this computer, as it is stored."""

import json
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from fipple.settings import environment
from music_machine.display.look import COLOURS, SIZES, Look
from songs.errors import BadInput
from songs.files import read_text, write_whole

_VERSION = 1


def _path() -> Path:
    return environment.home() / "look.json"


def read_look() -> Look:
    """A damaged file counts as none."""
    with suppress(BadInput, OSError, ValueError, KeyError, TypeError, RecursionError):
        stored = json.loads(read_text(_path()))
        look = Look(stored["colours"], stored["letter_names"], stored["size"])
        is_known = look.colours in COLOURS and look.size in SIZES and look.letter_names in (None, True, False)
        if stored["version"] == _VERSION and is_known:
            return look
    return Look()


def save_look(look: Look) -> None:
    """If it cannot be saved, it lasts as long as the window."""
    with suppress(OSError):
        write_whole(
            _path(), json.dumps({"format": "fipple-look", "version": _VERSION, **asdict(look)}).encode()
        )
