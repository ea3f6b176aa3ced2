"""What the stage and a teleprompter on another device leave for each other, from their own threads."""

from queue import SimpleQueue
from typing import Literal

from manager.script.prompt import Prompt

Press = Literal["advance", "back", "skip", "hand_over", "stop"]


class Remote:
    def __init__(self) -> None:
        self.prompt: Prompt | None = None
        """None until the stage is up."""
        self.presses: SimpleQueue[Press] = SimpleQueue()
