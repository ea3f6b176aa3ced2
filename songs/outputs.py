"""The one writer of files that a user names. Whatever is in the way is kept."""

import errno
import os
import stat
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import TextIO

from songs.errors import BadInput
from songs.files import drafted, make_folder, make_private, move_over, privately

Tell = Callable[[str], None]
_MOST_LINKS = 40


def write_output(path: Path, pieces: Iterable[bytes], tell: Tell, private: bool = True) -> None:
    """Nothing is moved until the new file is complete."""
    try:
        if is_stream(path):
            with suppress(BrokenPipeError), os.fdopen(_open_stream(path), "wb") as stream:
                stream.writelines(pieces)
            return
        place = path if path.exists() else Path(os.path.realpath(path))
        with drafted(place, pieces, private) as draft:
            set_aside(place, tell)
            move_over(draft, place)
    except OSError as error:
        raise unwritable(path, error) from error


def open_output(path: Path, tell: Tell, go_on: bool = False) -> TextIO:
    """For lines that are written as they happen. With `go_on`, they are added to the file that is there."""
    try:
        if is_stream(path):
            descriptor = _open_stream(path)
        else:
            make_folder(path.parent)
            if path.exists() and not go_on:
                set_aside(path, tell)
            descriptor = privately(str(path), os.O_WRONLY | os.O_CREAT | os.O_APPEND)
            make_private(path)
        return os.fdopen(descriptor, "w", encoding="utf-8", errors="replace", newline="\n", buffering=1)
    except OSError as error:
        raise unwritable(path, error) from error


def set_aside(path: Path, tell: Tell) -> None:
    """Of a link, the link itself is renamed. An empty file, such as mktemp makes, is not worth keeping."""
    if path.is_symlink() or (path.is_file() and path.stat().st_size):
        spares = (path.with_name(f"{path.stem}.{number}{path.suffix}") for number in count(1))
        spare = next(spare for spare in spares if not os.path.lexists(spare))
        move_over(path, spare)
        tell(f"{path} was there already, and is kept as {spare.name}.")


def unwritable(path: Path, error: OSError) -> BadInput:
    advice = "Free some space, or choose" if error.errno in (errno.ENOSPC, errno.EDQUOT) else "Choose"
    return BadInput(f"Cannot write {path} ({error.strerror}). {advice} another place.")


def is_stream(path: Path) -> bool:
    """A device, a pipe, or a file that the shell has opened for us."""
    with suppress(OSError):
        mode = path.stat().st_mode
        return stat.S_ISCHR(mode) or stat.S_ISFIFO(mode) or descriptor_of(path) is not None
    return False


def descriptor_of(path: Path) -> int | None:
    """1 for /dev/stdout, 3 for /dev/fd/3, and so on."""
    with suppress(OSError, ValueError):
        for _ in range(_MOST_LINKS):
            if os.path.realpath(path.parent) == os.path.realpath("/dev/fd"):
                return int(path.name)
            path = path.parent / path.readlink()
    return None


def _open_stream(path: Path) -> int:
    """Opening /dev/stdout afresh would write over what the shell's file holds already."""
    descriptor = descriptor_of(path)
    return os.open(path, os.O_WRONLY) if descriptor is None else os.dup(descriptor)
