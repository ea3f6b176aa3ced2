"""The learner's takes, read back from the store with their whole reviews."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from learner.takes import Brief, review_with_its_sound
from manager.functions.resources import Resources
from music_machine.judging.review import Review
from songs.score import Segment

MOST_TAKES_BACK = 200


@dataclass(frozen=True)
class PastTake:
    takes_ago: int
    brief: Brief
    review: Review


def latest_takes(at_hand: Resources) -> list[Brief]:
    """The newest first."""
    return at_hand.notebook.learner.takes_in_brief(latest=MOST_TAKES_BACK)


def read_back(takes_ago: int, brief: Brief, at_hand: Resources) -> PastTake | None:
    stored = at_hand.notebook.learner.take(brief.id)
    review = stored and review_with_its_sound(stored.review, Segment(brief.first_bar, brief.last_bar))
    return PastTake(takes_ago, brief, review) if review else None


def takes_of(
    piece: str, instrument: str, bars: Segment, at_hand: Resources, since: int = 0
) -> Iterator[PastTake]:
    """Those that have some of these bars, from `since` takes ago backwards."""
    for takes_ago, brief in islice(enumerate(latest_takes(at_hand)), since, None):
        overlaps = brief.first_bar <= bars.last_bar and bars.first_bar <= brief.last_bar
        same = (brief.piece, brief.instrument) == (piece, instrument)
        if same and overlaps and (take := read_back(takes_ago, brief, at_hand)):
            yield take


def takes_of_the_song(at_hand: Resources, most: int, bars: Segment | None = None) -> Iterator[PastTake]:
    state = at_hand.state
    return islice(takes_of(state.song.piece, state.instrument, bars or state.song.whole, at_hand), most)
