"""Turns of phrase that make a line less of a request than it looks."""

import re

from manager.teachers.coach.hearing.titles import STAND_IN

_TAKEN_BACK = re.compile(
    r"\b(?:never ?mind|forget (?:it|that)|scratch that|stay on this(?: one)?|but (?:please )?don'?t)\W*$"
)
_PUT_UP_WITH = re.compile(
    r"(?P<complaint>(?:it'?s|that'?s|(?:it|that|this|the \w+) (?:is|are)|too|a bit|i hate|i don'?t like)"
    r"(?: [\w']+){1,4}),? but (?:please )?"
    r"(?:(?:that'?s|that is|it'?s|it is) (?:ok|okay|fine|all ?right)|i don'?t mind"
    r"|(?:keep|leave|don'?t \w+|do not \w+) (?:it|that|them|anything|the (?P<thing>\w+))"
    r"(?: on| off| up| down| going| alone| as it is| there| the same)?)"
    r"(?:,? (?:for now|please|anyway))*(?:\W*$|[,;.!] | and )"
)
_FOR_ANOTHER_TIME = re.compile(
    r"\b(?:tomorrow|one day|some ?day|next week|at home|after this(?: one)?|if i get"
    r"|(?:almost|nearly) (?:asked|said)|as if|can'?t wait to)\b|\bnow\b.*\blater\b"
)
_TURNED_ROUND = re.compile(
    r"\b(?:don'?t (?:think|hate|mind)|can'?t say|enough \w+er|stop (?:slowing|speeding)|any \w+er and)\b"
)
_ONLY_OBSERVED = re.compile(
    r"\b(?:that'?s|that is|that was|it'?s|it is) (?:much |a lot |a bit )?(?:slower|faster|louder|quieter)\b"
    rf"|^{STAND_IN} (?:is|was)\b|\bthan {STAND_IN}\b|^i know {STAND_IN}\b"
)
_A_CHOICE = re.compile(rf"\b{STAND_IN},? or\b(?! (?:no|actually|wait|rather)\b)")
_DENIED_OPENING = re.compile(
    r"(?:it'?s|it is) not (?:\w+ ){1,2}?\w+[,;.]? (?=(?:it'?s|it is) too )"
    rf"|(?:i (?:hate|don'?t like|don'?t want)|i'?m (?:sick|tired) of) "
    rf"(?P<title>{STAND_IN})[,;.]? (?=.*{STAND_IN})"
)
_WORDS_OF_A_RETRACTION = 3
_PLAINLY_ASKS = re.compile(r"\b(?:please|let'?s|can (?:you|we)|could (?:you|we)|so)\b")


def without_a_denied_opening(text: str, titles: list[str]) -> tuple[str, list[str]]:
    """As in "it's not too fast, it's too slow", which the classifiers take for the denial alone."""
    if not (opening := _DENIED_OPENING.match(text)):
        return text, titles
    return text[opening.end() :], titles[1:] if opening["title"] else titles


def without_what_is_put_up_with(text: str) -> str:
    """As in "it's too fast, but leave it". A complaint about the gloves is always heeded."""
    if not (found := _PUT_UP_WITH.match(text)) or "glove" in found[0] or STAND_IN in found[0]:
        return text
    about = found["complaint"] + (
        " tempo speed pace" if re.search("fast|slow|quick", found["complaint"]) else ""
    )
    return text if found["thing"] and found["thing"] not in about else text[found.end() :]


def is_withdrawn(text: str, requests: list[str]) -> bool:
    """`requests` are the clauses that look like one."""
    is_taken_back = _TAKEN_BACK.search(text) and len(text.split()) > _WORDS_OF_A_RETRACTION
    return bool(is_taken_back) or all(map(_TURNED_ROUND.search, requests))


def is_in_doubt(text: str, requests: list[str]) -> bool:
    return bool(_A_CHOICE.search(text)) or all(map(_is_not_for_now, requests))


def _is_not_for_now(request: str) -> bool:
    if request.startswith("after this"):
        return True
    is_reserved = _FOR_ANOTHER_TIME.search(request) or _ONLY_OBSERVED.search(request)
    return bool(is_reserved) and not _PLAINLY_ASKS.search(request)
