"""Compiles the firmware's core for this computer, and runs it as one board."""

import ctypes
import os
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from music_machine.rig.board import Latch
from songs.errors import BadInput

FIRMWARE = Path(__file__).resolve().parents[3] / "firmware"
SENSORS = ("none", "bmp180", "bmp280", "bme280", "analogue", "unknown", "faulty")
_STORED_BYTES = 21
_WRAP_US = 2**32


class Servo(NamedTuple):
    neutral_us: int
    target_us: int
    pulse_us: int
    """0 while it has no pulses."""

    @property
    def pushing(self) -> bool:
        return self.target_us != self.neutral_us


def find_compiler() -> list[str] | None:
    named = shlex.split(os.environ.get("CC", ""))
    return next(
        (words for words in (named, ["cc"], ["gcc"], ["clang"]) if words and shutil.which(words[0])), None
    )


@cache
def _library() -> ctypes.CDLL:
    advice = "On Debian or Ubuntu: sudo apt install gcc libc6-dev"
    if not (compiler := find_compiler()):
        raise BadInput(f"The simulated rig needs a C compiler. {advice}")
    sources = [
        *sorted((FIRMWARE / "core").glob("*.c")),
        *sorted((FIRMWARE / "ports" / "desktop").glob("*.c")),
    ]
    with tempfile.TemporaryDirectory() as folder:
        built = Path(folder) / "core.so"
        flags = ["-std=c11", "-O1", "-shared", "-fPIC", "-I", str(FIRMWARE / "core"), "-o", str(built)]
        done = subprocess.run([*compiler, *flags, *sources], capture_output=True, text=True, check=False)
        if done.returncode:
            reason = next((line for line in done.stderr.splitlines() if "error" in line), "no reason given")
            raise BadInput(f"The firmware did not compile ({reason}). {advice}")
        library = ctypes.CDLL(str(built))
    library.desktop_device_bytes.restype = library.desktop_mouthpiece_bytes.restype = ctypes.c_size_t
    return library


class Core:
    """The firmware's core, compiled for this computer and called from Python.

    Time is in microseconds, and wraps as it does on a board.
    """

    def __init__(self, parts: int, now_us: int, stored: bytes = b"") -> None:
        self._c = _library()
        self._parts = parts
        self._stored = ctypes.create_string_buffer(stored, _STORED_BYTES)
        self._device = ctypes.create_string_buffer(self._c.desktop_device_bytes())
        self._mouthpiece = ctypes.create_string_buffer(self._c.desktop_mouthpiece_bytes())
        self._output = ctypes.create_string_buffer(256)
        self._servos = (ctypes.c_int16 * 18)()
        self.reset(now_us)

    @property
    def latch(self) -> Latch:
        return Latch(self._c.desktop_latch(self._device))

    @property
    def servos(self) -> list[Servo]:
        self._c.desktop_servos(self._device, self._servos)
        return [Servo(*self._servos[at : at + 3]) for at in range(0, 18, 3)]

    def reset(self, now_us: int) -> None:
        self._c.device_init(self._device, self._parts, self._stored, _time(now_us))
        self._c.desktop_start_breath(self._mouthpiece, _time(now_us))

    def receive(self, data: bytes, now_us: int) -> None:
        self._c.desktop_receive(self._device, data, ctypes.c_size_t(len(data)), _time(now_us))

    def tick(self, now_us: int, stop: bool = False, go: bool = False) -> None:
        self._c.desktop_tick(self._device, stop, go, _time(now_us))
        self._c.desktop_store(self._device, self._stored)

    def blow(self, sensor: str, breath_pa: int, now_us: int) -> None:
        """Into one of `SENSORS`, whose registers the firmware's driver reads. Call it as often as `tick`."""
        self._c.desktop_blow(self._mouthpiece, SENSORS.index(sensor), breath_pa, _time(now_us))

    def scan(self, touch: Sequence[int], now_us: int) -> None:
        self._c.desktop_scan(self._device, self._mouthpiece, (ctypes.c_uint16 * 6)(*touch), _time(now_us))

    def sense(self, touch: Sequence[int], pressure_pa: int, now_us: int) -> None:
        """A scan with an exact pressure, and no sensor between."""
        self._c.desktop_sense(self._device, (ctypes.c_uint16 * 6)(*touch), pressure_pa, _time(now_us))

    def take_output(self) -> bytes:
        count: int = self._c.desktop_take_output(self._device, self._output)
        return self._output.raw[:count]


def _time(now_us: int) -> ctypes.c_uint32:
    return ctypes.c_uint32(now_us % _WRAP_US)
