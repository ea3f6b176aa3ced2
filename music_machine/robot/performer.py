"""The MIDI that a physical robot gets: the reference for its piano, and controllers for its face."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from music_machine.judging.passage import Written
from music_machine.robot.face import LIP_STEP_S, MOODS, Lips, Mood

Message = tuple[int, ...]

_NOTE_OFF, _NOTE_ON, _CONTROLLER = 0x80, 0x90, 0xB0
_ALL_NOTES_OFF = 123
_VELOCITY = 69
_PIANO_KEYS = range(21, 109)
# A mechanical finger needs time to rise, most of all before it strikes the same key again.
_LIFT_S, _LIFT_BEFORE_REPEAT_S = 0.02, 0.11
# A receiver that has had Active Sensing lets go of its notes after 300 ms without a message.
_ACTIVE_SENSING, _SENSING_EVERY_S = (0xFE,), 0.2


@dataclass(frozen=True)
class RobotSettings:
    port_name: str
    channel: int = 1
    mouth_controller: int | None = None
    mood_controller: int | None = None


class Performer:
    """Turns the machine's events and the teacher's speech into the robot's timed MIDI."""

    def __init__(self, settings: RobotSettings) -> None:
        self.lips = Lips()
        self.mood: Mood = "idle"
        self._settings = settings
        self._channel = settings.channel - 1
        self._keys: deque[tuple[float, int, int]] = deque()
        """Time, pitch and velocity, which is 0 to let go."""
        self._held: set[int] = set()
        self._controllers: dict[int, int] = {}
        self._advanced_s = self._sensing_s = -math.inf

    @property
    def deadline_s(self) -> float:
        talking = self._settings.mouth_controller is not None and self._advanced_s < self.lips.still_from_s
        lips_s = self._advanced_s + LIP_STEP_S if talking else math.inf
        return min(self._sensing_s, lips_s, self._keys[0][0] if self._keys else math.inf)

    def play(self, origin_s: float, notes: Sequence[Written]) -> None:
        for note, following in zip_longest(notes, notes[1:]):
            up_s = note.end_s
            if following:
                lift_s = _LIFT_BEFORE_REPEAT_S if following.pitch == note.pitch else _LIFT_S
                up_s = min(up_s, max(following.onset_s - lift_s, note.onset_s + note.length_s / 4))
            self._keys += [(origin_s + note.onset_s, note.pitch, _VELOCITY), (origin_s + up_s, note.pitch, 0)]

    def strike(self, at_s: float, pitch: int, length_s: float, loudness: float) -> None:
        """A key that is still down is let go first."""
        lift_s = at_s - _LIFT_BEFORE_REPEAT_S
        keys = [
            (min(when_s, lift_s) if (key, speed) == (pitch, 0) else when_s, key, speed)
            for when_s, key, speed in self._keys
        ]
        velocity = min(127, max(1, round(127 * loudness)))
        keys += [
            (at_s, pitch, velocity),
            (at_s + max(length_s - _LIFT_BEFORE_REPEAT_S, length_s / 2), pitch, 0),
        ]
        self._keys = deque(sorted(keys, key=lambda key: key[0]))

    def stop(self) -> None:
        self._keys = deque((-math.inf, pitch, 0) for pitch in self._held)

    def advance(self, now_s: float) -> list[Message]:
        messages: list[Message] = []
        self._advanced_s = now_s
        while self._keys and self._keys[0][0] <= now_s:
            _, pitch, velocity = self._keys.popleft()
            (self._held.add if velocity else self._held.discard)(pitch)
            messages.append((_NOTE_ON | self._channel, pitch, velocity) if velocity else self._off(pitch))
        if self._sensing_s <= now_s:
            self._sensing_s = now_s + _SENSING_EVERY_S
            messages.append(_ACTIVE_SENSING)
        face = self._face(self.lips.opening(now_s), self.mood)
        changed = {number: value for number, value in face.items() if self._controllers.get(number) != value}
        self._controllers = face
        return messages + self._as_messages(changed)

    def at_rest(self) -> list[Message]:
        """For a robot in an unknown state. Not every one obeys All Notes Off, so each key is named too."""
        controllers = {_ALL_NOTES_OFF: 0, **self._face(0.0, "idle")}
        return [*self._as_messages(controllers), *map(self._off, _PIANO_KEYS)]

    def _face(self, opening: float, mood: Mood) -> dict[int, int]:
        values = (
            (self._settings.mouth_controller, round(127 * opening)),
            (self._settings.mood_controller, MOODS.index(mood)),
        )
        return {number: value for number, value in values if number is not None}

    def _as_messages(self, controllers: dict[int, int]) -> list[Message]:
        return [(_CONTROLLER | self._channel, number, value) for number, value in controllers.items()]

    def _off(self, pitch: int) -> Message:
        return _NOTE_OFF | self._channel, pitch, 0
