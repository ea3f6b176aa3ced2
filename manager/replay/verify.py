"""Runs a journal's inputs through a new machine and a new manager, and compares every result."""

import json
import math
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import takewhile

import prompts
from manager.dialogue import actions
from manager.dialogue.dialogue import Dialogue, Input
from manager.functions.catalogue import function_of
from manager.journal import inputs
from manager.journal.machine_lines import line_of
from manager.journal.reading import RecordedJournal, understanding
from manager.journal_lines import (
    CallLine,
    DraftLine,
    GuideLine,
    HeaderLine,
    HeardLine,
    InputLine,
    Line,
    MachineInputLine,
    MachineLostLine,
    MachineStartedLine,
    ManagerInputLine,
    NoteLine,
    OrchestraLine,
    PartnerLine,
    PlayheadLine,
    PointedLine,
    PracticeEndedLine,
    PracticeStartedLine,
    ProgressLine,
    ReferenceEndedLine,
    ReferenceStartedLine,
    RestLine,
    RoutineEndedLine,
    RoutineLine,
    Row,
    SettingsLine,
    SpeechLine,
    TeacherLine,
    ThoughtLine,
    ToldLine,
    UsageLine,
    VoiceBeganLine,
    VoiceDismissedLine,
    from_json,
    kind_of,
)
from music_machine import events
from music_machine.commands import MachineCommand, Outcome
from music_machine.events import Event
from music_machine.instruments.messages import NoteOff, NoteOn, Sustain
from music_machine.machine import Machine
from prompts.checking import faults_in

_MACHINE_RESULTS = (
    NoteLine,
    RestLine,
    GuideLine,
    InputLine,
    PlayheadLine,
    PointedLine,
    ProgressLine,
    SettingsLine,
    PartnerLine,
    OrchestraLine,
    PracticeStartedLine,
    PracticeEndedLine,
    ReferenceStartedLine,
    ReferenceEndedLine,
    RoutineLine,
    RoutineEndedLine,
)
_MANAGER_RESULTS = (
    HeardLine,
    SpeechLine,
    ThoughtLine,
    ToldLine,
    CallLine,
    UsageLine,
    TeacherLine,
    DraftLine,
    VoiceBeganLine,
    VoiceDismissedLine,
)
_INPUTS = (HeaderLine, MachineStartedLine, MachineLostLine, MachineInputLine, ManagerInputLine)
_LONGEST_QUOTE, _LEAD_IN = 160, 30


@dataclass(frozen=True)
class Difference:
    line: int
    t: float
    text: str


@dataclass(frozen=True)
class Comparison:
    results: int
    differences: list[Difference]
    """Once a line is missing or too many, the rest cannot be lined up, and the list ends."""
    other_rules: bool = False
    """The journal was written under other rules of judging."""


class _OutOfStep(Exception):
    pass


def verify(recording: RecordedJournal, emit: Callable[[Row], None] = lambda _: None) -> Comparison:
    """`emit` gets the journal that the second run writes. Results are compared as JSON, so any edit shows."""
    own = recording.header.own_prompts
    # An earlier release's may have sections that are gone.
    usable = {name: text for name, text in own.items() if not any(faults_in(name, text))}
    with prompts.replaced_by(usable):
        return _compare(recording, emit)


def _compare(recording: RecordedJournal, emit: Callable[[Row], None]) -> Comparison:
    rerun = _Rerun(recording)
    differences = []
    for number, row in recording.rows:
        with understanding(number):
            try:
                again = rerun.follow(row)
            except _OutOfStep as problem:
                differences.append(Difference(number, row["t"], f"{problem}. The rest cannot be compared."))
                break
            if recording.has_other_rules:
                # A field that has been added since is no difference.
                again = {name: value for name, value in again.items() if name in row}
            if again != row:
                differences.append(Difference(number, row["t"], _contrast(row, again)))
            emit(again)
    return Comparison(rerun.results, differences, recording.has_other_rules)


