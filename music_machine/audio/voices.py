"""The sounds that are no instrument's: the metronome's click, and the hush that measures a room."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

Samples = NDArray[np.float32]

HUSH_S = 1.5
_CLICK_S = 0.04


@cache
def click(rate: int, downbeat: bool) -> Samples:
    seconds = np.arange(1, round(_CLICK_S * rate) + 1) / rate
    pitch_hz, level = (1760, 1.0) if downbeat else (1175, 0.65)
    return np.asarray(level * np.sin(2 * np.pi * pitch_hz * seconds) * np.exp(-seconds / 0.007), np.float32)


def hush(rate: int) -> Samples:
    """Soft noise, from which the listener learns how the loudspeaker reaches the microphone."""
    noise = np.convolve(np.random.default_rng(0).standard_normal(round(HUSH_S * rate)), np.hanning(7), "same")
    return np.asarray(0.06 * noise * np.minimum(1, 3 * np.hanning(len(noise))), np.float32)
