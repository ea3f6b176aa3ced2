"""What makes a fingering awkward, and how much each thing counts.

All is for a right hand: a left hand's keys are mirrored. Distances are in white keys.
"""

from collections import defaultdict
from itertools import combinations, product
from typing import NamedTuple

Fingers = tuple[int, ...]

WEIGHTS = {
    "fourth": 0.3,
    "fifth": 0.3,
    "thumb_on_black": 2.77,
    "fifth_on_black": 2.66,
    "off_its_place": 0.17,
    "no_room_ahead": 0.15,
    "away_from_home": 0.8,
    "held_stretch": 1.78,
    "held_thumb_stretch": 0.05,
    "held_squeeze": 1.54,
    "held_overstretch": 1.16,
    "slide": 6.26,
    "slide_in_a_chord": 0.25,
    "slide_distance": 0.22,
    "swap": 2.5,
    "quick_swap": 0.8,
    "stretch": 0.96,
    "thumb_stretch": 0.63,
    "overstretch": 0.92,
    "squeeze": 2.02,
    "thumb_squeeze": 0.66,
    "cross_second": 0.72,
    "cross_third": 1.96,
    "cross_fourth": 3.28,
    "cross_fifth": 7.21,
    "cross_second_in_a_run": 2.05,
    "cross_in_a_run": 1.09,
    "cross_distance": 0.47,
    "cross_onto_black": 3.02,
    "cross_from_white": 1.21,
    "tangle": 7.78,
}
"""`python -m benchmarks.fingering --tune` fits these."""

_REACH = {
    **{(1, 2): 4.5, (1, 3): 5.5, (1, 4): 6.5, (1, 5): 7.5},
    **{(2, 3): 2.0, (2, 4): 3.0, (2, 5): 5.0, (3, 4): 1.5, (3, 5): 3.0, (4, 5): 2.0},
}
"""What two fingers of a small hand span with ease."""
_SLACK = 0.5
_LONGEST_COUNTED = 4.0
_NAMES = {2: "second", 3: "third", 4: "fourth", 5: "fifth"}


class Key(NamedTuple):
    place: float
    black: bool


class Grip(NamedTuple):
    """The keys that a hand has down at once, from the thumb's side, and the music around them."""

    keys: tuple[Key, ...]
    around: tuple[float, float]
    """The places of the lowest and the highest key nearby."""
    ahead: tuple[float, float]
    """The same of the next few notes."""
    home: float | None
    """The thumb's place, where a long passage lies under the five fingers."""


class Move(NamedTuple):
    before: tuple[Key, ...]
    after: tuple[Key, ...]
    joined: float
    """From 1 for legato, towards 0 as the hand has time to lift."""
    quick: bool
    in_a_run: bool
    """The notes before and after go the same way, as in a scale or an arpeggio."""


def ways_to_finger(count: int) -> list[Fingers]:
    return list(combinations(range(1, 6), count))


def grip_efforts(grip: Grip, fingers: Fingers) -> dict[str, float]:
    found: dict[str, float] = defaultdict(float)
    (lowest, highest), share = grip.around, 1 / len(fingers)
    for key, finger in zip(grip.keys, fingers, strict=True):
        if finger > 3:
            found[_NAMES[finger]] += 1
        found["thumb_on_black"] += key.black and finger == 1
        found["fifth_on_black"] += key.black and finger == 5
        if highest - lowest >= 3:
            found["off_its_place"] += share * abs(1 + 4 * (key.place - lowest) / (highest - lowest) - finger)
        if grip.home is not None:
            found["away_from_home"] += share * (abs(key.place - grip.home - (finger - 1)) > _SLACK)
        below, above = min(4, key.place - grip.ahead[0]), min(4, grip.ahead[1] - key.place)
        found["no_room_ahead"] += share * max(0, below - (finger - 1), above - (5 - finger))
    for (low, inner), (high, outer) in combinations(zip(grip.keys, fingers, strict=True), 2):
        distance = high.place - low.place
        stretch = distance - (outer - inner)
        found["held_thumb_stretch" if inner == 1 else "held_stretch"] += max(0, stretch - _SLACK)
        found["held_squeeze"] += max(0, -stretch - _SLACK)
        found["held_overstretch"] += max(0, distance - _REACH[inner, outer])
    return found


def move_efforts(move: Move, before: Fingers, after: Fingers) -> dict[str, float]:
    found: dict[str, float] = defaultdict(float)
    pairs = list(product(zip(move.before, before, strict=True), zip(move.after, after, strict=True)))
    share = move.joined / max(len(before), len(after))
    for (left, lifting), (reached, landing) in pairs:
        if left == reached:
            efforts = {"quick_swap" if move.quick else "swap": float(lifting != landing)}
        elif lifting == landing:
            distance = min(_LONGEST_COUNTED, abs(reached.place - left.place))
            efforts = {"slide_in_a_chord" if len(pairs) > 1 else "slide": 1.0, "slide_distance": distance}
        elif lifting < landing:
            efforts = _between(left, lifting, reached, landing)
        else:
            efforts = _between(reached, landing, left, lifting)
        for name, amount in efforts.items():
            found[name] += share * amount
    if move.in_a_run:
        found["cross_second_in_a_run"] = found["cross_second"]
        found["cross_in_a_run"] = sum(found[f"cross_{name}"] for name in _NAMES.values())
    return found


def _between(one: Key, inner: int, other: Key, outer: int) -> dict[str, float]:
    """Of two fingers in turn, of which `inner` is nearer to the thumb."""
    distance = other.place - one.place
    if distance < 0 and inner > 1:
        return {"tangle": 1.0, "cross_distance": min(_LONGEST_COUNTED, -distance)}
    if distance < 0:
        return {
            f"cross_{_NAMES[outer]}": 1.0,
            "cross_distance": min(2 * _LONGEST_COUNTED, max(0, -distance - 1)),
            "cross_onto_black": float(one.black and not other.black),
            "cross_from_white": float(not other.black),
        }
    stretch, kind = distance - (outer - inner), "thumb_" if inner == 1 else ""
    return {
        f"{kind}stretch": min(_LONGEST_COUNTED, _beyond_slack(stretch)),
        f"{kind}squeeze": _beyond_slack(-stretch),
        "overstretch": min(_LONGEST_COUNTED, max(0, distance - _REACH[inner, outer])),
    }


def _beyond_slack(distance: float) -> float:
    return distance if distance > _SLACK else 0.0
