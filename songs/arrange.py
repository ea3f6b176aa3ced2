"""Fit a melody to a wind instrument, changing as few notes as possible."""

from collections import Counter
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise

from songs import bent_chords, flute
from songs.band import band_around
from songs.chord_names import transposed
from songs.melody import tune_in, with_only
from songs.pitch import pitch_name
from songs.score import Key, Note, Part, Score
from songs.spelling import spelled_out
from songs.winds import SIX_HOLE_FLUTE, Wind

# A note bent to its neighbour hurts a tune more than one moved by an octave.
_COST_OF_BENDING = 1000.0
_COST_OF_FOLDING = 300.0
_COST_OF_CROSS_FINGERING = 3.0
_COST_OF_HARD_BREATH = 0.1


@dataclass(frozen=True)
class Change:
    """A note that the instrument lacks, and the one given in its place."""

    note_id: str
    bar: int
    wanted: int
    given: int
    reason: str


@dataclass(frozen=True)
class Arrangement:
    """A song fitted to a wind instrument, with what had to change."""

    score: Score
    semitones: int
    changes: tuple[Change, ...]
    left_out: int

    def summary(self) -> str:
        size = abs(self.semitones)
        unit = "semitones" if size > 1 else "semitone"
        moved = f"Moved {'up' if self.semitones > 0 else 'down'} {size} {unit}"
        changed = f"{len(self.changes)} of {len(self.score.notes)} notes" if self.changes else "no note"
        text = f"{moved if size else 'In its own key'}; {changed} had to change."
        if self.left_out:
            player = self.score.parts[0].name.casefold()
            text += f" The {player} plays the tune alone, without {self.left_out} accompanying notes."
        return text

    def account(self) -> list[str]:
        """The summary, then every change with its bars."""
        alike: dict[tuple[int, int], list[Change]] = {}
        for change in self.changes:
            alike.setdefault((change.wanted, change.given), []).append(change)
        lines = [self.summary()]
        for (wanted, given), changes in alike.items():
            where = self.score.bar_names.several(change.bar for change in changes)
            lines.append(f"{pitch_name(wanted)} became {pitch_name(given)} ({changes[0].reason}) in {where}.")
        return lines


def arrange_for_flute(score: Score, wind: Wind = SIX_HOLE_FLUTE) -> Arrangement:
    tune = tune_in(score)
    melody, graces = with_only(score, tune), _graces_of(tune, score)
    semitones = _best_shift(Counter(note.pitch for note in melody.notes), wind)
    wanted = [note.pitch + semitones for note in melody.notes]
    notes, changes = [], []
    for index, note in enumerate(melody.notes):
        given = _nearest_playable(wanted[index], neighbours=wanted[max(0, index - 1) : index + 2], wind=wind)
        playable = tuple(pitch + semitones for pitch in graces[index] if pitch + semitones in wind.holes)
        notes.append(replace(note, pitch=given, graces=playable))
        if given != wanted[index]:
            reason = (
                f"the {wind.label} lacks it"
                if wind.lowest <= wanted[index] <= wind.highest
                else "out of range"
            )
            changes.append(
                Change(note.id, melody.bar_at(note.start_quarters).number, wanted[index], given, reason)
            )
    chords = tuple(transposed(each, semitones, score.fifths_at(each.start_quarters)) for each in score.chords)
    bent = [(pitch, note) for pitch, note in zip(wanted, notes, strict=True) if (pitch - note.pitch) % 12]
    parts = (Part(wind.label.capitalize()),)
    arranged = replace(
        melody,
        parts=parts,
        notes=tuple(notes),
        chords=bent_chords.following(chords, bent),
        band=band_around(score, tune, semitones),
    )
    if score.keys and not changes and semitones % 12 == 0:
        arranged = replace(arranged, keys=score.keys)
    else:
        arranged = replace(arranged, keys=_keys_for(arranged, score.keys, semitones))
    return Arrangement(spelled_out(arranged), semitones, tuple(changes), len(score.notes) - len(notes))


def grade(arranged: Score) -> int:
    """How hard a flute tune is, from 1 (three notes) to 5."""
    pitches = {note.pitch for note in arranged.notes}
    if len(pitches) <= 3:
        return 1
    onsets_s = [arranged.seconds_at(note.start_quarters) for note in arranged.notes]
    quick = sum(later - earlier < 0.3 for earlier, later in pairwise(onsets_s)) > len(onsets_s) / 5
    overblown = any(map(flute.needs_hard_breath, pitches))
    return 2 + (overblown or len(pitches) > 6) + (len(pitches) > 7) + (quick or len(pitches) > 10)


def _keys_for(arranged: Score, written: tuple[Key, ...], semitones: int) -> tuple[Key, ...]:
    """The written keys, moved, unless they add accidentals. MIDI files often misstate them."""
    moved = tuple(replace(key, fifths=(key.fifths + 7 * semitones + 5) % 12 - 5) for key in written)
    if moved and _outside_the_key(replace(arranged, keys=moved)) <= _outside_the_key(
        replace(arranged, keys=())
    ):
        return moved
    return (Key(Fraction(0), arranged.likely_fifths),)


def _outside_the_key(score: Score) -> int:
    # On the line of fifths, a key has seven notes in a row, from the one before its tonic.
    return sum((7 * note.pitch - score.fifths_at(note.start_quarters) + 1) % 12 > 6 for note in score.notes)


def _graces_of(tune: list[Note], score: Score) -> list[list[int]]:
    graces: dict[tuple[int, int, Fraction], list[int]] = {}
    for note in (note for note in score.notes if "grace" in note.marks and "optional" not in note.marks):
        graces.setdefault((note.part, note.staff, note.start_quarters), []).append(note.pitch)
    return [graces.get((note.part, note.staff, note.start_quarters), [*note.graces]) for note in tune]


def _best_shift(counts: Counter[int], wind: Wind) -> int:
    # An instrument that has the sharps and flats keeps the tune's key, if need be in another octave.
    for shift in (0,) if wind is SIX_HOLE_FLUTE else (0, 12, -12, 24, -24):
        if all(pitch + shift in wind.holes for pitch in counts):
            return shift

    def cost(shift: int) -> tuple[float, int]:
        return sum(count * _cost(pitch + shift, wind) for pitch, count in counts.items()), abs(shift)

    return min(range(wind.lowest - max(counts), wind.highest - min(counts) + 1), key=cost)


def _cost(pitch: int, wind: Wind) -> float:
    folded, cost = _folded(pitch, wind), 0.0
    if folded not in wind.holes:
        cost += _COST_OF_BENDING
    if folded != pitch:
        cost += _COST_OF_FOLDING
    if folded in wind.holes and pitch % 12 not in wind.easy:
        cost += _COST_OF_CROSS_FINGERING
    if pitch >= wind.upper_register:
        cost += _COST_OF_HARD_BREATH
    return cost


def _folded(pitch: int, wind: Wind) -> int:
    lowest, highest = wind.lowest, wind.highest
    while pitch < lowest:
        pitch += 12
    while pitch > highest:
        pitch -= 12
    return pitch


def _nearest_playable(pitch: int, neighbours: list[int], wind: Wind) -> int:
    pitch = _folded(pitch, wind)
    if pitch in wind.holes:
        return pitch
    # Bending towards a neighbouring note would turn a step into a repeat.
    return min((pitch - 1, pitch + 1), key=[_folded(neighbour, wind) for neighbour in neighbours].count)
