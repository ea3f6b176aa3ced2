"""Cuts a take into stretches of unbroken playing, and pairs each one's notes with the written ones."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from statistics import median

import numpy as np

from music_machine.judging.align_chords import Sought, pair_up
from music_machine.judging.hand_lag import Lag, late_by_s
from music_machine.judging.passage import STAVES_OF, Passage, Written
from music_machine.whole_take.chords import Chords
from music_machine.whole_take.hands import Alone, StruckAt, hands_alone, octave_shifts
from music_machine.whole_take.hands_and_key import best_reading
from music_machine.whole_take.recording import Struck
from music_machine.whole_take.viterbi import JUMP_COST, Step, find_path

_FEWEST_CHORDS_IN_A_STRETCH = 2
_FEWEST_CHORDS_IN_A_DETOUR = 10
_FEWEST_CHORDS_SKIPPED = 4
_GRACE_S = 0.07
_RELUCTANCE = 6


@dataclass
class Stretch:
    """A run of unbroken playing, with its notes paired to the written ones."""

    played: range
    notes: list[Written]
    """The written notes that it went through, but for those of a hand that rested."""
    partners: list[int | None]
    """For each of them, the played note with its pitch."""
    shifts: list[int]
    """For each of them, the semitones by which its whole passage was moved."""
    written_s: list[float]
    heard_s: list[float]
    """When the chords at `written_s` were played."""
    alone: list[Alone]
    lags: Sequence[Lag] = ()
    """Where a hand was far from those times."""

    def lag_of(self, note: Written) -> float:
        return late_by_s(self.lags, note.hand, note.onset_s)

    def when(self, written_s: float | Sequence[float]) -> np.ndarray:
        """Beyond its ends, the tempo is taken to hold."""
        known_s, heard_s, edge = self.written_s, self.heard_s, min(4, len(self.written_s) - 1)
        before, after = (
            (heard_s[b] - heard_s[a]) / (known_s[b] - known_s[a]) if edge else 1.0
            for a, b in ((0, edge), (-1 - edge, -1))
        )
        far_s = 1e5
        xs = [known_s[0] - far_s, *known_s, known_s[-1] + far_s]
        return np.asarray(
            np.interp(written_s, xs, [heard_s[0] - before * far_s, *heard_s, heard_s[-1] + after * far_s])
        )


@dataclass(frozen=True)
class Alignment:
    stretches: list[Stretch]
    passage: Passage
    """Of one hand, if that is all that played."""
    semitones: int = 0
    """By how much the whole take is in another key."""
    in_turns: bool = False
    """Each stretch is one hand's turn, so nothing broke off between them."""


def align(passage: Passage, played: Sequence[Struck]) -> Alignment:
    reading = best_reading(passage, played)
    chords, played = reading.chords, reading.played
    runs = _unbroken_runs(reading.steps, chords, played)
    if any(_takes_the_same_time(*three, chords) for three in zip(runs, runs[1:], runs[2:], strict=False)):
        runs = _unbroken_runs(find_path(chords, played, _RELUCTANCE * JUMP_COST)[0], chords, played)
    stretches = [_stretch_of(run, chords, reading.passage, played) for run in runs]
    for stretch in stretches if reading.hands != "both" else ():
        stretch.alone = [(reading.hands, stretch.notes[0].bar, stretch.notes[-1].bar)]
    return Alignment(stretches, reading.passage, reading.semitones)


def _takes_the_same_time(before: list[Step], detour: list[Step], after: list[Step], chords: Chords) -> bool:
    """A reprise that is printed a little differently can pass for a visit to the first statement."""
    left_s, began_s, ended_s, resumed_s = chords.written_s[
        [s.place for s in (before[-1], detour[0], detour[-1], after[0])]
    ]
    elsewhere = not left_s - (ended_s - began_s) / 2 < began_s < resumed_s
    return bool(elsewhere and 0.85 * (resumed_s - left_s) < ended_s - began_s < 1.1 * (resumed_s - left_s))


def _unbroken_runs(steps: list[Step], chords: Chords, played: Sequence[Struck]) -> list[list[Step]]:
    """Runs that hardly touch the score are dropped, and a leap over a few chords is no break."""
    runs: list[list[Step]] = []
    for step in steps:
        if step.jumped:
            runs.append([])
        runs[-1].append(step)

    def chords_hit(run: list[Step]) -> int:
        return len({s.place for s in run if any(chords.costs[played[n].pitch, s.place] < 2 for n in s.notes)})

    def is_playing(run: list[Step]) -> bool:
        """Rather than doodling."""
        pitches, places = zip(
            *((played[n].pitch, step.place) for step in run for n in step.notes), strict=True
        )
        fits = (chords.costs[pitches, places] < 1).mean() > 0.6 or chords.fills[pitches, places].mean() > 0.8
        return chords_hit(run) >= _FEWEST_CHORDS_IN_A_STRETCH and (fits or len(pitches) > len(played) / 3)

    real = list(filter(is_playing, runs)) or [max(runs, key=chords_hit)]
    for index in reversed(range(1, len(real) - 1)):
        if index + 1 >= len(real):
            continue
        left, resumed = real[index - 1][-1].place, real[index + 1][0].place
        goes_on = (
            chords.written_s[left] < chords.written_s[resumed]
            and chords.bars[resumed] - chords.bars[left] <= 2
        )
        if (
            goes_on
            and chords_hit(real[index]) < _FEWEST_CHORDS_IN_A_DETOUR
            and chords.hands[real[index][0].place] == "both"
        ):
            del real[index]
            real[index - 1] += real.pop(index)
    joined, every_s = real[:1], chords.written_s[: chords.spans[0].stop]
    for run in real[1:]:
        left, resumed = joined[-1][-1].place, run[0].place
        first, last = np.searchsorted(every_s, chords.written_s[[left, resumed]])
        changes_hands = chords.hands[left] != chords.hands[resumed]
        no_whole_bar = chords.bars[resumed] - chords.bars[left] < 2
        if last - first >= 1 - changes_hands and (
            no_whole_bar or last - first <= _FEWEST_CHORDS_SKIPPED // 2
        ):
            joined[-1] += run
        else:
            joined.append(run)
    return joined


