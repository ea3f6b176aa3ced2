"""The sustaining pedal, as the score marks it."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

from music_machine.instruments.tones import Tone
from music_machine.judging.lengths import sounds_until
from music_machine.judging.passage import Passage

_AFTER_THE_KEYS_S = 0.04
_MOST_BARS_UNRELEASED = 2

Spans = tuple[tuple[float, float], ...]
"""When the pedal goes down, and up again."""


def pedal_of(passage: Passage) -> Spans:
    """It goes down just after the keys, so that it catches nothing of the chord before."""
    score = passage.score
    # Where it is lifted and pressed at one place, the lifting comes first.
    marks = sorted(
        {(d.start_quarters, d.kind == "pedal") for d in score.directions if d.kind in ("pedal", "pedal_up")}
    )
    jumps = [each.start_quarters for each in score.directions if each.kind == "jump"]
    spans = []
    for (start, down), following in zip_longest(marks, marks[1:]):
        last_bar = min(score.bar_at(start).number + _MOST_BARS_UNRELEASED - 1, score.whole.last_bar)
        end = score.bar(last_bar).end_quarters
        if following:
            end = min(end, following[0]) if following[1] else following[0]
        end = min([end, *jumps[bisect_right(jumps, start) :][:1]])
        down_s = max(0.0, passage.seconds_at(start) + _AFTER_THE_KEYS_S)
        up_s = min(passage.length_s, passage.seconds_at(end))
        if down and down_s < up_s:
            spans.append((down_s, up_s))
    return tuple(spans)


def sustained(keys: Sequence[Tone], pedal: Spans) -> list[Tone]:
    """Each lasts until the pedal is lifted, or its key is struck again. `keys` are in the order of onsets."""
    struck_again: dict[int, float] = {}
    tones = []
    for key in reversed(keys):
        end_s = sounds_until(key.end_s, pedal)
        end_s = min(end_s, struck_again.get(key.pitch, end_s))
        struck_again[key.pitch] = key.onset_s
        if end_s > key.onset_s:
            tones.append(key if end_s == key.end_s else replace(key, length_s=end_s - key.onset_s))
    return tones[::-1]
