"""The key of some notes that came with none."""

from collections.abc import Sequence
from math import log, sqrt

from songs.score import Note

# How much of a piece in a major or a minor key is spent on each semitone above its keynote.
_SHARES = {
    False: (0.20, 0.003, 0.14, 0.003, 0.18, 0.10, 0.012, 0.19, 0.004, 0.09, 0.006, 0.07),
    True: (0.20, 0.004, 0.13, 0.15, 0.005, 0.11, 0.006, 0.19, 0.06, 0.025, 0.07, 0.05),
}
_MOST_NOTES_COUNTED = 40
_COST_OF_A_SIGN, _COST_OF_MINOR, _COST_OF_ENDING_ELSEWHERE = 0.15, 0.7, 2.5


def likely_key(notes: Sequence[Note]) -> tuple[int, bool]:
    """Its signature in fifths, and whether it is minor."""
    lengths = [0.0] * 12
    for note in notes:
        lengths[note.pitch % 12] += sqrt(note.length_quarters)
    scale = min(len(notes), _MOST_NOTES_COUNTED) / sum(lengths)
    end = max(note.end_quarters for note in notes)
    last_bass = min(note.pitch for note in notes if note.end_quarters > end - note.length_quarters / 2)

    def cost(key: tuple[int, bool]) -> float:
        fifths, minor = key
        keynote = (7 * fifths + (9 if minor else 0)) % 12
        fit = sum(lengths[(keynote + step) % 12] * log(share) for step, share in enumerate(_SHARES[minor]))
        ending = 0 if last_bass % 12 == keynote else _COST_OF_ENDING_ELSEWHERE
        return ending - scale * fit + _COST_OF_A_SIGN * abs(fifths) + (_COST_OF_MINOR if minor else 0)

    return min(((fifths, minor) for fifths in range(6, -7, -1) for minor in (False, True)), key=cost)
