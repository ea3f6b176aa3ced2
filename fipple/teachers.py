"""Chooses and sets up the teacher."""

from urllib.parse import urlsplit

from fipple import settings
from manager.teachers.coach.coach import Coach
from manager.teachers.gpt import GptTeacher, Server
from manager.teachers.interface import Teacher
from manager.teachers.understudy import Understudied
from songs.errors import BadInput
from songs.library import Library


def choose_teacher(kind: str | None, learner: str | None, library: Library) -> Teacher:
    key, base_url = settings.variable("OPENAI_API_KEY"), settings.variable("OPENAI_BASE_URL")
    coach = Coach(learner, library)
    if kind == "coach" or (kind is None and not key and not base_url):
        return coach
    if not key and not base_url:
        raise BadInput(
            "The GPT teacher has no server. Set OPENAI_API_KEY or OPENAI_BASE_URL, or use the coach."
        )
    if not (key.isascii() and key.isprintable()):
        raise BadInput("OPENAI_API_KEY holds characters that no key has. Copy it again.")
    if base_url and not _is_web_address(base_url):
        raise BadInput("OPENAI_BASE_URL is not a web address. Write it like http://localhost:11434/v1.")
    patience_s = settings.number("FIPPLE_MODEL_TIMEOUT_S", default=12, least=0.1, most=3600)
    server = Server(
        settings.variable("FIPPLE_MODEL") or settings.DEFAULT_MODEL, base_url or None, key, patience_s
    )
    return Understudied(GptTeacher(server), coach, patience_s)


def _is_web_address(text: str) -> bool:
    try:
        address = urlsplit(text)
        return (
            text.isprintable()
            and address.scheme in ("http", "https")
            and bool(address.hostname)
            and address.port != 0
        )
    except ValueError:
        return False
