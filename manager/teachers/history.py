"""The conversation as the model sees it, kept within a token budget.

Servers cache a prompt by its beginning. So messages are only ever appended, and when the budget runs out
the older half goes in one step, with a recap in its place.
"""

import json
from collections.abc import Callable, Sequence
from typing import Any

from manager.context.tokens import estimate_tokens
from manager.functions.offer import Tool
from manager.teachers.preamble import Preamble

Message = dict[str, Any]

DEFAULT_TOKEN_BUDGET = 9000
SMALLEST_TOKEN_BUDGET = 6000
_TOKENS_PER_MESSAGE = 4
_LEAST_ROOM = 1500
"""For the conversation, however long a user's own prompts are."""


def tokens_of(message: Message) -> int:
    calls = (call["function"] for call in message.get("tool_calls", ()))
    texts = [message.get("content") or "", *(json.dumps(call, ensure_ascii=False) for call in calls)]
    return _TOKENS_PER_MESSAGE + sum(map(estimate_tokens, texts))


def request_tokens(messages: list[Message], tools: Sequence[Tool]) -> int:
    return sum(map(tokens_of, messages)) + estimate_tokens(json.dumps(tools))


class History:
    """Keeps the model's messages, and drops the oldest to stay within a token budget."""

    def __init__(self, budget: int, recap: Callable[[], str], preamble: Preamble) -> None:
        self._budget = budget
        self._recap = recap
        self._messages: list[tuple[Message, int]] = []
        self.begin_with(preamble)

    def begin_with(self, preamble: Preamble) -> None:
        self.preamble = preamble
        self._fixed_tokens = request_tokens([preamble.system], preamble.tools)
        self._room = max(_LEAST_ROOM, self._budget - self._fixed_tokens)

    @property
    def tokens(self) -> int:
        return self._fixed_tokens + sum(tokens for _, tokens in self._messages)

    def add(self, message: Message) -> None:
        tokens = tokens_of(message)
        while tokens > self._room // 2 and len(content := message.get("content") or "") > 200:
            message = {**message, "content": content[: len(content) * 9 // 10] + " […]"}
            tokens = tokens_of(message)
        self._messages.append((message, tokens))

    def for_request(self) -> list[Message]:
        if self.tokens - self._fixed_tokens > self._room:
            self._forget_older_half()
        return [self.preamble.system, *(message for message, _ in self._messages)]

    def _forget_older_half(self) -> None:
        # A call and its result stay together, and the latest message is always kept.
        cuts = [index for index, (message, _) in enumerate(self._messages) if message["role"] != "tool"]
        fits = (cut for cut in cuts if sum(tokens for _, tokens in self._messages[cut:]) <= self._room // 2)
        kept = self._messages[next(fits, cuts[-1]) :]
        self._messages = []
        self.add({"role": "user", "content": self._recap()})
        self._messages += kept
