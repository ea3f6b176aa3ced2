"""What other threads have left for the machine's loop to do."""

from collections import deque
from collections.abc import Callable
from queue import Empty, SimpleQueue

Job = Callable[[], object]


class Jobs:
    """They are done in order, except that the rig's may go ahead while the machine is busy."""

    def __init__(self) -> None:
        self._queue: SimpleQueue[tuple[Job | None, bool]] = SimpleQueue()
        self._put_off: deque[Job | None] = deque()

    def put(self, job: Job | None) -> None:
        self._queue.put((job, False))

    def put_for_the_rig(self, job: Job) -> None:
        self._queue.put((job, True))

    def get(self, timeout: float) -> Job | None:
        """Raises Empty."""
        return self._put_off.popleft() if self._put_off else self._queue.get(timeout=timeout)[0]

    def do_the_rigs(self) -> None:
        while True:
            try:
                job, is_the_rigs = self._queue.get_nowait()
            except Empty:
                return
            if job and is_the_rigs:
                job()
            else:
                self._put_off.append(job)
