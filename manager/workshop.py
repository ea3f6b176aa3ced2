"""The manager's shell: it feeds the dialogue, and does what the dialogue asks."""

import math
import threading
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from queue import Empty, SimpleQueue

from manager import actions
from manager.actions import Action
from manager.dialogue import Dialogue, Input
from manager.functions.desk import Desk
from manager.journal import Journal
from manager.news import Arrived, ByHand, Heard
from manager.teachers.interface import Request, Teacher
from music_machine.commands import Command, InterruptSession, PlayReference, StartSession
from music_machine.events import Event, StateChanged
from music_machine.link import MachineLink, VirtualMachine

MAX_TURN_CHARACTERS = 2000
_LONGEST_SLEEP_S = 0.25


@dataclass(frozen=True)
class Lesson:
    """Without one, the machine is run by hand alone."""

    teacher: Teacher
    dialogue: Dialogue
    song_chosen: bool


class Workshop:
    """`say`, `do_by_hand` and `stop` may be called from any thread.

    `reading_speed` is in characters a second: a call waits until the speech before it has been read.
    """

    def __init__(
        self,
        machine: MachineLink,
        desk: Desk,
        journal: Journal,
        lesson: Lesson | None,
        reading_speed: float = math.inf,
    ) -> None:
        self._machine = machine
        self._desk = desk
        self._journal = journal
        self._lesson = lesson
        self._reading_speed = reading_speed
        self._inbox: SimpleQueue[Input | Command | None] = SimpleQueue()
        self._speech_ends_s = math.inf
        self._stopped = False
        self._inbox.put(StateChanged(0.0, machine.state))
        if lesson:
            self._inbox.put(Arrived(lesson.song_chosen))
        machine.listen(self._inbox.put)

    @property
    def teacher_busy(self) -> bool:
        return self._lesson is not None and not self._lesson.dialogue.waiting

    def say(self, text: str) -> None:
        text = " ".join("".join(c if c.isprintable() else " " for c in text).split())
        if len(text) > MAX_TURN_CHARACTERS:
            self._notice(f"That is over {MAX_TURN_CHARACTERS:,} characters. Say it in shorter pieces.")
        elif text:
            self._inbox.put(Heard(text))

    def do_by_hand(self, command: Command) -> None:
        self._inbox.put(command)

    def stop(self) -> None:
        self._inbox.put(None)

    def run(self) -> None:
        """Until `stop`."""
        while not self._stopped:
            self._turn_over()

    def run_script(self, lines: Iterable[str]) -> None:
        """Hand over each line once the teacher waits and nothing is playing."""
        self.settle()
        for line in lines:
            self.say(line)
            self.settle()

    def settle(self) -> None:
        """Run until the teacher waits and nothing is playing."""
        machine = self._machine
        while not self._stopped:
            if not self._inbox.empty() or self.teacher_busy:
                self._turn_over()
            elif isinstance(machine, VirtualMachine):
                if not machine.step():
                    return
            elif machine.state.activity != "idle":
                self._turn_over()
            else:
                # The events of an ending may be just behind the state that shows it.
                machine.perform(InterruptSession())
                if self._inbox.empty():
                    return

    def close(self) -> None:
        """Stop the music, free the fingers, and journal what is left."""
        self._machine.close()
        while not self._inbox.empty():
            if isinstance(item := self._inbox.get(), Event):
                self._journal.write_event(item)
        self._journal.close()

    def _turn_over(self) -> None:
        inputs: list[Input] = []
        for item in self._collect():
            if item is None:
                self._stopped = True
            elif isinstance(item, Command):
                self._by_hand(item)
            else:
                if isinstance(item, Event):
                    self._journal.write_event(item)
                inputs.append(item)
        now_s = self._machine.now_s()
        if self._speech_ends_s <= now_s:
            self._speech_ends_s = math.inf
            inputs.append(actions.SpeechEnded())
        if self._lesson:
            for action in self._lesson.dialogue.handle(inputs, now_s):
                self._do(action, self._lesson.teacher)

    def _collect(self) -> list[Input | Command | None]:
        wake_s = min(self._speech_ends_s, self._lesson.dialogue.deadline_s if self._lesson else math.inf)
        items = []
        with suppress(Empty):
            items.append(
                self._inbox.get(timeout=min(max(0.0, wake_s - self._machine.now_s()), _LONGEST_SLEEP_S))
            )
            while True:
                items.append(self._inbox.get_nowait())
        return items

    def _do(self, action: Action, teacher: Teacher) -> None:
        now_s = self._machine.now_s()
        match action:
            case actions.Record(event=event, fields=fields):
                self._journal.write(now_s, event, fields)
            case actions.Say(text=text):
                self._speech_ends_s = now_s + len(text) / self._reading_speed
            case actions.Hurry():
                self._speech_ends_s = min(self._speech_ends_s, now_s)
            case actions.Run(command=command):
                self._inbox.put(actions.CallFinished(self._desk.carry_out(command)))
            case actions.StopMusic():
                self._machine.perform(InterruptSession())
                self._inbox.put(actions.MusicStopped())
            case actions.Ask(request=request) if isinstance(self._machine, VirtualMachine):
                self._consult(teacher, request)
            case actions.Ask(request=request):
                threading.Thread(target=self._consult, args=(teacher, request), daemon=True).start()

    def _consult(self, teacher: Teacher, request: Request) -> None:
        try:
            for piece in teacher.reply(request):
                self._inbox.put(piece)
        finally:
            self._inbox.put(actions.ReplyEnded())

    def _by_hand(self, command: Command) -> None:
        idle = self._machine.state.activity == "idle"
        outcome = self._desk.carry_out(command)
        fields = {"name": type(command).__name__, "arguments": command.model_dump(mode="json")}
        self._journal.write(
            self._machine.now_s(), "by_hand", {**fields, "ok": outcome.ok, "result": outcome.text}
        )
        self_evident = isinstance(command, StartSession | PlayReference) or (
            isinstance(command, InterruptSession) and idle and not self.teacher_busy
        )
        if not outcome.ok:
            self._notice(outcome.text)
        elif not self_evident:
            self._inbox.put(ByHand(command, outcome.text))

    def _notice(self, text: str) -> None:
        self._journal.write(self._machine.now_s(), "notice", {"text": text})
