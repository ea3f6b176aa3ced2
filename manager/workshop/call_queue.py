"""Carries calls out one after another on a thread of their own, so that no stop waits for one."""

import threading
from collections.abc import Callable
from functools import partial
from queue import SimpleQueue

from manager.functions.dispatch import Dispatcher
from music_machine.commands import Command, InterruptSession, Outcome

Answer = Callable[[Outcome], None]


class CallQueue:
    """Carries calls out one at a time, off the workshop's thread.

    It belongs to the workshop's thread, to which `post` hands each answer back.

    Without `post`, as on the virtual clock where nobody waits, a call is carried out on the spot.
    """

    def __init__(
        self, dispatcher: Dispatcher, post: Callable[[Callable[[float], None]], None] | None
    ) -> None:
        self._dispatcher = dispatcher
        self._post = post
        self._unanswered = 0
        self._calls: SimpleQueue[tuple[Callable[[], Outcome], Answer] | None] = SimpleQueue()
        if post:
            threading.Thread(target=self._work, args=(post,), daemon=True, name="calls").start()

    @property
    def busy(self) -> bool:
        return self._unanswered > 0

    def submit(self, command: Command, answer: Answer, by_hand: bool = False) -> None:
        if isinstance(command, InterruptSession):
            answer(self._dispatcher.carry_out(command))
        else:
            self.run(partial(self._dispatcher.carry_out, command, self._dispatcher.stops, by_hand), answer)

    def run(self, work: Callable[[], Outcome], answer: Answer) -> None:
        if self._post is None:
            answer(work())
        else:
            self._unanswered += 1
            self._calls.put((work, answer))

    def close(self) -> None:
        self._calls.put(None)

    def _work(self, post: Callable[[Callable[[float], None]], None]) -> None:
        while call := self._calls.get():
            work, answer = call
            result: Outcome | BaseException
            try:
                result = work()
            except BaseException as fault:  # It must end the workshop, which frees the fingers.
                result = fault
            post(partial(self._answer, answer, result))

    def _answer(self, answer: Answer, result: Outcome | BaseException, _now_s: float) -> None:
        self._unanswered -= 1
        if isinstance(result, BaseException):
            raise result
        answer(result)
