"""A whole workshop in this process, on the virtual clock."""

import os
from pathlib import Path

from manager.dialogue.dialogue import Dialogue
from manager.functions.dispatch import Dispatcher
from manager.journal.writing import Journal, Line
from manager.script.director import Director
from manager.script.show import Show
from manager.simulated.slips import take_with
from manager.teachers.interface import Teacher
from manager.workshop.workshop import Teaching, Workshop
from music_machine.instruments.take import SILENCE
from music_machine.link import VirtualMachine
from music_machine.state import MachineState
from songs.library import Library


class VirtualWorkshop:
    def __init__(
        self,
        teacher: Teacher,
        learner: str,
        state: MachineState,
        library: Library,
        journal: Journal | None = None,
        song_chosen: bool = True,
    ) -> None:
        self.machine = VirtualMachine(state, SILENCE)
        self.lines: list[Line] = []
        self.journal = journal or Journal(Path(os.devnull))
        self.journal.watch(self.lines.append)
        lesson = Teaching(teacher, Dialogue(learner, state), song_chosen)
        self.workshop = Workshop(self.machine, Dispatcher(self.machine, library), self.journal, lesson)

    def __enter__(self) -> "VirtualWorkshop":
        return self

    def __exit__(self, *_: object) -> None:
        self.workshop.close()

    def run_to_last_cue(self, director: Director) -> list[Line]:
        """Returns the lines of the live teacher's turn. Any music that it starts has not begun to move."""
        director.take_charge(self.workshop, self.machine)
        self.workshop.desk.player = lambda state: take_with(director.plays or (), state)
        self.workshop.catch_up()
        while not director.is_live and self.machine.step():
            self.workshop.catch_up()
        handovers = (index for index, line in enumerate(self.lines) if line["event"] == "teacher")
        return self.lines[next(handovers, len(self.lines)) :]


def open_ended(
    show: Show, teacher: Teacher, library: Library, journal: Journal | None = None
) -> tuple[VirtualWorkshop, Director]:
    director = Director(show, teacher, pace=lambda _: 0.0, open_ended=True)
    return VirtualWorkshop(
        director, show.learner, show.beats[0].state, library, journal, show.song_chosen
    ), director
