"""Slips at the piano that the notes around them hide."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace

from music_machine.judging.review import Verdict

_TOGETHER_S = 0.08


def with_slight_marked(notes: Sequence[Verdict]) -> list[Verdict]:
    """A note that is missing inside a chord, and an extra one that doubles another at the octave."""
    chords: dict[float, list[Verdict]] = {}
    for note in notes:
        if note.written is not None:
            chords.setdefault(note.quarters, []).append(note)
    struck = sorted((n.onset_s, n.played) for n in notes if n.onset_s is not None and n.played is not None)

    def is_masked(note: Verdict) -> bool:
        chord = chords[note.quarters]
        below_the_top = any((other.written or 0) > (note.written or 0) for other in chord)
        return below_the_top and sum(other.played is not None for other in chord) >= 2

    def doubles(onset_s: float, pitch: int) -> bool:
        first, last = (
            bisect_left(struck, (onset_s - _TOGETHER_S,)),
            bisect_left(struck, (onset_s + _TOGETHER_S,)),
        )
        return any(other != pitch and (other - pitch) % 12 == 0 for _, other in struck[first:last])

    def is_slight(note: Verdict) -> bool:
        if note.pitch == "missed":
            return is_masked(note)
        return note.pitch == "extra" and doubles(note.onset_s or 0.0, note.played or 0)

    return [replace(note, slight=True) if is_slight(note) else note for note in notes]
