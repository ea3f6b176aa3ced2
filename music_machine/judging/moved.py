"""Notes that are wrong only as their whole passage is: in another octave, or in another key."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby

from music_machine.judging.review import Verdict
from songs.hands import LEFT, RIGHT

_FEWEST_IN_A_TAKE, _FEWEST_IN_A_PASSAGE, _MOST_OF_IT = 3, 4, 0.8


def with_moves_marked(notes: Sequence[Verdict], pipe: bool) -> list[Verdict]:
    """On a pipe, the octave above is a slip of the breath in each note, unless the whole take lies there."""
    answers = _answers(notes)
    moved: set[Verdict] = set()
    for shift, count in Counter(note.shift for note in answers).most_common(1):
        if shift and count >= max(_FEWEST_IN_A_TAKE, _MOST_OF_IT * len(answers)):
            moved.update(note for note in answers if note.shift == shift)
    for hand in (RIGHT, LEFT):
        in_its_key = (note for note in answers if note.hand == hand and not note.shift % 12)
        for shift, alike in groupby(in_its_key, lambda note: note.shift):
            if shift and not (pipe and shift == 12) and len(run := list(alike)) >= _FEWEST_IN_A_PASSAGE:
                moved.update(run)
    return [replace(note, moved=True) if note in moved else note for note in notes] if moved else [*notes]


def semitones_moved(notes: Iterable[Verdict]) -> int:
    """By which nearly all of the take lay above what is written."""
    answers = _answers(notes)
    for shift, count in Counter(note.shift for note in answers if note.moved).most_common(1):
        if shift % 12 or count >= _MOST_OF_IT * len(answers):
            return shift
    return 0


def in_place(notes: Sequence[Verdict]) -> list[Verdict]:
    """Without the passages that lay in another octave than the rest of the take."""
    semitones = semitones_moved(notes)
    return [note for note in notes if not note.moved or note.shift == semitones]


def _answers(notes: Iterable[Verdict]) -> list[Verdict]:
    return [note for note in notes if note.played is not None and note.written is not None]
