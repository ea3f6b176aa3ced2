"""The process in which Verovio and resvg run.

Neither lets another Python thread run meanwhile, and an odd file can crash Verovio or hold it for ever.
"""

import atexit
import gc
import os
import subprocess
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar, cast

from music_machine.processes.child import Sender, join_parent, spawn

Result = TypeVar("Result")
_PATIENCE_S = 60


class EngravingFailed(Exception):
    pass


class Engraver:
    """Its process starts with the first job, and again after it has died."""

    def __init__(self) -> None:
        self._child: tuple[subprocess.Popen[bytes], Sender, Iterator[Any]] | None = None
        self._lock = threading.Lock()
        atexit.register(self._end)

    def run(self, job: Callable[..., Result], *arguments: object) -> Result:
        with self._lock:
            if self._child and self._child[0].poll() is not None:
                self._end()
            process, sender, replies = self._child = self._child or spawn(__name__, Path(os.devnull))
            watch = threading.Timer(_PATIENCE_S, process.kill)
            watch.daemon = True
            watch.start()
            reply: Any = None
            try:
                sender.send((job, arguments))
                reply = next(replies, None)
            finally:
                watch.cancel()
                if reply is None:
                    self._end()
        problem, result = reply or ("its process ended", None)
        if problem:
            raise EngravingFailed(problem)
        return cast(Result, result)

    def _end(self) -> None:
        if child := self._child:
            self._child = None
            child[0].kill()
            child[0].wait()
            child[1].close()


def _serve() -> None:
    sender, jobs = join_parent()
    # A job builds large trees, which the collector would walk again and again.
    gc.disable()
    for message in jobs:
        assert isinstance(message, tuple)
        job, arguments = message
        try:
            sender.send(("", job(*arguments)))
        except Exception as error:
            sender.send((repr(error), None))
        gc.collect()


if __name__ == "__main__":
    _serve()
