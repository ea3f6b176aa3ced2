"""What real servers refuse, in their own words where those are known."""

import json
import re
from dataclasses import dataclass
from functools import cache

from openai.types.chat.completion_create_params import CompletionCreateParamsStreaming
from openai.types.responses import (
    EasyInputMessage,
    FunctionTool,
    ResponseFunctionToolCall,
    ResponseReasoningItem,
)
from openai.types.responses.response_create_params import ResponseCreateParamsStreaming
from openai.types.responses.response_input_item import FunctionCallOutput

_FIELDS = {
    "chat": CompletionCreateParamsStreaming.__annotations__,
    "responses": ResponseCreateParamsStreaming.__annotations__,
}
_ITEMS = {
    "message": EasyInputMessage,
    "function_call": ResponseFunctionToolCall,
    "function_call_output": FunctionCallOutput,
    "reasoning": ResponseReasoningItem,
}
_THINKING = ("low", "medium", "high", "xhigh", "max")


@dataclass
class Refuse:
    status: int
    message: str = "no"
    code: str | None = None
    param: str | None = None
    retry_after_s: float = 0.001


@dataclass(frozen=True)
class Traits:
    efforts: tuple[str, ...] = ("none", *_THINKING)
    """Empty for a model that does not reason."""
    streams: bool = True
    retired: bool = False
    chats: bool = True


@cache
def traits_of(model):
    """A name that is not here behaves as gpt-6-luna does."""
    return {
        "gpt-4.1": Traits(efforts=()),
        "gpt-5": Traits(efforts=("minimal", "low", "medium", "high")),
        "gpt-5.2-pro": Traits(efforts=("medium", "high", "xhigh"), streams=False, chats=False),
        "gpt-6-astra": Traits(efforts=_THINKING),
        "gpt-6.1-sol": Traits(efforts=_THINKING),
        "gpt-4-32k": Traits(retired=True),
    }.get(model, Traits())


def effort_in(api, body):
    return body.get("reasoning_effort") if api == "chat" else body.get("reasoning", {}).get("effort")


def thinks(api, body):
    return bool(traits_of(body["model"]).efforts) and effort_in(api, body) != "none"


def refusal_of(api, body):
    """For a request that is well formed, but not for this model."""
    model, effort = body["model"], effort_in(api, body)
    traits, param = traits_of(model), "reasoning_effort" if api == "chat" else "reasoning.effort"

    def unsupported(name):
        words = f"Unsupported parameter: '{name}' is not supported with this model."
        return Refuse(400, words, "unsupported_parameter", name)

    if traits.retired:
        return Refuse(404, f"The model `{model}` has been deprecated.", "model_not_found")
    if api == "chat" and not traits.chats:
        words = "This model is only supported in v1/responses and not in v1/chat/completions."
        return Refuse(404, words, param="model")
    if effort and not traits.efforts:
        return unsupported(param)
    if effort and effort not in traits.efforts:
        words = (
            f"Unsupported value: '{effort}' is not supported with the '{model}' model. "
            f"Supported values are: {', '.join(map(repr, traits.efforts))}."
        )
        return Refuse(400, words, "unsupported_value", param)
    if api == "chat" and body.get("tools") and thinks(api, body) and model != "gpt-5":
        words = (
            f"Function tools with reasoning_effort are not supported for {model} in /v1/chat/completions. "
            "To use function tools, use /v1/responses or set reasoning_effort to 'none'."
        )
        return Refuse(400, words, param=param)
    if "temperature" in body and thinks(api, body):
        return unsupported("temperature")
    if body.get("include") and not traits.efforts:
        return Refuse(400, "Encrypted content is not supported with this model.", param="include")
    if body.get("stream") and not traits.streams:
        return Refuse(400, "This model cannot stream.", "unsupported_value", "stream")
    return None


def check_form(api, body):
    """Fails for a request that no client should send."""
    assert not (unknown := body.keys() - _FIELDS[api].keys()), f"Unknown parameter: {unknown}"
    assert body.get("stream") or "stream_options" not in body
    if api == "responses":
        assert body.get("store") is False, "OpenAI would keep this for 30 days"
        for tool in body.get("tools", ()):
            assert FunctionTool.model_validate(tool).strict is False, "every argument would be required"
        items = body["input"]
        for item, following in zip(items, [*items[1:], {}], strict=True):
            kind = item.get("type", "message")
            assert not _ITEMS[kind].model_validate(item).model_extra, f"Unknown parameter in {item}"
            if kind == "reasoning":
                assert item.get("encrypted_content"), "Items are not persisted when `store` is set to false."
                assert following.get("role") == "assistant" or following.get("type") in (
                    "function_call",
                    "reasoning",
                ), "Item of type 'reasoning' was provided without its required following item."
            else:
                assert "id" not in item, "Items are not persisted when `store` is set to false."
    check_history(as_chat(api, body)["messages"])


def check_history(messages):
    owed = []
    for message in messages:
        if message["role"] == "tool":
            owed.remove(message["tool_call_id"])
            continue
        assert not owed, f"calls without results: {owed}"
        owed = [made["id"] for made in message.get("tool_calls", ())]
        assert len(set(owed)) == len(owed)
        for made in message.get("tool_calls", ()):
            assert isinstance(json.loads(made["function"]["arguments"]), dict)
            assert re.fullmatch(r"[A-Za-z0-9_-]{1,64}", made["function"]["name"])
    assert not owed
    assert messages[0]["role"] == "system"
    assert messages[-1]["role"] != "assistant"


def as_chat(api, body):
    """So that one script serves both APIs."""
    if api == "chat":
        return body
    messages = []
    for item in body["input"]:
        if item.get("type") == "function_call":
            if messages[-1]["role"] != "assistant":
                messages.append({"role": "assistant", "content": ""})
            function = {"name": item["name"], "arguments": item["arguments"]}
            made = {"id": item["call_id"], "type": "function", "function": function}
            messages[-1].setdefault("tool_calls", []).append(made)
        elif item.get("type") == "function_call_output":
            messages.append({"role": "tool", "tool_call_id": item["call_id"], "content": item["output"]})
        elif isinstance(item.get("content"), list):
            pictures = [{"type": "image_url", "image_url": {"url": p["image_url"]}} for p in item["content"]]
            messages.append({"role": item["role"], "content": pictures})
        elif "role" in item:
            messages.append({"role": item["role"], "content": item["content"]})
    return body | {"messages": messages}
