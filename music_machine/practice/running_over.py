"""Lets a player who has fallen behind the click finish the passage."""

import math
from collections.abc import Sequence
from itertools import pairwise

from music_machine.judging.judge import CLOSING_PAUSE_S
from music_machine.judging.passage import Passage
from music_machine.judging.review import Finding, Verdict
from music_machine.judging.settling import PlayedNote
from songs.hands import LEFT, RIGHT

_LAST_FINDINGS, _SHARE_AMISS, _SHARE_IN_STEP = 12, 0.3, 0.8
_CHORDS_OF_AN_ENDING, _FEWEST_OF_A_HAND = 3, 3
_PACES_ALLOWED, _LEEWAY, _MOST_BARS_LATE = (1.5, 6.0), 1.3, 2


def playing_ends_s(passage: Passage, findings: Sequence[Finding], played: Sequence[PlayedNote]) -> float:
    """When the player will have finished, as things stand. For one who kept up, that is no later than now."""
    if not played or not _is_astray(findings):
        return -math.inf
    last, chords, notes = played[-1], passage.chords, passage.notes
    meant = [note for note in played if note.meant]
    pace = _pace_allowed(passage, findings, meant[: len(notes)])
    # Only one who plays on and on, with more notes than are written, is cut off.
    latest_s = math.inf
    if len(meant) >= len(notes):
        bar_s = passage.length_s / len(passage.segment)
        latest_s = max(pace * passage.length_s, meant[len(notes) - 1].onset_s) + _MOST_BARS_LATE * bar_s
        if _ends_as_written(passage, meant):
            return min(latest_s, last.end_s, last.onset_s + pace * chords[-1][0].length_s)
    # A slow player may be anywhere in the passage.
    near = chords if pace > _PACES_ALLOWED[0] else chords[-_LAST_FINDINGS:]
    gaps_s = [after[0].onset_s - before[0].onset_s for before, after in pairwise(near)]
    return min(latest_s, last.onset_s + pace * max(gaps_s, default=0.0) + CLOSING_PAUSE_S)


def _is_astray(findings: Sequence[Finding]) -> bool:
    """The player, or one hand that has too few notes to show among the other's."""
    recent = findings[-_LAST_FINDINGS:]
    if sum(finding.mistake for finding in recent) >= _SHARE_AMISS * len(recent):
        return True
    struck = [each for each in findings[-2 * _LAST_FINDINGS :] if isinstance(each, Verdict) and each.played]
    hands = ([note.mistake for note in struck if note.hand == hand] for hand in (RIGHT, LEFT))
    return any(sum(amiss) >= max(_FEWEST_OF_A_HAND, _SHARE_IN_STEP * len(amiss)) for amiss in hands)


def _pace_allowed(passage: Passage, findings: Sequence[Finding], meant: Sequence[PlayedNote]) -> float:
    """As seconds for each written one, going by how long the notes so far have taken."""
    least, most = _PACES_ALLOWED
    in_step = sum(isinstance(each, Verdict) and each.fits and not each.out_of_time for each in findings)
    if in_step >= _SHARE_IN_STEP * len(meant):
        return least
    written_s = passage.notes[len(meant) - 1].onset_s - passage.notes[0].onset_s
    pace = (meant[-1].onset_s - meant[0].onset_s) / written_s if written_s else 1.0
    return min(max(least, _LEEWAY * pace), most)


def _ends_as_written(passage: Passage, meant: Sequence[PlayedNote]) -> bool:
    """The last chord alone may also stand a few notes earlier, where slips have swelled the count."""
    ending = [note.pitch for chord in passage.chords[-_CHORDS_OF_AN_ENDING:] for note in chord]
    return sorted(ending) == sorted(note.pitch for note in meant[-len(ending) :])
