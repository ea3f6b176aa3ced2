"""Starts the machine's process, talks to it, and starts it again if it dies."""

import math
import subprocess
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from itertools import count
from pathlib import Path

from music_machine.commands import InterruptSession, MachineCommand, Outcome, TrustDelay
from music_machine.events import Event, MachineLost, Notice, StateChanged
from music_machine.haptics.gloves import Guide, ScreenGloves
from music_machine.instruments.messages import Holes
from music_machine.link import Listener
from music_machine.live.sound_watch import SoundWatch
from music_machine.live.wire import (
    AllowGloves,
    Answer,
    ClockOffset,
    DeviceReport,
    Devices,
    FromDevices,
    Request,
    Setup,
    SoundHealth,
    StillHere,
    ToDevices,
    UseDelays,
)
from music_machine.processes.child import spawn
from music_machine.processes.restarts import Restarts
from music_machine.processes.waiting import wait_until
from music_machine.rig.calibration import Calibration
from music_machine.rig.fitting import EndFitting
from music_machine.rig.rig import RigSettings
from music_machine.rig.state import RigState
from music_machine.state import MachineState

_PATIENCE_S = 10.0
_LOADS_WITHIN_S = 60.0
_MOST_RESTARTS = 5
_ANSWER_EVERY_S = 0.02
_LOST = Outcome(False, "The music machine did not answer. Try again.")
_RESTARTED = "The music machine stopped and was started again. Anything that was playing was cut off."
_RENEWED = "The sound device is back."


def _wait_or_kill(process: subprocess.Popen[bytes], patience_s: float) -> None:
    try:
        process.wait(patience_s)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()


