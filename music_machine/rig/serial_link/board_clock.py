"""A board's clock, as seen from the host. An Uno's resonator can be off by half a percent."""

from collections import deque

import numpy as np

_WRAP_US = 2**32
_PINGS_KEPT = 240
_REFIT_EVERY = 8
_DRIFTS = np.linspace(-0.01, 0.01, 201)[:, None]


class BoardClock:
    """Estimates a board's clock from pings.

    The board read its clock after a ping left and before the answer came, whatever the delays were.

    So each ping bounds the offset from both sides, and the line that keeps furthest from all bounds is taken.
    """

    def __init__(self) -> None:
        self.pings = 0
        self._bounds: deque[tuple[float, float, float]] = deque(maxlen=_PINGS_KEPT)
        self._latest_us = 0
        self._anchor_board_s = self._anchor_host_s = self._drift = 0.0

    def add(self, sent_s: float, board_us: int, received_s: float) -> None:
        self._latest_us = self._unwrapped_us(board_us) if self.pings else board_us
        self._bounds.append((sent_s, self._latest_us / 1e6, received_s))
        self.pings += 1
        if self.pings <= _REFIT_EVERY or self.pings % _REFIT_EVERY == 0:
            self._fit()

    def host_s(self, board_us: int) -> float:
        since_s = self._unwrapped_us(board_us) / 1e6 - self._anchor_board_s
        return self._anchor_host_s + since_s * (1 + self._drift)

    def board_us(self, host_s: float) -> int:
        board_s = self._anchor_board_s + (host_s - self._anchor_host_s) / (1 + self._drift)
        return round(board_s * 1e6) % _WRAP_US

    def _unwrapped_us(self, board_us: int) -> int:
        return self._latest_us + (board_us - self._latest_us + _WRAP_US // 2) % _WRAP_US - _WRAP_US // 2

    def _fit(self) -> None:
        sent_s, board_s, received_s = np.array(self._bounds).T
        since_s = (board_s - board_s[-1]) * (1 + _DRIFTS)
        earliest_s, latest_s = (sent_s - since_s).max(axis=1), (received_s - since_s).min(axis=1)
        best = int((latest_s - earliest_s).argmax())
        self._anchor_board_s, self._drift = float(board_s[-1]), float(_DRIFTS[best, 0])
        self._anchor_host_s = float(earliest_s[best] + latest_s[best]) / 2
