"""The machine's real-time loop: it joins the machine to the clock, the sound device, MIDI and the gloves."""

from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue

from music_machine import events
from music_machine.audio.clock import SampleClock
from music_machine.audio.output import SoundOutput
from music_machine.events import Event
from music_machine.haptics.gloves import Guide, ScreenGloves
from music_machine.instruments.messages import Breath, NoteOff, NoteOn, Playing
from music_machine.instruments.midi_ports import MidiPorts
from music_machine.live.wire import Answer, ClockOffset, Request, Setup
from music_machine.machine import Machine
from songs.errors import BadInput

_HOUSEKEEPING_S = 0.25


class Runner:
    def __init__(self, setup: Setup, send: Callable[[object], None]) -> None:
        devices = setup.devices
        self._send = send
        self._clock = SampleClock(setup.clock_offset_s)
        self._inbox: SimpleQueue[Request | NoteOn | NoteOff | None] = SimpleQueue()
        self._gloves = [*(make() for make in devices.gloves), ScreenGloves(send)]
        self._output: SoundOutput | None = None
        self._sound_stalled = False
        if devices.midi_name is not None:
            MidiPorts(devices.midi_name, self._clock.now_s, self.play, self._tell)
        if devices.sound:
            try:
                self._output = SoundOutput(self._clock)
                self._output.mixer.set_levels(setup.state.levels)
            except BadInput as problem:
                self._tell(str(problem))
        self._machine = Machine(setup.state, devices.take, self._output.delay_s if self._output else 0.0)

    def play(self, playing: Playing) -> None:
        """Called on the instrument's own thread. The sound does not wait for the loop."""
        if self._output:
            self._output.mixer.play(playing)
        if not isinstance(playing, Breath):
            self._inbox.put(playing)

    def request(self, request: Request) -> None:
        self._inbox.put(request)

    def stop(self) -> None:
        self._inbox.put(None)

    def run(self) -> None:
        try:
            self._loop()
        finally:
            for gloves in self._gloves:
                with suppress(Exception):  # One pair that fails must not keep another pushing.
                    gloves.release(self._clock.now_s())

    def _loop(self) -> None:
        housekeeping_s = 0.0
        while True:
            wake_s = min(self._machine.deadline_s, housekeeping_s)
            try:
                message = self._inbox.get(timeout=max(0.0, wake_s - self._clock.now_s()))
            except Empty:
                now_s = self._clock.now_s()
                self._dispatch(self._machine.advance(now_s))
                if now_s >= housekeeping_s:
                    self._keep_house()
                    housekeeping_s = now_s + _HOUSEKEEPING_S
                continue
            if message is None:
                return
            if isinstance(message, Request):
                outcome, caused = self._machine.perform(message.command, self._clock.now_s())
                self._dispatch(caused)
                self._send(Answer(message.number, outcome))
            else:
                self._dispatch(self._machine.hear(message), already_sounding=message)

    def _dispatch(self, caused: list[Event], already_sounding: Playing | None = None) -> None:
        for event in caused:
            if isinstance(event, Guide):
                for gloves in self._gloves:
                    gloves.move(event)
                continue
            if event is not already_sounding:
                self._sound(event)
            self._send(event)

    def _sound(self, event: Event) -> None:
        if not self._output:
            return
        mixer = self._output.mixer
        match event:
            case NoteOn() | NoteOff():
                mixer.play(event)
            case events.StateChanged(state=state):
                mixer.set_levels(state.levels)
            case events.PracticeStarted(timed=True):
                mixer.schedule_metronome(event.origin_s, event.passage.metronome())
            case events.ReferenceStarted():
                mixer.schedule_reference(event.origin_s, event.passage.notes)
            case events.PracticeEnded():
                mixer.silence("metronome")
            case events.ReferenceEnded(completed=False):
                mixer.silence("reference")

    def _keep_house(self) -> None:
        self._send(ClockOffset(self._clock.offset_s))
        stalled = bool(self._output and self._output.stalled)
        if stalled and not self._sound_stalled:
            self._tell("The sound device has stopped. Reconnect it and start Fipple again to hear the music.")
        self._sound_stalled = stalled

    def _tell(self, text: str) -> None:
        self._send(events.Notice(self._clock.now_s(), text))
