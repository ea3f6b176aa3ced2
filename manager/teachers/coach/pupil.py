"""What the coach has learned of the learner, and of how today has gone."""

import math
from dataclasses import dataclass, field
from datetime import date

from music_machine.judging.review import Review

OLDEST_SMALL_CHILD = 7
_SHORT_LESSON_MINUTES = 10


@dataclass
class Pupil:
    age: int | None = None
    has_played: bool | None = None
    goal: str = ""
    goal_by: date | None = None
    minutes: int | None = None
    """How long this lesson is to be."""
    began_s: float | None = None
    """When the first music after they said so began."""
    now_s: float = 0.0
    """As of the latest music."""
    pieces_under_way: tuple[str, ...] = ()
    homework: str = ""
    wants_less_talk: bool = False
    takes: list[tuple[str, Review]] = field(default_factory=list)
    """Today's, each with its song."""
    takes_of_songs: list[tuple[str, Review]] = field(default_factory=list)
    """Those that were of no exercise."""

    @property
    def is_new_to_music(self) -> bool:
        return self.has_played is False

    @property
    def needs_small_steps(self) -> bool:
        in_a_hurry = self.minutes is not None and self.minutes <= _SHORT_LESSON_MINUTES
        return in_a_hurry or (self.age is not None and self.age <= OLDEST_SMALL_CHILD)

    @property
    def minutes_left(self) -> int | None:
        if self.minutes is None or self.began_s is None:
            return self.minutes
        if self.began_s == math.inf:
            return 0
        return max(0, round(self.minutes - (self.now_s - self.began_s) / 60))

    def has_run_out_of_time(self, now_s: float) -> bool:
        return (
            self.minutes is not None
            and self.began_s is not None
            and now_s - self.began_s >= 60 * self.minutes
        )
