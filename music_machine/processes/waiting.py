"""Waiting for something that another thread or process brings about."""

import time
from collections.abc import Callable

_LOOK_EVERY_S = 0.01


def wait_until(condition: Callable[[], object], patience_s: float) -> bool:
    give_up_s = time.perf_counter() + patience_s
    while not condition():
        if time.perf_counter() > give_up_s:
            return False
        time.sleep(_LOOK_EVERY_S)
    return True
