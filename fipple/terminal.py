"""Lines for a person at a terminal."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_WORTH_REPORTING_S = 2.0
failed = threading.Event()
"""Something could not be written, so the command must not end as a success."""


def say(text: str, *, aside: bool = False) -> None:
    """Control characters in a title or a reply must not reach the terminal. Asides go to standard error."""
    shown = "".join(character if character.isprintable() else " " for character in text)
    print(shown, file=sys.stderr if aside else sys.stdout, flush=True)


def remark(text: str) -> None:
    say(text, aside=True)


def fail_at_the_end(text: str) -> None:
    """For a loss that is no reason to stop the rest of the work."""
    failed.set()
    remark(text)


def ask(question: str, keep_case: bool = False) -> str | None:
    """The answer in lower case, or None if the input has ended."""
    print(question, end=" ", file=sys.stderr, flush=True)
    line = sys.stdin.readline() if sys.stdin else ""
    if not (line and sys.stdin.isatty()):
        print(file=sys.stderr, flush=True)
    return (line if keep_case else line.casefold()).strip() if line else None


@contextmanager
def bar(text: str) -> Iterator[Callable[[float], None]]:
    """On standard error. In a log, it is a line for each tenth, and none for a job that is soon over."""
    if not (sys.stderr and sys.stderr.isatty()):
        lines, began_s = Progress(), time.monotonic()
        yield (
            lambda share: lines.show(text, share) if time.monotonic() - began_s > _WORTH_REPORTING_S else None
        )
        return
    from rich.console import Console
    from rich.progress import Progress as Bar

    with Bar(console=Console(stderr=True), transient=True) as shown:
        task = shown.add_task(text, total=1)
        yield lambda share: shown.update(task, completed=share)


class Progress:
    """A line for each tenth of a download, which suits a log as well as a terminal."""

    def __init__(self) -> None:
        self._shown: set[tuple[str, int]] = set()

    def show(self, text: str, share: float) -> None:
        if (step := (text, int(10 * share))) not in self._shown:
            self._shown.add(step)
            say(f"{text}: {share:.0%}" if share else f"{text}…", aside=True)
