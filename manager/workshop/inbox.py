"""The way into a running workshop."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from queue import Empty, SimpleQueue

from manager.context.news import Heard
from manager.dialogue.actions import ReplyEnded
from manager.dialogue.dialogue import Input
from manager.journal.writing import Journal
from manager.journal_lines import Line, NoticeLine
from manager.teachers.interface import Piece
from music_machine.commands import AdjustComfort, Command
from music_machine.events import Event

MAX_TURN_CHARACTERS = 2000


@dataclass(frozen=True)
class FromTeacher:
    """Numbered, because a reply that was cut off may go on arriving."""

    reply_number: int
    piece: Piece | ReplyEnded


Job = Callable[[float], None]
"""Run on the workshop's thread, and given the time."""
Mail = Input | Event | Command | AdjustComfort | Job | FromTeacher | None


class Inbox:
    """Any thread may speak to a workshop, or write in its journal, through this.

    It is made first, so that the parts which need it can be handed to the workshop whole.
    """

    def __init__(self, journal: Journal, now_s: Callable[[], float]) -> None:
        self.journal = journal
        self._now_s = now_s
        self._mail: SimpleQueue[Mail] = SimpleQueue()
        self._closed = False

    @property
    def empty(self) -> bool:
        return self._mail.empty()

    def say(self, text: str) -> None:
        text = " ".join("".join(c if c.isprintable() else " " for c in text).split())
        if len(text) > MAX_TURN_CHARACTERS:
            self.notice(f"That is over {MAX_TURN_CHARACTERS:,} characters. Say it in shorter pieces.")
        elif text:
            self._mail.put(Heard(text))

    def do_by_hand(self, command: Command | AdjustComfort) -> None:
        self._mail.put(command)

    def post(self, item: Input | Event | Job | FromTeacher) -> None:
        self._mail.put(item)

    def stop(self) -> None:
        self._mail.put(None)

    def notice(self, text: str) -> None:
        self.record(NoticeLine(text))

    def notice_in_turn(self, text: str) -> None:
        """Behind the events that have arrived already."""
        if self._closed:
            self.notice(text)
        else:
            self._mail.put(lambda _: self.notice(text))

    def record(self, line: Line) -> None:
        self.journal.write(self._now_s(), line)

    def collect(self, within_s: float) -> list[Mail]:
        """For the workshop's own thread, as is `close`."""
        items = []
        with suppress(Empty):
            items.append(self._mail.get(timeout=within_s))
            while True:
                items.append(self._mail.get_nowait())
        return items

    def close(self) -> list[Mail]:
        self._closed = True
        return self.collect(0)
