"""A research glove's servos. Its board has no limits, queue or watchdog, so the host does what it can."""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

from music_machine.rig.board import Levels
from music_machine.rig.research import protocol
from music_machine.rig.research.files import ResearchRig

LONGEST_HOLD_S = 4.0
_REST_S = 1.0
# Datagrams are never acknowledged. A release is sent again after these, and then once a second for good.
_REPEATS_S = (0.0, 0.02, 0.05, 0.1, 0.2)
_REMIND_EVERY_S = 1.0


@dataclass
class _Servo:
    angle: int
    side: int = 0
    side_since_s: float = 0.0
    resting: tuple[int, float] = (0, -math.inf)
    repeats_s: deque[float] = field(default_factory=lambda: deque([-math.inf]))


class ResearchGloves:
    """Queues and limits the moves of one research glove's servos."""

    def __init__(self, fingers: tuple[int, ...], rig: ResearchRig, send: Callable[[bytes], None]) -> None:
        self._rig = rig
        self._send = send
        self._servos = {finger: _Servo(rig.neutral[finger]) for finger in fingers}
        self._moves: list[tuple[float, Levels]] = []

    @property
    def deadline_s(self) -> float:
        repeats_s = (servo.repeats_s[0] for servo in self._servos.values())
        return min([*repeats_s, *(start_s for start_s, _ in self._moves)], default=math.inf)

    def push(self, levels: Levels, start_s: float) -> None:
        self._moves.append((start_s, levels))

    def relax(self, now_s: float) -> None:
        self._moves = [(now_s, dict.fromkeys(self._servos, 0))]

    def release_at_once(self, now_s: float) -> None:
        self._moves = []
        for finger, servo in self._servos.items():
            servo.angle, servo.side = self._rig.neutral[finger], 0
            servo.repeats_s = deque(now_s + after_s for after_s in _REPEATS_S)
            # The process may be about to end, so the first repeats do not wait.
            for _ in range(3):
                self._send(protocol.jump(finger, servo.angle))

    def advance(self, now_s: float) -> None:
        self._moves.sort(key=lambda move: move[0])
        while self._moves and self._moves[0][0] <= now_s:
            for finger, level in self._moves.pop(0)[1].items():
                self._aim(finger, level, now_s)
        for finger, servo in self._servos.items():
            if servo.side and now_s >= servo.side_since_s + LONGEST_HOLD_S:
                servo.resting = (servo.side, now_s + _REST_S)
                self._aim(finger, 0, now_s)
            if servo.repeats_s[0] <= now_s:
                servo.repeats_s.popleft()
                self._send(protocol.jump(finger, servo.angle))
            if not servo.repeats_s:
                ends_s = servo.side_since_s + LONGEST_HOLD_S if servo.side else math.inf
                servo.repeats_s.append(min(ends_s, now_s + _REMIND_EVERY_S))

    def _aim(self, finger: int, level: int, now_s: float) -> None:
        servo, side = self._servos[finger], (level > 0) - (level < 0)
        if side == servo.resting[0] and now_s < servo.resting[1]:
            level = side = 0
        angle, from_s = self._rig.angle(finger, level), now_s
        if side != servo.side:
            servo.side, servo.side_since_s = side, now_s
        if angle == servo.angle:
            return
        if not side:
            # Only the first is a glide: a servo that is sent gliding to where it is dips a degree.
            self._send(protocol.glide(finger, angle, self._rig.slow_ms_per_degree))
            from_s += min(0.2, abs(angle - servo.angle) * self._rig.slow_ms_per_degree / 1000)
        servo.angle = angle
        servo.repeats_s = deque(from_s + after_s for after_s in (_REPEATS_S[:2] if side else _REPEATS_S))
