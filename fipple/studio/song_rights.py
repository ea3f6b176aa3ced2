"""Who may change a song of the library."""

from fastapi import HTTPException

from learner.store.accounts import Account, Accounts
from songs.library import Entry


class SongRights:
    """The owner may change any stored song. Anybody else may change their own songs, and those that they or
    their learners uploaded, until somebody else has taken one up."""

    def __init__(self, account: Account, accounts: Accounts) -> None:
        self._account = account
        self._school = accounts.school
        self._household = {account.id, *(each.id for each in accounts.looked_after_by(account))}

    def is_theirs(self, entry: Entry) -> bool:
        is_owner = self._account.role == "owner"
        return not entry.built_in and (entry.own or is_owner or entry.added_by in self._household)

    def may_change(self, entry: Entry) -> bool:
        if not self.is_theirs(entry):
            return False
        if entry.own or self._account.role == "owner":
            return True
        return self._school.learners_of(entry.piece) <= self._household

    def may_change_backing(self, entry: Entry) -> bool:
        """Anybody may add one where there is none."""
        return self._account.role != "learner" or self.may_change(entry)

    def check(self, entry: Entry) -> None:
        if self.may_change(entry):
            return
        cause = "Others are learning" if self.is_theirs(entry) else "Somebody else added"
        raise HTTPException(403, f"{cause} {entry.title}. Ask the studio's owner to change it.")

    def check_backing(self, entry: Entry) -> None:
        if not self.may_change_backing(entry):
            raise HTTPException(
                403, f"Everybody shares the backing of {entry.title}. Ask a parent or teacher."
            )
