"""A board that runs Fipple's firmware: its gloves, its flute and its calibration. It does no I/O."""

import math
import secrets
from collections.abc import Callable

from music_machine.rig.board import FULL_LEVEL, LEFT_FINGERS, RIGHT_FINGERS, Condition, Latch, Levels, Play
from music_machine.rig.breath_sensor import BreathSensor
from music_machine.rig.calibration import CENTRE_DEGREES, BoardRecord, Calibration, FluteSettings
from music_machine.rig.sensor_flute import SensorFlute
from music_machine.rig.serial_link import messages
from music_machine.rig.serial_link.link import Link, Session
from songs.flute import FINGERS

_CENTRE_US = 1500
_US_PER_DEGREE = 100 / 9
_PINGS_TO_SYNC = 4
_RESUME_LASTS_S = 0.5


class SerialBoard:
    """A `Board` that runs Fipple's firmware, and is reached over a serial link."""

    def __init__(
        self,
        place: str,
        write: Callable[[bytes], None],
        play: Play,
        calibration: Calibration,
        wearer: str,
        random_bits: Callable[[int], int] = secrets.randbits,
    ) -> None:
        self.place = place
        self.link = Link(write, random_bits)
        self.identity = ""
        self.record = BoardRecord()
        self.watch_sensors: Callable[[messages.Playing | messages.Touch, float], None] | None = None
        self._play = play
        self._calibration = calibration
        self._wearer = wearer
        self._flute = SensorFlute(FluteSettings())
        self._now_s = 0.0
        self._resume_until_s = -math.inf

    @property
    def condition(self) -> Condition | None:
        session = self.link.session
        if not (session and session.status and session.clock.pings >= _PINGS_TO_SYNC):
            return None
        parts, fingers = session.hello.parts, _fingers_of(session)
        return Condition(
            fingers,
            flute=bool(parts & messages.FLUTE),
            breath_sensor=BreathSensor(sensor.kind, sensor.chip_id) if (sensor := session.sensor) else None,
            latch=Latch.HOST if session.stopping else Latch(min(session.status.latch, Latch.FAULT)),
            fitted=self.record.wearer(self._wearer).travels.keys() >= set(fingers),
            needs_no_resume=bool(parts & messages.SIMULATED),
            holds=session.status.holds,
            simulated=bool(parts & messages.SIMULATED),
        )

    @property
    def armed(self) -> bool:
        return bool((condition := self.condition) and condition.latch == Latch.ARMED)

    @property
    def ready(self) -> bool:
        """Armed, with every command carried out."""
        return bool(self.armed and self.link.session and self.link.session.up_to_date)

    @property
    def input_delay_s(self) -> float:
        return self._flute.settings.input_delay_s

    @property
    def deadline_s(self) -> float:
        return self.link.session.deadline_s if self.link.session else math.inf

    def degrees(self, finger: int, level: int) -> float:
        travel = self.record.travel(finger, self._wearer)
        reach = travel.up_degrees if level > 0 else travel.down_degrees
        return self.record.mount(finger).up_sign * reach * level / FULL_LEVEL

    def receive(self, data: bytes, now_s: float) -> None:
        for news in self.link.receive(data, now_s):
            if isinstance(news, Session):
                self._resume_until_s = -math.inf
                self.identity = f"{news.hello.identity:08x}"
                self.fit(self._calibration.board(self.identity))
            elif self.link.session and self.link.session.clock.pings:
                self._sensed(news, self.link.session, now_s)

    def recalibrate(self, calibration: Calibration) -> None:
        self._calibration = calibration
        self.fit(calibration.board(self.identity))

    def fit(self, record: BoardRecord) -> None:
        """The gloves are held by this, and take it up when they are next resumed."""
        self.record = record
        self.fall_silent()
        flute = record.wearer(self._wearer).flute or record.flute
        self._flute = SensorFlute(flute)
        if not (session := self.link.session):
            return
        for finger in _fingers_of(session):
            neutral_us = _CENTRE_US + _us(record.mount(finger).neutral_degrees - CENTRE_DEGREES)
            up_us, down_us = (_us(self.degrees(finger, level)) for level in (FULL_LEVEL, -FULL_LEVEL))
            session.command(messages.Fit(finger, neutral_us, up_us, down_us))
        if session.hello.parts & messages.FLUTE:
            session.command(messages.Sense(bool(self.watch_sensors), flute.covered_above, flute.open_below))

    def push(self, levels: Levels, start_s: float | None = None) -> None:
        if session := self._armed_session():
            due_us = 0 if start_s is None else session.clock.board_us(start_s)
            mask, all_six = sum(1 << finger for finger in levels), tuple(levels.get(f, 0) for f in FINGERS)
            session.command(messages.Move(start_s is not None, due_us, mask, all_six))

    def relax(self) -> None:
        if session := self._armed_session():
            session.command(messages.Relax())

    def stop(self) -> None:
        self._resume_until_s = -math.inf
        if self.link.session:
            self.link.session.stop()

    def resume(self) -> None:
        self._resume_until_s = self._now_s + _RESUME_LASTS_S

    def advance(self, now_s: float) -> None:
        self._now_s = now_s
        session = self.link.session
        if session and session.status and session.up_to_date and now_s < self._resume_until_s:
            self._resume_until_s = -math.inf
            session.command(messages.Arm(session.status.holds))
        self.link.advance(now_s)
        if not self.link.session:
            self.fall_silent()

    def fall_silent(self) -> None:
        for playing in self._flute.put_down(self._now_s):
            self._play(playing)

    def _armed_session(self) -> Session | None:
        return self.link.session if self.armed else None

    def _sensed(self, news: messages.Playing | messages.Touch, session: Session, now_s: float) -> None:
        at_s = (
            min(now_s, session.clock.host_s(news.board_us)) if isinstance(news, messages.Playing) else now_s
        )
        if self.watch_sensors:
            self.watch_sensors(news, at_s)
        if isinstance(news, messages.Playing):
            covered = tuple(bool(news.holes >> finger & 1) for finger in FINGERS)
            for playing in self._flute.sense(at_s - self.input_delay_s, covered, news.breath_pa):
                self._play(playing)


def _fingers_of(session: Session) -> tuple[int, ...]:
    parts = session.hello.parts
    left = LEFT_FINGERS if parts & messages.LEFT else ()
    right = RIGHT_FINGERS if parts & messages.RIGHT else ()
    return left + right


def _us(degrees: float) -> int:
    return int(degrees * _US_PER_DEGREE)
