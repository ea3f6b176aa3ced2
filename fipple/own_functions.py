"""Turns a Python function into one that a teacher can call."""

import inspect
import json
import re
from collections.abc import Callable, Iterable
from typing import Any, get_type_hints

from pydantic import PydanticUserError, create_model

from manager.functions.catalogue import FUNCTIONS, lean_schema, validated
from manager.functions.own import OwnFunction
from music_machine.commands import Command
from songs.errors import BadInput

MOST_FUNCTIONS, LONGEST_RESULT = 32, 4000
_DEFERRED = (inspect.iscoroutinefunction, inspect.isasyncgenfunction, inspect.isgeneratorfunction)


def own_functions(functions: Iterable[Callable[..., object]]) -> tuple[OwnFunction, ...]:
    made = tuple(map(_own_function, functions))
    names = [function.name for function in made]
    if len(made) > MOST_FUNCTIONS:
        raise BadInput(f"A workshop takes at most {MOST_FUNCTIONS} functions of your own. Give fewer.")
    if taken := next((name for name in names if name in FUNCTIONS or names.count(name) > 1), None):
        raise BadInput(f"There is a function called {taken} already. Rename yours.")
    return made


def _own_function(function: Callable[..., object]) -> OwnFunction:
    name, description = getattr(function, "__name__", ""), inspect.getdoc(function)
    if not (callable(function) and re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]{0,63}", name) and description):
        raise BadInput(
            f"{name or function!r} needs a plain name and a docstring, which the model reads. Use def."
        )
    if any(is_deferred(function) for is_deferred in _DEFERRED):
        raise BadInput(
            f"{name} is async or yields, so calling it would not run it. Use a plain def that returns."
        )
    try:
        arguments = create_model(name, __base__=Command, **_fields_of(function))
        parameters = lean_schema(arguments)
    except (PydanticUserError, LookupError, NameError, RecursionError) as error:
        raise BadInput(
            f"Each argument of {name} needs a type that JSON has, such as int or str. Add one."
        ) from error

    def run(given: dict[str, Any]) -> str:
        result = function(**dict(validated(name, arguments, given)))
        if inspect.iscoroutine(result):
            result.close()
            raise BadInput(f"{name} returned a coroutine, which was not run. It must return its result.")
        text = result if isinstance(result, str) else json.dumps(result, ensure_ascii=False, default=str)
        return "Done." if result is None else text[:LONGEST_RESULT]

    return OwnFunction({"name": name, "description": description, "parameters": parameters}, run)


def _fields_of(function: Callable[..., object]) -> dict[str, Any]:
    types = get_type_hints(function, include_extras=True)
    return {
        name: (types[name], ... if parameter.default is parameter.empty else parameter.default)
        for name, parameter in inspect.signature(function).parameters.items()
    }
