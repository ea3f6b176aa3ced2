"""The interface through which guidance reaches a pair of gloves."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, Protocol

Direction = Literal["up", "down", "release"]


@dataclass(frozen=True)
class Guide:
    at_s: float
    finger: int
    direction: Direction
    strength: float = 0.0


class Gloves(Protocol):
    """Whatever carries out guidance: real gloves, or a picture of them."""

    def move(self, guide: Guide) -> None:
        """Push or release one finger, without blocking."""

    def release(self, now_s: float) -> None:
        """Free every finger. This is called on every way out."""


class ScreenGloves:
    """Gloves that exist as a picture: their moves are published for the stage and the journal."""

    def __init__(self, publish: Callable[[Guide], None]) -> None:
        self._publish = publish
        self._pushed: set[int] = set()

    def move(self, guide: Guide) -> None:
        (self._pushed.discard if guide.direction == "release" else self._pushed.add)(guide.finger)
        self._publish(guide)

    def release(self, now_s: float) -> None:
        for finger in sorted(self._pushed):
            self.move(Guide(now_s, finger, "release"))
