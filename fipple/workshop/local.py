"""Puts machine, manager, voice, journal and stage together, and takes them down again on every way out."""

import os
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
from fipple.home.learners import tell_of_unsaved
from fipple.settings import environment, outputs
from fipple.settings.rig import Boards, read_rig_settings
from fipple.settings.sound_delay import SoundDelays, read_delays
from fipple.settings.soundfont import read_soundfont
from fipple.settings.voice import read_robot_settings
from fipple.workshop.host_changes import following_stored_comfort
from fipple.workshop.printing import show_notices
from fipple.workshop.take_file import with_take
from manager.context.news import Surroundings
from manager.dialogue.speech_output import TextOnlySpeech
from manager.functions.resources import Player
from manager.journal.writing import Journal
from manager.teachers.coach.coach import Coach
from manager.teachers.coach.openings import OPENINGS
from manager.voice.live import LiveVoice
from manager.voice.speaking.speaker import Synthesised
from manager.voice.wire import VoiceSettings
from manager.workshop.attendee import Attendee
from manager.workshop.inbox import Inbox
from manager.workshop.workshop import InputFilter, Teaching, Workshop
from music_machine.haptics.gloves import Gloves
from music_machine.instruments.take import SILENCE, Take
from music_machine.link import MachineLink, VirtualMachine
from music_machine.live.client import LiveMachine
from music_machine.live.note_listener import NoteListenerProcess
from music_machine.live.wire import Devices
from music_machine.processes.priority import STAGE_NICENESS, yield_to_the_music
from music_machine.processes.waiting import wait_until
from music_machine.rig.rig import RigSettings
from music_machine.rig.serial_link.ports import ANSWERS_WITHIN_S
from music_machine.state import MachineState
from songs.library import Library

if TYPE_CHECKING:
    from fipple.stage.scene import Backstage, Scene

_READING_CHARACTERS_PER_S = 40.0
_THREAD_SWITCH_S = 0.001
_RESEARCH_BOARDS = 3
_GO_WITHIN_S = 30
_LISTENER_READY_WITHIN_S = 10


@dataclass(frozen=True)
class Options:
    """How a workshop runs on this computer."""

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
    assisted: bool = False
    """An assistant teaches from outside."""
    learners: tuple[str, ...] | None = None
    """With these, the host can hand over to another learner, and the window outlasts the workshop."""
    kiosk: bool = False
    """Every visitor is a guest, of whom nothing is written or printed."""

    @property
    def is_virtual(self) -> bool:
        return self.headless and not (self.real_time or self.boards.named)


@dataclass(frozen=True)
class LocalWorkshop:
    """A workshop with this computer's window, sound and boards, or with none of them."""

    machine: MachineLink
    workshop: Workshop
    journal: Journal
    voice: LiveVoice | None
    stage: "Scene | None"
    virtual_machine: VirtualMachine | None
    """The same as `machine`, where time is virtual."""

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
            self.workshop.inbox.stop()
            manager.join(timeout=1)


@contextmanager
def open_local(
    options: Options,
    state: MachineState,
    library: Library,
    attendee: Attendee,
    teaching: Teaching | None = None,
    *,
    input_filter: InputFilter | None = None,
    player: Player | None = None,
) -> Iterator[LocalWorkshop]:
    outputs.check_journal(options.journal, options.take, options.mic)
    journal_path = Path(os.devnull) if options.kiosk else options.journal or new_journal_path()
    delays = read_delays()
    state, take = replace(attendee.suited(state), calibrated=delays.round_trip_s is not None), None
    if options.take:
        state, take = with_take(state, options.take, delays)
    rig = read_rig_settings(options.boards, attendee.name, options.headless)
    if teaching or options.assisted:
        # A host rehearses on the stage with simulated gloves. A program that drives those is not asked.
        hosted = options.learners is not None
        rig = replace(rig, consent_for="all" if hosted else "real", fits_here=hosted)
    virtual = VirtualMachine(state, take or SILENCE) if options.is_virtual else None
    live = None if virtual else _start_machine(options, state, take, rig, delays)
    machine = virtual or live
    assert machine
    with ExitStack() as leaving:
        with ExitStack() as unless_opened:
            unless_opened.callback(machine.close)
            if not options.headless:
                _open_window(options, leaving)
            journal = outputs.open_journal(journal_path)
            if not options.kiosk:
                journal.watch(show_notices)
            inbox = Inbox(journal, machine.now_s)
            voice = _voice_of(options, live, inbox, attendee.name, teaching) if live else None
            if teaching and options.voice:
                teaching = replace(teaching, called=options.voice.situation.name)
            if teaching:
                teaching = replace(teaching, surroundings=_seen_as(teaching.surroundings, options, player))
            speech = voice.speaker if voice else None
            workshop = Workshop(
                machine,
                inbox,
                library,
                attendee,
                teaching,
                speech=speech,
                input_filter=input_filter,
                player=player,
                assisted=options.assisted,
                hears=lambda: bool(voice and voice.hears and voice.situation.addressing in ("any", "name")),
            )
            unless_opened.pop_all()
        _see_to_its_end(workshop, attendee, leaving)
        if voice:
            leaving.callback(voice.close)
        stage = None
        if live:
            note_listener = None
            if _hears_playing(options):
                note_listener = NoteListenerProcess(live, environment.home() / "listening.log", inbox.notice)
                leaving.callback(note_listener.close)
            if not options.headless:
                from fipple.stage import scene

                kept = attendee.on_record.kept("routine") if attendee.on_record else []
                backstage = scene.Backstage(
                    live,
                    workshop,
                    library,
                    attendee.name,
                    teaching.teacher.label if teaching else None,
                    voice,
                    note_listener,
                    tuple(item.name for item in kept),
                    options.learners,
                )
                stage = _scene_for(options)(backstage)
                journal.watch(stage.hear_journal)
            live.start()
            if options.boards.named:
                _wait_for_boards(live, options.headless)
            if note_listener and state.acoustic and not teaching:
                wait_until(lambda: note_listener.ready or note_listener.deaf, _LISTENER_READY_WITHIN_S)
        yield LocalWorkshop(machine, workshop, journal, voice, stage, virtual)


