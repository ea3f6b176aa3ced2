"""A take for two hands that counts for one, because the other rested or was in another octave."""

from collections import Counter
from dataclasses import replace

from music_machine.judging.passage import STAVES_OF, Hands
from music_machine.judging.rating import accuracy_of, points_off
from music_machine.judging.review import Review

_EACH_AND_THE_OTHER: tuple[tuple[Hands, Hands], ...] = (("right", "left"), ("left", "right"))


def hands_played_in(review: Review, asked: Hands) -> Hands:
    """One hand, if the other had notes to play, and played neither a bar nor half of them as written."""
    coverage = review.coverage
    sounded = Counter(
        note.hand
        for note in review.written_notes
        if note.played is not None and (not note.moved or note.shift == coverage.semitones)
    )
    for hand, other in _EACH_AND_THE_OTHER if asked == "both" else ():
        own, others = (sum(sounded[staff] for staff in STAVES_OF[each]) for each in (hand, other))
        bars = [note.bar for note in review.written_notes if note.hand in STAVES_OF[other]]
        idle = not others or (2 * others < len(bars) and coverage.bars(other).isdisjoint(bars))
        if own and idle and coverage.bars(hand) - coverage.bars(other):
            return hand
    return asked


def accuracy_that_counts(review: Review, asked: Hands) -> float:
    """Without the slips of a hand that earns nothing anyway."""
    if (played := hands_played_in(review, asked)) == asked:
        return review.accuracy
    its = (note for note in review.notes if note.hand in STAVES_OF[played] or note.pitch == "extra")
    for_slips = points_off(review)
    for_the_rest = {kind: lost - for_slips.get(kind, 0.0) for kind, lost in review.points_off.items()}
    own = points_off(replace(review, findings=tuple(its)))
    return accuracy_of(
        {kind: own.get(kind, 0.0) + for_the_rest.get(kind, 0.0) for kind in own | for_the_rest}
    )
