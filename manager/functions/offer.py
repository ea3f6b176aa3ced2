"""The functions as a model is told of them: only those that apply, in as few tokens as will do.

All of them work whether they are offered or not.
"""

from collections.abc import Collection
from typing import Any

import prompts
from manager.functions.catalogue import FUNCTIONS, Need, lean_schema

Tool = dict[str, Any]

_ARGUMENT_NEEDS: dict[str, Need] = {
    "gloves": "gloves",
    "hands": "piano",
    "keys": "piano",
    "recording": "recordings",
}
_KEPT_KEYWORDS = ("type", "enum", "items", "properties")
"""The descriptions give the limits that matter, and a refusal gives the rest."""


def tools_for(has: Collection[Need]) -> list[Tool]:
    descriptions = prompts.sections("functions") | ({} if "gloves" in has else prompts.sections("no_gloves"))
    lacking = {name for name, need in _ARGUMENT_NEEDS.items() if need not in has}
    return [
        as_tool(
            {
                "name": name,
                "description": descriptions[name],
                "parameters": _without(
                    lean_schema(function.call), {*function.seldom, *lacking}, function.seldom_choices
                ),
            }
        )
        for name, function in FUNCTIONS.items()
        if function.only_with in (None, *has)
    ]


def as_tool(function: dict[str, Any]) -> Tool:
    return {"type": "function", "function": function}


def _without(schema: dict[str, Any], arguments: Collection[str], choices: Collection[str]) -> dict[str, Any]:
    kept = {keyword: schema[keyword] for keyword in _KEPT_KEYWORDS if keyword in schema}
    if "enum" in kept:
        kept["enum"] = [choice for choice in kept["enum"] if choice not in choices]
    if "items" in kept:
        kept["items"] = _without(kept["items"], arguments, choices)
    if "properties" in kept:
        named = kept["properties"].items()
        kept["properties"] = {
            name: _without(each, arguments, choices) for name, each in named if name not in arguments
        }
    return kept