def _scene_for(options: Options) -> "Callable[[Backstage], Scene]":
    from fipple.stage.host_scene import HostScene
    from fipple.stage.kiosk_scene import KioskScene
    from fipple.stage.lesson_scene import LessonScene

    if options.scene:
        return options.scene
    if options.kiosk:
        return KioskScene
    return LessonScene if options.learners is None else HostScene


def _seen_as(surroundings: Surroundings, options: Options, player: Player | None) -> Surroundings:
    return replace(
        surroundings,
        screen="none" if options.headless else "stage",
        played_on="recording" if options.take or player else "keys",
    )


def _open_window(options: Options, leaving: ExitStack) -> None:
    from fipple.stage import display

    if options.learners is None:
        leaving.callback(display.close_display)
    display.open_display()


def _voice_of(
    options: Options, machine: LiveMachine, inbox: Inbox, learner: str, teaching: Teaching | None
) -> LiveVoice | None:
    if not options.voice:
        return None
    reader = TextOnlySpeech() if options.headless else TextOnlySpeech(_READING_CHARACTERS_PER_S)
    settings, progress = voice_for(options.voice, learner), terminal.Progress().show
    if teaching and teaching.teacher.label == Coach.label:
        settings = replace(settings, openings=OPENINGS)
    return LiveVoice(settings, machine, inbox, reader, progress, bool(options.mic), options.voiced_ahead)


def _see_to_its_end(workshop: Workshop, attendee: Attendee, leaving: ExitStack) -> None:
    journal, learner = workshop.inbox.journal, attendee.on_record
    if learner:
        leaving.enter_context(leaving_nothing_if_deleted(learner, journal))
    leaving.callback(tell_of_unsaved, workshop.notebook, journal)
    leaving.callback(workshop.close)
    if learner:
        leaving.enter_context(ending_if_deleted(learner, workshop))
        workshop.notebook.write_note()
    if attendee.stored:
        leaving.enter_context(following_stored_comfort(attendee.stored, workshop))


def _hears_playing(options: Options) -> bool:
    return options.instruments and not options.headless and not options.take


def _start_machine(
    options: Options, state: MachineState, take: Take | None, rig: RigSettings, delays: SoundDelays
) -> LiveMachine:
    if options.headless:
        devices = Devices(False, None, take or SILENCE, options.gloves, rig=rig)
    else:
        listens = options.voice and options.voice.situation.addressing != "off" and not options.mic
        microphone = environment.variable("FIPPLE_MICROPHONE")
        devices = Devices(
            midi_name=options.midi_name if options.instruments else None,
            take=take,
            gloves=options.gloves,
            microphone=microphone if listens else None,
            instrument_microphone=microphone if _hears_playing(options) else None,
            round_trip_s=delays.round_trip_s,
            keys_delay_s=delays.for_keys_s,
            speech_output=environment.variable("FIPPLE_SPEECH_OUTPUT") if options.voice else "",
            robot=read_robot_settings(),
            rig=rig,
            soundfont=read_soundfont(),
        )
    return LiveMachine(state, devices, environment.writable_home() / "machine.log")


def _wait_for_boards(machine: LiveMachine, headless: bool) -> None:
    """Any that are late are picked up later. With no window, the first take would begin at once."""
    if headless:
        machine.wait_until_loaded()
    rig = machine.rig_settings
    expected = len(rig.ports) + (_RESEARCH_BOARDS if rig.research_address else 0)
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
