"""What every board looks like to the rest of the machine, whatever its firmware."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Protocol

from music_machine.instruments.messages import Holes, Playing
from music_machine.rig.breath_sensor import BreathSensor

LEFT_FINGERS, RIGHT_FINGERS = (0, 1, 2), (3, 4, 5)
FULL_LEVEL = 100
PUSH_DEGREES_PER_S = 300
# Half a frame of pulses, and the time that a hobby servo trails its set point.
SERVO_LAG_S = 0.03

Levels = dict[int, int]
"""For each finger, from -100 (fully down) through 0 (released) to 100 (fully up)."""
Play = Callable[[Playing | Holes], None]


class Latch(IntEnum):
    ARMED = 0
    RESET = 1
    BUTTON = 2
    SILENCE = 3
    HOST = 4
    FAULT = 5


@dataclass(frozen=True)
class Condition:
    fingers: tuple[int, ...]
    flute: bool
    latch: Latch
    fitted: bool
    """Whether it has been calibrated for this wearer."""
    breath_sensor: BreathSensor | None = field(default=None, kw_only=True)
    """None until a flute has said, which older firmware never does."""
    needs_no_resume: bool = False
    """At the start of a run: it is simulated, or the user has just confirmed it."""
    holds: int | None = None
    """It changes at each press of the stop button, even when already held. None if there are no buttons."""
    simulated: bool = False

    @property
    def label(self) -> str:
        hands = {(): "", LEFT_FINGERS: "left glove", RIGHT_FINGERS: "right glove"}.get(self.fingers, "gloves")
        return " and ".join(filter(None, (hands, "flute" if self.flute else "")))

    @property
    def fault(self) -> str:
        """What keeps it from working, with the fix. Empty if nothing does."""
        return self.breath_sensor.fault if self.breath_sensor else ""


class Board(Protocol):
    """One connected board, with gloves, a flute or both. No method blocks."""

    @property
    def place(self) -> str: ...
    @property
    def condition(self) -> Condition | None:
        """None until it has answered, and after it has stopped."""

    @property
    def input_delay_s(self) -> float: ...
    @property
    def deadline_s(self) -> float: ...
    def degrees(self, finger: int, level: int) -> float:
        """The signed distance from neutral."""

    def push(self, levels: Levels, start_s: float | None = None) -> None: ...
    def relax(self) -> None:
        """Drop the scheduled moves, and release every finger slowly."""

    def stop(self) -> None:
        """Release every finger at once, and obey nothing until `resume`."""

    def resume(self) -> None: ...
    def advance(self, now_s: float) -> None: ...
    def fall_silent(self) -> None:
        """End the note that its flute is sounding."""


class Host(Protocol):
    """What boards are joined to. Only `post` may be called from other threads than its own."""

    def post(self, job: Callable[[], object], /) -> None: ...
    def add(self, board: Board) -> None: ...
    def remove(self, board: Board) -> None: ...
    def play(self, playing: Playing | Holes) -> None: ...
    def tell(self, text: str, /) -> None: ...
