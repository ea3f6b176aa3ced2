"""What the environment asks of the language model."""

from functools import partial

from fipple.settings import environment
from manager.teachers.gate import Gate
from manager.teachers.history import DEFAULT_TOKEN_BUDGET, SMALLEST_TOKEN_BUDGET
from manager.teachers.server import EFFORTS, Server

DEFAULT_MODEL = "gpt-6-luna"


def token_budget() -> int:
    return int(
        environment.number("FIPPLE_TOKEN_BUDGET", DEFAULT_TOKEN_BUDGET, SMALLEST_TOKEN_BUDGET, 1_000_000)
    )


def read_server(gate: Gate | None = None) -> Server | None:
    """Requests that concern a learner need that learner's gate."""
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
        gate=gate or Gate(),
    )
