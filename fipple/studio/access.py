"""Who is asking, and whose things they may reach."""

from hmac import compare_digest
from typing import Annotated

from fastapi import Depends, HTTPException, Request
from starlette.requests import HTTPConnection

from fipple.studio.forms import Refusal
from fipple.studio.services import Studio
from learner.store.accounts import Account, Login

COOKIE = "fipple_session"


async def studio_of(connection: HTTPConnection) -> Studio:
    studio: Studio = connection.app.state.studio
    return studio


Shared = Annotated[Studio, Depends(studio_of)]


def session_in_cookie(connection: HTTPConnection, studio: Studio) -> Login | None:
    return studio.accounts.session(token) if (token := connection.cookies.get(COOKIE)) else None


def session_of(connection: HTTPConnection, studio: Shared) -> Login | None:
    """All of a browser's tabs share one cookie, so a page also says whose it is. A socket can send no
    header, and says so in its address."""
    session = session_in_cookie(connection, studio)
    meant = connection.headers.get("x-person") or connection.query_params.get("person")
    return None if session and meant and meant != session.account.id else session


def _signed_in(request: Request, studio: Shared) -> Login:
    if not (session := session_of(request, studio)):
        raise HTTPException(401, "You are signed out. Sign in again.")
    if request.method != "GET" and not is_same(request.headers.get("x-csrf-token", ""), session.csrf):
        raise Refusal(403, "This page is out of date. Reload it.", stale=True)
    return session


def is_same(given: str, secret: str) -> bool:
    return compare_digest(given.encode(errors="replace"), secret.encode())


SignedIn = Annotated[Login, Depends(_signed_in)]


def _adult(session: SignedIn) -> Account:
    if session.account.role == "learner":
        raise HTTPException(403, "That is for a parent or teacher. Ask one of them.")
    return session.account


Adult = Annotated[Account, Depends(_adult)]


def _among(learner: str, accounts: list[Account]) -> Account:
    """Somebody else's learner looks the same as none."""
    if not (found := next((account for account in accounts if account.id == learner), None)):
        raise HTTPException(404, "There is no such learner among yours. Go back to the list.")
    return found


def _visible(learner: str, session: SignedIn, studio: Shared) -> Account:
    return _among(learner, [session.account, *studio.accounts.looked_after_by(session.account)])


def _whose(session: SignedIn, studio: Shared, learner: str = "") -> Account:
    return _visible(learner, session, studio) if learner else session.account


def _looked_after(learner: str, adult: Adult, studio: Shared) -> Account:
    return _among(learner, studio.accounts.looked_after_by(adult))


def _managed(learner: str, adult: Adult, studio: Shared) -> Account:
    adults = studio.accounts.adults() if adult.role == "owner" else []
    return _among(learner, [*studio.accounts.looked_after_by(adult), *adults])


Visible = Annotated[Account, Depends(_visible)]
"""The one who asks, or a learner of theirs."""
Whose = Annotated[Account, Depends(_whose)]
"""The one who asks, unless the query names a learner of theirs."""
LookedAfter = Annotated[Account, Depends(_looked_after)]
Managed = Annotated[Account, Depends(_managed)]
"""A learner of theirs or, for the owner, another adult."""
