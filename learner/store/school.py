"""All the learners: finding, adding, moving and deleting them."""

import unicodedata
import uuid
from collections.abc import Iterable, Iterator
from datetime import date
from itertools import count
from pathlib import Path
from typing import Any

from sqlalchemy import Table, delete, func, insert, select
from sqlalchemy.exc import IntegrityError

from learner.store import schema
from learner.store.database import Database, insert_on
from learner.store.learner import Learner
from learner.store.records import ExportedTake, Kept, Note, Profile, Record, StoredTake, Summary
from learner.store.retitling import learners_of
from learner.store.take_rows import row_of, work_out_skills
from learner.store.version_1 import Upgrade
from learner.takes import SHORT_ID
from songs.errors import BadInput


def key_of(name: str) -> str:
    return unicodedata.normalize("NFC", name.casefold())


class School:
    """Finds, adds, moves and deletes the learners of one store."""

    def __init__(self, place: Path | str) -> None:
        self.database = Database(place)

    def listed(self) -> list[tuple[str, str, int, float | None]]:
        """Name, level, takes, and the time of the latest."""
        learners, takes = schema.learners.c, schema.takes.c
        counted = select(learners.name, learners.level, func.count(takes.id), func.max(takes.at))
        query = (
            counted.outerjoin_from(schema.learners, schema.takes).group_by(learners.id).order_by(learners.key)
        )
        with self.database.reading() as connection:
            return [(name, level, count, at) for name, level, count, at in connection.execute(query)]

    def everybody(self) -> list[Learner]:
        with self.database.reading() as connection:
            rows = connection.execute(select(schema.learners.c.id, schema.learners.c.name))
            return [Learner(self.database, *row) for row in rows]

    def learners_of(self, piece: str) -> set[str]:
        """The ids of those who have played it, or have it in a plan or an assignment."""
        with self.database.reading() as connection:
            return learners_of(connection, piece)

    def find(self, name: str) -> Learner | None:
        query = select(schema.learners.c.id, schema.learners.c.name).where(
            schema.learners.c.key == key_of(name)
        )
        with self.database.reading() as connection:
            row = connection.execute(query).first()
        return Learner(self.database, *row) if row else None

    def known(self, name: str) -> Learner:
        if not (learner := self.find(name)):
            raise BadInput(f"There is no learner called {name}. See them all with: fipple learners list")
        return learner

    def enrol(self, name: str) -> Learner:
        if learner := self.find(name):
            return learner
        with self.database.writing() as connection:
            connection.execute(
                insert_on(connection, schema.learners).on_conflict_do_nothing(),
                _row(name, Profile(), Summary()),
            )
        return self.known(name)

    def remove(self, learner: Learner) -> None:
        with self.database.writing() as connection:
            connection.execute(delete(schema.learners).where(schema.learners.c.id == learner.id))

    def take_in(self, name: str, profile: Profile, summary: Summary, records: Iterable[Record]) -> Learner:
        """All of the records, or if any fails, none."""
        if self.find(name):
            raise BadInput(
                f"There is a learner called {name} already. Give --name another, or delete that one first."
            )
        learner, upgrade = _row(name, profile, summary), Upgrade()
        with self.database.writing() as connection:
            connection.execute(insert(schema.learners), learner)
            for table, row in _tables_and_rows(records, upgrade):
                try:
                    connection.execute(insert(table), row | {"learner_id": learner["id"]})
                except IntegrityError as error:
                    raise BadInput("A note or saved item is in the export twice. Correct that.") from error
            upgrade.finish(connection, str(learner["id"]))
            work_out_skills(connection, str(learner["id"]))
        return self.known(name)


def _tables_and_rows(records: Iterable[Record], upgrade: Upgrade) -> Iterator[tuple[Table, dict[str, Any]]]:
    numbers = count(1)
    for record in records:
        match record:
            case StoredTake():
                row, number = (
                    (row_of(record), next(numbers)) if record.piece else (row_of(upgrade.take(record)), 0)
                )
                identity = uuid.uuid4().hex[SHORT_ID:] + record.id[-SHORT_ID:]
                yield schema.takes, row | {"id": identity, "number": number}
                if isinstance(record, ExportedTake):
                    yield from _extras_of(record, identity)
            case Note():
                # That file is not this learner's to delete.
                yield schema.notes, dict(record) | {"journal": ""}
            case Kept():
                yield schema.kept, dict(record)


def _extras_of(take: ExportedTake, identity: str) -> Iterator[tuple[Table, dict[str, Any]]]:
    if take.sound:
        yield schema.sounds, dict(take.sound) | {"take_id": identity}
    for comment in take.comments:
        yield schema.comments, dict(comment) | {"id": uuid.uuid4().hex, "take_id": identity}


def _row(name: str, profile: Profile, summary: Summary) -> dict[str, object]:
    return {
        "id": uuid.uuid4().hex,
        "key": key_of(name),
        "name": name,
        **profile.model_dump(),
        "age_since": profile.age_since or (date.today() if profile.age else None),
        "summary": summary.model_dump(),
    }
