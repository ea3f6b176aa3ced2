"""A note as it is to sound: what the mixer, a browser and a sound file are all given."""

from dataclasses import dataclass

Timbre = int
"""A General MIDI program, from 0 to 127, or `DRUMS`."""

PIANO, FLUTE, RECORDER = 0, 73, 74
DRUMS = 128
"""The General MIDI kit, in which the pitch chooses the drum."""


@dataclass(frozen=True)
class Tone:
    onset_s: float
    length_s: float
    """Until the key and the pedal are both up, or the breath stops. The release rings on after that."""
    pitch: int
    velocity: int = 80
    """As in MIDI, from 1 to 127. 36 is pp, and 112 is ff, some 20 dB louder."""
    timbre: Timbre = PIANO
    slurred: bool = False
    """A wind instrument comes to it from the note before, without the tongue."""
    final_velocity: int | None = None
    """What a wind instrument swells or fades to by the note's end."""

    @property
    def end_s(self) -> float:
        return self.onset_s + self.length_s


def timbre_of(instrument: str) -> Timbre:
    """Every wind instrument that is not a flute is blown through a fipple, as a recorder is."""
    if instrument == "piano":
        return PIANO
    return FLUTE if instrument.endswith("flute") else RECORDER
