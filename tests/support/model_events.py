"""A scripted reply as each API streams it. Every event is checked against the SDK's own types."""

from functools import cache
from itertools import count

from openai.types.chat import ChatCompletionChunk
from openai.types.responses import ResponseStreamEvent
from pydantic import TypeAdapter

_numbers = count(1)


class Quirk(dict):
    """A chat delta in a shape that some server sends, but OpenAI's types do not allow."""


class ChatEvents:
    def __init__(self, model):
        self._head = {"id": "x", "object": "chat.completion.chunk", "created": 0, "model": model}
        self._called = False

    def begin(self):
        return []

    def add(self, delta):
        self._called |= "tool_calls" in delta
        chunk = self._head | {"choices": [{"index": 0, "delta": delta}]}
        return [chunk if isinstance(delta, Quirk) else _checked_chunk(chunk)]

    def end(self, usage, cut_off):
        reason = "length" if cut_off else "tool_calls" if self._called else "stop"
        chunks = [{"choices": [{"index": 0, "delta": {}, "finish_reason": reason}]}]
        if usage:
            counts = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
            chunks.append({"choices": [], "usage": counts})
        return [_checked_chunk(self._head | chunk) for chunk in chunks]

    def fail(self, code, message):
        return [{"error": {"code": code, "message": message}}]


def _checked_chunk(chunk):
    ChatCompletionChunk.model_validate(chunk)
    return chunk


@cache
def _event_type():
    return TypeAdapter(ResponseStreamEvent)


class ResponseEvents:
    def __init__(self, model, thinks):
        self._model = model
        self._thinks = thinks
        self._output = []
        self._open = None
        self._sequence = count()

    def begin(self):
        events = [self._event("created", response=self._response("in_progress"))]
        if self._thinks:
            events += self._start({"type": "reasoning", "id": f"rs_{next(_numbers)}", "summary": []})
            self._open["encrypted_content"] = f"sealed {self._open['id']}"
        return events

    def add(self, delta):
        events = []
        if words := delta.get("content"):
            if not self._open or self._open["type"] != "message":
                message = {"type": "message", "role": "assistant", "content": [], "phase": "commentary"}
                events += self._start(message | {"id": f"msg_{next(_numbers)}", "status": "in_progress"})
                self._open["content"] = [{"type": "output_text", "text": "", "annotations": []}]
            self._open["content"][0]["text"] += words
            events.append(self._delta("output_text", words, content_index=0, logprobs=[]))
        for fragment in delta.get("tool_calls", ()):
            function = fragment["function"]
            if "name" in function:
                made = {"type": "function_call", "name": function["name"], "arguments": ""}
                events += self._start(made | {"id": f"fc_{next(_numbers)}", "call_id": fragment["id"]})
            if arguments := function.get("arguments"):
                self._open["arguments"] += arguments
                events.append(self._delta("function_call_arguments", arguments))
        return events

    def end(self, usage, cut_off):
        status = "incomplete" if cut_off else "completed"
        events, response = self._finish(), self._response(status)
        if cut_off:
            response["incomplete_details"] = {"reason": "max_output_tokens"}
        if usage:
            response["usage"] = {
                "input_tokens": 100,
                "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
                "output_tokens": 10,
                "output_tokens_details": {"reasoning_tokens": 0},
                "total_tokens": 110,
            }
        return [*events, self._event(status, response=response)]

    def fail(self, code, message):
        response = self._response("failed") | {"error": {"code": code, "message": message}}
        return [self._event("failed", response=response)]

    def _start(self, item):
        events = self._finish()
        self._open = dict(item)
        return [*events, self._event("output_item.added", output_index=len(self._output), item=item)]

    def _finish(self):
        if not self._open:
            return []
        item, self._open = self._open | {"status": "completed"}, None
        self._output.append(item)
        return [self._event("output_item.done", output_index=len(self._output) - 1, item=item)]

    def _delta(self, kind, delta, **fields):
        place = {"item_id": self._open["id"], "output_index": len(self._output)}
        return self._event(f"{kind}.delta", delta=delta, **place, **fields)

    def _response(self, status):
        return {
            "id": "resp_1",
            "object": "response",
            "created_at": 0,
            "model": self._model,
            "status": status,
            "output": list(self._output),
            "parallel_tool_calls": True,
            "tool_choice": "auto",
            "tools": [],
        }

    def _event(self, kind, **fields):
        event = {"type": f"response.{kind}", "sequence_number": next(self._sequence), **fields}
        _event_type().validate_python(event)
        return event
