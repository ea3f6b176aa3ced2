"""Password hashes, and the slowing of guesses."""

import math
import threading
import time
import unicodedata
from collections.abc import Callable
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import InvalidHashError, VerificationError
from fastapi import HTTPException

from songs.errors import BadInput

SHORTEST, LONGEST = 8, 200
_FREE_TRIES = {"pair": 5, "name": 20, "address": 50}
_LONGEST_WAIT_S, _FORGOTTEN_AFTER_S = 900, 3600
_hasher = PasswordHasher()
# Each hash takes 64 MB.
_two_at_a_time = threading.Semaphore(2)


def _plain(password: str) -> bytes:
    return unicodedata.normalize("NFKC", password).encode(errors="replace")


def hashed(password: str) -> str:
    if not SHORTEST <= len(password) <= LONGEST:
        raise BadInput(f"A password has {SHORTEST} to {LONGEST} characters. Try three words together.")
    with _two_at_a_time:
        return _hasher.hash(_plain(password))


@cache
def _nobodys() -> str:
    return _hasher.hash(b"")


def matches(stored: str | None, password: str) -> bool:
    """It takes as long for a name that does not exist."""
    try:
        with _two_at_a_time:
            return _hasher.verify(stored or _nobodys(), _plain(password)) and stored is not None
    except (VerificationError, InvalidHashError):
        return False


class Guesses:
    """Counts wrong passwords, and slows further guesses.

    After a few wrong ones, each must wait twice as long as the last.
    """

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._tries: dict[tuple[str, ...], tuple[int, float]] = {}
        self._stored: dict[str, str | None] = {}
        self._lock = threading.Lock()

    def check(self, name: str, address: str, is_right: Callable[[], bool], stored: str | None = None) -> bool:
        """`stored` is the hash that is guessed at. Once it has changed, the tries at the old one are void."""
        keys = [("pair", name, address), ("name", name), ("address", address)]
        # A try is counted before it is made, so that many at once gain nothing.
        with self._lock:
            now_s = self._clock()
            self._tries = {
                key: seen for key, seen in self._tries.items() if now_s - seen[1] < _FORGOTTEN_AFTER_S
            }
            if self._stored.get(name, stored) != stored:
                self._forgive(name)
            self._stored = {each: was for each, was in self._stored.items() if ("name", each) in self._tries}
            self._stored[name] = stored
            if (wait_s := math.ceil(max(map(self._allowed_s, keys)) - now_s)) > 0:
                raise HTTPException(
                    429, f"Too many tries. Wait {wait_s} s, and try again.", {"Retry-After": str(wait_s)}
                )
            self._tries |= {key: (self._tries.get(key, (0,))[0] + 1, now_s) for key in keys}
        if not is_right():
            return False
        with self._lock:
            self._tries |= {key: (self._tries[key][0] - 1, now_s) for key in keys if key in self._tries}
            self._tries.pop(keys[0], None)
        return True

    def _forgive(self, name: str) -> None:
        self._tries.pop(("name", name), None)
        for pair in [key for key in self._tries if key[:2] == ("pair", name)]:
            count, _ = self._tries.pop(pair)
            if seen := self._tries.get(address := ("address", pair[2])):
                self._tries[address] = seen[0] - count, seen[1]

    def _allowed_s(self, key: tuple[str, ...]) -> float:
        count, last_s = self._tries.get(key, (0, 0.0))
        beyond = count - _FREE_TRIES[key[0]]
        return last_s + min(_LONGEST_WAIT_S, 2.0 ** min(beyond + 1, 10)) if beyond >= 0 else 0.0
