"""Tones made into sound all at once, for a file. It is the sound that the stage makes of them."""

from collections.abc import Iterable

import numpy as np

from music_machine.audio.mixer import Mixer
from music_machine.audio.timbres.bank import Bank
from music_machine.audio.voices import Samples
from music_machine.instruments.tones import Tone

_BLOCK = 4096


def render_tones(tones: Iterable[Tone], rate: int, bank: Bank | None = None) -> Samples:
    """Mono, from second 0 until the last tone has died away."""
    mixer = Mixer(rate, bank)
    mixer.schedule_tones(0.0, tones)
    blocks = [mixer.render(_BLOCK)]
    while mixer.has_more("reference"):
        blocks.append(mixer.render(_BLOCK))
    return np.concatenate(blocks)
