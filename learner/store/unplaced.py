"""History that is known only by a title, as Fipple 0.1 left it, and its move to the piece that it is of."""

from collections.abc import Callable
from typing import Any

from sqlalchemy import Connection, delete, select, update

from learner.store import schema
from learner.store.records import StoredTake
from learner.store.take_rows import work_out_skills
from songs.score import Score
from songs.titles import BY_TITLE, known_by_title

_TAKES, _KEPT = schema.takes, schema.kept
_OF_A_PIECE = _KEPT.c.kind.in_(("plan", "ladder", "assignment"))


def unplaced_titles(connection: Connection, learner_id: str) -> set[str]:
    played = connection.scalars(select(_TAKES.c.piece).where(_TAKES.c.learner_id == learner_id).distinct())
    kept = connection.scalars(select(_KEPT.c.body).where(_KEPT.c.learner_id == learner_id, _OF_A_PIECE))
    pieces = {*played, *(body["piece"] for body in kept)}
    return {piece.removeprefix(BY_TITLE) for piece in pieces if piece.startswith(BY_TITLE)}


def place(connection: Connection, learner_id: str, song: Score, fits: Callable[[StoredTake], bool]) -> None:
    """Plans, ladders and assignments have no notes to tell by. They go where their bars fit, unless all
    the takes under the title are of another piece."""
    by_title, owned = known_by_title(song.title), _TAKES.c.learner_id == learner_id
    waiting = connection.scalars(select(_TAKES.c.id).where(owned, _TAKES.c.piece == by_title)).all()
    moved = 0
    for identity in waiting:
        row = connection.execute(select(_TAKES).where(_TAKES.c.id == identity)).mappings().one()
        if fits(StoredTake.model_validate(dict(row))):
            connection.execute(update(_TAKES).where(_TAKES.c.id == identity).values(piece=song.piece))
            moved += 1
    if moved:
        work_out_skills(connection, learner_id, bars_of=(by_title, song.piece))
    if moved or not waiting:
        _place_kept(connection, learner_id, song)


def _place_kept(connection: Connection, learner_id: str, song: Score) -> None:
    by_title, owned = known_by_title(song.title), _KEPT.c.learner_id == learner_id
    items = connection.execute(select(_KEPT).where(owned, _OF_A_PIECE)).all()
    taken = {(item.kind, item.name) for item in items}
    for item in items:
        if item.body["piece"] != by_title or not _bars_fit(item.kind, item.body, song):
            continue
        its = owned, _KEPT.c.kind == item.kind, _KEPT.c.name == item.name
        name = item.name.replace(by_title, song.piece, 1)
        if name != item.name and (item.kind, name) in taken:
            # The piece has a plan or that ladder already, under another of its titles.
            name = f"{name} | {song.title}"
            connection.execute(delete(_KEPT).where(owned, _KEPT.c.kind == item.kind, _KEPT.c.name == name))
        connection.execute(
            update(_KEPT).where(*its).values(name=name, body=item.body | {"piece": song.piece})
        )


def _bars_fit(kind: str, body: dict[str, Any], song: Score) -> bool:
    """A plan ends with the whole piece."""
    if kind == "plan":
        return max((lesson["last_bar"] for lesson in body["lessons"]), default=None) == song.whole.last_bar
    return body["first_bar"] in song.whole and body["last_bar"] in song.whole
