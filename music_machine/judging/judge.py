"""What the four live judges share."""

from typing import Protocol

from music_machine.judging.review import Finding
from music_machine.judging.settling import PlayedNote

CLOSING_PAUSE_S = 0.4


class Judge(Protocol):
    """Gives verdicts as notes come in. There is one for a melody or chords, timed or waiting."""

    @property
    def position(self) -> int: ...
    @property
    def deadline_s(self) -> float: ...
    def note_began(self, played: PlayedNote) -> None: ...
    def advance(self, now_s: float) -> list[Finding]: ...
    def finish(self, now_s: float, completed: bool) -> list[Finding]: ...
