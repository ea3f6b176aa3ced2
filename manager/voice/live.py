"""The voice in real time: it starts the voice's process, and joins that to the machine and the workshop."""

import subprocess
import threading
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from manager.dialogue.actions import Draft, VoiceBegan, VoiceDismissed
from manager.dialogue.speech_output import TextOnlySpeech
from manager.journal_lines import HearingLine, VoicedLine
from manager.voice import wire
from manager.voice.handover import hand_over
from manager.voice.hearing.turns import Addressing, Turn
from manager.voice.speaking.speaker import Order, Speaker, Synthesise, Synthesised, Voiced, VoiceSpeed
from manager.voice.wire import VoiceSettings
from manager.workshop.inbox import Inbox
from music_machine.audio.signals import Captured, SoundDevices, SpeechScheduled
from music_machine.events import Event, StateChanged
from music_machine.instruments.messages import Pedal
from music_machine.live.client import LiveMachine
from music_machine.live.wire import FromDevices
from music_machine.processes.child import Sender, spawn
from music_machine.processes.restarts import Restarts

_MOST_RESTARTS = 3
_VOICE_WORTH_WAITING_S = 25.0
_TEACHER_CHARACTERS_KEPT = 400


class LiveVoice:
    """Runs the voice's process, and joins it to the machine and the workshop.

    `from_file` is for a file that stands in for the microphone, and is given to `hear`.
    """

    def __init__(
        self,
        settings: VoiceSettings,
        machine: LiveMachine,
        inbox: Inbox,
        text_only: TextOnlySpeech,
        show_progress: Callable[[str, float], None],
        from_file: bool = False,
        voiced_ahead: dict[str, Synthesised] | None = None,
    ) -> None:
        self.situation = settings.situation
        self.hears: bool | None = None
        """None until it is known."""
        self.ready = False
        """It can speak now, or it is known that it cannot."""
        self.loading: dict[str, wire.Loading] = {}
        self.level = wire.InputLevel(0.0, 0.0, between_turns=True)
        self.speaker = Speaker(self._order, text_only, machine.now_s() + _VOICE_WORTH_WAITING_S)
        self.speaker.speed = machine.state.voice_speed
        self.process: subprocess.Popen[bytes] | None = None
        self._settings = settings
        self._machine = machine
        self._inbox = inbox
        self._show_progress = show_progress
        self._from_file = from_file
        self._voiced_ahead = voiced_ahead or {}
        self._sender: Sender | None = None
        self._started = self._closing = False
        self._lock = threading.Lock()
        machine.listen(self._follow)
        machine.listen_to_devices(self._from_devices)

    def hear(self, captured: Captured) -> None:
        if self.hears is not False and (self.situation.addressing != "off" or not self.level.between_turns):
            self._send(captured)

    def press(self, down: bool) -> None:
        self._send(wire.TalkButton(down))

    def set_addressing(self, addressing: Addressing) -> None:
        self._change(addressing=addressing)

    def close(self) -> None:
        self._closing = True
        if self.process:
            self.process.kill()

    def _from_devices(self, message: FromDevices) -> None:
        match message:
            case Captured() if not self._from_file:
                self.hear(message)
            case SpeechScheduled():
                self._tell_speaker(message)
            case Pedal() if message.controller == self._settings.pedal_controller:
                self.press(message.down and self.situation.addressing == "push")
            case SoundDevices() if not self._started:
                self._started = True
                hears, speaks = (
                    (message.microphone and self.situation.addressing != "off") or self._from_file,
                    message.output and bool(self._settings.voice),
                )
                if not hears:
                    self.hears = False
                if speaks:
                    self._inbox.post(lambda _: self.speaker.voiced_ahead.update(self._voiced_ahead))
                else:
                    self._tell_speaker(VoiceSpeed(None))
                if hears or speaks:
                    threading.Thread(target=self._supervise, args=(hears, speaks), daemon=True).start()

    def _supervise(self, hears: bool, speaks: bool) -> None:
        log = self._settings.home / "voice.log"
        restarts, again = Restarts(_MOST_RESTARTS), True
        while again:
            self.loading = {"voice": wire.Loading("voice", "Warming up my voice", 0.0)} if speaks else {}
            with self._lock:
                self.process, sender, messages = spawn("manager.voice", log)
                sender.send(wire.Setup(replace(self._settings, situation=self.situation), hears, speaks))
                self._sender = sender
            for message in messages:
                self._from_worker(message)
            self.process.kill()
            self.process.wait()
            sender.close()
            if self._closing:
                return
            again = restarts.one_more()
            self.hears = None if hears and again else False
            self.loading = {}
            self._tell_speaker(VoiceSpeed(None, _VOICE_WORTH_WAITING_S if speaks and again else 0.0))
            self._inbox.post(VoiceDismissed())
            self._inbox.notice(
                "The voice stopped and is being started again. Say that once more in a moment."
                if again
                else f"The voice keeps stopping, so it is off. See {log}."
            )

    def _from_worker(self, message: object) -> None:
        match message:
            case wire.InputLevel():
                self.level = message
            case VoiceBegan() | Draft() | VoiceDismissed() | Turn():
                hand_over(message, self._inbox, self._settings.kept_audio)
            case Synthesised():
                self._tell_speaker(message)
            case wire.Opening(text=text, sound=sound):
                self._inbox.post(lambda _: self.speaker.voiced_ahead.update({text: sound}))
            case VoiceSpeed():
                self._loaded("voice")
                self._tell_speaker(message)
            case wire.Hearing(works=works):
                self._loaded("hearing")
                self.hears = works
                self._inbox.record(HearingLine(works))
            case wire.Loading():
                self.loading = {**self.loading, message.part: message}
                self._show_progress(message.text, message.share)
            case wire.Trouble(text=text):
                self._inbox.notice(text)

    def _order(self, order: Order) -> None:
        if isinstance(order, Synthesise):
            self._send(order)
        elif isinstance(order, Voiced):
            self._change(
                teacher_said=f"{self.situation.teacher_said} {order.text}"[-_TEACHER_CHARACTERS_KEPT:]
            )
            start_s, synthesis_s = round(order.start_s, 4), round(order.synthesis_s, 4)
            self._inbox.record(VoicedLine(order.text, start_s, synthesis_s))
        else:
            self._machine.send(order)

    def _follow(self, event: Event) -> None:
        if isinstance(event, StateChanged):
            state = event.state
            self.speaker.speed = state.voice_speed
            self._change(
                song=state.song.title, practising=state.activity == "practice", being_felt=state.is_being_felt
            )

    def _change(self, **changes: Any) -> None:
        with self._lock:
            self.situation = replace(self.situation, **changes)
            self._send(self.situation)

    def _loaded(self, part: str) -> None:
        self.loading = {name: loading for name, loading in self.loading.items() if name != part}

    def _tell_speaker(self, news: Synthesised | SpeechScheduled | VoiceSpeed) -> None:
        self.ready |= isinstance(news, VoiceSpeed)
        self._inbox.post(partial(self.speaker.take, news))

    def _send(self, message: object) -> None:
        if self._sender:
            self._sender.send(message)
