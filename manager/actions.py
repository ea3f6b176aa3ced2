"""What the manager asks its shell to do, and what the shell reports back."""

from dataclasses import dataclass
from typing import Any

from manager.teachers.interface import Request
from music_machine.commands import Command, Outcome


@dataclass(frozen=True)
class Ask:
    """Answered by the teacher's pieces, then `ReplyEnded`."""

    request: Request


@dataclass(frozen=True)
class Say:
    """Answered by `SpeechEnded`."""

    text: str


@dataclass(frozen=True)
class Hurry:
    """The learner has moved on: end the current speech now."""


@dataclass(frozen=True)
class Run:
    """Answered by `CallFinished`."""

    command: Command


@dataclass(frozen=True)
class StopMusic:
    """Answered by `MusicStopped`."""


@dataclass(frozen=True)
class Record:
    event: str
    fields: dict[str, Any]


Action = Ask | Say | Hurry | Run | StopMusic | Record


@dataclass(frozen=True)
class ReplyEnded:
    pass


@dataclass(frozen=True)
class SpeechEnded:
    pass


@dataclass(frozen=True)
class CallFinished:
    outcome: Outcome


@dataclass(frozen=True)
class MusicStopped:
    pass
