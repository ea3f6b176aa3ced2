"""Puts machine, manager, journal and stage together, and takes them down again on every way out."""

import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from fipple import settings, terminal
from manager.functions.desk import Desk
from manager.journal import Journal
from manager.workshop import Lesson, Workshop
from music_machine.haptics.gloves import Gloves
from music_machine.instruments.take import SILENCE, read_take
from music_machine.link import MachineLink, VirtualMachine
from music_machine.live.client import LiveMachine
from music_machine.live.wire import Devices
from music_machine.state import MachineState
from songs.errors import BadInput
from songs.library import Library

if TYPE_CHECKING:
    from fipple.stage.window import Stage

_READING_CHARACTERS_PER_S = 40.0
_THREAD_SWITCH_S = 0.001
_STAGE_NICENESS = 5


@dataclass(frozen=True)
class Options:
    headless: bool = False
    real_time: bool = False
    take: Path | None = None
    journal: Path | None = None
    midi_name: str = ""
    gloves: tuple[Callable[[], Gloves], ...] = ()


@dataclass(frozen=True)
class Room:
    machine: MachineLink
    workshop: Workshop
    journal: Journal
    stage: "Stage | None"

    def show(self, until: Callable[[], bool] = lambda: False) -> None:
        """The window has the main thread, as macOS demands, and the manager runs beside it."""
        assert self.stage
        sys.setswitchinterval(_THREAD_SWITCH_S)
        manager = threading.Thread(target=self.workshop.run, daemon=True, name="manager")
        manager.start()
        if hasattr(os, "nice"):
            # On a busy computer, a late frame is better than a gap in the sound.
            os.nice(_STAGE_NICENESS)
        try:
            self.stage.run(lambda: until() or not manager.is_alive())
        finally:
            self.workshop.stop()
            manager.join(timeout=1)


@contextmanager
def open_room(
    options: Options, state: MachineState, library: Library, lesson: Lesson | None = None, learner: str = ""
) -> Iterator[Room]:
    take = read_take(options.take) if options.take else None
    if options.journal and options.take and options.journal.resolve() == options.take.resolve():
        raise BadInput("--journal and --take name the same file. Give the journal a name of its own.")
    windowed = not options.headless
    machine: LiveMachine | VirtualMachine
    if windowed:
        devices = Devices(True, options.midi_name, take, options.gloves)
    else:
        devices = Devices(False, None, take or SILENCE, options.gloves)
    if windowed or options.real_time:
        machine = LiveMachine(state, devices, settings.writable_home() / "machine.log")
    else:
        machine = VirtualMachine(state, take or SILENCE)
    workshop = None
    if windowed:
        from fipple.stage import window
    try:
        if windowed:
            window.open_display()
        journal = Journal(options.journal or _new_journal_path(), settings.variable("OPENAI_API_KEY"))
        journal.watch(terminal.show_notices)
        reading_speed = _READING_CHARACTERS_PER_S if windowed else float("inf")
        workshop = Workshop(machine, Desk(machine, library), journal, lesson, reading_speed)
        stage, teacher = None, lesson.teacher.label if lesson else None
        if isinstance(machine, LiveMachine):
            if windowed:
                stage = window.Stage(machine, workshop, library, learner, teacher)
                journal.watch(stage.hear_journal)
            machine.start()
        journal.begin(learner=learner, teacher=teacher)
        yield Room(machine, workshop, journal, stage)
    finally:
        (workshop or machine).close()
        if windowed:
            window.close_display()


def _new_journal_path() -> Path:
    return settings.writable_home() / "journals" / f"{datetime.now():%Y-%m-%d_%H-%M-%S}_{os.getpid()}.jsonl"
