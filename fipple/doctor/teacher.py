"""Checks of the teacher's server. Nothing about a learner is sent."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from fipple.doctor.finding import Finding
from fipple.settings import environment
from fipple.settings.model import read_server, token_budget
from manager.functions.offer import tools_for
from manager.teachers.connection import Connection, client_for
from manager.teachers.history import SMALLEST_TOKEN_BUDGET
from manager.teachers.interface import TeacherFailed
from manager.teachers.server import Server

_API_NAMES = {"responses": "the Responses API", "chat": "Chat Completions"}
_ROOM_FOR_A_REPLY = 1000
_AMPLE_CONTEXT = 16384
_LOOKS_UP_WITHIN_S = 5.0


def check_teacher() -> Iterator[Finding]:
    if not (server := read_server()):
        yield Finding(
            "absent", "The coach teaches. For the GPT teacher, set OPENAI_API_KEY or OPENAI_BASE_URL."
        )
        return
    yield _check_answer(server)
    server = replace(server, patience_s=min(server.patience_s, _LOOKS_UP_WITHIN_S))
    yield from _check_shutdown(server, "FIPPLE_MODEL")
    if vision_model := environment.variable("FIPPLE_VISION_MODEL"):
        yield from _check_shutdown(replace(server, model=vision_model), "FIPPLE_VISION_MODEL")
    if not server.is_openai:
        yield from _check_ollama_context(server)


def _check_answer(server: Server) -> Finding:
    connection = Connection(server)
    try:
        next(
            connection.ask([{"role": role, "content": "."} for role in ("system", "user")], tools_for(())),
            None,
        )
    except TeacherFailed as failure:
        return Finding("problem", str(failure))
    where, dialect = "OpenAI" if server.is_openai else "the server in OPENAI_BASE_URL", connection.dialect()
    thinking = f", with reasoning effort {dialect.effort}" if dialect.effort else ""
    return Finding("ok", f"{server.model} answers on {where}, through {_API_NAMES[dialect.api]}{thinking}.")


def _check_shutdown(server: Server, setting: str) -> Iterator[Finding]:
    import openai

    # Few other servers describe their models.
    with suppress(openai.OpenAIError, ValueError):
        if day := getattr(client_for(server).models.retrieve(server.model), "shutdown_date", None):
            yield Finding(
                "problem", f"{server.model} has a shutdown date of {day}. Set {setting} to a newer model."
            )


def _check_ollama_context(server: Server) -> Iterator[Finding]:
    """The request before this has made Ollama load the model, and so list it."""
    import openai

    contexts: list[int] = []
    with suppress(openai.OpenAIError, ValueError, TypeError, KeyError):
        loaded: Any = client_for(server).get(f"{server.url.removesuffix('/v1')}/api/ps", cast_to=object)
        names = (server.model.casefold(), f"{server.model.casefold()}:latest")
        contexts = [int(m["context_length"]) for m in loaded["models"] if m["name"].casefold() in names]
    needed = token_budget() + _ROOM_FOR_A_REPLY
    if contexts and contexts[0] < needed:
        ample, budget = max(_AMPLE_CONTEXT, needed), contexts[0] - _ROOM_FOR_A_REPLY
        lower = ""
        if budget >= SMALLEST_TOKEN_BUDGET:
            lower = f" If the model takes no more, set FIPPLE_TOKEN_BUDGET={budget}."
        yield Finding(
            "problem",
            f"Ollama gives {server.model} a context of {contexts[0]:,} tokens, and drops older messages "
            f"without a word. A lesson needs {needed:,}. "
            f"Start Ollama with OLLAMA_CONTEXT_LENGTH={ample}, or raise num_ctx in the Modelfile.{lower}",
        )
