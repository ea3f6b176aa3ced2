"""Where one hand of a live take played alone. As in a recording, the other's notes were not attempted."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from music_machine.judging.review import Pattern, Verdict
from songs.bar_names import BarNames
from songs.hands import LEFT, RIGHT

_FEWEST_BARS, _FEWEST_NOTES = 2, 4


def without_a_resting_hand(notes: Sequence[Verdict], names: BarNames) -> tuple[list[Verdict], list[Pattern]]:
    """The notes are in the order of the score."""
    bars = [list(bar) for _, bar in groupby(notes, lambda note: note.bar)]
    unplayed: set[Verdict] = set()
    patterns = []
    for resting, playing in ((LEFT, "right"), (RIGHT, "left")):
        if alone := [note for spell in _spells(bars, resting) for note in spell]:
            unplayed.update(note for note in alone if note.hand == resting and note.pitch == "missed")
            where = tuple(sorted({note.bar for note in alone}))
            text = f"The {playing} hand played alone in {names.briefly(where)}."
            patterns.append(Pattern("one_hand", where, text, len(where) / len(bars)))
    return [note for note in notes if note not in unplayed], patterns


def _spells(bars: list[list[Verdict]], resting: int) -> Iterator[list[Verdict]]:
    for rests, run in groupby(bars, lambda bar: _rests(resting, bar)):
        spell = list(run)
        notes = [note for bar in spell for note in bar]
        unplayed = [note for note in notes if note.hand == resting and note.pitch == "missed"]
        enough = len(unplayed) >= _FEWEST_NOTES or len(spell) == len(bars)
        long_enough = len({note.bar for note in unplayed}) >= _FEWEST_BARS
        if rests and enough and long_enough and any(note.fits for note in notes):
            yield notes


def _rests(hand: int, bar: list[Verdict]) -> bool:
    """A hand that plays only wrong notes has not rested, and nor has either in a silent bar."""
    its, others = (
        [n for n in bar if n.written is not None and (n.hand == hand) == own] for own in (True, False)
    )
    if not its:
        return True
    strays = sum(note.pitch == "extra" and not note.slight for note in bar)
    silent = all(note.played is None for note in its) and 2 * strays < len(its)
    return silent and (not others or any(note.played is not None for note in others))
