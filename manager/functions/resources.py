"""What the functions' handlers work with."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from learner import places
from learner.notebook import Notebook
from manager.functions.own import OwnFunction
from manager.functions.recordings import Recordings
from manager.functions.start_gate import StartGate
from music_machine.commands import MachineCommand, OpenSong, Outcome
from music_machine.instruments.take import Take
from music_machine.state import Instrument, MachineState, arranged_for
from songs.errors import BadInput
from songs.library import Library
from songs.score import WHOLE_BARS, Score

Player = Callable[[MachineState], Take]
"""Stands in for the learner: it gives a take for each session."""


@dataclass(frozen=True)
class Resources:
    """They are one learner's, so no function takes a name."""

    machine: StartGate
    library: Library
    notebook: Notebook
    recordings: Recordings | None
    plans: Path | None
    player: Player | None
    has_teacher: bool = False
    own_functions: tuple[OwnFunction, ...] = ()
    by_hand: bool = False

    @property
    def state(self) -> MachineState:
        return self.machine.state

    def insist_on(self, command: MachineCommand) -> Outcome:
        if not (outcome := self.machine.perform(command)).ok:
            raise BadInput(outcome.text)
        return outcome

    def mark_the_way_back(self, before: MachineState) -> None:
        """An exercise that is taken up again from its song leads back to any bars that were chosen there."""
        if before.segment == before.song.whole and before.trim == WHOLE_BARS:
            return
        song = self.state.song
        way_back = places.way_back_from(song.piece, self.notebook.learner) if song.exercise_by else None
        if way_back and way_back.piece == before.song.piece:
            places.keep_way_back(song.title, song.piece, way_back.is_song, before, self.notebook.learner)

    def open(self, song: Score, instrument: Instrument | None = None) -> None:
        """The library must have it."""
        state = self.state
        instrument = instrument or state.instrument
        acoustic = state.acoustic and instrument == state.instrument
        self.insist_on(OpenSong(arranged_for(instrument, song), instrument, state.keyboard, acoustic))
