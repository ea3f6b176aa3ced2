"""One row for each function, and the schema and the checks that come from its class."""

import json
import math
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Generic, Literal, TypeVar

from pydantic import BaseModel, ValidationError

from manager.functions import (
    calls,
    demonstrating,
    exercises,
    home_takes,
    inspecting,
    memory,
    playing,
    songs,
    writing,
)
from manager.functions.resources import Resources
from music_machine import commands
from music_machine.commands import Command, Outcome
from songs.errors import BadInput

Call = TypeVar("Call", bound=Command)
Need = Literal[
    "gloves", "piano", "recordings", "memory", "path", "plan", "files", "no_briefing", "spare_tokens"
]
"""A model in a workshop always has its briefing, and no tokens to spare. An assistant over MCP has no
briefing, and is told of everything."""


@dataclass(frozen=True)
class Function(Generic[Call]):
    """One thing that a teacher can do. Its description is in prompts/functions.md."""

    call: type[Call]
    handler: Callable[[Call, Resources], Outcome] = playing.pass_to_machine
    changes_nothing: bool = False
    uses_memory: bool = False
    """It waits until the takes before it are stored."""
    needs_quiet: bool = False
    """A script stops the music before it."""
    starts_music: bool = False
    """The teacher's turn then ends."""
    reads_takes: bool = False
    """A script's check must play its takes through."""
    only_with: Need | None = None
    """Otherwise a model is not told of it."""
    seldom: tuple[str, ...] = ()
    """Arguments that work, but are not worth a model's tokens in every request."""
    seldom_choices: tuple[str, ...] = ()
    """Likewise, values of an argument."""

    @property
    def answered_by_machine(self) -> bool:
        """A replay checks those answers. The others need the library or the store, which may have changed."""
        return self.handler in (playing.pass_to_machine, playing.start_session)


_STARTS: dict[str, Any] = {"needs_quiet": True, "starts_music": True}
_FINER_STEPS = ("tries", "overlay", "back_to", "hide_score", "bars_at_a_time")
_LADDER_RULES = ("step_bpm", "pass_mark", "timing_weight", "extra_weight")
_ROWS: tuple[Function[Any], ...] = (
    Function(calls.Wait, playing.wait, changes_nothing=True),
    Function(commands.StartSession, playing.start_session, **_STARTS),
    Function(commands.InterruptSession),
    Function(commands.SetHapticMode, needs_quiet=True),
    Function(commands.ToggleVisual),
    Function(commands.PlayReference, **_STARTS),
    Function(calls.LoadSong, songs.load_song, needs_quiet=True),
    Function(commands.SelectSegment, needs_quiet=True),
    Function(commands.ModifyTempo, needs_quiet=True),
    Function(calls.FindSongs, songs.find_songs, changes_nothing=True),
    Function(calls.DescribeBars, songs.describe, changes_nothing=True),
    Function(
        calls.InspectTake, inspecting.inspect_take, changes_nothing=True, uses_memory=True, reads_takes=True
    ),
    Function(calls.Demonstrate, demonstrating.demonstrate, uses_memory=True, reads_takes=True, **_STARTS),
    Function(commands.PointAt),
    Function(calls.WriteExercise, writing.write_exercise, uses_memory=True, needs_quiet=True),
    Function(
        calls.MakeExercise,
        writing.make_exercise,
        uses_memory=True,
        needs_quiet=True,
        reads_takes=True,
        seldom_choices=("tune",),
    ),
    Function(calls.ReturnToSong, writing.return_to_song, uses_memory=True, needs_quiet=True),
    Function(commands.DefineHapticPreset, only_with="gloves", seldom=("tolerance_s",)),
    Function(commands.HideScore),
    Function(commands.SetVolume, seldom=("muted",)),
    Function(commands.SetVoiceSpeed, only_with="spare_tokens"),
    Function(calls.SetInstrument, songs.set_instrument, needs_quiet=True),
    Function(commands.SelectHands, needs_quiet=True, only_with="piano"),
    Function(calls.SetPartner, playing.set_partner),
    Function(commands.SetAccompaniment, needs_quiet=True, only_with="spare_tokens"),
    Function(calls.ListRecordings, home_takes.list_recordings, changes_nothing=True, only_with="recordings"),
    Function(
        calls.TranscribeRecording,
        home_takes.transcribe_recording,
        changes_nothing=True,
        only_with="recordings",
    ),
    Function(
        calls.CheckRecording,
        home_takes.check_recording,
        changes_nothing=True,
        only_with="recordings",
        seldom=("song_title",),
    ),
    Function(calls.Recall, memory.recall, changes_nothing=True, uses_memory=True, only_with="no_briefing"),
    Function(
        calls.Remember,
        memory.remember,
        uses_memory=True,
        only_with="memory",
        seldom_choices=("age", "minutes", "has_played", "wants_gloves"),
    ),
    Function(
        calls.DefineRoutine,
        exercises.define_routine,
        uses_memory=True,
        seldom=_FINER_STEPS,
    ),
    Function(calls.StartRoutine, exercises.start_routine, uses_memory=True, **_STARTS),
    Function(calls.StartLadder, exercises.start_ladder, uses_memory=True, seldom=_LADDER_RULES, **_STARTS),
    Function(calls.StartLesson, exercises.start_lesson, uses_memory=True, only_with="path", **_STARTS),
    Function(calls.LoadSightReading, exercises.load_sight_reading, uses_memory=True, needs_quiet=True),
    Function(calls.MakePlan, exercises.make_plan, uses_memory=True, only_with="files"),
    Function(calls.LoadPlanLesson, exercises.load_plan_lesson, uses_memory=True, only_with="plan"),
)
FUNCTIONS = {row.call.__name__: row for row in _ROWS}
_OF_A_PROGRAM = Function(calls.OwnCall, playing.pass_to_its_program)


