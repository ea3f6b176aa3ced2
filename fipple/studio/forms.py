"""What every form that a page sends has in common."""

from typing import Any

from pydantic import BaseModel, ConfigDict


class Form(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, str_max_length=2000)

    def changes(self) -> dict[str, Any]:
        """A page sends only the fields that its user changed, so an old one undoes nobody's work."""
        return self.model_dump(exclude_none=True)
