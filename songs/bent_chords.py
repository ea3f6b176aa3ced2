"""Chords for a tune in which notes were bent by a semitone. The written ones would clash with those."""

from collections.abc import Sequence
from fractions import Fraction

from songs.chord_names import pieces_of, read_chord_name
from songs.score import ChordName, Note

_ROOTS = ("C", "Db", "D", "Eb", "E", "F", "F#", "G", "Ab", "A", "Bb", "B")
_KINDS = ("", "m", "7", "m7", "sus2", "sus4", "dim")


def following(chords: Sequence[ChordName], bent: Sequence[tuple[int, Note]]) -> tuple[ChordName, ...]:
    """`bent` has each pitch that was wanted, with the note that is played for it."""
    ends = [*(chord.start_quarters for chord in chords[1:]), None]
    return tuple(_refitted(chord, end, bent) for chord, end in zip(chords, ends, strict=False))


def _refitted(chord: ChordName, end: Fraction | None, bent: Sequence[tuple[int, Note]]) -> ChordName:
    """The nearest plain chord, on the same root if that is as near."""
    moved = {
        wanted % 12: note.pitch % 12
        for wanted, note in bent
        if wanted % 12 in chord.pitch_classes
        and note.end_quarters > chord.start_quarters
        and (end is None or note.start_quarters < end)
    }
    if not moved or not (pieces := pieces_of(chord)):
        return chord
    letter, alteration = pieces[0]
    own_root = letter + ("#" * alteration or "b" * -alteration)
    fitting = {moved.get(each, each) for each in chord.pitch_classes}
    names = (root + kind for root in (own_root, *_ROOTS) for kind in _KINDS)
    choices = filter(None, (read_chord_name(name, chord.start_quarters) for name in names))
    return min(
        choices,
        key=lambda new: (len(moved.keys() & new.pitch_classes), len(fitting ^ set(new.pitch_classes))),
    )
