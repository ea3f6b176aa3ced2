"""Finding songs by grade, instrument and occasion, as well as by title and composer."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from songs.entry import Entry
from songs.errors import BadInput
from songs.library import Library
from songs.occasions import WORDS_FOR_OCCASION
from songs.score import MAX_TITLE_LENGTH
from songs.titles import plain
from songs.winds import WINDS

GRADES = (1, 2, 3, 4, 5)
OCCASIONS = tuple(WORDS_FOR_OCCASION)
_NUMBERS = ("one", "two", "three", "four", "five")
_WORDS_FOR_GRADES: dict[tuple[int, ...], str] = {
    **{(grade,): f"(?:grade|level) (?:{grade}|{name})" for grade, name in zip(GRADES, _NUMBERS, strict=True)},
    (1, 2): "easy|easiest|simple|beginners?",
    (4, 5): "hard|hardest|difficult|advanced",
}
_WORDS_FOR_INSTRUMENT = {
    "piano": "piano|keyboard|(?:two|both) hand(?:s|ed)?",
    **{name: plain(name) for name in sorted(WINDS, key=len, reverse=True)},
}
_FILLERS = re.compile(r"\b(?:an?|the|some|something|any|all|for|on|by|of|songs?|tunes?|pieces?|music)\b")


@dataclass(frozen=True)
class Wanted:
    """What a song must be. A field that is empty allows any."""

    grades: tuple[int, ...] = ()
    instrument: str = ""
    occasion: str = ""

    def __post_init__(self) -> None:
        for kind, given, choices in (
            ("grade", self.grades, GRADES),
            ("instrument", filter(None, [self.instrument]), (*WINDS, "piano")),
            ("occasion", filter(None, [self.occasion]), OCCASIONS),
        ):
            if unknown := [each for each in given if each not in choices]:
                raise BadInput(
                    f"There is no {kind} {unknown[0]!r}. Choose from {', '.join(map(str, choices))}."
                )

    def among(self, entries: Sequence[Entry]) -> list[Entry]:
        return [
            entry
            for entry in entries
            if (not self.grades or entry.grade in self.grades)
            and (not self.instrument or entry.is_written_for(self.instrument))
            and (not self.occasion or self.occasion in entry.occasions)
        ]


def wanted_in(text: str) -> tuple[Wanted, list[str]]:
    """What words such as "an easy Christmas piece for piano" ask for, and the words that are left over."""
    words = plain(text[: 2 * MAX_TITLE_LENGTH])
    grades = next((each for each, said in _WORDS_FOR_GRADES.items() if _has(said, words)), ())
    instrument = next((each for each, said in _WORDS_FOR_INSTRUMENT.items() if _has(said, words)), "")
    occasion = next((each for each, said in WORDS_FOR_OCCASION.items() if _has(said, words)), "")
    for table in (_WORDS_FOR_GRADES, _WORDS_FOR_INSTRUMENT, WORDS_FOR_OCCASION):
        words = re.sub(rf"\b(?:{'|'.join(table.values())})\b", " ", words)
    return Wanted(grades, instrument, occasion), _FILLERS.sub(" ", words).split()


def matching(library: Library, query: str) -> list[Entry]:
    """The songs that a query names, best first, and then those that it describes. An empty one gives all."""
    entries = library.entries
    if not query.strip():
        return entries
    wanted, others = wanted_in(query)
    found = [*library.search(query), *_containing(plain(query).split() or [query.strip()], entries)]
    if wanted != Wanted() or others:
        found += _containing(others, wanted.among(entries))
    return list({entry.title: entry for entry in found}.values())


def to_offer(entries: Sequence[Entry], instrument: str) -> list[Entry]:
    """Those that suit a player. A pianist gets the piano pieces, and then the tunes, which need one hand."""
    own = Wanted(instrument=instrument).among(entries)
    return own + [entry for entry in entries if instrument == "piano" and not entry.is_for_piano]


def title_for_both_hands(title: str, entries: Sequence[Entry]) -> str | None:
    """Of the built-in piano piece whose melody is the built-in tune of this title."""
    if not any(entry.built_in and not entry.is_for_piano and entry.title == title for entry in entries):
        return None
    pieces = (entry.title for entry in entries if entry.built_in and entry.is_for_piano)
    return next((piece for piece in pieces if piece.startswith((f"{title} (piano)", f"{title}, "))), None)


def _has(pattern: str, words: str) -> bool:
    return bool(re.search(rf"\b(?:{pattern})\b", words))


def _containing(words: list[str], entries: list[Entry]) -> list[Entry]:
    return [entry for entry in entries if all(word in entry.words for word in words)]
