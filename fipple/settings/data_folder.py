"""What Fipple keeps in its data folder, and who may read it."""

import os
import stat
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from songs.files import make_private

DATABASE = "learners.sqlite"
DATABASE_ENDINGS = ("", "-journal", "-wal", "-shm")
STORES = (
    *(f"{DATABASE}{ending}" for ending in DATABASE_ENDINGS),
    *("songs", "own-songs", "plans", "journals", "recordings", "models", "certificate", "voiced", "studies"),
    *("calibration.json", "look.json", "sound-delay.json", "synthesis-times.json"),
    *("machine.log", "listening.log", "voice.log", "learners.lock"),
)
BACKED_UP = tuple(
    name
    for name in STORES
    if name != "models" and not name.startswith(DATABASE) and not name.endswith((".log", ".lock"))
)
"""Beside the database. Models can be downloaded again."""
SCRATCH_PREFIX = f"{DATABASE}.copy-"
"""Of the folder, ending in .tmp, where a backup or a restore works."""
_LEFT_BY_FILE_MANAGERS = (".DS_Store", ".directory")
_OUR_SUFFIXES = (".json", ".jsonl", ".backing", ".mid", ".md")


def keep_private(home: Path, is_the_default: bool) -> None:
    """A folder that holds other things too stays as it is, and only Fipple's part of it is closed."""
    if sys.platform == "win32":
        return
    with suppress(OSError):
        all_ours = all(is_ours(path.name) for path in home.iterdir())
        all_ours = is_the_default or (all_ours and not _is_for_everybody(home))
        for name in STORES:
            if all_ours or name != "models":
                _close(home / name, all_ours)
        if all_ours:
            make_private(home)


def _close(store: Path, all_ours: bool) -> None:
    """A folder that is linked in from elsewhere is its owner's to arrange."""
    with suppress(OSError):
        if not store.stat().st_mode & 0o077 or (store.is_symlink() and store.is_dir()):
            return
        for path in contents_of(store):
            if not path.is_symlink() and (all_ours or path.suffix in _OUR_SUFFIXES or path.is_dir()):
                make_private(path)
        # Last, so that a run that is cut short is taken up again.
        make_private(store)


def contents_of(folder: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        yield from (Path(parent, name) for name in (*folders, *files))


def is_ours(name: str) -> bool:
    return name in (*STORES, *_LEFT_BY_FILE_MANAGERS) or (name.startswith(STORES) and name.endswith(".tmp"))


def _is_for_everybody(folder: Path) -> bool:
    """Such as /tmp, which may happen to be empty."""
    return bool(folder.stat().st_mode & stat.S_ISVTX)
