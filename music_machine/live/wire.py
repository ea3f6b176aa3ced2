"""What passes between the machine's process and its parent, over the child's standard input and output."""

import pickle
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from queue import SimpleQueue
from typing import IO

from music_machine.commands import MachineCommand, Outcome
from music_machine.haptics.gloves import Gloves
from music_machine.instruments.take import Take
from music_machine.state import MachineState


@dataclass(frozen=True)
class Devices:
    sound: bool = True
    midi_name: str | None = ""
    """Part of the name of the MIDI inputs to use: "" for all, None for none."""
    take: Take | None = None
    gloves: tuple[Callable[[], Gloves], ...] = ()
    """Made inside the machine's process, and moved along with the gloves on screen."""


@dataclass(frozen=True)
class Setup:
    state: MachineState
    devices: Devices
    clock_offset_s: float


@dataclass(frozen=True)
class Request:
    number: int
    command: MachineCommand


@dataclass(frozen=True)
class Answer:
    number: int
    outcome: Outcome


@dataclass(frozen=True)
class ClockOffset:
    offset_s: float


def receive(pipe: IO[bytes]) -> Iterator[object]:
    with suppress(EOFError, OSError, pickle.UnpicklingError), pipe:
        while True:
            yield pickle.load(pipe)


class Sender:
    """Writes from a thread of its own, so that a slow reader never holds up the sender."""

    def __init__(self, pipe: IO[bytes]) -> None:
        self._queue: SimpleQueue[object] = SimpleQueue()
        self._thread = threading.Thread(target=self._write, args=(pipe,), daemon=True, name="sender")
        self._thread.start()

    def send(self, message: object) -> None:
        self._queue.put(message)

    def close(self) -> None:
        self._queue.put(None)
        self._thread.join(timeout=1)

    def _write(self, pipe: IO[bytes]) -> None:
        with suppress(OSError), pipe:
            while (message := self._queue.get()) is not None:
                pipe.write(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
                pipe.flush()
