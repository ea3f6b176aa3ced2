"""The pushes that are known before their time: those on every note, in fixed timing."""

import math
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from music_machine.haptics.gloves import Guide
from music_machine.haptics.policy import Policy
from music_machine.haptics.settings import Haptics
from music_machine.judging.passage import Passage
from songs.winds import Wind

_SERVO_STILL_THERE_S = 0.08


class Foreseen(NamedTuple):
    pushes: list[Guide]
    before: list[Guide]
    """The pushes that the fingers will be coming from."""


class Foresight:
    """Lists the coming pushes, so that slow gloves can set off early."""

    def __init__(self, origin_s: float, passage: Passage, haptics: Haptics, wind: Wind | None = None) -> None:
        self._wind = wind
        self._origin_s = origin_s
        self._haptics = haptics
        self._notes = deque(passage.notes if haptics.timing == "fixed" else ())
        self._last: list[Guide] = []
        self._last_ends_s = -math.inf

    def until(self, time_s: float) -> Iterator[Foreseen]:
        """Each note's, once. Times are on the machine's clock."""
        while self._notes and (onset_s := self._origin_s + self._notes[0].onset_s) <= time_s:
            note, policy = self._notes.popleft(), Policy(self._haptics, self._wind)
            policy.cue("every_note", note.pitch, onset_s, onset_s + note.length_s, None)
            still_held = self._last if onset_s - self._last_ends_s < _SERVO_STILL_THERE_S else []
            self._last, self._last_ends_s = policy.advance(onset_s), policy.deadline_s
            yield Foreseen(self._last, still_held)
