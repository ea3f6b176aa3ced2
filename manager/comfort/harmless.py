"""Whether a clause surely has nothing to do with the learner's hands."""

import re
from collections.abc import Iterable

from manager.comfort.phrases import is_wholly
from songs.titles import plain

_LONGEST_PHRASE = 12
_ASKS_FOR_A_SONG = re.compile(
    r"\b(?:teach me|learn|load|play|try|switch to) (.+?)(?: instead| now| please)*$"
)
# Without such words, "it hurts when I play faster" would ask for speed.
_OPENS_A_REQUEST = re.compile(r"\b(?:(?:can|could) (?:we|you|i)|lets|let me|please|slow down|go slower)\b")
_TURNS_IT_ROUND = re.compile(r"\b(?:if|when|whenever|you|to|not|never|\w+nt)$")
_OPENS_A_COMPLAINT = re.compile(r" (?=(?:my|it|its|they|theyre|that|this|the gloves?|ouch|ow)\b)")


def is_harmless(words: str, titles: Iterable[str] = ()) -> bool:
    if request := _ASKS_FOR_A_SONG.search(words):
        named = f"{plain(request[1])} "
        if any(f"{plain(title)} ".startswith(named) for title in titles):
            words = f"{words[: request.start()]}play"
    # A word can end one phrase or begin another, so every place that a phrase reaches is kept.
    each, reached = words.split(), {0}
    for start in range(len(each)):
        if start in reached:
            ends = range(start + 1, min(len(each), start + _LONGEST_PHRASE) + 1)
            reached |= {end for end in ends if is_wholly("harmless", " ".join(each[start:end]))}
    return len(each) in reached


def request_beside_a_complaint(words: str) -> list[str]:
    """Where nothing parts them, as in "ouch that hurts can we go slower". There is one at most."""
    for opener in _OPENS_A_REQUEST.finditer(words):
        before, onward = words[: opener.start()].strip(), words[opener.start() :]
        ends = [len(onward)] if before else [each.start() for each in _OPENS_A_COMPLAINT.finditer(onward)]
        for request in (onward[:end] for end in reversed(ends)):
            if is_harmless(request) and len(request.split()) > 1 and not _TURNS_IT_ROUND.search(before):
                return [request]
    return []


def sounds_urgent(clauses: Iterable[str]) -> bool:
    """One "stop" is a command. "Stop, stop!" may be all that somebody in pain can say."""
    return sum(words.split().count("stop") for words in clauses) > 1
