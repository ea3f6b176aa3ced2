"""Brings a take from the pitch at which its instrument sounds to the pitch at which its music is written."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from music_machine.judging.hearing import Hearing
from music_machine.whole_take.recording import Recording
from songs.score import Score
from songs.winds import SIX_HOLE_FLUTE, Wind

ANY_PIPE = (0, 12)
_MOST_CENTS_FOR_A_PIANO, _MOST_CENTS_FOR_A_PIPE = 75, 150
_FEWEST_PITCHES, _PLAINLY_BETTER = 3, 1.3


def as_written(recording: Recording, score: Score, wind: Wind | None) -> Recording:
    """For a take in a MIDI file. `wind` is None for the piano, and where no instrument was named."""
    # The MIDI flute is played at the written pitch, so there an octave up is a slip.
    real_pipe = wind not in (None, SIX_HOLE_FLUTE) or recording.of_a_pipe
    octaves = (0, *(wind.sounds_above if wind else ANY_PIPE)) if real_pipe else (0,)
    pitches = [note.pitch for note in recording.notes]
    return lowered(recording, *sounding_shift(pitches, score, octaves, recording.hearing))


def sounding_shift(
    pitches: Iterable[int], score: Score, octaves: tuple[int, ...], hearing: Hearing | None
) -> tuple[int, int]:
    """The semitones by which they lie above the score: for the instrument's octave, and for its tuning.

    A recorder at 415 Hz is a semitone low, and sound alone cannot tell a piano that is 50 cents flat from
    one that is 50 cents sharp.
    """
    played, written = Counter(pitches), Counter(note.pitch for note in score.notes)

    def fitting(shift: tuple[int, int]) -> int:
        return sum(min(count, written[pitch - sum(shift)]) for pitch, count in played.items())

    in_tune = max(((octave, 0) for octave in octaves), key=fitting)
    if not hearing or hearing.tuning_cents is None or len(played) < _FEWEST_PITCHES:
        return in_tune
    most_cents = _MOST_CENTS_FOR_A_PIANO if hearing.piano else _MOST_CENTS_FOR_A_PIPE
    steps = [step for step in (-1, 1) if abs(hearing.tuning_cents + 100 * step) <= most_cents]
    off = max(((octave, step) for octave in octaves for step in steps), key=fitting, default=in_tune)
    return off if fitting(off) > max(_PLAINLY_BETTER * fitting(in_tune), played.total() / 2) else in_tune


def lowered(recording: Recording, octave: int, tuning: int) -> Recording:
    if not (by := octave + tuning) or any(not 0 <= note.pitch - by <= 127 for note in recording.notes):
        return recording
    notes = tuple(note._replace(pitch=note.pitch - by) for note in recording.notes)
    return replace(
        recording, notes=notes, hearing=recording.hearing and recording.hearing.lowered(octave, tuning)
    )
