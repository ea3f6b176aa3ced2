"""How punctual scheduled moves are, and how soon the servos let go, at the pins of an emulated Uno."""

import os
import random
import signal
import subprocess
import tempfile
import time
from functools import partial

import numpy as np
import psutil

from benchmarks.busy_workshop import spread
from music_machine.rig.bench import Bench
from music_machine.rig.board import Latch
from tests.support.command import FIPPLE
from tests.support.emulators import Workbench
from tests.support.studio import running, wait_for
from tests.support.wired_rig import FITTED, AnyBoard, schedule_errors_s

JITTER_S = 0.02
MOVES = 200
ENDINGS = {
    "Both processes killed": (signal.SIGKILL, slice(0, 2)),
    "Main process frozen": (signal.SIGSTOP, slice(0, 1)),
    "Machine's process frozen": (signal.SIGSTOP, slice(1, 2)),
}
RUNS = 8


class JitteryBench(Bench):
    def serial_board(self, place, write):
        return super().serial_board(
            place, lambda data: time.sleep(random.uniform(0, JITTER_S)) or write(data)
        )


def measure_schedule():
    errors_s = [e for seed in range(5) for e in schedule_errors_s(MOVES, (seed - 2) / 400, seed)]
    print(f"Set point against its time, virtual clock, ms either way: {spread(1000 * np.abs(errors_s))}")
    set_ms, pulse_ms = [], []
    with (
        tempfile.TemporaryDirectory() as folder,
        Workbench(folder).board("uno", "both") as uno,
        JitteryBench([uno.path], AnyBoard(record=FITTED), "Ann") as bench,
    ):
        (board,) = bench.wait_for_boards()
        wait_for(lambda: uno.press("go") or board.condition.latch == Latch.ARMED)
        time.sleep(2)
        for number in range(MOVES):
            seen, due_s = len(uno.set_points[0]), time.perf_counter() + random.uniform(0.1, 0.15)
            width_before = uno.set_points[0][-1][1]
            bench.do(partial(board.push, {0: 100 if number % 2 else -100}, due_s))
            time.sleep(0.3)
            set_s = uno.set_points[0][seen][0]
            set_ms.append(1000 * abs(set_s - due_s))
            moved = (s for s, width in uno.pulses[0] if s > set_s - 0.002 and abs(width - width_before) > 2)
            pulse_ms.append(1000 * (next(moved) - set_s))
    print(f"The same on an emulated Uno in real time: {spread(set_ms)}")
    print(f"  from the set point to the first changed pulse: {spread(pulse_ms)}")


def _cut_off(uno, how, victims):
    command = [*FIPPLE, "practice", "twinkle", "--mode", "force", "--headless", "--port", uno.path]
    with running(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as host:
        wait_for(lambda: uno.press("go") or abs(uno.widths_us(0)[-1] - 1500) > 40)
        time.sleep(random.uniform(0, 0.5))
        processes = [psutil.Process(host.pid), *psutil.Process(host.pid).children()]
        cut_s = time.perf_counter()
        for process in processes[victims]:
            process.send_signal(how)
        wait_for(uno.unpowered)
        for process in reversed(processes) if how == signal.SIGSTOP else ():
            process.kill()
    pulses = [pulse for pulses in uno.pulses for pulse in pulses]
    last_push_s = max(at_s for at_s, width in pulses if abs(width - 1500) > 10)
    return 1000 * (last_push_s + 0.02 - cut_s), 1000 * (max(pulses)[0] - cut_s)


def measure_release():
    with tempfile.TemporaryDirectory() as folder, Workbench(folder).board("uno", "both") as uno:
        os.environ["FIPPLE_HOME"] = folder
        for name, (how, victims) in ENDINGS.items():
            neutral_ms, off_ms = np.array([_cut_off(uno, how, victims) for _ in range(RUNS)]).T
            print(f"{name}, ms until every pulse is neutral: {spread(neutral_ms)}")
            print(f"  until the last pulse: {spread(off_ms)}")
