"""The machine's real-time loop: it joins the machine to the clock, sound, MIDI, the gloves and the robot."""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import replace
from functools import partial
from queue import Empty

from music_machine import events
from music_machine.audio.clock import SampleClock
from music_machine.audio.signals import Speak, SpeechScheduled, StopSpeaking
from music_machine.commands import InterruptSession, Ouch, UseTake
from music_machine.events import Event
from music_machine.haptics.foresight import Foresight
from music_machine.haptics.gloves import Guide, ScreenGloves
from music_machine.instruments.messages import SUSTAINING, Breath, Holes, NoteOff, NoteOn, Pedal, Sustain
from music_machine.instruments.midi_ports import MidiPorts
from music_machine.instruments.take import SILENCE
from music_machine.instruments.tones import DRUMS
from music_machine.judging.review import Review
from music_machine.listening.meter import known_after_s
from music_machine.live.jobs import Jobs
from music_machine.live.playback import Playback, Player
from music_machine.live.sound import Sound
from music_machine.live.wire import (
    AllowGloves,
    Answer,
    ClockOffset,
    DeviceReport,
    LendMicrophone,
    Overheard,
    Pose,
    Probe,
    Request,
    ResumeGloves,
    Setup,
    SoundDevice,
    SoundTheRoom,
    StillHere,
    StopGloves,
    UseDelays,
)
from music_machine.machine import Machine
from music_machine.rig.fitting import BeginFitting, EndFitting, FitBoard, SensorsRead, TryFingers
from music_machine.rig.research.server import ResearchServer
from music_machine.rig.rig import Rig, RigSettings
from music_machine.rig.serial_link.ports import SerialPorts
from music_machine.rig.state import RigState
from music_machine.robot.performer import Performer
from music_machine.robot.port import RobotPort
from songs.errors import BadInput

_HOUSEKEEPING_S, _RIG_TENDED_EVERY_S = 0.25, 0.005


