"""A recorded workshop's sound and guidance, played on time with no session behind them."""

import math
from collections import deque
from dataclasses import dataclass, replace

from music_machine.haptics.comfort import Comfort
from music_machine.haptics.gloves import Guide
from music_machine.instruments.messages import NoteOff, NoteOn
from music_machine.instruments.tones import FLUTE, Timbre, Tone
from music_machine.judging.passage import Click

Moment = NoteOn | NoteOff | Guide


@dataclass(frozen=True)
class Playback:
    """It replaces any before it, so an empty one stops. Times are on the machine's clock."""

    moments: tuple[Moment, ...] = ()
    clicks: tuple[Click, ...] = ()
    reference: tuple[Tone, ...] = ()
    timbre: Timbre = FLUTE


class Player:
    """Plays a replay's sounds and glove moves at their times."""

    def __init__(self) -> None:
        self._moments: deque[Moment] = deque()
        self._pitches: set[int] = set()
        self._fingers: set[int] = set()

    @property
    def deadline_s(self) -> float:
        return self._moments[0].at_s if self._moments else math.inf

    @property
    def guiding(self) -> bool:
        return bool(self._fingers)

    def load(self, playback: Playback, comfort: Comfort, now_s: float) -> list[Moment]:
        """Returns what ends the notes and pushes that are under way."""
        self._moments = deque()
        for moment in playback.moments:
            if not isinstance(moment, Guide):
                self._moments.append(moment)
            elif moment.finger not in comfort.spared:
                self._moments.append(replace(moment, strength=round(moment.strength * comfort.strength, 3)))
        return self._let_go(now_s)

    def advance(self, now_s: float) -> list[Moment]:
        due: list[Moment] = []
        while self.deadline_s <= now_s:
            due.append(moment := self._moments.popleft())
            if isinstance(moment, Guide):
                (self._fingers.discard if moment.direction == "release" else self._fingers.add)(moment.finger)
            else:
                (self._pitches.add if isinstance(moment, NoteOn) else self._pitches.discard)(moment.pitch)
        # A journal that a crash cut short ends with fingers pushed.
        return due if self._moments else due + self._let_go(now_s)

    def _let_go(self, now_s: float) -> list[Moment]:
        pitches, fingers, self._pitches, self._fingers = self._pitches, self._fingers, set(), set()
        return [
            *(NoteOff(now_s, p) for p in pitches),
            *(Guide(now_s, finger, "release") for finger in fingers),
        ]
