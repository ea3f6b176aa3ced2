"""A practice of a few minutes. The page keeps its clock, and the items that it has had."""

import time
from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import Field

from fipple.home.songs import library_of
from fipple.studio.access import Shared, Visible
from fipple.studio.forms import Form
from learner import short_practice
from learner.paths import repertoire_in
from learner.short_practice import Item

router = APIRouter(prefix="/learners/{learner}/short-practice")


class SoFar(Form):
    met: list[Item] = Field(max_length=100)


@router.post("/next")
def next_item(form: SoFar, account: Visible, studio: Shared) -> Item | None:
    learner = studio.accounts.learner(account)
    repertoire = repertoire_in(library_of(account.name, studio.library))
    return short_practice.next_item(learner, account.instrument, repertoire, form.met, time.time())


@router.get("/standing")
def standing(
    account: Visible, studio: Shared, since: Annotated[float | None, Query(ge=0, le=1e11)] = None
) -> dict[str, Any]:
    learner = studio.accounts.learner(account)
    repertoire = repertoire_in(library_of(account.name, studio.library))
    takes = [] if since is None else learner.takes_in_brief(since)[::-1]
    return short_practice.standing(learner, repertoire) | {
        "at": time.time(),
        "takes": len(takes),
        "improvements": short_practice.improvements(takes),
    }
