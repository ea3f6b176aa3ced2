"""What goes into the machine and the manager, as JSON and back.

The names of these classes and of their fields are part of the journal's format.
"""

from dataclasses import replace
from functools import cache
from typing import Any, get_args

from pydantic import TypeAdapter

from manager.context import news
from manager.dialogue import actions
from manager.functions.calls import ExerciseKind, MakeExercise
from manager.functions.catalogue import FUNCTIONS
from manager.teachers import interface
from music_machine import commands, events
from music_machine.commands import OpenSong, SupplyTake, UseTake
from music_machine.haptics.settings import PRESETS
from music_machine.instruments.messages import NoteHeard, NoteOff, NoteOn, Sustain
from music_machine.instruments.take import Take
from music_machine.state import MachineState
from songs.stored import score_from_json, score_to_json

_PLAIN: tuple[type, ...] = (
    *(function.call for function in FUNCTIONS.values()),
    *(
        commands.FreeFingers,
        commands.Ouch,
        commands.AdjustComfort,
        commands.TrustDelay,
        commands.SeatPartner,
        commands.RunRoutine,
        commands.RunLadder,
        commands.PlayDemonstration,
        NoteOn,
        NoteHeard,
        NoteOff,
        Sustain,
        events.Notice,
    ),
    *(news.Aside, news.Answered),
    *(news.Arrived, news.Attached, news.Heard, news.Cued, news.GlovesChanged, news.ComfortByHand),
    *(
        interface.Text,
        interface.Speech,
        interface.Thought,
        interface.Call,
        interface.Usage,
        interface.Handover,
    ),
    *(actions.ReplyEnded, actions.Said, actions.SpeechEnded, actions.CallFinished, actions.MusicStopped),
    *(actions.VoiceBegan, actions.Draft, actions.VoiceDismissed),
)
_KINDS = {kind.__name__: kind for kind in _PLAIN}

FROM_MACHINE = "machine"
"""Among the manager's inputs, this stands for the machine's next event that concerns it."""
HeededEvent = (
    events.StateChanged
    | events.PracticeStarted
    | events.Progress
    | events.PracticeEnded
    | events.ReferenceEnded
    | events.RoutineEnded
    | NoteOn
)


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def warm_up() -> None:
    """Or the first input of each kind would wait for its adapter."""
    for kind in _PLAIN:
        _adapter(kind)


def to_json(item: Any) -> dict[str, Any]:
    kind: type = type(item)
    match item:
        case OpenSong():
            fields = {
                "song": score_to_json(item.song),
                "instrument": item.instrument,
                "keyboard": item.keyboard,
                "acoustic": item.acoustic,
            }
        case UseTake() | SupplyTake():
            fields = {"take": take_to_json(item.take)}
        case news.ByHand():
            fields = {"command": to_json(item.command), "result": item.result}
        case _:
            fields = _adapter(kind).dump_python(item, mode="json")
    return {"kind": kind.__name__, **fields}


def from_json(document: dict[str, Any]) -> Any:
    fields = dict(document)
    match kind := fields.pop("kind"):
        case "OpenSong":
            return _adapter(OpenSong).validate_python(fields | {"song": score_from_json(fields["song"])})
        case "UseTake":
            return UseTake(take_from_json(fields["take"]))
        case "SupplyTake":
            return SupplyTake(take_from_json(fields["take"]) or ())
        case "ByHand":
            return news.ByHand(from_json(fields["command"]), fields["result"])
        case _ if kind in get_args(ExerciseKind):
            # Its own `kind` is written over the name of its class.
            return MakeExercise.model_validate(document)
    return _adapter(_KINDS[kind]).validate_python(fields)


def take_to_json(take: Take | None) -> list[list[float]] | None:
    if take is None:
        return None
    return [[*vars(message).values()] for message in take]


def take_from_json(rows: list[list[Any]] | None) -> Take | None:
    kinds: dict[int, Any] = {2: NoteOff, 3: NoteOn, 5: NoteHeard, 6: NoteHeard}
    if rows is None:
        return None
    return tuple((Sustain if isinstance(row[1], bool) else kinds[len(row)])(*row) for row in rows)


def state_to_json(state: MachineState) -> Any:
    return _adapter(MachineState).dump_python(state, mode="json")


def state_from_json(document: Any) -> MachineState:
    state: MachineState = _adapter(MachineState).validate_python(document)
    # A tool that sorts keys must not change the order in which the modes are listed.
    return replace(state, presets=PRESETS | state.presets, rubato=document.get("rubato", False))
