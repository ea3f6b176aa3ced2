"""MIDI bytes from a keyboard or a wind controller, as playing."""

from collections.abc import Sequence

from music_machine.instruments.messages import Breath, NoteOff, NoteOn, Pedal, Playing

_NOTE_OFF, _NOTE_ON, _CONTROLLER = 0x80, 0x90, 0xB0
_BREATH_CONTROLLERS = (2, 11)
PEDAL_CONTROLLERS = range(64, 70)
_RESET_CONTROLLERS = 121
_SILENCING_CONTROLLERS = (120, *range(123, 128))


class MidiDecoder:
    """Turns one instrument's MIDI messages into playing."""

    def __init__(self) -> None:
        self._held: set[int] = set()
        self._pedals: set[int] = set()
        self._breath_source: int | None = None

    def decode(self, message: Sequence[int], at_s: float) -> Sequence[Playing | Pedal]:
        kind, first, second = [*message, 0, 0, 0][:3]
        kind &= 0xF0
        if kind == _NOTE_ON and second:
            self._held.add(first)
            return [NoteOn(at_s, first, second / 127)]
        if kind in (_NOTE_ON, _NOTE_OFF) and first in self._held:
            self._held.remove(first)
            return [NoteOff(at_s, first)]
        if kind == _CONTROLLER and first in _SILENCING_CONTROLLERS:
            return self.release_all(at_s)
        if kind == _CONTROLLER and first == _RESET_CONTROLLERS:
            return self._lift_pedals()
        if kind == _CONTROLLER and first in _BREATH_CONTROLLERS:
            return self._breath(first, second, at_s)
        if kind == _CONTROLLER and first in PEDAL_CONTROLLERS and (second >= 64) != (first in self._pedals):
            self._pedals ^= {first}
            return [Pedal(first, down=second >= 64)]
        return []

    def release_all(self, at_s: float) -> list[Playing | Pedal]:
        held, self._held = self._held, set()
        return [*(NoteOff(at_s, pitch) for pitch in sorted(held)), *self._lift_pedals()]

    def _lift_pedals(self) -> list[Pedal]:
        pedals, self._pedals = self._pedals, set()
        return [Pedal(number, down=False) for number in sorted(pedals)]

    def _breath(self, controller: int, value: int, at_s: float) -> list[Playing]:
        """Wind controllers often send both controllers; the breath controller proper wins."""
        self._breath_source = min(controller, self._breath_source or controller)
        return [Breath(at_s, value / 127)] if controller == self._breath_source else []
