"""The computer keyboard as a flute.

Six keys are the holes and two are the breath. Many keyboards cannot report seven keys at once, and a
beginner knows no fingerings yet, so each number key also plays one whole note: fingers and breath.
"""

from music_machine.instruments.messages import NoteOff, NoteOn
from songs.flute import Fingering, fingering_of, sounding_pitch

HOLE_KEYS = ("s", "d", "f", "j", "k", "l")
SOFT_BREATH_KEY = "space"
HARD_BREATH_KEY = "shift"
PITCH_OF_NUMBER_KEY = dict(zip("1234567890-", (60, 62, 64, 65, 67, 69, 71, 72, 74, 76, 70), strict=True))


def number_key_for(pitch: int) -> str:
    """The easy way to play a note: "5", or "↑5" with hard breath."""
    keys = {pitch: key for key, pitch in PITCH_OF_NUMBER_KEY.items()}
    return keys.get(pitch) or (f"↑{keys[pitch - 12]}" if pitch - 12 in keys else "")


class KeyboardFlute:
    """Turns presses of the computer's keys into a flute's holes and notes."""

    def __init__(self) -> None:
        self._held: list[str] = []
        self._sounding: int | None = None
        self._using_numbers = True

    @property
    def in_use(self) -> bool:
        return bool(self._held)

    @property
    def covered(self) -> Fingering:
        holes = tuple(key in self._held for key in HOLE_KEYS)
        if self._number_key and self._sounding:
            return fingering_of(self._sounding) or holes
        return holes

    def press(self, key: str, at_s: float) -> list[NoteOn | NoteOff]:
        if key in self._held:
            return []
        self._held.append(key)
        if key != HARD_BREATH_KEY:
            self._using_numbers = key in PITCH_OF_NUMBER_KEY
        return self._changes(at_s)

    def release(self, key: str, at_s: float) -> list[NoteOn | NoteOff]:
        if key not in self._held:
            return []
        self._held.remove(key)
        return self._changes(at_s)

    def release_all(self, at_s: float) -> list[NoteOn | NoteOff]:
        self._held.clear()
        return self._changes(at_s)

    @property
    def _number_key(self) -> str | None:
        return next((key for key in reversed(self._held) if key in PITCH_OF_NUMBER_KEY), None)

    def _pitch(self) -> int | None:
        hard = HARD_BREATH_KEY in self._held
        if key := self._number_key:
            pitch = PITCH_OF_NUMBER_KEY[key]
            return pitch + 12 if hard and pitch <= 72 else pitch
        # Someone on the number keys presses Shift ahead of the note, and means no sound by it.
        if SOFT_BREATH_KEY in self._held or (hard and not self._using_numbers):
            return sounding_pitch(tuple(key in self._held for key in HOLE_KEYS), hard)
        return None

    def _changes(self, at_s: float) -> list[NoteOn | NoteOff]:
        before, self._sounding = self._sounding, self._pitch()
        if before == self._sounding:
            return []
        changes: list[NoteOn | NoteOff] = [] if before is None else [NoteOff(at_s, before)]
        if self._sounding is not None:
            changes.append(NoteOn(at_s, self._sounding, 0.85 if self._sounding >= 72 else 0.65))
        return changes
