"""Processes for all that takes long, so that nobody's notes wait for somebody else's upload."""

import asyncio
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import ParamSpec, TypeVar

from fastapi import HTTPException

from music_machine.processes.priority import STAGE_NICENESS, yield_to_the_music
from songs.audience import speak_to_pages

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
_NICENESS_OF_UPLOADS = 15


class Worker:
    """Runs slow jobs in a process of its own.

    Its process starts with the first job, and again after it has died.
    """

    def __init__(self, awaited: bool = False) -> None:
        """A lesson stands still for `awaited` jobs, so other programs must not starve them."""
        self._niceness = STAGE_NICENESS if awaited else _NICENESS_OF_UPLOADS
        self._pool: ProcessPoolExecutor | None = None
        self._lock = threading.Lock()

    def submit(
        self, job: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Future[Result]:
        with self._lock:
            while True:
                self._pool = self._pool or ProcessPoolExecutor(
                    1, multiprocessing.get_context("spawn"), _settle_in, (self._niceness,)
                )
                try:
                    return self._pool.submit(job, *args, **kwargs)
                except BrokenProcessPool:
                    self._pool = None

    async def run(
        self, job: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result:
        try:
            return await asyncio.wrap_future(self.submit(job, *args, **kwargs))
        except BrokenProcessPool as error:
            raise HTTPException(503, "That job was cut short. Try it again.") from error


def end_workers() -> None:
    for process in multiprocessing.active_children():
        process.kill()


def _settle_in(niceness: int) -> None:
    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    speak_to_pages()
    yield_to_the_music(niceness)
    threading.Thread(target=end_with_parent, daemon=True).start()
