"""The tune of a score, as one line of notes."""

import re
from dataclasses import replace
from itertools import pairwise
from statistics import fmean

from songs.score import Note, Part, Score

_MELODY_NAME = re.compile(r"\b(melod(y|ie|ia)|vocals?|voice|lead|soprano|flute|tune)\b|旋律", re.IGNORECASE)


def melody_of(score: Score) -> Score:
    lines: dict[tuple[int, int], list[Note]] = {}
    for note in score.notes:
        lines.setdefault((note.part, note.staff), []).append(note)
    named = [notes for (part, _), notes in lines.items() if _MELODY_NAME.search(score.parts[part].name)]
    most_onsets = max(len({note.start_quarters for note in notes}) for notes in lines.values())
    chosen = max(named or lines.values(), key=lambda notes: _tunefulness(notes, most_onsets))
    line = tuple(replace(note, part=0, staff=0) for note in top_line(chosen))
    return replace(score, parts=(Part(score.parts[chosen[0].part].name),), notes=line)


def top_line(notes: list[Note]) -> list[Note]:
    """The highest note of each chord, leaving out accompaniment that moves beneath a held note."""
    kept: list[Note] = []
    for note in sorted(notes, key=lambda note: (note.start_quarters, -note.pitch)):
        if kept:
            held = kept[-1]
            overlap = held.end_quarters - note.start_quarters
            beneath = held.pitch - note.pitch > 4 and overlap >= note.length_quarters * 3 / 4
            if note.start_quarters == held.start_quarters or beneath:
                continue
        kept.append(note)
    return without_overlaps(kept)


def without_overlaps(line: list[Note]) -> list[Note]:
    trimmed = [
        replace(note, length_quarters=min(note.length_quarters, after.start_quarters - note.start_quarters))
        for note, after in pairwise(line)
    ]
    return trimmed + line[-1:]


def _tunefulness(notes: list[Note], most_onsets: int) -> float:
    """Tunes are high, have few chords, and keep going."""
    onsets = len({note.start_quarters for note in notes})
    presence = min(1.0, 4 * onsets / most_onsets)
    return min(fmean(note.pitch for note in notes), 79) + 12 * onsets / len(notes) + 30 * presence
