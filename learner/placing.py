"""Gives a piece the history that Fipple 0.1 stored under its title.

That waits until a song of the title is at hand, and takes only what fits its notes. So stations that share
a database, and have different pieces of one title, each find their own.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from typing import TYPE_CHECKING

from learner.repertoire import Repertoire
from music_machine.state import Instrument, arranged_for
from songs.errors import BadInput
from songs.score import Score, Segment

if TYPE_CHECKING:
    from learner.store.learner import Learner
    from learner.store.records import StoredTake

_LEAST_SHARE_OF_NOTES = 0.95
_Place = tuple[int, float, int]


def place_history(learner: "Learner", repertoire: Repertoire) -> None:
    """What cannot be written now is tried again next time."""
    with suppress(BadInput):
        for title in learner.unplaced_titles():
            if song := repertoire.song_called(title):
                place_song(learner, song)


def place_song(learner: "Learner", song: Score) -> None:
    learner.place(song, partial(_fits, song, cache(partial(_places_in, song))))


def _fits(song: Score, places_for: Callable[[Instrument], set[_Place]], take: "StoredTake") -> bool:
    from learner.takes import review_in

    review = review_in(take.review, Segment(take.first_bar, take.last_bar))
    if not (review and (notes := review.written_notes)) or any(note.bar not in song.whole for note in notes):
        return False
    places = places_for(take.instrument)
    # In a take of a lesson, positions count from the lesson's first bar.
    bars = song.bars_in(Segment(song.whole.first_bar, notes[0].bar))
    starts = (float(bar.start_quarters) for bar in bars)
    first = song.bar(notes[0].bar)
    return any(
        sum(_place(note.bar, start + note.quarters, note.written or 0) in places for note in notes)
        >= _LEAST_SHARE_OF_NOTES * len(notes)
        for start in starts
        if first.start_quarters <= start + notes[0].quarters + 1e-3 < first.end_quarters
    )


def _places_in(song: Score, instrument: Instrument) -> set[_Place]:
    """A take in sound may have been judged against the song as it is written."""
    notes = (*song.notes, *arranged_for(instrument, song).notes)
    return {_place(song.bar_at(n.start_quarters).number, float(n.start_quarters), n.pitch) for n in notes}


def _place(bar: int, quarters: float, pitch: int) -> _Place:
    return bar, round(quarters + 1e-4, 2), pitch % 12
