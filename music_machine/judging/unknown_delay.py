"""Judging against the metronome through a microphone whose delay has not been measured.

The verdicts wait for the opening notes, which show the delay. It then stays, so that a player who slows down
is still told so.
"""

import math
from collections.abc import Callable, Sequence
from statistics import median

from music_machine.judging.judge import Judge
from music_machine.judging.passage import Passage, Written
from music_machine.judging.review import Finding
from music_machine.judging.settling import PlayedNote

LONGEST_DELAY_S = 0.5
_OPENING_CHORDS, _LONGEST_OPENING_S = 10, 8.0
_SCATTER_S, _STEP_S = 0.05, 0.01


class UnknownDelayJudge:
    """Wraps a timed judge, and takes the microphone's delay out of the notes that it is given."""

    def __init__(self, passage: Passage, judge_for: Callable[[Passage], Judge]) -> None:
        self.delay_s: float | None = None
        self._passage = passage
        self._judge_for = judge_for
        self._judge: Judge | None = None
        self._waiting: list[PlayedNote] = []
        self._opening_ends_s = self._opening_from(0.0)

    @property
    def position(self) -> int:
        return self._judge.position if self._judge else 0

    @property
    def deadline_s(self) -> float:
        return self._judge.deadline_s if self._judge else self._opening_ends_s + LONGEST_DELAY_S + 0.2

    def note_began(self, played: PlayedNote) -> None:
        (self._judge.note_began if self._judge else self._waiting.append)(played)

    def advance(self, now_s: float) -> list[Finding]:
        if not self._judge and self.deadline_s <= now_s:
            delay_s = delay_of(self._waiting, self._passage.notes)
            if delay_s is None and self._opening_ends_s < self._passage.notes[-1].onset_s:
                self._opening_ends_s = self._opening_from(self._opening_ends_s + _STEP_S)
            else:
                self._begin(delay_s)
        return self._judge.advance(now_s) if self._judge else []

    def finish(self, now_s: float, completed: bool) -> list[Finding]:
        judge = self._judge or self._begin(delay_of(self._waiting, self._passage.notes))
        return judge.advance(now_s) + judge.finish(now_s, completed)

    def _opening_from(self, start_s: float) -> float:
        onsets_s = [chord[0].onset_s for chord in self._passage.chords if chord[0].onset_s >= start_s]
        onsets_s = onsets_s[:_OPENING_CHORDS] or [start_s]
        return min(onsets_s[-1], onsets_s[0] + _LONGEST_OPENING_S)

    def _begin(self, delay_s: float | None) -> Judge:
        self.delay_s = delay_s
        self._judge = self._judge_for(self._passage.delayed(delay_s or 0.0))
        for played in self._waiting:
            self._judge.note_began(played)
        return self._judge


def delay_of(played: Sequence[PlayedNote], written: Sequence[Written]) -> float | None:
    """None where too few of the notes fit to tell."""
    onsets_s: dict[int, list[float]] = {}
    for note in played:
        onsets_s.setdefault(note.pitch % 12, []).append(note.onset_s)
    lags_s = [
        lag_s
        for note in written
        for at_s in onsets_s.get(note.pitch % 12, ())
        if -2 * _SCATTER_S <= (lag_s := at_s - note.onset_s) <= LONGEST_DELAY_S + 2 * _SCATTER_S
    ]
    if len(lags_s) < min(3, len(written)):
        return None
    likeliest_s = max(
        (step * _STEP_S for step in range(round(LONGEST_DELAY_S / _STEP_S) + 1)),
        key=lambda delay_s: (
            sum(math.exp(-(((lag_s - delay_s) / _SCATTER_S) ** 2) / 2) for lag_s in lags_s) - delay_s
        ),
    )
    near_s = [lag_s for lag_s in lags_s if abs(lag_s - likeliest_s) <= 3 * _SCATTER_S]
    return round(min(LONGEST_DELAY_S, max(0.0, median(near_s or [0.0]))), 3)
