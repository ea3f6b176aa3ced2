"""Firmware images, built and run in emulators behind a pty."""

import os
import re
import subprocess
import threading
from contextlib import contextmanager
from pathlib import Path

from music_machine.rig.simulated.core import FIRMWARE, SENSORS
from tests.support.marks import needs
from tests.support.studio import running, wait_for

HARNESS = Path(__file__).resolve().parents[1] / "firmware" / "harness"
CORE = sorted((FIRMWARE / "core").glob("*.c"))
SIMULATED_SENSOR = FIRMWARE / "ports" / "desktop" / "simulated_sensor.c"
WORLD = [HARNESS / "world.c", SIMULATED_SENSOR, "-I", SIMULATED_SENSOR.parent]
PINS = {"uno": (2, 3, 4, 5, 6, 7), "esp32": (19, 18, 5, 25, 26, 27)}


def compile_c(output, *arguments):
    flags = ["-O2", "-Wall", "-Werror", "-I", FIRMWARE / "core", "-o", output]
    done = subprocess.run(["cc", *flags, *arguments], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return output


class Workbench:
    """Builds what is asked for, once."""

    @needs("emulator")
    def __init__(self, folder):
        self.folder = Path(folder)

    def image(self, role):
        image = self.folder / f"uno-{role}.elf"
        subprocess.run(
            ["make", "-sC", FIRMWARE, f"BUILD={self.folder}", image.with_suffix(".hex")], check=True
        )
        return image

    def uno(self, role):
        if not (simulator := self.folder / "uno").exists():
            compile_c(simulator, HARNESS / "uno.c", *WORLD, "-lsimavr", "-lutil")
        symbols = subprocess.check_output(["avr-nm", image := self.image(role)], text=True)
        set_points = [str(int(a, 16) & 0xFFFF) for a in re.findall(r"(\w+) b pulses_us", symbols)]
        return [simulator, image, *set_points]

    def esp32(self, role):
        if (program := self.folder / f"esp32-{role}").exists():
            return [program]
        port = FIRMWARE / "ports" / "esp32" / "main"
        for source in port.glob("*.[ch]"):
            for name in re.findall(r'#include "((?:\w+/|esp_|nvs_)[\w/]+\.h)"', source.read_text()):
                (self.folder / name).parent.mkdir(exist_ok=True)
                (self.folder / name).write_text('#include "esp_idf.h"\n')
        sources = [*CORE, *port.glob("*.c"), HARNESS / "esp32.c", *WORLD]
        flags = [f"-DROLE={role.upper()}", "-I", self.folder, "-I", HARNESS, "-lutil"]
        return [compile_c(program, *sources, *flags)]

    @contextmanager
    def board(self, chip, role, sensor="analogue"):
        environment = os.environ | {"SENSOR": str(SENSORS.index(sensor))}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        # A chip has a processor to itself. One that lags behind the clock refuses moves as too far ahead.
        command = ["nice", "-n", "-20", *getattr(self, chip)(role)]
        with running(command, env=environment, **pipes) as process:
            yield Emulated(process, PINS[chip])


class Emulated:
    """Times are `time.perf_counter()`'s. Waits are in frames of 20 ms, by the board's own clock."""

    def __init__(self, process, pins):
        self.path = None
        self.pulses, self.set_points = [[] for _ in pins], [[] for _ in pins]
        self.scans_s = []
        self._orders_given, self._orders_taken, self._frames, self._last_pulse_frame = 0, 0, 0, 0
        self._process, self._pins = process, pins
        threading.Thread(target=self._read, daemon=True).start()
        wait_for(lambda: self.path)

    def set(self, **values):
        self._orders_given += len(values)
        self._process.stdin.write("".join(f"{name} {value}\n" for name, value in values.items()))
        self._process.stdin.flush()

    def run_for(self, frames):
        """Counted from when the board has all that was `set`."""
        wait_for(lambda: self._orders_taken == self._orders_given, every_s=0.005)
        end = self._frames + frames
        wait_for(lambda: self._frames >= end, every_s=0.005)

    def press(self, button):
        for down in (1, 0):
            self.set(**{button: down})
            self.run_for(frames=4)

    def widths_us(self, output, since_s=0):
        return [width for at_s, width in self.pulses[output].copy() if at_s >= since_s]

    def unpowered(self):
        return self._frames - self._last_pulse_frame >= 15

    def _read(self):
        for line in self._process.stdout:
            match line.split():
                case ["port", path]:
                    self.path = path
                case ["pulse" | "set" as kind, pin, at_s, width_us]:
                    log = self.pulses if kind == "pulse" else self.set_points
                    log[self._pins.index(int(pin))].append((float(at_s), float(width_us)))
                    if kind == "pulse":
                        self._last_pulse_frame = self._frames
                case ["frame", orders_taken]:
                    self._frames += 1
                    self._orders_taken = int(orders_taken)
                case ["scan", at_s]:
                    self.scans_s.append(float(at_s))
