"""Finds the beat behind the habits that hide it, so that their notes are early or late as they are live."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from statistics import median

from music_machine.judging.habits import Onset, evened, lag_of_the_left_s
from music_machine.whole_take.alignment import Stretch
from music_machine.whole_take.recording import Struck
from songs.hands import LEFT


def steadied(stretch: Stretch, played: Sequence[Struck]) -> Stretch:
    """With no click to tell which hand is out, the right one keeps the time."""
    onsets = [
        Onset(note.hand, note.onset_s, played[partner].onset_s)
        for note, partner in zip(stretch.notes, stretch.partners, strict=True)
        if partner is not None and note.essential
    ]
    lag_s, offsets_s = lag_of_the_left_s(onsets), evened(onsets)
    if not lag_s and not offsets_s:
        return stretch
    due_s: dict[float, list[float]] = {}
    for onset in onsets:
        off_s = offsets_s.get(onset, 0.0) + (lag_s if onset.hand == LEFT else 0.0)
        due_s.setdefault(onset.written_s, []).append(onset.heard_s - off_s)
    beat_s = dict(zip(stretch.written_s, stretch.heard_s, strict=True))
    beat_s |= {written_s: median(chord_s) for written_s, chord_s in due_s.items()}
    places_s = sorted(beat_s)
    return replace(stretch, written_s=places_s, heard_s=[*accumulate((beat_s[at] for at in places_s), max)])
