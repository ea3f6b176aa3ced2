"""Puts machine, manager, voice, journal and stage together, and takes them down again on every way out."""

import secrets
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from fipple import terminal
from fipple.home.consent import voice_for
from fipple.home.deletion import ending_if_deleted, leaving_nothing_if_deleted
from fipple.home.learner_files import recordings_of
from fipple.home.learners import notebook_of_wearer, plans_of, tell_of_unsaved
from fipple.settings import environment, outputs
from fipple.settings.rig import Boards, read_rig_settings
from fipple.settings.sound_delay import read_round_trip_s
from fipple.settings.voice import read_robot_settings
from learner.notebook import Notebook
from manager.dialogue.speech_output import TextOnlySpeech
from manager.functions.dispatch import Dispatcher
from manager.journal.writing import Journal
from manager.voice.live import LiveVoice
from manager.voice.speaking.speaker import Synthesised
from manager.voice.wire import VoiceSettings
from manager.workshop.workshop import Teaching, Wearer, Workshop
from music_machine.haptics.gloves import Gloves
from music_machine.instruments.take import SILENCE, Take, read_take
from music_machine.link import MachineLink, VirtualMachine
from music_machine.listening.sound_file import is_sound
from music_machine.live.client import LiveMachine
from music_machine.live.note_listener import NoteListenerProcess
from music_machine.live.wire import Devices
from music_machine.processes.priority import STAGE_NICENESS, yield_to_the_music
from music_machine.processes.waiting import wait_until
from music_machine.rig.serial_link.ports import ANSWERS_WITHIN_S
from music_machine.state import MachineState
from songs.library import Library

if TYPE_CHECKING:
    from fipple.stage.scene import Backstage, Scene

_READING_CHARACTERS_PER_S = 40.0
_THREAD_SWITCH_S = 0.001
_RESEARCH_BOARDS = 3
_GO_WITHIN_S = 30
_EARS_READY_WITHIN_S = 10


@dataclass(frozen=True)
class Options:
    headless: bool = False
    real_time: bool = False
    take: Path | None = None
    journal: Path | None = None
    midi_name: str = ""
    mic: Path | None = None
    boards: Boards = field(default_factory=Boards)
    voice: VoiceSettings | None = None
    gloves: tuple[Callable[[], Gloves], ...] = ()
    voiced_ahead: dict[str, Synthesised] = field(default_factory=dict)
    scene: "Callable[[Backstage], Scene] | None" = None
    """By default, a lesson's."""
    instruments: bool = True
    learners: tuple[str, ...] | None = None
    """With these, the host can hand over to another learner, and the window outlasts the room."""


@dataclass(frozen=True)
class LocalWorkshop:
    machine: MachineLink
    workshop: Workshop
    journal: Journal
    voice: LiveVoice | None
    stage: "Scene | None"

    def show(self, until: Callable[[], bool] = lambda: False) -> None:
        """The window has the main thread, as macOS demands, and the manager runs beside it."""
        assert self.stage
        sys.setswitchinterval(_THREAD_SWITCH_S)
        manager = threading.Thread(target=self.workshop.run, daemon=True, name="manager")
        manager.start()
        yield_to_the_music(STAGE_NICENESS)
        try:
            self.stage.run(lambda: until() or not manager.is_alive())
        finally:
            self.workshop.stop()
            manager.join(timeout=1)


