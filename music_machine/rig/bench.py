"""Boards with no music around them, for calibrating and checking. A thread keeps their links alive."""

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Self, TypeVar

from music_machine.processes.waiting import wait_until
from music_machine.rig.calibration import Calibration
from music_machine.rig.serial_link.ports import ANSWERS_WITHIN_S, SerialPorts, likely_ports
from music_machine.rig.serial_link.serial_board import SerialBoard

Result = TypeVar("Result")
_SENSOR_NAMED_WITHIN_S = 1.0


class Bench:
    """Hosts boards outside a workshop, for calibrating and checking them.

    Boards may be read from any thread, and are changed through `do`.
    """

    def __init__(self, named: Sequence[str], calibration: Calibration, wearer: str) -> None:
        self.problems: list[str] = []
        self._expected = len(named or likely_ports())
        self._calibration = calibration
        self._wearer = wearer
        self._boards: list[SerialBoard] = []
        self._jobs: SimpleQueue[Callable[[], object]] = SimpleQueue()
        self._closed = False
        threading.Thread(target=self._loop, daemon=True, name="bench").start()
        self._ports = SerialPorts(named, self)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.do(self.stop)
        self._ports.close()
        self._closed = True

    def wait_for_boards(self) -> list[SerialBoard]:
        def found() -> list[SerialBoard]:
            return [board for board in self._boards if board.condition]

        wait_until(lambda: len(found()) + len(self.problems) >= self._expected, ANSWERS_WITHIN_S + 1)
        wait_until(lambda: all(map(_has_named_its_sensor, found())), _SENSOR_NAMED_WITHIN_S)
        return sorted(found(), key=lambda board: (board.condition and board.condition.fingers) or (6,))

    def do(self, job: Callable[[], Result]) -> Result:
        done: Future[Result] = Future()
        self.post(lambda: done.set_result(job()))
        return done.result(timeout=5)

    def stop(self) -> None:
        for board in self._boards:
            board.stop()

    def post(self, job: Callable[[], object]) -> None:
        self._jobs.put(job)

    def serial_board(self, place: str, write: Callable[[bytes], None]) -> SerialBoard:
        return SerialBoard(place, write, lambda _: None, self._calibration, self._wearer)

    def add(self, board: SerialBoard) -> None:
        self._boards.append(board)

    def remove(self, board: SerialBoard) -> None:
        self._boards.remove(board)
        board.link.session = None

    def tell(self, text: str) -> None:
        self.problems.append(text)

    def _loop(self) -> None:
        while not self._closed:
            wake_s = min([time.perf_counter() + 0.1, *(board.deadline_s for board in self._boards)])
            with suppress(Empty):
                self._jobs.get(timeout=max(0.0, wake_s - time.perf_counter()))()
            for board in self._boards:
                board.advance(time.perf_counter())


def _has_named_its_sensor(board: SerialBoard) -> bool:
    return not (condition := board.condition) or not condition.flute or bool(condition.breath_sensor)
