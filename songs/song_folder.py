"""A folder of stored songs: their files' names, what is read of each at first, and the lock."""

import hashlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from songs import stored
from songs.audience import worded
from songs.bar_names import BarNames
from songs.entry import Entry, families_for
from songs.errors import BadInput
from songs.files import make_folder
from songs.occasions import occasions_in

_PATIENCE_S = 60
Version = tuple[Path, int, int]
"""A file, with its inode and the time at which it was written."""


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Against every other thread and process."""
    from filelock import FileLock

    with ExitStack() as holding:
        try:
            make_folder(folder)
            holding.enter_context(FileLock(folder / ".lock", timeout=_PATIENCE_S, mode=0o600))
        except OSError as error:
            raise BadInput(
                worded(
                    f"Cannot save in {folder} ({error.strerror or 'it is in use'}). "
                    "Free some space, or set FIPPLE_HOME.",
                    "The song could not be saved. Ask the studio's owner to free some space.",
                )
            ) from error
        yield


def path_in(folder: Path, title: str) -> Path:
    return folder / f"{hashlib.sha256(title.encode()).hexdigest()[:16]}.json"


def version_of(path: Path) -> Version:
    try:
        status = path.stat()
    except OSError:
        return path, 0, 0
    return path, status.st_ino, status.st_mtime_ns


def versions_in(folder: Path | None) -> list[Version]:
    return [version_of(path) for path in folder.glob("*.json")] if folder else []


def delete(path: Path) -> None:
    try:
        path.unlink(missing_ok=True)
    except OSError as error:
        raise BadInput(f"Cannot delete {path} ({error.strerror}). Remove it by hand.") from error


def entry_in(path: Path, own: bool) -> Entry | BadInput:
    try:
        return replace(_stored_entry(path), own=own)
    except BadInput as problem:
        return problem


def _stored_entry(path: Path) -> Entry:
    document = stored.read_document(path)
    try:
        score = document["score"]
        bars, last_bar = score["bars"], int(score["bars"][-1]["number"])
        names = BarNames.of(int(bars[0]["number"]), [str(bar.get("printed", "")) for bar in bars])
        return Entry(
            str(score["title"]),
            tuple(map(str, score["other_titles"])),
            str(score["credit"]),
            int(document["grade"]),
            last_bar,
            len(score["sections"]),
            False,
            partial(stored.read_song, path),
            identity=str(score.get("identity", "")),
            is_exercise=bool(score.get("exercise_by")),
            added_by=str(document.get("added_by", "")),
            former_titles=tuple(map(str, document.get("former_titles", ()))),
            written_for=families_for([int(part["staves"]) for part in score["parts"]]),
            occasions=occasions_in(str(score["title"])),
            printed_bars=names.last_number(last_bar),
        )
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise stored.damaged(path) from error
