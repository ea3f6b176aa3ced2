"""Everything that a command can change."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Literal, get_args

from music_machine.haptics.comfort import Comfort
from music_machine.haptics.settings import PRESETS, Haptics
from music_machine.instruments.keyboard_flute import number_key_for
from music_machine.instruments.tones import Tone
from music_machine.judging.passage import ALL_KEYS, Hands, Passage
from music_machine.performing.performance import band_of, chords_of, partner_of
from music_machine.performing.timing import with_rubato
from songs.accompaniment.styles import Style, style_for, wants_accompaniment
from songs.arrange import arrange_for_flute
from songs.caching import Caching
from songs.hands import for_piano
from songs.score import WHOLE_BARS, Note, Score, Segment, Trim
from songs.winds import SIX_HOLE_FLUTE, WINDS, Wind

Channel = Literal["flute", "reference", "metronome", "speech"]
CHANNELS: tuple[Channel, ...] = get_args(Channel)
Activity = Literal["idle", "practice", "reference"]
INSTRUMENTS = (*WINDS, "piano")
if TYPE_CHECKING:
    Instrument = str
else:
    # Schemas and stored formats are checked against the names in winds.toml.
    Instrument = Literal[INSTRUMENTS]
Partner = Literal["off", "duet", "robot", "orchestra"]
Accompaniment = Literal["auto", "off", Style]
KEYBOARDS = {
    25: (48, 72),
    32: (53, 84),
    37: (48, 84),
    49: (36, 84),
    61: (36, 96),
    76: (28, 103),
    88: (21, 108),
}
"""The lowest and highest note of each usual size."""
FULL_KEYBOARD = KEYBOARDS[88]


def arranged_for(instrument: Instrument, song: Score) -> Score:
    return for_piano(song) if instrument == "piano" else arrange_for_flute(song, WINDS[instrument]).score


def label_of(instrument: Instrument) -> str:
    return WINDS[instrument].label if instrument in WINDS else instrument


def is_always_acoustic(instrument: Instrument) -> bool:
    return instrument not in ("flute", "piano")


@dataclass(frozen=True)
class Level:
    volume: float = 0.8
    muted: bool = False


@dataclass(frozen=True)
class MachineState(Caching):
    """The machine's settings at one moment. A command makes a new one."""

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
    instrument: Instrument = "flute"
    hands: Hands = "both"
    keyboard: tuple[int, int] = FULL_KEYBOARD
    acoustic: bool = False
    """The microphone hears the instrument."""
    calibrated: bool = False
    """The microphone's delay has been measured."""
    partner: Partner = "off"
    other_part: tuple[Note, ...] = ()
    """What the partner plays, where the song itself has only the learner's notes."""
    backing: str = ""
    """The orchestra's file."""
    routine: str = ""
    """The name of the one that the machine is leading."""
    spared: tuple[int, ...] = ()
    """The fingers that no preset moves."""
    paused: bool = False
    """No preset guides until the learner says that the gloves are comfortable."""
    trim: Trim = WHOLE_BARS
    reference_guides: bool = False
    """The latest reference is a demonstration that moves the fingers."""
    voice_speed: float = 1.0
    """Of the teacher's speech."""
    accompaniment: Accompaniment = "auto"
    rubato: bool = True
    """The reference takes time for ritardandos and fermatas. It took none in a journal that lacks this."""

    @property
    def where(self) -> str:
        """The selected bars, as people call them."""
        return self.song.bar_names.span(self.segment)

    @property
    def selection(self) -> str:
        first_note, last_note = self.trim
        bars, names = self.segment, self.song.bar_names
        words = names.span(bars, goes_on=self.trim != WHOLE_BARS)
        if first_note:
            words += f" from note {first_note}" + (
                f" of {names.bar(bars.first_bar)}" if len(bars) > 1 else ""
            )
        if last_note:
            words += f" to note {last_note}" + (f" of {names.bar(bars.last_bar)}" if len(bars) > 1 else "")
        return words

    @property
    def is_being_felt(self) -> bool:
        """The gloves are moving the fingers, with no take."""
        return self.activity == "reference" and self.reference_guides

    @property
    def wind(self) -> Wind | None:
        return WINDS.get(self.instrument)

    def fingering_of(self, pitch: int) -> str:
        """On a wind instrument. The flute's has the number key too, unless a real one is heard."""
        holes = (self.wind or SIX_HOLE_FLUTE).describe_fingering(pitch)
        key = "" if self.acoustic else number_key_for(pitch).replace("↑", "Shift+")
        return f"{holes} (key {key})" if key else holes

    @property
    def comfort(self) -> Comfort:
        return Comfort(strength=self.strength_allowed, spared=self.spared)

    def with_comfort(self, comfort: Comfort) -> "MachineState":
        return replace(self, strength_allowed=comfort.strength, spared=comfort.spared)

    @property
    def can_wear_gloves(self) -> bool:
        return self.wind is not None and self.wind.suits_gloves

    @property
    def guides(self) -> bool:
        """Whether the gloves would move in a take."""
        return bool(self.haptics.guide and self.haptics.fingers)

    @property
    def haptics(self) -> Haptics:
        """The preset, as far as the instrument and the wearer's comfort allow it."""
        preset = self.presets[self.mode]
        if self.partner != "off":
            return preset.model_copy(update={"guide": (), "timing": "free"})
        if not self.can_wear_gloves:
            return preset.model_copy(update={"guide": ()})
        if self.strength_allowed == 1 and not (self.spared or self.paused):
            return preset
        return preset.model_copy(
            update={
                "guide": () if self.paused else preset.guide,
                "strength": round(preset.strength * self.strength_allowed, 3),
                "fingers": tuple(finger for finger in preset.fingers if finger not in self.spared),
            }
        )

    @property
    def beats_per_minute(self) -> float:
        bar = self.song.bar(self.segment.first_bar)
        return self.song.tempo_at(bar.start_quarters) * self.tempo_multiplier / float(bar.meter.beat_quarters)

    @cached_property
    def style(self) -> Style | None:
        """In which the chord names are played, if the song has use for them."""
        if not wants_accompaniment(self.song):
            return None
        return style_for(self.song) if self.accompaniment in ("auto", "off") else self.accompaniment

    @property
    def has_band(self) -> bool:
        return bool(self.song.band) or self.style is not None

    def passage(self) -> Passage:
        return Passage(*self._passage_terms)

    def has_the_passage_of(self, other: "MachineState") -> bool:
        return self._passage_terms == other._passage_terms

    @property
    def _passage_terms(self) -> tuple[Score, Segment, float, Hands, range, tuple[Note, ...], Trim]:
        keys = range(self.keyboard[0], self.keyboard[1] + 1) if self.instrument == "piano" else ALL_KEYS
        return (
            self.song,
            self.segment,
            self.tempo_multiplier,
            self.hands,
            keys,
            self._partners_notes,
            self.trim,
        )

    def performed_passage(self) -> Passage:
        """For the reference. A take never has it, as the metronome and the judge keep strict time."""
        return replace(self, song=with_rubato(self.song) if self.rubato else self.song).passage()

    def band_in(self, passage: Passage, listening: bool = False) -> list[Tone]:
        """What sounds beside the song's own notes, in a take or else in the reference."""
        if self._partners_notes:
            return partner_of(passage, self.other_part) if listening else []
        is_the_partner = self.partner in ("duet", "robot")
        if self.partner == "orchestra" or (self.accompaniment == "off" and not is_the_partner):
            return []
        unasked = self.accompaniment == "auto" and not is_the_partner
        # Through a microphone, a band can be taken for the player or drown them.
        if unasked and self.acoustic and not listening:
            return []
        if self.song.band:
            return band_of(passage)
        if (style := self.style) is None or (unasked and listening):
            return []
        return chords_of(passage, style)

    @property
    def _partners_notes(self) -> tuple[Note, ...]:
        """A style that is asked for takes their place."""
        return () if self.other_part and self.style == self.accompaniment else self.other_part
