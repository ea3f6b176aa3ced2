"""Functions that a Python program adds to the teacher's."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class OwnFunction:
    schema: dict[str, Any]
    """Its name, description and parameters, as a model gets them."""
    run: Callable[[dict[str, Any]], str]
    """It raises `BadInput` to refuse."""

    @property
    def name(self) -> str:
        return str(self.schema["name"])
