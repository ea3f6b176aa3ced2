"""A take's row, which also holds what is read from its review once, and the skills that the rows add up to.

Skills are a function of a learner's takes, in the order in which they were stored.
"""

from collections.abc import Collection, Iterable
from dataclasses import fields
from typing import Any

from sqlalchemy import ColumnElement, Connection, delete, func, select

from learner import skills, takes
from learner.hands import hands_played_in
from learner.skills import Key, Showing, Skill
from learner.store import schema
from learner.store.database import insert_on
from learner.store.records import StoredTake
from learner.takes import Brief
from music_machine.judging.coverage import Coverage
from music_machine.judging.passage import STAVES_OF
from music_machine.judging.review import Review
from songs.bar_names import BarNames
from songs.score import Segment

_TAKES, _SKILLS = schema.takes, schema.skills
_IN_ORDER = _TAKES.c.number, _TAKES.c.at, _TAKES.c.id
_IN_BRIEF = [field.name for field in fields(Brief) if field.name in _TAKES.c]
_NOT_STARTED = Skill()
_SHOWING = (
    "instrument",
    "piece",
    "song",
    "at",
    "help",
    "tempo",
    "rating",
    "accuracy",
    "proves_timing",
    "shown",
)


def row_of(take: StoredTake) -> dict[str, Any]:
    """But for its learner and its number."""
    segment = Segment(take.first_bar, take.last_bar)
    review = takes.review_in(take.review, segment) or Review(segment, (), (), timed=True, completed=False)
    played = hands_played_in(review, take.hands) if take.instrument == "piano" else "both"
    faulty = {hands: takes.faulty_bars_in(take.review, review, hands) for hands in STAVES_OF}
    shown = skills.shown_by(review, take.instrument, take.hands, faulty)
    if take.piece == skills.SIGHT_READING:
        shown = [each for each in shown if each.kind != "bar"]
    named = {"bar_names": review.bar_names.to_json()} if review.bar_names.differ else {}
    return {name: getattr(take, name) for name in StoredTake.model_fields} | {
        "rating": takes.rating_in(take.review),
        "proves_timing": review.coverage.proves_timing,
        "coverage": review.coverage.to_json() | named,
        "hands_played": played,
        "faulty_bars": faulty[played],
        "remarks": takes.leading_remarks_in(take.review),
        "shown": [*map(list, shown)],
    }


def next_number(connection: Connection, learner_id: str) -> int:
    return 1 + (connection.scalar(select(func.max(_TAKES.c.number)).where(_owner(learner_id))) or 0)


def brief_of(row: Any) -> Brief:
    given = {name: row[name] for name in _IN_BRIEF}
    given |= {name: tuple(row[name]) for name in ("faulty_bars", "remarks")}
    coverage = dict(row["coverage"])
    given["bar_names"] = BarNames.from_json(coverage.pop("bar_names", None))
    given["coverage"] = Coverage.from_json(coverage)
    return Brief(**given)


def briefs(
    connection: Connection, learner_id: str, *wanted: ColumnElement[bool], latest: int | None = None
) -> list[Brief]:
    """The newest first."""
    query = select(*(_TAKES.c[name] for name in _IN_BRIEF)).where(_owner(learner_id), *wanted)
    query = query.order_by(_TAKES.c.at.desc(), _TAKES.c.number.desc()).limit(latest)
    return [*map(brief_of, connection.execute(query).mappings())]


def read_skills(connection: Connection, learner_id: str, *wanted: ColumnElement[bool]) -> dict[Key, Skill]:
    columns = [_SKILLS.c[name] for name in (*Key._fields, *Skill._fields)]
    rows = connection.execute(select(*columns).where(_SKILLS.c.learner_id == learner_id, *wanted))
    return {Key(*row[: len(Key._fields)]): Skill(*row[len(Key._fields) :]) for row in rows}


def add_to_skills(connection: Connection, learner_id: str, row: dict[str, Any]) -> None:
    concerned = _SKILLS.c.instrument == row["instrument"], _SKILLS.c.piece.in_(("", row["piece"]))
    before = read_skills(connection, learner_id, *concerned)
    after = _after([tuple(row[name] for name in _SHOWING)], dict(before))
    _write(connection, learner_id, {key: skill for key, skill in after.items() if skill != before.get(key)})


def work_out_skills(
    connection: Connection, learner_id: str, instrument: str | None = None, bars_of: Collection[str] = ()
) -> None:
    """Afresh: all of them, those of an instrument, or the bars of some pieces."""
    of_takes, of_skills = [_owner(learner_id)], [_SKILLS.c.learner_id == learner_id]
    for table, wanted in ((_TAKES, of_takes), (_SKILLS, of_skills)):
        if instrument:
            wanted.append(table.c.instrument == instrument)
        if bars_of:
            wanted.append(table.c.piece.in_(bars_of))
    query = select(*(_TAKES.c[name] for name in _SHOWING)).where(*of_takes).order_by(*_IN_ORDER)
    found = _after(connection.execute(query), {})
    connection.execute(delete(_SKILLS).where(*of_skills))
    _write(connection, learner_id, {key: skill for key, skill in found.items() if key.piece or not bars_of})


def _after(rows: Iterable[Any], known: dict[Any, Skill]) -> dict[Key, Skill]:
    for instrument, piece, song, at, help, tempo, rating, accuracy, proves_timing, shown in rows:
        proves = takes.proves_mastery(help, rating, accuracy, proves_timing, tempo)
        of_a_bar, of_any = (Showing(title, at, help, tempo, proves_timing, proves) for title in (song, ""))
        for kind, hands, name, tries, slips in shown:
            # Plain tuples, as this runs a few hundred thousand times for a long history.
            key = kind, instrument, piece if kind == "bar" else "", hands, name
            known[key] = known.get(key, _NOT_STARTED).after(tries, slips, of_a_bar if key[2] else of_any)
    return {Key(*key): skill for key, skill in known.items()}


def _write(connection: Connection, learner_id: str, changed: dict[Key, Skill]) -> None:
    if not changed:
        return
    adding = insert_on(connection, _SKILLS)
    changes = {name: adding.excluded[name] for name in Skill._fields}
    # With something to return, the rows go to the server together and not one by one.
    connection.execute(
        adding.on_conflict_do_update(index_elements=_SKILLS.primary_key, set_=changes).returning(
            _SKILLS.c.kind
        ),
        [{"learner_id": learner_id, **key._asdict(), **skill._asdict()} for key, skill in changed.items()],
    )


def _owner(learner_id: str) -> ColumnElement[bool]:
    return _TAKES.c.learner_id == learner_id
