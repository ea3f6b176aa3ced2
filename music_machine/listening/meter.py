"""What the level meter and the tuner show."""

from dataclasses import dataclass

from music_machine.state import MachineState

READ_EVERY_S = 0.08
_WIND_KNOWN_AFTER_S, _PIANO_KNOWN_AFTER_S = 0.08, 0.15


@dataclass(frozen=True)
class MeterReading:
    decibels: float = -100.0
    """Below full scale, with Fipple's own sound taken out."""
    clipped: bool = False
    exact_pitch: float | None = None
    """As it sounds, in semitones."""
    at_s: float = 0.0
    """How far the listener has got."""


def known_after_s(state: MachineState) -> float:
    """How long after its onset a heard note arrives."""
    return _WIND_KNOWN_AFTER_S if state.wind else _PIANO_KNOWN_AFTER_S
