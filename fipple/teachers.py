"""Chooses and sets up the teacher."""

from dataclasses import replace

from fipple import settings, terminal
from fipple.finding import recordings_of
from fipple.learner_name import is_guest
from fipple.remembering import open_school
from manager.history import DEFAULT_TOKEN_BUDGET, SMALLEST_TOKEN_BUDGET
from manager.teachers.coach.coach import Coach
from manager.teachers.connection import Server
from manager.teachers.gpt import GptTeacher
from manager.teachers.interface import Teacher
from manager.teachers.understudy import Understudied
from songs.errors import BadInput
from songs.library import Library

DEFAULT_MODEL = "gpt-4.1"


def choose_teacher(kind: str | None, learner: str | None, library: Library) -> Teacher:
    """For a lesson, which must go on whatever the server does."""
    coach = Coach(learner, library, recordings_of(learner))
    server = _server_for(kind)
    if server and learner and not may_use_a_model(learner):
        terminal.say(
            f"{learner} is a child, so the coach teaches until an adult agrees to a model in the studio.",
            aside=True,
        )
        return coach
    return Understudied(GptTeacher(server), coach, server.patience_s) if server else coach


def model_or_coach(
    kind: str | None, learner: str, library: Library, temperature: float | None = None
) -> Teacher:
    """With no understudy, for when it matters whose words they are."""
    server = _server_for(kind)
    if not server:
        return Coach(learner, library)
    return GptTeacher(replace(server, temperature=temperature))


def may_use_a_model(name: str) -> bool:
    learner = None if is_guest(name) else open_school().find(name)
    return learner is None or learner.profile().may_use_a_model


def token_budget() -> int:
    return int(settings.number("FIPPLE_TOKEN_BUDGET", DEFAULT_TOKEN_BUDGET, SMALLEST_TOKEN_BUDGET, 1_000_000))


def _server_for(kind: str | None) -> Server | None:
    server = None if kind == "coach" else read_server()
    if kind == "gpt" and not server:
        raise BadInput(
            "The GPT teacher has no server. Set OPENAI_API_KEY or OPENAI_BASE_URL, or use the coach."
        )
    return server


def read_server() -> Server | None:
    key, base_url = settings.key("OPENAI_API_KEY"), settings.web_address("OPENAI_BASE_URL")
    if not key and not base_url:
        return None
    patience_s = settings.number("FIPPLE_MODEL_TIMEOUT_S", default=12, least=0.1, most=3600)
    return Server(settings.variable("FIPPLE_MODEL") or DEFAULT_MODEL, base_url or None, key, patience_s)
