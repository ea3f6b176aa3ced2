"""Chord names, such as "Am7" and "D/F#", and the notes that they stand for."""

import re
from dataclasses import replace
from fractions import Fraction

from songs.pitch import ORDER_OF_SHARPS, SEMITONES_OF_LETTER, spelling_of
from songs.score import ChordName

NO_CHORD = "N.C."
SUFFIX_OF_KIND = {
    **{"major": "", "minor": "m", "augmented": "aug", "diminished": "dim", "power": "5"},
    **{"dominant": "7", "major-seventh": "maj7", "minor-seventh": "m7", "diminished-seventh": "dim7"},
    **{"augmented-seventh": "aug7", "half-diminished": "m7b5", "major-minor": "mmaj7"},
    **{"major-sixth": "6", "minor-sixth": "m6", "suspended-second": "sus2", "suspended-fourth": "sus4"},
    **{"dominant-ninth": "9", "major-ninth": "maj9", "minor-ninth": "m9"},
    **{"dominant-11th": "11", "major-11th": "maj11", "minor-11th": "m11"},
    **{"dominant-13th": "13", "major-13th": "maj13", "minor-13th": "m13"},
    **{"dominant-seventh": "7", "minor-major": "mmaj7", "augmented-ninth": "aug9", "pedal": "5no5"},
}
"""The kinds are MusicXML's."""
_LONGEST = 40
_SIGNS = str.maketrans(
    {"♯": "#", "♭": "b", "♮": "", "°": "o", "º": "o", "Δ": "maj7", "△": "maj7", "Ø": "ø", "–": "-", " ": ""}
)
_ALTERATIONS = {"": 0, "#": 1, "+": 1, "##": 2, "b": -1, "-": -1, "bb": -2}
# Folk collections write the bass in lower case, with + for a sharp.
_NAME = re.compile(r"([A-G])(##?|bb?|)(.*?)(?:/([A-Ga-g])(##?|bb?|[+-]|))?")
_QUALITY = re.compile(
    r"(?:(?P<minor>min|mi|m(?!a(?!dd))|-)|(?P<diminished>dim|o(?!mit)|d(?!o))|(?P<half_diminished>ø)"
    r"|(?P<augmented>aug|\+|a(?!dd|lt)))?"
    r"(?P<major>(?i:major|maj|ma)|M|dom)?(?P<top>69|13|11|[245679])?"
)
_CHANGE = re.compile(r"(sus|add|no|omit|maj|M|)([#b+-]?)(13|11|[2-79])|sus|aug|alt|\+")
_SEMITONES_OF_DEGREE = {1: 0, 2: 2, 3: 4, 4: 5, 5: 7, 6: 9, 7: 10, 9: 14, 11: 17, 13: 21}
_FLATTEST_ROOT, _SHARPEST_ROOT = -6, 8


def read_chord_name(words: str, start_quarters: Fraction = Fraction(0)) -> ChordName | None:
    """None for any other words. Of a chord with an alternative, as in "G(Em)" or "G;Em", the first."""
    text = re.split(r";|\\n|(?<=.)\((?=[A-G])", words[:_LONGEST].strip())[0].translate(_SIGNS)
    if text.startswith("(") and text.endswith(")"):
        text = text[1:-1]
    if text.replace(".", "").upper() == "NC":
        return ChordName(start_quarters, NO_CHORD, ())
    name = _NAME.fullmatch(text.replace("maj77", "maj7").replace("maj79", "maj9"))
    if not name or not (intervals := intervals_of(name[3])):
        return None
    root = _pitch_class(name[1], name[2])
    pitch_classes = tuple(dict.fromkeys((root + interval) % 12 for interval in intervals))
    text = name[1] + name[2] + name[3]
    if not name[4]:
        return ChordName(start_quarters, text, pitch_classes)
    letter = name[4].upper()
    bass = _note_name(spelling_of(letter, _ALTERATIONS[name[5]]))
    return ChordName(start_quarters, f"{text}/{bass}", pitch_classes, _pitch_class(letter, name[5]))


def pieces_of(chord: ChordName) -> tuple[tuple[str, int], str, tuple[str, int] | None] | None:
    """The root's letter and alteration, what follows it, and the bass likewise. None for "N.C."."""
    if not (name := _NAME.fullmatch(chord.text)):
        return None
    return (name[1], _ALTERATIONS[name[2]]), name[3], (name[4], _ALTERATIONS[name[5]]) if name[4] else None


