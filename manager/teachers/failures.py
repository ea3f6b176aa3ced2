"""One line for each way in which a model's server can fail."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from manager.teachers.interface import ReplyWait, TeacherFailed
from manager.teachers.server import Server

if TYPE_CHECKING:
    from openai import APIStatusError

_ADVICE_FOR_STATUS = {
    401: "Check OPENAI_API_KEY.",
    403: "Check OPENAI_API_KEY.",
    404: "Check FIPPLE_MODEL and OPENAI_BASE_URL.",
}
_LONGEST_PAUSE_S = 3600.0
ENDLESS = "The model's reply would not end. Try another FIPPLE_MODEL."


@dataclass
class Refused(Exception):
    """A server's answer in place of a reply. Only OpenAI's errors always have a code and a param."""

    status: int | None
    message: str
    code: str = ""
    param: str = ""
    retry_after_s: float = 0.0

    @classmethod
    def of(cls, body: Any, status: int | None = None) -> "Refused":
        fields = body if isinstance(body, dict) else {"message": body}
        message = fields.get("message") or fields.get("detail") or "no reason given"
        code = " ".join(str(fields[key]) for key in ("code", "type") if fields.get(key))
        return cls(status, str(message), code, str(fields.get("param") or ""))

    @classmethod
    def of_answer(cls, error: "APIStatusError") -> "Refused":
        refused, headers = cls.of(error.body, error.status_code), error.response.headers
        with suppress(ValueError):
            wait_s = float(headers.get("retry-after-ms", 0)) / 1000 or float(headers.get("retry-after", 0))
            refused.retry_after_s = min(wait_s, _LONGEST_PAUSE_S) if wait_s > 0 else 0.0
        return refused

    def mentions(self, pattern: str) -> bool:
        return bool(re.search(pattern, f"{self.code} {self.param} {self.message}", re.IGNORECASE))

    @property
    def out_of_credit(self) -> bool:
        return self.status == 402 or self.mentions("insufficient_quota")

    @property
    def rate_limited(self) -> bool:
        return not self.out_of_credit and (self.status == 429 or self.mentions("rate_limit"))

    @property
    def context_too_small(self) -> bool:
        return self.mentions(r"context[ _](?:length|size|window)|prompt is too long")

    @property
    def model_retired(self) -> bool:
        about_model = self.param in ("", "model") and self.mentions("model")
        return self.status == 410 or (
            about_model and self.mentions("deprecated|decommissioned|retired|shut ?down")
        )

    @property
    def model_unknown(self) -> bool:
        return self.mentions(r"model_not_found|invalid.model|model\b.*\b(?:not found|does not exist)")

    @property
    def lacks_tools(self) -> bool:
        return self.mentions("enable-auto-tool-choice|does not support tools")

    @property
    def api_missing(self) -> bool:
        return self.status in (404, 405, 501) and not (self.model_unknown or self.model_retired)


class CutOff(TeacherFailed):
    def __init__(self, reason: str) -> None:
        if reason == "content_filter":
            super().__init__("The model's reply was cut off by the server's content filter. Try other words.")
        else:
            super().__init__(
                "The model's reply was cut off at the server's limit of length. "
                "Raise that limit or the server's context, or lower FIPPLE_TOKEN_BUDGET."
            )
        self.reason = reason


def stalled(patience_s: float) -> str:
    return f"The model was silent for {patience_s:g} s. If it is just slow, raise FIPPLE_MODEL_TIMEOUT_S."


@contextmanager
def explaining(server: Server, wait: ReplyWait) -> Iterator[None]:
    import openai

    try:
        yield
    except Refused as refused:
        raise TeacherFailed(_explained(refused, server)) from refused
    except openai.APITimeoutError as error:
        raise TeacherFailed(stalled(server.patience_s + wait.extra_patience_s)) from error
    except openai.APIConnectionError as error:
        raise TeacherFailed(
            "The model's server cannot be reached. Check the network and OPENAI_BASE_URL."
        ) from error
    except openai.APIError as error:
        raise TeacherFailed(_explained(Refused.of(error.body), server)) from error
    except TeacherFailed:
        raise
    except Exception as error:  # A stream can break in any layer, and can hold anything at all.
        said = _one_line(str(error) or type(error).__name__, server)
        raise TeacherFailed(f"The model's reply broke off ({said}). Check the server.") from error


def _explained(refused: Refused, server: Server) -> str:
    said = _one_line(refused.message, server)
    answer = f"it answered {refused.status}: {said}" if refused.status else said
    if refused.out_of_credit:
        return f"The account's credit or quota is used up ({answer}). Check its billing."
    if refused.rate_limited:
        wait = f"{math.ceil(refused.retry_after_s)} s" if refused.retry_after_s > 1 else "a little"
        return f"The server's rate limit is reached ({answer}). Wait {wait}, or raise the account's limits."
    if refused.context_too_small:
        return (
            f"The model's context is too small ({answer}). "
            "Raise it on the server, or lower FIPPLE_TOKEN_BUDGET."
        )
    if refused.model_retired:
        return f"The model {server.model} has been retired ({answer}). Set FIPPLE_MODEL to a current one."
    if refused.model_unknown:
        return (
            f"The server has no model {server.model}: it is retired, misspelt or not installed ({answer}). "
            "Set FIPPLE_MODEL to a current one."
        )
    if refused.lacks_tools:
        return (
            f"The model cannot call functions ({answer}). Choose another FIPPLE_MODEL, "
            "or start vLLM with --enable-auto-tool-choice and --tool-call-parser."
        )
    if refused.status is None:
        return f"The model's reply broke off ({said}). Check the server."
    advice = _ADVICE_FOR_STATUS.get(refused.status, "Check the server.")
    return f"The model's server answered {refused.status} ({said}). {advice}"


def _one_line(text: str, server: Server) -> str:
    key = server.api_key
    return " ".join((text.replace(key, "[key]") if len(key) > 3 else text).split())[:160]
