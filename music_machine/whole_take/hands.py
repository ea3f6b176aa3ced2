"""What a whole hand did over a passage: it rested, or it was in another octave."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby, product

import numpy as np

from music_machine.judging.passage import STAVES_OF, Hands, Written

StruckAt = dict[float, dict[int, float]]
"""For each chord's written time, the pitches that were played there, with their onsets."""
Alone = tuple[Hands, int, int]
"""A hand, with the first and last bar that it played by itself."""

_SHIFTS, _FEWEST_SIGNS = (12, -12, 24, -24), 3
# Going there and back must be paid for by four notes.
_COST_OF_A_CHANGE = 3.4
_FEWEST_BARS_ALONE, _FEWEST_NOTES_UNPLAYED = 2, 4


def hands_alone(notes: Sequence[Written], struck: StruckAt, by_the_path: dict[int, Hands]) -> list[Alone]:
    """A hand that plays only wrong notes has not rested."""
    bars = [
        list(bar) for _, bar in groupby((note for note in notes if note.essential), lambda note: note.bar)
    ]
    found: list[Alone] = []
    sides: tuple[Hands, ...] = ("right", "left")
    for hands in sides:

        def plays_alone(bar: list[Written], hands: Hands = hands) -> bool:
            others = [note for note in bar if note.hand not in STAVES_OF[hands]]
            heard = sum(len(struck.get(onset_s, ())) for onset_s in {note.onset_s for note in bar})
            hit = sum(note.pitch in struck.get(note.onset_s, ()) for note in others)
            if by_the_path.get(bar[0].bar) == hands and hit <= len(others) / 2:
                return True
            return hit <= len(others) / 5 and (not others or heard <= 1.15 * (len(bar) - len(others)) + hit)

        for alone, run in groupby(bars, plays_alone):
            alike = list(run)
            unplayed = [note for bar in alike for note in bar if note.hand not in STAVES_OF[hands]]
            played = sum(note.pitch in struck.get(note.onset_s, ()) for bar in alike for note in bar)
            enough = len(unplayed) >= _FEWEST_NOTES_UNPLAYED or len(alike) == len(bars)
            if alone and enough and played and len({note.bar for note in unplayed}) >= _FEWEST_BARS_ALONE:
                found.append((hands, alike[0][0].bar, alike[-1][0].bar))
    return sorted(found, key=lambda alone: alone[1])


def octave_shifts(notes: list[Written], struck: StruckAt) -> list[int]:
    """For both hands together, the shifts that leave the fewest notes unexplained, with few changes."""
    chords = [list(chord) for _, chord in groupby(notes, lambda note: note.onset_s)]
    signs = Counter(
        (note.hand, shift)
        for chord in chords
        for strays in [struck.get(chord[0].onset_s, {}).keys() - {note.pitch for note in chord}]
        if strays
        for note in chord
        for shift in _SHIFTS
        if note.pitch + shift in strays
    )
    likely = [[0, *(s for s in _SHIFTS if signs[hand, s] >= _FEWEST_SIGNS)] for hand in STAVES_OF["both"]]
    states = list(product(*likely))
    if len(states) == 1:
        return [0] * len(notes)

    def changing(before: tuple[int, ...], after: tuple[int, ...]) -> float:
        return (
            _COST_OF_A_CHANGE * (0, 1, 1.6)[sum(old != new for old, new in zip(before, after, strict=True))]
        )

    changes = np.array([[changing(before, after) for before in states] for after in states])
    costs, origins = changes[0] / 2, []
    for chord in chords:
        heard = struck.get(chord[0].onset_s, {}).keys()
        misfits = [
            len(heard ^ {n.pitch + s[n.hand] for n in chord if n.essential}) + 0.02 * sum(map(bool, s))
            for s in states
        ]
        origins.append((costs + changes).argmin(axis=1))
        costs = (costs + changes).min(axis=1) + misfits
    state, shifts = int((costs + changes[0] / 2).argmin()), list[int]()
    for chord, origin in zip(reversed(chords), reversed(origins), strict=True):
        shifts += [states[state][note.hand] for note in reversed(chord)]
        state = int(origin[state])
    return shifts[::-1]
