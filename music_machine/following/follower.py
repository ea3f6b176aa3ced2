"""Where in the score the player is, from the notes so far. It serves keyboards and the microphone alike.

It keeps the few dozen likeliest hypotheses about what has been played. Each note extends each of them in
every way that it can be read, at a cost in the manner of a negative log-probability.
"""

import math
from bisect import bisect_left
from collections.abc import Iterator
from operator import attrgetter
from typing import Literal, NamedTuple

from music_machine.following.places import Places
from music_machine.judging.passage import Passage

Role = Literal["right", "wrong", "extra", "ornament"]

_EXTRA, _STRUCK_AGAIN, _WRONG, _ORNAMENT = 5.0, 3.4, 3.6, 1.0
_MISSED_NOTE, _MISSED_CHORD, _STRAGGLER = 1.1, 1.9, 1.0
_JUMP, _STUMBLE, _MID_BAR, _AFTER_A_PAUSE, _FAR = 5.7, 5.0, 1.8, 1.5, 0.45
_STUMBLE_PLACES, _STEPS = 6, 4
_CHORD_S, _ROLLED_CHORD_S, _MOST_LINGERING = 0.045, 0.35, 3.6
_OFF_TIME, _MOST_HASTE, _MOST_DELAY, _SLACK_S = 1.6, 3.8, 1.2, 0.04
_PAUSE_S, _PAUSE_TIMES = 0.5, 2.0
_PACE_FOLLOWS = 0.3
_NO_TRILL_AFTER_S = 1.5
_PLAUSIBLE_WITHIN, _MOST_HYPOTHESES, _MOST_JUMPS, _TROUBLE = 11.0, 60, 80, 1.2


class Step:
    """One note, as a hypothesis reads it."""

    __slots__ = ("at_s", "before", "jumped", "pitch", "place", "role")

    def __init__(
        self, before: "Step | None", at_s: float, pitch: int, place: int, role: Role, jumped: bool = False
    ) -> None:
        self.before, self.at_s, self.pitch = before, at_s, pitch
        self.place, self.role, self.jumped = place, role, jumped


class Hypothesis(NamedTuple):
    """One way to read the notes so far: where it puts the player, and at what cost."""

    cost: float
    place: int
    """-1 before the first note."""
    struck: int
    owed: int
    """The notes of the place before that have not come yet."""
    began_s: float
    pace: float
    """Seconds played for each second written."""
    steps_in_time: int
    last: Step | None


