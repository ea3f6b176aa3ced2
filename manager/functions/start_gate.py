"""Keeps a slow call from starting the music after somebody has stopped it."""

import threading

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


class StartGate:
    """The machine as the functions see it, which refuses a start that a stop has overtaken."""

    def __init__(self, machine: MachineLink) -> None:
        self.stops = 0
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

    def begin_call(self, stops: int) -> None:
        """This thread is carrying out a call that was made after that many stops."""
        self._call.stops = stops

    def perform(self, command: MachineCommand) -> Outcome:
        if not isinstance(command, _STARTS):
            return self._machine.perform(command)
        with self._lock:
            return self._machine.perform(command) if self._call.stops == self.stops else _OVERTAKEN
