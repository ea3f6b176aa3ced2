"""The host's end of one link: handshake, heartbeat, resending and clock sync. It does no I/O."""

import math
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count

from music_machine.rig.serial_link.board_clock import BoardClock
from music_machine.rig.serial_link.frames import FrameDecoder, encode_frame
from music_machine.rig.serial_link.messages import (
    PROTOCOL_VERSION,
    Command,
    Hello,
    Message,
    Ping,
    Playing,
    Sensor,
    Status,
    Stop,
    Touch,
    Welcome,
    pack,
    unpack,
)

PING_EVERY_S = 0.025
_LOST_AFTER_S = 0.6
_MOST_UNANSWERED = 40
_NUMBERS = 256


@dataclass(frozen=True)
class _Asked:
    sent_s: float
    commands_sent: int
    resends: int
    stops: int
    """The count of stops that this ping carries, or 0 for an ordinary one."""


class Session:
    """Sends messages to a board, and sends them again until they are acknowledged.

    It lasts from a handshake until the board resets or falls silent.
    """

    def __init__(self, hello: Hello, write: Callable[[bytes], None], now_s: float) -> None:
        self.hello = hello
        self.status: Status | None = None
        self.sensor: Sensor | None = None
        self.clock = BoardClock()
        self.deadline_s = now_s
        self._write = write
        self._answered_s = now_s
        self._unanswered: deque[bytes] = deque()
        self._commands_sent = self._resends = self._stops = self._stops_confirmed = 0
        self._numbers = count(1)
        self._asked: dict[int, _Asked] = {}

    @property
    def stopping(self) -> bool:
        return self._stops_confirmed < self._stops

    @property
    def up_to_date(self) -> bool:
        """Whether `status` shows the effect of all that was sent."""
        return bool(self.status) and not self._unanswered and not self.stopping

    def lost(self, now_s: float) -> bool:
        return now_s - self._answered_s > _LOST_AFTER_S or len(self._unanswered) > _MOST_UNANSWERED

    def command(self, command: Command) -> None:
        self._unanswered.append(encode_frame(pack(command, self._commands_sent % _NUMBERS)))
        self._commands_sent += 1
        self._write(self._unanswered[-1])
        self.deadline_s = -math.inf

    def stop(self) -> None:
        """Until it is confirmed, stops go out in place of pings, so losing them all also releases."""
        self._stops += 1
        self._write(encode_frame(pack(Stop(0), 0)))
        self.deadline_s = -math.inf

    def advance(self, now_s: float) -> None:
        if now_s >= self.deadline_s:
            number = next(self._numbers) % (_NUMBERS - 1) + 1
            self._asked[number] = _Asked(
                now_s, self._commands_sent, self._resends, self._stops if self.stopping else 0
            )
            ping = Stop(number) if self.stopping else Ping(number)
            self._write(encode_frame(pack(ping, self._commands_sent % _NUMBERS)))
            self.deadline_s = now_s + PING_EVERY_S

    def take_status(self, status: Status, now_s: float) -> None:
        if not (asked := self._asked.pop(status.number, None)):
            return
        self.status, self._answered_s = status, now_s
        self._stops_confirmed = max(self._stops_confirmed, asked.stops)
        self.clock.add(asked.sent_s, status.board_us, now_s)
        missing = (self._commands_sent - status.expected) % _NUMBERS
        while len(self._unanswered) > missing:
            self._unanswered.popleft()
        # The line keeps its order, so what was sent before this ping and has not arrived is lost.
        if self._commands_sent - missing < asked.commands_sent and asked.resends == self._resends:
            self._resends += 1
            self._write(b"".join(self._unanswered))
            self.deadline_s = -math.inf


class Link:
    """Greets whatever is on a serial port, and keeps a session with it if it is a board.

    Nothing is written until the other end has shown itself to be a Fipple board.
    """

    def __init__(self, write: Callable[[bytes], None], random_bits: Callable[[int], int]) -> None:
        self.session: Session | None = None
        self.version_heard: int | None = None
        self._write = write
        self._random_bits = random_bits
        self._decoder = FrameDecoder()
        self._offered = 0
        self._last_sequence: int | None = None

    def receive(self, data: bytes, now_s: float) -> Iterator[Session | Playing | Touch]:
        for frame in self._decoder.feed(data):
            doubled, self._last_sequence = frame.sequence == self._last_sequence, frame.sequence
            message: Message | None = unpack(frame)
            if isinstance(message, Hello):
                yield from self._greet(message, now_s)
            elif self.session and isinstance(message, Status):
                self.session.take_status(message, now_s)
            elif self.session and isinstance(message, Sensor):
                self.session.sensor = message
            elif self.session and isinstance(message, Playing | Touch) and not doubled:
                yield message

    def advance(self, now_s: float) -> None:
        if self.session and self.session.lost(now_s):
            self.session.stop()
            self.session, self._offered = None, 0
        if self.session:
            self.session.advance(now_s)

    def _greet(self, hello: Hello, now_s: float) -> Iterator[Session]:
        self.version_heard = hello.version
        if self._offered and hello.session == self._offered:
            if not self.session:
                self.session = Session(hello, self._write, now_s)
                yield self.session
            return
        if self.session or not self._offered:
            self.session, self._offered = None, self._random_bits(32) or 1
        if hello.version == PROTOCOL_VERSION:
            self._write(encode_frame(pack(Welcome(PROTOCOL_VERSION, self._offered), 0)))
