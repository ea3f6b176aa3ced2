"""Whether a clause surely has nothing to do with the learner's hands."""

import re
from collections.abc import Iterable

from manager.comfort.phrases import is_wholly
from songs.titles import plain

_LONGEST_PHRASE = 12
_ASKS_FOR_A_SONG = re.compile(
    r"\b(?:teach me|learn|load|play|try|switch to) (.+?)(?: instead| now| please)*$"
)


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


def sounds_urgent(clauses: Iterable[str]) -> bool:
    """One "stop" is a command. "Stop, stop!" may be all that somebody in pain can say."""
    return sum(words.split().count("stop") for words in clauses) > 1