class LiveMachine:
    """The machine in a process of its own, with sound, instruments and boards."""

    real_time = True

    def __init__(self, state: MachineState, devices: Devices, log: Path) -> None:
        self.state = state
        self.rig = RigState()
        self.report: DeviceReport | None = None
        """None while the process is starting."""
        self.holes: tuple[bool, ...] = ()
        self.window_alive_until_s = math.inf
        """On the system's clock. A window that takes Escape renews this, or the gloves stop."""
        self._devices = devices
        self._log = log
        self._clock_offset_s = -time.perf_counter()
        self._listeners: list[Listener] = []
        self._device_listeners: list[Callable[[FromDevices], None]] = []
        self._screen_gloves = ScreenGloves(self._publish)
        self._numbers = count()
        self._awaited: dict[int, Future[Outcome]] = {}
        self._closing = self._renewing = self._given_up = False
        self._changing_process = threading.Lock()
        self._sound_watch = SoundWatch(self._at_rest, self._renew)
        self._reader = threading.Thread(target=self._supervise, daemon=True, name="machine link")
        self._spawn()

    @property
    def devices(self) -> Devices:
        return self._devices

    @property
    def rig_settings(self) -> RigSettings:
        return self._devices.rig

    def listen(self, listener: Listener) -> None:
        self._listeners.append(listener)

    def listen_to_devices(self, listener: Callable[[FromDevices], None]) -> None:
        self._device_listeners.append(listener)

    def start(self) -> None:
        """Begin delivering events. The process is already loading while listeners are being added."""
        self._reader.start()
        if self._devices.rig.ports or self._devices.rig.find_ports or self._devices.rig.research_address:
            threading.Thread(target=self._keep_answering, daemon=True, name="still here").start()

    def wait_until_loaded(self, unless: Callable[[], bool] = lambda: False) -> None:
        """On a slow or busy computer that takes longer than any answer may, and is no hang."""
        wait_until(lambda: self.report or self._given_up or self._closing or unless(), _LOADS_WITHIN_S)

    def now_s(self) -> float:
        return time.perf_counter() + self._clock_offset_s

    def step(self) -> bool:
        return False

    def send(self, message: ToDevices) -> None:
        with self._changing_process:
            self._sender.send(message)

    def allow_gloves(self, allowed: bool) -> None:
        with self._changing_process:
            self._devices = replace(self._devices, rig=replace(self._devices.rig, consented=allowed))
            self._sender.send(AllowGloves(allowed))

    def end_fitting(self, calibration: Calibration) -> None:
        with self._changing_process:
            self._devices = replace(self._devices, rig=replace(self._devices.rig, calibration=calibration))
            self._sender.send(EndFitting(calibration))

    def use_delays(self, delays: UseDelays) -> None:
        with self._changing_process:
            self._devices = replace(self._devices, **vars(delays))
            self._sender.send(delays)
        if delays.round_trip_s is not None:
            self.submit(TrustDelay())

    def submit(self, command: MachineCommand) -> Future[Outcome]:
        answer: Future[Outcome] = Future()
        with self._changing_process:
            if self._given_up:
                answer.set_result(self._not_running())
            else:
                number = next(self._numbers)
                self._awaited[number] = answer
                self._sender.send(Request(number, command))
        return answer

    def perform(self, command: MachineCommand) -> Outcome:
        if not self._reader.is_alive():
            return self._not_running()
        answer = self.submit(command)
        self.wait_until_loaded(unless=answer.done)
        try:
            return answer.result(_PATIENCE_S)
        except TimeoutError:
            self.process.kill()
            return _LOST

    def close(self) -> None:
        self._closing = True
        self._sound_watch.forget()
        self.submit(InterruptSession())
        self._sender.close()
        _wait_or_kill(self.process, 2)
        if self._reader.is_alive():
            self._reader.join(timeout=2)

    def _not_running(self) -> Outcome:
        return Outcome(False, f"The music machine is not running. See {self._log}.")

    def _keep_answering(self) -> None:
        while not self._closing:
            if self.rig.gloves != "none" and time.perf_counter() < self.window_alive_until_s:
                self.send(StillHere())
            time.sleep(_ANSWER_EVERY_S)

    def _at_rest(self) -> bool:
        return self.state.activity == "idle" and not self.state.routine

    def _renew(self) -> None:
        """Only a new process sees a sound device that has come back."""
        self._renewing, process = True, self.process
        self._sender.close()
        _wait_or_kill(process, 2)

    def _spawn(self) -> None:
        self.process, self._sender, self._messages = spawn("music_machine.live", self._log)
        self._sender.send(Setup(self.state, self._devices, self._clock_offset_s))

    def _supervise(self) -> None:
        restarts, again = Restarts(_MOST_RESTARTS), True
        while again:
            for message in self._messages:
                self._receive(message)
            self._sound_watch.forget()
            renewed, self._renewing = self._renewing, False
            again = renewed or restarts.one_more()
            if not self._closing:
                self._publish(MachineLost(self.now_s()))
            self._screen_gloves.release(self.now_s())
            _wait_or_kill(self.process, 0.2)
            if self._devices.robot and self.process.returncode and (self._closing or not again):
                self._rest_robot()
            if self._closing:
                return
            self._sender.close()
            self.state, self.rig, self.holes = (
                replace(self.state, activity="idle", routine=""),
                RigState(),
                (),
            )
            self.report = None
            with self._changing_process:
                self._devices = replace(self._devices, rig=replace(self._devices.rig, restarted=True))
                lost, self._awaited, self._given_up = self._awaited, {}, not again
                if again:
                    self._spawn()
            if again:
                news = _RENEWED if renewed else _RESTARTED
            else:
                news = f"The music machine keeps stopping. See {self._log}, and start Fipple again."
            self._publish(Notice(self.now_s(), news))
            self._publish(StateChanged(self.now_s(), self.state))
            for answer in lost.values():
                answer.set_result(_LOST)

    def _rest_robot(self) -> None:
        """A process that was killed could not do it, so another is started for that alone."""
        process, sender, _ = spawn("music_machine.live", self._log)
        sender.send(Setup(self.state, Devices(sound=False, midi_name=None, robot=self._devices.robot), 0.0))
        sender.close()
        _wait_or_kill(process, _PATIENCE_S)

    def _receive(self, message: object) -> None:
        if isinstance(message, RigState):
            self.rig = message
        elif isinstance(message, DeviceReport):
            self.report = message
        elif isinstance(message, Holes):
            self.holes = message.covered
        elif isinstance(message, FromDevices):
            for listener in self._device_listeners:
                listener(message)
        elif isinstance(message, SoundHealth):
            self._sound_watch.note(message)
        elif isinstance(message, ClockOffset):
            self._clock_offset_s = message.offset_s
        elif isinstance(message, Answer):
            if answer := self._awaited.pop(message.number, None):
                answer.set_result(message.outcome)
        elif isinstance(message, Guide):
            self._screen_gloves.move(message)
        elif isinstance(message, Event):
            if isinstance(message, StateChanged):
                self.state = message.state
            self._publish(message)

    def _publish(self, event: Event) -> None:
        for listener in self._listeners:
            listener(event)
