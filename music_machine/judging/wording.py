"""Times and intervals in words."""


def in_ms(seconds: float) -> str:
    """To the nearest ten, and without its sign."""
    return f"{10 * round(100 * abs(seconds))} ms"


def name_interval(semitones: int) -> str:
    """Without its direction."""
    octaves, rest = divmod(size := abs(semitones), 12)
    if rest:
        return "a semitone" if size == 1 else f"{size} semitones"
    return "an octave" if octaves == 1 else f"{octaves} octaves"
