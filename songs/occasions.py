"""The occasions that songs are for, and the words that name them."""

import re

from songs.titles import plain

WORDS_FOR_OCCASION = {
    "bedtime": "bedtime|lullaby|lullabies",
    "birthday": "birthdays?",
    "christmas": "christmas|xmas|carols?",
    "easter": "easter",
    "new-year": "new years?(?: eve)?|hogmanay",
    "wedding": "weddings?",
}


def occasions_in(title: str) -> tuple[str, ...]:
    """A file does not say what its song is for, but a title often does."""
    words = plain(title)
    named = [name for name, said in WORDS_FOR_OCCASION.items() if re.search(rf"\b(?:{said})\b", words)]
    if len(named) > 1 and not re.search(r"\b(?:christmas|xmas)\b", words):
        # An Easter carol is no Christmas song.
        named = [name for name in named if name != "christmas"]
    return tuple(named)
