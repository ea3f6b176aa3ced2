"""What every form that a page sends has in common."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel, ConfigDict, Field


class Refusal(Exception):
    """One that the page can act on, by its `facts`."""

    def __init__(self, status: int, text: str, **facts: object) -> None:
        super().__init__(text)
        self.status = status
        self.facts = facts


class Form(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, str_max_length=2000)


class Edit(Form):
    """A page sends only the fields that its user changed, so an old one undoes nobody's work."""

    was: dict[str, str | float | bool] = Field(default_factory=dict)
    """What it showed in those fields."""

    def changes_to(self, present: Mapping[str, Any]) -> dict[str, Any]:
        """Refused where they would replace something that the user has not seen."""
        changes = self.model_dump(exclude_none=True, exclude={"was"})
        unseen = {
            name: present[name]
            for name, value in changes.items()
            if name in self.was and present[name] not in (self.was[name], value)
        }
        if unseen:
            raise Refusal(409, "That was changed while you were editing it. Reload the page.", now=unseen)
        return changes
