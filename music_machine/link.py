"""How the rest of Fipple reaches a machine, be it live or on a virtual clock."""

import math
from collections.abc import Callable
from typing import Protocol

from music_machine.commands import InterruptSession, MachineCommand, Outcome
from music_machine.events import Event
from music_machine.haptics.gloves import Guide, ScreenGloves
from music_machine.instruments.messages import NoteOff, NoteOn, Sustain
from music_machine.instruments.take import Take
from music_machine.machine import Machine
from music_machine.rig.state import RigState
from music_machine.state import MachineState

Listener = Callable[[Event], None]


class MachineLink(Protocol):
    """A running machine, as the manager and the screens see it."""

    @property
    def state(self) -> MachineState: ...
    @property
    def rig(self) -> RigState: ...
    @property
    def real_time(self) -> bool:
        """Otherwise its time stands still between steps, so nothing needs a thread."""

    def now_s(self) -> float: ...
    def step(self) -> bool:
        """Jump to the next moment at which something happens. False if there is none, or in real time."""

    def listen(self, listener: Listener) -> None:
        """Listeners must not block, and may be called from another thread."""

    def perform(self, command: MachineCommand) -> Outcome:
        """By the time that this returns, listeners have had the events that the command caused."""

    def allow_gloves(self, allowed: bool) -> None:
        """Whether the wearer has agreed to be moved. Gloves that need it stay still until then."""

    def close(self) -> None: ...


class LocalMachine:
    """A machine in this process, with gloves on screen alone. A subclass gives it a clock."""

    real_time = True

    def __init__(self, machine: Machine) -> None:
        self.rig = RigState()
        self._machine = machine
        self._listeners: list[Listener] = []
        self._gloves = ScreenGloves(self._publish)

    @property
    def state(self) -> MachineState:
        return self._machine.state

    def listen(self, listener: Listener) -> None:
        self._listeners.append(listener)

    def step(self) -> bool:
        return False

    def allow_gloves(self, allowed: bool) -> None:
        """Gloves on screen touch nobody."""

    def _dispatch(self, events: list[Event]) -> None:
        for event in events:
            if isinstance(event, Guide):
                self._gloves.move(event)
            else:
                self._publish(event)

    def _publish(self, event: Event) -> None:
        for listener in self._listeners:
            listener(event)


class VirtualMachine(LocalMachine):
    """A machine whose time stands still until it is told to step."""

    real_time = False

    def __init__(self, state: MachineState, take: Take) -> None:
        super().__init__(Machine(state, take))
        self._now_s = 0.0

    def now_s(self) -> float:
        return self._now_s

    def perform(self, command: MachineCommand) -> Outcome:
        outcome, events = self._machine.perform(command, self._now_s)
        self._dispatch(events)
        return outcome

    def hear(self, message: NoteOn | NoteOff | Sustain) -> None:
        self._dispatch(self._machine.hear(message))

    def step(self) -> bool:
        if self._machine.deadline_s == math.inf:
            return False
        self._now_s = max(self._now_s, self._machine.deadline_s)
        self._dispatch(self._machine.advance(self._now_s))
        return True

    def run_until(self, time_s: float) -> None:
        while self._machine.deadline_s <= time_s:
            self.step()
        self._now_s = max(self._now_s, time_s)

    def close(self) -> None:
        self.perform(InterruptSession())
