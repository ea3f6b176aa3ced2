"""The real host logic joined to the real firmware core by a faulty line, on a virtual clock."""

import random
from collections import deque

from music_machine.audio.clock import SampleClock
from music_machine.rig.board import Latch
from music_machine.rig.calibration import BoardRecord, Calibration, Mount, Travel, Wearer
from music_machine.rig.rig import Rig, RigSettings
from music_machine.rig.serial_link.messages import LEFT, RIGHT
from music_machine.rig.serial_link.serial_board import SerialBoard
from music_machine.rig.simulated.core import Core

BYTE_S = 10 / 115_200
NEUTRALS = (91, 98, 93, 92, 86, 89)
FITTED = BoardRecord(
    mounts={f: Mount(neutral_degrees=n, up_sign=1 if f < 3 else -1) for f, n in enumerate(NEUTRALS)},
    wearers={"ann": Wearer(travels={f: Travel(up_degrees=12, down_degrees=9) for f in range(6)})},
)


class AnyBoard(Calibration):
    record: BoardRecord

    def board(self, identity):
        return self.record


class Line:
    """One direction. It keeps its order, and takes a byte's time over each byte."""

    def __init__(self, rng, jitter_s):
        self.damage = lambda data: data
        self.written = b""
        self._rng, self._jitter_s, self._free_s, self._on_the_way = rng, jitter_s, 0, deque()

    def write(self, data, now_s):
        if data:
            self.written = (self.written + data)[-4096:]
            start_s = max(self._free_s, now_s + self._rng.uniform(0, self._jitter_s))
            self._free_s = start_s + len(data) * BYTE_S
            self._on_the_way.append((self._free_s, self.damage(data)))

    def read(self, now_s):
        while self._on_the_way and self._on_the_way[0][0] <= now_s:
            yield self._on_the_way.popleft()[1]


class WiredRig:
    def __init__(self, parts=LEFT | RIGHT, record=FITTED, wearer="Ann", jitter_s=0.0, drift=0.0, seed=0):
        self.rng = random.Random(seed)
        self.now_s, self.step_s, self._drift = 0.0, 0.001, drift
        # Close to the end of the board's counter, so that most runs cross it.
        self._board_origin_us = 2**32 - self.rng.randrange(2_000_000)
        self.core = Core(parts, self.board_us)
        self.down, self.up = Line(self.rng, jitter_s), Line(self.rng, jitter_s)
        self.told, self.reported, self.buttons = [], [], {}
        self.host_runs = self.window_answers = self.guiding = True
        self.each_step = lambda: None
        self.rig = Rig(
            RigSettings(), SampleClock(0.0), None, self.reported.append, self.told.append, lambda: self.now_s
        )
        calibration, write = AnyBoard(record=record), lambda data: self.down.write(data, self.now_s)
        self.board = SerialBoard("the bench", write, self.rig.play, calibration, wearer, self.rng.getrandbits)
        self.rig.add(self.board)

    @property
    def board_us(self):
        return self._board_origin_us + round(self.now_s * 1e6 * (1 + self._drift))

    @property
    def armed(self):
        return self.core.latch == Latch.ARMED

    @property
    def released(self):
        return not any(servo.pushing or servo.pulse_us for servo in self.core.servos)

    def offsets_us(self):
        return [servo.pulse_us and servo.pulse_us - servo.neutral_us for servo in self.core.servos]

    def step(self):
        self.now_s += self.step_s
        for data in self.down.read(self.now_s):
            self.core.receive(data, self.board_us)
        self.core.tick(self.board_us, **self.buttons)
        self.each_step()
        self.up.write(self.core.take_output(), self.now_s)
        if self.host_runs:
            for data in self.up.read(self.now_s):
                self.board.receive(data, self.now_s)
            if self.window_answers:
                self.rig.host_answered()
            self.rig.advance(self.guiding)

    def run(self, seconds):
        for _ in range(round(seconds / self.step_s)):
            self.step()

    def until(self, condition, patience_s=3):
        """Returns how long it took."""
        began_s = self.now_s
        while not condition():
            assert self.now_s - began_s < patience_s, "it never happened"
            self.step()
        return self.now_s - began_s

    def press(self, button):
        self.buttons = {button: True}
        self.run(0.08)
        self.buttons = {}
        self.run(0.08)

    def arm(self):
        self.until(lambda: self.board.condition and self.rig.state.gloves == "held")
        self.rig.resume()
        self.until(lambda: self.rig.state.gloves == "armed" and self.released)
        return self


def schedule_errors_s(count, drift, seed):
    """Each message, either way, is held up for 0 to 20 ms."""
    wired, errors_s = WiredRig(jitter_s=0.02, drift=drift, seed=seed).arm(), []
    wired.step_s = 0.00025
    wired.run(2)
    for number in range(count):
        before_us, due_s = wired.core.servos[0].target_us, wired.now_s + wired.rng.uniform(0.1, 0.3)
        wired.board.push({0: 100 if number % 2 else -100}, due_s)
        wired.until(lambda: wired.core.servos[0].target_us != before_us)  # noqa: B023
        errors_s.append(wired.now_s - due_s)
    return errors_s
