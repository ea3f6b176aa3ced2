"""A title for a song whose file names none."""

import re
import unicodedata
from pathlib import Path
from urllib.parse import unquote

from songs.score import clean_title

UNTITLED = "Untitled"
_SAYS_NOTHING = re.compile(
    r"(?:(?:music ?xml|xml|mxl|midi?|abc|scores?|partitur|sheet|music|untitled|unnamed|unbenannte?|sans titre"
    r"|new|title|export(?:ed|s)?|out(?:put)?|file|copy|final|music21 fragment|uploads?|downloads?)\b[ \d]*)*"
)
_EVERYDAY_FOLDER = re.compile(r"desktop|documents|home|users|songs|files|data|media|te?mp\b.*|tmp\w{8}|")
_COPY = re.compile(
    r"(?: ?\(\d\)| - copy| copy(?: \d)?|\.(?:mscz|sib|musx?|musicxml|xml|mid))+$", re.IGNORECASE
)
_TRACK_NUMBER = re.compile(r"^(?:0\d{1,2}[ .-]+|\d{1,2}(?:\. | - ))(?=[^\W\d])")
_JOINED_WORDS = re.compile(r"(?<=[a-z])(?<!Mc)(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_SMALL_WORDS = frozenset(("a", "an", "and", "at", "de", "for", "in", "of", "on", "the", "to"))
_MOST_FOLDERS = 2


def is_a_title(text: str) -> bool:
    """Not what a program puts there when it is given none."""
    return not _SAYS_NOTHING.fullmatch(re.sub(r"[\W_]+", " ", text.casefold()).strip())


def title_from(path: Path) -> str:
    """Its name, tidied. A name such as "score" says nothing, and then its folder may."""
    if is_a_title(name := tidied(path.stem)):
        return name
    names: list[str] = []
    for folder in path.absolute().parents[:_MOST_FOLDERS]:
        name = tidied(folder.name)
        if folder == Path.home() or _EVERYDAY_FOLDER.fullmatch(name.casefold()) or not is_a_title(name):
            break
        names.insert(0, name)
        if re.search(r"[^\W\d]{4}|[^\W\x00-\x7f]", name):
            return clean_title(" ".join(names))
    return UNTITLED


def names_of(path: Path, title: str) -> tuple[str, ...]:
    """The other title by which a song is still found: that of its file, as it is."""
    return () if (name := clean_title(path.stem)) == title else (name,)


def tidied(name: str) -> str:
    name = _COPY.sub("", clean_title(unicodedata.normalize("NFC", unquote(name)).replace("_", " ")))
    name = _TRACK_NUMBER.sub("", name)
    if " " not in name:
        name = _JOINED_WORDS.sub(" ", re.sub(r"(?<=[^\W\d])-(?=[^\W\d])", " ", name))
    if name.islower() and " " in name:
        first, *rest = name.split()
        words = (word if word in _SMALL_WORDS else word.capitalize() for word in rest)
        return " ".join([first.capitalize(), *words])
    return name
