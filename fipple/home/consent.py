"""Ties the gate to the store of learners."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from fipple import terminal
from fipple.home.learner_name import is_guest
from fipple.home.learners import open_school
from fipple.settings.model import read_server
from manager.teachers.gate import Barred, Gate, with_texts_changed
from manager.teachers.server import Server
from manager.voice.wire import VoiceSettings
from music_machine.commands import InterruptSession, Outcome
from songs.errors import BadInput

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


def voice_for(voice: VoiceSettings, *learners: str | None) -> VoiceSettings:
    """What is said to these learners passes their gate on its way to a speech server."""
    if not voice.endpoint:
        return voice
    gate = gate_for(*voice.endpoint.gate.learners, *learners)
    return replace(voice, endpoint=replace(voice.endpoint, gate=gate))


def server_for(kind: str | None, *learners: str | None) -> Server | None:
    """None if the coach is to teach."""
    server = None if kind == "coach" else read_server(gate_for(*learners))
    if kind == "gpt" and not server:
        raise BadInput(
            "The GPT teacher has no server. Set OPENAI_API_KEY or OPENAI_BASE_URL, or use the coach."
        )
    if server and (child := server.gate.lacks_consent()):
        terminal.say(
            f"{child} is a child, so the coach teaches until an adult agrees to a model in the studio.",
            aside=True,
        )
        return None
    return server
