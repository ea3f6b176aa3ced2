"""A learner's home page, progress, takes and memory."""

import time
from dataclasses import asdict
from typing import Any

from fastapi import APIRouter, HTTPException

from fipple.home.plans import Planning
from fipple.home.songs import library_of
from fipple.studio.access import Shared, Visible
from fipple.studio.forms import Form
from fipple.studio.review_view import stored_review_view
from fipple.studio.services import song_called
from learner import overview, paths
from learner.drills import is_done
from learner.recollection import day_of, recollect
from learner.skills import DAY_S, HELP
from learner.store.records import Level, Words

router = APIRouter(prefix="/learners/{learner}")
_DAYS_CHARTED, _TAKES_LISTED, _TAKES_CONSIDERED, _PLANS_A_DAY = 28, 20, 2000, 50


class About(Form):
    level: Level | None = None
    goals: Words | None = None
    preferences: Words | None = None


class Correction(Form):
    workshop: Words
    seen: Words | None = None
    assigned: Words | None = None
    carry_forward: Words | None = None


class Piece(Form):
    song: str


@router.get("/home")
def home(account: Visible, studio: Shared) -> dict[str, Any]:
    learner, now = studio.accounts.learner(account), time.time()
    has_song = paths.has_song_in(library_of(account.name, studio.library))
    known, takes = (
        recollect(learner, account.instrument, now, has_song),
        learner.takes_in_brief(latest=_TAKES_CONSIDERED),
    )
    path = paths.path_for(account.instrument)
    ladders = (
        item.body
        for item in learner.kept("ladder")
        if not item.body["reached"] and has_song(item.body["song"])
    )
    plans = [item.body for item in learner.kept("plan") if has_song(item.body["title"])]
    for plan in plans:
        own = [take for take in takes if take["song"] == plan["title"]]
        plan["lessons"] = [n | {"file": "", "done": is_done(n, plan["title"], own)} for n in plan["lessons"]]
    return {
        "days": overview.by_day(takes, now, 7),
        "instructions": known.instructions,
        "assignments": overview.assignments(learner, takes),
        "drill": known.drill and asdict(known.drill),
        "ladder": next(ladders, None),
        "latest": next((take for take in takes if has_song(take["song"])), None),
        "path": [
            {
                "number": n.number,
                "title": n.title,
                "topic": n.topic,
                "done": n.title in known.finished_lessons,
            }
            for n in path
        ],
        "plans": plans,
    }


@router.get("/progress")
def progress(account: Visible, studio: Shared) -> dict[str, Any]:
    learner, now = studio.accounts.learner(account), time.time()
    known = recollect(learner, None, now, lambda _: False)
    latest = learner.takes_in_brief(latest=_TAKES_LISTED)
    return {
        "account": vars(account)
        | {"seen_by": [adult.name for adult in studio.accounts.guardians_of(account)]},
        "profile": learner.profile().model_dump(),
        "counts": {
            "takes": known.takes,
            "mastered": known.bars_mastered,
            "lessons": len(known.finished_lessons),
        },
        "days": overview.by_day(
            learner.takes_in_brief(now - (_DAYS_CHARTED + 1) * DAY_S), now, _DAYS_CHARTED
        ),
        "songs": overview.bars_by_song(learner),
        "weaknesses": known.weaknesses,
        "takes": [take | {"day": day_of(take["at"]), "help": HELP[take["help"]]} for take in latest],
        "notes": [
            n.model_dump(include=set(Correction.model_fields)) | {"day": day_of(n.at)}
            for n in learner.notes(6)
            if not n.merged
        ],
        "summary": known.summary,
        "assignments": overview.assignments(learner, learner.takes_in_brief(latest=_TAKES_CONSIDERED)),
        "rules": next((item.body for item in learner.kept("rules")), None),
    }


@router.get("/takes/{take}")
def take_review(take: Words, account: Visible, studio: Shared) -> dict[str, Any]:
    if not (found := studio.accounts.learner(account).take(take)):
        raise HTTPException(404, "There is no such take. Go back to the list.")
    return stored_review_view(found)


@router.put("/about")
def correct_profile(form: About, account: Visible, studio: Shared) -> None:
    if changes := form.changes():
        studio.accounts.learner(account).change_profile(**changes)


@router.put("/note")
def correct_note(form: Correction, account: Visible, studio: Shared) -> None:
    learner = studio.accounts.learner(account)
    if not (note := next((note for note in learner.notes(10) if note.workshop == form.workshop), None)):
        raise HTTPException(404, "There is no such note. Reload the page.")
    learner.write_note(note.model_copy(update=form.changes()))


@router.delete("/remarks")
def forget_remarks(account: Visible, studio: Shared) -> None:
    studio.accounts.learner(account).forget_remarks()


@router.post("/plans")
def make_plan(form: Piece, account: Visible, studio: Shared) -> None:
    learner, song = (
        studio.accounts.learner(account),
        song_called(form.song, library_of(account.name, studio.library)),
    )
    if not learner.spend("plans", 1, _PLANS_A_DAY):
        raise HTTPException(429, f"That is {_PLANS_A_DAY} plans today. Make more tomorrow.")
    Planning(learner, account.instrument).of_score(song, None)


@router.delete("/plans")
def drop_plan(song: Words, account: Visible, studio: Shared) -> None:
    studio.accounts.learner(account).discard("plan", song)
