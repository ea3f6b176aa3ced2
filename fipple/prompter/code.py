"""The code that opens the page. Each show has a new one."""

import secrets
from collections import deque

# None that can be taken for another when it is read off a screen.
_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"
_LENGTH = 8
MOST_WRONG_TRIES = 10
_FORGIVEN_AFTER_S = 60.0
_MOST_REMEMBERED = 1000


class Code:
    """Wrong tries count against their own device, so that nobody in the audience can lock the actor out."""

    def __init__(self) -> None:
        self._text = "".join(secrets.choice(_LETTERS) for _ in range(_LENGTH))
        self._wrong: deque[tuple[str, float]] = deque(maxlen=_MOST_REMEMBERED)

    def __str__(self) -> str:
        return f"{self._text[:4]}-{self._text[4:]}"

    def must_wait(self, device: str, now_s: float) -> bool:
        recent = sum(who == device and now_s - at_s < _FORGIVEN_AFTER_S for who, at_s in self._wrong)
        return recent >= MOST_WRONG_TRIES

    def admits(self, typed: str, device: str, now_s: float) -> bool:
        plain = "".join(filter(str.isalnum, typed)).upper()
        if secrets.compare_digest(plain.encode(), self._text.encode()):
            return True
        self._wrong.append((device, now_s))
        return False
