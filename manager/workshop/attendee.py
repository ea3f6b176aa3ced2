"""Who a workshop is for."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from learner.notebook import presets_of
from manager.functions.recordings import Recordings
from music_machine.haptics.comfort import Comfort
from music_machine.state import MachineState

if TYPE_CHECKING:
    from learner.store.learner import Learner


@dataclass(frozen=True)
class Attendee:
    """A learner or a guest, with what is kept of them."""

    name: str
    stored: "Learner | None" = None
    remembered: bool = True
    """Otherwise, as in a show, only their comfort is read and kept."""
    recordings: Recordings | None = None
    plans: Path | None = None
    has_gloves: bool = True
    has_worn_gloves: bool = False
    """For somebody who is not stored, and has found them comfortable before."""

    @property
    def is_accustomed(self) -> bool:
        return self.stored.comfort().accustomed if self.stored else self.has_worn_gloves

    @property
    def on_record(self) -> "Learner | None":
        return self.stored if self.remembered else None

    def suited(self, state: MachineState) -> MachineState:
        """With their own presets and their comfort, and nobody else's."""
        if self.on_record:
            state = replace(state, presets=presets_of(self.on_record))
        return replace(state, paused=False).with_comfort(self.stored.comfort() if self.stored else Comfort())
