"""The manager's shell: it feeds the dialogue, and does what the dialogue asks."""

import math
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from queue import Empty, SimpleQueue
from typing import Protocol

from learner.notebook import Notebook
from learner.recollection import Recollection
from manager.comfort.rule import ComfortRule
from manager.context.news import Arrived, ByHand, ComfortByHand, Heard
from manager.dialogue import actions
from manager.dialogue.actions import Action
from manager.dialogue.dialogue import Dialogue, Input
from manager.dialogue.speech_output import SpeechOutput, TextOnlySpeech
from manager.functions.dispatch import Dispatcher
from manager.journal import inputs as recorded
from manager.journal.writing import Journal
from manager.teachers.interface import Piece, Request, Teacher
from manager.workshop.call_queue import CallQueue
from manager.workshop.comfort_keeper import ComfortKeeper
from music_machine.commands import (
    AdjustComfort,
    Command,
    FreeFingers,
    InterruptSession,
    Outcome,
    PlayReference,
    StartSession,
)
from music_machine.events import Event, StateChanged
from music_machine.haptics.comfort import Comfort
from music_machine.link import MachineLink, VirtualMachine

MAX_TURN_CHARACTERS = 2000
_LONGEST_SLEEP_S = 0.25


@dataclass(frozen=True)
class Teaching:
    """Without one, the machine is run by hand alone."""

    teacher: Teacher
    dialogue: Dialogue
    song_chosen: bool
    known: Recollection | None = None


@dataclass(frozen=True)
class Wearer:
    notebook: Notebook
    """Their comfort is kept here, even in a show, of which nothing else is remembered."""
    has_gloves: bool = True
    calls_the_teacher: str = "Fipple"


class InputFilter(Protocol):
    """Stands at the dialogue's door during a scripted show."""

    def admit(self, item: Input) -> list[Input]: ...
    def prompt(self, now_s: float) -> list[Input]:
        """Asked whenever the dialogue has dealt with everything."""


@dataclass(frozen=True)
class _FromTeacher:
    """Numbered, because a reply that was cut off may go on arriving."""

    reply_number: int
    piece: Piece | actions.ReplyEnded


Job = Callable[[float], None]
"""Run on the workshop's thread, and given the time."""
Mail = Input | Event | Command | AdjustComfort | Job | _FromTeacher | None


