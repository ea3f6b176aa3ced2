"""Requests and replies in the form of the Chat Completions API."""

from collections.abc import Iterable, Iterator
from typing import Any

import prompts
from manager.teachers.call_stream import CallStream
from manager.teachers.dialect import Dialect
from manager.teachers.failures import CutOff
from manager.teachers.history import Message
from manager.teachers.interface import Piece, TeacherFailed, Text, Usage

NO_REPLY = "The model's server sent no reply. Check that OPENAI_BASE_URL ends in /v1."


def body_of(messages: list[Message], tools: list[dict[str, Any]], dialect: Dialect) -> dict[str, Any]:
    optional: dict[str, Any] = {"store": False}
    if dialect.streams:
        optional["stream_options"] = {"include_usage": True}
    body = {field: value for field, value in optional.items() if field not in dialect.left_out}
    body["messages"] = messages if dialect.takes_news_after_result else list(_taking_turns(messages))
    if tools:
        body["tools"] = tools
    if dialect.effort:
        body["reasoning_effort"] = dialect.effort
    return body


def _taking_turns(messages: list[Message]) -> Iterator[Message]:
    previous = ""
    for message in messages:
        if (previous, message["role"]) == ("tool", "user"):
            yield {"role": "assistant", "content": prompts.sections("models")["between_result_and_news"]}
        previous = message["role"]
        yield message


def pieces_of(chunks: Iterable[dict[str, Any]]) -> Iterator[Piece]:
    """Calls are taken from what the stream holds, since servers differ in the finish reason for them."""
    calls = CallStream()
    last_character = ""
    usage: dict[str, Any] = {}
    finish_reason = ""
    for chunk in chunks:
        usage = chunk.get("usage") or usage
        choice = (chunk.get("choices") or [{}])[0]
        delta = choice.get("delta") or choice.get("message") or {}
        finish_reason = choice.get("finish_reason") or finish_reason
        legacy = [{"function": delta["function_call"]}] if delta.get("function_call") else []
        fragments = delta.get("tool_calls") or legacy
        for fragment in fragments:
            calls.add(fragment)
        content = text_of(delta.get("content") or delta.get("refusal"))
        if content or fragments or delta.get("reasoning_content") or delta.get("reasoning"):
            yield Text(content)
            last_character = content[-1:] or last_character
    if finish_reason in ("length", "model_length", "content_filter"):
        raise CutOff(finish_reason)
    if not (finish_reason or last_character or calls.size):
        raise TeacherFailed(NO_REPLY)
    if not (finish_reason or usage or calls.size) and last_character.isalnum():
        raise TeacherFailed("The model's reply broke off in mid-sentence. Check the server.")
    yield from calls.calls()
    if isinstance(usage.get("prompt_tokens"), int):
        cached = (usage.get("prompt_tokens_details") or {}).get("cached_tokens")
        yield Usage(usage["prompt_tokens"], int(usage.get("completion_tokens") or 0), int(cached or 0))


def text_of(content: Any) -> str:
    if isinstance(content, list):
        content = "".join(part.get("text", "") for part in content if part.get("type") == "text")
    # Half a surrogate pair could not be sent back as UTF-8.
    return content.encode("utf-8", "replace").decode() if isinstance(content, str) else ""
