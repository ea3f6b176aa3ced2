"""Finds the beat behind the habits that hide it, so that their notes are early or late as they are live."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from statistics import median

from music_machine.judging.habits import Onset, evened
from music_machine.judging.hand_lag import lags_in, late_by_s
from music_machine.whole_take.alignment import Stretch
from music_machine.whole_take.recording import Struck


def steadied(stretch: Stretch, played: Sequence[Struck]) -> Stretch:
    """With no click, the hand that is not out keeps the time."""
    onsets = [
        Onset(note.hand, note.onset_s, played[partner].onset_s)
        for note, partner in zip(stretch.notes, stretch.partners, strict=True)
        if partner is not None and note.essential
    ]
    lags, offsets_s = lags_in(onsets), evened(onsets)
    if not lags and not offsets_s:
        return stretch
    due_s: dict[float, list[float]] = {}
    in_step = {onset.written_s for onset in onsets if not late_by_s(lags, onset.hand, onset.written_s)}
    for onset in onsets:
        late_s = late_by_s(lags, onset.hand, onset.written_s)
        if not (late_s and onset.written_s in in_step):
            due_s.setdefault(onset.written_s, []).append(onset.heard_s - late_s - offsets_s.get(onset, 0.0))
    beat_s = dict(zip(stretch.written_s, stretch.heard_s, strict=True))
    beat_s |= {written_s: median(chord_s) for written_s, chord_s in due_s.items()}
    places_s = sorted(beat_s)
    return replace(stretch, written_s=places_s, heard_s=[*accumulate((beat_s[at] for at in places_s), max)])
