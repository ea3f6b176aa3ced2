"""Which played note answers which written one, where several may sound at once."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from music_machine.judging.passage import Passage, Written

ORNAMENT_REACH = 2
_FURTHEST_WRONG_NOTE = 9
_LONGEST_ORNAMENT_S = 8.0
_WRONG_NOTE_WITHIN_S, _TOGETHER_S = 0.25, 0.04
_WORTH_OF_AN_EMBELLISHMENT = 0.7

Chain = tuple[int, int, "Chain"] | None


class Struck(Protocol):
    @property
    def pitch(self) -> int: ...
    @property
    def onset_s(self) -> float: ...


class Sought(NamedTuple):
    pitch: int
    at_s: float
    within_s: float
    essential: bool


def pair_up(sought: Sequence[Sought], played: Sequence[Struck], span: range) -> list[int | None]:
    """Notes of one pitch, in order, as near to their expected times as can be."""
    wanted: dict[int, list[int]] = {}
    offered: dict[int, list[int]] = {}
    for index, note in enumerate(sought):
        wanted.setdefault(note.pitch, []).append(index)
    for index in span:
        offered.setdefault(played[index].pitch, []).append(index)
    partners: list[int | None] = [None] * len(sought)
    for pitch in wanted.keys() & offered.keys():
        chain = _best_chain([sought[n] for n in wanted[pitch]], [played[n].onset_s for n in offered[pitch]])
        while chain:
            written, struck, chain = chain
            partners[wanted[pitch][written]] = offered[pitch][struck]
    return partners


def pair_wrong_notes(
    missing: dict[int, tuple[int, float]], played: Sequence[Struck], strays: Sequence[int]
) -> dict[int, int]:
    """Each missing note has its pitch and its time. The nearest in both are paired first."""
    onsets_s, options = [played[stray].onset_s for stray in strays], []
    for index, (pitch, due_s) in missing.items():
        first, last = (
            bisect_left(onsets_s, due_s - _WRONG_NOTE_WITHIN_S),
            bisect_right(onsets_s, due_s + _WRONG_NOTE_WITHIN_S),
        )
        for stray in strays[first:last]:
            away, off_s = abs(played[stray].pitch - pitch), abs(played[stray].onset_s - due_s)
            if away % 12 == 0 or away <= _FURTHEST_WRONG_NOTE or off_s < _TOGETHER_S:
                options.append(((away if away % 12 else 3) + 30 * off_s, index, stray))
    pairs: dict[int, int] = {}
    used = set()
    for _, index, stray in sorted(options):
        if index not in pairs and stray not in used:
            pairs[index] = stray
            used.add(stray)
    return pairs


def adorns(pitch: int, note: Written) -> bool:
    """Whether that pitch may belong to the note's trill or turn, or be the grace note or cue that it is."""
    return abs(pitch - note.pitch) <= (0 if "grace" in note.marks else ORNAMENT_REACH + 1)


def is_adornment(pitch: int, passage: Passage, from_s: float, until_s: float) -> bool:
    """Of any note that is written to sound between those times."""
    notes = passage.adornments
    first = bisect_left(notes, from_s - _LONGEST_ORNAMENT_S, key=lambda note: note.onset_s)
    last = bisect_right(notes, until_s, key=lambda note: note.onset_s)
    return any(adorns(pitch, note) and from_s <= note.end_s for note in notes[first:last])


def _best_chain(sought: list[Sought], onsets_s: list[float]) -> Chain:
    """`best[k]` is the best that can be done with the first k played notes."""
    best: list[tuple[float, Chain]] = [(0.0, None)]
    for index, (_, at_s, within_s, essential) in enumerate(sought):
        first, last = bisect_left(onsets_s, at_s - within_s), bisect_right(onsets_s, at_s + within_s)
        best += [best[-1]] * (last + 1 - len(best))
        worth = 1.0 if essential else _WORTH_OF_AN_EMBELLISHMENT
        tried = [
            (best[k][0] + worth / (1 + 4 * abs(onsets_s[k] - at_s)), (index, k, best[k][1]))
            for k in range(first, last)
        ]
        leader = best[first] if tried else best[-1]
        for k in range(first + 1, len(best) if tried else 0):
            if k <= last and tried[k - 1 - first][0] > leader[0]:
                leader = tried[k - 1 - first]
            leader = best[k] = leader if leader[0] > best[k][0] else best[k]
    return best[-1][1]
