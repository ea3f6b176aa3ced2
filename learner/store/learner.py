"""One learner's part of the store. Nothing here can reach another's."""

import math
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from datetime import date
from typing import Any

from sqlalchemy import ColumnElement, Connection, Table, delete, func, insert, select, tuple_, update

from learner.paths import PASS_MARK
from learner.progress import seen_in
from learner.skills import Key, Kind, Skill
from learner.store import climbs, schema, take_rows, taking_back
from learner.store.ageing import grown
from learner.store.database import Database
from learner.store.records import Kept, KeptKind, Note, Profile, StoredTake, Summary
from learner.store.retitling import retitle
from learner.store.take_extras import TakeExtras
from learner.store.unplaced import place, unplaced_titles
from learner.takes import Brief
from music_machine.haptics.comfort import Comfort
from songs.errors import BadInput
from songs.score import Score

NOTES_KEPT_WHOLE = 5
MOST_OF_A_KIND = 200
_ROWS_AT_ONCE = 100
_SONGS_IN_SUMMARY, _REMARKS_IN_SUMMARY = 40, 3
_WORKED_OUT_PARTS = {"assigned": "drill", "carry_forward": "watch"}


class Learner:
    """Reads and writes what is stored about one learner."""

    def __init__(self, database: Database, identity: str, name: str) -> None:
        self.name = name
        self.id = identity
        self.extras = TakeExtras(database, identity)
        self._database = database

    def profile(self, today: date | None = None) -> Profile:
        return grown(Profile.model_validate(self._row()), today or date.today())

    def summary(self) -> Summary:
        return Summary.model_validate(self._row()["summary"])

    def change_profile(self, **changes: object) -> None:
        if "age" in changes:
            changes.setdefault("age_since", date.today())
        checked = Profile.model_validate(changes).model_dump(include=set(changes))
        with self._database.writing() as connection:
            self._lock(connection)
            connection.execute(update(schema.learners).where(schema.learners.c.id == self.id).values(checked))

    def add_take(self, take: StoredTake, note: Note) -> bool:
        """The take, what it does to the skills, and the workshop's note, all at once.
        False if it is there already, as after a retry."""
        row = take_rows.row_of(take)
        with self._database.writing() as connection:
            self._lock(connection)
            if connection.scalar(select(schema.takes.c.id).where(schema.takes.c.id == take.id)):
                return False
            number = take_rows.next_number(connection, self.id)
            connection.execute(insert(schema.takes), row | {"learner_id": self.id, "number": number})
            take_rows.add_to_skills(connection, self.id, row)
            self._write_note(connection, self._with_its_takes(connection, note))
        return True

    def delete_take(self, identity: str) -> None:
        """With all that it earned."""
        with self._database.writing() as connection:
            self._lock(connection)
            for take in take_rows.briefs(connection, self.id, schema.takes.c.id == identity):
                taking_back.delete_take(connection, self.id, take)

    def unplaced_titles(self) -> set[str]:
        """Those under which there is history from Fipple 0.1 that no piece has been found for."""
        with self._database.reading() as connection:
            return unplaced_titles(connection, self.id)

    def place(self, song: Score, fits: Callable[[StoredTake], bool]) -> None:
        with self._database.writing() as connection:
            self._lock(connection)
            place(connection, self.id, song, fits)

    def retitle(self, piece: str, old: str, new: str) -> None:
        with self._database.writing() as connection:
            self._lock(connection)
            retitle(connection, self.id, piece, old, new)

    def count_takes(self) -> int:
        with self._database.reading() as connection:
            return connection.scalar(select(func.count()).where(self._owns(schema.takes))) or 0

    def takes(self, latest: int | None = None) -> list[StoredTake]:
        """The newest first."""
        return [*map(StoredTake.model_validate, self._newest(schema.takes, latest))]

    def take(self, identity: str) -> StoredTake | None:
        found = self._newest(schema.takes, 1, schema.takes.c.id == identity)
        return StoredTake.model_validate(found[0]) if found else None

    def takes_in_brief(self, since: float = 0, latest: int | None = None) -> list[Brief]:
        """The newest first."""
        with self._database.reading() as connection:
            return take_rows.briefs(connection, self.id, schema.takes.c.at >= since, latest=latest)

    def takes_ending_in(self, ending: str) -> list[Brief]:
        with self._database.reading() as connection:
            return take_rows.briefs(connection, self.id, schema.takes.c.id.endswith(ending, autoescape=True))

    def good_takes(self, piece: str, since: float = 0) -> list[Brief]:
        """Those that may have finished a lesson or an assignment."""
        take = schema.takes.c
        wanted = take.piece == piece, take.at >= since, take.help == 0, take.accuracy >= PASS_MARK
        with self._database.reading() as connection:
            return take_rows.briefs(connection, self.id, *wanted)

    def takes_of_recording(self, digests: Callable[[Brief], Collection[str]]) -> list[Brief]:
        """`digests` tells by which ones a take would know the recording."""
        table = schema.takes
        recorded = table.c.recording != ""
        with self._database.reading() as connection:
            query = select(table.c.id, table.c.recording).where(self._owns(table), recorded)
            stored = {row.id: row.recording for row in connection.execute(query)}
            takes = take_rows.briefs(connection, self.id, recorded)
        return [take for take in takes if stored.get(take.id) in digests(take)]

    def skills(self, *kinds: Kind, instrument: str | None = None) -> list[tuple[Key, Skill]]:
        table = schema.skills
        wanted: list[ColumnElement[bool]] = []
        if kinds:
            wanted.append(table.c.kind.in_(kinds))
        if instrument:
            wanted.append(table.c.instrument == instrument)
        with self._database.reading() as connection:
            return [*take_rows.read_skills(connection, self.id, *wanted).items()]

    def note_workshop(self, note: Note) -> None:
        """A workshop has one note, which is written over as it goes on. What was seen is filled in from the
        workshop's stored takes."""
        with self._database.writing() as connection:
            self._lock(connection)
            self._write_note(connection, self._with_its_takes(connection, note))

    def correct_note(self, workshop: str, changes: dict[str, str]) -> None:
        """A workshop that is still open leaves these fields as they are."""
        its = self._owns(schema.notes), schema.notes.c.workshop == workshop
        with self._database.writing() as connection:
            self._lock(connection)
            earlier = connection.scalar(select(schema.notes.c.corrected).where(*its)) or []
            corrected = sorted({*earlier, *changes})
            connection.execute(update(schema.notes).where(*its).values(**changes, corrected=corrected))

    def notes(self, latest: int | None = None) -> list[Note]:
        return [*map(Note.model_validate, self._newest(schema.notes, latest))]

    def keep(self, kind: KeptKind, name: str, body: dict[str, Any]) -> None:
        table, item = schema.kept, Kept(kind=kind, name=name, at=time.time(), body=body)
        with self._database.writing() as connection:
            self._lock(connection)
            alike = self._owns(table), table.c.kind == kind
            connection.execute(delete(table).where(*alike, table.c.name == item.name))
            if (
                kind == "routine"
                and (connection.scalar(select(func.count()).where(*alike)) or 0) >= MOST_OF_A_KIND
            ):
                raise BadInput(f"There are {MOST_OF_A_KIND} routines already. Reuse a name.")
            connection.execute(insert(table), {**item.model_dump(), "learner_id": self.id})

    def add_climb(self, ladder: dict[str, Any], at: float) -> None:
        with self._database.writing() as connection:
            self._lock(connection)
            climbs.add_climb(connection, self.id, ladder, at)

    def comfort(self) -> Comfort:
        return next((Comfort.model_validate(item.body) for item in self.kept("gloves")), Comfort())

    def keep_comfort(self, comfort: Comfort) -> None:
        self.keep("gloves", "comfort", comfort.model_dump(mode="json"))

    def discard(self, kind: KeptKind, name: str) -> None:
        table = schema.kept
        with self._database.writing() as connection:
            connection.execute(
                delete(table).where(self._owns(table), table.c.kind == kind, table.c.name == name)
            )

    def forget_remarks(self) -> None:
        """Those in the summary."""
        with self._database.writing() as connection:
            summary = self._lock(connection)["summary"] | {"carried": []}
            connection.execute(
                update(schema.learners).where(schema.learners.c.id == self.id).values(summary=summary)
            )

    def spend(self, kind: str, amount: float, daily_limit: float = math.inf) -> bool:
        """False, with nothing counted, if it would go beyond today's limit."""
        table, today = schema.usage, date.today().isoformat()
        alike = self._owns(table), table.c.kind == kind
        with self._database.writing() as connection:
            self._lock(connection)
            total = amount + (
                connection.scalar(select(table.c.amount).where(*alike, table.c.day == today)) or 0
            )
            if total <= daily_limit:
                connection.execute(delete(table).where(*alike))
                connection.execute(
                    insert(table), {"learner_id": self.id, "day": today, "kind": kind, "amount": total}
                )
        return total <= daily_limit

    def kept(self, kind: KeptKind | None = None) -> list[Kept]:
        wanted = [schema.kept.c.kind == kind] if kind else []
        return [*map(Kept.model_validate, self._newest(schema.kept, None, *wanted))]

    def every_take(self) -> Iterator[StoredTake]:
        """One at a time, since a take can be megabytes long."""
        for row in self._paged(schema.takes, ("number", "at", "id"), whole=False):
            if take := self.take(row["id"]):
                yield take

    def every_note(self) -> Iterator[Note]:
        return map(Note.model_validate, self._paged(schema.notes, ("at", "workshop")))

    def every_skill(self) -> Iterator[tuple[Key, Skill]]:
        for row in self._paged(schema.skills, Key._fields):
            yield Key(*(row[name] for name in Key._fields)), Skill(*(row[name] for name in Skill._fields))

    def everything_kept(self) -> Iterator[Kept]:
        return map(Kept.model_validate, self._paged(schema.kept, ("kind", "name")))

    def _paged(self, table: Table, order: tuple[str, ...], whole: bool = True) -> Iterator[dict[str, Any]]:
        """No transaction stays open in between, so a slow reader holds up nobody's workshop."""
        keys = [table.c[name] for name in order]
        first = select(*(table.c if whole else keys)).where(self._owns(table)).order_by(*keys)
        query = first
        while True:
            with self._database.reading() as connection:
                rows = [*map(dict, connection.execute(query.limit(_ROWS_AT_ONCE)).mappings())]
            if not rows:
                return
            yield from rows
            query = first.where(tuple_(*keys) > tuple(rows[-1][name] for name in order))

    def _owns(self, table: Table) -> ColumnElement[bool]:
        return table.c.learner_id == self.id

    def _row(self) -> dict[str, Any]:
        with self._database.reading() as connection:
            return self._lock(connection, for_update=False)

    def _lock(self, connection: Connection, for_update: bool = True) -> dict[str, Any]:
        """Two stations with the same learner then take turns."""
        query = select(schema.learners).where(schema.learners.c.id == self.id)
        if not (
            row := connection.execute(query.with_for_update() if for_update else query).mappings().first()
        ):
            raise BadInput(
                f"{self.name} has been deleted, so nothing is saved. Start again to add them afresh."
            )
        return dict(row)

    def _newest(self, table: Table, latest: int | None, *wanted: ColumnElement[bool]) -> list[dict[str, Any]]:
        query = select(table).where(self._owns(table), *wanted).order_by(table.c.at.desc()).limit(latest)
        with self._database.reading() as connection:
            return [*map(dict, connection.execute(query).mappings())]

    def _with_its_takes(self, connection: Connection, note: Note) -> Note:
        takes = take_rows.briefs(connection, self.id, schema.takes.c.workshop == note.workshop)[::-1]
        return note.model_copy(update={"seen": seen_in(takes), "songs": dict(Counter(t.song for t in takes))})

    def _write_note(self, connection: Connection, note: Note) -> None:
        table = schema.notes
        its = self._owns(table), table.c.workshop == note.workshop
        if (corrected := connection.scalar(select(table.c.corrected).where(*its))) is not None:
            spared = {"merged", "corrected", *corrected}
            spared |= {part for whole, part in _WORKED_OUT_PARTS.items() if whole in corrected}
            connection.execute(update(table).where(*its).values(note.model_dump(exclude=spared)))
            return
        connection.execute(insert(table), {**note.model_dump(), "merged": False, "learner_id": self.id})
        whole = select(table).where(self._owns(table), ~table.c.merged).order_by(table.c.at.desc())
        if older := [
            Note.model_validate(dict(r))
            for r in connection.execute(whole.offset(NOTES_KEPT_WHOLE)).mappings()
        ]:
            summary = _merged(Summary.model_validate(self._lock(connection)["summary"]), older[::-1])
            connection.execute(
                update(schema.learners)
                .where(schema.learners.c.id == self.id)
                .values(summary=summary.model_dump())
            )
            connection.execute(
                update(table)
                .where(self._owns(table), table.c.workshop.in_([n.workshop for n in older]))
                .values(merged=True)
            )


def _merged(summary: Summary, notes: list[Note]) -> Summary:
    songs = sum((Counter(note.songs) for note in notes), Counter(summary.takes_by_song))
    carried = dict.fromkeys(filter(None, (*summary.carried, *(note.carry_forward for note in notes))))
    return Summary(
        workshops=summary.workshops + len(notes),
        first_at=summary.first_at or notes[0].at,
        last_at=notes[-1].at,
        takes_by_song=dict(songs.most_common(_SONGS_IN_SUMMARY)),
        carried=tuple(carried)[-_REMARKS_IN_SUMMARY:],
    )
