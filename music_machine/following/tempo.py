"""When the player will reach a coming place, from how they have played so far."""

import math

from music_machine.judging.passage import Passage

_MEMORY_S = 0.7
_HABIT_FOLLOWS, _MOST_HABIT = 0.3, 0.35
_MOST_SURPRISE, _PAUSE = 0.45, 2.5
_SLOWEST, _FASTEST = 6.0, 0.2


class Tempo:
    """Predicts when the player will reach a coming place.

    A running tempo, and the player's habits within the bar, such as a dotted note that is always long.
    """

    def __init__(self, passage: Passage) -> None:
        self.pace = 1.0
        """Seconds played for each second written."""
        self.written_s = self.heard_s = 0.0
        self._passage = passage
        self._intervals = 0
        self._habits: dict[tuple[float, float], float] = {}

    def restart(self, written_s: float, heard_s: float) -> None:
        self.written_s, self.heard_s = written_s, heard_s

    def reached(self, written_s: float, heard_s: float) -> None:
        span_s, took_s = written_s - self.written_s, heard_s - self.heard_s
        paused = self._intervals and took_s > _PAUSE * self.pace * span_s + 0.3
        if span_s > 0 and took_s > 0 and not paused:
            figure = self._figure(written_s)
            habit = self._habits.get(figure, 0.0)
            surprise = math.log(took_s / span_s / self.pace) - habit
            self._intervals += 1
            if self._intervals > 2:
                surprise = min(_MOST_SURPRISE, max(-_MOST_SURPRISE, surprise))
                self._habits[figure] = min(_MOST_HABIT, max(-_MOST_HABIT, habit + _HABIT_FOLLOWS * surprise))
            weight = max(1 / self._intervals, 1 - math.exp(-self.pace * span_s / _MEMORY_S))
            self.pace = min(_SLOWEST, max(_FASTEST, self.pace * math.exp(weight * surprise)))
        self.restart(written_s, heard_s)

    def pace_until(self, written_s: float) -> float:
        return self.pace * math.exp(self._habits.get(self._figure(written_s), 0.0))

    def _figure(self, until_s: float) -> tuple[float, float]:
        start, end = (self._passage.quarters_at(at_s) for at_s in (self.written_s, until_s))
        downbeat = float(self._passage.score.bar_at(start + 1e-6).downbeat_quarters)
        return round(start - downbeat, 3), round(end - start, 3)
