"""The samples in use. Each is made when it is first asked for, on a thread of its own."""

from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache, lru_cache
from pathlib import Path

from music_machine.audio.timbres.model import modelled
from music_machine.audio.timbres.sample import Sample
from music_machine.audio.timbres.shapes import shape_of
from music_machine.audio.timbres.soundfont import SoundFont
from music_machine.instruments.tones import DRUMS, PIANO, Timbre, Tone

Coming = Future[Sample | None]

_SEMITONES_APART = 3
_MOST_KEPT = 200
_DRUM_RELEASE_S = 0.03


class Bank:
    """Takes a note from the SoundFont, if there is one and it has that note, and otherwise from the model."""

    def __init__(self, font: SoundFont | None = None) -> None:
        self._font = font
        self._maker = ThreadPoolExecutor(1, "samples")
        self._kept = lru_cache(_MOST_KEPT)(self._order)

    def sample(self, timbre: Timbre, pitch: int) -> Coming:
        """It is None for a key of the kit that has no drum."""
        return self._kept(timbre, sampled_pitch(timbre, pitch))

    def prepare(self, timbre: Timbre) -> None:
        """For someone who is about to play it."""
        for pitch in range_of(timbre):
            self.sample(timbre, pitch)

    def _order(self, timbre: Timbre, pitch: int) -> Coming:
        return self._maker.submit(self._make, timbre, pitch)

    def _make(self, timbre: Timbre, pitch: int) -> Sample | None:
        return (self._font and self._font.sample(timbre, pitch)) or modelled(timbre, pitch)


@cache
def bank_of(soundfont: Path | None) -> Bank:
    return Bank(SoundFont(soundfont) if soundfont else None)


def sampled_pitch(timbre: Timbre, pitch: int) -> int:
    """That of the sample from which the note is played, at most a semitone away."""
    if timbre == DRUMS:
        return pitch
    return _SEMITONES_APART * round(min(127, max(0, pitch)) / _SEMITONES_APART)


def range_of(timbre: Timbre) -> list[int]:
    """The sampled pitches of a learner's instrument, the likeliest first."""
    lowest, highest = (21, 108) if timbre == PIANO else (60, 96)
    return sorted(range(lowest, highest + 1, _SEMITONES_APART), key=lambda pitch: abs(pitch - 66))


@cache
def release_s(timbre: Timbre, pitch: int) -> float:
    shape = shape_of(timbre, pitch)
    return shape.release_s if shape and timbre != DRUMS else _DRUM_RELEASE_S


def held_s(tone: Tone) -> float:
    """A drum rings out, however soon its key is let go."""
    return _ring_s(tone.pitch) if tone.timbre == DRUMS else tone.length_s


@cache
def _ring_s(drum: int) -> float:
    shape = shape_of(DRUMS, drum)
    return shape.length_s if shape else 1.0
