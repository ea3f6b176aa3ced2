"""Chooses and sets up the teacher."""

from functools import partial

from fipple import terminal
from fipple.home.consent import gate_for
from fipple.home.songs import recordings_of
from fipple.settings import environment
from manager.teachers.coach.coach import Coach
from manager.teachers.fallback import Understudied
from manager.teachers.gpt import GptTeacher
from manager.teachers.history import DEFAULT_TOKEN_BUDGET, SMALLEST_TOKEN_BUDGET
from manager.teachers.interface import Teacher
from manager.teachers.server import EFFORTS, Server
from songs.errors import BadInput
from songs.library import Library

DEFAULT_MODEL = "gpt-6-luna"


def choose_teacher(kind: str | None, learner: str | None, library: Library, written_for: str = "") -> Teacher:
    """For a lesson, which must go on whatever the server does. A script is `written_for` someone."""
    coach = Coach(learner, library, recordings_of(learner))
    server = server_for(kind, learner, written_for)
    return Understudied(GptTeacher(server), coach, server.patience_s) if server else coach


def model_or_coach(server: Server | None, learner: str, library: Library) -> Teacher:
    """With no understudy, for when it matters whose words they are."""
    return GptTeacher(server) if server else Coach(learner, library)


def token_budget() -> int:
    return int(
        environment.number("FIPPLE_TOKEN_BUDGET", DEFAULT_TOKEN_BUDGET, SMALLEST_TOKEN_BUDGET, 1_000_000)
    )


def server_for(kind: str | None, *learners: str | None) -> Server | None:
    """None if the coach is to teach."""
    server = None if kind == "coach" else read_server(*learners)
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


def read_server(*learners: str | None) -> Server | None:
    """For requests that concern these learners."""
    key, base_url = environment.key("OPENAI_API_KEY"), environment.web_address("OPENAI_BASE_URL")
    if not key and not base_url:
        return None
    patience_s = partial(environment.number, "FIPPLE_MODEL_TIMEOUT_S", least=0.1, most=3600)
    return Server(
        environment.variable("FIPPLE_MODEL") or DEFAULT_MODEL,
        base_url or None,
        key,
        patience_s(default=12),
        effort=environment.choice("FIPPLE_REASONING_EFFORT", EFFORTS),
        thinking_patience_s=patience_s(default=60),
        gate=gate_for(*learners),
    )
