"""What the learner meant in one turn."""

from dataclasses import dataclass, field

from manager.teachers.coach.hearing.exercises import Exercise
from manager.teachers.coach.hearing.values import Mention
from music_machine.judging.passage import Hands
from music_machine.state import Instrument, MachineState, Partner
from songs.errors import BadInput
from songs.finding import Wanted

WORTH_ASKING = 0.2
VALUE_OF = {
    "set_bars": "bars",
    "set_tempo": "tempo_multiplier",
    "set_mode": "mode",
    "set_instrument": "instrument",
    "set_hands": "hands",
    "set_partner": "partner",
    "named_song": "title",
}


@dataclass
class Understanding:
    """What the learner meant in one turn. The values of a question say only what it is about."""

    wishes: list[str] = field(default_factory=list)
    """The intents, whatever their kind."""
    kind: str = "request"
    words: str = ""
    text: str = ""
    """The words in one spelling."""
    guess: "Understanding | None" = None
    """The likeliest reading, where none is sure."""
    also_told: list[str] = field(default_factory=list)
    """What they tell of the learner in passing, as the intents that would tell only that."""
    topic: str | None = None
    refused_mode: str | None = None
    denied: str | None = None
    """The intent that they do not want."""
    title: str | None = None
    wanted: Wanted | None = None
    """The kind of song, where they named none."""
    bars: tuple[int, int] | None = None
    no_such_bars: str = ""
    """Why the bars that were named cannot be found."""
    tempo_multiplier: float | None = None
    tempo_is_a_guess: bool = False
    """Its number had no unit."""
    mode: str | None = None
    pitch: int | None = None
    instrument: Instrument | None = None
    hands: Hands | None = None
    keys: int | None = None
    acoustic: bool | None = None
    partner: Partner | None = None
    exercise: Exercise | None = None

    @property
    def has_value(self) -> bool:
        return self.kind == "request" and any(getattr(self, name) is not None for name in VALUE_OF.values())


def take_values(found: Understanding, mentions: list[Mention], state: MachineState) -> None:
    whole = state.song.whole
    for mention in mentions:
        name, value = mention.name, mention.value
        if isinstance(value, BadInput):
            found.no_such_bars = str(value)
        elif name == "bars" and mention.excepted and (value[0] <= 1) != (value[1] >= whole.last_bar):
            found.bars = (value[1] + 1, whole.last_bar) if value[0] <= 1 else (whole.first_bar, value[0] - 1)
        elif name == "bars" and mention.excepted:
            found.wishes[:] = ["bars_with_a_gap"]
        elif name == "hands" and mention.excepted and value != "both":
            found.hands = "left" if value == "right" else "right"
        elif mention.ruled_out:
            continue
        elif name == "instrument":
            found.instrument, found.acoustic = value
        elif name == "keys":
            found.instrument, found.keys = "piano", value
        elif name != "hands" or not found.hands:
            setattr(found, name, round(value, 3) if name == "tempo_multiplier" else value)
    if (found.instrument, found.keys) == (state.instrument, None) and found.acoustic in (
        None,
        state.acoustic,
    ):
        found.instrument = found.acoustic = None
