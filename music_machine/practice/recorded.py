"""A take that is played into a session, message by message."""

import math
from collections import deque

from music_machine.instruments.messages import NoteHeard, NoteOff, NoteOn, Sustain
from music_machine.instruments.take import Take


class Recorded:
    """Hands a session the messages of a recorded take as their times come."""

    def __init__(self, take: Take | None) -> None:
        notes_s = (message.at_s for message in take or () if not isinstance(message, Sustain))
        self.ends_s = math.inf if take is None else max(notes_s, default=0.0)
        self.is_midi = take is not None and not any(isinstance(message, NoteHeard) for message in take)
        self.holds: set[int] = set()
        self._messages = deque(take or ())

    @property
    def next_s(self) -> float:
        return self._messages[0].at_s if self._messages else math.inf

    def pop(self) -> NoteOn | NoteOff | Sustain:
        return self._messages.popleft()

    def sounded(self, message: NoteOn | NoteOff) -> None:
        (self.holds.add if isinstance(message, NoteOn) else self.holds.discard)(message.pitch)
