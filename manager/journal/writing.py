"""Writes a journal so that a crash, even of the computer, loses less than a second of it."""

import json
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from manager.journal.machine_lines import line_of
from manager.journal_lines import HeaderLine, Line, NoticeLine, Row
from manager.teachers.server import SHORTEST_REAL_KEY
from music_machine.events import Event
from songs.files import flush_to_disk
from songs.outputs import Tell, open_output

FORMAT_VERSION = 1
JUDGING_RULES = 4
"""It goes up whenever the same playing would get other verdicts, or another report."""
_SYNC_EVERY_S = 0.5


class Journal:
    """Writes a workshop's lines to a file, and hands each to its watchers, such as the stage."""

    def __init__(
        self, path: Path, secret: str = "", tell: Tell = lambda _: None, on_failure: Tell = lambda _: None
    ) -> None:
        self.path = path
        self.whole = True
        self._on_failure = on_failure
        self._secret = secret if len(secret) >= SHORTEST_REAL_KEY else ""
        self._watchers: list[Callable[[Line], None]] = []
        self._lock = threading.RLock()
        self._last_s = 0.0
        self._file = open_output(path, tell)
        self._closed = threading.Event()
        self._syncer: threading.Thread | None = None
        if path.is_file():
            descriptor = os.dup(self._file.fileno())
            self._syncer = threading.Thread(
                target=self._keep_syncing, args=(descriptor,), daemon=True, name="sync"
            )
            self._syncer.start()

    def watch(self, watcher: Callable[[Line], None]) -> None:
        self._watchers.append(watcher)

    def begin(
        self,
        learner: str,
        teacher: str | None,
        token_budget: int | None,
        state: Any,
        own_prompts: dict[str, str],
    ) -> None:
        started = datetime.now(UTC).isoformat(timespec="seconds")
        self.write(
            0.0,
            HeaderLine(
                FORMAT_VERSION, JUDGING_RULES, started, learner, teacher, token_budget, state, own_prompts
            ),
        )

    def write(self, at_s: float, line: Line) -> None:
        with self._lock:
            fields = {name: self._without_secret(value) for name, value in line.own_fields().items()}
            line = replace(line, t=self._stamp(at_s), **fields)
            for watcher in self._watchers:
                watcher(line)
            self._append(line.to_json())

    def write_event(self, event: Event) -> None:
        self.write(event.at_s, line_of(event))

    def copy(self, row: Row) -> None:
        """A line of another journal, with any fields that this Fipple does not know. Watchers get none."""
        with self._lock:
            fields = {name: value for name, value in row.items() if name not in ("t", "event")}
            self._append({"t": self._stamp(row["t"]), "event": row["event"], **self._without_secret(fields)})

    def close(self) -> None:
        with self._lock, suppress(OSError):
            self._file.close()
        self._closed.set()
        if self._syncer and sys.platform == "win32":
            # There, a file that is still open cannot be renamed or deleted.
            self._syncer.join()

    def _stamp(self, at_s: float) -> float:
        """Time in a journal never runs backwards."""
        self._last_s = max(self._last_s, at_s)
        return round(self._last_s, 4)

    def _append(self, row: Row) -> None:
        if self._file.closed:
            return
        try:
            self._file.write(json.dumps(row, ensure_ascii=False) + "\n")
        except OSError as error:
            self.whole = False
            self.close()
            if not isinstance(error, BrokenPipeError):
                self.write(self._last_s, NoticeLine(f"The journal has stopped ({error.strerror})."))
                self._on_failure(f"{self.path} is incomplete. Free some space before the next run.")

    def _keep_syncing(self, descriptor: int) -> None:
        """On a thread of its own, because a disk can take its time."""
        closed = False
        while not closed:
            closed = self._closed.wait(_SYNC_EVERY_S)
            with suppress(OSError):
                flush_to_disk(descriptor)
        os.close(descriptor)

    def _without_secret(self, value: Any) -> Any:
        """A server's error message or a learner's paste may hold the key."""
        if not self._secret:
            return value
        if isinstance(value, str):
            return value.replace(self._secret, "[key]")
        if isinstance(value, dict):
            return {self._without_secret(key): self._without_secret(item) for key, item in value.items()}
        return [self._without_secret(item) for item in value] if isinstance(value, list) else value