class Runner:
    """Drives a `Machine` in real time, inside the machine's process."""

    def __init__(self, setup: Setup, send: Callable[[object], None]) -> None:
        devices = setup.devices
        self._send = send
        self._clock = SampleClock(setup.clock_offset_s)
        self._jobs = Jobs()
        self._rig = Rig(devices.rig, self._clock, self._jobs.put_for_the_rig, self.receive, self._tell)
        self._gloves = [self._rig, *(make() for make in devices.gloves), ScreenGloves(send)]
        self._take = devices.take
        self._player = Player()
        self._robot = Performer(devices.robot) if devices.robot else None
        self._robot_port = RobotPort(devices.robot, self._tell) if devices.robot else None
        self._sound = Sound(devices, setup.state, self._clock, send, self._tell)
        self._sound.follow(events.StateChanged(0.0, setup.state))
        self._machine = Machine(setup.state, devices.take, self._sound.delay_s, self._tending_the_rig)
        self._midi: MidiPorts | None = None
        if devices.midi_name is not None:
            self._midi = MidiPorts(
                devices.midi_name, self._clock.now_s, self.receive, self._tell, self._is_wind
            )
        self._ports: SerialPorts | None = None
        self._reported: DeviceReport | None = None
        self._connect_boards(devices.rig)

    def receive(self, message: object) -> None:
        """Called on an instrument's thread or the parent's. Sound does not wait for the loop."""
        match message:
            case NoteOn() | NoteOff():
                self._sound.follow(message)
                self._jobs.put(partial(self._hear_played, message))
            case Overheard(message=heard):
                heard = replace(heard, at_s=heard.at_s - self._sound.capture_delay_s)
                self._jobs.put(lambda: self._dispatch(self._machine.hear(heard), heard.at_s))
            case SoundTheRoom():
                self._sound.sound_the_room()
            case Breath():
                self._sound.follow(message)
            case Pedal():
                self._sound.follow(message)
                self._send(message)
                if message.controller == SUSTAINING:
                    self._jobs.put(partial(self._hear_played, Sustain(self._clock.now_s(), message.down)))
            case Holes() | SensorsRead():
                self._send(message)
            case RigState():
                self._jobs.put(partial(self._choose_instrument, message.flute))
                self._send(message)
            case StillHere():
                self._rig.host_answered()
            case StopGloves():
                self._jobs.put_for_the_rig(partial(self._rig.stop, "Escape was pressed"))
            case ResumeGloves():
                self._jobs.put_for_the_rig(self._rig.resume)
            case AllowGloves():
                self._jobs.put_for_the_rig(partial(self._rig.allow, message.allowed))
            case BeginFitting() | FitBoard() | TryFingers() | EndFitting():
                self._jobs.put_for_the_rig(lambda: self._rig.follow(message, self._machine.state.spared))
            case Probe():
                self._sound.probe(message)
            case LendMicrophone():
                self._jobs.put(partial(self._sound.lend_microphone, message.wanted))
            case UseDelays():
                self._jobs.put(partial(self._sound.use_delays, message))
            case Request():
                self._jobs.put(partial(self._answer, message))
            case Speak():
                self._sound.speak(message, lambda at_s: self._jobs.put(partial(self._speaks, message, at_s)))
            case Playback():
                self._sound.play_back(message)
                self._jobs.put(
                    lambda: self._dispatch(
                        self._player.load(message, self._machine.state.comfort, self._clock.now_s())
                    )
                )
            case StopSpeaking():
                self._sound.stop_speaking()
                if self._robot:
                    self._jobs.put(self._robot.lips.shut)
            case Pose() if self._robot:
                self._robot.mood = message.mood

    def stop(self) -> None:
        self._jobs.put(None)

    def run(self) -> None:
        try:
            self._loop()
        finally:
            for gloves in self._gloves:
                with suppress(Exception):  # One pair that fails must not keep another pushing.
                    gloves.release(self._clock.now_s())
            if self._robot_port:
                self._robot_port.close()

    def _loop(self) -> None:
        housekeeping_s = 0.0
        while True:
            # The clock steps back when a sound device has stalled.
            housekeeping_s = min(housekeeping_s, self._clock.now_s() + _HOUSEKEEPING_S)
            robot_s = self._robot.deadline_s if self._robot else math.inf
            behind_s = self._input_delay_s()
            rig_s = self._rig.deadline_s + self._clock.offset_s
            wake_s = min(
                self._machine.deadline_s + behind_s, self._player.deadline_s, robot_s, rig_s, housekeeping_s
            )
            try:
                job = self._jobs.get(timeout=max(0.0, wake_s - self._clock.now_s()))
            except Empty:
                now_s = self._clock.now_s()
                self._dispatch(self._machine.advance(now_s - behind_s))
                self._dispatch(self._player.advance(now_s))
                if now_s >= housekeeping_s:
                    self._send(ClockOffset(self._clock.offset_s))
                    self._end_a_take_that_lost(self._sound.look_for_stalls())
                    self._report_devices()
                    housekeeping_s = now_s + _HOUSEKEEPING_S
            else:
                if job is None:
                    return
                job()
            self._rig.advance(self._machine.guiding or self._player.guiding)
            if self._robot and self._robot_port:
                self._robot_port.send(self._robot.advance(self._clock.now_s()))

    def _input_delay_s(self) -> float:
        """Notes may be stamped in the past, so the machine keeps behind."""
        state = self._machine.state
        if self._machine.take is not None:
            return 0.0
        if state.acoustic and state.activity == "practice" and state.partner == "off":
            return max(0.0, self._sound.capture_delay_s) + known_after_s(state)
        if not self._is_timed():
            return self._rig.input_delay_s
        slurs_s = self._midi.known_after_s if self._midi else 0.0
        return max(self._rig.input_delay_s, slurs_s) + self._sound.keys_delay_s

    def _is_timed(self) -> bool:
        state = self._machine.state
        return state.activity == "practice" and state.haptics.timing == "fixed"

    def _hear_played(self, message: NoteOn | NoteOff | Sustain) -> None:
        """One who plays to the metronome is as late as the speakers."""
        if self._is_timed():
            message = replace(message, at_s=message.at_s - self._sound.keys_delay_s)
        self._dispatch(self._machine.hear(message), message.at_s)

    def _is_wind(self) -> bool:
        return self._machine.state.wind is not None

    def _tending_the_rig(self, conclude: Callable[[], Review]) -> Review:
        """A long take needs longer to conclude than the boards wait for a heartbeat."""
        if not self._rig.state.boards:
            return conclude()
        self._rig.driver.foresight = None
        self._rig.driver.relax()
        with ThreadPoolExecutor(1, "conclusion") as pool:
            review = pool.submit(conclude)
            while not review.done():
                self._jobs.do_the_rigs()
                self._rig.advance(guiding=False)
                wait([review], _RIG_TENDED_EVERY_S)
        return review.result()

    def _connect_boards(self, settings: RigSettings) -> None:
        if settings.ports or settings.find_ports:
            self._ports = SerialPorts(settings.ports, self._rig)
        if settings.research_address:
            try:
                ResearchServer(settings.research_address, settings.research_rig, self._rig)
            except BadInput as problem:
                self._tell(str(problem))

    def _report_devices(self) -> None:
        answering = {board.place for board in self._rig.state.attached}
        complaints = self._ports.complaints() if self._ports else {}
        report = replace(
            self._sound.report,
            midi_inputs=self._midi.names if self._midi else (),
            robot_connected=bool(self._robot_port and self._robot_port.connected),
            port_problems=tuple(text for path, text in complaints.items() if path not in answering),
        )
        if report != self._reported:
            self._reported = report
            self._send(report)

    def _choose_instrument(self, flute: bool) -> None:
        """With no window, a session hears silence only for want of a flute."""
        wanted = None if flute else SILENCE
        if self._take == SILENCE and not self._machine.take and self._machine.take != wanted:
            self._dispatch(self._machine.perform(UseTake(wanted), self._clock.now_s())[1])

    def _answer(self, request: Request) -> None:
        if isinstance(request.command, Ouch):
            self._rig.stop(why=None)
        was_acoustic = self._machine.state.acoustic
        outcome, caused = self._machine.perform(request.command, self._clock.now_s())
        self._dispatch(caused)
        if not was_acoustic:
            self._say_if_deaf()
        self._send(Answer(request.number, outcome))

    def _speaks(self, speech: Speak, start_s: float) -> None:
        self._send(SpeechScheduled(speech.number, start_s))
        if self._robot:
            self._robot.lips.follow(start_s, speech.samples, speech.rate, self._clock.now_s())

    def _dispatch(self, caused: Sequence[Event], stamp_s: float | None = None) -> None:
        """A note with that stamp is the live one that caused these events."""
        for event in caused:
            if isinstance(event, Guide):
                for gloves in self._gloves:
                    gloves.move(event)
                continue
            if isinstance(event, events.PracticeStarted):
                self._say_what_the_take_lacks()
                self._rig.driver.foresight = Foresight(
                    event.origin_s, event.passage, self._machine.state.haptics, self._machine.state.wind
                )
            elif isinstance(event, events.ReferenceStarted) and event.haptics:
                self._rig.remind_if_held()
                self._rig.driver.foresight = Foresight(
                    event.origin_s, event.passage, event.haptics, self._machine.state.wind
                )
            elif isinstance(event, events.PracticeEnded | events.ReferenceEnded):
                self._rig.driver.foresight = None
                self._rig.driver.relax()
            sounds_already = isinstance(event, NoteOn | NoteOff) and event.at_s == stamp_s
            if not sounds_already and not self._robot_plays(event):
                self._sound.follow(event)
            self._send(event)

    def _end_a_take_that_lost(self, stopped: frozenset[SoundDevice]) -> None:
        """Its notes would count as missed, through no fault of the learner's."""
        state = self._machine.state
        unheard = state.acoustic and any(device.kind == "input" for device in stopped)
        silenced = SoundDevice("output", "") in stopped
        if (state.activity == "practice" and (unheard or silenced)) or (state.is_being_felt and stopped):
            self._dispatch(self._machine.perform(InterruptSession(), self._clock.now_s())[1])

    def _say_what_the_take_lacks(self) -> None:
        if self._machine.state.guides:
            self._rig.remind_if_held()
        self._say_if_deaf()

    def _say_if_deaf(self) -> None:
        if self._machine.state.acoustic and self._machine.take is None and self._sound.deaf:
            self._tell(
                "No microphone is working, so your playing is not heard. To see why, run: fipple doctor"
            )

    def _robot_plays(self, event: Event) -> bool:
        state, port = self._machine.state, self._robot_port
        if (
            isinstance(event, events.PracticeStarted)
            and state.partner == "robot"
            and not (port and port.connected)
        ):
            self._tell(
                "No robot is connected, so the speakers play its part. Set FIPPLE_ROBOT to its MIDI port."
            )
        if not (self._robot and port):
            return False
        muted = state.levels["reference"].muted
        if (
            isinstance(event, events.PartnerStruck)
            and event.timbre != DRUMS
            and state.partner == "robot"
            and port.connected
            and not muted
        ):
            self._robot.strike(event.due_s, event.pitch, event.length_s, event.loudness)
            return True
        can_play = state.wind and port.connected and not muted
        if isinstance(event, events.ReferenceStarted) and event.instead is None and can_play:
            self._robot.play(event.origin_s, event.passage.notes)
            return True
        if isinstance(event, events.ReferenceEnded | events.PracticeEnded) or muted:
            self._robot.stop()
        return False

    def _tell(self, text: str) -> None:
        self._send(events.Notice(self._clock.now_s(), text))
