"""What the gloves may do to one wearer. It binds every preset."""

from collections.abc import Iterable
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

HANDS = {"left": (0, 1, 2), "right": (3, 4, 5)}
FINGER_NAMES = tuple(f"{hand} {name}" for hand in HANDS for name in ("index", "middle", "ring"))
GENTLER = 0.7


class Comfort(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    strength: float = Field(default=1.0, ge=0, le=1)
    """Every preset's strength is multiplied by this."""
    spared: tuple[Annotated[int, Field(ge=0, le=5)], ...] = ()
    """The fingers that are never moved."""
    accustomed: bool = False
    """They have been guided by real gloves, and said that those were comfortable."""

    def following(self, before: "Comfort", after: "Comfort") -> "Comfort":
        """With a change that was made from another starting point. What it did not touch stays."""
        strength = self.strength
        if after.strength < before.strength:
            strength = min(strength, after.strength)
        elif after.strength > before.strength:
            strength = after.strength
        added, lifted = {*after.spared} - {*before.spared}, {*before.spared} - {*after.spared}
        spared = tuple(sorted(({*self.spared} | added) - lifted))
        return Comfort(strength=strength, spared=spared, accustomed=self.accustomed or after.accustomed)


def fingers_in_words(fingers: Iterable[int]) -> str:
    """Such as "left hand and right index finger"."""
    chosen, parts = set(fingers), []
    for hand, own in HANDS.items():
        if chosen.issuperset(own):
            parts.append(f"{hand} hand")
        else:
            parts += [f"{FINGER_NAMES[finger]} finger" for finger in own if finger in chosen]
    return " and ".join(parts)
