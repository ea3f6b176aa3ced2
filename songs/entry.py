"""What the library knows of a song before it loads the notes."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from songs.arrange import arrange_for_flute, grade
from songs.score import Score
from songs.titles import GOOD_MATCH, likeness

EXACT_MATCH = 99


@dataclass(frozen=True)
class Entry:
    """One song of the library."""

    title: str
    other_titles: tuple[str, ...]
    credit: str
    grade: int
    bars: int
    sections: int
    built_in: bool
    load: Callable[[], Score]
    own: bool = False
    identity: str = ""
    """Empty where Fipple 0.1 stored the song, which must then be read to find it."""
    is_exercise: bool = False
    added_by: str = ""
    """The studio account that uploaded it, if one did."""
    former_titles: tuple[str, ...] = ()
    """It is not found by these, but its file is known by them if that is imported again."""

    @cached_property
    def piece(self) -> str:
        return self.identity or self.load().piece

    def likeness(self, query: str) -> float:
        best = max([likeness(query, self.title), *(likeness(query, name) - 2 for name in self.other_titles)])
        # An exercise is often named after its song, which a rough title must go on finding.
        return min(best, GOOD_MATCH) if self.is_exercise and best < EXACT_MATCH else best


def entry_of(score: Score, built_in: bool) -> Entry:
    return Entry(
        score.title,
        score.other_titles,
        score.credit,
        grade(arrange_for_flute(score).score),
        score.whole.last_bar,
        len(score.sections),
        built_in,
        lambda: score,
        identity=score.piece,
        is_exercise=bool(score.exercise_by),
    )
