"""Which of the six gloved fingers a clause names."""

import re

from manager.comfort.phrases import any_of, has
from music_machine.haptics.comfort import HANDS

_BODY, _GLOVE = any_of("body"), any_of("glove")
_PLACES = {"index": 0, "pointer": 0, "pointing": 0, "forefinger": 0, "first": 0, "middle": 1, "ring": 2}
# Pianists count the thumb and flute players do not, so a number may mean either of two fingers.
_COUNTED = {"second": (0, 1), "2nd": (0, 1), "third": (1, 2), "3rd": (1, 2), "fourth": (2,), "4th": (2,)}
_FINGER = "|".join([*_PLACES, *_COUNTED])
_SIDE = re.compile(
    rf"\b(left|right|top|upper|bottom|lower)(?= (?:and |or )?(?:my )?(?:left |right )?"
    rf"(?:(?:little|big|{_FINGER}) )?(?:{_BODY}|{_GLOVE}|{_FINGER}|side)\b)"
    r"|\bmy (left|right)\b|^(left|right)(?= not\b| is\b| hurts| feels)"
    r"|\bthe (left|right)\b"
    r"(?= ones?\b| is(?:nt)?\b| does(?:nt)?\b| not\b| thats?\b| hurts| feels| too\b| as well| alone|$)"
)
_OTHER_NAMES = {"top": "left", "upper": "left", "bottom": "right", "lower": "right"}
_BOTH = re.compile(
    rf"\b(?:both|either)(?: of)?(?: my| the)? {_BODY}|\bboth of them\b|^both$|\bleft and right\b"
)
_NAMED_FINGER = re.compile(
    rf"\b(index|pointer|forefinger)\b|\b({_FINGER})(?= (?:and |or )?(?:my )?(?:(?:{_FINGER}) )?fingers?\b)"
    r"|(?<=left )(middle|ring)\b|(?<=right )(middle|ring)\b"
)


def fingers_named(words: str) -> set[int]:
    """A wrist or a thumb stands for its hand. A finger with no side is that finger of either hand."""
    said = {side for match in _SIDE.findall(words) for side in match if side}
    sides = {_OTHER_NAMES.get(side, side) for side in said}
    sides |= {side for side in HANDS if has(f"{side}_abroad", words)}
    if _BOTH.search(words):
        sides = set(HANDS)
    names = {name for match in _NAMED_FINGER.findall(words) for name in match if name}
    places = {place for name in names for place in _COUNTED.get(name) or (_PLACES[name],)}
    # "Left hand" only says where the finger is in "the ring finger of my left hand".
    rest = re.sub(r"\b(?:on|of|in) (?:my|the) \w+ hand\b|\bhands? (?:index|middle|ring)\b", "", words)
    if sides and (not places or re.search(r"\b(?:hands?|wrists?|arms?|thumbs?)\b", rest)):
        places = {0, 1, 2}
    return {HANDS[side][place] for side in sides or HANDS for place in places}
