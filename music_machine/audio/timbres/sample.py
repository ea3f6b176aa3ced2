"""One note's sound, made once and then played at any velocity, for any length, and at nearby pitches."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

RATE = 32_000
FULL_SCALE = 2.0
"""The level that the largest 16-bit number stands for."""
USUAL_VELOCITY = 80


@dataclass(frozen=True)
class Sample:
    layers: NDArray[np.int16]
    """Two columns: the note's colour when it is played softly, and loudly."""
    root_hz: float
    loop_from: int | None = None
    """A note that lasts goes back here from its end. None for one that dies away."""
    blends: bool = True
    """Whether the layers are in phase, so that any mixture of them is a colour too."""

    def brightness(self, velocity: float) -> float:
        """The loud layer's share."""
        if not self.blends:
            return float(velocity >= 64)
        return float(min(1.0, max(0.0, (velocity - 24) / 88)) ** 1.5)

    def weights(self, velocity: float) -> tuple[float, float]:
        """Of the soft layer and the loud one."""
        gain, loud = gain_of(velocity), self.brightness(velocity)
        return gain * (1 - loud), gain * loud

    def step(self, hertz: float, rate: int) -> float:
        """How far to move through it for each sample of a note at that frequency."""
        return hertz / self.root_hz * RATE / rate


def gain_of(velocity: float) -> float:
    return (velocity / USUAL_VELOCITY) ** 2


def layers_of(soft: NDArray[np.float32], loud: NDArray[np.float32]) -> NDArray[np.int16]:
    both = np.stack([soft, loud], axis=1)
    both *= 32767 / max(FULL_SCALE, float(np.abs(both).max()))
    return np.asarray(both.round(), np.int16)
