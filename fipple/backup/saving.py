"""fipple backup"""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from fipple import terminal
from fipple.backup.archive import MOST_FILES, Member, packed
from fipple.backup.wording import counted
from fipple.home.learner_files import locked
from fipple.home.learners import has_store, school_to_read
from fipple.settings import environment, outputs
from fipple.settings.data_folder import BACKED_UP, DATABASE, SCRATCH_PREFIX, is_ours
from learner.store.copying import count_learners, save_copy
from learner.store.database import Database
from songs.errors import BadInput
from songs.outputs import write_output

_ABANDONED_AFTER_S = 24 * 3600


def back_up(output: Path) -> None:
    outputs.check_file(output)
    home, aside = environment.home(), outputs.takes_standard_output(output)
    writable = home.is_dir() and os.access(home, os.W_OK)
    try:
        _clear_leftovers(home)
        with TemporaryDirectory(".tmp", SCRATCH_PREFIX, home if writable else None) as scratch:
            members = _snapshot(home, Path(scratch), writable)
            with closing(Database(members[0].path)) as copy:
                learners = count_learners(copy)
            write_output(output, packed(members, home), terminal.remark)
    except OSError as error:
        raise BadInput(
            f"Cannot back up {error.filename or home} ({error.strerror}). Check its permissions and the disk."
        ) from error
    what = f"{counted(learners, 'learner')} and {counted(len(members) - 1, 'file')}"
    terminal.say(f"Saved {what} from {home} in {output}. It is not encrypted: keep it private.", aside=aside)
    _tell_of_others(home, output)


def _clear_leftovers(home: Path) -> None:
    """Of a run that was killed, since they would outlive a learner. A restore's `old` is left to the user."""
    for scratch in home.glob(f"{SCRATCH_PREFIX}*.tmp"):
        with suppress(OSError):
            if time.time() - scratch.stat().st_mtime > _ABANDONED_AFTER_S and not (scratch / "old").exists():
                shutil.rmtree(scratch)


def _snapshot(home: Path, scratch: Path, writable: bool) -> list[Member]:
    """The database is first. Saving or deleting a learner's files waits for this, but not for the ZIP."""
    database = scratch / DATABASE
    with ExitStack() as holding:
        if writable:
            holding.enter_context(locked())
        if has_store():
            with school_to_read() as school:
                save_copy(school.database, database)
        else:
            Database(database).close()
        members = [_member(DATABASE, database)]
        for number, path in enumerate(file for store in BACKED_UP for file in files_in(home / store)):
            with suppress(FileNotFoundError):
                members.append(_member(path.relative_to(home).as_posix(), _held(path, scratch / str(number))))
            if len(members) > MOST_FILES:
                raise BadInput(f"{home} has over {MOST_FILES:,} files. Move old journals elsewhere.")
    return members


def files_in(path: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """As Fipple sees them, through any link. Those that are still being written are left out."""
    if path.is_file():
        if path.suffix != ".tmp":
            yield path
    elif path.is_dir() and (real := path.resolve()) not in above:
        with suppress(FileNotFoundError):
            for inner in sorted(path.iterdir()):
                yield from files_in(inner, (*above, real))


def _held(path: Path, spare: Path) -> Path:
    """Files are replaced or added to, and never changed in place, so a second name is as good as a copy."""
    # Here a failure names the file, and later it would name the ZIP.
    path.open("rb").close()
    try:
        spare.hardlink_to(path.resolve())
    except OSError:
        shutil.copy2(path, spare)
    return spare


def _member(name: str, path: Path) -> Member:
    status = path.stat()
    return Member(name, path, status.st_size, status.st_mtime_ns)


def _tell_of_others(home: Path, output: Path) -> None:
    with suppress(OSError):
        others = sorted(p.name for p in home.iterdir() if not is_ours(p.name) and p != output.absolute())
        if others:
            more = f" and {len(others) - 3} more" if len(others) > 3 else ""
            terminal.remark(f"Left out, as not Fipple's own: {', '.join(others[:3])}{more}.")
