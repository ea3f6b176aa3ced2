"""The player's own tempo, and each departure from it that rubato does not explain."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from music_machine.judging.passage import Passage
from music_machine.judging.review import ON_TIME_S, TimingVerdict, timing_verdict
from music_machine.whole_take.alignment import Stretch
from music_machine.whole_take.recording import Struck
from music_machine.whole_take.rubato import Freedom

LapseKind = Literal["hesitation", "added_beat", "rhythm"]
_NEARBY = 18
_SPREADS_ALLOWED = 5.0
_SHORTEST_PAUSE_S, _SHORTEST_PAUSE_BEATS = 0.25, 0.5
_SHORTEST_SLIP_S = 0.11
_MISREAD_OCTAVES, _HUMAN_OCTAVES = 0.5, 0.15
_STRICT_OCTAVES = 0.09
_UNHEARD_S = 0.05
_WIDEST_STEP_OF_A_ROLL_S = 0.25
_WHOLE_BEAT_WITHIN = 0.15
_NO_LONGER_RUBATO = 1.7


@dataclass(frozen=True)
class Lapse:
    kind: LapseKind
    bar: int
    beats: float
    """How much too long, or if negative, too short."""
    explained: bool = False
    """By a note that was early, late or put right, and that has been counted already."""
    stands_out: bool = False
    """In playing that otherwise keeps to the beat."""


class Pace:
    """Finds the player's own tempo in a stretch, and where they left it.

    A pace is seconds played for each written second.
    """

    def __init__(
        self, stretch: Stretch, played: Sequence[Struck], passage: Passage, freedom: Freedom
    ) -> None:
        self._passage = passage
        self.written_s, self.heard_s = np.array(stretch.written_s), np.array(stretch.heard_s)
        self.bars = [passage.bar_at(at_s) for at_s in stretch.written_s]
        self._lengths_s, self._beats_s = self._written_lengths_s()
        self.paces = np.maximum(np.diff(self.heard_s), 0.01) / self._lengths_s
        self.usual = _running_median(self.paces, np.minimum(self._lengths_s, self._beats_s))
        decorated = {
            n.onset_s for n in stretch.notes if {"grace", "rolled", "ornament"} & {*n.marks}
        } | _rolled(stretch, played)
        self._free = np.array(
            [
                freedom.touches(start_s, end_s) or end_s in decorated or start_s in decorated
                for start_s, end_s in zip(stretch.written_s, stretch.written_s[1:], strict=False)
            ],
            np.bool_,
        )
        # Between one hand's turn and the other's, the player may take their time.
        playing = {bar: hands for hands, first, last in stretch.alone for bar in range(first, last + 1)}
        for place, (bar, following) in enumerate(pairwise(self.bars)):
            self._free[place] |= {playing.get(bar), playing.get(following)} == {"right", "left"}
        self._from_before_s, self._from_after_s = self._expectations()
        misses_s = np.abs(np.diff(self.heard_s) - self.usual * self._lengths_s)
        self._allowed_s = max(
            ON_TIME_S, _SPREADS_ALLOWED * float(np.median(misses_s)) if len(misses_s) else 0
        )
        octaves = np.abs(np.log2(self.paces / self.usual))
        self._strict = bool(len(octaves) and np.median(octaves) < _STRICT_OCTAVES)
        self._place_of = {at_s: place for place, at_s in enumerate(stretch.written_s)}

    def wobbles(self, slips_s: Collection[float]) -> np.ndarray:
        """How far each length is from the tempo around it, in octaves, beyond what is merely human."""
        octaves = np.abs(np.log2(self.paces / self.usual))
        heard = np.abs(self.paces - self.usual) * self._lengths_s > _UNHEARD_S
        return np.asarray(
            (np.clip(octaves - _HUMAN_OCTAVES, 0, 0.7) * heard)[~self._free & ~self._beside(slips_s)]
        )

    def _beside(self, slips_s: Collection[float]) -> np.ndarray:
        """The lengths that begin or end at those written times."""
        slipped = np.isin(self.written_s, list(slips_s))
        return np.asarray(slipped[:-1] | slipped[1:])

    def offset_s(self, written_s: float, onset_s: float) -> float | None:
        """A note is off only as far as the chords before and after it agree. None where time is free."""
        place = self._place_of.get(written_s)
        if place is None or self._free[max(0, place - 1) : place + 1].any():
            return None
        before_s, after_s = onset_s - self._from_before_s[place], onset_s - self._from_after_s[place]
        return float(min(before_s, after_s, key=abs)) if before_s * after_s > 0 else 0.0

    def timing_of(self, offset_s: float | None) -> TimingVerdict:
        return timing_verdict((offset_s or 0.0) * ON_TIME_S / self._allowed_s)

    def usual_at(self, written_s: float) -> float:
        """As seconds played for each of the passage's seconds."""
        if not len(self.usual):
            return 1.0
        place = min(int(np.searchsorted(self.written_s, written_s)), len(self.usual) - 1)
        in_the_passage_s = self.written_s[place + 1] - self.written_s[place]
        return float(self.usual[place] * self._lengths_s[place] / in_the_passage_s)

    def due_s(self, place: int) -> float:
        """When that chord would have come, had the tempo held."""
        return float(self._from_before_s[min(place, len(self.heard_s) - 1)])

    def written_at(self, heard_s: float) -> float:
        return float(np.interp(heard_s, self.heard_s, self.written_s))

    def lapses(self, slips_s: Collection[float], unsure_s: Collection[float]) -> list[Lapse]:
        """By written time, the notes that were early, late or put right, and those not clearly heard."""
        explained = self._beside(slips_s).tolist()
        ratios = self.paces / self.usual
        surplus_s = (self.paces - self.usual) * self._lengths_s
        beats = surplus_s / (self.usual * self._beats_s)
        # Rubato comes on gradually, so a length is also held against the one before it.
        before = np.concatenate([[1.0], ratios[:-1]])
        approach = np.where(before > _NO_LONGER_RUBATO, 1.0, np.clip(before, 1.0, 1.5))
        abrupt_s = (self.paces - self.usual * approach) * self._lengths_s
        pause_s = np.maximum(_SHORTEST_PAUSE_S, _SHORTEST_PAUSE_BEATS * self.usual * self._beats_s)
        pauses = (abrupt_s >= np.maximum(pause_s, self._allowed_s)) & (ratios > 1.2)
        cut_short = (np.log2(ratios) < -_MISREAD_OCTAVES) & (-surplus_s >= _SHORTEST_SLIP_S) | (beats < -0.7)
        leeway = 1.0 if self._strict else 1.5
        drawn_out = (np.log2(ratios / approach) > leeway * _MISREAD_OCTAVES) & (abrupt_s >= _SHORTEST_SLIP_S)
        found = []
        judged = ~self._free & ~self._beside(unsure_s)
        for place in np.flatnonzero((pauses | cut_short | drawn_out) & judged).tolist():
            extra, bar = float(beats[place]), self.bars[place]
            made_up = bool(cut_short[max(0, place - 1) : place + 2].any())
            if (
                extra > 0
                and bar >= self._passage.segment.last_bar - (self.bars[place + 1] > bar)
                and not made_up
            ):
                continue
            if made_up or not pauses[place]:
                found.append(Lapse("rhythm", bar, extra, explained[place], self._strict))
            else:
                whole = 1 <= round(extra) <= 2 and abs(extra - round(extra)) < _WHOLE_BEAT_WITHIN
                kind: LapseKind = "added_beat" if whole else "hesitation"
                found.append(Lapse(kind, bar, extra, explained[place], self._strict))
        return found

    def _written_lengths_s(self) -> tuple[np.ndarray, np.ndarray]:
        """From each chord to the next, and the beat there.

        Many files hide changes of tempo meant for playback. They count only if the player makes them.
        """
        passage, score = self._passage, self._passage.score
        beats_s = {bar: passage.beat_s(bar) for bar in set(self.bars)}
        marked = np.diff(self.written_s), np.array([beats_s[bar] for bar in self.bars[:-1]])
        if len(score.tempos) == 1 or len(self.bars) < 3:
            return marked
        quarter_s = 60 / score.tempo_at(passage.notes[0].quarters)
        lengths_s = quarter_s * np.diff([passage.quarters_at(at_s) for at_s in self.written_s.tolist()])
        even = (
            lengths_s,
            quarter_s * np.array([float(score.bar(bar).meter.beat_quarters) for bar in self.bars[:-1]]),
        )
        gaps_s = np.maximum(np.diff(self.heard_s), 0.01)
        return min(marked, even, key=lambda choice: float(np.abs(np.diff(np.log(gaps_s / choice[0]))).sum()))

    def _expectations(self) -> tuple[np.ndarray, np.ndarray]:
        """When each chord was due, going by those just before it and by those just after."""
        if not len(self.paces):
            return self.heard_s, self.heard_s
        steady_s = np.concatenate([[0.0], np.cumsum(self.usual * self._lengths_s)])
        lags_s = self.heard_s - steady_s
        before_s, after_s = (
            np.concatenate([lags_s[1:2], lags_s[:-1]]),
            np.concatenate([lags_s[1:], lags_s[-2:-1]]),
        )
        # The last chord may be placed freely, and the first sets the time.
        before_s[0], after_s[-1] = lags_s[0], lags_s[-1]
        return steady_s + before_s, steady_s + after_s


