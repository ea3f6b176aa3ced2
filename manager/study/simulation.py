"""Pilots a protocol: simulated participants go through real workshops, on the virtual clock."""

import os
from collections.abc import Mapping
from datetime import datetime, timedelta
from pathlib import Path

from manager.context.news import Surroundings
from manager.journal.writing import Journal
from manager.journal_lines import Line
from manager.simulated.participants import SimulatedParticipant
from manager.study.checking import Study
from manager.study.conductor import Conductor
from manager.study.record import Enrolment, Record, local_time
from manager.study.schedule import Task, next_task
from manager.study.teacher import StudyTeacher
from manager.workshop.attendee import Attendee
from manager.workshop.inbox import Inbox
from manager.workshop.workshop import Teaching, Workshop
from music_machine.commands import PlayReference, StartSession
from music_machine.events import Event
from music_machine.instruments.take import SILENCE, Take
from music_machine.link import VirtualMachine
from music_machine.state import MachineState
from songs.library import Library

ID_PREFIX = "SIM"
_IN_WORDS = "(a simulated answer)"


class _NoJournal(Journal):
    def __init__(self) -> None:
        super().__init__(Path(os.devnull))

    def write(self, at_s: float, line: Line) -> None:
        pass

    def write_event(self, event: Event) -> None:
        pass


def simulate(study: Study, library: Library, slot: int, seed: int, effects: Mapping[str, float]) -> Record:
    """One participant. `effects` raise the accuracy after training in a condition."""
    began, name = local_time(), f"{ID_PREFIX}{slot + 1:02}"
    record = Record(Enrolment(at=began, participant=name, slot=slot, simulated=True, consent=""))
    person = SimulatedParticipant(f"{seed} {slot}")
    while task := next_task(study.protocol, record):
        day = began + timedelta(task.phase.after_days or 0)
        _sit(study, library, record, task, day, person, effects.get(task.part.condition, 0.0))
    return record


def _sit(
    study: Study,
    library: Library,
    record: Record,
    first: Task,
    day: datetime,
    person: SimulatedParticipant,
    effect: float,
) -> None:
    conductor = Conductor(study, record, first, lambda: day)

    def play(state: MachineState) -> Take:
        phase = conductor.latest.phase
        advantage = effect if phase.kind in ("post_test", "retention") else 0.0
        return person.play(state, first.part.order, phase.after_days or 0, advantage)

    machine = VirtualMachine(conductor.planned, SILENCE)
    inbox = Inbox(_NoJournal(), machine.now_s)
    teacher = StudyTeacher(conductor, library)
    teaching = Teaching(teacher, surroundings=Surroundings("none", "recording"), lock=conductor.lock)
    attendee = Attendee(record.enrolment.participant)
    workshop = Workshop(machine, inbox, library, attendee, teaching, input_filter=conductor, player=play)
    try:
        workshop.settle()
        while task := conductor.task:
            if question := task.question:
                conductor.answer(task, str(person.rate(*question.scale)) if question.scale else _IN_WORDS)
            else:
                inbox.do_by_hand(PlayReference() if task.may_listen and not task.listens else StartSession())
            workshop.catch_up()
            while machine.step():
                pass
            workshop.settle()
            if conductor.task == task:
                raise RuntimeError(f"The simulation is stuck in {task.place}")
    finally:
        workshop.close()
