"""The manager's shell: it feeds the dialogue, and does what the dialogue asks."""

import math
import sys
import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Protocol

import prompts
from learner.notebook import Notebook
from learner.paths import repertoire_in
from manager.comfort.rule import ComfortRule
from manager.context.news import Arrived, Aside, Attached, ByHand, ComfortByHand, Heard, Surroundings
from manager.dialogue import actions
from manager.dialogue.actions import Action
from manager.dialogue.dialogue import Dialogue, Input
from manager.dialogue.speech_output import SpeechOutput, TextOnlySpeech
from manager.functions.dispatch import Dispatcher, Lock
from manager.functions.own import OwnFunction
from manager.functions.resources import Player
from manager.journal import inputs as recorded
from manager.journal_lines import ByHandLine, ManagerInputLine
from manager.language import encoder
from manager.teachers.history import DEFAULT_TOKEN_BUDGET
from manager.teachers.interface import NoteWriter, Request, Teacher
from manager.workshop.attendee import Attendee
from manager.workshop.call_queue import CallQueue
from manager.workshop.closing_note import write_closing_note
from manager.workshop.comfort_keeper import ComfortKeeper
from manager.workshop.consent_keeper import ConsentKeeper, Room
from manager.workshop.inbox import FromTeacher, Inbox, Mail
from music_machine.commands import (
    AdjustComfort,
    Command,
    FreeFingers,
    InterruptSession,
    Outcome,
    PlayReference,
    StartSession,
)
from music_machine.events import Event, PracticeStarted, StateChanged
from music_machine.haptics.comfort import Comfort
from music_machine.link import MachineLink
from songs.library import Library

if TYPE_CHECKING:
    from learner.store.learner import Learner

_LONGEST_SLEEP_S = 0.25


@dataclass(frozen=True)
class Teaching:
    """Who teaches, and what the learner has chosen already. Without it, the machine is run by hand alone."""

    teacher: Teacher
    song_chosen: bool = True
    instrument_chosen: bool = True
    token_budget: int = DEFAULT_TOKEN_BUDGET
    called: str = "Fipple"
    surroundings: Surroundings = field(default_factory=Surroundings)
    """The workshop adds what it knows itself."""
    own_functions: tuple[OwnFunction, ...] = ()
    lock: Lock | None = None


class InputFilter(Protocol):
    """Decides what reaches the dialogue, as a scripted show must."""

    def begin(self, workshop: "Workshop") -> None: ...
    def admit(self, item: Input) -> list[Input]: ...
    def prompt(self, now_s: float) -> list[Input]:
        """Asked whenever the dialogue has dealt with everything."""


