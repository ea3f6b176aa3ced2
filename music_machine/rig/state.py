"""What the rest of Fipple knows of the boards."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class RigState:
    gloves: Literal["none", "held", "armed"] = "none"
    flute: bool = False
    boards: int = 0
    half_armed: bool = False
    """One glove is held, and the other moves."""
    how_to_arm: str = ""
