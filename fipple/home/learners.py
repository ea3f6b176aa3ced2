"""Opens the store, and finds the files that belong to a learner."""

import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from fipple import terminal
from fipple.home.learner_files import recordings_of
from fipple.home.learner_name import is_guest
from fipple.settings import environment
from fipple.settings.data_folder import DATABASE, DATABASE_ENDINGS
from learner.notebook import Notebook
from learner.paths import repertoire_in
from songs.errors import BadInput
from songs.files import naming
from songs.library import Library

if TYPE_CHECKING:
    from learner.store.learner import Learner
    from learner.store.school import School
    from manager.journal.writing import Journal


def open_school() -> "School":
    return _school_at(environment.variable("FIPPLE_DATABASE") or _database_file())


@contextmanager
def school_to_read() -> Iterator["School"]:
    """After a crash, SQLite must write before it can read. In a read-only folder, it is given a copy."""
    from learner.store.school import School

    with ExitStack() as leaving:
        try:
            school = open_school()
        except BadInput:
            file = (environment.home() / DATABASE).resolve()
            if (
                environment.variable("FIPPLE_DATABASE")
                or not file.exists()
                or os.access(file.parent, os.W_OK)
            ):
                raise
            with naming(file):
                copy = Path(leaving.enter_context(TemporaryDirectory(prefix="fipple-")), DATABASE)
                for ending in DATABASE_ENDINGS:
                    with suppress(FileNotFoundError):
                        shutil.copyfile(f"{file}{ending}", f"{copy}{ending}")
                school = School(copy)
            leaving.callback(school.database.close)
        yield school


def _database_file() -> Path:
    """One that exists may be in a folder that can only be read."""
    file = environment.home() / DATABASE
    return file if os.path.exists(file) else environment.writable_home() / DATABASE  # noqa: PTH110 (Path's may raise)


@cache
def _school_at(place: Path | str) -> "School":
    from learner.store.school import School

    return School(place)


def enrolled(name: str | None) -> "Learner | None":
    return None if name is None or is_guest(name) else open_school().enrol(name)


def as_enrolled(name: str | None) -> str | None:
    """Whoever types "ann" is greeted as the Ann who was here before."""
    learner = None if name is None or is_guest(name) else open_school().find(name)
    return learner.name if learner else name


def has_store() -> bool:
    return bool(environment.variable("FIPPLE_DATABASE")) or (environment.home() / DATABASE).exists()


def known_names() -> tuple[str, ...]:
    """A guest's workshop needs no database, so none is made or missed for this."""
    if has_store():
        with suppress(BadInput):
            return tuple(name for name, *_ in open_school().listed())
    return ()


def notebook_for(name: str | None, library: Library) -> Notebook:
    return Notebook(enrolled(name), repertoire_in(library))


def tell_of_unsaved(notebook: Notebook, journal: "Journal") -> None:
    """Once both have been closed."""
    if not notebook.problem:
        return
    if journal.whole and journal.path.is_file():
        terminal.fail_at_the_end(f"The journal {journal.path} still has the takes.")
    else:
        terminal.fail_at_the_end("What was not saved is lost, as there is no whole journal of it either.")


def plans_of(name: str | None) -> Path:
    return environment.home() / "plans" / recordings_of(name).folder.name


def stored_already(name: str) -> "Learner | None":
    """A database that cannot be read is an error here: it may hold a hand that must not be moved."""
    return open_school().find(name) if has_store() and not is_guest(name) else None
