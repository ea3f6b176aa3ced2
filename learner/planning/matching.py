"""Tells from its music whether a lesson is of a piece."""

from fractions import Fraction

from music_machine.state import INSTRUMENTS, Instrument, arranged_for
from songs.errors import BadInput
from songs.formats.lesson_note import lesson_in, properties_of
from songs.score import Score

SAME_PIECE = 0.95
"""Notation may have moved a few notes."""


class Matcher:
    def __init__(self, written: Score) -> None:
        self._written = written
        self._places: dict[Instrument, set[tuple[int, Fraction, int]]] = {}

    def share_of(self, lesson: str) -> float:
        """Of the notes in a lesson's text, those that the piece has too."""
        try:
            places, instrument = (
                _places_in(lesson_in(lesson, "")),
                str(properties_of(lesson).get("instrument")),
            )
        except BadInput:
            return 0.0
        if instrument not in INSTRUMENTS:
            return 0.0
        if instrument not in self._places:
            self._places[instrument] = _places_in(arranged_for(instrument, self._written))
        return len(places & self._places[instrument]) / len(places)


def _places_in(score: Score) -> set[tuple[int, Fraction, int]]:
    placed = ((score.bar_at(note.start_quarters), note) for note in score.notes)
    return {(bar.number, note.start_quarters - bar.start_quarters, note.pitch) for bar, note in placed}
