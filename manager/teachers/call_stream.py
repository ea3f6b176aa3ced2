"""Puts streamed fragments of function calls back together, in all the shapes that servers send."""

import json
from dataclasses import dataclass, field
from typing import Any

from manager.functions.catalogue import FUNCTIONS
from manager.teachers.interface import Call


@dataclass
class _Partial:
    index: object
    id: str = ""
    name: str = ""
    arguments: str = ""
    extras: dict[str, Any] = field(default_factory=dict)


class CallStream:
    """Joins streamed fragments into whole function calls."""

    def __init__(self) -> None:
        self._partials: list[_Partial] = []

    @property
    def size(self) -> int:
        return sum(100 + len(partial.arguments) for partial in self._partials)

    def add(self, fragment: dict[str, Any]) -> None:
        function = dict(fragment.get("function") or {})
        name, arguments = str(function.pop("name", None) or ""), function.pop("arguments", None)
        partial = self._owner(str(fragment.get("id") or ""), fragment.get("index"), name)
        if name != partial.name:
            partial.name += name
        if isinstance(arguments, str):
            # Some servers open with an empty object, and then send the real one.
            restarts = partial.arguments == "{}" and arguments.strip()
            partial.arguments = arguments if restarts else partial.arguments + arguments
        elif arguments is not None:
            partial.arguments = json.dumps(arguments)
        known = ("id", "index", "type", "function")
        partial.extras |= {
            key: value for key, value in fragment.items() if key not in known and value is not None
        }
        if function:
            partial.extras["function"] = partial.extras.get("function", {}) | function

    def calls(self) -> list[Call]:
        return [Call(p.name, p.arguments, p.id, p.extras) for p in self._partials if p.name or p.arguments]

    def _owner(self, call_id: str, index: object, name: str) -> _Partial:
        """A new id starts a new call whatever its index. So does a name, once the last call is whole."""
        for partial in reversed(self._partials):
            same_index = index is None or partial.index is None or partial.index == index
            same_id = not call_id or not partial.id or partial.id == call_id
            if (
                same_index
                and (same_id or not name)
                and not (call_id and not same_id and self._known(call_id))
            ):
                if name and _takes_no_more_name(partial, name):
                    break
                partial.id = partial.id or call_id
                return partial
        self._partials.append(_Partial(index, call_id))
        return self._partials[-1]

    def _known(self, call_id: str) -> bool:
        return any(partial.id == call_id for partial in self._partials)


def _takes_no_more_name(partial: _Partial, name: str) -> bool:
    if name != partial.name:
        return bool(partial.arguments) or partial.name in FUNCTIONS
    try:
        return bool(json.loads(partial.arguments))
    except (ValueError, RecursionError):
        return False
