"""Copies the whole database into an SQLite file, and back."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sqlalchemy import Connection, delete, func, insert, select, update

from learner.store import schema
from learner.store.database import REVISIONS, Database
from songs.errors import BadInput

_ROWS_AT_A_TIME = 50


def save_copy(database: Database, file: Path) -> None:
    """Nobody is signed in to the copy, so that it cannot bring back a session that has been ended since."""
    with database.reading() as source:
        if source.dialect.name == "sqlite":
            _copy_pages(source, file)
        else:
            source.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            with closing(Database(file)) as copy, copy.writing() as target:
                _copy_rows(source, target)
    if is_damaged(file):
        raise BadInput("The learners' database is damaged, so nothing was saved. Restore an earlier backup.")
    with closing(Database(file)) as copy, copy.writing() as target:
        target.execute(delete(schema.sessions))
    with _copying(), closing(sqlite3.connect(file)) as connection:
        connection.execute("VACUUM")


def count_learners(database: Database) -> int:
    with database.reading() as connection:
        return connection.scalar(select(func.count()).select_from(schema.learners)) or 0


def rebuild(untrusted: Path, file: Path) -> None:
    """Only its rows reach `file`, whose tables are Fipple's own, and up to date."""
    _check_is_ours(untrusted)
    try:
        with closing(Database(untrusted)) as given, closing(Database(file)) as new, replacing_all(new, given):
            pass
    except (BadInput, ValueError, TypeError, LookupError, RecursionError) as error:
        if getattr(getattr(error.__cause__, "orig", None), "sqlite_errorcode", 0) == sqlite3.SQLITE_FULL:
            raise BadInput("The disk is too full for its database. Free some space.") from error
        raise _damaged() from error


def move_journals(database: Database, old_folder: str, new_folder: str) -> None:
    """Deleting a learner deletes the journals that their notes name, which must not be another folder's."""
    journal = schema.notes.c.journal
    with database.writing() as connection:
        for path in connection.scalars(select(journal).distinct()).all():
            if path.startswith((f"{old_folder}/", f"{old_folder}\\")):
                moved = new_folder + path.removeprefix(old_folder)
                connection.execute(update(schema.notes).where(journal == path).values(journal=moved))


@contextmanager
def replacing_all(database: Database, copy: Database) -> Iterator[None]:
    """If what is done inside fails, the database stays as it was."""
    with database.writing() as target:
        if target.dialect.name == "postgresql":
            target.exec_driver_sql(f"LOCK TABLE {', '.join(schema.metadata.tables)} IN EXCLUSIVE MODE")
        for table in reversed(schema.metadata.sorted_tables):
            target.execute(delete(table))
        with copy.reading() as source:
            _copy_rows(source, target)
        yield


def is_damaged(file: Path) -> bool:
    """Not one that is merely busy, or closed to us."""
    try:
        with closing(sqlite3.connect(file)) as connection:
            return connection.execute("PRAGMA quick_check(1)").fetchall() != [("ok",)]
    except sqlite3.Error as error:
        return error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


@contextmanager
def _copying() -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        raise BadInput(f"The learners' database cannot be copied ({error}). Check the disk.") from error


def _copy_pages(source: Connection, file: Path) -> None:
    """Far quicker than rows, which matters because writers wait meanwhile."""
    original = source.connection.driver_connection
    assert isinstance(original, sqlite3.Connection)
    file.touch(0o600)
    with _copying(), closing(sqlite3.connect(file)) as copy:
        original.backup(copy)


def _copy_rows(source: Connection, target: Connection) -> None:
    for table in schema.metadata.sorted_tables:
        rows = source.execute(select(table).execution_options(yield_per=_ROWS_AT_A_TIME)).mappings()
        for some in rows.partitions():
            target.execute(insert(table), [dict(row) for row in some])


def _check_is_ours(file: Path) -> None:
    """A view or a trigger is a program, and could run for ever."""
    plain = "type IN ('table', 'index') AND rootpage > 0"
    try:
        with closing(sqlite3.connect(file)) as connection:
            if connection.execute(f"SELECT 1 FROM sqlite_master WHERE NOT ({plain})").fetchall():
                raise _damaged()
            ((revision,),) = connection.execute("SELECT version_num FROM alembic_version LIMIT 2")
    except (sqlite3.Error, ValueError) as error:
        raise _damaged() from error
    if revision not in REVISIONS:
        raise BadInput("Its database is from a newer Fipple. Upgrade this one.")
    if is_damaged(file):
        raise _damaged()


def _damaged() -> BadInput:
    return BadInput("Its database is damaged. Use another copy of the backup.")
