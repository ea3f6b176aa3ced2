"""What must survive when old messages are dropped from the history."""

from collections import deque

import prompts
from manager.context.briefing import briefing
from manager.context.news import (
    Arrived,
    Attached,
    Heard,
    News,
    Surroundings,
    in_words,
    settings_in_words,
    surroundings_in_words,
)
from manager.context.take_report import counts_in_words
from manager.context.tokens import quoted
from music_machine.events import PracticeEnded
from music_machine.state import MachineState

_FIRST_TURNS_KEPT = 3
_LATEST_TAKES_KEPT, _LATEST_REMARKS_KEPT = 5, 4


class Recap:
    """Sums the workshop up, for a teacher whose old messages have been dropped."""

    def __init__(self, learner: str) -> None:
        self._learner = learner
        self._first_words: list[str] = []
        self._takes: deque[str] = deque(maxlen=_LATEST_TAKES_KEPT)
        self._take_count = 0
        self._saved: deque[str] = deque(maxlen=_LATEST_REMARKS_KEPT)
        self._known = self._attached = ""
        self._surroundings = Surroundings()

    def note(self, news: News, state: MachineState) -> None:
        if isinstance(news, Arrived):
            self._surroundings = news.surroundings
            self._known = f"{prompts.message('recap_known')}\n{briefing(news.known)}" if news.known else ""
        elif isinstance(news, Attached):
            self._attached = in_words(news, self._learner, state)
        elif isinstance(news, Heard) and len(self._first_words) < _FIRST_TURNS_KEPT:
            self._first_words.append(quoted(news.text[:160]))
        elif isinstance(news, PracticeEnded):
            self._take_count += 1
            hand = "" if state.hands == "both" else f", {state.hands} hand"
            self._takes.append(
                prompts.message(
                    "recap_take",
                    title=quoted(state.song.title),
                    segment=f"{news.review.where}{hand}",
                    mode=state.mode,
                    tempo=state.tempo_multiplier,
                    counts=counts_in_words(news.review),
                )
            )

    def note_saved(self, about: str, text: str) -> None:
        self._saved.append(f"{about} {quoted(text[:160])}")

    def in_words(self, state: MachineState) -> str:
        recap = prompts.message(
            "recap",
            learner=self._learner,
            first_words=", ".join(self._first_words) or "-",
            take_count=self._take_count,
            takes="; ".join(self._takes) or "-",
            surroundings=surroundings_in_words(self._surroundings, state),
            settings=settings_in_words(state),
        )
        saved = prompts.message("recap_saved", saved="; ".join(self._saved)) if self._saved else ""
        return "\n".join(filter(None, [recap, saved, self._attached, self._known]))
