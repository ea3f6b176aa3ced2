"""Tells the learner's notes from what is left of Fipple's own sound once its echo has been subtracted.

The networks hear soft notes as well as loud ones, so even a faint remnant would count as playing.
"""

from dataclasses import replace

import numpy as np

from music_machine.audio.echo_path import BLOCK, RATE, SILENT_POWER, EchoPath, Played, power
from music_machine.instruments.messages import NoteHeard
from music_machine.listening.spectra import Floats
from songs.pitch import frequency_hz

_KEPT = RATE
_LONGEST_ECHO = round(0.45 * RATE)
_LONGEST_LOOK, _SHORTEST_LOOK = round(0.1 * RATE), round(0.025 * RATE)
_REMNANT_OF_HEARD, _REMNANT_OF_PLAYED, _DOUBTFUL_SHARE = 0.1, 0.03, 0.5
_DISTORTION = 5e-4
"""Of the whole echo's power. A loudspeaker makes pitches as faint as this, which it was never given."""
_DOUBTED = 0.45
_COUPLING_FOLLOWS = 0.005
_HEARD, _LEFT, _PLAYED = range(3)


class OwnSound:
    """Subtracts Fipple's own sound from the microphone's, and doubts notes that may be its echo."""

    def __init__(self) -> None:
        self._paths: dict[int, EchoPath] = {}
        self._history = np.zeros((3, _KEPT), np.float32)
        self._samples = 0
        self._echo_power = self._played_power = 0.0

    def subtract(self, heard: Floats, outputs: list[Played]) -> Floats:
        """One `BLOCK`."""
        left, played = heard, np.zeros_like(heard)
        for number, output in enumerate(outputs):
            path = self._paths.get(number) or self._paths.setdefault(number, EchoPath())
            left, played = path.subtract(left, output), played + output.mix
        if power(played) > SILENT_POWER or left is not heard:
            self._echo_power += _COUPLING_FOLLOWS * (power(heard - left) - self._echo_power)
            self._played_power += _COUPLING_FOLLOWS * (power(played) - self._played_power)
        self._history = np.concatenate([self._history[:, BLOCK:], [heard, left, played]], axis=1)
        self._samples += BLOCK
        return left

    def weighed(self, note: NoteHeard) -> NoteHeard | None:
        """None if it is ours. One that may be ours is doubted, so that it counts only if it is expected."""
        start = min(
            _KEPT - _SHORTEST_LOOK, max(_LONGEST_ECHO, _KEPT - self._samples + round(note.at_s * RATE))
        )
        length = min(_LONGEST_LOOK, _KEPT - start)
        if power(self._history[_PLAYED, start - _LONGEST_ECHO :]) < SILENT_POWER:
            return note
        partials = frequency_hz(note.pitch + note.cents / 100) * np.arange(1, 4 if note.pitch < 57 else 2)
        waves = (
            np.exp(-2j * np.pi * np.outer(np.arange(length), partials) / RATE) * np.hanning(length)[:, None]
        )

        def strength(row: int, first: int) -> float:
            return float(np.square(abs(self._history[row, first : first + length] @ waves)).sum())

        heard, left = strength(_HEARD, start), strength(_LEFT, start)
        played = max(strength(_PLAYED, first) for first in range(start, start - _LONGEST_ECHO, -length // 2))
        echo = played * self._echo_power / (self._played_power + 1e-12)
        subtracted = np.subtract(*self._history[[_HEARD, _LEFT], start : start + length])
        whole_echo = power(subtracted) * length**2 / 8  # The strength of one partial with all its power.
        if left < max(_REMNANT_OF_HEARD * heard, _REMNANT_OF_PLAYED * echo, _DISTORTION * whole_echo):
            return None
        return replace(note, chance=min(note.chance, _DOUBTED)) if left < _DOUBTFUL_SHARE * echo else note
