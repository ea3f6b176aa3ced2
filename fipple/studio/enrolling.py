"""The learner behind a new account."""

from fastapi import HTTPException

from fipple.studio.forms import Refusal
from learner.store.accounts import Accounts
from learner.store.learner import Learner


def learner_for(name: str, accounts: Accounts, is_adult: bool, same_person: bool, may_join: bool) -> Learner:
    """One from the stage has a history already. Only the owner `may_join` it to an account, and only by
    saying that it is the `same_person`."""
    known = accounts.school.find(name)
    if accounts.called(name) or (known and not may_join):
        raise HTTPException(409, "That name is taken. Choose another.")
    if known and is_adult and known.profile().child:
        raise HTTPException(409, f"{known.name} is the name of a child who uses Fipple. Choose another.")
    if known and not same_person:
        raise Refusal(
            409,
            f"Fipple already knows somebody called {known.name}. For anybody else, choose another name.",
            known={"name": known.name, "takes": known.count_takes()},
        )
    return known or accounts.school.enrol(name)
