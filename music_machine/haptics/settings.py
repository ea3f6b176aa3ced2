"""The independent settings of guidance, and the presets made from them."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

Trigger = Literal["every_note", "wrong_notes", "unplayed_notes"]


class Haptics(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    timing: Literal["fixed", "free"] = "fixed"
    guide: tuple[Trigger, ...] = ()
    hold: Literal["sustained", "onset"] = "sustained"
    strength: float = Field(default=0.6, ge=0.1, le=1.0)
    tolerance_s: float = Field(default=0.2, ge=0.05, le=5.0)
    fingers: tuple[Annotated[int, Field(ge=0, le=5)], ...] = (0, 1, 2, 3, 4, 5)

    def describe(self) -> str:
        pace = "with the metronome" if self.timing == "fixed" else "the music waits for each note"
        if not self.guide or not self.fingers:
            return f"no guidance, {pace}"
        return f"{self.describe_pushes()}, {pace}"

    def describe_pushes(self) -> str:
        occasions = " and ".join(trigger.replace("_", " ") for trigger in dict.fromkeys(self.guide))
        action = "hold" if self.hold == "sustained" else "nudge"
        numbers = sorted(set(self.fingers))
        fingers = "the fingers" if len(numbers) == 6 else f"fingers {', '.join(map(str, numbers))}"
        return f"gloves {action} {fingers} on {occasions} at {self.strength:.0%} strength"


PRESETS = {
    "force": Haptics(guide=("every_note",), strength=1.0),
    "hint": Haptics(guide=("every_note",), hold="onset"),
    "fixed_adaptive": Haptics(guide=("wrong_notes", "unplayed_notes")),
    "free_adaptive": Haptics(guide=("wrong_notes",), timing="free"),
    "off": Haptics(),
}
