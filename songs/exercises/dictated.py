"""A tune that a learner has dictated, letter by letter."""

import re
from dataclasses import replace

from songs.errors import BadInput
from songs.exercises.generated import in_common_time
from songs.exercises.setting import Setting, signed
from songs.pitch import SEMITONES_OF_LETTER, spelling_of
from songs.score import Score

MOST_NOTES = 64
_NOTE = re.compile(r"([A-Ga-g])([#b]?)([0-9]?)")
_MIDDLE_C = 60


def dictated_tune(text: str, setting: Setting) -> Score:
    """In quarter notes, with the last held to the end of its bar."""
    names = text.replace(",", " ").split()
    if not 0 < len(names) <= MOST_NOTES:
        raise BadInput(f"A tune has 1 to {MOST_NOTES} notes. Name them, as in C D E F#4.")
    pitches: list[int] = []
    spellings = []
    for name in names:
        if not (found := _NOTE.fullmatch(name)):
            raise BadInput(f"{name[:20]!r} is no note. Write letters from A to G, as in C D E F#4.")
        letter, alteration = found[1].upper(), (found[2] == "#") - (found[2] == "b")
        semitones = SEMITONES_OF_LETTER[letter] + alteration
        pitch = 12 * (int(found[3]) + 1) + semitones if found[3] else _nearest(semitones, pitches, setting)
        if not setting.has(pitch):
            raise BadInput(f"{letter}{name[1:]} {setting.why_not(pitch)}. Choose other notes.")
        pitches.append(pitch)
        spellings.append(spelling_of(letter, alteration))
    lengths = [1] * (len(pitches) - 1) + [1 + -len(pitches) % 4]
    # The song on the stand has no say in this one's key or hand.
    own = replace(setting, fifths=0, left_hand=not setting.wind and max(pitches) < _MIDDLE_C)
    tune = in_common_time("My tune", pitches, lengths, own)
    notes = (replace(note, spelling=each) for note, each in zip(tune.notes, spellings, strict=True))
    return signed(replace(tune, notes=tuple(notes)), "hand")


def _nearest(semitones: int, before: list[int], setting: Setting) -> int:
    """The first note, and one as far up as down, goes toward the middle of the home octave."""
    home = (setting.wind.lowest if setting.wind else _MIDDLE_C) + 5.5
    last = before[-1] if before else home
    return min(
        range(semitones % 12, 128, 12),
        key=lambda pitch: (not setting.has(pitch), abs(pitch - last), abs(pitch - home)),
    )
