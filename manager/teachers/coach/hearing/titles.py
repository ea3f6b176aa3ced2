"""Finds the songs that a line names."""

import re
from collections.abc import Sequence

from rapidfuzz import fuzz, process

from manager.language.wordings import everyday_words
from manager.teachers.coach.hearing.spelling import in_digits, is_a_word
from songs.finding import Wanted, wanted_in
from songs.keys_and_numbers import KEY_OR_NUMBER
from songs.library import Entry, Library
from songs.titles import plain

STAND_IN = "twinkle"
"""Takes a title's place, so that the line is read alike whatever the title's words are."""

_SONG_REQUEST = re.compile(
    r"^.*\b(?:learn|teach me|load|play|try|do|practi[sc]e|switch to|how about|called|want|like|have|hear|open"
    r"|put on|work on|but|except|than|not)\b(?: to play| how to play)?"
)
_ASKS_FOR_A_SONG = re.compile(r"learn|teach|load|song")
_COURTESIES = re.compile(r"\b(?:please|pls|plz|now|instead|for me|today|next|again)\b")
_MUSIC = re.compile(r"\b(?:songs?|tunes?|pieces?|carols?|lullabies|music|something|anything)\b")
_ASKING = {
    *(
        "i",
        "id",
        "me",
        "we",
        "you",
        "us",
        "let",
        "lets",
        "can",
        "could",
        "would",
        "do",
        "please",
        "now",
        "to",
    ),
    *(
        "play",
        "teach",
        "learn",
        "try",
        "want",
        "like",
        "give",
        "find",
        "show",
        "list",
        "suggest",
        "recommend",
    ),
    *("what", "which", "how", "about", "have", "got", "know", "are", "there", "another", "other", "nice"),
}
_SAME_WORD = 80
_SHORTEST_TELLING_WORD = 3


def with_stand_ins(text: str, library: Library, entries: Sequence[Entry]) -> tuple[str, list[str]]:
    """The text with a stand-in for each title, and those titles in order. `entries` are the library's."""
    if keyed := _title_with_key_or_number(text, library):
        return text.replace(keyed, STAND_IN, 1), [keyed]
    found: dict[int, str] = {}

    def mark(start: int, end: int, title: str) -> str:
        found[start] = title
        return f"{text[:start]}\0{chr(1) * (end - start - 1)}{text[end:]}"

    names = [(plain(entry.title), entry) for entry in entries]
    names += [(plain(name), entry) for entry in entries for name in entry.other_titles]
    for name, entry in sorted(names, key=lambda pair: -len(pair[0])):
        everyday = not _unusual_words(name) and not _ASKS_FOR_A_SONG.search(text)
        if len(name) < 2 or everyday or name not in plain(text):
            continue
        letters = r"[\W_]*".join(
            c if c.isdigit() else f"(?:{re.escape(c)}|[à-ÿ])" for c in name.replace(" ", "")
        )
        for match in re.finditer(rf"(?<![a-z]){letters}(?![a-z])(?:\W*(?:part|section) (\w+)\)?)?", text):
            text = mark(*match.span(), entry.title + (f" part {in_digits(match[1])}" if match[1] else ""))
    for clause in re.finditer(r"(?:(?!\b(?:and|but|then|at|for|instead|rather)\b)[^,;.!?])+", text):
        request = _SONG_REQUEST.match(clause[0])
        query = _COURTESIES.sub("", clause[0][request.end() if request else 0 :]).strip()
        title = re.sub(r" (?:part|section) \d+$", "", query)
        # A word on its own beside other talk, such as "darling", is seldom a title.
        stands_apart = not request and " " not in title and len(text.split()) > len(clause[0].split()) + 2
        if (
            "\0" not in clause[0]
            and query in clause[0]
            and not stands_apart
            and _names_a_song(title, library)
        ):
            start = clause.start() + clause[0].rindex(query)
            text = mark(start, start + len(query), query)
    for match in re.finditer(rf"{STAND_IN}(?:\W+{STAND_IN})?", text):
        text = mark(*match.span(), STAND_IN)
    return re.sub("\0\1*", STAND_IN, text), [found[start] for start in sorted(found)]


def described(text: str, entries: Sequence[Entry]) -> tuple[str, bool] | None:
    """The first song whose title and credit have most of the telling words, and whether that is sure."""
    songs = [each for each in entries if not each.is_exercise]
    words = plain(text)
    unusual = [word for word in _unusual_words(words) if len(word) >= _SHORTEST_TELLING_WORD]
    everyday = [
        word
        for word in words.split()
        if len(word) > _SHORTEST_TELLING_WORD
        and word not in (*unusual, *_ASKING)
        and re.search(rf"\b(?:the {word}|{word} (?:one|song|tune)|by {word})\b", words)
        and not _MUSIC.fullmatch(word)
    ]

    def shared(entry: Entry) -> int:
        own = entry.words.split()
        alike = (any(_is_heard_for(word, each) for each in own) for word in unusual)
        return sum(alike) + sum(word in own for word in everyday)

    counts = [*map(shared, songs)]
    if not (most := max(counts, default=0)):
        return None
    is_sure = counts.count(most) == 1 and most >= len(unusual) and (bool(unusual) or most > 1)
    return songs[counts.index(most)].title, is_sure


def _is_heard_for(word: str, own: str) -> bool:
    """A "shark" is no "hark"."""
    return word[0] == own[0] and fuzz.ratio(word, own) >= _SAME_WORD


def kind_asked_for(text: str) -> Wanted | None:
    """For a line that does nothing but ask for songs of a grade, an instrument or an occasion."""
    wanted, others = wanted_in(text)
    is_particular = wanted.occasion or wanted.instrument or len(wanted.grades) == 1
    return wanted if is_particular and _MUSIC.search(text) and _ASKING.issuperset(others) else None


def _names_a_song(words: str, library: Library) -> bool:
    """Among many titles, one is often near a misspelt everyday word, as "fellow" is near "ello"."""
    unusual = _unusual_words(words)
    if not (unusual and (found := library.search(words))):
        return False
    return any(
        word in found[0].words.split()
        or not (
            is_a_word(word)
            or process.extractOne(word, everyday_words(), scorer=fuzz.ratio, score_cutoff=_SAME_WORD)
        )
        for word in unusual
    )


def _title_with_key_or_number(text: str, library: Library) -> str | None:
    """All of it goes to the library, which refuses a namesake in another key or with another number."""
    if not (ending := KEY_OR_NUMBER.search(text)):
        return None
    request = _SONG_REQUEST.match(text[: ending.start()])
    start = request.end() if request else 0
    name, title = text[start : ending.start()].strip(), text[start : ending.end()].strip()
    if not (_unusual_words(name) or _ASKS_FOR_A_SONG.search(text)) or "lesson" in name:
        return None
    return title if library.search(name) and not library.search(title, at_least=99) else None


def _unusual_words(text: str) -> list[str]:
    words = (word for word in plain(text).split() if len(word) > 1 or not word.isascii())
    return [word for word in words if word not in everyday_words() and not word.isdigit()]
