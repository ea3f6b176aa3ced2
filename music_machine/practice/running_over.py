"""Lets a player who has fallen behind the click finish the passage."""

import math
from collections.abc import Sequence
from itertools import pairwise

from music_machine.judging.judge import CLOSING_PAUSE_S
from music_machine.judging.passage import Passage
from music_machine.judging.review import Finding
from music_machine.judging.settling import PlayedNote

_LAST_FINDINGS, _SHARE_AMISS = 12, 0.3
_SLOWEST_PACE, _MOST_BARS_LATE = 1.5, 2


def playing_ends_s(passage: Passage, findings: Sequence[Finding], played: Sequence[PlayedNote]) -> float:
    """When the player will have finished, as things stand. For one who kept up, that is no later than now."""
    recent = findings[-_LAST_FINDINGS:]
    if not played or sum(finding.mistake for finding in recent) < _SHARE_AMISS * len(recent):
        return -math.inf
    last, chords = played[-1], passage.chords
    bar_s = passage.length_s / len(passage.segment)
    latest_s = _SLOWEST_PACE * passage.length_s + _MOST_BARS_LATE * bar_s
    meant = sum(note.settled and not note.resumes for note in played)
    if meant >= len(passage.notes) and last.pitch in {note.pitch for note in chords[-1]}:
        return min(latest_s, last.end_s, last.onset_s + _SLOWEST_PACE * chords[-1][0].length_s)
    gaps_s = [after[0].onset_s - before[0].onset_s for before, after in pairwise(chords[-_LAST_FINDINGS:])]
    return min(latest_s, last.onset_s + _SLOWEST_PACE * max(gaps_s, default=0.0) + CLOSING_PAUSE_S)
