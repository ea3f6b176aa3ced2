"""A machine that runs on a browser's clock.

Its time moves only when the browser says so, and the socket keeps things in order. So however slow the
network is, a note always arrives before the moment at which it would count as missed.
"""

import math
import threading
import time
from collections.abc import Callable, Collection
from dataclasses import replace

from fipple.studio.outbox import Outbox
from music_machine.audio import voices
from music_machine.audio.signals import Captured
from music_machine.commands import InterruptSession, MachineCommand, OpenSong, Outcome
from music_machine.events import Event
from music_machine.instruments.messages import NoteOff, NoteOn, Sustain
from music_machine.link import LocalMachine
from music_machine.listening.meter import known_after_s
from music_machine.live.wire import FromDevices, Overheard, SoundTheRoom
from music_machine.machine import Machine
from music_machine.state import Instrument, MachineState

_NETWORK_S = 0.05
_HUSH_RATE = 48_000
_LONGEST_GUESS_S = 0.6
_LISTENER_AWAITED_S = 3.0


class BrowserMachine(LocalMachine):
    """A `MachineLink` whose clock and playing come from a browser."""

    def __init__(
        self, state: MachineState, delay_s: float, outbox: Outbox, by_microphone: Collection[Instrument] = ()
    ) -> None:
        super().__init__(Machine(state, None, delay_s + _NETWORK_S))
        self.slurs_known_after_s = 0.0
        self._outbox = outbox
        self._by_microphone = by_microphone
        self._delay_s = delay_s
        self._told = 0.0, time.monotonic()
        self._wake_s = math.inf
        self._device_listeners: list[Callable[[FromDevices], None]] = []
        self._lock = threading.RLock()
        self._closed = False

    def now_s(self) -> float:
        told_s, then_s = self._told
        return told_s + min(time.monotonic() - then_s, _LONGEST_GUESS_S)

    def listen_to_devices(self, listener: Callable[[FromDevices], None]) -> None:
        self._device_listeners.append(listener)

    def perform(self, command: MachineCommand) -> Outcome:
        with self._lock:
            if isinstance(command, OpenSong) and command.instrument != self.state.instrument:
                command = replace(
                    command, acoustic=command.acoustic or command.instrument in self._by_microphone
                )
            # In a take, notes may still be on their way, so it must not run ahead of them.
            now_s = self._told[0] - self._behind_s if self.state.activity == "practice" else self.now_s()
            outcome, events = self._machine.perform(command, now_s)
            self._dispatch(events)
        return outcome

    def tick(self, now_s: float, listened_until_s: float | None = None) -> None:
        with self._lock:
            self._told = now_s, time.monotonic()
            if listened_until_s is not None and self.state.partner == "off":
                now_s = min(now_s, max(listened_until_s, now_s - _LISTENER_AWAITED_S))
            self._dispatch(self._machine.advance(now_s - self._behind_s))

    def hear(self, message: NoteOn | NoteOff | Sustain) -> None:
        with self._lock:
            if not self._closed:
                self._dispatch(
                    self._machine.hear(replace(message, at_s=round(message.at_s - self._delay_s, 6)))
                )

    def capture(self, sound: Captured) -> None:
        for listener in self._device_listeners:
            listener(sound)

    def send(self, message: Overheard | SoundTheRoom) -> None:
        if isinstance(message, Overheard):
            self.hear(message.message)
        else:
            self._outbox.sound("room", self.now_s() + 0.1, voices.hush(_HUSH_RATE), _HUSH_RATE)

    def close(self) -> None:
        with self._lock:
            self.perform(InterruptSession())
            self._closed = True

    @property
    def _behind_s(self) -> float:
        state = self.state
        if state.acoustic and state.partner != "off":
            return 0.0
        if state.acoustic:
            return self._delay_s + known_after_s(state)
        return self._delay_s + (self.slurs_known_after_s if state.haptics.timing == "fixed" else 0.0)

    def _dispatch(self, events: list[Event]) -> None:
        super()._dispatch(events)
        if (wake_s := self._machine.deadline_s + self._behind_s) != self._wake_s:
            self._wake_s = wake_s
            # The browser gives the time again then.
            self._outbox.send("wake", at_s=None if wake_s == math.inf else wake_s)
