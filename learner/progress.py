"""How takes went, in words. A take is compared only with those of the same bars, hands and help."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from learner.skills import HELP
from learner.takes import Brief
from songs.score import Segment

_PIECES_IN_A_NOTE, _MOST_RANGES = 4, 6
_LONGEST_NOTE = 2000
TOO_LITTLE_HEARD = "too little was heard for a rating"


def what_was_played(take: Brief) -> str:
    """Such as "bars 1-2 and 5, right hand"."""
    if not take.coverage.heard_enough:
        return take.bar_names.span(take)
    runs = groupby(enumerate(take.bars_played), lambda pair: pair[1] - pair[0])
    spans = [[bar for _, bar in run] for _, run in runs]
    ranges = [f"{span[0]}-{span[-1]}" if span[1:] else str(span[0]) for span in spans]
    if len(ranges) > _MOST_RANGES:
        ranges[_MOST_RANGES:] = ["others"]
    if not ranges:
        parts = ["no whole bar"]
    elif (names := take.bar_names).differ:
        parts = [
            names.briefly(take.bars_played) if spans[1:] else names.span(Segment(spans[0][0], spans[0][-1]))
        ]
    else:
        listed = " and ".join(filter(None, (", ".join(ranges[:-1]), ranges[-1])))
        parts = [f"{'bars' if take.bars_played[1:] else 'bar'} {listed}"]
    if take.hands_played != "both":
        parts.append(f"{take.hands_played} hand")
    elif apart := take.coverage.apart:
        parts.append("hands separately" if apart == take.bars_played else "partly hands separately")
    if semitones := take.coverage.semitones:
        parts.append(f"in another {'key' if semitones % 12 else 'octave'}")
    return ", ".join(parts)


def help_in_words(take: Brief) -> str:
    if take.help or take.coverage.proves_timing:
        return HELP[take.help]
    return "no help, but with its timing unproven"


def _telling_and_its_like(takes: Sequence[Brief]) -> tuple[Brief, list[Brief]]:
    last = _telling(takes)
    return last, [take for take in takes if take.kind == last.kind]


def how_it_went(takes: Sequence[Brief]) -> str:
    """Takes of one piece, the oldest first. It tells of the last that got through a bar, and its like."""
    last, alike = _telling_and_its_like(takes)
    first = alike[0]
    if not last.coverage.heard_enough:
        went = TOO_LITTLE_HEARD
    elif alike[1:] and first.rating == last.rating:
        went = f"{len(alike)} takes, the first and the last rated {last.rating:g} of 5"
    elif alike[1:]:
        went = f"{len(alike)} takes, rated from {first.rating:g} to {last.rating:g} of 5"
    else:
        went = f"one take, rated {last.rating:g} of 5"
    parts = [f"{last.song}, {what_was_played(last)}: {went}"]
    if abs(first.tempo - last.tempo) >= 0.05:
        parts.append(f"first at {first.tempo:.0%} of the tempo and last at {last.tempo:.0%}")
    elif abs(last.tempo - 1) >= 0.05:
        parts.append(f"at {last.tempo:.0%} of the tempo")
    parts.append(f"with {help_in_words(last)}")
    if others := len(takes) - len(alike):
        parts.append(f"and {others} more of other bars or hands, or with other help")
    return f"{', '.join(parts)}."


class LastTime(NamedTuple):
    """What `how_it_went` tells, for a teacher that has words of its own."""

    song: str
    what: str
    first_rating: float
    last_rating: float
    heard_enough: bool

    @staticmethod
    def of(takes: Sequence[Brief]) -> "LastTime":
        last, alike = _telling_and_its_like(takes)
        return LastTime(
            last.song, what_was_played(last), alike[0].rating, last.rating, last.coverage.heard_enough
        )


def by_piece(takes: Sequence[Brief]) -> list[list[Brief]]:
    """The takes come the oldest first, and stay so. The piece that was played last comes first."""
    pieces: dict[str, list[Brief]] = {}
    for take in takes:
        pieces[take.piece] = pieces.pop(take.piece, [])
        pieces[take.piece].append(take)
    return [*reversed(pieces.values())]


def seen_in(takes: Sequence[Brief]) -> str:
    """For a workshop's note."""
    pieces = by_piece(takes)[:_PIECES_IN_A_NOTE]
    lines = (line for its in pieces for line in (how_it_went(its), *_telling(its).remarks[:1]))
    return " ".join(" ".join(lines).split())[:_LONGEST_NOTE] or "Nothing was played."


def trends(takes: Sequence[Brief], most: int) -> list[str]:
    """Of what was played more than once. The takes come the oldest first, and the latest trend first."""
    kinds: dict[object, list[Brief]] = {}
    for take in takes:
        if _tells(take):
            kinds.setdefault(take.kind, []).append(take)
    repeated = sorted((alike for alike in kinds.values() if alike[1:]), key=lambda alike: -alike[-1].at)
    return [how_it_went(alike) for alike in repeated[:most]]


def _telling(takes: Sequence[Brief]) -> Brief:
    return next(filter(_tells, reversed(takes)), takes[-1])


def _tells(take: Brief) -> bool:
    return bool(take.bars_played) and take.coverage.heard_enough
