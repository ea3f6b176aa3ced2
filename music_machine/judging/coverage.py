"""What a take shows to have been played, as against what was asked for."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol

from music_machine.judging.passage import Hands, Passage
from songs.hands import LEFT, RIGHT
from songs.score import Segment

_FEWEST_PLACES_PLAYED = 2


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

    def bars(self, hands: Hands) -> set[int]:
        right, left = set(self.right), set(self.left)
        return {"right": right, "left": left, "both": right & left}[hands]

    def includes(self, segment: Segment, hands: Hands) -> bool:
        """As it is written: in another key or octave, nothing is."""
        wanted = set(range(segment.first_bar, segment.last_bar + 1))
        return not self.semitones and wanted <= self.bars(hands)


def coverage_of(
    passage: Passage,
    verdicts: Iterable[_Judged],
    tempo: float,
    semitones: int = 0,
    proves_timing: bool = True,
) -> Coverage:
    """A hand has played through a bar if it got to the bar's last note, and sounded half of them or more."""
    written = [verdict for verdict in verdicts if verdict.written is not None]
    reached = {(verdict.hand, verdict.quarters) for verdict in written}
    played = {(each.hand, each.quarters) for each in written if each.played is not None or each.doubtful}
    heard = {verdict.quarters for verdict in written if verdict.played is not None}
    if not heard or len(heard) < min(_FEWEST_PLACES_PLAYED, len(passage.chords)):
        return Coverage((), (), tempo, semitones, proves_timing)
    asked: dict[tuple[int, int], set[float]] = {}
    for note in passage.notes:
        asked.setdefault((note.hand, note.bar), set()).add(note.quarters)
    not_asked_for = {(note.hand, note.bar) for note in passage.not_asked_for}
    bars, segment = [verdict.bar for verdict in written], passage.segment
    first = segment.first_bar if min(bars) <= passage.notes[0].bar else min(bars)
    last = segment.last_bar if max(bars) >= passage.notes[-1].bar else max(bars)

    def covers(hand: int, bar: int) -> bool:
        if (hand, bar) in not_asked_for:
            return False
        if not (places := asked.get((hand, bar))):
            return True
        sounded = sum((hand, quarters) in played for quarters in places)
        return (hand, max(places)) in reached and 2 * sounded >= len(places)

    right, left = (
        tuple(bar for bar in range(first, last + 1) if covers(hand, bar)) for hand in (RIGHT, LEFT)
    )
    return Coverage(right, left, tempo, semitones, proves_timing)
