"""fipple restore"""

import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from datetime import datetime
from pathlib import Path

from fipple import terminal
from fipple.backup import archive
from fipple.backup.saving import files_in
from fipple.backup.wording import counted
from fipple.home.learner_files import locked
from fipple.home.learners import has_store, open_school
from fipple.settings import environment
from fipple.settings.data_folder import BACKED_UP, DATABASE, DATABASE_ENDINGS, SCRATCH_PREFIX
from learner.store import copying
from learner.store.database import Database
from songs.errors import BadInput
from songs.files import make_folder, move_over, naming


def restore(file: Path, sure: bool) -> None:
    """Nothing that is there is touched until all of the backup has been unpacked and checked."""
    with ExitStack() as leaving:
        with naming(file):
            backup = leaving.enter_context(archive.opened(file))
        home = environment.writable_home()
        _refuse_if_among_the_replaced(file, home)
        try:
            scratch = leaving.enter_context(_scratch_in(home))
            with naming(file):
                learners = _prepare(backup, scratch / "new", home)
            made = f"{datetime.fromtimestamp(backup.manifest.made_at):%Y-%m-%d %H:%M}"
            if not sure:
                _ask_if_in_use(home, f"the backup of {made}, which has {counted(learners, 'learner')}")
            with locked():
                _put_in_place(scratch, home)
        except OSError as error:
            raise BadInput(
                f"Cannot restore into {error.filename or home} ({error.strerror}). "
                "Check its permissions and the disk, and close other programs that use it."
            ) from error
    what = f"{counted(learners, 'learner')} and {counted(len(backup.manifest.modified_ns) - 1, 'file')}"
    terminal.say(f"Restored {what}, as of {made}, into {home}.")
    terminal.say(
        "Start any open studio or stage again. Everybody signs in anew, with their password of then."
    )


def _refuse_if_among_the_replaced(file: Path, home: Path) -> None:
    if any(file.resolve().is_relative_to(home.resolve() / store) for store in BACKED_UP):
        raise BadInput(f"{file} is in a folder that the restore replaces. Move it elsewhere first.")


@contextmanager
def _scratch_in(home: Path) -> Iterator[Path]:
    """It stays if it holds files that could not be put back."""
    scratch = Path(tempfile.mkdtemp(".tmp", SCRATCH_PREFIX, home))
    try:
        yield scratch
    except BaseException as error:
        if any(scratch.glob("old/*")):
            raise BadInput(
                f"The restore broke off. Move what is in {scratch / 'old'} back, or restore again."
            ) from error
        shutil.rmtree(scratch, ignore_errors=True)
        raise
    shutil.rmtree(scratch, ignore_errors=True)


def _prepare(backup: archive.Backup, new: Path, home: Path) -> int:
    """Returns the number of learners."""
    backup.unpack(new)
    move_over(new / DATABASE, untrusted := new.with_name("given.sqlite"))
    copying.rebuild(untrusted, new / DATABASE)
    with closing(Database(new / DATABASE)) as database:
        copying.move_journals(database, archive.unescaped(backup.manifest.folder), str(home))
        return copying.count_learners(database)


def _has_damaged_database(home: Path) -> bool:
    file = home / DATABASE
    return not environment.variable("FIPPLE_DATABASE") and file.is_file() and copying.is_damaged(file)


def _ask_if_in_use(home: Path, backup: str) -> None:
    present = []
    if _has_damaged_database(home):
        present.append(f"the damaged database in {home}")
    elif has_store() and (learners := copying.count_learners(open_school().database)):
        present.append(f"{counted(learners, 'learner')} in {open_school().database.label}")
    if files := sum(1 for store in BACKED_UP for _ in files_in(home / store)):
        present.append(f"{counted(files, 'file')} in {home}")
    question = f"Replace {' and '.join(present)} for good, with {backup}? Type yes:"
    if present and terminal.ask(question) not in ("y", "yes"):
        raise BadInput("Nothing was restored. Type yes or add --yes, or set FIPPLE_HOME to an empty folder.")


def _put_in_place(scratch: Path, home: Path) -> None:
    """The files move inside the database's transaction, and move back unless it is committed."""
    with ExitStack() as undoing:
        if _has_damaged_database(home):
            _swap([*BACKED_UP, *(DATABASE + ending for ending in DATABASE_ENDINGS)], scratch, home, undoing)
        else:
            with (
                closing(Database(scratch / "new" / DATABASE)) as copy,
                copying.replacing_all(open_school().database, copy),
            ):
                try:
                    _swap(BACKED_UP, scratch, home, undoing)
                except OSError as error:
                    # The transaction would blame the database.
                    raise BadInput(
                        f"Cannot replace {error.filename} ({error.strerror}), so nothing was restored. "
                        "Check its permissions, and close other programs that use it."
                    ) from error
        undoing.pop_all()


def _swap(names: Sequence[str], scratch: Path, home: Path, undoing: ExitStack) -> None:
    make_folder(scratch / "old")
    for name in names:
        for source, target in ((home / name, scratch / "old" / name), (scratch / "new" / name, home / name)):
            if os.path.lexists(source):
                # First, as Ctrl-C may come between the two.
                undoing.callback(_move_back, target, source)
                move_over(source, target)


def _move_back(target: Path, source: Path) -> None:
    if not os.path.lexists(source):
        move_over(target, source)