class Workshop:
    """One learner's time with the machine. The stage, the studio, MCP, the API and shows all build this.

    Its own thread takes every stop, so nothing slow runs on it. Other threads use its `inbox`.
    """

    def __init__(
        self,
        machine: MachineLink,
        inbox: Inbox,
        library: Library,
        attendee: Attendee,
        teaching: Teaching | None = None,
        *,
        speech: SpeechOutput | None = None,
        input_filter: InputFilter | None = None,
        player: Player | None = None,
        assisted: bool = False,
        hears: Callable[[], bool] = lambda: False,
    ) -> None:
        """If it is `assisted`, somebody outside teaches by hand, as over MCP.

        `hears` tells whether speech is being listened to.
        """
        self.machine, self.inbox, self.input_filter = machine, inbox, input_filter
        self._journal, self._teaching, self.speech = inbox.journal, teaching, speech or TextOnlySpeech()
        self._dialogue = Dialogue(attendee.name, machine.state, teaching.token_budget) if teaching else None
        self.notebook = _notebook_for(attendee.on_record, library, inbox)
        self._comfort_notebook = (
            self.notebook if attendee.remembered else _notebook_for(attendee.stored, library, inbox)
        )
        self.dispatcher = Dispatcher(
            machine,
            library,
            self.notebook,
            attendee.recordings,
            attendee.plans,
            player,
            assisted or teaching is not None,
            teaching.own_functions if teaching else (),
            teaching.lock if teaching else None,
        )
        if machine.real_time and teaching:
            encoder.shared.load_in_background()
        self._calls = CallQueue(self.dispatcher, inbox.post if machine.real_time else None)
        called = teaching.called if teaching else Teaching.called
        rule = ComfortRule(lambda: library.titles, called, attendee.has_gloves)
        self._comfort = ComfortKeeper(rule, machine, self._remember_comfort)
        self.consent = ConsentKeeper(
            machine,
            inbox,
            self.dispatcher,
            self._calls,
            self._comfort,
            Room(not teaching or teaching.surroundings.screen != "none", called, hears),
            attendee.is_accustomed,
        )
        self._reply_number = 0
        self._stopped = False
        self._has_player = player is not None
        self._attached = Attached("none", sensor_flute=False)
        self._open(attendee)

    def _open(self, attendee: Attendee) -> None:
        state, teaching = self.machine.state, self._teaching
        recorded.warm_up()
        self._journal.begin(
            learner=attendee.name,
            teacher=teaching.teacher.label if teaching else None,
            token_budget=teaching.token_budget if teaching else None,
            state=recorded.state_to_json(state),
            own_prompts=prompts.replacements(),
        )
        self.inbox.post(StateChanged(0.0, state))
        if teaching:
            instrument = state.instrument if teaching.song_chosen or teaching.instrument_chosen else None
            known = self.notebook.recollect(instrument) if self.notebook.in_use else None
            surroundings = replace(
                teaching.surroundings,
                has_recordings=bool(attendee.recordings and attendee.recordings.listed(1)),
                writes_files=attendee.plans is not None,
                own_functions=tuple(function.schema for function in teaching.own_functions),
            )
            self.inbox.post(Arrived(teaching.song_chosen, known, surroundings))
        self.machine.listen(self.inbox.post)
        if self.input_filter:
            self.input_filter.begin(self)

    @property
    def teacher_busy(self) -> bool:
        return self._dialogue is not None and not self._dialogue.waiting

    @property
    def asks_about_gloves(self) -> bool:
        """The manager's own question about them is the last thing that the learner has heard."""
        return self._dialogue is not None and self._dialogue.question_was_heard

    @property
    def listening(self) -> bool:
        return self._dialogue is not None and self._dialogue.listening

    def run(self, until: Callable[[], bool] = lambda: False) -> None:
        while not (self._stopped or until()):
            self._turn_over()

    def run_script(self, lines: Iterable[str]) -> None:
        """Hand over each line once the teacher waits and nothing is playing."""
        self.settle()
        for line in lines:
            self.inbox.say(line)
            self.settle()
            if self._stopped:
                return

    def catch_up(self) -> None:
        """Deal with all that has arrived, and wait for nothing."""
        while not self.inbox.empty:
            self._turn_over()

    def settle(self) -> None:
        """Run until the teacher waits and nothing is playing."""
        machine = self.machine
        while not self._stopped:
            if not self.inbox.empty or self.teacher_busy or self._calls.busy:
                self._turn_over()
            elif not machine.real_time:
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
        self.machine.close()
        for item in self.inbox.close():
            if isinstance(item, Event):
                self._journal.write_event(item)
        try:
            # Whoever pressed Ctrl-C is not kept waiting.
            if sys.exception() is None:
                self._have_the_note_written()
        finally:
            self.dispatcher.take_recorder.close()
            self._journal.close()

    def _have_the_note_written(self) -> None:
        teacher = self._teaching and self._teaching.teacher
        if self._dialogue and isinstance(teacher, NoteWriter) and not self.notebook.of_a_guest:
            with self.dispatcher.take_recorder.caught_up():
                if self.notebook.has_takes:
                    self.inbox.record(
                        write_closing_note(teacher, self._dialogue.closing_request(), self.notebook)
                    )

    def _turn_over(self) -> None:
        self._look_at_the_boards()
        inputs: list[Input] = []
        for item in self._collect():
            if item is None:
                self._stopped = True
            elif isinstance(item, Command):
                self._by_hand(item)
            elif isinstance(item, AdjustComfort):
                self._adjust_by_hand(item)
            elif isinstance(item, FromTeacher):
                if item.reply_number == self._reply_number:
                    inputs.append(item.piece)
            elif callable(item):
                item(self.machine.now_s())
            else:
                if isinstance(item, Event):
                    self._journal.write_event(item)
                    self.consent.note_event(item)
                if isinstance(item, PracticeStarted) and self._has_player and self.machine.state.routine:
                    self._calls.run(self.dispatcher.supply_take, self._report_a_refusal)
                if isinstance(item, Input):
                    inputs += self._admit(item)
        while True:
            for heard in inputs:
                if isinstance(heard, Heard):
                    self.consent.note_words(heard)
            inputs += self._asides()
            if self._dialogue and self._teaching:
                self._converse(inputs, self._dialogue, self._teaching.teacher)
            inputs = [*self.speech.advance(now_s := self.machine.now_s())]
            if not inputs:
                self.consent.go_on(is_quiet=not (self.teacher_busy or self.listening))
                inputs = [*self._asides()]
            is_free = not (inputs or self._calls.busy or self.consent.holds_the_lesson)
            if self.input_filter and is_free and self.inbox.empty:
                inputs = self.input_filter.prompt(now_s)
            if not inputs:
                return

    def _admit(self, item: Input) -> list[Input]:
        asked = self._dialogue is not None and self._dialogue.question_was_heard
        if (instead := self.consent.intercept(item, asked)) is not None:
            return instead
        return self.input_filter.admit(item) if self.input_filter else [item]

    def _asides(self) -> list[Aside]:
        """With no dialogue to speak them, they are shown."""
        asides = self.consent.take_asides()
        if self._dialogue:
            return asides
        for aside in asides:
            if aside.statement:
                self.inbox.notice(f"{aside.statement} {aside.question}".strip())
        return []

    def _look_at_the_boards(self) -> None:
        rig = self.machine.rig
        if self._dialogue and (attached := Attached(rig.gloves, rig.flute)) != self._attached:
            self._attached = attached
            self.inbox.post(attached)

    def _report_a_refusal(self, outcome: Outcome) -> None:
        if not outcome.ok:
            self.inbox.notice(outcome.text)

    def _converse(self, inputs: list[Input], dialogue: Dialogue, teacher: Teacher) -> None:
        if self._calls.busy and any(isinstance(item, Heard | actions.Draft) for item in inputs):
            # The dialogue knows nothing of a start by hand that is still on its way.
            self.dispatcher.carry_out(InterruptSession())
        asked = dialogue.question_was_heard
        inputs = [heeded for item in inputs for heeded in self._comfort.heed(item, asked)]
        now_s = self.machine.now_s()
        if not inputs and now_s < dialogue.deadline_s:
            return
        given = [
            recorded.FROM_MACHINE if isinstance(item, recorded.HeededEvent) else recorded.to_json(item)
            for item in inputs
        ]
        self._journal.write(now_s, ManagerInputLine(given, now_s))
        for action in dialogue.handle(inputs, now_s):
            self._do(action, teacher, now_s)

    def _collect(self) -> list[Mail]:
        wake_s = min(self.speech.deadline_s, self._dialogue.deadline_s if self._dialogue else math.inf)
        return self.inbox.collect(min(max(0.0, wake_s - self.machine.now_s()), _LONGEST_SLEEP_S))

    def _do(self, action: Action, teacher: Teacher, now_s: float) -> None:
        match action:
            case actions.Record(line=line):
                self._journal.write(now_s, line)
            case actions.Say(text=text):
                self.speech.say(text, now_s)
            case actions.HoldSpeech(held=held):
                self.speech.hold(held, now_s)
            case actions.CutOff():
                self._reply_number += 1
                self.speech.cut_off(now_s)
            case actions.FreeGloves(free=free):
                self.machine.perform(FreeFingers(free))
            case actions.Run(command=command):
                self._calls.submit(command, lambda outcome: self.inbox.post(actions.CallFinished(outcome)))
            case actions.StopMusic():
                self.dispatcher.carry_out(InterruptSession())
                self.inbox.post(actions.MusicStopped())
            case actions.Ask(request=request) if not self.machine.real_time:
                self._consult(teacher, request, self._reply_number)
            case actions.Ask(request=request):
                arguments = (teacher, request, self._reply_number)
                threading.Thread(target=self._consult, args=arguments, daemon=True).start()
            # On the virtual clock nobody waits, so a guess could only waste a request.
            case actions.Anticipate(request=request) if self.machine.real_time:
                teacher.anticipate(request)

    def _consult(self, teacher: Teacher, request: Request, reply_number: int) -> None:
        try:
            for piece in teacher.reply(request):
                if reply_number != self._reply_number:
                    return
                self.inbox.post(FromTeacher(reply_number, piece))
        finally:
            self.inbox.post(FromTeacher(reply_number, actions.ReplyEnded()))

    def _by_hand(self, command: Command) -> None:
        idle = self.machine.state.activity == "idle"
        report = partial(self._report_by_hand, command, idle and not self._calls.busy)
        self._calls.submit(command, report, by_hand=True)

    def _report_by_hand(self, command: Command, idle: bool, outcome: Outcome) -> None:
        name, arguments = type(command).__name__, command.model_dump(mode="json", exclude_none=True)
        explanation = outcome.explanation if outcome.ok else ""
        self.inbox.record(ByHandLine(name, arguments, outcome.ok, outcome.text, explanation))
        self_evident = command in (StartSession(), PlayReference()) or (
            isinstance(command, InterruptSession) and idle and not self.teacher_busy
        )
        if not outcome.ok:
            self.inbox.notice(outcome.text)
        elif not self_evident:
            self.inbox.post(ByHand(command, outcome.text))

    def _adjust_by_hand(self, change: AdjustComfort) -> None:
        outcome = self._comfort.perform(change)
        self.inbox.notice(outcome.text)
        if outcome.ok:
            self.inbox.post(ComfortByHand(outcome.text))

    def _remember_comfort(self, before: Comfort, after: Comfort) -> None:
        if self._comfort_notebook.in_use:
            self.dispatcher.take_recorder.in_turn(partial(self._comfort_notebook.keep_comfort, before, after))


def _notebook_for(learner: "Learner | None", library: Library, inbox: Inbox) -> Notebook:
    journal = str(inbox.journal.path.resolve())
    return Notebook(learner, repertoire_in(library), tell=inbox.notice_in_turn, journal=journal)