def _stretch_of(run: list[Step], chords: Chords, passage: Passage, played: Sequence[Struck]) -> Stretch:
    struck: StruckAt = {}
    graces = {(note.onset_s, note.pitch) for note in passage.embellishments if "grace" in note.marks}
    for step in run:
        here = struck.setdefault(written_s := chords.notes[step.place][0].onset_s, {})
        for onset_s, _, pitch, _ in played[step.notes.start : step.notes.stop]:
            # A grace note may come first with the very pitch of the note that it leads to.
            if pitch not in here or (written_s, pitch) in graces:
                here[pitch] = onset_s
    notes = [
        n
        for some in (passage.embellishments, passage.notes)
        for n in _between(some, min(struck), max(struck), passage)
    ]
    notes.sort(key=lambda note: note.quarters)
    by_the_path = {
        bar: Counter(chords.hands[step.place] for step in steps).most_common(1)[0][0]
        for bar, steps in groupby(run, lambda step: int(chords.bars[step.place]))
    }
    if alone := hands_alone(notes, struck, by_the_path):
        playing = {bar: STAVES_OF[hands] for hands, first, last in alone for bar in range(first, last + 1)}
        notes = [
            n
            for n in notes
            if n.hand in playing.get(n.bar, (n.hand,)) or n.pitch in struck.get(n.onset_s, ())
        ]
    shifts = octave_shifts(notes, struck)
    onsets: dict[float, list[float]] = {}
    for note, shift in zip(notes, shifts, strict=True):
        if note.essential and (at_s := struck.get(note.onset_s, {}).get(note.pitch + shift)) is not None:
            onsets.setdefault(note.onset_s, []).append(at_s)
    # A chord with none of its notes right still marks the time.
    heard_s = [median(onsets.get(written_s) or here.values()) for written_s, here in sorted(struck.items())]
    span = range(run[0].notes.start, run[-1].notes.stop)
    stretch = Stretch(span, notes, [], shifts, sorted(struck), np.maximum.accumulate(heard_s).tolist(), alone)
    pair_notes(stretch, played)
    return stretch


def pair_notes(stretch: Stretch, played: Sequence[Struck]) -> None:
    stretch.partners = pair_up(_sought(stretch), played, stretch.played)


def _between(notes: Sequence[Written], first_s: float, last_s: float, passage: Passage) -> Sequence[Written]:
    """A chord or two that are missing at either end of the piece were left out, not skipped."""
    edge = 2 * _FEWEST_CHORDS_SKIPPED
    opening, closing = passage.notes[:edge], passage.notes[-edge:]
    if len({n.onset_s for n in opening if n.onset_s < first_s}) <= 2 and first_s <= opening[-1].onset_s:
        first_s = 0.0
    if len({n.onset_s for n in closing if n.onset_s > last_s}) <= 2 and last_s >= closing[0].onset_s:
        last_s = passage.length_s
    return notes[bisect_left(notes, first_s, key=_onset_of) : bisect_right(notes, last_s, key=_onset_of)]


def _onset_of(note: Written) -> float:
    return note.onset_s


def _sought(stretch: Stretch) -> list[Sought]:
    notes = stretch.notes
    expected_s = stretch.when([note.onset_s for note in notes])
    heard_s = np.array([-np.inf, *stretch.heard_s, np.inf])
    gaps_s = np.diff(heard_s)
    place = np.searchsorted(heard_s, expected_s).clip(1, len(gaps_s) - 1)
    reach_s = np.clip(1.3 * np.maximum(gaps_s[place - 1], gaps_s[place]), 0.3, 1.2)
    sought, graces_after = [], 0
    for note, shift, at_s, within_s in reversed(
        [*zip(notes, stretch.shifts, expected_s.tolist(), reach_s.tolist(), strict=True)]
    ):
        graces_after = graces_after + 1 if "grace" in note.marks else 0
        if graces_after or "rolled" in note.marks or "ornament" in note.marks:
            within_s += 0.6
        due_s = at_s + stretch.lag_of(note) - _GRACE_S * graces_after
        sought.append(Sought(note.pitch + shift, due_s, within_s, note.essential))
    return sought[::-1]
