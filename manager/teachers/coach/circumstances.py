"""Who is before the coach, and what they have at hand."""

from collections import Counter
from dataclasses import dataclass, field

from manager.context.news import Surroundings


@dataclass
class Circumstances:
    has_gloves: bool = True
    surroundings: Surroundings = field(default_factory=Surroundings)
    sensor_flute: bool = False
    child: bool = False
    declined_gloves: bool = False
    """Then the coach uses them only when it is asked to."""
    refused_modes: set[str] = field(default_factory=set)
    """Likewise."""
    instructions: str = ""
    """A human teacher's."""
    times_said: Counter[str] = field(default_factory=Counter)

    @property
    def in_a_browser(self) -> bool:
        return self.surroundings.screen == "studio"

    @property
    def on_computer_keys(self) -> bool:
        return self.surroundings.played_on == "keys" and not self.sensor_flute
