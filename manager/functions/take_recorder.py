"""Follows the machine, and enters its takes, presets and ladders in the notebook."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from queue import SimpleQueue

from learner.notebook import Notebook
from learner.places import place_of
from music_machine import events
from music_machine.link import MachineLink

_NOTED = (
    events.StateChanged
    | events.PracticeStarted
    | events.PracticeEnded
    | events.RoutineStepped
    | events.RoutineEnded
)


class TakeRecorder:
    """Enters the machine's takes, presets and ladders in the notebook.

    In real time it has its own thread, so that a slow database holds nobody up.
    """

    def __init__(self, notebook: Notebook, machine: MachineLink) -> None:
        self._notebook = notebook
        self._state = self._taken = machine.state
        self._events: SimpleQueue[events.Event | Callable[[], None]] = SimpleQueue()
        self._lock = threading.RLock()
        self._worker = ThreadPoolExecutor(1, "take recorder") if machine.real_time else None
        machine.listen(self._hear)

    @contextmanager
    def caught_up(self) -> Iterator[None]:
        with self._lock:
            self._catch_up()
            yield

    def in_turn(self, job: Callable[[], None]) -> None:
        """For other writing that must not hold its caller up."""
        self._events.put(job)
        self._catch_up_soon()

    def close(self) -> None:
        if self._worker:
            self._worker.shutdown()
        if self._notebook.in_use:
            with self.caught_up():
                self._notebook.close()

    def _hear(self, event: events.Event) -> None:
        if not isinstance(event, _NOTED):
            return
        self._events.put(event)
        if self._notebook.in_use:
            self._catch_up_soon()

    def _catch_up_soon(self) -> None:
        if self._worker:
            with suppress(RuntimeError):  # It has been shut down.
                self._worker.submit(self._catch_up)
        else:
            self._catch_up()

    def _catch_up(self) -> None:
        with self._lock:
            while not self._events.empty():
                if callable(item := self._events.get()):
                    item()
                else:
                    self._enter(item)

    def _enter(self, event: events.Event) -> None:
        match event:
            case events.StateChanged(state=state):
                for name in state.presets:
                    if state.presets[name] != self._state.presets.get(name):
                        self._notebook.keep_preset(name, state)
                if place_of(state) != place_of(self._state):
                    self._notebook.keep_place(state)
                self._state = state
            case events.PracticeStarted():
                self._taken = self._state
            case events.PracticeEnded(review=review):
                self._notebook.add_take(review, self._taken, in_routine=event.in_routine)
            case events.RoutineStepped() | events.RoutineEnded() if event.ladder:
                self._notebook.keep_ladder(event.ladder, self._state, getattr(event, "passed", False))
        if isinstance(event, events.RoutineEnded):
            self._notebook.tell_of_the_lesson()
