"""What a fitting on the stage asks of the rig. None of it is a command, so no teacher can send it."""

from dataclasses import dataclass

from music_machine.rig.board import Levels
from music_machine.rig.calibration import BoardRecord, Calibration
from music_machine.rig.serial_link.messages import Playing, Touch


@dataclass(frozen=True)
class BeginFitting:
    """From here on only trials move the gloves, and the flute reports its raw readings."""

    number: int


@dataclass(frozen=True)
class FitBoard:
    """Any other board is held."""

    place: str
    record: BoardRecord
    arm: bool


@dataclass(frozen=True)
class TryFingers:
    """The fingers are released after a second, or sooner by another of these with no levels."""

    levels: Levels


@dataclass(frozen=True)
class EndFitting:
    """The gloves are held, and every board takes this up. Any stop ends a fitting too, with no change."""

    calibration: Calibration


@dataclass(frozen=True)
class SensorsRead:
    place: str
    reading: Playing | Touch
    at_s: float
    """On the system's clock."""


FittingOrder = BeginFitting | FitBoard | TryFingers | EndFitting
