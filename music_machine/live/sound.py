"""The machine's sound devices: the main output, an output for speech alone, and the microphone."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeVar

from music_machine import events
from music_machine.audio import voices
from music_machine.audio.clock import SampleClock
from music_machine.audio.cueing import Cueing
from music_machine.audio.microphone import Microphone
from music_machine.audio.output import SoundOutput
from music_machine.audio.signals import Block, Captured, SoundDevices, Speak
from music_machine.audio.timbres.bank import bank_of
from music_machine.events import Event
from music_machine.following.orchestra import Orchestra
from music_machine.instruments.messages import Breath, NoteOff, NoteOn, Pedal
from music_machine.instruments.tones import timbre_of
from music_machine.live.playback import Playback
from music_machine.live.wire import DeviceReport, Devices, Probe, SoundDevice, SoundHealth, UseDelays
from music_machine.state import MachineState
from songs.errors import BadInput

Device = TypeVar("Device")
_STOPPED = {
    "output": "The sound device has stopped. Reconnect it, and it is used again between takes.",
    "input": "The microphone has stopped. Reconnect it, and it is used again between takes.",
}


class Sound:
    """Opens the machine's sound devices, and carries on when one is lost."""

    def __init__(
        self,
        devices: Devices,
        state: MachineState,
        clock: SampleClock,
        send: Callable[[object], None],
        tell: Callable[[str], None],
    ) -> None:
        self._clock = clock
        self._send = send
        self._tell = tell
        self._problems: set[str] = set()
        self._wanted: dict[SoundDevice, SoundOutput | Microphone | None] = {}
        self._health = SoundHealth()
        self._why_not_open: dict[SoundDevice, str] = {}
        self._microphone_is_lent = False
        self._bank = self._open(partial(bank_of, devices.soundfont))
        self._main = self._open_output(clock, "") if devices.sound else None
        self._cueing = Cueing(self._main.mixer) if self._main else None
        own = None
        if devices.sound and devices.speech_output:
            own = self._open_output(SampleClock(clock.offset_s), devices.speech_output)
        self._speech = own or self._main
        self._outputs = [output for output in (self._main, own) if output]
        self._devices = devices
        self._orchestra: Orchestra | None = None
        self._microphone: Microphone | None = None
        self._open_microphone(devices.microphone)
        self._prepare_for(state)
        send(SoundDevices(output=self._speech is not None, microphone=self._microphone is not None))

    @property
    def delay_s(self) -> float:
        return self._main.delay_s if self._main else 0.0

    @property
    def capture_delay_s(self) -> float:
        """From a click to the stamp of a note that is played with it. 0 until it is measured."""
        return 0.0 if self._devices.round_trip_s is None else self._devices.round_trip_s - self.delay_s

    @property
    def keys_delay_s(self) -> float:
        """By which the speakers are later than they report."""
        return max(0.0, self._devices.keys_delay_s - self.delay_s) if self._main else 0.0

    @property
    def deaf(self) -> bool:
        return any(
            device.kind == "input" and (not opened or opened.stalled)
            for device, opened in self._wanted.items()
        )

    @property
    def report(self) -> DeviceReport:
        rate = self._main.mixer.rate if self._main else 0
        return DeviceReport(self._health, tuple(self._why_not_open.items()), rate, self.delay_s)

    def use_delays(self, delays: UseDelays) -> None:
        self._devices = replace(self._devices, **vars(delays))

    def probe(self, probe: Probe) -> None:
        """With no times, what is still to come is dropped."""
        if self._main and not probe.times_s:
            self._main.mixer.silence("metronome")
        for at_s in probe.times_s:
            if self._main:
                self._main.mixer.probe(at_s, probe.samples)

    def lend_microphone(self, wanted: bool) -> None:
        name = self._devices.instrument_microphone
        if wanted and not self._microphone:
            self._open_microphone(name)
            self._microphone_is_lent = self._microphone is not None
        elif not wanted and self._microphone and self._microphone_is_lent:
            self._microphone.close()
            self._microphone, self._microphone_is_lent = None, False
            device = SoundDevice("input", name or "")
            del self._wanted[device]
            self._health = replace(self._health, working=self._health.working - {device})

    def sound_the_room(self) -> None:
        if self._main:
            self._main.mixer.probe(self._clock.now_s(), voices.hush(self._main.mixer.rate))

    def follow(self, event: Event | Breath | Pedal) -> None:
        if isinstance(event, events.StateChanged):
            self._prepare_for(event.state)
            for output in self._outputs:
                output.mixer.set_levels(event.state.levels)
        if not (self._main and self._cueing):
            return
        self._cueing.follow(event)
        match event:
            case NoteOn() | NoteOff() | Breath() | Pedal(controller=64):
                self._main.mixer.play(event)
            case events.OrchestraSteered() if self._orchestra:
                self._orchestra.steer(event)
            case events.PracticeEnded() if self._orchestra:
                self._orchestra.steer(None)

    def _prepare_for(self, state: MachineState) -> None:
        if self._main:
            self._main.mixer.choose_instrument(timbre_of(state.instrument))
        if state.acoustic and state.activity == "idle" and not self._microphone:
            self._open_microphone(self._devices.instrument_microphone)
        if self._main and state.backing != (self._orchestra.path if self._orchestra else ""):
            make = partial(Orchestra, state.backing, self._main.mixer.rate)
            self._main.mixer.backing = self._orchestra = self._open(make) if state.backing else None

    def _open_output(self, clock: SampleClock, name: str) -> SoundOutput | None:
        outcome = "FIPPLE_SPEECH_OUTPUT is not used. " if name else ""
        device = SoundDevice("output", name)
        output = self._open(partial(SoundOutput, clock, name, self._bank), outcome, device)
        self._wanted[device] = output
        return output

    def _open_microphone(self, name: str | None) -> None:
        if name is not None:
            outcome = "There is no microphone, because of FIPPLE_MICROPHONE. " if name else ""
            device, make = SoundDevice("input", name), partial(Microphone, self._clock, name, self._capture)
            self._wanted[device] = self._microphone = self._open(make, outcome, device)

    def play_back(self, playback: Playback) -> None:
        if self._main:
            self._main.mixer.choose_instrument(playback.timbre)
            self._main.mixer.schedule_metronome(0.0, playback.clicks)
            self._main.mixer.schedule_tones(0.0, playback.reference)

    def speak(self, speech: Speak, scheduled: Callable[[float], None]) -> None:
        if output := self._speech:
            output.mixer.speak(
                speech.samples, speech.rate, lambda sample: scheduled(output.seconds_on(self._clock, sample))
            )

    def stop_speaking(self) -> None:
        if self._speech:
            self._speech.mixer.silence("speech")

    def look_for_stalls(self) -> frozenset[SoundDevice]:
        """Returns the devices that have just stopped."""
        working = frozenset(name for name, opened in self._wanted.items() if opened and not opened.stalled)
        health = SoundHealth(working, frozenset(self._wanted) - working)
        stopped = self._health.working - working
        if health != self._health:
            for kind in sorted({device.kind for device in stopped}):
                self._tell(_STOPPED[kind])
            self._health = health
            self._send(health)
        return stopped

    def _capture(self, block: Block) -> None:
        self._send(Captured(block, tuple(output.take_played(self._clock) for output in self._outputs)))

    def _open(
        self, make: Callable[[], Device], outcome: str = "", device: SoundDevice | None = None
    ) -> Device | None:
        try:
            return make()
        except BadInput as problem:
            self._complain(f"{outcome}{problem}")
            if device:
                self._why_not_open[device] = str(problem)
            return None

    def _complain(self, text: str) -> None:
        if text not in self._problems:
            self._problems.add(text)
            self._tell(text)
