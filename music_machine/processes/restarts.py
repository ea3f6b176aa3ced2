"""Whether a process that has died is worth starting again."""

import time
from collections.abc import Callable

_FORGIVEN_AFTER_S = 120


class Restarts:
    """Counts a process's deaths, to say whether to start it again.

    It gives up on one that keeps dying, but not on one that dies now and then over a long day.
    """

    def __init__(self, most_running: int, clock: Callable[[], float] = time.monotonic) -> None:
        self._most_running = most_running
        self._clock = clock
        self._running, self._last_s = 0, clock()

    def one_more(self) -> bool:
        now_s = self._clock()
        self._running = self._running + 1 if now_s - self._last_s < _FORGIVEN_AFTER_S else 1
        self._last_s = now_s
        return self._running <= self._most_running
