"""One learner's open practice page."""

import asyncio
import threading

from fipple.studio.outbox import Outbox
from learner.store.accounts import Login


class Visit:
    def __init__(self, session: Login) -> None:
        self.session = session
        self.outbox = Outbox()
        self.microphone = self.ended = False
        self.over, self.saved = asyncio.Event(), threading.Event()

    def end(self, reason: str) -> None:
        """From any thread. The page does not come back by itself after this."""
        self.ended = True
        self.outbox.send("closed", text=reason)
        self.outbox.put(None)
