"""What the functions' handlers work with."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from learner.notebook import Notebook
from manager.functions.recordings import Recordings
from manager.functions.start_gate import StartGate
from music_machine.commands import MachineCommand, Outcome
from music_machine.instruments.take import Take
from music_machine.state import MachineState
from songs.errors import BadInput
from songs.library import Library

Player = Callable[[MachineState], Take | None]
"""Stands in for the learner: it gives a take for each session, or None to leave things be."""


@dataclass(frozen=True)
class Resources:
    """They are one learner's, so no function takes a name."""

    machine: StartGate
    library: Library
    notebook: Notebook
    recordings: Recordings | None
    plans: Path | None
    player: Player | None

    @property
    def state(self) -> MachineState:
        return self.machine.state

    def insist_on(self, command: MachineCommand) -> Outcome:
        if not (outcome := self.machine.perform(command)).ok:
            raise BadInput(outcome.text)
        return outcome