class Follower:
    """Tracks the player's place and pace in the score, note by note."""

    def __init__(self, passage: Passage) -> None:
        self.places = Places(passage)
        self._passage = passage
        self._hypotheses = [Hypothesis(0.0, -1, 0, 0, -math.inf, 1.0, 0, None)]

    @property
    def best(self) -> Hypothesis:
        return self._hypotheses[0]

    @property
    def quarters(self) -> float:
        """The place of the latest note, which for a straggler is behind the furthest one."""
        return self.places.quarters[max(0, self.best.last.place) if self.best.last else 0]

    @property
    def expected(self) -> set[int]:
        """What is left of this chord, and the next."""
        best, chords = self.best, self._passage.chords
        unstruck = {n.pitch for n in chords[max(0, best.place)] if not best.struck >> n.pitch & 1}
        return unstruck | {note.pitch for chord in chords[best.place + 1 : best.place + 2] for note in chord}

    def quarters_by(self, now_s: float) -> float:
        """Moving on at the player's tempo, but never on to a chord that has not been heard."""
        best, written_s = self.best, self.places.written_s
        if best.place < 0:
            return self.quarters
        until_s = written_s[best.place + 1] if best.place + 1 < len(written_s) else self._passage.length_s
        gone_s = min(max(0.0, now_s - best.began_s) / best.pace, 0.9 * (until_s - written_s[best.place]))
        return self._passage.quarters_at(written_s[best.place] + gone_s)

    def hear(self, pitch: int, at_s: float) -> None:
        best = self.best
        options = [after for before in self._hypotheses for after in self._readings(before, pitch, at_s)]
        least = min(option.cost for option in options)
        paused = self._paused(best, at_s)
        options += self._jumps(best, pitch, at_s, paused, troubled=paused or least - best.cost > _TROUBLE)
        options.sort(key=attrgetter("cost"))
        kept: dict[tuple[int, int, int], Hypothesis] = {}
        for option in options:
            if option.cost > options[0].cost + _PLAUSIBLE_WITHIN or len(kept) >= _MOST_HYPOTHESES:
                break
            kept.setdefault((option.place, option.struck, option.owed), option)
        self._hypotheses = list(kept.values())

    def _paused(self, hypothesis: Hypothesis, at_s: float) -> bool:
        written_s, place = self.places.written_s, hypothesis.place
        if not hypothesis.last or place < 0:
            return True
        due_s = (
            hypothesis.pace * (written_s[place + 1] - written_s[place]) if place + 1 < len(written_s) else 0
        )
        return at_s - hypothesis.last.at_s > max(_PAUSE_S, _PAUSE_TIMES * due_s)

    def _readings(self, hypothesis: Hypothesis, pitch: int, at_s: float) -> Iterator[Hypothesis]:
        places, bit = self.places, 1 << pitch
        cost, place, struck, owed, began_s, pace, in_time, last = hypothesis
        since_s = abs(at_s - began_s)

        def staying(price: float, role: Role, struck: int, owed: int, where: int = place) -> Hypothesis:
            step = Step(last, at_s, pitch, where, role)
            return Hypothesis(cost + price, place, struck, owed, began_s, pace, in_time, step)

        if place < 0:
            yield staying(_EXTRA, "extra", 0, 0)
        elif bit & (places.pitches[place] | places.graces[place]) & ~struck:
            width_s = _ROLLED_CHORD_S if places.spread[place] else _CHORD_S
            price = min(_MOST_LINGERING, 1.2 * math.log1p((since_s / width_s) ** 2 / 2))
            main = bit & places.pitches[place]
            joined = staying(price, "right" if main else "ornament", struck | bit, owed)
            # The beat falls on the first main note, and not on the grace notes before it.
            yield joined._replace(began_s=at_s) if main and not struck & places.pitches[place] else joined
        elif bit & (places.allowed[place] | places.graces[place]):
            silent_s = at_s - last.at_s if last else 0.0
            yield staying(
                _ORNAMENT + _AFTER_A_PAUSE if silent_s > _NO_TRILL_AFTER_S else _ORNAMENT,
                "right" if bit & places.graces[place] & places.pitches[place] else "ornament",
                struck,
                owed,
            )
        elif bit & owed:
            price = min(_EXTRA - 1, _STRAGGLER + 5 * since_s) - _MISSED_NOTE
            yield staying(price, "right", struck, owed & ~bit, place - 1)
        else:
            yield staying(_STRUCK_AGAIN if bit & struck else _EXTRA, "extra", struck, owed)
        unstruck = places.pitches[place] & ~struck if place >= 0 else 0
        passed = cost + _MISSED_NOTE * min(unstruck.bit_count(), 3)
        for onward in range(place + 1, min(place + 1 + _STEPS, len(places))):
            wanted = places.pitches[onward]
            if bit & wanted:
                yield self._moved(
                    hypothesis, onward, passed, unstruck, bit, Step(last, at_s, pitch, onward, "right")
                )
            elif bit & (places.graces[onward] | places.allowed[onward]):
                price = 0 if bit & places.graces[onward] else 2 * _ORNAMENT
                step = Step(last, at_s, pitch, onward, "ornament")
                yield self._moved(hypothesis, onward, passed + price, unstruck, bit, step)
            elif onward == place + 1:
                near = wanted & (bit << 1 | bit << 2 | bit >> 1 | bit >> 2 | bit << 12 | bit >> 12)
                meant = near & -near
                step = Step(last, at_s, pitch, onward, "wrong")
                far_off = 0 if near else 1.2
                yield self._moved(hypothesis, onward, passed + _WRONG + far_off, unstruck, meant, step)
            passed += _MISSED_CHORD + _MISSED_NOTE * min(wanted.bit_count(), 3)
            unstruck = wanted

    def _moved(
        self, hypothesis: Hypothesis, place: int, cost: float, owed: int, struck: int, step: Step
    ) -> Hypothesis:
        pace, in_time = hypothesis.pace, hypothesis.steps_in_time
        if hypothesis.place >= 0:
            written_s = self.places.written_s[place] - self.places.written_s[hypothesis.place]
            slowing = math.log(
                (max(0.0, step.at_s - hypothesis.began_s) + _SLACK_S) / (pace * written_s + _SLACK_S)
            )
            known = (in_time + 0.6) / (in_time + 2)
            loose = 0.3 if step.role == "ornament" or self.places.spread[hypothesis.place] else 1.0
            cost += min(_MOST_DELAY if slowing > 0 else _MOST_HASTE, _OFF_TIME * known * loose * slowing**2)
            reach = 0.6 / known
            pace *= math.exp(
                min(reach, max(-reach, slowing)) * max(_PACE_FOLLOWS, 1 / (in_time + 1.2)) * loose
            )
            pace, in_time = min(8.0, max(0.15, pace)), in_time + 1
        return Hypothesis(cost, place, struck, owed, step.at_s, pace, in_time, step)

    def _jumps(
        self, origin: Hypothesis, pitch: int, at_s: float, paused: bool, troubled: bool
    ) -> list[Hypothesis]:
        """A player who stumbles goes back a little. One who leaps, leaps to a bar line, and not far."""
        holding, here = self.places.holding.get(pitch, []), max(0, origin.place)
        middle = bisect_left(holding, here)
        near = range(middle - _MOST_JUMPS // 2, middle + _MOST_JUMPS // 2)
        jumps = []
        for index, place in enumerate(holding):
            opens_bar = self.places.opens_bar[place]
            if (index in near or opens_bar) if troubled else (index in near and opens_bar):
                stumbled = 0 <= origin.place - place <= _STUMBLE_PLACES
                cost = origin.cost + (_STUMBLE if stumbled or origin.place < 0 else _JUMP)
                cost += (0 if opens_bar else _MID_BAR) - (_AFTER_A_PAUSE if paused else 0)
                if place > 0:
                    cost += _FAR * math.log1p(abs(place - here) / 4)
                step = Step(origin.last, at_s, pitch, place, "right", jumped=True)
                jumps.append(
                    Hypothesis(
                        cost, place, 1 << pitch, 0, at_s, origin.pace, min(origin.steps_in_time, 3), step
                    )
                )
        return jumps
