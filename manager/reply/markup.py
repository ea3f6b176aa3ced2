"""Calls that a server left in the reply's text instead of sending them as calls."""

import ast
import json
import re
from contextlib import suppress
from itertools import chain, count
from typing import Any

from manager.functions.catalogue import FUNCTIONS
from manager.teachers.interface import Call

WRITTEN_CALL = rf"\b(?:functions\.)?(?:{'|'.join(FUNCTIONS)})\("
_TAGGED = re.compile(r"<(?:function=|invoke name=\")([\w.]+)\"?>(.*?)(?:</(?:function|invoke)>|$)", re.DOTALL)
_TAGGED_ARGUMENT = re.compile(r"<parameter(?:=| name=\")(\w+)\"?>\s*(.*?)\s*</parameter>", re.DOTALL)
_NAME_THEN_JSON = re.compile(r"(\w+)(?:\[ARGS\]|\s*)(\{.*\})", re.DOTALL)


def calls_in(markup: str) -> list[Call]:
    return _tagged(markup) or _written(markup) or _json_calls(markup) or _unreadable(markup)


def _tagged(markup: str) -> list[Call]:
    calls = []
    for name, body in _TAGGED.findall(markup):
        named = {key: _value(text) for key, text in _TAGGED_ARGUMENT.findall(body)}
        calls.append(Call(name, json.dumps(named) if named else body))
    return calls


def _written(markup: str) -> list[Call]:
    """Calls written as in Python: `SelectSegment(3, end=6)`."""
    calls = []
    for head, inside in re.findall(rf"({WRITTEN_CALL})((?:\"[^\"]*\"|[^)\"])*)\)?", markup):
        name = head.removeprefix("functions.").removesuffix("(")
        calls.append(Call(name, written_arguments(name, inside) or inside))
    return calls


def written_arguments(function: str, inside: str) -> str | None:
    """What stands between a call's brackets, as JSON."""
    fields = FUNCTIONS[function].call.model_fields
    with suppress(SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        call = ast.parse(f"f({inside})", mode="eval").body
        if isinstance(call, ast.Call) and not inside.lstrip().startswith("{"):
            spare = (f"argument {number}" for number in count(len(fields) + 1))
            named = dict(zip(chain(fields, spare), call.args, strict=False))
            named |= {keyword.arg or "": keyword.value for keyword in call.keywords}
            return json.dumps({key: _literal(node) for key, node in named.items()})
    return None


def _json_calls(markup: str) -> list[Call]:
    calls: list[Call] = []
    position = 0
    while (position := markup.find("{", position)) >= 0:
        try:
            found, position = json.JSONDecoder().raw_decode(markup, position)
        except (ValueError, RecursionError):
            return calls + _unreadable(markup[position:])
        for item in found["tool_calls"] if isinstance(found.get("tool_calls"), list) else [found]:
            item = item.get("function", item) if isinstance(item, dict) else None
            if isinstance(item, dict) and isinstance(item.get("name"), str):
                arguments = item.get("arguments", item.get("parameters"))
                calls.append(
                    Call(item["name"], arguments if isinstance(arguments, str) else json.dumps(arguments))
                )
    return calls


def _unreadable(markup: str) -> list[Call]:
    """Whatever names a function goes on as a call, so that the model hears what was wrong with it."""
    if named := re.search(r"[\"']name[\"']\s*:\s*[\"'](\w+)", markup):
        return [Call(named[1], markup[named.start() :])]
    if (prefixed := _NAME_THEN_JSON.search(markup)) and prefixed[1] in FUNCTIONS:
        return [Call(prefixed[1], prefixed[2])]
    bare = re.sub(r"<[^>]*>|\[TOOL_CALLS\]", "", markup).strip()
    return [Call(bare)] if bare in FUNCTIONS else []


def _literal(node: ast.expr) -> Any:
    return _value(node.id) if isinstance(node, ast.Name) else ast.literal_eval(node)


def _value(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text
