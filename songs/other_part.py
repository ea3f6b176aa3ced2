"""What a partner plays while the learner has the tune."""

from collections import Counter
from dataclasses import replace
from fractions import Fraction

from songs.accompaniment.styles import wants_accompaniment
from songs.hands import LEFT
from songs.melody import melody_of
from songs.score import Bar, Note, Score, is_essential

_MAJOR_SCALE = (0, 2, 4, 5, 7, 9, 11)
# Degrees of the scale, the commonest first.
_CHORDS = (0, 4, 3, 5, 1, 2)
_LOWEST_BASS = 43


def other_part(written: Score, tune: Score, semitones: int = 0) -> tuple[Note, ...]:
    """The rest of the score, moved as the tune was. A tune alone gets a plain bass.

    There is none where the partner has a band's notes or chord names to play.
    """
    if tune.band:
        return ()
    taken = {(note.start_quarters, note.pitch) for note in melody_of(written).notes}
    rest = [n for n in written.notes if is_essential(n.marks) and (n.start_quarters, n.pitch) not in taken]
    if len(rest) < len(written.bars) / 2:
        return () if wants_accompaniment(tune) else _bass_for(tune)
    shift = (semitones + 6) % 12 - 6
    return tuple(replace(n, pitch=min(108, max(21, n.pitch + shift)), staff=LEFT, marks=()) for n in rest)


def _bass_for(tune: Score) -> tuple[Note, ...]:
    """Root and fifth by turns, on the strong beats, of the chord that holds most of the tune there."""
    counts = Counter(note.pitch % 12 for note in tune.notes)
    last = tune.notes[-1].pitch % 12
    key = max(range(12), key=lambda key: (sum(counts[(key + s) % 12] for s in _MAJOR_SCALE), key == last))
    triads = [[(key + _MAJOR_SCALE[(degree + n) % 7]) % 12 for n in (0, 2, 4)] for degree in _CHORDS]
    notes: list[Note] = []
    for bar in (bar for bar in tune.bars if bar.number):
        played = tune.notes_in(tune.segment(bar.number, bar.number))
        for start, end in _halves(bar):
            weights = Counter[int]()
            for note in played:
                overlap = min(end, note.end_quarters) - max(start, note.start_quarters)
                weights[note.pitch % 12] += max(0, round(24 * overlap)) * (
                    2 if note.start_quarters == start else 1
                )
            if not weights.total():
                continue
            triad = max(triads, key=lambda triad: sum(weights[pitch] for pitch in triad))
            root, step = _LOWEST_BASS + (triad[0] - _LOWEST_BASS) % 12, bar.meter.beat_quarters
            for beat in range(max(1, int((end - start) / step))):
                pitch = root + (triad[2] - triad[0]) % 12 if beat else root
                notes.append(Note(pitch, start + beat * step, min(step, end - start), staff=LEFT, id="bass"))
    return tuple(notes)


def _halves(bar: Bar) -> list[tuple[Fraction, Fraction]]:
    middle = bar.start_quarters + bar.length_quarters / 2
    if bar.length_quarters / bar.meter.beat_quarters % 2:
        return [(bar.start_quarters, bar.end_quarters)]
    return [(bar.start_quarters, middle), (middle, bar.end_quarters)]
