"""Which conditions and songs each participant gets, and in what order."""

import random
from dataclasses import dataclass

from manager.study.protocol import Protocol


@dataclass(frozen=True)
class Part:
    """One song, learned in one condition."""

    order: int
    """From 1."""
    condition: str
    song: int
    """Its place in the protocol's list, from 0."""


def parts_for(protocol: Protocol, slot: int) -> tuple[Part, ...]:
    """Slots count the participants from 0, as they enrol.

    Each round of slots has every sequence of conditions once. A full cycle of rounds pairs each of
    those with every rotation of the songs.
    """
    sequences, songs = _sequences(protocol), len(protocol.songs)
    cycle, within = divmod(slot, cycle_length(protocol))
    turn, place = divmod(within, len(sequences))
    shifts = [_shuffled(songs, protocol.seed, "songs", cycle, each) for each in range(len(sequences))]
    chosen = _shuffled(len(sequences), protocol.seed, "conditions", cycle, turn)[place]
    names = [*protocol.conditions]
    return tuple(
        Part(order + 1, names[condition], (order + shifts[chosen][turn]) % songs)
        for order, condition in enumerate(sequences[chosen])
    )


def cycle_length(protocol: Protocol) -> int:
    """With any multiple of this many people, all is balanced."""
    return len(_sequences(protocol)) * len(protocol.songs)


def _sequences(protocol: Protocol) -> list[list[int]]:
    """Within people it is a Williams design, in which each condition follows each other equally often."""
    count = len(protocol.conditions)
    if protocol.design == "between":
        return [[condition] * len(protocol.songs) for condition in range(count)]
    first = [(place + 1) // 2 if place % 2 else -(place // 2) for place in range(count)]
    square = [[(condition + row) % count for condition in first] for row in range(count)]
    return square + [row[::-1] for row in square] if count % 2 else square


def _shuffled(count: int, *seed: object) -> list[int]:
    """Only `random()` is promised to give the same numbers in every Python."""
    chance = random.Random(" ".join(map(str, seed)))
    return sorted(range(count), key=lambda _: chance.random())
