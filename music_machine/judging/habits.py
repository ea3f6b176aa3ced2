"""Two habits that put notes off a beat which is itself steady: one hand lags, or dotted notes are evened."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise
from statistics import median
from typing import NamedTuple

from music_machine.judging.passage import Passage
from music_machine.judging.review import ON_TIME_S, Verdict
from songs.hands import LEFT, RIGHT

_FEWEST_CHORDS, _MOST_OF_THEM, _LONG_LAG_S = 4, 0.8, 1.0
_FEWEST_FIGURES, _SHARE_OF_FIGURES = 3, 0.5
_DOTTED, _EVEN = (2.9, 3.1), (0.7, 1.45)
"""The first note's length over the second's."""
_IN_TEMPO_WITHIN, _PACE_OF_WAITING, _ONE_STROKE_S = 0.2, 1.5, 0.1


class Onset(NamedTuple):
    hand: int
    written_s: float
    heard_s: float


def onset_of(note: Verdict, passage: Passage) -> Onset:
    return Onset(note.hand, passage.seconds_at(note.quarters), note.onset_s or 0.0)


def onsets_of(notes: Iterable[Verdict], passage: Passage) -> list[Onset]:
    return [onset_of(note, passage) for note in notes if note.fits and note.onset_s is not None]


def lag_of_the_left_s(onsets: Iterable[Onset]) -> float:
    """Behind the right hand, or if negative, ahead of it. 0 unless that is so in nearly every chord."""
    heard_s = {(onset.hand, onset.written_s): onset.heard_s for onset in onsets}
    gaps_s = [
        at_s - heard_s[RIGHT, written_s]
        for (hand, written_s), at_s in heard_s.items()
        if hand == LEFT and (RIGHT, written_s) in heard_s
    ]
    if len(gaps_s) < _FEWEST_CHORDS or abs(lag_s := median(gaps_s)) <= ON_TIME_S:
        return 0.0
    if abs(lag_s) >= _LONG_LAG_S and not play_at_once([Onset(*place, at) for place, at in heard_s.items()]):
        return 0.0
    return lag_s if sum(gap_s / lag_s > 0.5 for gap_s in gaps_s) >= _MOST_OF_THEM * len(gaps_s) else 0.0


def play_at_once(onsets: Sequence[Onset]) -> bool:
    """Whether most of the left hand's notes came while the right went on in tempo, rather than waited."""
    right = sorted({o.written_s: o for o in onsets if o.hand == RIGHT}.values(), key=lambda o: o.heard_s)
    paces = [_pace(before, after) for before, after in pairwise(right)]
    usual, times_s = median(paces or [1.0]), [onset.heard_s for onset in right]

    def meanwhile(at_s: float) -> bool:
        step = bisect_left(times_s, at_s + _ONE_STROKE_S) - 1
        if step >= 0 and at_s - times_s[step] < _ONE_STROKE_S:
            return True
        return 0 <= step < len(paces) and 0 < paces[step] < _PACE_OF_WAITING * usual

    left = [onset for onset in onsets if onset.hand == LEFT]
    return 2 * sum(meanwhile(onset.heard_s) for onset in left) > len(left)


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
    usual = median([_pace(long, after) for long, _, after in pairs] or [1.0])
    found: dict[Onset, float] = {}
    dotted = even = 0
    for long, short, after in pairs:
        written = (short[0].written_s - long.written_s) / (after.written_s - short[0].written_s)
        heard = (short[0].heard_s - long.heard_s) / (after.heard_s - short[0].heard_s)
        if not _DOTTED[0] < written < _DOTTED[1]:
            continue
        dotted += 1
        if _EVEN[0] < heard < _EVEN[1] and abs((pace := _pace(long, after)) / usual - 1) < _IN_TEMPO_WITHIN:
            even += 1
            due_s = long.heard_s + pace * (short[0].written_s - long.written_s)
            found |= {onset: onset.heard_s - due_s for onset in short}
    return found if even >= max(_FEWEST_FIGURES, _SHARE_OF_FIGURES * dotted) else {}


def _pace(first: Onset, last: Onset) -> float:
    return (last.heard_s - first.heard_s) / (last.written_s - first.written_s)
