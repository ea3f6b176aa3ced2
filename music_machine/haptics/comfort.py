"""What the gloves may do to one wearer. It binds every preset."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field


class Comfort(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    strength: float = Field(default=1.0, ge=0, le=1)
    """Every preset's strength is multiplied by this."""
    spared: tuple[Annotated[int, Field(ge=0, le=5)], ...] = ()
    """The fingers that are never moved."""
    paused: bool = False
    """Nothing is moved until the wearer says that the gloves are comfortable."""
