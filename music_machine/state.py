"""Everything that a command can change."""

from dataclasses import dataclass, field
from typing import Literal, get_args

from music_machine.haptics.settings import PRESETS, Haptics
from music_machine.practice.passage import Passage
from songs.score import Score, Segment

Channel = Literal["flute", "reference", "metronome", "speech"]
CHANNELS: tuple[Channel, ...] = get_args(Channel)
Activity = Literal["idle", "practice", "reference"]


@dataclass(frozen=True)
class Level:
    volume: float = 0.8
    muted: bool = False


@dataclass(frozen=True)
class MachineState:
    song: Score
    segment: Segment
    tempo_multiplier: float = 1.0
    mode: str = "off"
    presets: dict[str, Haptics] = field(default_factory=PRESETS.copy)
    overlay: bool = True
    score_hidden: bool = False
    levels: dict[Channel, Level] = field(default_factory=lambda: dict.fromkeys(CHANNELS, Level()))
    activity: Activity = "idle"
    strength_allowed: float = 1.0
    """Every preset's strength is multiplied by this."""

    @property
    def haptics(self) -> Haptics:
        preset = self.presets[self.mode]
        if self.strength_allowed == 1:
            return preset
        return preset.model_copy(update={"strength": round(preset.strength * self.strength_allowed, 3)})

    @property
    def beats_per_minute(self) -> float:
        bar = self.song.bar(self.segment.first_bar)
        return self.song.tempo_at(bar.start_quarters) * self.tempo_multiplier / float(bar.meter.beat_quarters)

    def passage(self) -> Passage:
        return Passage(self.song, self.segment, self.tempo_multiplier)
