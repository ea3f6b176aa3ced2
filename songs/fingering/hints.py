"""The suggested fingers that are worth writing on a page: as in an edition, those where the hand moves."""

from itertools import groupby
from typing import NamedTuple

from songs.fingering.suggesting import fingers_for, key_of, place_of
from songs.hands import LEFT, RIGHT
from songs.score import Score

_LONGEST_REST_QUARTERS = 4


class Hint(NamedTuple):
    quarters: float
    hand: int
    label: str
    """As in "(1 3 5)", from the lowest note up."""


def hints_for(score: Score) -> list[Hint]:
    """None for a score that has a fingering of its own."""
    if any(note.finger for note in score.notes):
        return []
    fingers, hints = fingers_for(score), []
    for hand in (RIGHT, LEFT):
        its = (n for n in score.notes if n.staff == hand and n.length_quarters and place_of(n) in fingers)
        over: dict[int, float] = {}
        silent_from = 0.0
        for start, together in groupby(its, lambda note: float(note.start_quarters)):
            chord = list(together)
            down = {fingers[place_of(note)].number: key_of(note.pitch, hand).place for note in chord}
            moves = not over or any(abs(over[finger] - place) > 0.5 for finger, place in down.items())
            if moves or start - silent_from >= _LONGEST_REST_QUARTERS:
                hints.append(Hint(start, hand, f"({' '.join(map(str, down))})"))
                over = _hand_over(down)
            silent_from = max(silent_from, *(float(note.end_quarters) for note in chord))
    return hints


def _hand_over(down: dict[int, float]) -> dict[int, float]:
    """The place of every finger. One that is not down lies beside the nearest that is."""
    nearest = {finger: min(down, key=lambda other: abs(other - finger)) for finger in range(1, 6)}
    return {finger: down[other] + finger - other for finger, other in nearest.items()}
