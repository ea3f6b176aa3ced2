"""The standard streams of a command. Their failure never stops its work."""

import errno
import io
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, TextIO

from fipple import terminal

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

# On Windows, writing to a pipe that has been closed gives EINVAL.
_READER_HAS_GONE = (errno.EPIPE, errno.ECONNRESET, errno.EINVAL)


class _Outlet(io.FileIO):
    """A standard stream that never raises.

    After its first failure, it drops all that it is given.
    """

    def __init__(self, descriptor: int, on_failure: Callable[[OSError], None]) -> None:
        super().__init__(descriptor, "w", closefd=False)
        self._on_failure = on_failure
        self._failed = False

    def write(self, data: "ReadableBuffer", /) -> int:
        if not self._failed:
            try:
                return super().write(data)
            except OSError as error:
                self._failed = True
                self._on_failure(error)
        return memoryview(data).nbytes


def prepare() -> None:
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(encoding=None if sys.stdin.isatty() else "utf-8-sig", errors="replace")
    sys.stdout = _prepared(sys.stdout, tell_of_failure)
    sys.stderr = _prepared(sys.stderr, lambda _: None)


def _prepared(stream: TextIO, on_failure: Callable[[OSError], None]) -> TextIO:
    if not isinstance(stream, io.TextIOWrapper):
        return stream
    if stream.isatty():
        stream.reconfigure(errors="replace")
        return stream
    outlet = io.BufferedWriter(_Outlet(stream.fileno(), on_failure))
    return io.TextIOWrapper(outlet, "utf-8", "replace", line_buffering=True)


def tell_of_failure(error: OSError) -> None:
    """A reader that has seen enough, such as head, is no failure."""
    if error.errno not in _READER_HAS_GONE:
        terminal.fail_at_the_end(
            f"Cannot write to standard output ({error.strerror}). Free some space, or send it elsewhere."
        )
