"""Which calls a study allows. Any that is not named here is locked, whoever makes it."""

from manager.functions.calls import Demonstrate, DescribeBars, InspectTake, Wait
from manager.study.protocol import Condition, Setting
from manager.study.schedule import Task
from music_machine import commands
from music_machine.commands import Command
from music_machine.selection import bars_named
from music_machine.state import MachineState

ALWAYS = (Wait, commands.InterruptSession, commands.SetVoiceSpeed)
_TEACHING = (DescribeBars, InspectTake, commands.PointAt)
_SETTINGS: dict[type[Command], Setting] = {
    commands.SetHapticMode: "guidance",
    commands.ModifyTempo: "tempo",
    commands.SelectSegment: "bars",
    commands.HideScore: "display",
    commands.ToggleVisual: "display",
}


def offered_in_training(condition: Condition) -> list[str]:
    calls: list[type[Command]] = [
        *ALWAYS,
        commands.StartSession,
        commands.PlayReference,
        Demonstrate,
        *_TEACHING,
    ]
    calls += [call for call, setting in _SETTINGS.items() if setting in condition.free]
    return [call.__name__ for call in calls]


def is_listening(call: Command) -> bool:
    return isinstance(call, commands.PlayReference | Demonstrate)


def refusal_of(
    call: Command, task: Task, condition: Condition, planned: MachineState, state: MachineState
) -> str:
    """Empty if it is allowed."""
    free = condition.free if task.is_training else ()
    if locked := [setting for setting in _changed_by(call, state) if setting not in free]:
        return f"The study has fixed the {' and the '.join(locked)} for now. Go on as it is set."
    if isinstance(call, commands.StartSession | commands.SelectSegment | Demonstrate):
        bars = bars_named(state.song, call.begin, call.end, state.segment)
        if bars.first_bar not in planned.segment or bars.last_bar not in planned.segment:
            return f"The study keeps to {planned.where}. Choose among those."
    if is_listening(call) and not task.may_listen:
        return "The study allows no more listening in this phase. Go on to play."
    if isinstance(call, (*ALWAYS, commands.StartSession, commands.PlayReference, *_SETTINGS)):
        return ""
    if isinstance(call, (Demonstrate, *_TEACHING)) and task.is_training:
        return ""
    return "The study does not allow that now. Go on as it is set."


def _changed_by(call: Command, state: MachineState) -> list[Setting]:
    if setting := _SETTINGS.get(type(call)):
        return [setting]
    if isinstance(call, Demonstrate):
        return ["guidance"] if call.gloves else []
    if not isinstance(call, commands.StartSession):
        return []
    changes: dict[Setting, bool] = {
        "guidance": call.mode not in (None, state.mode),
        "tempo": call.tempo_multiplier not in (None, state.tempo_multiplier),
        "bars": bars_named(state.song, call.begin, call.end, state.segment) != state.segment,
    }
    return [setting for setting, changed in changes.items() if changed]
