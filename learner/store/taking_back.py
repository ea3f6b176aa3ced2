"""Deletes a take, with what it earned: skills, a finished lesson, a rung of a ladder, a climb that was
assigned, and its part in the notes. Plans and other assignments follow by themselves."""

from collections import Counter
from contextlib import suppress

from sqlalchemy import Connection, delete, select, update

from learner import paths
from learner.progress import seen_in
from learner.store import schema
from learner.store.climbs import take_back_climb
from learner.store.records import Note, Summary
from learner.store.take_rows import briefs, work_out_skills
from learner.takes import Brief
from songs.errors import BadInput

_TAKES, _NOTES, _KEPT = schema.takes, schema.notes, schema.kept


def delete_take(connection: Connection, learner_id: str, take: Brief) -> None:
    together = briefs(connection, learner_id, _TAKES.c.workshop == take.workshop)[::-1]
    recording = connection.scalar(delete(_TAKES).where(_TAKES.c.id == take.id).returning(_TAKES.c.recording))
    work_out_skills(connection, learner_id, take.instrument)
    reopen_if_unearned(connection, learner_id, take.song)
    _step_down(connection, learner_id, take)
    take_back_climb(connection, learner_id, take)
    _correct_notes(connection, learner_id, take, together)
    if recording:
        drop_note_if_empty(connection, learner_id, take.workshop)


def reopen_if_unearned(connection: Connection, learner_id: str, title: str) -> None:
    """If that is the title of a lesson on a path."""
    lesson = None
    with suppress(BadInput):
        lesson = paths.lesson_called(title)
    if not lesson:
        return
    takes = briefs(connection, learner_id, _TAKES.c.song == title)
    if not any(take.finishes(lesson) for take in takes):
        its = _KEPT.c.learner_id == learner_id, _KEPT.c.kind == "lesson", _KEPT.c.name == title
        connection.execute(delete(_KEPT).where(*its))


def _step_down(connection: Connection, learner_id: str, take: Brief) -> None:
    ladders = _KEPT.c.learner_id == learner_id, _KEPT.c.kind == "ladder"
    for name, body in connection.execute(select(_KEPT.c.name, _KEPT.c.body).where(*ladders)).all():
        rungs = body.get("rungs", [])
        if body["piece"] != take.piece or all(rung["at"] != take.at for rung in rungs):
            continue
        left = [rung for rung in rungs if rung["at"] != take.at]
        changes: dict[str, object] = {"rungs": left}
        if rungs[-1]["at"] == take.at:
            ladder = body["ladder"]
            earned_bpm = max([ladder["start_bpm"], *(rung["to_bpm"] for rung in left[-1:])])
            at_bpm = min(earned_bpm, ladder["at_bpm"] or earned_bpm)
            changes |= {"reached": False, "ladder": ladder | {"at_bpm": at_bpm}}
        connection.execute(update(_KEPT).where(*ladders, _KEPT.c.name == name).values(body=body | changes))


def _correct_notes(connection: Connection, learner_id: str, take: Brief, together: list[Brief]) -> None:
    """What a person or a teacher wrote stays."""
    owned, of_learner = _NOTES.c.learner_id == learner_id, schema.learners.c.id == learner_id
    later = (_NOTES.c.at >= take.at) & (_NOTES.c.watch != "")
    rows = connection.execute(select(_NOTES).where(owned, (_NOTES.c.workshop == take.workshop) | later))
    summary = Summary.model_validate(connection.scalar(select(schema.learners.c.summary).where(of_learner)))
    carried, counts = list(summary.carried), Counter(summary.takes_by_song)
    left = [other for other in together if other.id != take.id]
    for note in [Note.model_validate(dict(row)) for row in rows.mappings()]:
        carry_forward = note.carry_forward.removesuffix(note.watch).strip()
        changes: dict[str, object] = {"carry_forward": carry_forward, "watch": ""}
        carried = [carry_forward if text == note.carry_forward else text for text in carried]
        if note.workshop == take.workshop:
            changes |= {
                "seen": seen_in(left) if note.seen == seen_in(together) else note.seen,
                "assigned": "" if note.assigned == note.drill else note.assigned,
                "drill": "",
                "songs": Counter(other.song for other in left),
            }
            if note.merged:
                counts[take.song] -= 1
        connection.execute(update(_NOTES).where(owned, _NOTES.c.workshop == note.workshop).values(changes))
    kept = {"carried": [*filter(None, carried)], "takes_by_song": dict((+counts).most_common())}
    connection.execute(update(schema.learners).where(of_learner).values(summary=summary.model_dump() | kept))


def drop_note_if_empty(connection: Connection, learner_id: str, workshop: str) -> None:
    """For a recording's note. One with a journal is of a workshop, which took place all the same."""
    note, of_learner = _NOTES.c, schema.learners.c.id == learner_id
    its = note.learner_id == learner_id, note.workshop == workshop
    empty = note.seen == seen_in([]), note.assigned == "", note.carry_forward == "", note.journal == ""
    if connection.scalar(delete(_NOTES).where(*its, *empty).returning(note.merged)):
        summary = Summary.model_validate(
            connection.scalar(select(schema.learners.c.summary).where(of_learner))
        )
        fewer = summary.model_dump() | {"workshops": max(0, summary.workshops - 1)}
        connection.execute(update(schema.learners).where(of_learner).values(summary=fewer))
