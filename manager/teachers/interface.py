"""What every teacher is asked, and the pieces in which it answers."""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, runtime_checkable

from manager.context.news import News
from manager.functions.offer import Tool
from manager.teachers.history import Message
from music_machine.commands import Command
from music_machine.state import MachineState


@dataclass
class ReplyWait:
    """Shared by the thread that waits for a reply and the one that fetches it."""

    abandoned: threading.Event = field(default_factory=threading.Event)
    """Once it is set, the request is not sent again."""
    extra_patience_s: float = 0.0
    """For a model that turns out to think before it answers."""


@dataclass(frozen=True)
class Request:
    """The situation twice over: in words for a model, and as data for a teacher made of rules."""

    messages: list[Message]
    news: tuple[News, ...]
    refusals: tuple[str, ...]
    state: MachineState
    wait: ReplyWait | None = field(default=None, compare=False)
    last_call_ok: bool = False
    """Whether the latest call that got an answer was carried out."""
    tools: Sequence[Tool] = ()
    """The functions that a model is offered."""


@dataclass(frozen=True)
class Text:
    """A stretch of a model's reply, which may hold thought, speech or markup. Empty, it is a sign of life."""

    text: str


@dataclass(frozen=True)
class Speech:
    text: str


@dataclass(frozen=True)
class Thought:
    text: str


@dataclass(frozen=True)
class Call:
    name: str
    arguments: str = ""
    id: str = ""
    extras: dict[str, Any] = field(default_factory=dict)
    """Fields that the server added and expects back."""


def call_of(command: Command) -> Call:
    return Call(type(command).__name__, command.model_dump_json(exclude_none=True))


@dataclass(frozen=True)
class Usage:
    prompt_tokens: int
    reply_tokens: int
    cached_tokens: int = 0
    estimated: bool = False


@dataclass(frozen=True)
class Handover:
    """Another teacher writes the rest of this reply. What the last one left unfinished is void."""

    teacher: str
    reason: str


Piece = Text | Speech | Thought | Call | Usage | Handover


class TeacherFailed(Exception):
    """The message is one line: the cause, then the fix."""


class Teacher(Protocol):
    """Whatever answers a request with speech and calls: a model, the coach or a script."""

    @property
    def label(self) -> str: ...
    def warm_up(self) -> None:
        """Load whatever is slow to load. It may run beside `reply`."""

    def anticipate(self, request: Request) -> None:
        """This may be asked next, or never. It must not block, nor change what the teacher would answer."""

    def overhear(self, request: Request, speech: str) -> None:
        """A script answered this request with these words, and the lesson may be handed over later."""

    def reply(self, request: Request) -> Iterator[Piece]: ...


@runtime_checkable
class NoteWriter(Protocol):
    """A teacher that can write the note which closes a workshop."""

    def write_note(self, request: Request) -> Iterator[Piece]: ...


class TeacherWrapper:
    """Passes everything on to a teacher, for a subclass that steps in at `reply`."""

    def __init__(self, teacher: Teacher) -> None:
        self.label = teacher.label
        self.warm_up, self.anticipate, self.overhear = teacher.warm_up, teacher.anticipate, teacher.overhear
        self._teacher = teacher
