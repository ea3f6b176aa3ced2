"""Grace notes, ornaments and rolled chords, spelled out as the notes that are played."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from music_machine.performing.played import Played
from songs.score import Note, Score

_QUICK_S, _TRILL_NOTE_S, _TREMOLO_NOTE_S, _ROLL_S = 0.065, 0.085, 0.11, 0.03
_LONG_ENOUGH_TO_DELAY_A_TURN_S, _LONGEST_APPOGGIATURA_S = 0.6, 0.25
_LIGHTER = 0.88
_NEARBY_QUARTERS = 4
_LOWEST, _HIGHEST = 0, 127

Line = list[tuple[int, float]]
"""Pitches, each with its onset."""


def roll_chords(notes: Sequence[Played]) -> None:
    """From the lowest note up, through both hands."""
    for _, alike in groupby((each for each in notes if "rolled" in each.note.marks), lambda n: n.quarters):
        chord = sorted(alike, key=lambda each: each.note.pitch)
        apart_s = min(_ROLL_S, min(each.length_s for each in chord) / (2 * len(chord)))
        for index, played in enumerate(chord):
            played.onset_s += index * apart_s


def with_graces(notes: Sequence[Played], graces: Sequence[Played]) -> list[Played]:
    """Quick ones come before the beat, out of the note before. An appoggiatura leans on the beat."""
    groups: dict[tuple[int, float], list[Note]] = {}
    for grace in graces:
        groups.setdefault((grace.note.staff, grace.quarters), []).append(grace.note)
    added: list[Played] = []
    for staff in {played.note.staff for played in notes}:
        hand = (played for played in notes if played.note.staff == staff)
        chords = [list(chord) for _, chord in groupby(hand, lambda played: played.quarters)]
        for before, chord in pairwise([[], *chords]):
            main = max(chord, key=lambda played: played.note.pitch)
            if group := groups.get((staff, main.quarters)):
                added += _graces_of(main, group, before)
    return sorted([*added, *notes], key=lambda played: played.onset_s)


def _graces_of(main: Played, group: list[Note], before: list[Played]) -> Iterator[Played]:
    room_s = (main.onset_s - max((each.onset_s for each in before), default=0.0)) / 2
    leans = len(group) == 1 and "appoggiatura" in group[0].signs
    if leans or room_s < len(group) * _QUICK_S / 2:
        each_s = min(_LONGEST_APPOGGIATURA_S if leans else _QUICK_S, main.length_s / 2 / len(group))
        first_s = main.onset_s
        main.onset_s += len(group) * each_s
    else:
        each_s = min(_QUICK_S, room_s / len(group))
        first_s = main.onset_s - len(group) * each_s
        for played in (each for each in before if each.written_end_s <= main.onset_s + 1e-6):
            played.end_s = min(played.end_s, first_s)
    velocity, slurred = main.velocity * (1.0 if leans else _LIGHTER), main.slurred
    for index, (note, following) in enumerate(pairwise([*group, main.note])):
        onset_s = first_s + index * each_s
        plain = replace(note, marks=(), signs=())
        yield Played(
            plain, main.quarters, onset_s, onset_s + each_s, onset_s + each_s, velocity, None, slurred
        )
        slurred = main.slurred = note.pitch != following.pitch


def spelled_out(played: Played, score: Score) -> list[Played]:
    """Each ornament begins and ends on its own note, so the tune stays plain to hear."""
    if "ornament" not in played.note.marks or len(line := _line_of(played, score)) < 2:
        return [played]
    ends_s = [*(onset_s for _, onset_s in line[1:]), played.end_s]
    return [
        replace(
            played,
            note=replace(played.note, pitch=min(_HIGHEST, max(_LOWEST, pitch))),
            onset_s=onset_s,
            end_s=end_s,
            velocity=played.velocity * (_LIGHTER if 0 < index < len(line) - 1 else 1.0),
            final_velocity=None,
            slurred="tremolo" not in played.note.signs if index else played.slurred,
        )
        for index, ((pitch, onset_s), end_s) in enumerate(zip(line, ends_s, strict=True))
    ]


def _line_of(played: Played, score: Score) -> Line:
    pitch, signs, length_s = played.note.pitch, played.note.signs, played.length_s
    upper, lower = (_neighbour(played.note, way, score) for way in (1, -1))

    def run(pitches: list[int], each_s: float, after_s: float = 0.0) -> Line:
        each_s = min(each_s, length_s / len(pitches))
        return [(each, played.onset_s + after_s + index * each_s) for index, each in enumerate(pitches)]

    if "trill" in signs:
        beats = max(1, int((length_s / _TRILL_NOTE_S - 2) / 2))
        return run([pitch, upper] * beats + [pitch], _TRILL_NOTE_S)
    if "tremolo" in signs:
        count = max(2, round(length_s / _TREMOLO_NOTE_S))
        return run([pitch] * count, length_s / count)
    if "upper_mordent" in signs or "lower_mordent" in signs:
        return run([pitch, upper if "upper_mordent" in signs else lower, pitch], _QUICK_S)
    if "roll" in signs:
        third_s = length_s / 3
        cut_s = min(_QUICK_S / 2, third_s / 3)
        return run([pitch], 0) + run([upper, pitch], cut_s, third_s) + run([lower, pitch], cut_s, 2 * third_s)
    if "turn" in signs or "inverted_turn" in signs:
        figure = [upper, pitch, lower, pitch] if "turn" in signs else [lower, pitch, upper, pitch]
        if length_s >= _LONG_ENOUGH_TO_DELAY_A_TURN_S:
            return run([pitch], 0) + run(figure, _TRILL_NOTE_S, length_s - 5 * _TRILL_NOTE_S)
        return run([pitch, *figure], _QUICK_S)
    return []


def _neighbour(note: Note, way: int, score: Score) -> int:
    """The step up or down that the music around it uses, or failing that its key."""
    steps = {(note.pitch + way * size) % 12: note.pitch + way * size for size in (2, 1)}
    first, last = (
        bisect_left(score.notes, note.start_quarters + reach, key=lambda each: each.start_quarters)
        for reach in (-_NEARBY_QUARTERS, _NEARBY_QUARTERS)
    )
    if near := [each for each in score.notes[first:last] if each.pitch % 12 in steps]:
        return steps[min(near, key=lambda each: abs(each.start_quarters - note.start_quarters)).pitch % 12]
    fifths = score.fifths_at(note.start_quarters) if score.keys else score.likely_fifths
    scale = {7 * (fifths + step) % 12 for step in range(-1, 6)}
    return note.pitch + way if (note.pitch + way) % 12 in scale else note.pitch + 2 * way
