"""The six-hole flute in C. Fingers count from the mouthpiece: left index is 0, right ring is 5."""

Fingering = tuple[bool, ...]

FINGERS = range(6)
LOWEST_PITCH = 60
HIGHEST_PITCH = 84
B_FLAT = 10

_HOLES_OF_CLASS = {
    0: "111111",
    2: "111110",
    4: "111100",
    5: "111000",
    7: "110000",
    9: "100000",
    B_FLAT: "011000",
    11: "000000",
}
_CLASS_OF_FIRST_OPEN_HOLE = (11, 9, 7, 5, 4, 2, 0)
_UPPER_C = (False, True, True, True, True, True)
PITCH_CLASSES = frozenset(_HOLES_OF_CLASS)


def playable(pitch: int) -> bool:
    return LOWEST_PITCH <= pitch <= HIGHEST_PITCH and pitch % 12 in PITCH_CLASSES


def fingering_of(pitch: int) -> Fingering | None:
    """Which holes are covered, or None for a note that the flute lacks."""
    if pitch == HIGHEST_PITCH:
        return _UPPER_C
    holes = _HOLES_OF_CLASS.get(pitch % 12)
    return None if holes is None else tuple(hole == "1" for hole in holes)


def needs_hard_breath(pitch: int) -> bool:
    return pitch >= LOWEST_PITCH + 12


def sounding_pitch(covered: Fingering, hard_breath: bool) -> int:
    """The first open hole decides the note, but for the two cross fingerings."""
    if covered == _UPPER_C:
        above_lowest = 12
    elif covered[:4] == (False, True, True, False):
        above_lowest = B_FLAT
    else:
        above_lowest = _CLASS_OF_FIRST_OPEN_HOLE[(*covered, False).index(False)]
    return LOWEST_PITCH + above_lowest + 12 * hard_breath


def describe_fingering(pitch: int) -> str:
    covered = fingering_of(pitch) or ()
    count = sum(covered)
    if covered[:count] == (True,) * count:
        tops = ("hole", "two holes", "three holes", "four holes", "five holes")
        holes = ("leave all holes open", *(f"cover the top {top}" for top in tops), "cover all holes")[count]
    else:
        holes = "cover all but the top hole" if count == 5 else "cover the second and third holes"
    return f"{holes}, {'hard' if needs_hard_breath(pitch) else 'soft'} breath"