class Workshop:
    """`say`, `post`, `do_by_hand`, `notice`, `record` and `stop` may be called from any thread.

    Its own thread takes every stop, so nothing slow runs on it.
    """

    def __init__(
        self,
        machine: MachineLink,
        desk: Dispatcher,
        journal: Journal,
        lesson: Teaching | None,
        learner: str = "",
        wearer: Wearer | None = None,
    ) -> None:
        self.mouth: SpeechOutput = TextOnlySpeech()
        self.usher: InputFilter | None = None
        self.desk = desk
        self._machine = machine
        self._journal = journal
        self._lesson = lesson
        self._inbox: SimpleQueue[Mail] = SimpleQueue()
        self._calls = CallQueue(desk, None if isinstance(machine, VirtualMachine) else self.post)
        self._wearer = wearer or Wearer(desk.memory.notebook)
        rule = ComfortRule(desk.titles, self._wearer.calls_the_teacher, self._wearer.has_gloves)
        self._comfort = ComfortKeeper(rule, machine, self._remember_comfort)
        self._reply_number = 0
        self._stopped = False
        recorded.warm_up()
        journal.begin(
            learner=lesson.dialogue.learner if lesson else learner,
            teacher=lesson and lesson.teacher.label,
            token_budget=lesson and lesson.dialogue.token_budget,
            state=recorded.state_to_json(machine.state),
        )
        self._inbox.put(StateChanged(0.0, machine.state))
        if lesson:
            self._inbox.put(Arrived(lesson.song_chosen, lesson.known))
        for notebook in (desk.memory.notebook, self._wearer.notebook):
            notebook.tell = lambda text: self.post(lambda _: self.notice(text))
        machine.listen(self._inbox.put)

    @property
    def teacher_busy(self) -> bool:
        return self._lesson is not None and not self._lesson.dialogue.waiting

    @property
    def listening(self) -> bool:
        return self._lesson is not None and self._lesson.dialogue.listening

    def say(self, text: str) -> None:
        text = " ".join("".join(c if c.isprintable() else " " for c in text).split())
        if len(text) > MAX_TURN_CHARACTERS:
            self.notice(f"That is over {MAX_TURN_CHARACTERS:,} characters. Say it in shorter pieces.")
        elif text:
            self._inbox.put(Heard(text))

    def post(self, item: Input | Job) -> None:
        self._inbox.put(item)

    def notice(self, text: str) -> None:
        self.record("notice", text=text)

    def record(self, event: str, /, **fields: object) -> None:
        self._journal.write(self._machine.now_s(), event, fields)

    def do_by_hand(self, command: Command | AdjustComfort) -> None:
        self._inbox.put(command)

    def stop(self) -> None:
        self._inbox.put(None)

    def run(self, until: Callable[[], bool] = lambda: False) -> None:
        while not (self._stopped or until()):
            self._turn_over()

    def run_script(self, lines: Iterable[str]) -> None:
        """Hand over each line once the teacher waits and nothing is playing."""
        self.settle()
        for line in lines:
            self.say(line)
            self.settle()
            if self._stopped:
                return

    def catch_up(self) -> None:
        """Deal with all that has arrived, and wait for nothing."""
        while not self._inbox.empty():
            self._turn_over()

    def settle(self) -> None:
        """Run until the teacher waits and nothing is playing."""
        machine = self._machine
        while not self._stopped:
            if not self._inbox.empty() or self.teacher_busy or self._calls.busy:
                self._turn_over()
            elif isinstance(machine, VirtualMachine):
                if not machine.step():
                    return
            elif machine.state.activity != "idle":
                self._turn_over()
            else:
                # The events of an ending may be just behind the state that shows it.
                machine.perform(InterruptSession())
                self.catch_up()
                if not self.teacher_busy and machine.state.activity == "idle":
                    return

    def close(self) -> None:
        """Stop the music, free the fingers, and journal what is left."""
        self._calls.close()
        self._machine.close()
        while not self._inbox.empty():
            if isinstance(item := self._inbox.get(), Event):
                self._journal.write_event(item)
        self.desk.memory.notebook.tell = self._wearer.notebook.tell = self.notice
        self.desk.memory.scribe.close()
        self._journal.close()

    def _turn_over(self) -> None:
        inputs: list[Input] = []
        for item in self._collect():
            if item is None:
                self._stopped = True
            elif isinstance(item, Command):
                self._by_hand(item)
            elif isinstance(item, AdjustComfort):
                self._adjust_by_hand(item)
            elif isinstance(item, _FromTeacher):
                inputs += [item.piece] * (item.reply_number == self._reply_number)
            elif callable(item):
                item(self._machine.now_s())
            else:
                if isinstance(item, Event):
                    self._journal.write_event(item)
                if isinstance(item, Input):
                    inputs += self.usher.admit(item) if self.usher else [item]
        while True:
            if self._lesson:
                self._converse(inputs, self._lesson)
            inputs = [*self.mouth.advance(now_s := self._machine.now_s())]
            if self.usher and not (inputs or self._calls.busy) and self._inbox.empty():
                inputs = self.usher.prompt(now_s)
            if not inputs:
                return

    def _converse(self, inputs: list[Input], lesson: Teaching) -> None:
        if self._calls.busy and any(isinstance(item, Heard | actions.Draft) for item in inputs):
            # The dialogue knows nothing of a start by hand that is still on its way.
            self.desk.carry_out(InterruptSession())
        asked = lesson.dialogue.question_was_heard
        inputs = [heeded for item in inputs for heeded in self._comfort.heed(item, asked)]
        now_s = self._machine.now_s()
        if not inputs and now_s < lesson.dialogue.deadline_s:
            return
        given = [
            recorded.FROM_MACHINE if isinstance(item, recorded.HeededEvent) else recorded.to_json(item)
            for item in inputs
        ]
        self._journal.write(now_s, "manager_input", {"inputs": given, "at_s": now_s})
        for action in lesson.dialogue.handle(inputs, now_s):
            self._do(action, lesson.teacher, now_s)

    def _collect(self) -> list[Mail]:
        wake_s = min(self.mouth.deadline_s, self._lesson.dialogue.deadline_s if self._lesson else math.inf)
        items = []
        with suppress(Empty):
            items.append(
                self._inbox.get(timeout=min(max(0.0, wake_s - self._machine.now_s()), _LONGEST_SLEEP_S))
            )
            while True:
                items.append(self._inbox.get_nowait())
        return items

    def _do(self, action: Action, teacher: Teacher, now_s: float) -> None:
        match action:
            case actions.Record(event=event, fields=fields):
                self._journal.write(now_s, event, fields)
            case actions.Say(text=text):
                self.mouth.say(text, now_s)
            case actions.HoldSpeech(held=held):
                self.mouth.hold(held, now_s)
            case actions.CutOff():
                self._reply_number += 1
                self.mouth.cut_off(now_s)
            case actions.FreeGloves(free=free):
                self._machine.perform(FreeFingers(free))
            case actions.Run(command=command):
                self._calls.submit(command, lambda outcome: self._inbox.put(actions.CallFinished(outcome)))
            case actions.StopMusic():
                self.desk.carry_out(InterruptSession())
                self._inbox.put(actions.MusicStopped())
            case actions.Ask(request=request) if isinstance(self._machine, VirtualMachine):
                self._consult(teacher, request, self._reply_number)
            case actions.Ask(request=request):
                arguments = (teacher, request, self._reply_number)
                threading.Thread(target=self._consult, args=arguments, daemon=True).start()
            # On the virtual clock nobody waits, so a guess could only waste a request.
            case actions.Anticipate(request=request) if not isinstance(self._machine, VirtualMachine):
                teacher.anticipate(request)

    def _consult(self, teacher: Teacher, request: Request, reply_number: int) -> None:
        try:
            for piece in teacher.reply(request):
                if reply_number != self._reply_number:
                    return
                self._inbox.put(_FromTeacher(reply_number, piece))
        finally:
            self._inbox.put(_FromTeacher(reply_number, actions.ReplyEnded()))

    def _by_hand(self, command: Command) -> None:
        idle = self._machine.state.activity == "idle"
        self._calls.submit(command, partial(self._report_by_hand, command, idle and not self._calls.busy))

    def _report_by_hand(self, command: Command, idle: bool, outcome: Outcome) -> None:
        fields = {"name": type(command).__name__, "arguments": command.model_dump(mode="json")}
        self.record("by_hand", **fields, ok=outcome.ok, result=outcome.text)
        self_evident = isinstance(command, StartSession | PlayReference) or (
            isinstance(command, InterruptSession) and idle and not self.teacher_busy
        )
        if not outcome.ok:
            self.notice(outcome.text)
        elif not self_evident:
            self._inbox.put(ByHand(command, outcome.text))

    def _adjust_by_hand(self, change: AdjustComfort) -> None:
        outcome = self._comfort.perform(change)
        self.notice(outcome.text)
        if outcome.ok:
            self._inbox.put(ComfortByHand(outcome.text))

    def _remember_comfort(self, before: Comfort, after: Comfort) -> None:
        if self._wearer.notebook.in_use:
            self.desk.memory.scribe.in_turn(partial(self._wearer.notebook.keep_comfort, before, after))
