"""Who may sign in to the studio, who looks after whom, and who is signed in now."""

import hashlib
import secrets
import time
from dataclasses import dataclass
from typing import Any, Literal

from sqlalchemy import ColumnElement, delete, func, insert, select, update

from learner.store.database import insert_on
from learner.store.learner import Learner
from learner.store.schema import accounts, guardians, learners, sessions
from learner.store.school import School, key_of
from music_machine.state import Instrument

Role = Literal["owner", "adult", "learner"]
SESSION_S = 30 * 86_400
_ACCOUNTS = select(learners.c.id, learners.c.name, accounts.c.role, accounts.c.instrument).join_from(
    learners, accounts
)


@dataclass(frozen=True)
class Account:
    id: str
    name: str
    role: Role
    instrument: Instrument


@dataclass(frozen=True)
class Login:
    account: Account
    token_hash: str
    csrf: str


class Accounts:
    """The studio's accounts, their guardians and their logins, in the store."""

    def __init__(self, school: School) -> None:
        self.school = school
        self._database = school.database

    def learner(self, account: Account) -> Learner:
        return Learner(self._database, account.id, account.name)

    def has_owner(self) -> bool:
        return bool(self._where(accounts.c.role == "owner"))

    def called(self, name: str) -> Account | None:
        return next(iter(self._where(learners.c.key == key_of(name))), None)

    def adults(self) -> list[Account]:
        return self._where(accounts.c.role == "adult")

    def looked_after_by(self, adult: Account) -> list[Account]:
        return self._where(
            learners.c.id.in_(select(guardians.c.learner_id).where(guardians.c.adult_id == adult.id))
        )

    def guardians_of(self, account: Account) -> list[Account]:
        return self._where(
            learners.c.id.in_(select(guardians.c.adult_id).where(guardians.c.learner_id == account.id))
        )

    def first_adult_of(self, account: Account) -> Account | None:
        """Who added them or, once that one has left, has looked after them for longest."""
        query = select(guardians.c.adult_id).where(guardians.c.learner_id == account.id)
        first = query.order_by(guardians.c.number, guardians.c.adult_id).limit(1).scalar_subquery()
        return next(iter(self._where(learners.c.id == first)), None)

    def add(
        self,
        learner: Learner,
        role: Role,
        password_hash: str,
        instrument: Instrument,
        guardian: Account | None,
    ) -> Account:
        row = {
            "learner_id": learner.id,
            "role": role,
            "password_hash": password_hash,
            "instrument": instrument,
        }
        with self._database.writing() as connection:
            connection.execute(insert(accounts), row)
            if guardian:
                connection.execute(
                    insert(guardians), {"learner_id": learner.id, "adult_id": guardian.id, "number": 0}
                )
        return Account(learner.id, learner.name, role, instrument)

    def set_guardian(self, account: Account, adult: Account, looks_after: bool) -> None:
        theirs = guardians.c.learner_id == account.id
        with self._database.writing() as connection:
            if looks_after:
                last = connection.scalar(select(func.max(guardians.c.number)).where(theirs)) or 0
                row = {"learner_id": account.id, "adult_id": adult.id, "number": last + 1}
                connection.execute(insert_on(connection, guardians).on_conflict_do_nothing(), row)
            else:
                connection.execute(delete(guardians).where(theirs, guardians.c.adult_id == adult.id))

    def set_instrument(self, account: Account, instrument: Instrument) -> None:
        with self._database.writing() as connection:
            connection.execute(
                update(accounts).where(accounts.c.learner_id == account.id).values(instrument=instrument)
            )

    def password_hash(self, account: Account) -> str:
        with self._database.reading() as connection:
            return str(
                connection.scalar(select(accounts.c.password_hash).where(accounts.c.learner_id == account.id))
            )

    def set_password(self, account: Account, password_hash: str) -> None:
        """It ends all of their sessions."""
        with self._database.writing() as connection:
            connection.execute(
                update(accounts)
                .where(accounts.c.learner_id == account.id)
                .values(password_hash=password_hash)
            )
            connection.execute(delete(sessions).where(sessions.c.learner_id == account.id))

    def begin_session(self, account: Account) -> str:
        """Returns the token, of which only a hash is stored."""
        token = secrets.token_urlsafe(32)
        row = {"token_hash": _hashed(token), "learner_id": account.id, "csrf": secrets.token_urlsafe(32)}
        with self._database.writing() as connection:
            connection.execute(delete(sessions).where(sessions.c.expires_at < time.time()))
            connection.execute(insert(sessions), row | {"expires_at": time.time() + SESSION_S})
        return token

    def session(self, token: str) -> Login | None:
        query = _ACCOUNTS.add_columns(sessions.c.csrf).join(sessions, sessions.c.learner_id == learners.c.id)
        query = query.where(sessions.c.token_hash == _hashed(token), sessions.c.expires_at > time.time())
        with self._database.reading() as connection:
            row: Any = connection.execute(query).first()
        return Login(Account(*row[:-1]), _hashed(token), row[-1]) if row else None

    def end_session(self, session: Login) -> None:
        with self._database.writing() as connection:
            connection.execute(delete(sessions).where(sessions.c.token_hash == session.token_hash))

    def still_valid(self, token_hashes: list[str]) -> set[str]:
        query = select(sessions.c.token_hash).where(
            sessions.c.token_hash.in_(token_hashes), sessions.c.expires_at > time.time()
        )
        with self._database.reading() as connection:
            return set(connection.scalars(query))

    def _where(self, condition: ColumnElement[bool]) -> list[Account]:
        with self._database.reading() as connection:
            return [
                Account(*row)
                for row in connection.execute(_ACCOUNTS.where(condition).order_by(learners.c.key))
            ]


def _hashed(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
