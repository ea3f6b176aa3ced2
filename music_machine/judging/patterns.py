"""Finds the causes behind a take's slips, live or recorded."""

from collections.abc import Sequence
from typing import Literal

from music_machine.judging.passage import Passage
from music_machine.judging.review import Pattern, Verdict
from music_machine.judging.settling import Sounded
from songs.winds import Wind

Beat = Literal["click", "own"] | None


def find_patterns(
    verdicts: Sequence[Verdict], passage: Passage, wind: Wind | None, played: Sequence[Sounded], beat: Beat
) -> tuple[Pattern, ...]:
    """The weightiest first. `wind` is None for the piano.

    `played` is every note in order, passing notes too. `beat` is what kept time, if anything did.
    """
    short = [verdict for verdict in verdicts if verdict.cut_short and not verdict.doubtful]
    if len(short) < 3:
        return ()
    bars = tuple(sorted({verdict.bar for verdict in short}))
    return (Pattern("cut_short", bars, f"{len(short)} notes were cut short.", len(short) / len(verdicts)),)
