"""Turns guidance into moves on whichever boards are there, early enough to land on the beat."""

from collections import defaultdict
from collections.abc import Sequence

from music_machine.haptics.foresight import Foreseen, Foresight
from music_machine.haptics.gloves import Guide
from music_machine.rig.board import FULL_LEVEL, PUSH_DEGREES_PER_S, SERVO_LAG_S, Board, Levels

# Time for the loop to come round, and for a frame to be lost and sent again.
_SENT_AHEAD_S = 0.1
_LONGEST_TRAVEL_S = 0.2
_ON_THE_WIRE_S = 0.025
_SIGNS = {"up": 1, "down": -1, "release": 0}


def _level_of(guide: Guide) -> int:
    return round(_SIGNS[guide.direction] * guide.strength * FULL_LEVEL)


class GloveDriver:
    """Every guide is sent when it is given. One that was foreseen has by then been carried out."""

    def __init__(self, boards: Sequence[Board]) -> None:
        self.foresight: Foresight | None = None
        self._boards = boards
        self._guides: list[Guide] = []
        self._levels: Levels = {}
        self._early: list[tuple[float, Guide]] = []

    @property
    def engaged(self) -> bool:
        return bool(self._early or self._guides or any(self._levels.values()))

    def move(self, guide: Guide) -> None:
        self._guides.append(guide)

    def relax(self) -> None:
        if self.engaged:
            for board in self._boards:
                board.relax()
        self._guides, self._levels, self._early = [], {}, []

    def advance(self, now_s: float, offset_s: float, guiding: bool) -> None:
        """`offset_s` turns the system's clock into the machine's, which guides are stamped on."""
        self._send_guides(now_s + offset_s)
        horizon_s = now_s + offset_s + _SENT_AHEAD_S + _LONGEST_TRAVEL_S
        for foreseen in self.foresight.until(horizon_s) if self.foresight else ():
            if guiding:
                self._schedule(foreseen, offset_s)
        if not guiding:
            self.relax()

    def _send_guides(self, machine_s: float) -> None:
        levels: Levels = {}
        for guide in self._guides:
            self._early = [(s, g) for s, g in self._early if g.at_s > guide.at_s + 1e-6]
            # A finger that is on its way to the next note is not called back.
            if not any(
                early.finger == guide.finger and start_s <= machine_s + _ON_THE_WIRE_S
                for start_s, early in self._early
            ):
                levels[guide.finger] = _level_of(guide)
        self._guides = []
        self._levels |= levels
        for board, fingers in self._gloves():
            if its_levels := {finger: level for finger, level in levels.items() if finger in fingers}:
                board.push(its_levels)

    def _schedule(self, foreseen: Foreseen, offset_s: float) -> None:
        before = {guide.finger: _level_of(guide) for guide in foreseen.before}
        for board, fingers in self._gloves():
            by_start: dict[float, Levels] = defaultdict(dict)
            for guide in (guide for guide in foreseen.pushes if guide.finger in fingers):
                finger, level = guide.finger, _level_of(guide)
                degrees = abs(board.degrees(finger, level) - board.degrees(finger, before.get(finger, 0)))
                start_s = guide.at_s - SERVO_LAG_S - round(degrees / PUSH_DEGREES_PER_S, 3)
                by_start[start_s][finger] = level
                self._early.append((start_s, guide))
            for start_s, levels in by_start.items():
                board.push(levels, start_s - offset_s)

    def _gloves(self) -> list[tuple[Board, tuple[int, ...]]]:
        return [(board, condition.fingers) for board in self._boards if (condition := board.condition)]
