"""The ZIP file of a backup: a manifest, the database, and the data folder's files under their own names."""

import os
import re
import shutil
import stat
import sys
import time
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import quote, unquote

from pydantic import BaseModel, Field, ValidationError

from fipple.settings.data_folder import BACKED_UP, DATABASE
from songs.errors import BadInput
from songs.files import flush_to_disk, make_folder, privately

MANIFEST = "fipple-backup.json"
VERSION = 1
MOST_FILES = 200_000
_LARGEST_MANIFEST = 64 * 2**20
_ANY_BACKUP_MAY_UNPACK_TO = 256 * 2**20
_MOST_EXPANSION = 200
_PIECE_BYTES = 2**20
_NEEDS_ESCAPING = re.compile(r"[%\\\x00-\x1f\ud800-\udfff]")
_NOT_ON_WINDOWS = re.compile(r'[\\:*?"<>|]|[. ]$|^(?i:con|prn|aux|nul|com\d|lpt\d)(\.|$)')
_FAULTS_OF_A_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError, OverflowError)


class _Heading(BaseModel):
    format: Literal["fipple backup"]
    version: int = Field(ge=1)


class Manifest(_Heading):
    made_at: float = Field(ge=0, lt=2**33)
    folder: str
    """Where the data folder was."""
    modified_ns: dict[str, Annotated[int, Field(ge=0, lt=2**63)]]
    """By each file's name in the ZIP, whose own times have no zone."""


@dataclass(frozen=True)
class Member:
    name: str
    """Below the data folder, with slashes."""
    path: Path
    size: int
    modified_ns: int


def escaped(name: str) -> str:
    """A file's name may hold bytes that are no text."""
    return _NEEDS_ESCAPING.sub(lambda found: quote(os.fsencode(found[0])), name)


def unescaped(name: str) -> str:
    return unquote(name, errors="surrogateescape")


class _Outlet:
    """What a ZIP writer has written, until it is taken."""

    def __init__(self) -> None:
        self._pieces: list[bytes] = []

    def write(self, data: bytes, /) -> int:
        self._pieces.append(bytes(data))
        return len(data)

    def take(self) -> bytes:
        pieces, self._pieces = self._pieces, []
        return b"".join(pieces)

    def flush(self) -> None:
        pass

    def close(self) -> None:
        pass


def packed(members: list[Member], home: Path) -> Iterator[bytes]:
    """A journal that grows meanwhile is taken up to the size that it had."""
    manifest = Manifest(
        format="fipple backup",
        version=VERSION,
        made_at=time.time(),
        folder=escaped(str(home)),
        modified_ns={escaped(member.name): max(0, member.modified_ns) for member in members},
    )
    outlet = _Outlet()
    with zipfile.ZipFile(outlet, "w") as archive:
        archive.writestr(_entry(MANIFEST, 0), manifest.model_dump_json(indent=1))
        for member in members:
            entry, left = _entry(escaped(member.name), member.size), member.size
            with member.path.open("rb") as file, archive.open(entry, "w") as packing:
                while piece := file.read(min(left, _PIECE_BYTES)):
                    left -= packing.write(piece)
                    yield outlet.take()
    yield outlet.take()


def _entry(name: str, size: int) -> zipfile.ZipInfo:
    entry = zipfile.ZipInfo(name, time.localtime()[:6])
    entry.compress_type, entry.file_size = zipfile.ZIP_DEFLATED, size
    entry.external_attr = (stat.S_IFREG | 0o600) << 16
    return entry


@contextmanager
def opened(path: Path) -> Iterator["Backup"]:
    """Call it inside `naming`."""
    if not path.is_file():
        raise BadInput("There is no such file. Check the path.")
    with path.open("rb") as file:
        try:
            archive = zipfile.ZipFile(file)
        except (*_FAULTS_OF_A_ZIP, OSError) as error:
            raise BadInput(
                "It is not a ZIP file, or is cut short. Use one that fipple backup made."
            ) from error
        with archive:
            yield Backup(archive, path.stat().st_size)


