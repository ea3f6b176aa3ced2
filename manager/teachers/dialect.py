"""The form of request that a server takes, found from what it refuses."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from manager.teachers.failures import Refused
from manager.teachers.server import EFFORTS, Server

_OPTIONAL = ("stream_options", "temperature", "include", "phase", "store")


@dataclass(frozen=True)
class Dialect:
    api: Literal["responses", "chat"]
    effort: str | None
    """None leaves it to the model."""
    left_out: frozenset[str] = frozenset()
    """Of the fields that a request can do without."""
    streams: bool = True
    takes_news_after_result: bool = True

    @property
    def thinks(self) -> bool:
        return self.effort not in (None, "none")


def first_guess(server: Server) -> Dialect:
    """All of OpenAI's models have Responses. Elsewhere, Chat Completions is the better served."""
    return Dialect("responses" if server.is_openai else "chat", server.effort)


def alternatives(dialect: Dialect, refused: Refused, proven: bool) -> Iterator[Dialect]:
    """What to try next, the best first. A `proven` dialect has worked before."""
    other_api = replace(dialect, api="chat" if dialect.api == "responses" else "responses")
    if refused.model_retired or refused.context_too_small or refused.lacks_tools:
        return
    if refused.api_missing or refused.mentions("v1/responses|Responses API"):
        yield other_api
    if refused.status not in (400, 422) or refused.model_unknown:
        return
    if named := {field for field in _OPTIONAL if refused.mentions(rf"\b{field}\b")} - dialect.left_out:
        yield replace(dialect, left_out=dialect.left_out | named)
    if refused.mentions("encrypted|type 'reasoning'|'rs_"):
        yield replace(dialect, left_out=dialect.left_out | {"include", "reasoning items"})
    elif refused.mentions("reasoning|effort|think"):
        yield replace(dialect, effort=_nearest_effort(dialect.effort, refused))
    if refused.param == "stream":
        yield replace(dialect, streams=False)
    if refused.mentions("after role 'tool'"):
        yield replace(dialect, takes_news_after_result=False)
    # Some servers do not say which field they dislike.
    if not proven:
        yield replace(dialect, effort=None, left_out=dialect.left_out | set(_OPTIONAL))


def _nearest_effort(effort: str | None, refused: Refused) -> str | None:
    """Among those that the server offers. If it names none, but knows the field, the next one up."""
    if effort is None:
        return None
    rank = EFFORTS.index(effort)
    offered = [other for other in EFFORTS if other != effort and re.search(rf"\b{other}\b", refused.message)]
    if not offered and refused.mentions("unsupported_value"):
        offered = list(EFFORTS[rank + 1 :])

    def distance(other: str) -> tuple[bool, int]:
        # Whoever asks for some thinking gets some.
        return other == "none", abs(EFFORTS.index(other) - rank)

    return min(offered, key=distance, default=None)
