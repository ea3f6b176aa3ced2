"""How long a note sounded, against its written length."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace

from music_machine.judging.passage import Written
from music_machine.judging.review import Verdict

SHORTEST_SHARE = 0.5
BREATH_S = 0.4
"""A silence that long is a breath, or a hand on its way to the next key."""
_ALWAYS_LONG_ENOUGH_S = 3.0
_MAY_BE_SHORT = {"staccato", "ornament", "grace", "optional"}


def with_length(verdict: Verdict, note: Written, sounded_s: float, pace: float = 1.0) -> Verdict:
    """`pace` is the seconds that the player took for each written second."""
    length_s = note.length_s * pace
    if length_s <= 0:
        return verdict
    short = sounded_s < min(SHORTEST_SHARE * length_s, length_s - BREATH_S, _ALWAYS_LONG_ENOUGH_S)
    blamed = short and verdict.pitch == "correct" and not _MAY_BE_SHORT.intersection(note.marks)
    return replace(verdict, held=sounded_s / length_s, cut_short=blamed)


def sounds_until(key_up_s: float, pedal: Sequence[tuple[float, float]]) -> float:
    """`pedal` has the times, in order, when the sustaining pedal went down and up again."""
    index = bisect_right(pedal, key_up_s, key=lambda span: span[0])
    return max(key_up_s, pedal[index - 1][1]) if index else key_up_s