def transposed(chord: ChordName, semitones: int, fifths: int = 0) -> ChordName:
    """`fifths` is the key that it comes from. It is spelled for the nearest key that it can be going to."""
    if semitones % 12 == 0 or not (pieces := pieces_of(chord)):
        return chord
    root, suffix, bass = pieces
    steps = (fifths + 7 * semitones + 5) % 12 - 5 - fifths
    while spelling_of(*root) + steps < _FLATTEST_ROOT:
        steps += 12
    while spelling_of(*root) + steps > _SHARPEST_ROOT:
        steps -= 12
    # Without brackets, the flat of a flat ninth could be taken for the new root's.
    text = _note_name(spelling_of(*root) + steps) + (f"({suffix})" if suffix[:1] in ("b", "#") else suffix)
    if bass:
        text += "/" + _note_name(spelling_of(*bass) + steps)
    return replace(
        chord,
        text=text,
        pitch_classes=tuple((each + semitones) % 12 for each in chord.pitch_classes),
        bass=None if chord.bass is None else (chord.bass + semitones) % 12,
    )


def one_at_each_place(chords: list[ChordName]) -> tuple[ChordName, ...]:
    """In order. Where several parts name a chord, the first part's counts."""
    places = {chord.start_quarters: chord for chord in reversed(chords)}
    return tuple(places[place] for place in sorted(places))


def intervals_of(suffix: str) -> tuple[int, ...]:
    """Semitones above the root, for what follows it in a name. Empty if that is no kind of chord."""
    suffix = re.sub(r"[(),/]", "", suffix).replace("minor", "m")
    quality = _QUALITY.match(suffix)
    assert quality is not None, "every part of it is optional"
    degrees = _degrees_of(quality)
    position = quality.end()
    while position < len(suffix):
        if not (change := _CHANGE.match(suffix, position)):
            return ()
        _apply(change, degrees)
        position = change.end()
    return tuple(sorted(degrees.values()))


def _degrees_of(quality: re.Match[str]) -> dict[int, int]:
    degrees = {1: 0, 3: 4, 5: 7}
    if quality["minor"]:
        degrees[3] = 3
    elif quality["diminished"] or quality["half_diminished"]:
        degrees |= {3: 3, 5: 6}
    elif quality["augmented"]:
        degrees[5] = 8
    top = quality["top"] or ("7" if quality["half_diminished"] or quality["major"] == "dom" else "")
    added = {"2": (2,), "4": (4,), "6": (6,), "69": (6, 9), "7": (7,), "9": (7, 9), "11": (7, 9, 11)}
    for degree in (added | {"13": (7, 9, 13)}).get(top, ()):
        degrees[degree] = _SEMITONES_OF_DEGREE[degree]
    if top == "4" or quality[0] == "5":
        del degrees[3]
    if 7 in degrees and quality["major"] not in (None, "dom"):
        degrees[7] = 11
    elif 7 in degrees and quality["diminished"]:
        degrees[7] = 9
    return degrees


def _apply(change: re.Match[str], degrees: dict[int, int]) -> None:
    if not change[3]:
        if change[0] == "sus":
            degrees[3] = _SEMITONES_OF_DEGREE[4]
        elif change[0] == "alt":
            degrees |= {5: 8, 7: 10, 9: 13}
        else:
            degrees[5] = 8
        return
    verb, degree = change[1], int(change[3])
    semitones = _SEMITONES_OF_DEGREE[degree] + _ALTERATIONS[change[2]]
    if verb in ("no", "omit", "sus"):
        degrees.pop(3 if verb == "sus" else degree, None)
    if verb in ("maj", "M"):
        degrees |= {degree: semitones, 7: 11}
    elif verb not in ("no", "omit"):
        degrees[degree] = semitones


def _pitch_class(letter: str, sign: str) -> int:
    return (SEMITONES_OF_LETTER[letter] + _ALTERATIONS[sign]) % 12


def _note_name(spelling: int) -> str:
    alteration, place = divmod(spelling + 1, 7)
    if abs(alteration) > 1:
        return _note_name(spelling - 12 if alteration > 0 else spelling + 12)
    return ORDER_OF_SHARPS[place] + {-1: "b", 0: "", 1: "#"}[alteration]
