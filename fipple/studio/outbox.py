"""Messages on their way to one browser. Any thread may add one."""

import asyncio
import json
from contextlib import suppress
from typing import Literal

import numpy as np

from fipple.studio.messages import SOUND_HEADER
from music_machine.audio.voices import Samples

_CHANNELS = ("speech", "reference", "room")
_MOST_WAITING = 5000


class Outbox:
    """Queues messages for one browser."""

    def __init__(self) -> None:
        self.waiting: asyncio.Queue[str | bytes | None] = asyncio.Queue()
        """None ends the connection."""
        self._loop = asyncio.get_running_loop()

    def send(self, kind: str, /, **fields: object) -> None:
        self.put(json.dumps({"type": kind, **fields}))

    def sound(
        self, channel: Literal["speech", "reference", "room"], at_s: float, samples: Samples, rate: int
    ) -> None:
        whole = (np.clip(samples, -1, 1) * 32767).astype("<i2")
        self.put(SOUND_HEADER.pack(_CHANNELS.index(channel), rate, at_s) + whole.tobytes())

    def put(self, message: str | bytes | None) -> None:
        if message is None or self.waiting.qsize() < _MOST_WAITING:
            with suppress(RuntimeError):  # The server has stopped.
                self._loop.call_soon_threadsafe(self.waiting.put_nowait, message)