@contextmanager
def open_local(
    options: Options,
    state: MachineState,
    library: Library,
    lesson: Teaching | None = None,
    learner: str = "",
    notebook: Notebook | None = None,
) -> Iterator[LocalWorkshop]:
    """Without a notebook, nothing is remembered but the wearer's comfort, which holds in every room."""
    wearer = Wearer(notebook or notebook_of_wearer(learner))
    if options.voice:
        wearer = replace(wearer, calls_the_teacher=options.voice.situation.name)
    state = replace(state, paused=False).with_comfort(wearer.notebook.comfort())
    outputs.check_journal(options.journal, options.take, options.mic)
    journal_path = options.journal or new_journal_path()
    machine = _start_machine(options, state, learner)
    with ExitStack() as leaving:
        try:
            if not options.headless:
                from fipple.stage import display, lesson_scene, scene

                if options.learners is None:
                    leaving.callback(display.close_display)
                display.open_display()
            journal = outputs.open_journal(journal_path)
        except BaseException:
            machine.close()
            raise
        journal.watch(terminal.show_notices)
        desk = Dispatcher(machine, library, recordings_of(learner), notebook, plans_of(learner))
        workshop = Workshop(machine, desk, journal, lesson, learner, wearer)
        remembered = notebook.learner if notebook and not notebook.of_a_guest else None
        if remembered:
            leaving.enter_context(leaving_nothing_if_deleted(remembered, journal))
        leaving.callback(tell_of_unsaved, notebook, journal)
        leaving.callback(workshop.close)
        if remembered:
            leaving.enter_context(ending_if_deleted(remembered, workshop))
        if notebook and notebook.in_use:
            notebook.journal = str(journal_path.resolve())
            notebook.write_note()
        teacher = lesson.teacher.label if lesson else None
        voice = stage = ears = None
        if isinstance(machine, LiveMachine):
            if options.voice:
                reader = TextOnlySpeech() if options.headless else TextOnlySpeech(_READING_CHARACTERS_PER_S)
                progress = terminal.Progress().show
                voice = LiveVoice(
                    voice_for(options.voice, learner),
                    machine,
                    workshop,
                    reader,
                    progress,
                    bool(options.mic),
                    options.voiced_ahead,
                )
                leaving.callback(voice.close)
            if _hears_playing(options):
                ears = NoteListenerProcess(machine, environment.home() / "listening.log", workshop.notice)
                leaving.callback(ears.close)
            if not options.headless:
                routines = (
                    tuple(item.name for item in notebook.learner.kept("routine"))
                    if notebook and notebook.in_use
                    else ()
                )
                backstage = scene.Backstage(
                    machine, workshop, library, learner, teacher, voice, ears, routines, options.learners
                )
                stage = (options.scene or lesson_scene.LessonScene)(backstage)
                journal.watch(stage.hear_journal)
            machine.start()
            if options.boards.named:
                _wait_for_boards(machine, options.headless)
            if ears and state.acoustic and not lesson:
                wait_until(lambda: ears.ready or ears.deaf, _EARS_READY_WITHIN_S)
        yield LocalWorkshop(machine, workshop, journal, voice, stage)


def _hears_playing(options: Options) -> bool:
    return options.instruments and not options.headless and not options.take


def _start_machine(options: Options, state: MachineState, wearer: str) -> LiveMachine | VirtualMachine:
    round_trip_s = read_round_trip_s()
    state = replace(state, calibrated=round_trip_s is not None)
    if options.take and is_sound(options.take):
        from music_machine.listening.takes import take_in_sound

        take: Take | None = take_in_sound(options.take, state.wind is None, round_trip_s or 0.0)
        state = replace(state, acoustic=True)
    else:
        take = read_take(options.take) if options.take else None
    rig = read_rig_settings(options.boards, wearer, options.headless)
    if options.headless and not (options.real_time or options.boards.named):
        return VirtualMachine(state, take or SILENCE)
    if options.headless:
        devices = Devices(False, None, take or SILENCE, options.gloves, rig=rig)
    else:
        listens = options.voice and options.voice.situation.addressing != "off" and not options.mic
        devices = Devices(
            midi_name=options.midi_name if options.instruments else None,
            take=take,
            gloves=options.gloves,
            microphone=environment.variable("FIPPLE_MICROPHONE") if listens else None,
            instrument_microphone=environment.variable("FIPPLE_MICROPHONE")
            if _hears_playing(options)
            else None,
            round_trip_s=round_trip_s,
            speech_output=environment.variable("FIPPLE_SPEECH_OUTPUT") if options.voice else "",
            robot=read_robot_settings(),
            rig=rig,
        )
    return LiveMachine(state, devices, environment.writable_home() / "machine.log")


def _wait_for_boards(machine: LiveMachine, headless: bool) -> None:
    """Any that are late are picked up later. With no window, the first take would begin at once."""
    rig = machine.rig_settings
    expected = len(rig.ports) + _RESEARCH_BOARDS * bool(rig.research_address)
    wait_until(lambda: machine.rig.boards >= expected, ANSWERS_WITHIN_S + 1)
    if not wait_until(lambda: machine.rig.gloves != "held", 1.0) and headless:
        terminal.say(f"Press the go button on each glove board within {_GO_WITHIN_S} seconds.", aside=True)
        wait_until(lambda: machine.rig.gloves != "held", _GO_WITHIN_S)


def new_journal_path() -> Path:
    return (
        environment.writable_home()
        / "journals"
        / f"{datetime.now():%Y-%m-%d_%H-%M-%S}_{secrets.token_hex(3)}.jsonl"
    )
