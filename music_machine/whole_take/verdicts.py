"""A verdict on every note of a stretch, by the same rules as in a live session."""

from bisect import bisect_left, bisect_right
from dataclasses import replace
from itertools import groupby
from statistics import median

from music_machine.judging import review
from music_machine.judging.align_chords import adorns, pair_wrong_notes
from music_machine.judging.doubt import is_doubtful, without_unsure_length
from music_machine.judging.lengths import is_excused, sounding_end_s, with_length
from music_machine.judging.passage import Passage
from music_machine.judging.review import Finding, HeldRest, Verdict
from music_machine.judging.settling import SETTLING_S
from music_machine.judging.slight import with_slight_marked
from music_machine.whole_take.alignment import Stretch
from music_machine.whole_take.pace import Pace
from music_machine.whole_take.recording import Recording, Struck
from music_machine.whole_take.remarks import Remark, stumble_in

_ORNAMENT_MARGIN_S = 0.3
_CORRECTED_WITHIN_S = (0.15, 2.5)
_TOGETHER_S = 0.08
_OUTSIDE_S = 0.3
_FAINT_SHARE = 0.55
_JUDGED_RESTS_S = (0.2, 2.0)


class Judgement:
    """Gives each note of one stretch its verdict."""

    def __init__(
        self, stretch: Stretch, recording: Recording, passage: Passage, pace: Pace, melody: bool
    ) -> None:
        self._stretch, self._passage, self._pace, self._melody = stretch, passage, pace, melody
        self._played, self._pedal, self._hearing = recording.notes, recording.pedal, recording.hearing
        self._due_s: list[float] = stretch.when([note.onset_s for note in stretch.notes]).tolist()
        self._over_s: list[float] = stretch.when([note.end_s for note in stretch.notes]).tolist()
        taken = set(stretch.partners)
        self._strays = [index for index in stretch.played if index not in taken]
        self.answers = dict(enumerate(stretch.partners))
        """The played note that each written one was answered by, right or wrong."""
        self._corrected: set[int] = set()
        self._resumed_until_s: dict[int, float] = {}
        self._excuse_ornaments()
        self._pair_wrong_notes()
        if melody:
            self._excuse_finger_changes()
        self.stumbles = self._find_stumbles()
        self._pair_corrections()

    def findings(self, semitones: int) -> list[Finding]:
        """`semitones` is what was taken off the played notes to bring them into the written key."""
        verdicts, rests = [], []
        for index, note in enumerate(self._stretch.notes):
            if (answer := self.answers[index]) is not None:
                verdict = self._verdict(index, self._played[answer], semitones)
                verdicts.append(self._weighed(verdict, self._due_s[index]))
                rests += self._rest_held_through(index, verdict) if self._melody else []
            elif note.essential:
                verdicts.append(self._weighed(review.missed(note), self._due_s[index]))
        verdicts += [self._weighed(extra, extra.onset_s or 0.0) for extra in self._extras(semitones)]
        return [*(verdicts if self._melody else with_slight_marked(verdicts)), *rests]

    def _weighed(self, verdict: Verdict, due_s: float) -> Verdict:
        if not self._hearing:
            return verdict
        verdict = without_unsure_length(verdict, self._hearing)
        return replace(verdict, doubtful=True) if is_doubtful(verdict, due_s, self._hearing) else verdict

    def _verdict(self, index: int, struck: Struck, semitones: int) -> Verdict:
        note = self._stretch.notes[index]
        fits = struck.pitch - note.pitch in (0, self._stretch.shifts[index])
        verdict = review.attempted(note, struck.pitch + semitones, struck.onset_s, timed=False)
        free = not note.essential or "ornament" in note.marks
        offset_s = None if free else self._pace.offset_s(note.onset_s, struck.onset_s)
        verdict = replace(
            verdict,
            moved=fits and verdict.pitch != "correct",
            offset_s=offset_s,
            timing=self._pace.timing_of(offset_s),
            corrected=index in self._corrected,
            slight=not fits and struck.end_s - struck.onset_s < SETTLING_S / 4,
            loudness=None if self._hearing else struck.velocity / 127,
        )
        # A note is not the shorter for a pause that follows it, nor for giving way to the next one early.
        length_s = min(
            self._over_s[index] - struck.onset_s, note.length_s * self._pace.usual_at(note.onset_s)
        )
        if length_s <= 0 or not note.length_s:
            return verdict
        sounded_s = self._end_s(index) - struck.onset_s
        verdict = with_length(verdict, note, sounded_s, length_s / note.length_s)
        excused = verdict.cut_short and is_excused(note, sounded_s, self._passage, piano=not self._melody)
        return replace(verdict, cut_short=False) if excused else verdict

    def _end_s(self, index: int) -> float:
        """Of the sound that answered that written note, through a correction, a wobble or the pedal."""
        tries = (each for each in (self.answers[index], self._stretch.partners[index]) if each is not None)
        last, until_s = max(tries), self._over_s[index] - review.ON_TIME_S
        end_s = sounding_end_s(self._played[last], self._played, until_s, self._melody, self._pedal)
        return max(end_s, self._resumed_until_s.get(last, end_s))

    def _rest_held_through(self, index: int, verdict: Verdict) -> list[HeldRest]:
        notes, passage = self._stretch.notes, self._passage
        note, last = notes[index], index + 1 == len(notes)
        if not note.essential or "fermata" in note.marks or (last and note != passage.notes[-1]):
            return []
        until_s = passage.length_s if last else notes[index + 1].onset_s
        start_s = (verdict.onset_s or 0.0) + note.length_s * (pace := self._pace.usual_at(note.onset_s))
        rest_s = min((until_s - note.end_s) * pace, _JUDGED_RESTS_S[1])
        if rest_s < _JUDGED_RESTS_S[0] or self._end_s(index) - start_s <= max(review.ON_TIME_S, rest_s / 2):
            return []
        return [
            HeldRest(passage.bar_at(note.end_s), passage.quarters_at(note.end_s), start_s, start_s + rest_s)
        ]

    def _excuse_finger_changes(self) -> None:
        """Passing notes are no slips, and nor is coming back to a note after straying from it."""
        excused, strays, answer = set[int](), set(self._strays), None
        for index in self._stretch.played:
            note = self._played[index]
            if index not in strays:
                answer = index
            elif self._is_brushed(index):
                excused.add(index)
            elif (
                answer is not None
                and self._played[answer].pitch == note.pitch != self._played[index - 1].pitch
            ):
                excused.add(index)
                self._resumed_until_s[answer] = note.end_s
        self._drop(excused)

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
            index: (note.pitch + stretch.shifts[index], self._due_s[index] + stretch.lag_of(note))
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
                stumbles.setdefault(bar, stumble_in(bar, onset_s, self._passage.score.bar_names))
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
                each for each in tries if _is_a_try_at(right.pitch, self._played[each]) and each not in used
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
            bar, fifths = self._bar_at(struck.onset_s), passage.fifths_for(struck.pitch + semitones, quarters)
            extra = review.extra(bar, quarters, struck.pitch + semitones, struck.onset_s, fifths=fifths)
            found.append(replace(extra, slight=not self._melody and self._is_slight(stray)))
        return found

    def _is_slight(self, stray: int) -> bool:
        struck, near = self._played[stray], self._played[max(0, stray - 6) : stray + 7]
        faint = struck.velocity < _FAINT_SHARE * median(other.velocity for other in near)
        return faint or self._is_brushed(stray)

    def _is_brushed(self, index: int) -> bool:
        return self._played[index].end_s - self._played[index].onset_s < SETTLING_S

    def _bar_at(self, onset_s: float) -> int:
        return self._passage.bar_at(self._pace.written_at(onset_s + _TOGETHER_S / 2))


def _is_a_try_at(pitch: int, struck: Struck) -> bool:
    return 0 < abs(struck.pitch - pitch) <= 12
