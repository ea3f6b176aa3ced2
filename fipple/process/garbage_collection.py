"""Keeps Python's garbage collector from walking the libraries' objects again and again."""

import atexit
import gc
import os
import sys
import threading

_STARTED_AFTER_S = 15
_HARDLY_EVER = 1000


def spare_the_libraries() -> None:
    """Full collections take a quarter of a short command's time, and a long one would hold up the gloves."""
    young, middle, old = gc.get_threshold()
    gc.set_threshold(young, middle, _HARDLY_EVER)

    def collect_as_usual() -> None:
        gc.freeze()
        gc.set_threshold(young, middle, old)

    started = threading.Timer(_STARTED_AFTER_S, collect_as_usual)
    started.daemon = True
    started.start()
    atexit.register(_leave_uncollected)


def _leave_uncollected() -> None:
    """Libraries built with nanobind would list what is left as leaks. Python's own errors still show."""
    gc.freeze()
    if sys.stderr:
        sys.stderr = os.fdopen(os.dup(2), "w", buffering=1, errors="replace")
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
