"""A performance in notes that can be read: every one of them, with a meter, a tempo and a key."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise

import numpy as np

from music_machine.listening.bar_places import STEPS_IN_A_QUARTER
from music_machine.listening.likely_key import likely_key
from music_machine.listening.rhythm import Rhythm, rhythm_of
from music_machine.whole_take.recording import Struck
from songs.errors import BadInput
from songs.hands import LEFT, RIGHT, for_piano
from songs.score import MAX_NOTES, Key, Meter, Note, Score, Tempo, assemble, lay_bars

_SLOWEST, _FASTEST = 20, 300
_EIGHTH = Fraction(1, 2)
_LEAST_SHARE_OF_A_BEAT = 0.25


@dataclass(frozen=True)
class WrittenDown:
    score: Score
    minor: bool
    places: tuple[tuple[Fraction, float], ...]
    """Each place in the score at which notes begin, and the time at which they did."""


def written_down(notes: Sequence[Struck], piano: bool) -> WrittenDown | None:
    """None if there are no notes, or too many for a score."""
    if not 0 < len(notes) <= MAX_NOTES:
        return None
    try:
        return _written_down(rhythm_of(notes), piano)
    except BadInput:
        return None


def _written_down(rhythm: Rhythm, piano: bool) -> WrittenDown:
    meter = rhythm.meter
    silent = Fraction(int(rhythm.steps[0]), STEPS_IN_A_QUARTER) // _EIGHTH * _EIGHTH
    starts = [Fraction(int(step), STEPS_IN_A_QUARTER) - silent for step in rhythm.steps]
    times_s: dict[Fraction, float] = {}
    for start, chord in zip(starts, rhythm.chords, strict=True):
        times_s.setdefault(start, chord[0].onset_s)
    sounding = list(_as_they_sounded(rhythm, starts, times_s))
    tempo = Tempo(Fraction(0), min(_FASTEST, max(_SLOWEST, round(60 / rhythm.quarter_s))))
    score = assemble("", sounding, lay_bars([(meter.bar_quarters, meter)]), [tempo])
    hands = for_piano(score).notes if piano else score.notes
    notes = [
        replace(note, staff=0, id="")
        for hand in (RIGHT, LEFT)
        for note in _with_written_lengths([n for n in hands if n.staff == hand], meter, silent, piano)
    ]
    count = math.ceil((max(note.end_quarters for note in notes) + silent) / meter.bar_quarters)
    shapes = [(meter.bar_quarters - silent, meter), *[(meter.bar_quarters, meter)] * (count - 1)]
    score = assemble("", notes, lay_bars(shapes, pickup=silent > 0 and count > 1), [tempo])
    fifths, minor = likely_key(score.notes)
    return WrittenDown(replace(score, keys=(Key(Fraction(0), fifths),)), minor, tuple(times_s.items()))


def _as_they_sounded(
    rhythm: Rhythm, starts: list[Fraction], times_s: dict[Fraction, float]
) -> Iterator[Note]:
    """In their places, with their lengths as yet unrounded."""
    last_s = max(note.end_s for chord in rhythm.chords for note in chord) + 1
    quarters = np.array([*times_s, starts[-1] + (last_s - times_s[starts[-1]]) / rhythm.quarter_s], float)
    seconds = np.array([*times_s.values(), last_s])
    placed = {(start, n.pitch): n for start, chord in zip(starts, rhythm.chords, strict=True) for n in chord}
    for (start, pitch), note in placed.items():
        length = float(np.interp(note.end_s, seconds, quarters)) - start
        yield Note(pitch, start, Fraction(max(1, round(96 * length)), 96), velocity=note.velocity)


def _with_written_lengths(hand: list[Note], meter: Meter, silent: Fraction, piano: bool) -> Iterator[Note]:
    """A chord lasts until the hand's next, or to the end of the beat in which it was let go. One note at a
    time may be held over others. `silent` is the part of the first bar that a pickup leaves out."""
    chords: dict[Fraction, list[Note]] = {}
    for note in hand:
        chords.setdefault(note.start_quarters, []).append(note)
    starts, beat = list(chords), meter.beat_quarters

    def end_of_beat(start: Fraction, let_go: Fraction) -> Fraction:
        beats = max(
            (start + silent) // beat + 1, math.ceil((let_go + silent) / beat - _LEAST_SHARE_OF_A_BEAT)
        )
        return beats * beat - silent

    held_until = Fraction(0)
    for start, following in pairwise([*starts, None]):
        assert start is not None
        longest = max(chords[start], key=lambda note: note.end_quarters)
        end = end_of_beat(start, longest.end_quarters)
        is_held = False
        if following is not None:
            over = starts[bisect_right(starts, start) : bisect_left(starts, end)]
            is_clear = longest.length_quarters >= 2 * (following - start) and end - start >= 2 * beat
            is_held = piano and is_clear and held_until <= start and (start + silent) % beat == 0
            is_held = is_held and all(note.pitch != longest.pitch for at in over for note in chords[at])
        if is_held:
            held_until = end
            yield replace(longest, length_quarters=end - start)
        # A rest of less than a beat, or less than the note itself lasted, is the way that it was played.
        if following is not None and (
            following - end < beat or following - start < 2 * longest.length_quarters <= 4 * beat
        ):
            end = following
        yield from (
            replace(n, length_quarters=end - start) for n in chords[start] if not (is_held and n is longest)
        )
