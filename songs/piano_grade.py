"""How hard a piano piece is, on the scale of the built-in ones."""

from itertools import pairwise

from songs.score import Note, Score, is_essential

_FIVE_FINGERS_SEMITONES = 7
_QUICK_S = 0.3


def piano_grade(score: Score) -> int:
    """From 1 to 5, by how many keys the two hands must find, and whether both are busy."""
    notes = [note for note in score.notes if is_essential(note.marks)]
    hands = [hand for side in (0, 1) if (hand := [note for note in notes if min(note.staff, 1) == side])]
    pitches = [{note.pitch for note in hand} for hand in hands]
    are_quick = [_is_quick(hand, score) for hand in hands]
    if not any(are_quick) and all(max(each) - min(each) <= _FIVE_FINGERS_SEMITONES for each in pitches):
        return 1
    keys = sum(map(len, pitches))
    return 2 + (keys > 20) + (keys > 30 or sum(are_quick) == 2) + (keys >= 40)


def _is_quick(hand: list[Note], score: Score) -> bool:
    onsets_s = sorted({score.seconds_at(note.start_quarters) for note in hand})
    return sum(later - earlier < _QUICK_S for earlier, later in pairwise(onsets_s)) > len(onsets_s) / 4
