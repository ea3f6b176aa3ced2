"""Musical time: the number of the sample that is leaving the speaker now, in seconds."""

import time
from collections import deque

_WINDOW_BLOCKS = 64
_SLEW_PER_BLOCK_S = 0.0001
_MOST_SLEWED_S = 0.02


class SampleClock:
    """The machine's clock, which follows the samples that the sound device has played.

    Between audio blocks, and where there is no sound device, it runs on the system's clock.

    `offset_s` turns `time.perf_counter()` into musical time, in any process on this computer.
    """

    def __init__(self, offset_s: float) -> None:
        self.offset_s = offset_s
        self._recent_offsets_s: deque[float] = deque(maxlen=_WINDOW_BLOCKS)

    def now_s(self) -> float:
        return time.perf_counter() + self.offset_s

    def mark(self, musical_s: float, system_s: float) -> None:
        """A callback can run late but never early, so the promptest of the recent ones is the truth."""
        self._recent_offsets_s.append(musical_s - system_s)
        lost_s = self.offset_s - max(self._recent_offsets_s)
        # A dropped block is given back gradually, or whatever was about to happen would be a block late.
        self.offset_s -= min(lost_s, _SLEW_PER_BLOCK_S) if lost_s < _MOST_SLEWED_S else lost_s
