"""What a take shows to have been played, as against what was asked for."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from music_machine.judging.passage import Hands, Passage
from songs.hands import LEFT, RIGHT
from songs.score import Segment

_FEWEST_PLACES_PLAYED, _A_TURN_S = 2, 1.5
_MOST_UNHEARD_SHARE = 0.2
_LISTS_OF_BARS = ("right", "left", "apart")


class _Judged(Protocol):
    """What coverage reads of a verdict."""

    @property
    def bar(self) -> int: ...
    @property
    def quarters(self) -> float: ...
    @property
    def hand(self) -> int: ...
    @property
    def written(self) -> int | None: ...
    @property
    def played(self) -> int | None: ...
    @property
    def doubtful(self) -> bool: ...
    @property
    def onset_s(self) -> float | None: ...


@dataclass(frozen=True)
class Coverage:
    """A hand covers a bar if it played through it, well or badly, or has nothing to play in it."""

    right: tuple[int, ...] = ()
    """The bars that the right hand covered. A melody counts as the right hand's."""
    left: tuple[int, ...] = ()
    tempo: float = 1.0
    """As it was played, as a multiple of the written tempo."""
    semitones: int = 0
    """By which the whole take lay above the written key and octave."""
    proves_timing: bool = True
    """Not where the music waited or followed, or the sound's delay had to be guessed."""
    apart: tuple[int, ...] = ()
    """The bars that both hands covered, but only one after the other."""
    heard_enough: bool = True
    """Otherwise the rating is of the few notes that were heard, and is not shown."""

    def bars(self, hands: Hands) -> set[int]:
        right, left = set(self.right), set(self.left)
        return {"right": right, "left": left, "both": (right & left) - {*self.apart}}[hands]

    def includes(self, segment: Segment, hands: Hands) -> bool:
        """As it is written: in another key or octave, nothing is."""
        wanted = set(range(segment.first_bar, segment.last_bar + 1))
        return not self.semitones and wanted <= self.bars(hands)

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {name: [*getattr(self, name)] for name in _LISTS_OF_BARS}

    @staticmethod
    def from_json(entry: Mapping[str, Any]) -> "Coverage":
        bars: dict[str, Any] = {name: tuple(entry.get(name, ())) for name in _LISTS_OF_BARS}
        return Coverage(**{**entry, **bars})


def is_heard_enough(written: Sequence[_Judged]) -> bool:
    """To tell whether the learner can play it."""
    return sum(note.doubtful for note in written) <= max(1, _MOST_UNHEARD_SHARE * len(written))


def coverage_of(
    passage: Passage,
    verdicts: Iterable[_Judged],
    tempo: float,
    semitones: int = 0,
    proves_timing: bool = True,
) -> Coverage:
    """A hand has played through a bar if it got to the bar's last note, and sounded half of them or more.

    A few unheard notes are taken on trust. Where there are many, their bars show nothing.
    """
    written = [verdict for verdict in verdicts if verdict.written is not None]
    reached = {(verdict.hand, verdict.quarters) for verdict in written}
    played = {(each.hand, each.quarters) for each in written if each.played is not None or each.doubtful}
    heard = {verdict.quarters for verdict in written if verdict.played is not None}
    heard_enough = is_heard_enough(written)
    if not heard or len(heard) < min(_FEWEST_PLACES_PLAYED, len(passage.chords)):
        return Coverage((), (), tempo, semitones, proves_timing, heard_enough=heard_enough)
    asked: dict[tuple[int, int], set[float]] = {}
    for note in passage.notes:
        asked.setdefault((note.hand, note.bar), set()).add(note.quarters)
    not_asked_for = {(note.hand, note.bar) for note in passage.not_asked_for}
    unheard = set() if heard_enough else {(n.hand, n.bar) for n in written if n.doubtful}
    bars, segment = [verdict.bar for verdict in written], passage.segment
    first = segment.first_bar if min(bars) <= passage.notes[0].bar else min(bars)
    last = segment.last_bar if max(bars) >= passage.notes[-1].bar else max(bars)

    def covers(hand: int, bar: int) -> bool:
        if (hand, bar) in not_asked_for or (hand, bar) in unheard:
            return False
        if not (places := asked.get((hand, bar))):
            return True
        sounded = sum((hand, quarters) in played for quarters in places)
        return (hand, max(places)) in reached and 2 * sounded >= len(places)

    right, left = (
        tuple(bar for bar in range(first, last + 1) if covers(hand, bar)) for hand in (RIGHT, LEFT)
    )
    apart = tuple(sorted(played_apart(written) & {*right} & {*left}))
    return Coverage(right, left, tempo, semitones, proves_timing, apart, heard_enough)


def played_apart(written: Iterable[_Judged]) -> set[int]:
    """The bars in which a hand played most of its notes without the other, on a run of its own."""
    runs: dict[tuple[int, int], set[tuple[int, float]]] = {}
    run, reached, hand, at_s = 0, 0.0, RIGHT, math.inf
    for note in sorted((n for n in written if n.onset_s is not None), key=lambda n: n.onset_s or 0.0):
        # A hand that lags steps back too, but by a beat at most.
        takes_over = (
            note.hand != hand and note.quarters <= reached and (note.onset_s or 0.0) > at_s + _A_TURN_S
        )
        run += note.quarters < reached - 1 or takes_over
        reached, hand, at_s = note.quarters, note.hand, note.onset_s or 0.0
        runs.setdefault((note.bar, run), set()).add((note.hand, note.quarters))
    heard: dict[tuple[int, int], set[float]] = {}
    together: dict[tuple[int, int], set[float]] = {}
    for (bar, _), places in runs.items():
        both = len({hand for hand, _ in places}) > 1
        for hand, quarters in places:
            heard.setdefault((bar, hand), set()).add(quarters)
            together.setdefault((bar, hand), set()).update([quarters] if both else [])
    return {
        bar
        for (bar, hand), places in heard.items()
        if (bar, RIGHT) in heard and (bar, LEFT) in heard and 2 * len(together[bar, hand]) < len(places)
    }
