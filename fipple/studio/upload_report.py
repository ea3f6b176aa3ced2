"""How a person's latest upload stands. It is kept until a page has shown it to them."""

from dataclasses import dataclass
from typing import Literal

UploadKind = Literal["score", "replacement", "backing", "recording"]


@dataclass
class UploadReport:
    kind: UploadKind
    name: str
    working: bool = True
    result: object = None
    problem: str = ""
