"""A line as the classifiers see it, in training and in use."""

import re
import unicodedata
from itertools import pairwise

_LONGEST_LINE = 400
_STEM = 4
_EXCESS = ("too", "so")
_QUALITIES = ("slow", "slowly", "fast", "quick", "quickly", "loud", "quiet", "soft", "hard", "easy")
_DENIALS = (
    *("no", "not", "dont", "doesnt", "didnt", "isnt", "wasnt", "arent", "werent"),
    *("never", "cant", "wont", "shouldnt", "without", "stop", "less"),
)


def tidied(text: str) -> str:
    """As the encoder gets it. Whisper's stops and capitals say nothing, and people leave them out."""
    text = unicodedata.normalize("NFKC", text[:_LONGEST_LINE]).casefold().replace("’", "'")
    return " ".join(re.sub(r"[^\w'%#]+", " ", text).split())


def features_of(text: str) -> set[str]:
    """Words, pairs and stems, and what an encoder is weakest at: how a line opens, and what it denies."""
    words = re.sub(r"\d+", "0", tidied(text).replace("'", "")).split()
    # "Too slow" asks for the opposite of "slow", so the two must share nothing.
    complaints = {f"too>{word[:_STEM]}" for before, word in pairwise(words) if before in _EXCESS}
    words = [
        word for before, word in pairwise(["", *words]) if not (before in _EXCESS and word in _QUALITIES)
    ]
    found = {*words, *complaints, *(f"{one} {other}" for one, other in pairwise(["^", *words, "$"]))}
    found |= {f"~{word[:_STEM]}" for word in words}
    found |= {f"^ {' '.join(words[:count])}" for count in (2, 3)}
    denial = next((index for index, word in enumerate(words) if word in _DENIALS), len(words))
    found |= {f"{words[denial]}>{word[:_STEM]}" for word in words[denial + 1 :]}
    found |= {f"not>{word[:_STEM]}" for word in words[denial + 1 :]}
    found |= {
        f"={word[at : at + 3]}" for word in (f"<{word}>" for word in words) for at in range(len(word) - 2)
    }
    return found
