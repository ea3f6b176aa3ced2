"""Keeps a slow call from starting the music after somebody has stopped it."""

import threading
from collections.abc import Callable

from music_machine import commands
from music_machine.commands import MachineCommand, Outcome
from music_machine.link import MachineLink
from music_machine.state import MachineState

_STARTS = (
    commands.StartSession,
    commands.PlayReference,
    commands.PlayDemonstration,
    commands.RunRoutine,
    commands.RunLadder,
)
_OVERTAKEN = Outcome(False, "The music was stopped before this could start it. Ask again to go on.")

Again = Callable[[int], Outcome]
"""Makes a call once more, given the count of stops."""
HoldBack = Callable[[Again, MachineCommand], Outcome | None]
"""It is asked before each start. An outcome stands in for the start."""


class StartGate:
    """The machine as the functions see it, which refuses a start that a stop has overtaken."""

    def __init__(self, machine: MachineLink) -> None:
        self.stops = 0
        self.hold_back: HoldBack = lambda _again, _start: None
        self._machine = machine
        self._lock = threading.Lock()
        self._call = threading.local()

    @property
    def state(self) -> MachineState:
        return self._machine.state

    def count_stop(self) -> None:
        """Before the machine is told. A start is then either ahead of the stop, or refused."""
        with self._lock:
            self.stops += 1

    def begin_call(self, again: Again, stops: int) -> None:
        """This thread is carrying out a call that was made after that many stops."""
        self._call.again, self._call.stops = again, stops

    def perform(self, command: MachineCommand) -> Outcome:
        if not isinstance(command, _STARTS):
            return self._machine.perform(command)
        with self._lock:
            if self._call.stops != self.stops:
                return _OVERTAKEN
            return self.hold_back(self._call.again, command) or self._machine.perform(command)