def function_of(call: Command) -> Function[Any]:
    return _OF_A_PROGRAM if isinstance(call, calls.OwnCall) else FUNCTIONS[type(call).__name__]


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


def checked(name: str, arguments: dict[str, Any], own: Collection[str] = ()) -> Command:
    """`own` names the functions that a program has added."""
    if name in own:
        return calls.OwnCall(name=name, arguments=arguments)
    if name not in FUNCTIONS:
        names = (each for each, row in FUNCTIONS.items() if row.only_with != "spare_tokens")
        raise BadInput(f"There is no function {name[:64]!r}. Use one of {', '.join(names)}.")
    call: type[Command] = FUNCTIONS[name].call
    return validated(name, call, arguments)


def validated(name: str, call: type[Call], arguments: dict[str, Any]) -> Call:
    try:
        return call.model_validate(arguments)
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, e['loc']))[:40]}: {e['msg']}" for e in error.errors()[:4])
        takes = ", ".join(call.model_fields) or "no arguments"
        if name == "ModifyTempo":
            takes += ", such as 0.8 for 80%"
        raise BadInput(f"{'; '.join(faults)}. {name} takes {takes}.") from error


def _load(text: str) -> Any:
    return json.loads(text, parse_constant=_finite, parse_float=_finite)


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(text)
    return number


def lean_schema(model: type[BaseModel]) -> dict[str, Any]:
    """Only the plain keywords that every server takes."""
    schema = json.loads(_schema_text(model))
    return dict(_lean(schema, schema.pop("$defs", {})))


@lru_cache(maxsize=256)
def _schema_text(model: type[BaseModel]) -> str:
    """Every workshop asks for them all as it opens. As text, no caller can change what is kept."""
    return json.dumps(model.model_json_schema())


def _lean(schema: Any, definitions: dict[str, Any]) -> Any:
    if not isinstance(schema, dict):
        return schema
    if "anyOf" in schema:
        return _lean(schema["anyOf"][0], definitions)
    if "$ref" in schema:
        return _lean(definitions[schema["$ref"].rpartition("/")[2]], definitions)
    unwanted = ("title", "description", "additionalProperties", "minLength", "maxLength", "format")
    lean = {
        key: _lean(value, definitions)
        for key, value in schema.items()
        if key not in (*unwanted, "properties")
    }
    if "properties" in schema:
        # An argument may have a keyword's name, as title has.
        lean["properties"] = {name: _lean(each, definitions) for name, each in schema["properties"].items()}
    return lean
