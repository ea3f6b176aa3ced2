"""One visit of a participant's, on the stage or at the terminal."""

import threading
from contextlib import ExitStack
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from typing import TYPE_CHECKING

import prompts
from fipple import terminal
from fipple.home.consent import server_for
from fipple.settings.model import token_budget
from fipple.study.folder import StudyFolder
from fipple.study.withdrawal import withdraw
from fipple.workshop.local import LocalWorkshop, Options, open_local
from fipple.workshop.printing import Transcript
from manager.study import wording
from manager.study.checking import Study
from manager.study.conductor import Conductor
from manager.study.record import Answer, Cause, Deviation, DeviationKind, Listened, Played, Record, local_time
from manager.study.schedule import Task, due_on, next_task
from manager.study.teacher import StudyTeacher
from manager.workshop.attendee import Attendee
from manager.workshop.workshop import Teaching
from songs.errors import BadInput
from songs.library import Library

if TYPE_CHECKING:
    from fipple.study.scene import Ending

_AGREE, _DECLINE = "I agree to take part", "I do not agree"
_YES = ("y", "yes")


@dataclass(frozen=True)
class Visit:
    study: Study
    text: str
    library: Library
    participant: str
    options: Options
    early: bool

    def run(self) -> None:
        folder, protocol = StudyFolder(self.study.protocol.name), self.study.protocol
        folder.require_unchanged(self.study)
        if protocol.needs_a_model and not server_for(None):
            raise BadInput("A condition's teacher is gpt. Set OPENAI_API_KEY or OPENAI_BASE_URL.")
        with folder.reserved_for(self.participant), ExitStack() as leaving:
            if not self.options.headless:
                from fipple.stage.display import close_display

                leaving.callback(close_display)
            known = folder.record_of(self.participant)
            if not (record := known or self._enrol(folder)):
                terminal.say(f"{self.participant} has not agreed, so nothing was kept.")
                return
            with folder.adding_to(record):
                ending = self._go_through(folder, record, resumes=known is not None)
            if ending == "withdraw":
                for line in withdraw(folder, self.participant):
                    terminal.say(line)
                self._tell("You have withdrawn, and your data is deleted.")
            elif ending == "break":
                terminal.say(f"{self.participant} has stopped for now. The same command goes on from here.")
            else:
                task = next_task(protocol, record)
                self._tell(wording.farewell(due_on(task, protocol, record) if task else None))

    def _enrol(self, folder: StudyFolder) -> Record | None:
        folder.require_new(self.participant)
        protocol = self.study.protocol
        consent = wording.consent_for(protocol)
        if self.options.headless:
            for line in consent.splitlines():
                terminal.say(line)
            agrees = terminal.ask("Do you agree to take part? Type yes or no:") in _YES
        else:
            from fipple.study.cards import choose

            agrees = choose("Before you take part", consent, (_AGREE, _DECLINE)) == _AGREE
        return folder.enrol(self.participant, self.study, self.text, consent) if agrees else None

    def _go_through(self, folder: StudyFolder, record: Record, resumes: bool) -> "Ending":
        protocol = self.study.protocol
        if not (task := next_task(protocol, record)):
            return "next"
        begun = _has_begun(task, record, self.study)
        if (due := due_on(task, protocol, record)) and date.today() < due and not begun:
            if not self.early:
                terminal.remark(f"{task.phase.name} is due on {due}. To test it sooner, add --early.")
                return "next"
            _note(record, task, "early", "researcher", f"It was due on {due}.")
        if resumes and begun:
            _note(record, task, "resumed", "researcher", "The visit had been broken off.")
        visit = task.phase.after_days
        ending: Ending = "next"
        while task and task.phase.after_days == visit and ending == "next":
            ending = self._sit(folder, record, task)
            task = next_task(protocol, record)
        is_over = not task or task.phase.after_days != visit
        return "next" if is_over and ending == "break" else ending

    def _sit(self, folder: StudyFolder, record: Record, task: Task) -> "Ending":
        conductor = Conductor(self.study, record, task)
        options = replace(self.options, journal=folder.new_journal(self.participant))
        if not options.headless:
            from fipple.study.scene import StudyScene

            options = replace(options, scene=partial(StudyScene, conductor), learners=())
        server = server_for("gpt") if conductor.condition.teacher == "gpt" else None
        teacher = StudyTeacher(conductor, self.library, server)
        teaching = Teaching(teacher, token_budget=token_budget(), lock=conductor.lock)
        attendee = Attendee(folder.wearer(self.participant), has_worn_gloves=record.has_worn_gloves)
        with (
            prompts.replaced_by(conductor.condition.prompts),
            open_local(
                options, conductor.planned, self.library, attendee, teaching, input_filter=conductor
            ) as room,
        ):
            room.journal.watch(Transcript(self.participant).show)
            if room.stage:
                threading.Thread(target=teacher.warm_up, daemon=True, name="warm up").start()
                room.show()
                assert isinstance(room.stage, StudyScene)
                ending = room.stage.ending
            else:
                ending = _at_the_terminal(room, conductor)
        if conductor.failure:
            raise conductor.failure
        return ending

    def _tell(self, words: str) -> None:
        terminal.say(words)
        if not self.options.headless:
            from fipple.study.cards import choose

            choose("Thank you", words, ("Close",))


def _at_the_terminal(room: LocalWorkshop, conductor: Conductor) -> "Ending":
    room.workshop.settle()
    while task := conductor.task:
        prompt = f"{wording.progress_of(task)}. Type start{' or listen' if task.may_listen else ''}:"
        if task.question or room.workshop.asks_about_gloves:
            prompt = "Your answer:" if task.question else "Your answer, or start:"
        if (line := terminal.ask(prompt, keep_case=True)) is None:
            return "break"
        if line.casefold() != "withdraw":
            room.workshop.run_script([line])
        elif terminal.ask("Withdraw, and delete all your data? Type yes:") in _YES:
            return "withdraw"
    return "next"


def _has_begun(task: Task, record: Record, study: Study) -> bool:
    """The visit that this task is of."""
    phases = {phase.name for phase in study.protocol.phases if phase.after_days == task.phase.after_days}
    done = (entry for entry in record.entries if isinstance(entry, Played | Listened | Answer))
    return not task.phase.after_days or any(entry.phase in phases for entry in done)


def _note(record: Record, task: Task, kind: DeviationKind, by: Cause, detail: str) -> None:
    order, phase = task.place
    record.add(Deviation(at=local_time(), order=order, phase=phase, kind=kind, by=by, detail=detail))
