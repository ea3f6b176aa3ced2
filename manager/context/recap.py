"""What must survive when old messages are dropped from the history."""

from collections import deque

import prompts
from manager.context.briefing import briefing
from manager.context.news import Arrived, Heard, News, settings_in_words
from manager.context.tokens import quoted
from music_machine.events import PracticeEnded
from music_machine.state import MachineState

_FIRST_TURNS_KEPT = 3
_LATEST_TAKES_KEPT = 5


class Recap:
    """Sums the workshop up, for a teacher whose old messages have been dropped."""

    def __init__(self, learner: str) -> None:
        self._learner = learner
        self._first_words: list[str] = []
        self._takes: deque[str] = deque(maxlen=_LATEST_TAKES_KEPT)
        self._take_count = 0
        self._known = ""

    def note(self, news: News, state: MachineState) -> None:
        if isinstance(news, Arrived) and news.known:
            self._known = f"\n{briefing(news.known)}"
        elif isinstance(news, Heard) and len(self._first_words) < _FIRST_TURNS_KEPT:
            self._first_words.append(quoted(news.text[:160]))
        elif isinstance(news, PracticeEnded):
            self._take_count += 1
            self._takes.append(
                prompts.message(
                    "recap_take",
                    title=quoted(state.song.title),
                    segment=news.review.segment,
                    mode=state.mode,
                    tempo=state.tempo_multiplier,
                    rating=news.review.rating,
                )
            )

    def in_words(self, state: MachineState) -> str:
        return (
            prompts.message(
                "recap",
                learner=self._learner,
                first_words=", ".join(self._first_words) or "-",
                take_count=self._take_count,
                takes="; ".join(self._takes) or "-",
                settings=settings_in_words(state),
            )
            + self._known
        )
