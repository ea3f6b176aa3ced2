"""When each hand's notes came, and the habit of playing dotted notes evenly against a steady beat."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from statistics import median
from typing import NamedTuple

from music_machine.judging.passage import Passage
from music_machine.judging.review import Verdict
from songs.hands import LEFT, RIGHT

_FEWEST_FIGURES, _SHARE_OF_FIGURES = 3, 0.5
_DOTTED, _EVEN = (2.9, 3.1), (0.7, 1.45)
"""The first note's length over the second's."""
_IN_TEMPO_WITHIN = 0.2


class Onset(NamedTuple):
    hand: int
    written_s: float
    heard_s: float


def onset_of(note: Verdict, passage: Passage) -> Onset:
    return Onset(note.hand, passage.seconds_at(note.quarters), note.onset_s or 0.0)


def onsets_of(notes: Iterable[Verdict], passage: Passage) -> list[Onset]:
    return [onset_of(note, passage) for note in notes if note.fits and note.onset_s is not None]


def evened(onsets: Sequence[Onset]) -> dict[Onset, float]:
    """The short notes of dotted pairs that were played as equal ones, each with its offset."""
    found: dict[Onset, float] = {}
    for hand in (RIGHT, LEFT):
        played = sorted((onset for onset in onsets if onset.hand == hand), key=lambda onset: onset.heard_s)
        found |= _evened([list(chord) for _, chord in groupby(played, lambda onset: onset.written_s)])
    return found


def _evened(chords: list[list[Onset]]) -> dict[Onset, float]:
    pairs = [
        (long[0], short, after[0])
        for long, short, after in zip(chords, chords[1:], chords[2:], strict=False)
        if long[0].written_s < short[0].written_s < after[0].written_s and short[0].heard_s < after[0].heard_s
    ]
    usual = median([pace_between(long, after) for long, _, after in pairs] or [1.0])
    found: dict[Onset, float] = {}
    dotted = even = 0
    for long, short, after in pairs:
        written = (short[0].written_s - long.written_s) / (after.written_s - short[0].written_s)
        heard = (short[0].heard_s - long.heard_s) / (after.heard_s - short[0].heard_s)
        if not _DOTTED[0] < written < _DOTTED[1]:
            continue
        dotted += 1
        if (
            _EVEN[0] < heard < _EVEN[1]
            and abs((pace := pace_between(long, after)) / usual - 1) < _IN_TEMPO_WITHIN
        ):
            even += 1
            due_s = long.heard_s + pace * (short[0].written_s - long.written_s)
            found |= {onset: onset.heard_s - due_s for onset in short}
    return found if even >= max(_FEWEST_FIGURES, _SHARE_OF_FIGURES * dotted) else {}


def pace_between(first: Onset, last: Onset) -> float:
    return (last.heard_s - first.heard_s) / (last.written_s - first.written_s)
