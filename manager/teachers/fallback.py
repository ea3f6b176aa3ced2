"""Lets the coach carry on when the model fails or stalls, and hands back when it answers again."""

import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from queue import Empty, SimpleQueue

from manager.context.news import Heard
from manager.teachers.failures import stalled
from manager.teachers.history import request_tokens
from manager.teachers.interface import (
    Handover,
    Piece,
    ReplyWait,
    Request,
    Speech,
    Teacher,
    TeacherFailed,
    Usage,
)

_TAKING_OVER = "The model cannot go on just now, so I, the built-in coach, will carry on until it is back."
_QUICK_FAILURE_S = 4.0
_TRY_AGAIN_AFTER_S = 90.0
_MOST_TURNS_SAT_OUT = 8


class WithFallback:
    """A teacher that asks a model, and lets the coach answer while the model cannot."""

    def __init__(self, lead: Teacher, fallback: Teacher, patience_s: float) -> None:
        self._lead = lead
        self._fallback = fallback
        self._patience_s = patience_s
        self._failed_at_s: float | None = None
        self._slow_failures = 0
        self._turns_to_sit_out = 0
        self._early: _Stream | None = None
        self._wasted: list[Usage] = []

    @property
    def label(self) -> str:
        return (self._lead if self._failed_at_s is None else self._fallback).label

    def warm_up(self) -> None:
        self._lead.warm_up()

    def anticipate(self, request: Request) -> None:
        if self._early:
            self._abandon(self._early)
        self._early = _Stream(self._lead, request) if self._failed_at_s is None else None

    def overhear(self, request: Request, speech: str) -> None:
        self._fallback.overhear(request, speech)

    def reply(self, request: Request) -> Iterator[Piece]:
        if self._worth_trying(request):
            self._lead.warm_up()
            began_s = time.monotonic()
            try:
                for piece in self._watched(request):
                    if self._failed_at_s is not None:
                        self._failed_at_s = None
                        yield Handover(
                            self._lead.label, "The model is answering again, and takes the lesson back."
                        )
                    yield piece
            except TeacherFailed as failure:
                yield from self._take_over(str(failure), lost_s=time.monotonic() - began_s)
            else:
                self._slow_failures = 0
                return
        yield from self._fallback.reply(request)

    def write_note(self, request: Request) -> Iterator[Piece]:
        """Nobody is kept waiting for a model that has already failed."""
        if self._failed_at_s is None:
            yield from self._watched(request)

    def _worth_trying(self, request: Request) -> bool:
        """A quick failure costs nothing to retry. After a stall, the learner gets quick answers first."""
        if self._failed_at_s is None:
            return True
        if request.state.activity == "practice" or not request.news:
            return False
        if any(isinstance(news, Heard) for news in request.news):
            self._turns_to_sit_out -= 1
        return self._turns_to_sit_out < 0 or time.monotonic() - self._failed_at_s > _TRY_AGAIN_AFTER_S

    def _take_over(self, reason: str, lost_s: float) -> Iterator[Piece]:
        first = self._failed_at_s is None
        self._failed_at_s = time.monotonic()
        slow = lost_s > _QUICK_FAILURE_S
        self._turns_to_sit_out = min(2**self._slow_failures, _MOST_TURNS_SAT_OUT) if slow else 0
        self._slow_failures += slow
        if first:
            yield Handover(self._fallback.label, reason)
            yield Speech(_TAKING_OVER)

    def _watched(self, request: Request) -> Iterator[Piece]:
        stream, self._early = self._early, None
        if stream and stream.request.messages != request.messages:
            self._abandon(stream)
            stream = None
        stream = stream or _Stream(self._lead, request)
        try:
            while self._wasted:
                yield self._wasted.pop()
            yield from stream.pieces(self._patience_s)
        except GeneratorExit:
            self._abandon(stream)
            raise
        finally:
            stream.wait.abandoned.set()

    def _abandon(self, stream: "_Stream") -> None:
        """The server charges for it all the same."""
        stream.wait.abandoned.set()
        request = stream.request
        self._wasted.append(Usage(request_tokens(request.messages, request.tools), 0, estimated=True))


class _Stream:
    """A reply that is fetched on a thread of its own, from the moment that this is made."""

    def __init__(self, teacher: Teacher, request: Request) -> None:
        self.request = request
        self.wait = ReplyWait()
        self._pieces: SimpleQueue[Piece | TeacherFailed | None] = SimpleQueue()
        threading.Thread(target=self._fetch, args=(teacher,), daemon=True, name="model").start()

    def pieces(self, patience_s: float) -> Iterator[Piece]:
        """Any byte resets the library's own timeout, so keep-alives alone would hang the lesson."""
        while (piece := self._next(patience_s)) is not None:
            if isinstance(piece, TeacherFailed):
                raise piece
            yield piece

    def _next(self, patience_s: float) -> Piece | TeacherFailed | None:
        with suppress(Empty):
            return self._pieces.get(timeout=patience_s)
        with suppress(Empty):
            return self._pieces.get(timeout=self.wait.extra_patience_s)
        return TeacherFailed(stalled(patience_s + self.wait.extra_patience_s))

    def _fetch(self, teacher: Teacher) -> None:
        try:
            for piece in teacher.reply(replace(self.request, wait=self.wait)):
                if self.wait.abandoned.is_set():
                    return
                self._pieces.put(piece)
            self._pieces.put(None)
        except TeacherFailed as failure:
            self._pieces.put(failure)
