"""What a calibration asks of people, whether it is put to them at a terminal or on the stage."""

import re
from dataclasses import dataclass
from typing import Literal, Protocol

from manager.comfort.discomfort import is_discomfort
from songs.errors import BadInput

Answer = Literal["go", "resume", "keep", "more", "less", "again", "up", "down", "skip", "leave_out"]
Picture = Literal["putting_on", "stopping", "hands", "open", "covered", "soft", "hard", "beats", "chirps"]


class EndedEarly(BadInput):
    def __init__(self) -> None:
        super().__init__("It was ended early, and this part of it was not saved. Run it again when ready.")


@dataclass(frozen=True)
class Step:
    title: str
    text: str
    picture: Picture
    answers: tuple[Answer, ...] = ()
    """With none, something is being tried or measured."""
    go_label: str = "Ready"
    fingers: tuple[int, ...] = ()
    """Those that it is about."""
    level: int = 0
    """How they are being pushed."""
    degrees: float | None = None
    limits: tuple[float, float] = (0, 0)
    beat: int = 0
    """Of `beats`, of which the first `count_in` are only listened to."""
    beats: int = 0
    count_in: int = 0


class Asker(Protocol):
    """Whoever puts the steps to the people. Every method may raise `EndedEarly`."""

    def ask(self, step: Step) -> Answer: ...
    def show(self, step: Step) -> None: ...
    def say(self, text: str) -> None:
        """A remark that goes with the next step."""

    def choose_fingers(self, fingers: list[int]) -> list[int]: ...
    def wait(self, seconds: float) -> None: ...


def asks_to_end(words: str) -> bool:
    return bool(re.search(r"\b(?:q|quit|stop)\b", words.casefold())) or is_discomfort(words)
