"""What a check found."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Finding:
    status: Literal["ok", "absent", "problem"]
    """Every part is optional, so `absent` is no fault."""
    text: str
    """Unless all is well, it ends with the fix."""
