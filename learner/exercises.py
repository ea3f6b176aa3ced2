"""The exercises that were written for a learner, and how much each has been played."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from learner.repertoire import Repertoire
from learner.store.records import Kept, WayBack
from learner.takes import Brief
from songs.score import Segment


@dataclass(frozen=True)
class PastExercise:
    exercise: str
    is_song: bool
    song: str
    bars: Segment
    """Those of the song that it was written for."""
    takes: int
    printed: str = ""
    """Those bars as people call them."""

    @property
    def where(self) -> str:
        return self.printed or str(self.bars)


def past_exercises(
    kept: Sequence[Kept], takes: Sequence[Brief], repertoire: Repertoire
) -> list[PastExercise]:
    """Those at hand: the last played first, and then the unplayed. Both lists come the newest first."""
    ways_back = {item.name: WayBack(**item.body) for item in kept if item.kind == "exercise"}
    played = Counter(take.piece for take in takes if take.piece in ways_back)
    in_order = ((piece, ways_back[piece]) for piece in dict.fromkeys([*played, *ways_back]))
    return [
        PastExercise(
            title,
            way.is_song,
            way.song,
            Segment(way.first_bar, way.last_bar),
            played[piece],
            repertoire.bar_names(way.piece, way.song).span(way),
        )
        for piece, way in in_order
        if (title := repertoire.title_of(piece, way.exercise))
    ]
