"""A Python module in a process of its own, which speaks in pickles over its standard input and output."""

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from typing import IO

from songs.files import privately

_THREAD_SWITCH_S = 0.0005


def receive(pipe: IO[bytes]) -> Iterator[object]:
    with suppress(EOFError, OSError, pickle.UnpicklingError), pipe:
        while True:
            yield pickle.load(pipe)


class Sender:
    """Sends pickled messages down a pipe.

    Writes from a thread of its own, so that a slow reader never holds up the sender.
    """

    def __init__(self, pipe: IO[bytes]) -> None:
        self._queue: SimpleQueue[object] = SimpleQueue()
        self._thread = threading.Thread(target=self._write, args=(pipe,), daemon=True, name="sender")
        self._thread.start()

    def send(self, message: object) -> None:
        if self._thread.is_alive():
            self._queue.put(message)

    def close(self) -> None:
        self._queue.put(None)
        self._thread.join(timeout=1)

    def _write(self, pipe: IO[bytes]) -> None:
        with suppress(OSError), pipe:
            while (message := self._queue.get()) is not None:
                pipe.write(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
                pipe.flush()


def spawn(module: str, log: Path) -> tuple[subprocess.Popen[bytes], Sender, Iterator[object]]:
    environment = {name: value for name, value in os.environ.items() if name != "OPENAI_API_KEY"}
    environment |= {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    with open(log, "ab", opener=privately) as errors:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", module],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            env=environment,
        )
    assert process.stdin and process.stdout
    return process, Sender(process.stdin), receive(process.stdout)


def join_parent() -> tuple[Sender, Iterator[object]]:
    """The child's end. The messages run out when the parent ends, however it ends."""
    # These reach the whole terminal group, and the parent decides what they mean.
    for name in ("SIGINT", "SIGHUP", "SIGQUIT", "SIGBREAK"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.SIG_IGN)
    sys.setswitchinterval(_THREAD_SWITCH_S)
    # Drivers and libraries print to standard output, which is the wire.
    sender = Sender(os.fdopen(os.dup(1), "wb"))
    os.dup2(2, 1)
    # On Windows, loading NumPy or SciPy hangs for as long as another thread is reading standard input.
    wire = os.fdopen(os.dup(0), "rb")
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    return sender, receive(wire)
