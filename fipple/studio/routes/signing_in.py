"""Setting up, signing in and out, and one's own account."""

from typing import Any

from fastapi import APIRouter, HTTPException, Request, Response

from fipple.home.learner_name import stored_name
from fipple.studio import passwords
from fipple.studio.access import COOKIE, Shared, SignedIn, is_same, session_in_cookie
from fipple.studio.enrolling import learner_for
from fipple.studio.forms import Form
from fipple.studio.services import Studio
from learner.store.accounts import SESSION_S, Account
from learner.store.school import key_of
from music_machine.state import INSTRUMENTS, Instrument, label_of

router = APIRouter()


class Credentials(Form):
    name: str
    password: str


class Setup(Credentials):
    instrument: Instrument = "piano"
    code: str = ""
    same_person: bool = False


class NewPassword(Form):
    old: str
    new: str


class Playing(Form):
    instrument: Instrument


def _address(request: Request) -> str:
    return request.client.host if request.client else ""


def _let_in(account: Account, studio: Studio, request: Request, response: Response) -> None:
    if earlier := session_in_cookie(request, studio):
        studio.accounts.end_session(earlier)
    studio.turn_out_the_signed_out()
    token, secure = studio.accounts.begin_session(account), request.url.scheme == "https"
    response.set_cookie(COOKIE, token, SESSION_S, httponly=True, samesite="strict", secure=secure)


@router.get("/session")
def who_is_here(request: Request, studio: Shared) -> dict[str, Any]:
    facts = {
        "instruments": {name: label_of(name) for name in INSTRUMENTS},
        "has_certificate": bool(studio.authority),
    }
    if not (session := session_in_cookie(request, studio)):
        return facts | {"needs_setup": not studio.accounts.has_owner(), "needs_code": bool(studio.setup_code)}
    account, profile = session.account, studio.accounts.learner(session.account).profile()
    model = studio.server.model if studio.server else None
    seen_by = [adult.name for adult in studio.accounts.guardians_of(account)]
    me = vars(account) | {
        "child": profile.child,
        "seen_by": seen_by,
        "model": model if profile.may_use_a_model else None,
    }
    return facts | {"me": me, "csrf": session.csrf, "model": model}


@router.post("/setup")
def set_up(form: Setup, request: Request, response: Response, studio: Shared) -> None:
    with studio.enrolling:
        if studio.accounts.has_owner():
            raise HTTPException(403, "This studio is set up already. Sign in.")
        if not studio.guesses.check(
            "", _address(request), lambda: is_same(form.code.strip(), studio.setup_code)
        ):
            raise HTTPException(403, "That is not the code. It is shown where the studio was started.")
        name, password_hash = stored_name(form.name), passwords.hashed(form.password)
        learner = learner_for(
            name, studio.accounts, is_adult=True, same_person=form.same_person, may_join=True
        )
        account = studio.accounts.add(learner, "owner", password_hash, form.instrument, None)
    _let_in(account, studio, request, response)


@router.post("/sign-in")
def sign_in(form: Credentials, request: Request, response: Response, studio: Shared) -> None:
    name = " ".join("".join(filter(str.isprintable, form.name)).split())
    account = studio.accounts.called(name)
    stored = studio.accounts.password_hash(account) if account else None
    right = studio.guesses.check(
        key_of(name), _address(request), lambda: passwords.matches(stored, form.password), stored
    )
    if not (right and account):
        raise HTTPException(401, "That name and password do not match. Try again.")
    _let_in(account, studio, request, response)


@router.post("/sign-out")
def sign_out(session: SignedIn, response: Response, studio: Shared) -> None:
    studio.accounts.end_session(session)
    studio.turn_out_the_signed_out()
    response.delete_cookie(COOKIE)


@router.put("/password")
def change_password(
    form: NewPassword, session: SignedIn, request: Request, response: Response, studio: Shared
) -> None:
    account, stored = session.account, studio.accounts.password_hash(session.account)
    if not studio.guesses.check(
        key_of(account.name), _address(request), lambda: passwords.matches(stored, form.old), stored
    ):
        raise HTTPException(403, "That is not your present password. Try again.")
    studio.accounts.set_password(account, passwords.hashed(form.new))
    _let_in(account, studio, request, response)


@router.put("/instrument")
def choose_instrument(form: Playing, session: SignedIn, studio: Shared) -> None:
    studio.accounts.set_instrument(session.account, form.instrument)
