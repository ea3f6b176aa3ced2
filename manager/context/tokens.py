"""Text on its way to a model."""

import json
import re

_TOKEN = re.compile(r"[A-Za-z]{1,7}|\d{1,3}|[!-/:-@\[-`{-~]{1,2}|\S")


def estimate_tokens(text: str) -> int:
    """Each server has a tokeniser of its own; this counts short words, numbers and other signs."""
    return len(_TOKEN.findall(text))


def quoted(text: str) -> str:
    """Text from outside, on one line and unable to break out of its quotation marks."""
    return json.dumps(" ".join(text.split()), ensure_ascii=False)
