"""All the boards of one run: which are there, who may arm them, and what people are told."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Literal

from music_machine.audio.clock import SampleClock
from music_machine.haptics.gloves import Direction, Guide
from music_machine.instruments.messages import Holes, Playing
from music_machine.rig.board import FULL_LEVEL, Board, Condition, Latch
from music_machine.rig.calibration import Calibration
from music_machine.rig.driver import GloveDriver
from music_machine.rig.fitting import (
    BeginFitting,
    EndFitting,
    FitBoard,
    FittingOrder,
    SensorsRead,
    TryFingers,
)
from music_machine.rig.research.files import ResearchRig
from music_machine.rig.serial_link import messages
from music_machine.rig.serial_link.serial_board import SerialBoard
from music_machine.rig.state import BoardState, RigState

HOST_SILENT_S = 0.14
# While no finger is guided, a window may take its time over a long score.
_HOST_GONE_S = 3.0
_LONGEST_TRIAL_S = 1.0
_WHY_HELD = {
    Latch.BUTTON: "the stop button was pressed",
    Latch.SILENCE: "this computer or its cable fell silent for a moment",
    Latch.FAULT: "the board was sent something that it could not do",
}


@dataclass(frozen=True)
class RigSettings:
    ports: tuple[str, ...] = ()
    find_ports: bool = False
    calibration: Calibration = field(default_factory=Calibration)
    wearer: str = ""
    research_address: str = ""
    research_rig: ResearchRig = field(default_factory=ResearchRig)
    windowed: bool = False
    restarted: bool = False
    """After a crash, nothing arms by itself."""
    consent_for: Literal["none", "real", "all"] = "none"
    """Which gloves wait for their wearer's yes. With all, simulated ones do too, for a rehearsal."""
    consented: bool = False
    fits_here: bool = False
    """The stage can fit the gloves."""


