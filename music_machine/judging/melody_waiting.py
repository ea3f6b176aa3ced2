"""Judges notes in free timing, where the playhead rests on a note until it is played.

A wrong note is first taken for a try at the expected one. But some learners slip and play on, so the
other readings are kept too, and the playhead follows when the next few notes bear one of them out.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from music_machine.judging import review
from music_machine.judging.passage import Passage
from music_machine.judging.review import Finding, Verdict
from music_machine.judging.settling import SETTLING_S, PlayedNote

_COST_OF_TRY = (1.0, 0.15, 0.35)
_COST_OF_PLAYING_ON = 1.2
_COST_OF_FURTHER_SKIP = 0.25
_COST_OF_PASSING = 0.3
# Less than one more try, or whoever slurs every repeat would seem to be stuck.
_COST_OF_AN_UNHEARD_REPEAT = 0.3
_LONGEST_SKIP = 3
# Just under the cost of a slip, so that clean playing leaves one reading and is judged at once.
_PLAUSIBLE_WITHIN = 0.97
_PLAUSIBLE_IN_TROUBLE = 2.6


@dataclass(frozen=True)
class _Reading:
    position: int = 0
    cost: float = 0.0
    verdicts: tuple[Verdict, ...] = ()
    first_try: PlayedNote | None = None
    tries: int = 0


class WaitingMelodyJudge:
    """The live judge for a melody, waiting: one note at a time, while the music waits for each."""

    def __init__(self, passage: Passage) -> None:
        self._notes = passage.notes
        self._readings = [_Reading()]
        self._before_latest: list[_Reading] = []
        self._brief: list[PlayedNote] = []
        self._latest: PlayedNote | None = None

    @property
    def position(self) -> int:
        """The index of the expected note."""
        return self._readings[0].position

    @property
    def stuck(self) -> bool:
        return self._readings[0].tries > 0

    @property
    def deadline_s(self) -> float:
        return max(note.end_s for note in self._brief) + SETTLING_S if self._brief else math.inf

    def note_began(self, played: PlayedNote) -> None:
        self._brief.append(played)

    def note_settled(self, played: PlayedNote) -> bool:
        """Returns whether it counted as an attempt."""
        if played not in self._brief:
            # It had seemed to end, and was read then.
            return False
        index = self._brief.index(played)
        before, self._brief = self._brief[:index], self._brief[index + 1 :]
        self._read_brief(before, played.onset_s)
        only_misheard = played.heard and all(note.taken_back for note in before)
        if played.resumes and not only_misheard and not self._expects_at(self.position, played):
            return False
        self._read(played)
        return True

    def advance(self, now_s: float) -> list[Finding]:
        if self.deadline_s <= now_s:
            brief, self._brief = self._brief, []
            self._read_brief(brief, math.inf)
        agreed = 0
        for verdicts in zip(*(reading.verdicts for reading in self._readings), strict=False):
            latest = self._latest
            may_change = (
                latest
                and (latest.end_s > now_s or latest.taken_back)
                and verdicts[0].onset_s == latest.onset_s
            )
            if may_change or len(set(verdicts)) > 1:
                break
            agreed += 1
        decided = self._readings[0].verdicts[:agreed]
        self._readings, self._before_latest = (
            [
                replace(each, verdicts=each.verdicts[agreed:])
                for each in readings
                if each.verdicts[:agreed] == decided
            ]
            for readings in (self._readings, self._before_latest)
        )
        return [*decided]

    def finish(self, gave_up: bool) -> list[Finding]:
        """With `gave_up` the playing has run out, and the notes that remain were missed."""

        def final_cost(reading: _Reading) -> float:
            unplayed = len(self._notes) - reading.position - bool(reading.first_try)
            return reading.cost + (_COST_OF_PLAYING_ON * unplayed if gave_up else 0)

        best = min(self._readings, key=final_cost)
        remaining = len(self._notes) - best.position
        return list(self._passed_over(best, remaining if gave_up else int(best.first_try is not None)))

    def _read_brief(self, brief: list[PlayedNote], next_onset_s: float) -> None:
        """Notes too brief to settle are passing notes, unless they are the tune played fast or detached."""
        for note, after_s in zip(brief, [*(n.onset_s for n in brief[1:]), next_onset_s], strict=False):
            coming = self._notes[self.position : self.position + _LONGEST_SKIP]
            meant = after_s - note.onset_s >= min([SETTLING_S, *(0.2 * n.length_s for n in coming)])
            self._read(note, doubt=0.0 if meant else 2 * _COST_OF_PASSING)

    def _read(self, played: PlayedNote, doubt: float = 0.0) -> None:
        if played.taken_back:
            return
        if self._latest and self._latest.taken_back and self._before_latest:
            self._readings = self._before_latest
        if self.position == len(self._notes) and self._latest and self._expects_at(-1, self._latest):
            # Whoever plays on past the passage must not seem to have been stuck within it.
            return
        was_lost = self._readings[0].tries > 1
        self._latest, self._before_latest = played, self._readings
        cheapest: dict[tuple[int, bool], _Reading] = {}
        readings = [
            after
            for before in self._readings
            for after in self._continuations(replace(before, cost=before.cost + doubt), played)
        ]
        if not played.settled:
            readings += [replace(before, cost=before.cost + _COST_OF_PASSING) for before in self._readings]
        for reading in sorted(readings, key=lambda reading: reading.cost):
            cheapest.setdefault((reading.position, reading.tries > 0), reading)
        best = next(iter(cheapest.values()))
        margin = _PLAUSIBLE_IN_TROUBLE if best.tries or was_lost else _PLAUSIBLE_WITHIN
        self._readings = [reading for reading in cheapest.values() if reading.cost <= best.cost + margin]

    def _continuations(self, reading: _Reading, played: PlayedNote) -> Iterator[_Reading]:
        position, cost, verdicts = reading.position, reading.cost, reading.verdicts
        if position == len(self._notes):
            yield _Reading(position, cost + _COST_OF_TRY[0], verdicts)
            return
        if self._expects_at(position, played):
            yield _Reading(position + 1, cost, verdicts + self._found(reading, played))
            return
        if played.settled:
            try_cost = _COST_OF_TRY[min(reading.tries, len(_COST_OF_TRY) - 1)]
            yield _Reading(
                position, cost + try_cost, verdicts, reading.first_try or played, reading.tries + 1
            )
        if not reading.tries:
            yield _Reading(
                position + 1, cost + _COST_OF_PLAYING_ON, (*verdicts, self._verdict(position, played))
            )
        for skipped in range(1, _LONGEST_SKIP + 1):
            if self._expects_at(position + skipped, played):
                unheard = played.heard and not reading.tries and self._are_repeats(position, skipped)
                first_cost = _COST_OF_AN_UNHEARD_REPEAT if unheard else _COST_OF_PLAYING_ON
                yield _Reading(
                    position + skipped + 1,
                    cost + first_cost + _COST_OF_FURTHER_SKIP * (skipped - 1),
                    (*self._passed_over(reading, skipped), self._verdict(position + skipped, played)),
                )

    def _are_repeats(self, first: int, count: int) -> bool:
        """Of the note before them. A room's echo can fill the gap that the tongue makes."""
        return first > 0 and len({note.pitch for note in self._notes[first - 1 : first + count]}) == 1

    def _expects_at(self, index: int, played: PlayedNote) -> bool:
        return index < len(self._notes) and self._notes[index].pitch == played.pitch

    def _found(self, reading: _Reading, played: PlayedNote) -> tuple[Verdict, ...]:
        position, wrong = reading.position, reading.first_try
        if wrong is None:
            return (self._verdict(position, played),)
        if position and reading.tries == 1 and self._expects_at(position - 1, wrong):
            doubled = self._notes[position - 1]
            place = (doubled.quarters + self._notes[position].quarters) / 2
            extra = review.extra(doubled.bar, place, wrong.pitch, wrong.onset_s)
            return extra, self._verdict(position, played)
        return (replace(self._verdict(position, wrong), corrected=True),)

    def _passed_over(self, reading: _Reading, count: int) -> tuple[Verdict, ...]:
        verdicts = [review.missed(note) for note in self._notes[reading.position : reading.position + count]]
        if reading.first_try and verdicts:
            verdicts[0] = self._verdict(reading.position, reading.first_try)
        return (*reading.verdicts, *verdicts)

    def _verdict(self, index: int, played: PlayedNote) -> Verdict:
        return review.attempted(self._notes[index], played.pitch, played.onset_s, timed=False)
