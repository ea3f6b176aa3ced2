"""The news that the teacher has not had yet, and when it is worth waking the teacher for it."""

import math

from manager.context.news import Arrived, ByHand, Cued, GlovesChanged, Heard, News, Silence
from music_machine.commands import Command
from music_machine.events import PracticeEnded, Progress, ReferenceEnded, RoutineEnded
from music_machine.state import Activity

HAND_SETTLING_S = 2.0
SILENCES_S = (60.0, 240.0)
SILENCE_IN_FREE_PRACTICE_S = 20.0
# A teacher left alone in a room, restarting take after take, must not run up a bill.
_PATIENCE = 30
_COST_OF_EMPTY_TURN = 3
_GOING_BADLY_BELOW, _FEWEST_BARS_WORTH_SAVING = 0.5, 2


def calls_for_action(report: Progress) -> bool:
    """All that a teacher can do in a take is stop it. Where the music waits, nobody is left behind."""
    review = report.review
    return (
        review.timed
        and review.accuracy < _GOING_BADLY_BELOW
        and report.bars_left >= _FEWEST_BARS_WORTH_SAVING
    )


class Agenda:
    """Holds the news for the teacher, and says when it is due."""

    def __init__(self) -> None:
        self._news: list[News] = []
        self._urgent = False
        self._hand_settles_s = math.inf
        self._last_sign_s = 0.0
        self._silences_told = 0
        self._played = False
        self._unprompted = 0

    @property
    def news(self) -> tuple[News, ...]:
        return tuple(self._news)

    def add(self, news: News, now_s: float) -> None:
        if isinstance(news, ByHand):
            topic = _topic(news.command)
            self._news = [n for n in self._news if not (isinstance(n, ByHand) and _topic(n.command) == topic)]
            self._hand_settles_s = now_s + HAND_SETTLING_S
        elif isinstance(news, PracticeEnded):
            self._news = [n for n in self._news if not isinstance(n, Progress)]
        self._news.append(news)
        if isinstance(news, Heard | ByHand | Cued):
            self._unprompted = self._silences_told = 0
        elif isinstance(news, PracticeEnded | ReferenceEnded | RoutineEnded) and not getattr(
            news, "in_routine", False
        ):
            self._unprompted += 1 if self._played else _COST_OF_EMPTY_TURN
            self._played = False
        ended = isinstance(news, PracticeEnded) or (isinstance(news, ReferenceEnded) and news.completed)
        ended = ended and not getattr(news, "in_routine", False)
        if (
            isinstance(news, Arrived | Heard | GlovesChanged | Progress | Silence | Cued | RoutineEnded)
            or ended
        ):
            self._urgent = self._unprompted <= _PATIENCE
        if not isinstance(news, Silence):
            self._last_sign_s = now_s

    def note_played(self, now_s: float) -> None:
        self._last_sign_s, self._silences_told, self._played = now_s, 0, True

    def teacher_waits(self, now_s: float) -> None:
        if not self._silences_told:
            self._last_sign_s = now_s

    def due_s(self, activity: Activity, free_timing: bool) -> float:
        """When the teacher should next be woken, if nothing else happens."""
        if self._urgent:
            return -math.inf
        hand_s = self._hand_settles_s if activity == "idle" else math.inf
        return min(hand_s, self._silence_s(activity, free_timing))

    def notice_silence(self, now_s: float, activity: Activity, free_timing: bool) -> None:
        if self._silence_s(activity, free_timing) <= now_s:
            self._silences_told += 1
            self.add(Silence(now_s - self._last_sign_s), now_s)

    def take(self) -> list[News]:
        news, self._news = self._news, []
        self._urgent, self._hand_settles_s = False, math.inf
        return news

    def _silence_s(self, activity: Activity, free_timing: bool) -> float:
        if self._silences_told >= len(SILENCES_S):
            return math.inf
        if activity == "idle":
            return self._last_sign_s + SILENCES_S[self._silences_told]
        if activity == "practice" and free_timing:
            return self._last_sign_s + SILENCE_IN_FREE_PRACTICE_S * (1 + 3 * self._silences_told)
        return math.inf


def _topic(command: Command) -> tuple[object, ...]:
    return type(command), getattr(command, "channel", None), getattr(command, "name", None)
