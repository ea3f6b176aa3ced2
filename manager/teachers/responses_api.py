"""Requests and replies in the form of the Responses API, with nothing stored on the server."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from manager.teachers.chat_api import NO_REPLY, text_of
from manager.teachers.dialect import Dialect
from manager.teachers.failures import CutOff, Refused
from manager.teachers.history import Message
from manager.teachers.interface import Call, Piece, TeacherFailed, Text, Usage

Item = dict[str, Any]

_MOST_REPLIES_KEPT = 200
_ENDINGS = ("response.completed", "response.incomplete", "response.failed")


@dataclass(frozen=True)
class _Earlier:
    """What the model wants back with a reply, but the history does not hold."""

    call_ids: frozenset[str]
    words: list[str]
    reasoning: list[Item]
    phase: str | None


class Responses:
    """Translates requests and replies to and from the Responses API.

    Encrypted reasoning is kept here alone, so it is in no journal.
    """

    def __init__(self) -> None:
        self._earlier: deque[_Earlier] = deque(maxlen=_MOST_REPLIES_KEPT)

    def body_of(self, messages: list[Message], tools: list[Item], dialect: Dialect) -> dict[str, Any]:
        earlier = list(self._earlier)
        items = [item for message in messages for item in _items_of(message, earlier, dialect)]
        body: dict[str, Any] = {"input": items, "store": False}
        if tools:
            # Left to itself, this API makes every argument a required one.
            body["tools"] = [{"type": "function", **tool["function"], "strict": False} for tool in tools]
        if dialect.effort:
            body["reasoning"] = {"effort": dialect.effort}
        if dialect.thinks and "include" not in dialect.left_out:
            body["include"] = ["reasoning.encrypted_content"]
        return body

    def pieces_of(self, events: Iterable[Item]) -> Iterator[Piece]:
        done: list[Item] = []
        streamed = began = False
        for event in events:
            kind, began = event.get("type") or "", began or "type" in event
            if kind in ("response.output_text.delta", "response.refusal.delta"):
                streamed = True
                yield Text(text_of(event["delta"]))
            elif kind == "response.output_item.done":
                done.append(event["item"])
                yield Text("")
            elif kind.endswith(".delta") or kind == "response.output_item.added":
                yield Text("")
            elif kind == "error":
                raise Refused.of(event)
            elif kind in _ENDINGS or event.get("object") == "response":
                yield from self._ending(event.get("response", event), done, streamed)
                return
        raise TeacherFailed(
            "The model's reply broke off before its end. Check the server." if began else NO_REPLY
        )

    def _ending(self, response: Item, done: list[Item], streamed: bool) -> Iterator[Piece]:
        if response.get("error") or response.get("status") == "failed":
            raise Refused.of(response.get("error"))
        if response.get("status") == "incomplete":
            raise CutOff((response.get("incomplete_details") or {}).get("reason") or "")
        output = done or response.get("output") or []
        said = [item for item in output if item["type"] == "message"]
        text = " ".join(text_of(p.get("text") or p.get("refusal")) for item in said for p in item["content"])
        calls = [
            Call(item["name"], item.get("arguments") or "", item.get("call_id") or "")
            for item in output
            if item["type"] == "function_call"
        ]
        # With nothing stored, an item that lacks its encrypted content would be refused.
        reasoning = [
            {"type": "reasoning", "id": item["id"], "summary": [], "encrypted_content": sealed}
            for item in output
            if item["type"] == "reasoning" and (sealed := item.get("encrypted_content"))
        ]
        phase = said[-1].get("phase") if said else None
        self._earlier.append(_Earlier(frozenset(call.id for call in calls), text.split(), reasoning, phase))
        if not streamed:
            yield Text(text)
        yield from calls
        if isinstance((usage := response.get("usage") or {}).get("input_tokens"), int):
            cached = (usage.get("input_tokens_details") or {}).get("cached_tokens")
            yield Usage(usage["input_tokens"], int(usage.get("output_tokens") or 0), int(cached or 0))


def _items_of(message: Message, replies: list[_Earlier], dialect: Dialect) -> Iterator[Item]:
    role, content = message["role"], message["content"]
    if role == "tool":
        yield {"type": "function_call_output", "call_id": message["tool_call_id"], "output": content}
    elif role == "assistant":
        yield from _items_of_reply(content, message.get("tool_calls", []), replies, dialect)
    elif isinstance(content, list):
        pictures = [part["image_url"] for part in content]
        parts = [{"type": "input_image", "image_url": p["url"], "detail": p["detail"]} for p in pictures]
        yield {"type": "message", "role": role, "content": parts}
    else:
        yield {"type": "message", "role": role, "content": content}


def _items_of_reply(
    text: str, calls: list[Item], replies: list[_Earlier], dialect: Dialect
) -> Iterator[Item]:
    """A reply is known by its first call, or failing that by its words. It is sent back only once."""
    if calls:
        earlier = next((reply for reply in replies if calls[0]["id"] in reply.call_ids), None)
    else:
        earlier = next(
            (reply for reply in replies if not reply.call_ids and reply.words == text.split()), None
        )
    if earlier:
        replies.remove(earlier)
    if earlier and (text or calls) and "reasoning items" not in dialect.left_out:
        yield from earlier.reasoning
    if text:
        said = {"type": "message", "role": "assistant", "content": text}
        if earlier and earlier.phase and "phase" not in dialect.left_out:
            said["phase"] = earlier.phase
        yield said
    for call in calls:
        name, arguments = call["function"]["name"], call["function"]["arguments"]
        yield {"type": "function_call", "call_id": call["id"], "name": name, "arguments": arguments}
