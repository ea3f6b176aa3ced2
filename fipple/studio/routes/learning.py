"""A learner's home page, progress, takes and memory."""

import time
from dataclasses import asdict
from typing import Any

from fastapi import APIRouter, HTTPException

from fipple.home.plans import Planning
from fipple.home.songs import library_of
from fipple.studio.access import Shared, Visible
from fipple.studio.forms import Edit, Form
from fipple.studio.review_view import stored_review_view
from fipple.studio.services import Studio, song_called
from learner import goals, overview, paths
from learner.placing import place_history
from learner.progress import trends
from learner.recollection import day_of, plans_at_hand, recollect, unfinished_ladders
from learner.repertoire import Repertoire
from learner.skills import DAY_S
from learner.store.accounts import Account
from learner.store.learner import Learner
from learner.store.records import Level, Words

router = APIRouter(prefix="/learners/{learner}")
_DAYS_CHARTED, _TAKES_LISTED, _TRENDS_LISTED, _PLANS_A_DAY = 28, 20, 5, 50


class About(Edit):
    level: Level | None = None
    goals: Words | None = None
    preferences: Words | None = None


class Correction(Edit):
    workshop: Words
    seen: Words | None = None
    assigned: Words | None = None
    carry_forward: Words | None = None


class Piece(Form):
    song: str


def _with_songs(account: Account, studio: Studio) -> tuple[Learner, Repertoire]:
    learner = studio.accounts.learner(account)
    repertoire = paths.repertoire_in(library_of(account.name, studio.library))
    place_history(learner, repertoire)
    return learner, repertoire


@router.get("/home")
def home(account: Visible, studio: Shared) -> dict[str, Any]:
    (learner, repertoire), now = _with_songs(account, studio), time.time()
    known, path = recollect(learner, account.instrument, now, repertoire), paths.path_for(account.instrument)
    latest = (
        overview.take_in_short(take) | {"song": title}
        for take in learner.takes_in_brief(latest=_TAKES_LISTED)
        if (title := repertoire.title_of(take.piece, take.song))
    )
    plans = [
        plan | {"lessons": [lesson | {"file": ""} for lesson in plan["lessons"]]}
        for plan in plans_at_hand(learner, repertoire)
    ]
    return {
        "days": overview.by_day(learner.takes_in_brief(now - 8 * DAY_S), now, 7),
        "instructions": known.instructions,
        "assignments": overview.assignments(learner, repertoire),
        "drill": known.drill and asdict(known.drill) | {"where": known.drill.where},
        "ladder": next(unfinished_ladders(learner, repertoire), None),
        "latest": next(latest, None),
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
    (learner, repertoire), now = _with_songs(account, studio), time.time()
    known = recollect(learner, None, now, repertoire)
    charted = learner.takes_in_brief(now - (_DAYS_CHARTED + 1) * DAY_S)
    latest = learner.takes_in_brief(latest=_TAKES_LISTED)
    seen_by = [adult.name for adult in studio.accounts.guardians_of(account)]
    first_adult = studio.accounts.first_adult_of(account)
    return {
        "account": vars(account) | {"seen_by": seen_by, "first_adult": first_adult and first_adult.name},
        "profile": _profile_as_shown(learner),
        "counts": {
            "takes": known.takes,
            "mastered": known.bars_mastered,
            "lessons": len(known.finished_lessons),
        },
        "days": overview.by_day(charted, now, _DAYS_CHARTED),
        "trends": trends(charted[::-1], _TRENDS_LISTED),
        "songs": overview.bars_by_song(learner, repertoire),
        "weaknesses": known.weaknesses,
        "takes": [*map(overview.take_in_short, latest)],
        "notes": [
            n.model_dump(include=set(Correction.model_fields)) | {"day": day_of(n.at)}
            for n in learner.notes(6)
            if not n.merged
        ],
        "summary": known.summary,
        "assignments": overview.assignments(learner, repertoire),
        "rules": overview.ladder_rules(learner),
    }


def _profile_as_shown(learner: Learner) -> dict[str, Any]:
    return learner.profile().model_dump() | {"goals": goals.goals_in_words(learner)}


@router.get("/rules")
def ladder_rules(account: Visible, studio: Shared) -> dict[str, Any] | None:
    return overview.ladder_rules(studio.accounts.learner(account))


@router.get("/takes/{take}")
def take_review(take: Words, account: Visible, studio: Shared) -> dict[str, Any]:
    learner, repertoire = _with_songs(account, studio)
    if not (found := learner.take(take)):
        raise HTTPException(404, "There is no such take. Go back to the list.")
    title = repertoire.title_of(found.piece, found.song)
    names = repertoire.bar_names(found.piece, found.song) if title else None
    return stored_review_view(found, names) | {"title_here": title}


@router.delete("/takes/{take}")
def delete_take(take: Words, account: Visible, studio: Shared) -> None:
    studio.accounts.learner(account).delete_take(take)


@router.put("/about")
def correct_profile(form: About, account: Visible, studio: Shared) -> None:
    learner = studio.accounts.learner(account)
    if changes := form.changes_to(_profile_as_shown(learner)):
        goals.change_profile(learner, changes)


@router.put("/note")
def correct_note(form: Correction, account: Visible, studio: Shared) -> None:
    learner = studio.accounts.learner(account)
    if not (note := next((note for note in learner.notes(10) if note.workshop == form.workshop), None)):
        raise HTTPException(404, "There is no such note. Reload the page.")
    changes = form.changes_to(note.model_dump())
    learner.correct_note(changes.pop("workshop"), changes)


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
    learner, repertoire = _with_songs(account, studio)
    for item in learner.kept("plan"):
        if repertoire.title_of(item.body["piece"], item.body["title"]) == song:
            learner.discard("plan", item.name)
