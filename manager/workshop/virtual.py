"""A whole workshop in this process, on the virtual clock."""

import os
from pathlib import Path
from typing import Self

from manager.context.news import Surroundings
from manager.dialogue.speech_output import SpeechOutput
from manager.functions.resources import Player
from manager.journal.writing import Journal
from manager.journal_lines import Line
from manager.teachers.interface import Teacher
from manager.workshop.attendee import Attendee
from manager.workshop.inbox import Inbox
from manager.workshop.workshop import InputFilter, Teaching, Workshop
from music_machine.instruments.take import SILENCE, Take
from music_machine.link import VirtualMachine
from music_machine.state import MachineState
from songs.library import Library


class VirtualWorkshop:
    """A workshop that stores nothing and keeps its journal's lines, for authoring and the scorecard."""

    def __init__(
        self,
        teacher: Teacher,
        learner: str,
        state: MachineState,
        library: Library,
        journal: Journal | None = None,
        song_chosen: bool = True,
        *,
        take: Take = SILENCE,
        speech: SpeechOutput | None = None,
        input_filter: InputFilter | None = None,
        player: Player | None = None,
        every_report: bool = False,
    ) -> None:
        self.machine = VirtualMachine(state, take)
        self.lines: list[Line] = []
        self.journal = journal or Journal(Path(os.devnull))
        self.journal.watch(self.lines.append)
        self.workshop = Workshop(
            self.machine,
            Inbox(self.journal, self.machine.now_s),
            library,
            Attendee(learner),
            Teaching(teacher, song_chosen, surroundings=Surroundings(every_report=every_report)),
            speech=speech,
            input_filter=input_filter,
            player=player,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.workshop.close()
