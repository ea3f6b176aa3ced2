"""Judges a keyboard while the music waits for each chord.

Every note must be struck afresh, and all must be down together or nearly so. Some learners slip and play on,
so those readings are kept too, and the playhead follows once about three chords bear one of them out.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate

from music_machine.judging import review
from music_machine.judging.align_chords import is_adornment, pair_wrong_notes
from music_machine.judging.doubt import HIDDEN_AT
from music_machine.judging.judge import CLOSING_PAUSE_S
from music_machine.judging.passage import Passage, Written
from music_machine.judging.review import ON_TIME_S, Finding
from music_machine.judging.settling import PlayedNote

_LONGEST_SPREAD_S, _LONGEST_STROKE_S, _TOGETHER_S = 0.6, 0.1, 0.08
_COST_OF_TRY, _COST_WITHIN_A_TRY = 0.7, 0.1
_COST_OF_PLAYING_ON, _COST_OF_SKIP = 1.8, 0.6
# Just over another try, so that the music waits until the notes that follow tell which it was.
_COST_OF_PLAYING_ON_FROM_A_SLIP = 0.8
_COST_OF_AN_UNHEARD_KEY = 0.5
_LONGEST_SKIP, _LONGEST_SKIP_WHEN_LOST, _KEYS_OF_THE_LOST = 4, 32, 8
# Clean playing leaves one reading, and is judged at once.
_PLAUSIBLE_WITHIN, _PLAUSIBLE_IN_TROUBLE, _MOST_READINGS = 1.7, 4.0, 24
_MOST_TRIES_KEPT = 32

Keys = tuple[PlayedNote, ...]


@dataclass(frozen=True)
class _Reading:
    chord: int = 0
    cost: float = 0.0
    keys: Keys = ()
    """Those that were meant for this chord."""
    unjudged: tuple[Keys, ...] = ()
    """Those of the chords before it that have no verdicts yet."""


class WaitingChordJudge:
    """The live judge for chords, waiting: a keyboard, while the music waits for each chord."""

    deadline_s = math.inf

    def __init__(self, passage: Passage, playing_ends_s: float) -> None:
        self._passage = passage
        self._pitches = [*({note.pitch for note in chord} for chord in passage.chords), set()]
        self._positions = [*accumulate(map(len, passage.chords), initial=0)]
        self._readings = [_Reading()]
        self._judged = 0
        self._in_trouble = False
        self._ends_s = playing_ends_s

    @property
    def position(self) -> int:
        return self._positions[self._readings[0].chord]

    @property
    def over_s(self) -> float:
        return self._ends_s + CLOSING_PAUSE_S

    def note_began(self, played: PlayedNote) -> None:
        passage, best = self._passage, self._readings[0]
        if best.chord == len(passage.chords):
            return
        cheapest: dict[tuple[int, frozenset[int]], _Reading] = {}
        for reading in sorted(
            (after for before in self._readings for after in self._continuations(before, played)),
            key=lambda r: r.cost,
        ):
            struck = frozenset(key.pitch for key in reading.keys) & self._pitches[reading.chord]
            cheapest.setdefault((reading.chord, struck), reading)
        readings = list(cheapest.values())[:_MOST_READINGS]
        # A key that happens to fit, or to lie in a trill, does not end the trouble. A finished chord does.
        was_lost = len(best.keys) >= _KEYS_OF_THE_LOST
        went_on = readings[0].chord > best.chord and readings[0].cost <= best.cost and not was_lost
        self._in_trouble = not went_on and (self._in_trouble or played.pitch not in self._pitches[best.chord])
        margin = (
            _PLAUSIBLE_IN_TROUBLE if self._in_trouble or readings[0].cost > best.cost else _PLAUSIBLE_WITHIN
        )
        self._readings = [reading for reading in readings if reading.cost <= readings[0].cost + margin]
        if self._readings[0].chord == len(passage.chords):
            self._ends_s = (
                played.onset_s + max(note.end_s for note in passage.all_parts) - passage.notes[-1].onset_s
            )

    def note_settled(self, played: PlayedNote, now_s: float) -> None:
        """It has counted since it began."""

    def advance(self, now_s: float) -> list[Finding]:
        findings: list[Finding] = []
        while len({reading.unjudged[:1] for reading in self._readings}) == 1 and self._readings[0].unjudged:
            findings += self._judge(self._readings[0].unjudged[0])
            self._readings = [replace(reading, unjudged=reading.unjudged[1:]) for reading in self._readings]
        return findings

    def finish(self, now_s: float, completed: bool) -> list[Finding]:
        """Where the playing has run out, the notes that remain were missed."""
        count = len(self._passage.chords)
        cost_of_unplayed = _COST_OF_PLAYING_ON if completed else 0
        best = min(
            self._readings, key=lambda reading: reading.cost + cost_of_unplayed * (count - reading.chord)
        )
        begun = [*best.unjudged]
        if best.keys and best.chord < count:
            begun.append(best.keys)
        unplayed: list[Keys] = [()] * (count - self._judged - len(begun)) if completed else []
        return [finding for keys in begun + unplayed for finding in self._judge(keys)]

    def _continuations(self, reading: _Reading, key: PlayedNote) -> Iterator[_Reading]:
        if key.pitch in self._pitches[reading.chord]:
            yield self._with(reading, key)
        elif self._is_allowed(key.pitch, reading.chord):
            yield reading
        else:
            part_of_a_try = any(
                each.pitch not in self._pitches[reading.chord] for each in _struck_with(key, reading.keys)
            )
            cost = reading.cost + (_COST_WITHIN_A_TRY if part_of_a_try else _COST_OF_TRY)
            yield replace(
                reading, cost=cost, keys=(*reading.keys[:1], *reading.keys[1:][-_MOST_TRIES_KEPT:], key)
            )
        reach = _LONGEST_SKIP_WHEN_LOST if len(reading.keys) >= _KEYS_OF_THE_LOST else _LONGEST_SKIP
        for skipped, pitches in enumerate(self._pitches[reading.chord + 1 : reading.chord + 2 + reach]):
            if key.pitch in pitches:
                cost = (
                    reading.cost
                    + (_COST_OF_PLAYING_ON if skipped else self._cost_of_leaving(reading, key))
                    + _COST_OF_SKIP * min(skipped, _LONGEST_SKIP + skipped / 20)
                )
                unjudged = (*reading.unjudged, reading.keys, *[()] * skipped)
                yield self._with(_Reading(reading.chord + 1 + skipped, cost, (), unjudged), key)

    def _cost_of_leaving(self, reading: _Reading, key: PlayedNote) -> float:
        """An unfinished chord, for the next one."""
        if self._may_be_a_correction(reading, key):
            return _COST_OF_PLAYING_ON_FROM_A_SLIP
        wanted, struck = self._pitches[reading.chord], {each.pitch for each in reading.keys}
        if not struck or key.onset_s - reading.keys[-1].onset_s < _TOGETHER_S:
            return _COST_OF_PLAYING_ON
        if key.heard and struck < wanted and _hide(struck, wanted - struck):
            return _COST_OF_AN_UNHEARD_KEY
        return _COST_OF_PLAYING_ON_FROM_A_SLIP if len(struck) >= len(wanted) else _COST_OF_PLAYING_ON

    def _may_be_a_correction(self, reading: _Reading, key: PlayedNote) -> bool:
        wanted = self._pitches[reading.chord]
        tried = any(each.pitch not in wanted for each in reading.keys)
        return tried and key.pitch in wanted and key.onset_s - reading.keys[-1].onset_s >= _TOGETHER_S

    def _with(self, reading: _Reading, key: PlayedNote) -> _Reading:
        keys, wanted = (*reading.keys, key), self._pitches[reading.chord]
        down = {
            each.pitch for each in keys if max(each.end_s, each.onset_s + _LONGEST_SPREAD_S) >= key.onset_s
        }
        # The microphone may never hear a key inside another's sound. A second try at the chord must do.
        twice = {pitch for pitch in down & wanted if sum(each.pitch == pitch for each in keys) > 1}
        if not (wanted <= down or (key.heard and twice == down and _hide(down, wanted - down))):
            return replace(reading, keys=keys)
        # One hand may reach the next chord a moment before the other has finished this one.
        following = self._pitches[reading.chord + 1] - wanted
        ahead = [
            each for each in keys if each.pitch in following and key.onset_s - each.onset_s < _TOGETHER_S
        ]
        done = tuple(each for each in keys if each not in ahead)
        onward = _Reading(reading.chord + 1, reading.cost, (), (*reading.unjudged, done))
        for early in ahead:
            onward = self._with(onward, early) if early.pitch in self._pitches[onward.chord] else onward
        return onward

    def _is_allowed(self, pitch: int, chord: int) -> bool:
        """An ornament of this chord or the last, or a note that the machine was going to play."""
        chords = self._passage.chords
        from_s, until_s = (
            chords[min(max(index, 0), len(chords) - 1)][0].onset_s for index in (chord - 1, chord)
        )
        return is_adornment(pitch, self._passage, from_s, until_s) or self._passage.accompanies(
            pitch, from_s, until_s + 1e-3
        )

    def _judge(self, keys: Keys) -> list[Finding]:
        chord, wanted = self._passage.chords[self._judged], self._pitches[self._judged]
        before = self._pitches[self._judged - 1]
        self._judged += 1
        right = {key.pitch: key for key in reversed(keys) if key.pitch in wanted}
        wrong = [key for key in keys if key.pitch not in wanted]
        if len(wrong) == 1 and wrong[0].pitch in before and wanted <= right.keys():
            return [self._struck_again(wrong[0]), *self._as_played(chord, right)]
        tardy = {
            index: (note.pitch, wrong[0].onset_s)
            for index, note in enumerate(chord)
            if wrong and (note.pitch not in right or right[note.pitch].onset_s > wrong[0].onset_s + ON_TIME_S)
        }
        tries = pair_wrong_notes(tardy, wrong, range(len(wrong)))
        findings: list[Finding] = []
        for index, note in enumerate(chord):
            key = wrong[tries[index]] if index in tries else right.get(note.pitch)
            corrected = index in tries and note.pitch in right
            findings.append(
                review.attempted(note, key.pitch, key.onset_s, False, corrected)
                if key
                else review.missed(note)
            )
        # Any number of wrong tries at a chord is one mistake.
        strays = wrong[:1] if not tries else []
        return findings + [
            review.extra(chord[0].bar, chord[0].quarters, key.pitch, key.onset_s) for key in strays
        ]

    def _struck_again(self, key: PlayedNote) -> Finding:
        """A key of the chord before is an extra note there, and no try at this one."""
        before, this = (chord[0] for chord in self._passage.chords[self._judged - 2 : self._judged])
        return review.extra(before.bar, (before.quarters + this.quarters) / 2, key.pitch, key.onset_s)

    @staticmethod
    def _as_played(chord: list[Written], keys: dict[int, PlayedNote]) -> list[Finding]:
        return [review.attempted(note, note.pitch, keys[note.pitch].onset_s, False) for note in chord]


def _struck_with(key: PlayedNote, before: Keys) -> list[PlayedNote]:
    """Counted from each stroke's first key, or a quick run would be one long stroke."""
    stroke: list[PlayedNote] = []
    for each in (*before, key):
        stroke = (
            [*stroke, each] if stroke and each.onset_s - stroke[0].onset_s < _LONGEST_STROKE_S else [each]
        )
    return stroke[:-1]


def _hide(struck: set[int], unheard: set[int]) -> bool:
    return all(any(pitch - other in HIDDEN_AT for other in struck) for pitch in unheard)
