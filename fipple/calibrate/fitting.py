"""Fitting gloves to a hand: every finger in turn, or a quick refit of them all."""

import re
import time
from collections.abc import Callable
from functools import partial
from typing import Literal

from fipple import terminal
from manager.comfort.discomfort import is_discomfort
from music_machine.haptics.comfort import FINGER_NAMES, fingers_in_words
from music_machine.processes.waiting import wait_until
from music_machine.rig.bench import Bench
from music_machine.rig.board import FULL_LEVEL
from music_machine.rig.calibration import (
    CENTRE_DEGREES,
    MOST_TRAVEL_DEGREES,
    NEUTRAL_WITHIN_DEGREES,
    BoardRecord,
    Mount,
    Travel,
)
from music_machine.rig.serial_link.serial_board import SerialBoard
from songs.errors import BadInput

_FIRST_DEGREES = 3
_STEP_DEGREES = 2
_PUSH_S = 0.6
_ARMS_WITHIN_S = 1.0
_LEFT_OUT = Travel(up_degrees=0, down_degrees=0)
_UP, _DOWN = FULL_LEVEL, -FULL_LEVEL


class EndedEarly(BadInput):
    pass


class Fitter:
    """Leads a wearer through the trial pushes that fit the gloves to their hands.

    Each trial has limits of its own on the board, so a push can go no further than was asked for.
    """

    def __init__(
        self, bench: Bench, boards: list[SerialBoard], wearer: str, spared: tuple[int, ...] = ()
    ) -> None:
        self._bench = bench
        self._spared = spared
        self._wearer = wearer
        self._boards = {f: b for b in boards for f in (b.condition.fingers if b.condition else ())}
        self._records: dict[SerialBoard, BoardRecord] = {
            board: board.record for board in self._boards.values()
        }
        self._armed: set[SerialBoard] = set()

    def fit_each_finger(self) -> dict[SerialBoard, BoardRecord]:
        for finger in self._choose_fingers(list(self._boards)):
            terminal.say(f"{FINGER_NAMES[finger].capitalize()}:")
            self._set_mount(finger, self._mount(finger).neutral_degrees, self._mount(finger).up_sign)
            self._find_neutral(finger)
            self._find_direction(finger)
            up, down = (self._find_travel(finger, level) for level in (_UP, _DOWN))
            reach = Travel(up_degrees=up, down_degrees=down)
            self._change(finger, self._mount(finger).model_copy(update={"reach": reach}), reach)
        return self._records

    def refit(self) -> dict[SerialBoard, BoardRecord]:
        known = [finger for finger, board in self._boards.items() if finger in board.record.mounts]
        if others := ", ".join(FINGER_NAMES[finger] for finger in self._boards if finger not in known):
            terminal.say(f"Left out, since they need a full calibration first: {others}.")
        fingers = self._choose_fingers(known)
        reaches = {finger: self._mount(finger).reach for finger in fingers}

        def trial(degrees: float) -> None:
            for finger, reach in reaches.items():
                self._change(finger, None, reach.at_most(degrees))
            self._try(fingers, _UP, _DOWN)

        if fingers:
            most = max(max(reach.up_degrees, reach.down_degrees) for reach in reaches.values())
            question = "Do the fingers lift and press clearly, and is it comfortable?"
            self._adjust(question, trial, min(_FIRST_DEGREES, most), min(1, most), most)
        return self._records

    def _choose_fingers(self, fingers: list[int]) -> list[int]:
        terminal.say("Nothing moves before you answer. The stop button or Ctrl-C releases at once.")
        if self._spared:
            terminal.say(f"{self._wearer} has asked that the {fingers_in_words(self._spared)} be left alone.")
        fingers = [finger for finger in fingers if finger not in self._spared]
        terminal.say(", ".join(f"{finger + 1} {FINGER_NAMES[finger]}" for finger in fingers))
        answer = _ask("Fingers to leave out (numbers, or Enter for none):", "[1-6, ]*")
        for finger in self._boards.keys() - self._spared:
            self._change(finger, None, _LEFT_OUT)
        return [finger for finger in fingers if str(finger + 1) not in answer]

    def _find_neutral(self, finger: int) -> None:
        def trial(degrees: float) -> None:
            self._set_mount(finger, degrees, self._mount(finger).up_sign)
            self._try([finger])

        limits = (CENTRE_DEGREES - NEUTRAL_WITHIN_DEGREES, CENTRE_DEGREES + NEUTRAL_WITHIN_DEGREES)
        self._adjust(
            "Neutral: is the finger free both ways?", trial, self._mount(finger).neutral_degrees, *limits
        )

    def _find_direction(self, finger: int) -> None:
        mount, answer = self._mount(finger), ""
        self._change(finger, mount, Travel())
        while not answer:
            self._try([finger], _UP)
            answer = _ask("Did it lift the finger (u) or press it down (d)? Enter repeats:", "u|up|d|down|")
        flipped: Literal[1, -1] = 1 if mount.up_sign < 0 else -1
        self._set_mount(finger, mount.neutral_degrees, mount.up_sign if answer[0] == "u" else flipped)

    def _find_travel(self, finger: int, level: int) -> float:
        def trial(degrees: float) -> None:
            self._change(finger, None, Travel(up_degrees=degrees, down_degrees=degrees))
            self._try([finger], level)

        question = "Up: does the hole open?" if level == _UP else "Down: does the hole close?"
        return self._adjust(question, trial, _FIRST_DEGREES, 1, MOST_TRAVEL_DEGREES)

    def _adjust(
        self, question: str, trial: Callable[[float], None], degrees: float, least: float, most: float
    ) -> float:
        trial(degrees)
        while True:
            answer = _ask(
                f"{question} At {degrees:g}°. Enter keeps it; + more, - less, r again:", r"[-+r]|y|yes|no?|"
            )
            if answer[:1] == "n":
                terminal.say("Then answer + if it is too little, or - if it is too much.")
                continue
            if answer[:1] in ("", "y"):
                return degrees
            wanted = degrees + {"+": _STEP_DEGREES, "-": -_STEP_DEGREES}.get(answer, 0)
            if wanted != degrees == min(most, max(least, wanted)):
                terminal.say("That is as far as it goes.")
            degrees = min(most, max(least, wanted))
            trial(degrees)

    def _mount(self, finger: int) -> Mount:
        return self._records[self._boards[finger]].mount(finger)

    def _set_mount(self, finger: int, neutral_degrees: float, up_sign: Literal[1, -1]) -> None:
        self._change(finger, Mount(neutral_degrees=neutral_degrees, up_sign=up_sign), _LEFT_OUT)

    def _change(self, finger: int, mount: Mount | None, travel: Travel) -> None:
        record = self._records[board := self._boards[finger]]
        wearer = record.wearer(self._wearer)
        record = record.with_wearer(
            self._wearer, wearer.model_copy(update={"travels": {**wearer.travels, finger: travel}})
        )
        mounts = {**record.mounts, finger: mount} if mount else record.mounts
        self._records[board] = record.model_copy(update={"mounts": mounts})

    def _try(self, fingers: list[int], *levels: int) -> None:
        self._heed_stops()
        boards = dict.fromkeys(self._boards[finger] for finger in fingers)
        for board in boards:
            self._arm(board)
        for level in levels:
            if not all(board.armed for board in self._armed):
                break
            for board in boards:
                self._bench.do(partial(board.push, {f: level for f in fingers if self._boards[f] is board}))
            time.sleep(_PUSH_S)
        for board in boards:
            self._bench.do(board.relax)
        if self._heed_stops():
            terminal.say("That was cut short. If it was too much, answer with a minus.")

    def _heed_stops(self) -> bool:
        if all(board.armed for board in self._armed):
            return False
        self._bench.do(self._bench.stop)
        self._armed.clear()
        _ask("The gloves were stopped. Type go to carry on, or q to end:", "go")
        return True

    def _arm(self, board: SerialBoard) -> None:
        self._bench.do(partial(board.fit, self._records[board]))
        self._bench.do(board.resume)
        if not wait_until(
            lambda: (session := board.link.session) and session.up_to_date and board.armed, _ARMS_WITHIN_S
        ):
            raise BadInput(
                f"The board on {board.place} would not arm, so nothing was saved. "
                "Check its cable and its stop button, and calibrate again."
            )
        self._armed.add(board)


def _ask(question: str, accepted: str) -> str:
    while not re.fullmatch(accepted, answer := ask_or_quit(question)):
        terminal.say("That is not one of the answers. Type q to end without saving.")
    return answer


def ask_or_quit(question: str) -> str:
    if (answer := terminal.ask(question)) in (None, "q", "quit", "stop") or is_discomfort(answer or ""):
        raise EndedEarly(
            "Calibration was ended early, and this part of it was not saved. Run it again when ready."
        )
    return answer or ""
