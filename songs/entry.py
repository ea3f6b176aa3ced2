"""What the library knows of a song before it loads the notes."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from songs.arrange import arrange_for_flute, grade
from songs.caching import Caching
from songs.occasions import occasions_in
from songs.piano_grade import piano_grade
from songs.score import Score
from songs.titles import GOOD_MATCH, likeness, plain

EXACT_MATCH = 99
_ROUGH_MATCH = 87
Family = Literal["wind", "piano"]


@dataclass(frozen=True)
class Entry(Caching):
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
    written_for: tuple[Family, ...] = ("wind",)
    occasions: tuple[str, ...] = ()
    printed_bars: int = 0
    """As the page counts them, where `bars` counts them as they are played."""

    @property
    def is_for_piano(self) -> bool:
        return "piano" in self.written_for

    def is_written_for(self, instrument: str) -> bool:
        return self.is_for_piano if instrument == "piano" else "wind" in self.written_for

    @cached_property
    def words(self) -> str:
        return plain(" ".join((self.title, *self.other_titles, self.credit)))

    @cached_property
    def piece(self) -> str:
        return self.identity or self.load().piece

    def is_a_song_named(self, words: str) -> bool:
        """In full or in part."""
        titles = (f" {plain(title)} " for title in (self.title, *self.other_titles))
        return not self.is_exercise and any(f" {plain(words)} " in title for title in titles)

    def likeness(self, query: str) -> float:
        best = max([likeness(query, self.title), *(likeness(query, name) - 2 for name in self.other_titles)])
        if self.built_in and self.is_for_piano and _ROUGH_MATCH < best < EXACT_MATCH - 2:
            # A few words of a title find the tune itself, or an import, before our piano setting of it.
            return _ROUGH_MATCH + (best - _ROUGH_MATCH) / 4
        if self.is_exercise and query != self.title:
            # It is often named after its song, which a rough title must go on finding.
            return min(best, GOOD_MATCH if best < EXACT_MATCH else _ROUGH_MATCH - 1)
        return best


def entry_of(score: Score, built_in: bool) -> Entry:
    families = families_for([part.staves for part in score.parts])
    return Entry(
        score.title,
        score.other_titles,
        score.credit,
        grade(arrange_for_flute(score).score) if "wind" in families else piano_grade(score),
        score.whole.last_bar,
        len(score.sections),
        built_in,
        lambda: score,
        identity=score.piece,
        is_exercise=bool(score.exercise_by),
        written_for=families,
        occasions=occasions_in(score.title),
        printed_bars=score.bar_names.last_number(score.whole.last_bar),
    )


def families_for(staves: list[int]) -> tuple[Family, ...]:
    """From the staves of each part. A song with its accompaniment has something for both."""
    if len(staves) > 1:
        return "wind", "piano"
    return ("piano",) if max(staves, default=1) > 1 else ("wind",)
