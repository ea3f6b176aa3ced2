"""One research board, from its hello until its connection ends. It does no I/O."""

import math
from collections.abc import Callable

from music_machine.instruments.messages import Holes, NoteOff, NoteOn
from music_machine.rig.board import LEFT_FINGERS, RIGHT_FINGERS, Condition, Latch, Levels, Play
from music_machine.rig.research import protocol
from music_machine.rig.research.files import ResearchRig
from music_machine.rig.research.gloves import ResearchGloves

# Its notes carry no time, and this is what the research system took their delay to be.
_INPUT_DELAY_S = 0.2
_PAUSE_AFTER_HELLO_S = 0.5


class ResearchBoard:
    """A `Board` that runs the research firmware, and is reached over the network."""

    input_delay_s = _INPUT_DELAY_S

    def __init__(
        self,
        place: str,
        role: str,
        rig: ResearchRig,
        send_stream: Callable[[bytes], None],
        send_datagram: Callable[[bytes], None],
        play: Play,
        now_s: float,
    ) -> None:
        self.place = place
        self._is_flute = role == "flute"
        self._fingers = {"left": LEFT_FINGERS, "right": RIGHT_FINGERS}.get(role, ())
        self._rig = rig
        self._send_stream = send_stream
        self._play = play
        self._gloves = ResearchGloves(self._fingers, rig, send_datagram)
        self._now_s = now_s
        self._go_ahead_s = now_s + _PAUSE_AFTER_HELLO_S
        self._started = False
        self._latch = Latch.RESET
        self._covered = [False] * 6
        self._sounding: int | None = None
        self._finger_moved = False

    @property
    def condition(self) -> Condition | None:
        if not self._started:
            return None
        return Condition(
            self._fingers, self._is_flute, self._latch, self._rig.calibrated, needs_no_resume=True
        )

    @property
    def deadline_s(self) -> float:
        return self._gloves.deadline_s if self._started else self._go_ahead_s

    def degrees(self, finger: int, level: int) -> float:
        return self._rig.angle(finger, level) - self._rig.neutral[finger]

    def push(self, levels: Levels, start_s: float | None = None) -> None:
        if self._latch == Latch.ARMED:
            self._gloves.push(levels, self._now_s if start_s is None else start_s)

    def relax(self) -> None:
        self._gloves.relax(-math.inf)

    def stop(self) -> None:
        self._latch = Latch.HOST
        if self._started:
            self._gloves.release_at_once(self._now_s)

    def resume(self) -> None:
        if self._started:
            self._latch = Latch.ARMED

    def advance(self, now_s: float) -> None:
        self._now_s = now_s
        if not self._started and now_s >= self._go_ahead_s:
            self._started = True
            threshold = protocol.FLUTE_TOUCH_THRESHOLD if self._is_flute else b""
            self._send_stream(protocol.GO_AHEAD + threshold)
        if self._started:
            self._gloves.advance(now_s)

    def receive(self, message: protocol.Message, now_s: float) -> None:
        if self._is_flute and isinstance(message, protocol.Finger):
            self._covered[message.finger], self._finger_moved = message.covered, True
            self._play(Holes(tuple(self._covered)))
        elif self._is_flute and isinstance(message, protocol.Note):
            pitch = message.pitch if 0 < message.pitch < 128 else None
            # The same pitch again is the tongue's doing, unless a finger moved that changes nothing.
            if pitch != self._sounding or not self._finger_moved:
                self._sound(pitch, now_s - _INPUT_DELAY_S)
            self._finger_moved = False

    def fall_silent(self) -> None:
        self._sound(None, self._now_s)
        if any(self._covered):
            self._play(Holes((False,) * 6))

    def _sound(self, pitch: int | None, at_s: float) -> None:
        if self._sounding:
            self._play(NoteOff(at_s, self._sounding))
        if pitch:
            self._play(NoteOn(at_s, pitch))
        self._sounding = pitch
