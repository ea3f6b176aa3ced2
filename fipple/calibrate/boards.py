"""The boards as a calibration reaches them: on a bench of their own, or in a running workshop."""

from collections.abc import Callable
from functools import partial
from typing import Protocol

from music_machine.processes.waiting import wait_until
from music_machine.rig.bench import Bench
from music_machine.rig.board import Levels
from music_machine.rig.calibration import BoardRecord
from music_machine.rig.fitting import SensorsRead
from music_machine.rig.serial_link.messages import Playing, Touch
from music_machine.rig.serial_link.serial_board import SerialBoard
from music_machine.rig.state import BoardState

ARMS_WITHIN_S = 2.0


class Boards(Protocol):
    """Each is named by its place."""

    def fit(self, place: str, record: BoardRecord) -> None: ...
    def arm(self, place: str, record: BoardRecord) -> bool:
        """With that record's limits. False if it would not."""

    def is_armed(self, place: str) -> bool: ...
    def push(self, levels: Levels) -> None: ...
    def relax(self) -> None: ...
    def hold(self) -> None: ...
    def watch_sensors(self, watcher: Callable[[SensorsRead], None]) -> None: ...


class BenchBoards:
    def __init__(self, bench: Bench) -> None:
        self._bench = bench
        self._boards: dict[str, SerialBoard] = {board.place: board for board in bench.wait_for_boards()}
        self.found = [
            BoardState(place, condition, board.identity, board.record)
            for place, board in self._boards.items()
            if (condition := board.condition)
        ]

    def fit(self, place: str, record: BoardRecord) -> None:
        self._bench.do(partial(self._boards[place].fit, record))

    def arm(self, place: str, record: BoardRecord) -> bool:
        self.fit(place, record)
        self._bench.do(self._boards[place].resume)
        return wait_until(lambda: self._boards[place].ready, ARMS_WITHIN_S)

    def is_armed(self, place: str) -> bool:
        return self._boards[place].armed

    def push(self, levels: Levels) -> None:
        for found in self.found:
            if own := {f: level for f, level in levels.items() if f in found.condition.fingers}:
                self._bench.do(partial(self._boards[found.place].push, own))

    def relax(self) -> None:
        for board in self._boards.values():
            self._bench.do(board.relax)

    def hold(self) -> None:
        self._bench.do(self._bench.stop)

    def watch_sensors(self, watcher: Callable[[SensorsRead], None]) -> None:
        def read(place: str, reading: Playing | Touch, at_s: float) -> None:
            watcher(SensorsRead(place, reading, at_s))

        for place, board in self._boards.items():
            board.watch_sensors = partial(read, place)
