"""Simulated learners of several kinds. Their rules are our own guesses, fitted to nobody."""

import random
from collections import defaultdict
from dataclasses import dataclass

from manager.simulated.slips import arrivals_of, play
from music_machine.events import Event, ReferenceStarted
from music_machine.instruments.take import Take
from music_machine.judging.passage import Passage, Written
from music_machine.state import MachineState


@dataclass(frozen=True)
class Kind:
    song: str
    slip_rate: float
    """On bars never played before, at full speed, with no help."""
    learning: float
    """The share of that rate which one unaided take of a bar removes."""
    habit: str = ""
    habit_rate: float = 0.0
    wishes: tuple[str, ...] = ()
    hard_change: tuple[int, int] | None = None
    """A finger lags in it, in any song, until it has been played or felt often enough."""


KINDS = {
    "beginner": Kind("Mary Had a Little Lamb", 0.35, 0.3, wishes=("Let me hear it.",)),
    "quick": Kind("Ode to Joy", 0.1, 0.5, wishes=("This is too easy.",)),
    "struggling": Kind(
        "Twinkle Twinkle Little Star", 0.85, 0.18, wishes=("This is too hard.", "Slower, please.")
    ),
    "overblower": Kind("London Bridge", 0.1, 0.3, "high", 0.4),
    "dragger": Kind("Go Tell Aunt Rhody", 0.1, 0.3, "late", 0.5),
    "impatient": Kind(
        "Lightly Row", 0.45, 0.25, "early", 0.15, ("Faster!", "Take the gloves off.", "Next part.")
    ),
    "fumbler": Kind("Twinkle Twinkle Little Star", 0.04, 0.3, hard_change=(60, 67)),
    "clipper": Kind("Au Clair de la Lune", 0.05, 0.3, "short", 0.9, ("What do the red signs mean?",)),
}
_WISH_RATE = 0.2
_ADVICE_FOR = {
    "high": ("soft", "gentl", "octave"),
    "late": ("late", "drag"),
    "early": ("early", "rush"),
    "short": ("hold", "long"),
}
_HABIT_LEFT_AFTER_ADVICE = 0.6
_TRIES_BEFORE_A_CHANGE_IMPROVES, _LAG_LEFT_AFTER_A_TRY = 6, 0.8


class SimulatedLearner:
    """Plays and answers like one kind of learner, for scoring a teacher."""

    def __init__(self, kind: Kind, seed: int) -> None:
        self._kind = kind
        self._chance = random.Random(seed)
        self._habit_rate = kind.habit_rate
        self._changes_tried = 0
        self._practice: dict[tuple[str, int], float] = defaultdict(float)

    def play(self, state: MachineState) -> Take:
        """The less help, the more is learned."""
        take, segment = self.attempt(state), state.segment
        for bar in range(segment.first_bar, segment.last_bar + 1):
            self._practice[state.song.title, bar] += 1 - 0.7 * _help_in(state)
        self._go_through(state.passage())
        return take

    def follow(self, event: Event) -> None:
        """A change that the gloves show counts as a try of it."""
        if isinstance(event, ReferenceStarted) and event.haptics:
            self._go_through(event.passage)

    def _go_through(self, passage: Passage) -> None:
        self._changes_tried += len(arrivals_of(self._kind.hard_change, passage))

    def attempt(self, state: MachineState) -> Take:
        """Help and a slow tempo mean fewer slips."""
        passage, haptics, help_given = state.passage(), state.haptics, _help_in(state)
        pace = state.tempo_multiplier**1.5 if haptics.timing == "fixed" else 0.4
        hard = arrivals_of(self._kind.hard_change, passage)
        lag_rate = _LAG_LEFT_AFTER_A_TRY ** max(0, self._changes_tried - _TRIES_BEFORE_A_CHANGE_IMPROVES)

        def slip_on(note: Written) -> str:
            if note in hard and self._chance.random() < lag_rate:
                return "fumbled"
            known = (1 - self._kind.learning) ** self._practice[state.song.title, note.bar]
            if self._chance.random() < self._kind.slip_rate * known * pace * (1 - help_given):
                return self._chance.choice(("wrong", "wrong", "wrong", "missed"))
            return self._kind.habit if self._chance.random() < self._habit_rate else ""

        return play(state, lambda note: {slip_on(note)}, passage)

    def answer(self, teacher_said: str) -> str:
        if any(word in teacher_said.casefold() for word in _ADVICE_FOR.get(self._kind.habit, ())):
            self._habit_rate *= _HABIT_LEFT_AFTER_ADVICE
        if self._kind.wishes and self._chance.random() < _WISH_RATE:
            return self._chance.choice(self._kind.wishes)
        return "Yes." if "?" in teacher_said else "I am ready to play."


def _help_in(state: MachineState) -> float:
    """The share of wrong notes that the gloves prevent."""
    haptics = state.haptics
    if not haptics.guide:
        return 0.0
    share = 0.3 if "every_note" not in haptics.guide else 0.85 if haptics.hold == "sustained" else 0.55
    return share * len(set(haptics.fingers)) / 6
