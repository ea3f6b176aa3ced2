"""For a parent or teacher: accounts, the grid, assignments, rules and instructions."""

import time
import uuid
from typing import Any

from fastapi import APIRouter, HTTPException

from fipple.home.deletion import forget
from fipple.home.learner_name import stored_name
from fipple.home.songs import library_of
from fipple.studio import passwords
from fipple.studio.access import Adult, LookedAfter, Managed, Shared
from fipple.studio.enrolling import learner_for
from fipple.studio.forms import Edit, Form
from fipple.studio.services import song_called
from learner import assignments, overview
from learner.paths import repertoire_in
from learner.store.accounts import Account, Accounts
from learner.store.records import Assignment, Words, checking
from music_machine.routines.definitions import LadderRules
from music_machine.state import Instrument
from songs.errors import BadInput

router = APIRouter()
_MOST_LEARNERS, _MOST_ASSIGNMENTS = 200, 20
_VISIT_ENDS_WITHIN_S = 20


class NewAccount(Form):
    name: str
    password: str
    adult: bool = False
    child: bool = False
    instrument: Instrument = "piano"
    same_person: bool = False


class Care(Edit):
    instructions: Words | None = None
    child: bool | None = None
    model_agreed: bool | None = None


class Rules(Edit):
    step_bpm: float | None = None
    pass_mark: float | None = None
    timing_weight: float | None = None
    extra_weight: float | None = None


class Password(Form):
    password: str


class Sharing(Form):
    adult: str
    looks_after: bool


@router.get("/people")
def grid(adult: Adult, studio: Shared) -> dict[str, Any]:
    accounts = studio.accounts
    rows = [
        vars(each)
        | overview.at_a_glance(
            accounts.learner(each), time.time(), repertoire_in(library_of(each.name, studio.library))
        )
        for each in accounts.looked_after_by(adult)
    ]
    others = accounts.adults() if adult.role == "owner" else []
    return {"learners": rows, "adults": [{"id": other.id, "name": other.name} for other in others]}


@router.post("/people")
def add_account(form: NewAccount, adult: Adult, studio: Shared) -> dict[str, str]:
    if form.adult and adult.role != "owner":
        raise HTTPException(403, "Only the owner can add a parent or teacher. Ask them.")
    accounts, name, password_hash = studio.accounts, stored_name(form.name), passwords.hashed(form.password)
    if len(accounts.looked_after_by(adult)) >= _MOST_LEARNERS:
        raise BadInput(f"You have {_MOST_LEARNERS} learners already. Remove one first.")
    with studio.enrolling:
        learner = learner_for(name, accounts, form.adult, form.same_person, may_join=adult.role == "owner")
        child = not form.adult and (form.child or learner.profile().child)
        learner.change_profile(child=child, model_agreed=False)
        accounts.add(
            learner,
            "adult" if form.adult else "learner",
            password_hash,
            form.instrument,
            None if form.adult else adult,
        )
    return {"id": learner.id}


@router.delete("/learners/{learner}")
def remove_account(account: Managed, adult: Adult, studio: Shared) -> None:
    accounts = studio.accounts
    _check_is_first(adult, account, accounts, f"delete {account.name}")
    if any(len(accounts.guardians_of(theirs)) == 1 for theirs in accounts.looked_after_by(account)):
        raise BadInput(
            f"{account.name} is the only adult of some learners. They must share or remove those first."
        )
    if visit := studio.visits.get(account.id):
        visit.end("Your account has been removed.")
        visit.saved.wait(_VISIT_ENDS_WITHIN_S)
    forget(accounts.learner(account))
    studio.upload_reports.pop(account.id, None)


@router.put("/learners/{learner}/password")
def reset_password(form: Password, account: Managed, studio: Shared) -> None:
    studio.accounts.set_password(account, passwords.hashed(form.password))
    studio.turn_out_the_signed_out()


@router.put("/learners/{learner}/adults")
def share(form: Sharing, account: LookedAfter, adult: Adult, studio: Shared) -> None:
    other = studio.accounts.called(stored_name(form.adult))
    if not other or other.role == "learner":
        raise BadInput("No parent or teacher has that name. Check it, or ask the owner to add them.")
    if not form.looks_after and studio.accounts.guardians_of(account) == [other]:
        raise BadInput("A learner needs one adult. Add another first.")
    if not form.looks_after and other != adult:
        _check_is_first(adult, account, studio.accounts, "remove another adult")
    studio.accounts.set_guardian(account, other, form.looks_after)


def _check_is_first(adult: Account, learner: Account, accounts: Accounts, deed: str) -> None:
    if (first := accounts.first_adult_of(learner)) and first != adult:
        raise HTTPException(403, f"Only {first.name} can {deed}. Ask them.")


@router.put("/learners/{learner}/care")
def set_care(form: Care, account: LookedAfter, studio: Shared) -> None:
    learner = studio.accounts.learner(account)
    if changes := form.changes_to(learner.profile().model_dump()):
        learner.change_profile(**changes)


@router.put("/learners/{learner}/rules")
def set_rules(form: Rules, account: LookedAfter, studio: Shared) -> None:
    learner = studio.accounts.learner(account)
    present = overview.ladder_rules(learner) or LadderRules().model_dump()
    with checking():
        rules = LadderRules(**present | form.changes_to(present))
    learner.keep("rules", "ladder", rules.model_dump())


@router.delete("/learners/{learner}/rules")
def lift_rules(account: LookedAfter, studio: Shared) -> None:
    studio.accounts.learner(account).discard("rules", "ladder")


@router.post("/learners/{learner}/assignments")
def assign(asked: Assignment, account: LookedAfter, studio: Shared) -> None:
    learner, song = (
        studio.accounts.learner(account),
        song_called(asked.song, library_of(account.name, studio.library)),
    )
    assignments.check(asked, song, account.instrument)
    if len(learner.kept("assignment")) >= _MOST_ASSIGNMENTS:
        raise BadInput(f"There are {_MOST_ASSIGNMENTS} assignments already. Remove one first.")
    its_piece = {"song": song.title, "piece": song.piece, "instrument": account.instrument}
    learner.keep("assignment", uuid.uuid4().hex, asked.model_dump() | its_piece)


@router.delete("/learners/{learner}/assignments/{assignment}")
def withdraw(assignment: uuid.UUID, account: LookedAfter, studio: Shared) -> None:
    studio.accounts.learner(account).discard("assignment", assignment.hex)
