"""Which hand is to play, where a line names more than one."""

import re

from music_machine.judging.passage import Hands

_SIDES: dict[str, Hands] = {"left": "left", "right": "right"}
_A_SIDE = r"(?:the |my )?(?:left|right)(?: hand)?"
_TOGETHER = re.compile(
    rf"\b{_A_SIDE} (?:and|with|plus) {_A_SIDE}(?: together| at (?:once|the same time)|,? please|\W*$)"
    rf"|\badd {_A_SIDE} to\b"
)
_SINGLES_ONE_OUT = re.compile(
    r"\b(?:(?:just|only|it'?s)(?: do| play| use)?|(?:i'?ll|i will|let me) (?:take|play|do)|from .* to)"
    r" (?:the |my )?(left|right)\b(?! (?:notes?|keys?|speed|tempo))"
    r"|\b(left|right)(?: hand| one)? (?:only|alone|first|instead\b(?! of)|by itself)"
)
_ONLY_REMARKED_ON = re.compile(r"\b(?:is|are|was|you (?:take|play|do))\b")


def names_several_hands(text: str) -> bool:
    return len({*re.findall(r"\b(?:left|right|both)\b", text)}) > 1 and bool(re.search(r"\bhands?\b", text))


def hands_meant(text: str, named_first: Hands) -> Hands | None:
    """None where it has to be asked."""
    if _TOGETHER.search(text):
        return "both"
    singled_out = {
        match[1] or match[2]
        for match in _SINGLES_ONE_OUT.finditer(text)
        if not re.search(r"\bnot (?:the |my )?$", text[: match.start()])
    }
    if len(singled_out) == 1:
        return _SIDES[singled_out.pop()]
    return None if _ONLY_REMARKED_ON.search(text) else named_first
