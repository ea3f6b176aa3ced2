"""Finding a title from the way that people type or say it."""

import re
import unicodedata

from rapidfuzz import fuzz

from songs.keys_and_numbers import asks_for_another

GOOD_MATCH = 80.0
BY_TITLE = "title:"
_FILLERS = frozenset(("the", "a", "an", "of", "by", "song", "tune", "please"))
_IDEOGRAPH = re.compile(r"[\u3040-\u9fff]")


def known_by_title(title: str) -> str:
    """Stands for the identity of a piece of which Fipple 0.1 stored only the title."""
    return BY_TITLE + title


def plain(text: str) -> str:
    """Lower case, without accents or punctuation. A run of Chinese characters is a word of its own."""
    decomposed = unicodedata.normalize("NFKD", text.casefold())
    bare = "".join(c for c in decomposed if not unicodedata.combining(c) and c not in "'’")
    return " ".join(re.findall(r"[\u3040-\u9fff]+|[^\W_\u3040-\u9fff]+", bare))


def likeness(query: str, title: str) -> float:
    """From 0 to 100, where only the same title reaches 100. Another key or number is never a good match."""
    if query == title:
        return 100.0
    match = _likeness_of_words(plain(query), plain(title))
    return match * (GOOD_MATCH - 1) / 100 if match >= GOOD_MATCH and asks_for_another(query, title) else match


def _likeness_of_words(query: str, title: str) -> float:
    joined_query, joined_title = query.replace(" ", ""), title.replace(" ", "")
    if not joined_query:
        return 0.0
    if joined_query == joined_title:
        return 99.0
    overall = fuzz.ratio(joined_query, joined_title)
    words = [word for word in query.split() if word not in _FILLERS]
    if words and all(_appears(word, title) for word in words):
        return 88 + overall / 10
    if any(word.isdigit() and word not in title.split() for word in words):
        return min(overall, GOOD_MATCH - 1)
    return min(overall, 87.0)


def _appears(word: str, title: str) -> bool:
    if _IDEOGRAPH.search(word):
        return word in title.replace(" ", "")
    if len(word) < 4 or word.isdigit():
        return word in title.split()
    return any(fuzz.ratio(word, other) >= GOOD_MATCH for other in title.split())
