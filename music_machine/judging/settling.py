"""Tells the notes that a learner means from those that a finger change passes through."""

import math
from dataclasses import dataclass
from typing import Protocol

from music_machine.judging.passage import Written

SETTLING_S = 0.08
_SAME_ATTACK_S = 0.035


class Sounded(Protocol):
    """A played note, live or recorded."""

    @property
    def pitch(self) -> int: ...
    @property
    def onset_s(self) -> float: ...
    @property
    def end_s(self) -> float: ...


@dataclass(eq=False)
class PlayedNote:
    """A note that the learner played, which may still be sounding."""

    pitch: int
    onset_s: float
    end_s: float = math.inf
    settled: bool = False
    loudness: float = 0.7
    resumes: bool = False
    """It is the note from before, come back after a finger's wobble."""
    heard: bool = False
    """It came through a microphone."""

    @property
    def length_s(self) -> float:
        return self.end_s - self.onset_s

    @property
    def taken_back(self) -> bool:
        """The listener has since given it another pitch."""
        return self.heard and self.length_s < _SAME_ATTACK_S

    @property
    def meant(self) -> bool:
        return self.settled and not self.resumes and not self.taken_back

    def passes_for(self, written: Written) -> bool:
        """Too brief to be an attempt at that note. Where the music itself is that quick, nothing is."""
        return self.length_s < min(SETTLING_S, 0.4 * written.length_s)


class NoteSettler:
    """Holds each played note back until it has lasted long enough to be meant."""

    def __init__(self) -> None:
        self._sounding: dict[int, PlayedNote] = {}
        self._ended: dict[int, PlayedNote] = {}
        self._last_settled: PlayedNote | None = None
        self._wobbled = False

    @property
    def sounding_pitch(self) -> int | None:
        return next(reversed(self._sounding), None)

    @property
    def deadline_s(self) -> float:
        return min(
            (n.onset_s + SETTLING_S for n in self._sounding.values() if not n.settled), default=math.inf
        )

    def begin(self, pitch: int, now_s: float, loudness: float = 0.7, heard: bool = False) -> PlayedNote:
        self.end(pitch, now_s)
        played = self._sounding[pitch] = PlayedNote(pitch, now_s, loudness=loudness, heard=heard)
        if self._last_settled:
            same = self._last_settled.pitch == pitch
            played.resumes = same and self._wobbled
            self._wobbled = not same
        return played

    def end(self, pitch: int, now_s: float) -> None:
        if played := self._sounding.pop(pitch, None):
            played.end_s = max(now_s, played.onset_s)
            self._ended[pitch] = played

    def go_on(self, pitch: int) -> None:
        """The last note of that pitch has not ended after all."""
        if pitch not in self._sounding and (played := self._ended.pop(pitch, None)):
            played.end_s, self._sounding[pitch] = math.inf, played

    def newly_settled(self, now_s: float) -> list[PlayedNote]:
        settled = [n for n in self._sounding.values() if not n.settled and n.onset_s + SETTLING_S <= now_s]
        for note in settled:
            note.settled = True
            self._last_settled, self._wobbled = note, False
        return settled
