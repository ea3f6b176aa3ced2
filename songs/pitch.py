"""Names of MIDI pitches, and their places on a staff."""

import re

LETTERS = "CDEFGAB"
ORDER_OF_SHARPS = "FCGDAEB"
SEMITONES_OF_LETTER = dict(zip(LETTERS, (0, 2, 4, 5, 7, 9, 11), strict=True))
_F_DOUBLE_FLAT, _B_DOUBLE_SHARP = -15, 19
_SPELLINGS = ("C", "C#", "D", "Eb", "E", "F", "F#", "G", "G#", "A", "Bb", "B")


def class_name(pitch: int) -> str:
    return _SPELLINGS[pitch % 12]


def octave_of(pitch: int) -> int:
    return pitch // 12 - 1


def pitch_name(pitch: int, fifths: int = 0) -> str:
    letter, alteration, octave = spelled(pitch, fifths)
    return f"{letter}{'#' * alteration}{'b' * -alteration}{octave}"


def spelled(pitch: int, fifths: int) -> tuple[str, int, int]:
    """Letter, alteration and octave, in a key of that many sharps or, if negative, flats."""
    lowest = fifths - 3
    place = lowest + (7 * pitch - lowest) % 12
    alteration = (place + 1) // 7
    return ORDER_OF_SHARPS[(place + 1) % 7], alteration, octave_of(pitch - alteration)


def spelling_of(letter: str, alteration: int) -> int:
    """A name's place on the line of fifths: F is -1, C is 0, G is 1, and a sharp adds 7."""
    return ORDER_OF_SHARPS.index(letter) - 1 + 7 * alteration


def fifths_spelling(pitch: int, spelling: int | None, fifths: int) -> int:
    """The nearest key in which the pitch is spelled so. A transposed note has lost its spelling."""
    if spelling is None or (7 * spelling - pitch) % 12 or not _F_DOUBLE_FLAT <= spelling <= _B_DOUBLE_SHARP:
        return fifths
    return min(max(fifths, spelling - 8), spelling + 3)


def alterations_in_key(fifths: int) -> dict[str, int]:
    return {letter: (fifths + 6 - place) // 7 for place, letter in enumerate(ORDER_OF_SHARPS)}


def read_pitch(text: str) -> int | None:
    """As in F#3, or a MIDI number."""
    found = re.fullmatch(r"\s*(?:([A-Ga-g])([#b]?)(\d)|(\d{1,3}))\s*", text)
    if not found:
        return None
    letter, sign, octave, number = found.groups()
    pitch = (
        int(number)
        if number
        else 12 * (int(octave) + 1) + SEMITONES_OF_LETTER[letter.upper()] + (sign == "#") - (sign == "b")
    )
    return pitch if pitch <= 127 else None


def staff_step(pitch: int, fifths: int = 0) -> int:
    """Lines and spaces above middle C."""
    letter, _, octave = spelled(pitch, fifths)
    return LETTERS.index(letter) + 7 * (octave - 4)


def frequency_hz(pitch: float) -> float:
    return float(440.0 * 2 ** ((pitch - 69) / 12))
