"""What the rest of Fipple knows of the boards."""

from dataclasses import dataclass, field
from typing import Literal

from music_machine.rig.board import Condition
from music_machine.rig.calibration import BoardRecord


@dataclass(frozen=True)
class BoardState:
    place: str
    condition: Condition
    identity: str = ""
    """Only a board with Fipple's own firmware has one, and only that can be fitted."""
    record: BoardRecord = field(default_factory=BoardRecord)
    ready: bool = False
    """In a fitting: it has taken up its record, and is armed."""


@dataclass(frozen=True)
class RigState:
    gloves: Literal["none", "held", "armed"] = "none"
    flute: bool = False
    boards: int = 0
    half_armed: bool = False
    """One glove is held, and the other moves."""
    how_to_arm: str = ""
    needs_consent: bool = False
    """The gloves move only while the manager allows it, which is once the wearer has agreed."""
    attached: tuple[BoardState, ...] = ()
    fitting: int = 0
    """The number of the one that is under way."""
