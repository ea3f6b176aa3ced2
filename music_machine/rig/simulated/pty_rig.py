"""A simulated board on a pseudo-terminal, with hands that work its buttons and its flute."""

import os
import random
import select
import struct
import sys
import time
import tty
import zlib
from collections.abc import Callable
from contextlib import suppress

from music_machine.rig.serial_link.messages import FLUTE, SIMULATED
from music_machine.rig.simulated.core import Core, Servo
from songs.flute import Fingering

_STEP_S = 0.001
_SCAN_EVERY_US = 4000
_PRESS_US = 100_000
_SCANS_TO_SWAP_A_SENSOR = 10
_OPEN_READING, _COVERED_READING, _READING_NOISE = 30, 140, 2
_PRESSURE_NOISE_PA = 2


def _now_us() -> int:
    return time.perf_counter_ns() // 1000


def _open_pty() -> tuple[int, int, str]:
    if sys.platform == "win32":
        raise NotImplementedError
    # The far end is kept open too, or reads would fail whenever no host has it.
    near, far = os.openpty()
    tty.setraw(far)
    os.set_blocking(near, False)
    return near, far, os.ttyname(far)


class PtyRig:
    """Stands in for a real board, on a pseudo-terminal that opens like a serial port.

    Its attributes may be set, and `press` and `reset` called, from any thread.
    """

    def __init__(self, parts: int, servo_changed: Callable[[int, Servo], None]) -> None:
        self.covered: Fingering = (False,) * 6
        self.breath_pa = 0
        self.sensor = self._fitted = "bme280"
        self._scans_unplugged = 0
        self.plugged_in = True
        self._has_flute = bool(parts & FLUTE)
        self._servo_changed = servo_changed
        # The same identity in each run, so that its calibration is found again.
        stored = struct.pack("<BI6h", 1, 0x51A00000 + parts, *[1500] * 6)
        self._core = Core(parts | SIMULATED, _now_us(), stored + struct.pack("<I", zlib.crc32(stored)))
        self._near, self._far, self.path = _open_pty()
        self._pressed_until_us = {"stop": 0, "go": 0}
        self._must_reset = False
        self._scan_due_us = 0
        self._seen = [(servo.target_us, servo.pushing) for servo in self._core.servos]

    def press(self, button: str) -> None:
        self._pressed_until_us[button] = _now_us() + _PRESS_US

    def reset(self) -> None:
        self._must_reset = True

    def step(self) -> None:
        core = self._core
        data = os.read(self._near, 256) if select.select([self._near], [], [], _STEP_S)[0] else b""
        now_us = _now_us()
        if self._must_reset:
            self._must_reset = False
            core.reset(now_us)
        if self.plugged_in:
            core.receive(data, now_us)
        core.tick(now_us, *(now_us < until_us for until_us in self._pressed_until_us.values()))
        if self._has_flute:
            self._blow(now_us)
            if now_us >= self._scan_due_us:
                self._scan(now_us)
        if (output := core.take_output()) and self.plugged_in:
            with suppress(BlockingIOError):
                os.write(self._near, output)
        self._report_servos()

    def close(self) -> None:
        self._core.tick(_now_us(), stop=True)
        self._report_servos()
        os.close(self._near)
        os.close(self._far)

    def _blow(self, now_us: int) -> None:
        if self.sensor != self._fitted:
            # The firmware learns of a swap from the gap, as no hand can do it between two readings.
            self._fitted, self._scans_unplugged = self.sensor, _SCANS_TO_SWAP_A_SENSOR
        sensor = "none" if self._scans_unplugged else self._fitted
        self._core.blow(sensor, self.breath_pa + random.randint(0, _PRESSURE_NOISE_PA), now_us)

    def _scan(self, now_us: int) -> None:
        self._scans_unplugged = max(0, self._scans_unplugged - 1)
        self._scan_due_us = max(self._scan_due_us + _SCAN_EVERY_US, now_us)
        readings = [
            (_COVERED_READING if covered else _OPEN_READING) + random.randint(0, _READING_NOISE)
            for covered in self.covered
        ]
        self._core.scan(readings, now_us)

    def _report_servos(self) -> None:
        for finger, servo in enumerate(self._core.servos):
            if (seen := (servo.target_us, servo.pushing)) != self._seen[finger]:
                self._seen[finger] = seen
                self._servo_changed(finger, servo)
