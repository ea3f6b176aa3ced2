"""Which model is asked, where, and on whose behalf."""

from dataclasses import dataclass, field

from manager.teachers.gate import Gate

OPENAI_URL = "https://api.openai.com/v1"
EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")


@dataclass(frozen=True)
class Server:
    """The model to ask, with its address and key."""

    model: str
    base_url: str | None
    api_key: str = field(repr=False)
    patience_s: float = 15.0
    temperature: float | None = None
    effort: str = EFFORTS[0]
    thinking_patience_s: float = 0.0
    """In place of `patience_s`, if it is longer and the model thinks."""
    longest_wait_s: float = 1.0
    """For a busy server that asks to be tried again."""
    api: str = "openai"
    """Any other is spoken only by a teacher that is written for it."""
    gate: Gate = field(default_factory=Gate, compare=False, repr=False)

    @property
    def url(self) -> str:
        return (self.base_url or OPENAI_URL).rstrip("/")

    @property
    def is_openai(self) -> bool:
        return self.url == OPENAI_URL


SHORTEST_REAL_KEY = 8
