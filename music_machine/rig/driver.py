"""Turns guidance into moves on whichever boards are there, early enough to land on the beat."""

from collections.abc import Sequence

from music_machine.haptics.foresight import Foreseen, Foresight
from music_machine.haptics.gloves import Guide
from music_machine.rig.board import FULL_LEVEL, PUSH_DEGREES_PER_S, SERVO_LAG_S, Board, Levels

# Time for the loop to come round, and for a frame to be lost and sent again.
_SENT_AHEAD_S = 0.1
_LONGEST_TRAVEL_S = 0.25
_ON_THE_WIRE_S = 0.025
# Starts are rounded to this, so that what is sent ahead always fits a board's queue.
_SLOT_S = 0.01
_SIGNS = {"up": 1, "down": -1, "release": 0}


def _level_of(guide: Guide) -> int:
    return round(_SIGNS[guide.direction] * guide.strength * FULL_LEVEL)


class GloveDriver:
    """Sends guidance to the boards that have the fingers for it.

    Every guide is sent when it is given. One that was foreseen has by then been carried out.
    """

    def __init__(self, boards: Sequence[Board]) -> None:
        self.foresight: Foresight | None = None
        self._boards = boards
        self._guides: list[Guide] = []
        self._levels: Levels = {}
        self._early: list[tuple[int, Guide]] = []
        self._unsent: dict[int, Levels] = {}

    @property
    def engaged(self) -> bool:
        return bool(self._early or self._guides or any(self._levels.values()))

    def move(self, guide: Guide) -> None:
        self._guides.append(guide)

    def relax(self) -> None:
        if self.engaged:
            for board in self._boards:
                board.relax()
        self._guides, self._levels, self._early, self._unsent = [], {}, [], {}

    def advance(self, now_s: float, offset_s: float, guiding: bool) -> None:
        """`offset_s` turns the system's clock into the machine's, which guides are stamped on."""
        machine_s = now_s + offset_s
        if self._guides:
            self._send_guides(machine_s)
        horizon_s = machine_s + _SENT_AHEAD_S + _LONGEST_TRAVEL_S
        for foreseen in self.foresight.until(horizon_s) if self.foresight else ():
            if guiding:
                self._plan(foreseen)
        if not guiding:
            self.relax()
        for slot in sorted(slot for slot in self._unsent if slot * _SLOT_S <= machine_s + _SENT_AHEAD_S):
            self._push(self._unsent.pop(slot), slot * _SLOT_S - offset_s)

    def _send_guides(self, machine_s: float) -> None:
        levels: Levels = {}
        for guide in self._guides:
            self._early = [(slot, early) for slot, early in self._early if early.at_s > guide.at_s + 1e-6]
            under_way = {e.finger for slot, e in self._early if slot * _SLOT_S <= machine_s + _ON_THE_WIRE_S}
            # A finger that has set off for the next note is not called back.
            if guide.finger not in under_way:
                levels[guide.finger] = _level_of(guide)
        self._guides = []
        self._levels |= levels
        self._push(levels)

    def _plan(self, foreseen: Foreseen) -> None:
        before = {guide.finger: _level_of(guide) for guide in foreseen.before}
        boards = {finger: board for board, fingers in self._gloves() for finger in fingers}
        for guide in (guide for guide in foreseen.pushes if guide.finger in boards):
            finger, level, board = guide.finger, _level_of(guide), boards[guide.finger]
            degrees = abs(board.degrees(finger, level) - board.degrees(finger, before.get(finger, 0)))
            slot = round((guide.at_s - SERVO_LAG_S - degrees / PUSH_DEGREES_PER_S) / _SLOT_S)
            # In quick music, a long move could otherwise start ahead of the short one before it.
            slot = max([slot, *(s + 1 for s, early in self._early if early.finger == finger)])
            self._early.append((slot, guide))
            self._unsent.setdefault(slot, {})[finger] = level

    def _push(self, levels: Levels, start_s: float | None = None) -> None:
        for board, fingers in self._gloves():
            if its_levels := {finger: level for finger, level in levels.items() if finger in fingers}:
                board.push(its_levels, start_s)

    def _gloves(self) -> list[tuple[Board, tuple[int, ...]]]:
        return [(board, condition.fingers) for board in self._boards if (condition := board.condition)]
