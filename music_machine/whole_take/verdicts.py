"""A verdict on every note of a stretch, by the same rules as in a live session."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from statistics import median

from music_machine.judging import review
from music_machine.judging.align_chords import adorns, pair_wrong_notes
from music_machine.judging.passage import Passage
from music_machine.judging.review import Verdict
from music_machine.judging.settling import SETTLING_S
from music_machine.whole_take.alignment import Stretch
from music_machine.whole_take.pace import Pace
from music_machine.whole_take.recording import Struck
from music_machine.whole_take.remarks import Remark, stumble_in

_ORNAMENT_MARGIN_S = 0.3
_CORRECTED_WITHIN_S = (0.15, 2.5)
_TOGETHER_S = 0.08
_OUTSIDE_S = 0.3
_FAINT_SHARE = 0.55


class Judgement:
    """Gives each note of one stretch its verdict."""

    def __init__(self, stretch: Stretch, played: Sequence[Struck], passage: Passage, pace: Pace) -> None:
        self._stretch, self._played, self._passage, self._pace = stretch, played, passage, pace
        self._due_s: list[float] = stretch.when([note.onset_s for note in stretch.notes]).tolist()
        taken = set(stretch.partners)
        self._strays = [index for index in stretch.played if index not in taken]
        self.answers = dict(enumerate(stretch.partners))
        """The played note that each written one was answered by, right or wrong."""
        self._corrected: set[int] = set()
        self._excuse_ornaments()
        self._pair_wrong_notes()
        self.stumbles = self._find_stumbles()
        self._pair_corrections()

    def verdicts(self, semitones: int) -> list[Verdict]:
        found, notes = [], self._stretch.notes
        for _, chord in groupby(range(len(notes)), lambda index: notes[index].onset_s):
            indices = list(chord)
            for index in indices:
                if (answer := self.answers[index]) is not None:
                    found.append(self._verdict(index, self._played[answer], semitones))
                elif notes[index].essential:
                    pitches = sorted(notes[each].pitch for each in indices)
                    inside = len(pitches) > 2 and notes[index].pitch < pitches[-1]
                    masked = inside and sum(self.answers[each] is not None for each in indices) >= 2
                    found.append(replace(review.missed(notes[index]), slight=masked))
        return found + self._extras(semitones)

    def _verdict(self, index: int, struck: Struck, semitones: int) -> Verdict:
        note = self._stretch.notes[index]
        verdict = review.attempted(
            note, struck.pitch - self._stretch.shifts[index], struck.onset_s, timed=False
        )
        timing = self._pace.timing_of(note.onset_s, struck.onset_s)
        if not note.essential or "ornament" in note.marks:
            timing = "on_time"
        slight = verdict.pitch != "correct" and struck.end_s - struck.onset_s < SETTLING_S / 4
        return replace(
            verdict,
            played=struck.pitch + semitones,
            timing=timing,
            corrected=index in self._corrected,
            slight=slight,
        )

    def _strays_between(self, start_s: float, end_s: float) -> list[int]:
        def onset_s(index: int) -> float:
            return self._played[index].onset_s

        return self._strays[
            bisect_left(self._strays, start_s, key=onset_s) : bisect_right(self._strays, end_s, key=onset_s)
        ]

    def _drop(self, indices: set[int]) -> None:
        self._strays = [index for index in self._strays if index not in indices]

    def _excuse_ornaments(self) -> None:
        excused: set[int] = set()
        for index, note in enumerate(self._stretch.notes):
            if "ornament" in note.marks or not note.essential:
                shift, end_s = self._stretch.shifts[index], float(self._stretch.when(note.end_s))
                within = self._strays_between(
                    self._due_s[index] - _ORNAMENT_MARGIN_S, end_s + _ORNAMENT_MARGIN_S / 3
                )
                its = [stray for stray in within if adorns(self._played[stray].pitch - shift, note)]
                excused.update(its)
        self._drop(excused)

    def _pair_wrong_notes(self) -> None:
        stretch = self._stretch
        missing = {
            index: (note.pitch + stretch.shifts[index], self._due_s[index])
            for index, note in enumerate(stretch.notes)
            if self.answers[index] is None and note.essential
        }
        pairs = pair_wrong_notes(missing, self._played, self._strays)
        self.answers |= pairs
        self._drop(set(pairs.values()))

    def _find_stumbles(self) -> list[Remark]:
        """Two or more of the notes nearby, played an extra time, are one stumble."""
        stumbles: dict[int, Remark] = {}
        excused: set[int] = set()
        meant = [stray for stray in self._strays if not self._is_brushed(stray)]
        for _, adjacent in groupby(enumerate(meant), lambda pair: pair[1] - pair[0]):
            strays = [stray for _, stray in adjacent]
            place = bisect_left(self._due_s, onset_s := self._played[strays[0]].onset_s)
            near = {
                note.pitch
                for note in self._stretch.notes[max(0, place - 4 - len(strays)) : place + 4 + len(strays)]
            }
            known = sum(self._played[stray].pitch in near for stray in strays)
            if known >= max(2, 0.7 * len(strays)) and onset_s <= self._stretch.heard_s[-1]:
                bar = self._bar_at(onset_s)
                stumbles.setdefault(bar, stumble_in(bar, onset_s))
                excused.update(strays)
        self._drop(excused)
        return list(stumbles.values())

    def _pair_corrections(self) -> None:
        """A near note at the right time, and then the right note late, is a wrong note that was corrected."""
        stretch, used = self._stretch, set[int]()
        for index, note in enumerate(stretch.notes):
            answer, place = self.answers[index], bisect_left(stretch.written_s, note.onset_s)
            if answer is None or answer != stretch.partners[index] or not note.essential:
                continue
            right, due_s = self._played[answer], self._pace.due_s(place)
            if right.onset_s - due_s <= review.ON_TIME_S:
                continue
            earliest_s = max(due_s - review.ON_TIME_S, right.onset_s - _CORRECTED_WITHIN_S[1])
            tries = self._strays_between(earliest_s, right.onset_s - _CORRECTED_WITHIN_S[0])
            if tries := [
                each
                for each in tries
                if 0 < abs(self._played[each].pitch - right.pitch) <= 5 and each not in used
            ]:
                self.answers[index] = tries[0]
                self._corrected.add(index)
                used.update(tries)
        self._drop(used)

    def _extras(self, semitones: int) -> list[Verdict]:
        """What is played before the piece begins, or after its last chord, is no part of it."""
        heard_s, passage = self._stretch.heard_s, self._passage
        end_s = float(self._stretch.when(max(note.end_s for note in self._stretch.notes[-8:])))
        found = []
        for stray in self._strays_between(heard_s[0] - _OUTSIDE_S, max(end_s, heard_s[-1] + _OUTSIDE_S)):
            struck = self._played[stray]
            quarters = passage.quarters_at(self._pace.written_at(struck.onset_s))
            extra = review.extra(
                self._bar_at(struck.onset_s), quarters, struck.pitch + semitones, struck.onset_s
            )
            found.append(replace(extra, slight=self._is_slight(stray)))
        return found

    def _is_slight(self, stray: int) -> bool:
        struck, near = self._played[stray], self._played[max(0, stray - 6) : stray + 7]
        doubles = any(
            other.pitch != struck.pitch
            and (other.pitch - struck.pitch) % 12 == 0
            and abs(other.onset_s - struck.onset_s) < _TOGETHER_S
            for other in near
        )
        faint = struck.velocity < _FAINT_SHARE * median(other.velocity for other in near)
        return doubles or faint or self._is_brushed(stray)

    def _is_brushed(self, index: int) -> bool:
        return self._played[index].end_s - self._played[index].onset_s < SETTLING_S

    def _bar_at(self, onset_s: float) -> int:
        return self._passage.bar_at(self._pace.written_at(onset_s + _TOGETHER_S / 2))
