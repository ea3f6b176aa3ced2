"""Bytes, text and tables from files as people save them."""

import csv
import io
import math
import os
import re
import shutil
import stat
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import takewhile
from pathlib import Path
from typing import TextIO

from songs.encodings import encoding_of
from songs.errors import BadInput

MAX_FILE_BYTES = 4 * 2**20
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|(?:com|lpt)[0-9¹²³]", re.IGNORECASE)
_PAUSES_FOR_READERS_S = (0.01, 0.03, 0.1, 0.3, 0.6)


@contextmanager
def naming(place: object) -> Iterator[None]:
    """Put the file or line at the head of any complaint raised inside."""
    try:
        yield
    except BadInput as problem:
        raise BadInput(f"{place}: {problem}") from problem
    except OSError as error:
        raise unreadable(place, error) from error


def unreadable(place: object, error: OSError) -> BadInput:
    return BadInput(f"{place}: It cannot be read ({error.strerror}). Check the path and permissions.")


def read_bytes(path: Path, most_bytes: int = MAX_FILE_BYTES) -> bytes:
    """Call it inside `naming`."""
    _check_readable(path)
    if path.stat().st_size > most_bytes:
        raise BadInput(f"It is over the limit of {most_bytes // 2**20} MB. Split it up.")
    return path.read_bytes()


def _check_readable(path: Path) -> None:
    if not path.is_file():
        raise BadInput("There is no such file. Check the path.")
    if not path.stat().st_size:
        raise BadInput("The file is empty. Save or download it again.")


def read_text(path: Path, most_bytes: int = MAX_FILE_BYTES) -> str:
    return as_text(read_bytes(path, most_bytes))


def as_text(data: bytes, declared_encoding: str = "") -> str:
    text = data.decode(encoding_of(data, declared_encoding), errors="replace")
    if "\0" in text:
        raise BadInput("It is not a text file. Check its extension, or save it as UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")


def open_text(path: Path) -> TextIO:
    """For a file of any size, decoded as `read_text` would. Call it inside `naming`."""
    _check_readable(path)
    with path.open("rb") as file:
        pieces = iter(lambda: file.read(2**20), b"")
        telling = next((piece for piece in pieces if not piece.isascii()), b"")
        # It may end in the middle of a character.
        telling += file.read(4)
    return path.open(encoding=encoding_of(telling, whole=False), errors="replace")


def make_folder(folder: Path, private: bool = True) -> None:
    """With any that are missing above it. Those that exist stay as they are."""
    for missing in reversed([*takewhile(lambda place: not place.is_dir(), (folder, *folder.parents))]):
        missing.mkdir(0o700 if private else 0o777, exist_ok=True)


def privately(path: str, flags: int) -> int:
    """An opener for `open`: only its owner can read a file that it makes."""
    return os.open(path, flags, 0o600)


def make_private(path: Path) -> None:
    """Unless it is somebody else's, or its disk does not allow it. Windows has no such modes."""
    if sys.platform != "win32":
        with suppress(OSError):
            status = path.stat()
            if status.st_uid == os.geteuid() and status.st_mode & 0o077:
                path.chmod(stat.S_IMODE(status.st_mode) & ~0o077)


def write_whole(path: Path, data: bytes, private: bool = True) -> None:
    """Whatever happens, the file is either as it was or complete."""
    path = path.resolve()
    with drafted(path, [data], private) as draft:
        if not private and path.exists():
            with suppress(OSError):
                shutil.copymode(path, draft)
        move_over(draft, path)


@contextmanager
def drafted(path: Path, pieces: Iterable[bytes], private: bool) -> Iterator[Path]:
    """A complete file beside `path`, to be moved there."""
    draft = path.with_name(f"{path.name}.{threading.get_native_id()}.tmp")
    make_folder(path.parent, private)
    draft.unlink(missing_ok=True)
    try:
        with open(draft, "xb", opener=privately if private else None) as file:
            file.writelines(pieces)
            file.flush()
            flush_to_disk(file.fileno())
        yield draft
    finally:
        draft.unlink(missing_ok=True)


def flush_to_disk(descriptor: int) -> None:
    if sys.platform == "darwin":
        import fcntl

        # There, fsync stops at the drive's own cache. Some file systems offer nothing better.
        with suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


def move_over(source: Path, target: Path) -> None:
    """Windows refuses while anything has either file open, as a virus scanner does for a moment."""
    for pause_s in _PAUSES_FOR_READERS_S if sys.platform == "win32" else ():
        with suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(pause_s)
    source.replace(target)


def unreserved(stem: str) -> str:
    """On Windows, names such as Con and Aux mean devices, in any folder and with any extension."""
    return f"{stem}_" if sys.platform == "win32" and _WINDOWS_DEVICE.fullmatch(stem) else stem


def read_table(path: Path) -> list[list[str]]:
    """The cells of a CSV whose separator is a comma, a semicolon or a tab."""
    text = read_text(path)
    lines = text.split("\n", 50)[:50]
    separator = max("\t;,", key=lambda mark: sum(mark in line for line in lines))
    try:
        rows = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        return [[cell.strip() for cell in row] for row in rows]
    except csv.Error as error:
        raise BadInput(f"It is not a readable CSV ({error}). Save it again as CSV.") from error


def read_number(cell: str) -> float:
    """A finite number, with a decimal point or a decimal comma."""
    try:
        number = float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        number = math.nan
    if not abs(number) < 1e9:
        raise BadInput(f"{cell[:20]!r} is not a usable number. Correct that value.")
    return number
