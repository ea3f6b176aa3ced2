"""Names for notes that come with none, as from a MIDI file or a transposition: E-D#-E, but E-Eb-D."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from songs.score import Note, Score

_NEARBY_NOTES = 16
_NOTES_AHEAD = 6
_F_FLAT, _B_SHARP = -8, 12
_RAISED_FOURTH = 6


def spelled_out(score: Score) -> Score:
    """A note whose own spelling still fits its pitch keeps it."""
    if all(map(_is_spelled, score.notes)):
        return score
    notes, overall = list(score.notes), score.likely_fifths
    keys = [score.fifths_at(note.start_quarters) if score.keys else overall for note in notes]
    # Where each would lie in its key, on the line of fifths. Together they show where the harmony has gone.
    plain = [_nearest(note.pitch, fifths + 2.5) for note, fifths in zip(notes, keys, strict=True)]
    for index, note in enumerate(notes):
        if not _is_spelled(note):
            centre = fmean(plain[max(0, index - _NEARBY_NOTES) : index + _NEARBY_NOTES])
            following = notes[index + 1 : index + 1 + _NOTES_AHEAD]
            notes[index] = replace(note, spelling=_spelling(note, following, keys[index], centre))
    return replace(score, notes=tuple(notes))


def _is_spelled(note: Note) -> bool:
    return note.spelling is not None and (7 * note.spelling - note.pitch) % 12 == 0


def _nearest(pitch: int, centre: float) -> int:
    return 7 * pitch + 12 * round((centre - 7 * pitch) / 12)


def _spelling(note: Note, following: Sequence[Note], fifths: int, centre: float) -> int:
    if fifths - 1 <= (in_key := _nearest(note.pitch, fifths + 2)) <= fifths + 5:
        return in_key
    raised = _nearest(note.pitch, fifths + 8)
    steps = (other.pitch - note.pitch for other in following if other.start_quarters > note.start_quarters)
    step = next((step for step in steps if 0 < abs(step) <= 2), 0)
    # A note that leads to its neighbour by a semitone is named by the letter beside that neighbour's.
    pull = {1: 2.5, -1: -1.5}.get(step, 0.5)
    best = raised if raised - fifths == _RAISED_FOURTH else _nearest(note.pitch, centre + pull)
    return best if _F_FLAT <= best <= _B_SHARP or abs(fifths) > 3 else _nearest(note.pitch, 2)
