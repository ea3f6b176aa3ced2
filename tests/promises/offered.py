"""All that is offered, as lines. `python -m tests.promises.offered` adds what is new to offered.txt."""

import dataclasses
import enum
import inspect
from pathlib import Path

import typer

import fipple
from fipple.cli import app
from fipple.cli.arguments import options
from fipple.mcp.tools import definitions

PINNED = Path(__file__).with_name("offered.txt")


def _flags(command, words):
    yield words
    arguments = [p.name for p in command.params if p.param_type_name == "argument"]
    yield from [f"{words} takes {len(arguments)} arguments"] * bool(arguments)
    for parameter in (p for p in command.params if p.param_type_name == "option"):
        for flag in parameter.opts:
            yield f"{words} {flag}{' (needed)' * parameter.required}"
    for name, under in getattr(command, "commands", {}).items():
        yield from _flags(under, f"{words} {name}")


def _python():
    for name in fipple.__all__:
        offered = getattr(fipple, name)
        yield f"fipple.{name}"
        if inspect.isfunction(offered) or dataclasses.is_dataclass(offered):
            for place, p in enumerate(inspect.signature(offered).parameters.values()):
                position = f" at {place}" * (p.kind != p.KEYWORD_ONLY)
                default = f" = {p.default!r}" * (p.default is not p.empty)
                yield from [f"fipple.{name}: {p.name}{position}{default}"] * (not p.name.startswith("_"))


def _tools():
    for tool in definitions():
        yield f"tool {tool['name']} needs {tool['parameters'].get('required', [])}"
        for name, schema in tool["parameters"].get("properties", {}).items():
            yield f"tool {tool['name']}: {name} is {schema.get('type')}"
            yield from (f"tool {tool['name']}: {name} may be {value}" for value in schema.get("enum", ()))


def _choices():
    kinds = (kind for kind in vars(options).values() if isinstance(kind, enum.EnumType))
    return (f"choice of {kind.__name__}: {choice}" for kind in kinds for choice in kind)


def offered():
    return {*_choices(), *_flags(typer.main.get_command(app), "fipple"), *_python(), *_tools()}


if __name__ == "__main__":
    PINNED.write_text("".join(f"{line}\n" for line in sorted(offered() | {*PINNED.read_text().splitlines()})))