def _rolled(stretch: Stretch, played: Sequence[Struck]) -> set[float]:
    """The chords of three notes or more that were spread from the bottom up."""
    chords: dict[float, list[Struck]] = {}
    for note, partner in zip(stretch.notes, stretch.partners, strict=True):
        if partner is not None and note.essential:
            chords.setdefault(note.onset_s, []).append(played[partner])
    found = set()
    for written_s, chord in chords.items():
        steps_s = [b.onset_s - a.onset_s for a, b in pairwise(sorted(chord, key=lambda note: note.pitch))]
        if sum(step_s > 0.03 for step_s in steps_s) >= 2 and all(
            -0.04 < s < _WIDEST_STEP_OF_A_ROLL_S for s in steps_s
        ):
            found.add(written_s)
    return found


def _running_median(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    if not len(values):
        return values
    near, weighing = (
        sliding_window_view(np.pad(each, _NEARBY), 2 * _NEARBY + 1) for each in (values, weights)
    )
    order = np.argsort(near, axis=1)
    sums = np.take_along_axis(weighing, order, axis=1).cumsum(axis=1)
    middle = (sums >= sums[:, -1:] / 2).argmax(axis=1)
    return np.asarray(np.take_along_axis(near, order, axis=1)[np.arange(len(values)), middle])