class Backup:
    """One whose list of files has been checked."""

    def __init__(self, archive: zipfile.ZipFile, packed_bytes: int) -> None:
        self._archive = archive
        entries = [entry for entry in archive.infolist() if not entry.filename.endswith("/")]
        self.manifest = self._read_manifest()
        self._entries = [entry for entry in entries if entry.filename != MANIFEST]
        self._unpacked_bytes = sum(entry.file_size for entry in self._entries)
        if len(self._entries) > MOST_FILES:
            raise BadInput(f"It has over {MOST_FILES:,} files. Use one that fipple backup made.")
        if self._unpacked_bytes > max(_ANY_BACKUP_MAY_UNPACK_TO, _MOST_EXPANSION * packed_bytes):
            raise BadInput(
                f"It would unpack to over {_MOST_EXPANSION} times its size. Use one that fipple backup made."
            )
        for entry in self._entries:
            _check_place(entry)
        names = sorted(entry.filename for entry in self._entries)
        if names != sorted(self.manifest.modified_ns) or DATABASE not in names:
            raise BadInput("Files have been added to it or taken out. Use an unchanged copy of the backup.")

    def unpack(self, folder: Path) -> None:
        """Into a new folder."""
        make_folder(folder)
        # The database is there up to three times, until the restore is done.
        needed = self._unpacked_bytes + 2 * self._archive.getinfo(DATABASE).file_size
        if needed > shutil.disk_usage(folder).free:
            raise BadInput(f"It needs {needed // 2**20 + 1} MB in the data folder. Free some space.")
        for entry in self._entries:
            path, modified_ns = folder / unescaped(entry.filename), self.manifest.modified_ns[entry.filename]
            try:
                make_folder(path.parent)
                with open(path, "xb", opener=privately) as file:
                    file.writelines(self._pieces(entry))
                    file.flush()
                    flush_to_disk(file.fileno())
                os.utime(path, ns=(modified_ns, modified_ns))
            except OSError as error:
                raise BadInput(
                    f"Its {entry.filename[:80]} cannot be unpacked ({error.strerror}). "
                    "Check the disk, or use another copy of the backup."
                ) from error

    def _read_manifest(self) -> Manifest:
        foreign = BadInput("It is not a backup of Fipple's. Use one that fipple backup made.")
        if MANIFEST not in self._archive.namelist():
            raise foreign
        if (entry := self._archive.getinfo(MANIFEST)).file_size > _LARGEST_MANIFEST:
            raise foreign
        text = b"".join(self._pieces(entry))
        try:
            if _Heading.model_validate_json(text).version > VERSION:
                raise BadInput("It is from a newer Fipple. Upgrade this one.")
            return Manifest.model_validate_json(text)
        except ValidationError as error:
            raise foreign from error

    def _pieces(self, entry: zipfile.ZipInfo) -> Iterator[bytes]:
        damaged = BadInput(
            f"Its {entry.filename[:80]} is damaged or encrypted. Use another copy of the backup."
        )
        # Python unpacks the other methods with no limit on memory.
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise damaged
        try:
            with self._archive.open(entry) as file:
                while piece := file.read(_PIECE_BYTES):
                    yield piece
        except (*_FAULTS_OF_A_ZIP, OSError) as error:
            raise damaged from error


def _check_place(entry: zipfile.ZipInfo) -> None:
    store, *below = unescaped(entry.filename).split("/")
    is_folder = not Path(store).suffix
    ours = store in (DATABASE, *BACKED_UP) and is_folder == bool(below)
    plain = stat.S_IFMT(entry.external_attr >> 16) in (0, stat.S_IFREG)
    if not (ours and plain) or any(part in ("", ".", "..") or "\0" in part for part in below):
        raise BadInput(
            f"It holds {entry.filename[:80]!r}, which is no file of a data folder. "
            "Use one that fipple backup made."
        )
    if sys.platform == "win32" and any(map(_NOT_ON_WINDOWS.search, below)):
        raise BadInput(
            f"Windows allows no file called {entry.filename[:80]!r}. Rename it, and back up again."
        )
