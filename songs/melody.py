"""The tune of a score, as one line of notes."""

import re
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from statistics import fmean, pstdev

from songs.score import Note, Part, Score, is_essential

_MELODY_NAME = re.compile(r"\b(melod(y|ie|ia)|vocals?|voice|lead|soprano|flute|tune)\b|旋律", re.IGNORECASE)
_LONGEST_BREATH_S = 1.5
_SHORTEST = Fraction(1, 8)


def melody_of(score: Score) -> Score:
    return with_only(score, tune_in(score))


def with_only(score: Score, tune: list[Note]) -> Score:
    line = tuple(
        replace(note, part=0, staff=0, length_quarters=note.length_quarters or _SHORTEST) for note in tune
    )
    parts = (Part(score.parts[tune[0].part].name),)
    return replace(score, parts=parts, notes=line, identity=score.piece, band=())


def tune_in(score: Score) -> list[Note]:
    """Its notes, each still in its own part."""
    lines: dict[tuple[int, int], list[Note]] = {}
    for note in [note for note in score.notes if is_essential(note.marks)] or score.notes:
        lines.setdefault((note.part, note.staff), []).append(note)
    # On a keyboard's two staves, the tune is taken to be on the upper one.
    upper = [notes for (part, staff), notes in lines.items() if not (staff and (part, staff - 1) in lines)]
    candidates = [notes for notes in upper if _MELODY_NAME.search(score.parts[notes[0].part].name)] or upper
    chosen = (
        max(candidates, key=lambda notes: _tunefulness(notes, score)) if candidates[1:] else candidates[0]
    )
    return top_line(chosen)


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


def _tunefulness(notes: list[Note], score: Score) -> float:
    """A tune is single notes in a voice's range, moves by steps, keeps going, and may come in late."""
    tops = {float(note.start_quarters): note.pitch for note in sorted(notes, key=lambda note: note.pitch)}
    starts, pitches = zip(*sorted(tops.items()), strict=True)
    times_s = [*map(score.seconds_at, starts), score.seconds_at(notes[-1].end_quarters)]
    busy_s = sum(min(later - earlier, _LONGEST_BREATH_S) for earlier, later in pairwise(times_s))
    length_s = score.seconds_at(score.bars[-1].end_quarters)
    steps = fmean([abs(later - earlier) <= 4 for earlier, later in pairwise(pitches)] or [0])
    height = fmean(pitches)
    return (
        4 * (single := len(starts) / len(notes))
        - min(0.8, 10 * (1 - single))
        + 3 * steps
        + 8 * min(busy_s / length_s, 0.55)
        - 0.5 * min(max(0.0, pstdev(pitches) - 4.5), 4)
        + 0.05 * min(height, 74)
        + 0.6 * (0.03 < times_s[0] / length_s < 0.3)
        - 0.4 * max(0.0, 61 - height)
    )
