"""Runs the listener's process while an acoustic instrument is chosen, and joins it to the machine."""

import subprocess
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Protocol

from music_machine.audio.signals import Captured, SoundDevices
from music_machine.audio.voices import HUSH_S
from music_machine.events import Event, StateChanged
from music_machine.instruments.messages import NoteHeard, NoteOff
from music_machine.link import MachineLink
from music_machine.listening.meter import READ_EVERY_S, MeterReading
from music_machine.live.wire import FromDevices, Overheard, SoundTheRoom
from music_machine.processes.child import Sender, spawn
from music_machine.processes.restarts import Restarts
from music_machine.state import MachineState

_MOST_RESTARTS = 3


class WithMicrophone(MachineLink, Protocol):
    def listen_to_devices(self, listener: Callable[[FromDevices], None]) -> None: ...
    def send(self, message: Overheard | SoundTheRoom) -> None: ...


class NoteListenerProcess:
    """Starts, feeds and restarts the process in which a `NoteListener` runs."""

    def __init__(self, machine: WithMicrophone, log: Path, tell: Callable[[str], None]) -> None:
        self.reading: MeterReading | None = None
        """None while nothing is heard."""
        self.deaf = False
        """No microphone would open at the start."""
        self.process: subprocess.Popen[bytes] | None = None
        self._machine = machine
        self._log = log
        self._tell = tell
        self._piano: bool | None = None
        self._sender: Sender | None = None
        self._listening = self._started = self._closing = False
        self._readings = 0
        self._lock = threading.Lock()
        machine.listen(self._follow)
        machine.listen_to_devices(self._from_devices)
        self._choose(machine.state)

    @property
    def ready(self) -> bool:
        """It has heard the room, so it knows Fipple's own sound."""
        return self.reading is not None and self._readings * READ_EVERY_S > HUSH_S

    def close(self) -> None:
        with self._lock:
            self._closing = True
        if self.process:
            self.process.kill()

    def _follow(self, event: Event) -> None:
        if isinstance(event, StateChanged):
            self._choose(event.state)

    def _choose(self, state: MachineState) -> None:
        piano = state.wind is None if state.acoustic else None
        with self._lock:
            if piano == self._piano:
                return
            self._piano, self._listening, self.reading = piano, False, None
            if self._sender and piano is not None:
                self._sender.send(piano)
            elif piano is not None and not self._started:
                self._started = True
                threading.Thread(target=self._supervise, daemon=True, name="note listener").start()

    def _from_devices(self, message: FromDevices) -> None:
        if isinstance(message, SoundDevices):
            self.deaf = not message.microphone
        elif isinstance(message, Captured) and self._listening and self._sender:
            self._sender.send(message)

    def _supervise(self) -> None:
        restarts, again = Restarts(_MOST_RESTARTS), True
        while again:
            with self._lock:
                if self._closing:
                    return
                self.process, self._sender, messages = spawn("music_machine.listening", self._log)
                self._sender.send(bool(self._piano))
            for message in messages:
                self._from_listener(message)
            self._listening, self.reading = False, None
            self.process.kill()
            self.process.wait()
            self._sender.close()
            if self._closing:
                return
            again = restarts.one_more()
            self._tell(
                "Listening stopped and is being started again. Play that once more in a moment."
                if again
                else f"Listening keeps stopping, so your playing is not heard. See {self._log}."
            )

    def _from_listener(self, message: object) -> None:
        match message:
            case bool():
                self._listening, self.reading = message == self._piano, None
            case MeterReading() if self._listening:
                if self.reading is None:
                    self._machine.send(SoundTheRoom())
                    self._readings = 0
                self.reading, self._readings = message, self._readings + 1
            case NoteOff():
                self._machine.send(Overheard(message))
            case NoteHeard() if self._listening and self.ready:
                self._machine.send(Overheard(message))
