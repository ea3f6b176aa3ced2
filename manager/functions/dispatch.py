"""Carries out a call, whoever made it, and says truly what came of it."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

from learner.notebook import Notebook
from learner.paths import repertoire_in
from manager.functions import playing
from manager.functions.catalogue import function_of
from manager.functions.own import OwnFunction
from manager.functions.recordings import Recordings
from manager.functions.resources import Player, Resources
from manager.functions.start_gate import HoldBack, StartGate
from manager.functions.take_recorder import TakeRecorder
from music_machine.commands import Command, InterruptSession, Outcome
from music_machine.link import MachineLink
from songs.errors import BadInput
from songs.library import Library

Lock = Callable[[Command, bool], None]
"""Given a call and whether it is by hand, it raises `BadInput` to refuse. It is never asked about a stop."""


class Dispatcher:
    """Hands each command to its handler, and returns the outcome.

    With no notebook, nothing is remembered.
    """

    def __init__(
        self,
        machine: MachineLink,
        library: Library,
        notebook: Notebook | None = None,
        recordings: Recordings | None = None,
        plans: Path | None = None,
        player: Player | None = None,
        has_teacher: bool = False,
        own_functions: tuple[OwnFunction, ...] = (),
        lock: Lock | None = None,
    ) -> None:
        self._lock = lock
        notebook = notebook or Notebook(None, repertoire_in(library))
        self.take_recorder = TakeRecorder(notebook, machine)
        self._gate = StartGate(machine)
        self._resources = Resources(
            self._gate, library, notebook, recordings, plans, player, has_teacher, own_functions
        )

    @property
    def stops(self) -> int:
        return self._gate.stops

    def ask_before_starts(self, hold_back: HoldBack) -> None:
        self._gate.hold_back = hold_back

    def carry_out(self, call: Command, stops: int | None = None, by_hand: bool = False) -> Outcome:
        """`stops` is their count when the call was made. After a later stop, it starts no music."""
        if isinstance(call, InterruptSession):
            self._gate.count_stop()
        self._gate.begin_call(
            lambda later: self.carry_out(call, later, by_hand), self.stops if stops is None else stops
        )
        function = function_of(call)
        try:
            if self._lock and not isinstance(call, InterruptSession):
                self._lock(call, by_hand)
            with self.take_recorder.caught_up() if function.uses_memory else nullcontext():
                return function.handler(call, replace(self._resources, by_hand=by_hand))
        except BadInput as refusal:
            return Outcome(False, str(refusal))

    def supply_take(self) -> Outcome:
        """Asks the player for the take that a routine has just begun."""
        try:
            return playing.supply_take(self._resources)
        except BadInput as refusal:
            return Outcome(False, str(refusal))
