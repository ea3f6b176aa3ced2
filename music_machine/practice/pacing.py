"""The two timings of a practice session, each joining a judge to the cues for guidance."""

import math
from typing import Protocol

from music_machine.haptics.cues import FixedCues, FreeCues
from music_machine.haptics.policy import Policy
from music_machine.judging.judge import CLOSING_PAUSE_S, Judge
from music_machine.judging.melody_waiting import WaitingMelodyJudge
from music_machine.judging.passage import Passage
from music_machine.judging.review import Finding
from music_machine.judging.settling import NoteSettler, PlayedNote


class Pacing(Protocol):
    """How a session moves through its passage: by the metronome, by waiting or by following.

    All times are on the take's clock.
    """

    @property
    def position(self) -> int: ...
    @property
    def deadline_s(self) -> float: ...
    @property
    def over_s(self) -> float:
        """When the session ends by itself, as things stand."""

    def note_began(self, played: PlayedNote) -> None: ...
    def note_settled(self, played: PlayedNote, now_s: float) -> None: ...
    def advance(self, now_s: float) -> list[Finding]: ...
    def finish(self, now_s: float, completed: bool) -> list[Finding]: ...


class FixedPacing:
    """The metronome moves the playhead, and a timed judge listens. A keyboard has no cues."""

    def __init__(self, passage: Passage, judge: Judge, cues: FixedCues | None) -> None:
        self._passage = passage
        self._judge = judge
        self._cues = cues

    @property
    def position(self) -> int:
        return self._judge.position

    @property
    def deadline_s(self) -> float:
        return min(self._judge.deadline_s, self._cues.deadline_s if self._cues else math.inf)

    @property
    def over_s(self) -> float:
        judged = self.position == len(self._passage.notes)
        return self._passage.length_s + CLOSING_PAUSE_S if judged else math.inf

    def note_began(self, played: PlayedNote) -> None:
        self._judge.note_began(played)
        if self._cues:
            self._cues.note_began(played)

    def note_settled(self, played: PlayedNote, now_s: float) -> None:
        if self._cues:
            self._cues.note_settled(played, now_s)

    def advance(self, now_s: float) -> list[Finding]:
        if self._cues:
            self._cues.advance(now_s)
        return self._judge.advance(now_s)

    def finish(self, now_s: float, completed: bool) -> list[Finding]:
        return self._judge.finish(now_s, completed)


class FreePacing:
    """The playhead waits for the learner, and a waiting judge listens.

    `playing_ends_s` is when a recorded take runs out. A live learner has as long as they need.
    """

    def __init__(self, passage: Passage, policy: Policy, settler: NoteSettler, playing_ends_s: float) -> None:
        self._notes = passage.notes
        self._judge = WaitingMelodyJudge(passage)
        self._cues = FreeCues(passage, policy, settler)
        self._settler = settler
        self._playing_ends_s = playing_ends_s
        self._done_s = math.inf
        self.position = 0

    @property
    def deadline_s(self) -> float:
        return min(self._judge.deadline_s, self._cues.deadline_s)

    @property
    def over_s(self) -> float:
        return min(self._done_s, self._playing_ends_s) + CLOSING_PAUSE_S

    def note_began(self, played: PlayedNote) -> None:
        self._judge.note_began(played)

    def note_settled(self, played: PlayedNote, now_s: float) -> None:
        attempt = self._judge.note_settled(played)
        self._follow(now_s)
        if attempt and self._judge.stuck:
            self._cues.wrong_note(played, now_s)

    def advance(self, now_s: float) -> list[Finding]:
        findings = self._judge.advance(now_s)
        self._follow(now_s)
        self._cues.advance(now_s)
        if self.position == len(self._notes) and self._settler.sounding_pitch is None:
            self._done_s = min(self._done_s, now_s)
        return findings

    def finish(self, now_s: float, completed: bool) -> list[Finding]:
        return self._judge.finish(gave_up=completed)

    def _follow(self, now_s: float) -> None:
        if self._judge.position != self.position:
            self.position = self._judge.position
            self._cues.moved_on(self.position, now_s)
            finished = self.position == len(self._notes)
            self._done_s = now_s + self._notes[-1].length_s if finished else math.inf
