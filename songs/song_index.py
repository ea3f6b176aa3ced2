"""What a large folder's songs are, kept in one file so that a library opens without reading each of them.

It is only ever a shortcut: a song that it lacks, or whose file has changed, is read.
"""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import Any

from songs import stored
from songs.entry import Entry
from songs.files import write_whole
from songs.song_folder import Version

NAME = ".index"
_FORMAT_VERSION = 1
"""Raise it when the same file would give another entry."""
_FEWEST_SONGS = 50
_FIELDS = [field.name for field in fields(Entry) if field.name != "load"]


def read_index(folder: Path) -> dict[Version, Entry]:
    """One that is damaged, or from another release, is empty."""
    entries = {}
    with suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
        document = json.loads((folder / NAME).read_bytes())
        if (document["version"], document["fields"]) == (_FORMAT_VERSION, _FIELDS):
            for name, inode, written_ns, *values in document["songs"]:
                known: dict[str, Any] = {
                    field: tuple(value) if isinstance(value, list) else value
                    for field, value in zip(_FIELDS, values, strict=True)
                }
                path = folder / name
                entries[path, inode, written_ns] = Entry(load=partial(stored.read_song, path), **known)
    return entries


def write_index(folder: Path, entries: Mapping[Version, Entry]) -> None:
    """A folder that cannot be written does without."""
    with suppress(OSError):
        if len(entries) < _FEWEST_SONGS:
            forget_index(folder)
            return
        songs = [
            [path.name, inode, written_ns, *(getattr(entry, field) for field in _FIELDS)]
            for (path, inode, written_ns), entry in entries.items()
        ]
        document = {"version": _FORMAT_VERSION, "fields": _FIELDS, "songs": songs}
        write_whole(folder / NAME, json.dumps(document).encode())


def forget_index(folder: Path) -> None:
    with suppress(OSError):
        (folder / NAME).unlink()
