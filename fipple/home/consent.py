"""Ties the gate to the store of learners."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from fipple.home.learner_name import is_guest
from fipple.home.learners import open_school
from manager.teachers.gate import Barred, Gate, with_texts_changed
from music_machine.commands import InterruptSession, Outcome

if TYPE_CHECKING:
    from learner.store.learner import Learner

ToolCall = Callable[[str, dict[str, Any], int | None], Outcome]


def gate_for(*learners: str | None) -> Gate:
    names = (" ".join(name.split()) for name in learners if name)
    return Gate(dict.fromkeys(name for name in names if not is_guest(name)), _find)


def guarded(call: ToolCall, learner: str) -> ToolCall:
    """For an assistant over MCP, which is a model too. It can always stop the music."""
    gate = gate_for(learner)

    def through_gate(name: str, arguments: dict[str, Any], stops: int | None = None) -> Outcome:
        try:
            if name != InterruptSession.__name__:
                gate.check()
            outcome = call(name, with_texts_changed(arguments, gate.restore), stops)
            gate.check()
        except Barred as barred:
            return Outcome(False, str(barred))
        return Outcome(outcome.ok, gate.hide(outcome.text))

    return through_gate


def _find(name: str) -> "Learner | None":
    return open_school().find(name)
