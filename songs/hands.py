"""A score as a pianist plays it: one part, with the right hand on staff 0 and the left on staff 1."""

from bisect import bisect_left, bisect_right
from dataclasses import replace
from fractions import Fraction
from itertools import groupby
from statistics import fmean

from songs.band import band_without, hand_named_by, piano_parts
from songs.errors import BadInput
from songs.score import Key, Note, Part, Score
from songs.spelling import spelled_out

RIGHT, LEFT = 0, 1
_MIDDLE = 60
_REACH = 14
_NEARBY_QUARTERS = 2.0
_MOST_NEARBY = 24


def only_part(score: Score, number: int) -> Score:
    if not any(note.part == number - 1 for note in score.notes):
        sounding = sorted({note.part for note in score.notes})
        listed = ", ".join(f"{part + 1} ({score.parts[part].name})" for part in sounding[:12])
        raise BadInput(f"Part {number} has no notes here. Choose from {listed}.")
    notes = tuple(replace(note, part=0) for note in score.notes if note.part == number - 1)
    identity = score.identity if len(notes) == len(score.notes) else ""
    return replace(
        score,
        parts=(score.parts[number - 1],),
        notes=notes,
        identity=identity,
        band=band_without(score, {number - 1}),
    )


def split_at(score: Score, lowest_of_right_hand: int) -> Score:
    score = _without_the_band(score) if score.band else score
    return _with_hands(score, [RIGHT if note.pitch >= lowest_of_right_hand else LEFT for note in score.notes])


def for_piano(score: Score) -> Score:
    """A part on two staves is the piano's. Two piano parts are a hand each, and more are shared out."""
    if all(score.parts[note.part].staves == 1 for note in score.notes):
        score = _without_the_band(score)
    pitches: dict[int, list[int]] = {}
    for note in score.notes:
        pitches.setdefault(note.part, []).append(note.pitch)
    if keyboards := [part for part in pitches if score.parts[part].staves > 1]:
        fullest = only_part(score, 1 + max(keyboards, key=lambda part: len(pitches[part])))
        score = replace(fullest, identity=score.piece)
        return _with_hands(score, [min(note.staff, LEFT) for note in score.notes])
    named = {part: hand_named_by(score.parts[part]) for part in pitches}
    if all(named.values()) and len(set(named.values())) == len(named):
        return _with_hands(score, [RIGHT if named[note.part] == "right" else LEFT for note in score.notes])
    if len(pitches) == 2 and all(
        _fits_one_hand([n for n in score.notes if n.part == part]) for part in pitches
    ):
        upper = max(pitches, key=lambda part: fmean(pitches[part]))
        return _with_hands(score, [RIGHT if note.part == upper else LEFT for note in score.notes])
    return _with_hands(score, _shared_out(score.notes))


def _without_the_band(score: Score) -> Score:
    parts = piano_parts(score)
    notes = tuple(note for note in score.notes if note.part in parts)
    identity = score.identity if len(notes) == len(score.notes) else score.piece
    return replace(score, notes=notes, identity=identity, band=band_without(score, parts))


def _with_hands(score: Score, hands: list[int]) -> Score:
    notes = (
        note if (note.part, note.staff) == (0, hand) else replace(note, part=0, staff=hand)
        for note, hand in zip(score.notes, hands, strict=True)
    )
    keys = score.keys or (Key(Fraction(0), score.likely_fifths),)
    return spelled_out(replace(score, parts=(Part("Piano", 2),), notes=tuple(notes), keys=keys))


def _fits_one_hand(notes: list[Note]) -> bool:
    chords = [[note.pitch for note in chord] for _, chord in groupby(notes, lambda note: note.start_quarters)]
    return sum(max(chord) - min(chord) > _REACH for chord in chords) <= len(chords) / 10


def _shared_out(notes: tuple[Note, ...]) -> list[int]:
    starts = [float(note.start_quarters) for note in notes]
    pitches = [note.pitch for note in notes]
    struck = [start for start, note in zip(starts, notes, strict=True) if note.length_quarters]
    if len(set(struck)) >= 0.97 * len(struck) and max(pitches) - min(pitches) <= 3 * 12:
        return [RIGHT if fmean(pitches) >= _MIDDLE - 3 else LEFT] * len(notes)
    hands: list[int] = []
    while (first := len(hands)) < len(notes):
        start, last = starts[first], bisect_right(starts, starts[first])
        begin = max(bisect_left(starts, start - _NEARBY_QUARTERS), first - _MOST_NEARBY)
        end = min(bisect_right(starts, start + _NEARBY_QUARTERS), last + _MOST_NEARBY)
        split = _best_split(sorted(pitches[begin:end]), sorted(pitches[first:last]))
        hands += [RIGHT if pitch >= split else LEFT for pitch in pitches[first:last]]
    return hands


def _best_split(nearby: list[int], chord: list[int]) -> int:
    """The one that keeps each hand in one place, and the chord within reach."""

    def cost(split: int) -> float:
        scatter = stretch = 0.0
        for pitches, counted in ((nearby, False), (chord, True)):
            cut = bisect_left(pitches, split)
            for hand in filter(None, (pitches[:cut], pitches[cut:])):
                if counted:
                    stretch += max(0, hand[-1] - hand[0] - 12) + 3 * max(0, len(hand) - 5)
                else:
                    scatter += sum(hand[(len(hand) + 1) // 2 :]) - sum(hand[: len(hand) // 2])
        cut = bisect_left(nearby, split)
        below, above = (
            (nearby[cut - 1] if cut else split - 12),
            (nearby[cut] if cut < len(nearby) else split + 12),
        )
        return scatter / len(nearby) + stretch + 0.1 * max(0, below - _MIDDLE - 2, _MIDDLE - 2 - above)

    return min(sorted({*nearby, nearby[-1] + 1}), key=cost)
