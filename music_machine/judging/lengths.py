"""How long a note sounded, against its written length."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import replace

from music_machine.judging.passage import Passage, Written
from music_machine.judging.review import Verdict
from music_machine.judging.settling import Sounded

SHORTEST_SHARE = 0.5
BREATH_S = 0.4
"""A silence that long is a breath, or a hand on its way to the next key."""
_ALWAYS_LONG_ENOUGH_S = 3.0
_ENOUGH_FOR_AN_ENDING_S = 0.75
_MAY_BE_SHORT = {"staccato", "ornament", "grace", "optional"}


def with_length(verdict: Verdict, note: Written, sounded_s: float, pace: float = 1.0) -> Verdict:
    """`pace` is the seconds that the player took for each written second."""
    length_s = note.length_s * pace
    if length_s <= 0:
        return verdict
    short = sounded_s < min(SHORTEST_SHARE * length_s, length_s - BREATH_S, _ALWAYS_LONG_ENOUGH_S)
    blamed = (
        short and (verdict.pitch == "correct" or verdict.moved) and not _MAY_BE_SHORT.intersection(note.marks)
    )
    return replace(verdict, held=sounded_s / length_s, cut_short=blamed)


def is_excused(note: Written, sounded_s: float, passage: Passage, piano: bool) -> bool:
    """Pianists lighten quick notes, another voice may need the key, and an ending need not be counted out."""
    lightened = piano and note.length_s < 0.99 * passage.beat_s(note.bar)
    taken_over = note.pitch in passage.pitches_between(note.onset_s + 1e-3, note.end_s - 1e-3)
    ending = note.end_s >= passage.notes[-1].end_s and sounded_s >= _ENOUGH_FOR_AN_ENDING_S
    return lightened or taken_over or ending


def sounding_end_s(
    sound: Sounded,
    played: Sequence[Sounded],
    next_s: float,
    pipe: bool,
    pedal: Sequence[tuple[float, float]],
) -> float:
    """A note goes on when it is begun again, on a pipe through a wobble, and on a piano with the pedal.

    `played` is in the order of onsets, and `next_s` is when the next written note was played.
    """
    first = bisect_left(played, sound.onset_s, key=lambda note: note.onset_s)
    last = bisect_left(played, next_s, key=lambda note: note.onset_s)
    end_s = sound.end_s
    for note in played[first:last]:
        if (pipe or note.pitch == sound.pitch) and note.onset_s - end_s < BREATH_S:
            end_s = max(end_s, note.end_s)
    return end_s if pipe else sounds_until(end_s, pedal)


def sounds_until(key_up_s: float, pedal: Sequence[tuple[float, float]]) -> float:
    """`pedal` has the times, in order, when the sustaining pedal went down and up again."""
    index = bisect_right(pedal, key_up_s, key=lambda span: span[0])
    return max(key_up_s, pedal[index - 1][1]) if index else key_up_s
