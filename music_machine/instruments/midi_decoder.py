"""MIDI bytes from a keyboard or a wind controller, as playing."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from music_machine.instruments.messages import Breath, NoteOff, NoteOn, Pedal, Playing
from music_machine.instruments.slurs import SETTLES_S, Slurs
from songs.formats.midi_file import CONTROLLER, DRUM_CHANNEL, NOTE_OFF, NOTE_ON, PITCH_BEND

BREATH_CONTROLLERS = (2, 11)
PEDAL_CONTROLLERS = range(64, 70)
SAME_STROKE_S = 0.03
"""A layered voice sends each key once for each of its channels, within this time."""
SOUNDS_FROM, _SILENT_UP_TO = 4, 2
_RESET_CONTROLLERS = 121
_SILENCING_CONTROLLERS = (120, *range(123, 128))
_DRUMS_ACCOMPANY_FOR_S = 120


@dataclass
class _Channel:
    keys: dict[int, int] = field(default_factory=dict)
    """The velocity of each key that is down."""
    pitches: dict[int, int] = field(default_factory=dict)
    """What those keys sound."""
    slurs: Slurs = field(default_factory=Slurs)
    breath_source: int | None = None
    blown: bool = False
    """Its breath controller is in use. Some keyboards set it to 0 once, and never again."""
    out_of_breath: bool = False


class MidiDecoder:
    """Turns one instrument's MIDI messages into playing, live or from a file.

    For a `wind` instrument, a note sounds only while there is breath, and pitch bend can slur to another.
    """

    def __init__(self, wind: bool = True, blown_channels: Iterable[int] = ()) -> None:
        self.wind = wind
        self._channels = defaultdict(_Channel, {number: _Channel(blown=True) for number in blown_channels})
        self._sounding: dict[int, tuple[float, set[tuple[int, int]]]] = {}
        """By pitch: its onset, and the channels and keys that hold it."""
        self._pedals: set[int] = set()
        self._bends = False
        self._not_drums_s = -math.inf

    @property
    def deadline_s(self) -> float:
        """When `advance` may have a slur to report."""
        return min((channel.slurs.deadline_s for channel in [*self._channels.values()]), default=math.inf)

    @property
    def known_after_s(self) -> float:
        """How far in the past a note may be stamped."""
        return SETTLES_S if self._bends and self.wind else 0.0

    def advance(self, now_s: float) -> list[Playing]:
        played: list[Playing] = []
        for number, channel in self._channels.items() if self._bends else ():
            while channel.slurs.deadline_s <= now_s:
                at_s = channel.slurs.settle(channel.blown)
                if at_s is not None and self.wind and len(channel.keys) == len(channel.pitches) == 1:
                    (key,) = channel.keys
                    played += self._silence(number, key, at_s) + self._sound(number, key, at_s)
        return played

    def decode(self, message: Sequence[int], at_s: float) -> Sequence[Playing | Pedal]:
        status, first, second = [*message, 0, 0, 0][:3]
        kind, number = status & 0xF0, status & 0x0F
        slurred = self.advance(at_s)
        if kind == NOTE_ON and second:
            return [*slurred, *self._press(number, first, second, at_s)]
        if kind in (NOTE_ON, NOTE_OFF):
            self._channels[number].keys.pop(first, None)
            return [*slurred, *self._silence(number, first, at_s)]
        if kind == CONTROLLER:
            return [*slurred, *self._control(number, first, second, at_s)]
        if kind == PITCH_BEND and self.wind:
            self._bends = True
            self._channels[number].slurs.bend(second << 7 | first, at_s)
        return slurred

    def release_all(self, at_s: float) -> list[Playing | Pedal]:
        sounding, self._sounding = self._sounding, {}
        for channel in self._channels.values():
            channel.keys.clear()
            channel.pitches.clear()
        return [*(NoteOff(at_s, pitch) for pitch in sorted(sounding)), *self._lift_pedals()]

    def _press(self, number: int, key: int, velocity: int, at_s: float) -> list[Playing]:
        """The drum channel has a keyboard's rhythm or its pads, unless it is the only one in use."""
        if number != DRUM_CHANNEL:
            self._not_drums_s = at_s
        elif at_s - self._not_drums_s < _DRUMS_ACCOMPANY_FOR_S:
            return []
        channel = self._channels[number]
        channel.keys[key] = velocity
        channel.slurs.note_began(at_s)
        if self.wind and channel.blown and channel.out_of_breath:
            return []
        slurred = channel.pitches.get(key, key) != key
        return (self._silence(number, key, at_s) if slurred else []) + self._sound(number, key, at_s)

    def _sound(self, number: int, key: int, at_s: float) -> list[Playing]:
        channel = self._channels[number]
        pitch = min(127, max(0, key + channel.slurs.semitones)) if self.wind else key
        channel.pitches[key], before = pitch, self._sounding.get(pitch)
        if before and at_s - before[0] <= SAME_STROKE_S:
            before[1].add((number, key))
            return []
        self._sounding[pitch] = at_s, {(number, key)}
        begun = NoteOn(at_s, pitch, channel.keys[key] / 127)
        return [NoteOff(at_s, pitch), begun] if before else [begun]

    def _silence(self, number: int, key: int, at_s: float) -> list[Playing]:
        pitch = self._channels[number].pitches.pop(key, None)
        if pitch is None or pitch not in self._sounding:
            return []
        onset_s, holders = self._sounding[pitch]
        holders.discard((number, key))
        if holders:
            return []
        del self._sounding[pitch]
        return [NoteOff(max(at_s, onset_s), pitch)]

    def _control(self, number: int, controller: int, value: int, at_s: float) -> Sequence[Playing | Pedal]:
        channel = self._channels[number]
        if controller in _SILENCING_CONTROLLERS:
            return self.release_all(at_s)
        if controller == _RESET_CONTROLLERS:
            channel.slurs.centre(at_s)
            channel.out_of_breath = False
            return self._lift_pedals()
        if controller in BREATH_CONTROLLERS:
            return self._breath(number, controller, value, at_s)
        if controller in PEDAL_CONTROLLERS and (value >= 64) != (controller in self._pedals):
            self._pedals ^= {controller}
            return [Pedal(controller, down=value >= 64)]
        channel.slurs.control(controller, value)
        return []

    def _lift_pedals(self) -> list[Pedal]:
        pedals, self._pedals = self._pedals, set()
        return [Pedal(number, down=False) for number in sorted(pedals)]

    def _breath(self, number: int, controller: int, value: int, at_s: float) -> list[Playing]:
        """Wind controllers often send both controllers; the breath controller proper wins once it moves."""
        channel = self._channels[number]
        if value >= SOUNDS_FROM:
            channel.breath_source = min(controller, channel.breath_source or controller)
        if controller != (channel.breath_source or controller):
            return []
        played: list[Playing] = [Breath(at_s, value / 127)]
        if value >= SOUNDS_FROM:
            channel.blown, channel.out_of_breath = True, False
            for key in [key for key in channel.keys if key not in channel.pitches]:
                played += self._sound(number, key, at_s)
        elif value <= _SILENT_UP_TO:
            channel.out_of_breath = True
            for key in [*channel.pitches] if self.wind and channel.blown else ():
                played += self._silence(number, key, at_s)
        return played
