"""Every function by name, with the schema and the checks that come from its class."""

import json
import math
from functools import cache
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

import prompts
from music_machine import commands
from music_machine.commands import Command
from music_machine.routines.definitions import Name, Routine
from music_machine.state import Instrument, Partner
from songs.errors import BadInput


class Wait(Command):
    # Small models invent arguments for it, and waiting can do no harm.
    model_config = ConfigDict(extra="ignore")


class LoadSong(Command):
    song_title: str = Field(min_length=1, max_length=200)


class FindSongs(Command):
    query: str = Field(default="", max_length=200)


class DescribeBars(Command):
    begin: int
    end: int


class SetInstrument(Command):
    instrument: Instrument
    keys: int | None = None
    acoustic: bool | None = None


class SetPartner(Command):
    partner: Partner


class ListRecordings(Command):
    pass


class TranscribeRecording(Command):
    name: str = Field(default="", max_length=200)


class CheckRecording(Command):
    name: str = Field(default="", max_length=200)
    song_title: str = Field(default="", max_length=200)


class Recall(Command):
    pass


class Remember(Command):
    about: Literal["level", "goals", "preferences", "assigned", "carry_forward"]
    text: str = Field(min_length=1, max_length=400)


class DefineRoutine(Routine, Command):
    pass


class StartRoutine(Command):
    name: Name


class StartLadder(Command):
    start_bpm: float | None = None
    goal_bpm: float | None = None
    step_bpm: float | None = None
    pass_mark: float | None = None
    timing_weight: float | None = None
    extra_weight: float | None = None
    resume: bool | None = None


class StartLesson(Command):
    number: int | None = None


class LoadSightReading(Command):
    pass


class MakePlan(Command):
    pass


class LoadPlanLesson(Command):
    pass


NEEDS_MEMORY = (
    Recall,
    Remember,
    DefineRoutine,
    StartRoutine,
    StartLadder,
    StartLesson,
    LoadSightReading,
    MakePlan,
    LoadPlanLesson,
)
STARTS_A_ROUTINE = (StartRoutine, StartLadder, StartLesson)
LOOKUPS = (Recall, FindSongs, DescribeBars, ListRecordings, TranscribeRecording, CheckRecording)
"""These change nothing."""
CHANGES_NOTHING = tuple(function.__name__ for function in (Wait, *LOOKUPS))
OPENS_A_SONG = (LoadSong, SetInstrument)
ASKS_THE_LIBRARY = (*LOOKUPS, *OPENS_A_SONG, SetPartner, *NEEDS_MEMORY)
_ALL: tuple[type[Command], ...] = (
    Wait,
    commands.StartSession,
    commands.InterruptSession,
    commands.SetHapticMode,
    commands.ToggleVisual,
    commands.PlayReference,
    LoadSong,
    commands.SelectSegment,
    commands.ModifyTempo,
    FindSongs,
    DescribeBars,
    commands.DefineHapticPreset,
    commands.HideScore,
    commands.SetVolume,
    SetInstrument,
    commands.SelectHands,
    SetPartner,
    ListRecordings,
    TranscribeRecording,
    CheckRecording,
    *NEEDS_MEMORY,
)
FUNCTIONS = {function.__name__: function for function in _ALL}


@cache
def tool_schemas() -> list[dict[str, Any]]:
    descriptions = prompts.sections("functions")
    return [
        {
            "type": "function",
            "function": {
                "name": name,
                "description": descriptions[name],
                "parameters": lean_schema(function),
            },
        }
        for name, function in FUNCTIONS.items()
    ]


def read_arguments(text: str) -> dict[str, Any]:
    """No arguments at all count as an empty object, and an object encoded twice is unwrapped."""
    try:
        arguments = _load(text.strip() or "{}")
        if isinstance(arguments, str):
            arguments = _load(arguments.strip() or "{}")
    except (ValueError, RecursionError) as error:
        raise BadInput(f"The arguments are not valid JSON: {text[:80]!r}. Send one whole object.") from error
    if arguments is not None and not isinstance(arguments, dict):
        raise BadInput(f"The arguments are not a JSON object: {text[:80]!r}. Name each argument.")
    return arguments or {}


def checked(name: str, arguments: dict[str, Any]) -> Command:
    if name not in FUNCTIONS:
        raise BadInput(f"There is no function {name[:64]!r}. Use one of {', '.join(FUNCTIONS)}.")
    try:
        return FUNCTIONS[name].model_validate(arguments)
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, e['loc']))[:40]}: {e['msg']}" for e in error.errors()[:4])
        takes = ", ".join(FUNCTIONS[name].model_fields) or "no arguments"
        takes += ", such as 0.8 for 80%" * (name == "ModifyTempo")
        raise BadInput(f"{'; '.join(faults)}. {name} takes {takes}.") from error


def _load(text: str) -> Any:
    return json.loads(text, parse_constant=_finite, parse_float=_finite)


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(text)
    return number


def lean_schema(model: type[BaseModel]) -> dict[str, Any]:
    """Only the plain keywords that every server takes."""
    schema = model.model_json_schema()
    return dict(_lean(schema, schema.pop("$defs", {})))


def _lean(schema: Any, definitions: dict[str, Any]) -> Any:
    if not isinstance(schema, dict):
        return schema
    if "anyOf" in schema:
        return _lean(schema["anyOf"][0], definitions)
    if "$ref" in schema:
        return _lean(definitions[schema["$ref"].rpartition("/")[2]], definitions)
    unwanted = ("title", "additionalProperties", "minLength", "maxLength")
    return {key: _lean(value, definitions) for key, value in schema.items() if key not in unwanted}
