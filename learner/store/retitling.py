"""Gives a piece its new title in all that is stored of it."""

import re
from collections.abc import Mapping
from typing import Any

from sqlalchemy import Connection, select, update

from learner.store import schema
from learner.store.records import LONGEST_TEXT
from songs.formats.lesson_note import title_of_piece

_TAKES, _SKILLS, _KEPT, _NOTES = schema.takes, schema.skills, schema.kept, schema.notes
_SENTENCES = ("seen", "drill", "watch")


def retitle(connection: Connection, learner_id: str, piece: str, old: str, new: str) -> None:
    """Another piece of the same title keeps it, and so do the words that a teacher wrote."""
    its_takes = _TAKES.c.learner_id == learner_id, _TAKES.c.piece == piece, _TAKES.c.song == old
    workshops = set(connection.scalars(select(_TAKES.c.workshop).where(*its_takes)))
    connection.execute(update(_TAKES).where(*its_takes).values(song=new))
    its_skills = _SKILLS.c.learner_id == learner_id, _SKILLS.c.piece == piece, _SKILLS.c.song == old
    connection.execute(update(_SKILLS).where(*its_skills).values(song=new))
    _retitle_kept(connection, learner_id, piece, old, new)
    if workshops:
        _retitle_notes(connection, learner_id, workshops, old, new)


def learners_of(connection: Connection, piece: str) -> set[str]:
    played = connection.scalars(select(_TAKES.c.learner_id).where(_TAKES.c.piece == piece).distinct()).all()
    items = connection.execute(select(_KEPT).where(_KEPT.c.kind.in_(("plan", "assignment"))))
    return {*played, *(item.learner_id for item in items if item.body.get("piece") == piece)}


def _retitle_kept(connection: Connection, learner_id: str, piece: str, old: str, new: str) -> None:
    owned = _KEPT.c.learner_id == learner_id
    for item in connection.execute(select(_KEPT).where(owned)).all():
        fields = ["song", "title"] if item.body.get("piece") == piece else []
        if (item.kind, item.name) == ("exercise", piece):
            fields.append("exercise")
        changes = {
            name: new + item.body[name].removeprefix(old)
            for name in fields
            if name in item.body and old in (item.body[name], title_of_piece(item.body[name]))
        }
        if changes:
            its = owned, _KEPT.c.kind == item.kind, _KEPT.c.name == item.name
            connection.execute(update(_KEPT).where(*its).values(body=item.body | changes))


def _retitle_notes(connection: Connection, learner_id: str, workshops: set[str], old: str, new: str) -> None:
    owned = _NOTES.c.learner_id == learner_id
    for note in connection.execute(select(_NOTES).where(owned)).mappings().all():
        if note["workshop"] in workshops:
            changes: dict[str, Any] = {name: _with_title(note[name], old, new) for name in _SENTENCES}
            changes["songs"] = _recounted(note["songs"], old, new)
            if note["assigned"] == note["drill"]:
                changes["assigned"] = changes["drill"]
            if note["watch"]:
                changes["carry_forward"] = note["carry_forward"].replace(note["watch"], changes["watch"])
            its = owned, _NOTES.c.workshop == note["workshop"]
            connection.execute(update(_NOTES).where(*its).values(changes))
    learner = schema.learners.c.id == learner_id
    summary = connection.execute(select(schema.learners.c.summary).where(learner)).scalar_one()
    summary["takes_by_song"] = _recounted(summary.get("takes_by_song", {}), old, new)
    connection.execute(update(schema.learners).where(learner).values(summary=summary))


def _with_title(sentences: str, old: str, new: str) -> str:
    """In those that Fipple writes, a title is followed by a comma or a colon."""
    return re.sub(rf"(?:^|(?<=\. )|(?<=for )){re.escape(old)}(?=[,:])", lambda _: new, sentences)[
        :LONGEST_TEXT
    ]


def _recounted(takes_by_song: Mapping[str, int], old: str, new: str) -> dict[str, int]:
    counts: dict[str, int] = {}
    for title, count in takes_by_song.items():
        name = new if title == old else title
        counts[name] = counts.get(name, 0) + count
    return counts