class _Rerun:
    """A new machine and a new manager, fed a journal's inputs one line at a time."""

    def __init__(self, recording: RecordedJournal) -> None:
        self.results = 0
        self._state = recording.state
        self._last_s = 0.0
        self._machine: Machine | None = None
        self._dialogue: Dialogue | None = None
        self._machine_owes: deque[Event] = deque()
        self._manager_owes: deque[tuple[float, Line]] = deque()
        self._for_manager: deque[Input] = deque()
        self._asked: MachineCommand | None = None
        self._outcomes: list[Outcome] = []

    def follow(self, row: Row) -> Row:
        """The line as the second run has it. Inputs and remarks come back as they are."""
        again, kind = row, kind_of(row)
        if kind in _INPUTS:
            self._take_in(from_json(row, kind))
        elif kind in _MACHINE_RESULTS:
            again = self._from_machine(row)
        elif kind in _MANAGER_RESULTS:
            if not self._manager_owes:
                raise _OutOfStep(f"the manager gives no {kind.EVENT} here")
            again = self._result(row, *self._manager_owes.popleft())
        self._last_s = row["t"]
        return again

    def _take_in(self, line: Line) -> None:
        match line:
            case HeaderLine(token_budget=budget) if budget:
                self._dialogue = Dialogue(line.learner or "", self._state, budget)
            case MachineStartedLine():
                self._machine = Machine(self._state, inputs.take_from_json(line.take), line.output_delay_s)
            case MachineLostLine():
                self._machine = None
                self._machine_owes.clear()
            case MachineInputLine():
                self._feed_machine(line)
            case ManagerInputLine():
                self._feed_manager(line)

    def _feed_machine(self, line: MachineInputLine) -> None:
        if not (machine := self._machine):
            raise _OutOfStep("no machine has been started")
        self._owe(machine.advance(line.reached_s))
        if self._machine_owes:
            raise _OutOfStep(
                f"the machine also gives {_quote_line(line_of(self._machine_owes[0]))} before this"
            )
        item = inputs.from_json(line.input)
        if isinstance(item, NoteOn | NoteOff | Sustain):
            self._owe(machine.hear(item))
            return
        outcome, caused = machine.perform(item, line.at_s)
        if item == self._asked:
            self._outcomes.append(outcome)
        self._owe(caused)

    def _owe(self, caused: Iterable[Event]) -> None:
        no_result = events.Fed | events.MachineStarted | events.Notice
        self._machine_owes += (event for event in caused if not isinstance(event, no_result))

    def _from_machine(self, row: Row) -> Row:
        machine = self._machine
        if machine is None and _is_release(row):
            return row
        if machine is None:
            self._machine_owes.append(
                events.StateChanged(row["t"], replace(self._state, activity="idle", routine=""))
            )
        while machine and not self._machine_owes and machine.deadline_s < math.inf:
            self._owe(machine.advance(machine.deadline_s))
        if not self._machine_owes:
            raise _OutOfStep(f"the machine gives no {row['event']} here")
        event = self._machine_owes.popleft()
        if isinstance(event, events.StateChanged):
            self._state = event.state
        if self._dialogue and isinstance(event, inputs.HeededEvent):
            self._for_manager.append(event)
        return self._result(row, event.at_s, line_of(event))

    def _feed_manager(self, line: ManagerInputLine) -> None:
        if self._manager_owes:
            raise _OutOfStep(f"the manager also gives {_quote_line(self._manager_owes[0][1])} before this")
        if not self._dialogue or line.inputs.count(inputs.FROM_MACHINE) != len(self._for_manager):
            raise _OutOfStep("the manager had other news from the machine")
        items = [
            self._for_manager.popleft() if item == inputs.FROM_MACHINE else inputs.from_json(item)
            for item in line.inputs
        ]
        for item in items:
            if isinstance(item, actions.CallFinished):
                self._check_answer(item.outcome)
        for action in self._dialogue.handle(items, line.at_s):
            if isinstance(action, actions.Record) and isinstance(action.line, _MANAGER_RESULTS):
                self._manager_owes.append((line.at_s, action.line))
            elif isinstance(action, actions.Run):
                checkable = function_of(action.command).answered_by_machine
                self._asked, self._outcomes = action.command if checkable else None, []

    def _check_answer(self, recorded: Outcome) -> None:
        # A machine that died could not answer.
        answered = self._asked is not None and (recorded.ok or (self._outcomes and self._machine))
        if answered and not recorded.held_back and recorded not in self._outcomes:
            now = _quote(self._outcomes[0].text) if self._outcomes else "nothing"
            raise _OutOfStep(f"the machine answered {_quote(recorded.text)}, and now answers {now}")

    def _result(self, recorded: Row, at_s: float, line: Line) -> Row:
        if type(line) is not kind_of(recorded):
            raise _OutOfStep(
                f"the journal has {recorded['event']}, where the replay gives {_quote_line(line)}"
            )
        self.results += 1
        return line.to_json() | {"t": round(max(self._last_s, at_s), 4)}


def _is_release(row: Row) -> bool:
    return kind_of(row) is GuideLine and from_json(row, GuideLine).direction == "release"


def _contrast(recorded: Row, again: Row) -> str:
    names = [name for name in recorded | again if recorded.get(name, ...) != again.get(name, ...)]
    pairs = {name: _from_first_change(recorded.get(name), again.get(name)) for name in names[:3]}
    changes = (f"{name} was {_quote(was)} and is now {_quote(now)}" for name, (was, now) in pairs.items())
    return f"in {recorded['event']}, {'; '.join(changes)}"


def _from_first_change(was: object, now: object) -> tuple[object, object]:
    if not (isinstance(was, str) and isinstance(now, str)):
        return was, now
    alike = len([*takewhile(lambda pair: pair[0] == pair[1], zip(was, now, strict=False))])
    return (f"…{was[alike - _LEAD_IN :]}", f"…{now[alike - _LEAD_IN :]}") if alike > _LEAD_IN else (was, now)


def _quote_line(line: Line) -> str:
    return _quote([line.EVENT, line.own_fields()])


def _quote(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}…"
