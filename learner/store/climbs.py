"""An assignment's own record of the times at which its ladder was climbed. A ladder keeps only where it
stands, and may be begun again."""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import Connection, select, update

from learner.store import schema
from learner.store.records import KeptAssignment
from learner.takes import Brief

_KEPT = schema.kept


def add_climb(connection: Connection, learner_id: str, ladder: dict[str, Any], at: float) -> None:
    """To the assignments that there are now, and that this ladder finishes."""
    for name, task in _assignments(connection, learner_id):
        if task.is_finished_by(ladder) and at not in task.climbed_at:
            _write(connection, learner_id, name, task, [*task.climbed_at, at])


def take_back_climb(connection: Connection, learner_id: str, take: Brief) -> None:
    for name, task in _assignments(connection, learner_id):
        if take.at in task.climbed_at:
            _write(connection, learner_id, name, task, [at for at in task.climbed_at if at != take.at])


def _assignments(connection: Connection, learner_id: str) -> Iterator[tuple[str, KeptAssignment]]:
    query = select(_KEPT).where(_KEPT.c.learner_id == learner_id, _KEPT.c.kind == "assignment")
    return ((item.name, KeptAssignment(**item.body)) for item in connection.execute(query).all())


def _write(
    connection: Connection, learner_id: str, name: str, task: KeptAssignment, times: list[float]
) -> None:
    its = _KEPT.c.learner_id == learner_id, _KEPT.c.kind == "assignment", _KEPT.c.name == name
    connection.execute(update(_KEPT).where(*its).values(body=task.model_dump() | {"climbed_at": times}))
