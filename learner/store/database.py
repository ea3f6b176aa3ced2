"""Opens the database, brings it up to date, and turns its failures into one line each."""

import logging
import ssl
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from sqlalchemy import (
    URL,
    Connection,
    Engine,
    StaticPool,
    Table,
    create_engine,
    event,
    inspect,
    make_url,
    text,
)
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import SQLAlchemyError

from learner.store.schema import metadata
from songs.audience import worded
from songs.errors import BadInput
from songs.files import make_private

REVISIONS = ("1", "2")
IN_MEMORY = "sqlite://"
_PATIENCE_S = 15
_MIGRATION_LOCK = 0x66697070

# With no handler, closing a connection whose server has gone prints a traceback.
logging.getLogger("sqlalchemy.pool").addHandler(logging.NullHandler())


class Database:
    """The store's SQLite file, which hands out connections for reading and for writing."""

    def __init__(self, place: Path | str) -> None:
        self._engine = _engine_for(place)
        self.label = (
            str(place) if isinstance(place, Path) else self._engine.url.set(query={}).render_as_string()
        )
        self._lock = threading.RLock()
        if place == IN_MEMORY:
            metadata.create_all(self._engine)
            return
        with self.reading() as connection:
            current = self._revision(connection)
        if current != REVISIONS[-1]:
            self._upgrade()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self._transaction("BEGIN", "read") as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """Once this has been left without an error, all of it is on the disk. Otherwise none of it is."""
        with self._transaction("BEGIN IMMEDIATE", "written, so that was not saved") as connection:
            yield connection

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _transaction(self, begin: str, doing: str) -> Iterator[Connection]:
        try:
            with self._lock, self._engine.begin() as connection:
                if connection.dialect.name == "sqlite":
                    connection.exec_driver_sql(begin)
                yield connection
        except (SQLAlchemyError, OSError) as error:
            cause = next(iter(getattr(error, "orig", error).args), error)
            said = " ".join(str(cause.get("M") if isinstance(cause, dict) else cause).split())[:120]
            advice = (
                "Check the disk and the file"
                if self._engine.dialect.name == "sqlite"
                else "Check the server and FIPPLE_DATABASE"
            )
            raise BadInput(
                worded(
                    f"The learners' database {self.label} cannot be {doing} ({said}). {advice}.",
                    f"The learners' database cannot be {doing} ({said}). Tell the studio's owner.",
                )
            ) from error

    def _revision(self, connection: Connection) -> str | None:
        if not inspect(connection).has_table("alembic_version"):
            return None
        revision: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
        if revision and revision not in REVISIONS:
            raise BadInput(f"The learners' database {self.label} is from a newer Fipple. Upgrade this one.")
        return revision

    def _upgrade(self) -> None:
        from alembic import command
        from alembic.config import Config

        with self.writing() as connection:
            if connection.dialect.name == "postgresql":
                connection.execute(text("SELECT pg_advisory_xact_lock(:lock)"), {"lock": _MIGRATION_LOCK})
            config = Config(attributes={"connection": connection})
            config.set_main_option(
                "script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%")
            )
            command.upgrade(config, "head")


def insert_on(connection: Connection, table: Table) -> sqlite.Insert | postgresql.Insert:
    """One that can be told what to do about a conflict."""
    return sqlite.insert(table) if connection.dialect.name == "sqlite" else postgresql.insert(table)


def _engine_for(place: Path | str) -> Engine:
    try:
        url = URL.create("sqlite", database=str(place)) if isinstance(place, Path) else make_url(place)
        if url.get_backend_name() in ("postgres", "postgresql"):
            return _postgresql(url)
    except (SQLAlchemyError, ValueError):
        url = URL.create("unknown")
    if url.get_backend_name() != "sqlite":
        raise BadInput(
            "FIPPLE_DATABASE is not a database's address. Write it like postgresql://user:password@host/fipple."
        )
    if url.database not in (None, "", ":memory:") and "uri" not in url.query:
        _keep_private(Path(str(url.database)))
    options = {"timeout": _PATIENCE_S, "isolation_level": None, "check_same_thread": False}
    engine = create_engine(url, connect_args=options, poolclass=StaticPool)
    event.listen(engine, "connect", _make_durable)
    return engine


def _keep_private(file: Path) -> None:
    """SQLite would let everybody read a new file. Its side files take the mode of this one."""
    with suppress(OSError):
        # One that exists is not opened, because closing it would drop SQLite's locks in this process.
        if not file.exists():
            file.touch(0o600)
        if file.is_file():
            make_private(file)


def _postgresql(url: URL) -> Engine:
    """Through pg8000, which needs no compiler. It is told of libpq's two commonest options in its own way."""
    options: dict[str, Any] = {"timeout": _PATIENCE_S}
    if (mode := url.query.get("sslmode")) == "disable":
        options["ssl_context"] = False
    elif mode in ("require", "verify-ca", "verify-full"):
        roots = url.query.get("sslrootcert")
        options["ssl_context"] = (
            True if mode == "require" else ssl.create_default_context(cafile=(roots and str(roots)) or None)
        )
    if (folder := str(url.query.get("host", ""))).startswith("/"):
        options["unix_sock"] = f"{folder}/.s.PGSQL.{url.query.get('port') or url.port or 5432}"
    url = url.set(
        drivername="postgresql+pg8000",
        query={},
        username=url.username or str(url.query.get("user", "postgres")),
    )
    return create_engine(url, connect_args=options, pool_size=1, pool_pre_ping=True)


def _make_durable(connection: Any, _: object) -> None:
    for pragma in ("synchronous = FULL", "fullfsync = ON", "foreign_keys = ON", "secure_delete = ON"):
        connection.execute(f"PRAGMA {pragma}")
