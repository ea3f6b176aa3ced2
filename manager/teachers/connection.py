"""The only way to a language model: through the gate, in whichever dialect its server takes."""

import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from manager.functions.offer import Tool
from manager.teachers import chat_api
from manager.teachers.dialect import Dialect, alternatives, first_guess
from manager.teachers.failures import ENDLESS, Refused, explaining
from manager.teachers.history import Message
from manager.teachers.interface import Piece, ReplyWait, TeacherFailed
from manager.teachers.responses_api import Responses
from manager.teachers.server import Server
from songs.errors import BadInput

if TYPE_CHECKING:
    from openai import OpenAI

_MOST_DIALECTS_TRIED = 12
_LONGEST_STREAM = 2_000_000
_BEFORE_A_RETRY_S = 0.3

_proven: dict[tuple[Server, bool], Dialect] = {}
"""With tools and without. Only a process's first request pays for the finding out."""


def client_for(server: Server) -> "OpenAI":
    from openai import OpenAI

    # Local servers need no key, but the library insists on one. Its retries would sleep for minutes.
    return OpenAI(
        api_key=server.api_key or "none", base_url=server.url, timeout=server.patience_s, max_retries=0
    )


class Connection:
    """Sends requests to a model's server, and streams its answers back."""

    def __init__(self, server: Server) -> None:
        if server.api != "openai":
            raise BadInput(f"This needs OpenAI's API, not {server.api}. Name a server in OPENAI_BASE_URL.")
        self._server = server
        self._responses = Responses()
        self._client: OpenAI | None = None
        self._lock = threading.Lock()
        self._rate_limit: tuple[Refused, float] | None = None

    def dialect(self, with_tools: bool = True) -> Dialect:
        return _proven.get((self._server, with_tools)) or first_guess(self._server)

    def connect(self) -> "OpenAI":
        with self._lock:
            if self._client is None:
                self._client = client_for(self._server)
                self._resource(self._client, self.dialect())  # The library loads each part on first use.
            return self._client

    def ask(
        self, messages: list[Message], tools: Sequence[Tool] = (), wait: ReplyWait | None = None
    ) -> Iterator[Piece]:
        """Text, then calls, then the usage if the server counts it. Any failure is a `TeacherFailed`."""
        wait = wait or ReplyWait()
        with explaining(self._server, wait):
            dialect, answer = self._open(messages, [*tools], wait)
            with answer if dialect.streams else nullcontext([answer]) as parts:
                events = self._bounded(part.to_dict(warnings=False) for part in parts)
                read = self._responses.pieces_of if dialect.api == "responses" else chat_api.pieces_of
                yield from self._server.gate.let_in(read(events))

    def _open(self, messages: list[Message], tools: list[Tool], wait: ReplyWait) -> tuple[Dialect, Any]:
        key = (self._server, bool(tools))
        untried, refusals = [self.dialect(bool(tools))], dict[Dialect, Refused]()
        while untried and len(refusals) < _MOST_DIALECTS_TRIED and not wait.abandoned.is_set():
            dialect = untried.pop(0)
            try:
                answer = self._send_with_a_retry(messages, tools, dialect, wait)
            except Refused as refused:
                refusals[dialect] = refused
                untried = [*alternatives(dialect, refused, key in _proven), *untried]
                untried = [other for other in untried if other not in refusals]
                if refused.status not in (400, 422) and not refused.api_missing:
                    break
            else:
                _proven[key] = dialect
                return dialect, answer
        if not refusals:
            raise TeacherFailed("The request was given up.")
        telling = [refused for refused in refusals.values() if not refused.api_missing]
        raise telling[-1] if telling else next(iter(refusals.values()))

    def _send_with_a_retry(
        self, messages: list[Message], tools: list[Tool], dialect: Dialect, wait: ReplyWait
    ) -> Any:
        import openai

        if self._rate_limit and (left_s := self._rate_limit[1] - time.monotonic()) > 0:
            raise replace(self._rate_limit[0], retry_after_s=left_s)
        try:
            return self._send(messages, tools, dialect, wait)
        except Refused as refused:
            passing = refused.rate_limited or ((refused.status or 0) >= 500 and not refused.api_missing)
            pause_s = refused.retry_after_s or _BEFORE_A_RETRY_S
            if refused.rate_limited and pause_s > self._server.longest_wait_s:
                self._rate_limit = refused, time.monotonic() + pause_s
            if not passing or pause_s > self._server.longest_wait_s or wait.abandoned.wait(pause_s):
                raise
        except openai.APIConnectionError as error:
            if isinstance(error, openai.APITimeoutError) or wait.abandoned.is_set():
                raise
        return self._send(messages, tools, dialect, wait)

    def _send(self, messages: list[Message], tools: list[Tool], dialect: Dialect, wait: ReplyWait) -> Any:
        import openai

        server, client = self._server, self.connect()
        body_of = self._responses.body_of if dialect.api == "responses" else chat_api.body_of
        body = body_of(server.gate.let_out(messages), tools, dialect)
        if server.temperature is not None and not dialect.thinks and "temperature" not in dialect.left_out:
            body["temperature"] = server.temperature
        patience_s = max(server.patience_s, server.thinking_patience_s if dialect.thinks else 0.0)
        wait.extra_patience_s = patience_s - server.patience_s
        create = self._resource(client, dialect).create
        try:
            return create(model=server.model, stream=dialect.streams, timeout=patience_s, **body)
        except openai.APIStatusError as error:
            raise Refused.of_answer(error) from error

    @staticmethod
    def _resource(client: "OpenAI", dialect: Dialect) -> Any:
        return client.responses if dialect.api == "responses" else client.chat.completions

    def _bounded(self, events: Iterator[dict[str, Any]]) -> Iterator[dict[str, Any]]:
        """Endless thought or arguments never show as text, so the stream itself is measured."""
        size = 0
        for event in events:
            delta = event.get("delta") or (event.get("choices") or [{}])[0].get("delta") or ""
            size += len(str(delta)) + 1
            if size > _LONGEST_STREAM:
                raise TeacherFailed(ENDLESS)
            yield event