class Rig:
    """Keeps all the connected boards, and decides when their gloves may move.

    A pair of `Gloves` to the machine, and a `Socket` to the ports.
    """

    def __init__(
        self,
        settings: RigSettings,
        clock: SampleClock,
        post: Callable[[Callable[[], object]], None],
        report: Callable[[RigState | Playing | Holes | SensorsRead], None],
        tell: Callable[[str], None],
        now_s: Callable[[], float] = time.perf_counter,
    ) -> None:
        self.post = post
        self.tell = tell
        self.state = RigState()
        self._settings = settings
        self._clock = clock
        self._report = report
        self._now_s = now_s
        self._boards: list[Board] = []
        self.driver = GloveDriver(self._boards)
        self._known: dict[Board, Condition | None] = {}
        self._met: set[str] = set()
        self._stopped = settings.restarted
        self._why_stopped: str | None = ""
        self._host_answered_s = now_s()
        self._fitting = 0
        self._trial_ends_s = -math.inf
        self._stopped_before_fitting: set[Board] = set()
        """A board goes on naming its button as the cause until it is next armed."""

    @property
    def deadline_s(self) -> float:
        host_s = self._host_overdue_s if self.state.gloves != "none" and not self._host_lost else math.inf
        return min([host_s, *(board.deadline_s for board in self._boards)])

    @property
    def input_delay_s(self) -> float:
        return max(
            (b.input_delay_s for b, known in self._known.items() if known and known.flute), default=0.0
        )

    def serial_board(self, place: str, write: Callable[[bytes], None]) -> SerialBoard:
        return SerialBoard(place, write, self.play, self._settings.calibration, self._settings.wearer)

    def add(self, board: Board) -> None:
        self._boards.append(board)

    def remove(self, board: Board) -> None:
        board.fall_silent()
        self._boards.remove(board)
        self._notice_change(board, None)
        self._known.pop(board, None)

    def play(self, playing: Playing | Holes) -> None:
        self._report(
            playing
            if isinstance(playing, Holes)
            else replace(playing, at_s=playing.at_s + self._clock.offset_s)
        )

    def move(self, guide: Guide) -> None:
        if self._may_guide:
            self.driver.move(guide)

    def allow(self, consented: bool) -> None:
        self._settings = replace(self._settings, consented=consented)

    def follow(self, order: FittingOrder, spared: tuple[int, ...]) -> None:
        match order:
            case BeginFitting():
                self._stopped_before_fitting = {
                    board for board, known in self._known.items() if known and known.latch == Latch.BUTTON
                }
                self.stop(why=None)
                self._fitting = order.number
                for board in self._serial_boards:
                    board.watch_sensors = partial(self._sensors_read, board.place)
            case EndFitting():
                self._settings = replace(self._settings, calibration=order.calibration)
                self.stop(why=None)
                self._restore_calibration()
            case FitBoard() if self._fitting:
                for board in self._serial_boards:
                    if board.place != order.place and board.armed:
                        board.stop()
                    elif board.place == order.place and not (board.armed and board.record == order.record):
                        board.fit(order.record)
                        if order.arm:
                            board.resume()
            case TryFingers() if self._fitting:
                self._trial_ends_s = self._now_s() + _LONGEST_TRIAL_S if order.levels else -math.inf
                for finger, level in order.levels.items():
                    direction: Direction = "up" if level > 0 else "down"
                    if finger not in spared:
                        self.driver.move(
                            Guide(self._clock.now_s(), finger, direction, abs(level) / FULL_LEVEL)
                        )

    def release(self, now_s: float) -> None:
        self.stop("Fipple is closing")

    def stop(self, why: str | None) -> None:
        """With no reason, nobody is told: whoever asked for it does that."""
        self._hold(why)
        if self._fitting:
            self._fitting = 0
            self._restore_calibration()

    def resume(self) -> None:
        """For a person at this computer alone. No command of the machine leads here."""
        for board in self._boards:
            board.resume()

    def remind_if_held(self) -> None:
        held = [
            known for known in self._known.values() if known and known.fingers and known.latch != Latch.ARMED
        ]
        if held and self._may_guide:
            labels = " and the ".join(condition.label for condition in held)
            self.tell(f"The held {labels} will not move in this take. {self._how_to_resume(held[0])}")

    def host_answered(self) -> None:
        self._host_answered_s = self._now_s()

    def advance(self, guiding: bool) -> None:
        now_s = self._now_s()
        if self._host_lost and self._any_armed:
            self._hold("Fipple stopped answering for a moment")
        guiding = now_s < self._trial_ends_s if self._fitting else guiding and self._may_guide
        self.driver.advance(now_s, self._clock.offset_s, guiding)
        for board in self._boards:
            board.advance(now_s)
            self._notice_change(board, board.condition)
        known = [condition for condition in self._known.values() if condition]
        gloves = [condition for condition in known if condition.fingers]
        armed = [condition.latch == Latch.ARMED for condition in gloves]
        state = RigState(
            "none" if not armed else "armed" if all(armed) else "held",
            any(c.flute for c in known),
            len(known),
            half_armed=len(set(armed)) > 1,
            how_to_arm=self._how_to_resume(gloves[0]) if gloves else "",
            needs_consent=self._needs_consent,
            attached=tuple(self._state_of(board, known) for board, known in self._known.items() if known),
            fitting=self._fitting,
        )
        if state != self.state:
            if self.state.gloves == "none":
                self._host_answered_s = now_s
            self.state = state
            self._report(state)

    @property
    def _serial_boards(self) -> list[SerialBoard]:
        return [board for board in self._boards if isinstance(board, SerialBoard)]

    @property
    def _needs_consent(self) -> bool:
        gloves = (condition for board in self._boards if (condition := board.condition) and condition.fingers)
        wanted = self._settings.consent_for
        return wanted != "none" and any(wanted == "all" or not glove.simulated for glove in gloves)

    @property
    def _may_guide(self) -> bool:
        return not self._fitting and (self._settings.consented or not self._needs_consent)

    def _hold(self, why: str | None) -> None:
        self._stopped, self._why_stopped, self._trial_ends_s = True, why, -math.inf
        for board in self._boards:
            board.stop()

    def _state_of(self, board: Board, condition: Condition) -> BoardState:
        if not isinstance(board, SerialBoard):
            return BoardState(board.place, condition)
        ready = bool(self._fitting) and board.ready
        return BoardState(board.place, condition, board.identity, board.record, ready)

    def _sensors_read(self, place: str, reading: messages.Playing | messages.Touch, at_s: float) -> None:
        self._report(SensorsRead(place, reading, at_s))

    def _restore_calibration(self) -> None:
        for board in self._serial_boards:
            board.watch_sensors = None
            board.recalibrate(self._settings.calibration)

    @property
    def _host_overdue_s(self) -> float:
        return self._host_answered_s + (HOST_SILENT_S if self.driver.engaged else _HOST_GONE_S)

    @property
    def _host_lost(self) -> bool:
        return self._now_s() >= self._host_overdue_s

    @property
    def _any_armed(self) -> bool:
        return any(known and known.fingers and known.latch == Latch.ARMED for known in self._known.values())

    def _notice_change(self, board: Board, after: Condition | None) -> None:
        before, self._known[board] = self._known.get(board), after
        if before and not after:
            self.tell(f"Contact with the {before.label} is lost. Check the cable and the power.")
        elif after and not before:
            self._welcome(board, after)
        elif (
            before and after and after.fingers and (before.latch, before.holds) != (after.latch, after.holds)
        ):
            self._latch_changed(board, before, after)
        if after and after.fault != (before.fault if before else ""):
            self.tell(after.fault or "The flute's breath sensor works.")

    def _welcome(self, board: Board, condition: Condition) -> None:
        news = [f"Found the {condition.label} on {board.place}."]
        if condition.fingers and not condition.fitted:
            news.append("Until it is fitted to this wearer, the travel is small.")
            if self._settings.fits_here and isinstance(board, SerialBoard):
                way = (
                    "To fit it, press Devices."
                    if board.record.mounts
                    else "It must be calibrated first: see Devices."
                )
                news.append(way)
        if condition.needs_no_resume and not self._stopped and condition.label not in self._met:
            board.resume()
        elif condition.fingers:
            news.append(f"Nothing will move yet. {self._how_to_resume(condition)}")
        self._met.add(condition.label)
        self.tell(" ".join(news))

    def _latch_changed(self, board: Board, before: Condition, after: Condition) -> None:
        if after.latch == Latch.ARMED:
            self._stopped_before_fitting.discard(board)
        if self._fitting and after.latch not in _WHY_HELD:
            # A fitting holds the gloves and arms them again for each trial.
            return
        if after.latch == Latch.ARMED != before.latch:
            key = "Escape" if self._settings.windowed else "Ctrl-C"
            button = "" if after.holds is None else " or the stop button"
            self.tell(f"Armed: the {after.label}. {key}{button} releases at once.")
        elif before.latch == Latch.ARMED != after.latch:
            why = _WHY_HELD.get(after.latch) or self._why_stopped
            if why is not None:
                self.tell(f"The {after.label} let go, because {why}. {self._how_to_resume(after)}")
        ends_fitting = self._fitting and board not in self._stopped_before_fitting
        if after.latch == Latch.BUTTON and (self._any_armed or ends_fitting):
            # One hand's button frees both.
            self.stop(_WHY_HELD[Latch.BUTTON])

    def _how_to_resume(self, condition: Condition) -> str:
        ways = ["F2"] if self._settings.windowed else []
        if condition.holds is not None:
            ways.append("the board's go button")
        return f"To go on, press {' or '.join(ways)}." if ways else "To go on, start Fipple again."
