"""Names of MIDI pitches, and their places on a staff."""

LETTERS = "CDEFGAB"
SEMITONES_OF_LETTER = dict(zip(LETTERS, (0, 2, 4, 5, 7, 9, 11), strict=True))
_SPELLINGS = ("C", "C#", "D", "Eb", "E", "F", "F#", "G", "G#", "A", "Bb", "B")


def class_name(pitch: int) -> str:
    return _SPELLINGS[pitch % 12]


def octave_of(pitch: int) -> int:
    return pitch // 12 - 1


def pitch_name(pitch: int) -> str:
    return f"{class_name(pitch)}{octave_of(pitch)}"


def staff_step(pitch: int) -> int:
    """Lines and spaces above middle C."""
    return LETTERS.index(class_name(pitch)[0]) + 7 * (octave_of(pitch) - 4)


def frequency_hz(pitch: float) -> float:
    return float(440.0 * 2 ** ((pitch - 69) / 12))
