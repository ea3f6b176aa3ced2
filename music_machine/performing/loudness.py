"""How loud each note is, as a MIDI velocity: dynamics, hairpins, accents, the beat, and the tune on top."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import groupby

from music_machine.performing.played import Played
from music_machine.whole_take.rubato import places_of
from songs.hands import LEFT
from songs.score import SOFT_AFTER, UNMARKED_DYNAMIC, DirectionKind, Score

VELOCITIES = {
    "pppp": 18,
    "ppp": 26,
    "pp": 36,
    "p": 50,
    "mp": 64,
    "mf": 80,
    "f": 96,
    "ff": 112,
    "fff": 120,
    "ffff": 127,
}
UNMARKED = VELOCITIES[UNMARKED_DYNAMIC]
_SOFTEST, _LOUDEST = 12, 127
_HAIRPIN, _FURTHEST_FROM_THE_MARK, _LEADS_TO_A_MARK_QUARTERS = 14, 22, 4
_ACCENT, _SFORZANDO, _DOWNBEAT, _OFF_THE_BEAT, _END_OF_A_SLUR = 18, 24, 2, -2, -3
_LEFT_HAND_SHARE, _INNER_VOICE_SHARE = 0.86, 0.9
_JUST_BEFORE = 1e-4


class Dynamics:
    """The level that a score's marks ask for at each place."""

    def __init__(self, score: Score) -> None:
        marks = {
            float(d.start_quarters): _level_after(d.text) for d in score.directions if _level_after(d.text)
        }
        kinds: tuple[tuple[DirectionKind, int], ...] = (("crescendo", 1), ("diminuendo", -1))
        hairpins = {
            float(start): (float(end), sign)
            for kind, sign in kinds
            for start, end in places_of(kind, score)
            if end > start
        }
        self._places, self._levels = [-1.0], [float(UNMARKED)]
        marked_at, begun_at = sorted(marks), sorted(hairpins)
        marked = UNMARKED
        for place in sorted({*marks, *hairpins}):
            if place in marks:
                marked = marks[place]
                self._add(place, self._levels[-1])
                self._add(place, marked)
            if place in hairpins:
                end, sign = hairpins[place]
                coming = marked_at[bisect_right(marked_at, place) :][:1]
                end = min([end, *coming, *begun_at[bisect_right(begun_at, place) :][:1]])
                goal = (coming[0] - end, marks[coming[0]]) if coming else None
                self._add_hairpin(place, end, sign, marked, goal)

    def at(self, quarters: float) -> float:
        index = bisect_right(self._places, quarters)
        if index == len(self._places):
            return self._levels[-1]
        share = (quarters - self._places[index - 1]) / (self._places[index] - self._places[index - 1])
        return self._levels[index - 1] + share * (self._levels[index] - self._levels[index - 1])

    def _add(self, place: float, level: float) -> None:
        self._places.append(place)
        self._levels.append(level)

    def _add_hairpin(
        self, start: float, end: float, sign: int, marked: int, goal: tuple[float, int] | None
    ) -> None:
        """`goal` is the next mark, with its distance. One hairpin after another falls back between them."""
        level = self._levels[-1]
        limit = min(_LOUDEST, max(_SOFTEST, marked + sign * _FURTHEST_FROM_THE_MARK))
        target = sign * min(sign * level + _HAIRPIN, sign * limit)
        if goal and sign * (goal[1] - marked) > 0:
            distance, coming = goal
            most = sign * coming - abs(coming - marked) / 3
            target = coming if distance < _LEADS_TO_A_MARK_QUARTERS else sign * min(sign * target, most)
        self._add(start, level)
        if sign * (target - level) < _HAIRPIN / 2:
            self._add(start, target - sign * _HAIRPIN * 0.75)
        self._add(end, target)


def _level_after(mark: str) -> int:
    """0 for what is no dynamic, and for a sforzando that leaves the level as it was."""
    return VELOCITIES.get(SOFT_AFTER.get(mark, mark), 0)


def set_loudness(notes: Sequence[Played], score: Score, dynamics: Dynamics) -> None:
    """`notes` are in the order of their onsets."""
    places = [note.quarters for note in notes]
    forced = {
        places[index]
        for each in score.directions
        if each.kind == "sforzando" and (at := float(each.start_quarters)) >= places[0]
        if (index := bisect_left(places, at - _JUST_BEFORE)) < len(places) and places[index] < at + 1
    }
    two_hands = len({note.note.staff for note in notes}) > 1
    for quarters, alike in groupby(notes, lambda note: note.quarters):
        chord, level = list(alike), dynamics.at(quarters)
        stress = _SFORZANDO if quarters in forced else _stress(quarters, score)
        top = max(chord, key=lambda note: note.note.pitch)
        for played in chord:
            note = played.note
            if note.velocity:
                played.velocity = note.velocity
                continue
            if two_hands and note.staff == LEFT:
                share = _LEFT_HAND_SHARE
            else:
                share = 1.0 if played is top else _INNER_VOICE_SHARE
            if "accent" in note.marks:
                more = max(_ACCENT, stress)
            else:
                more = stress + (_END_OF_A_SLUR if played.slurred and "legato" not in note.marks else 0)
            played.velocity = share * level + more
            last = dynamics.at(quarters + max(0.0, float(note.length_quarters) - _JUST_BEFORE))
            if abs(last - played.velocity) > abs(_END_OF_A_SLUR + _OFF_THE_BEAT):
                played.final_velocity = last


def _stress(quarters: float, score: Score) -> int:
    bar = score.bar_at(quarters)
    beats = (quarters - float(bar.downbeat_quarters)) / float(bar.meter.beat_quarters)
    return _OFF_THE_BEAT if beats % 1 else 0 if beats else _DOWNBEAT


def as_velocity(level: float) -> int:
    return min(_LOUDEST, max(1, round(level)))
