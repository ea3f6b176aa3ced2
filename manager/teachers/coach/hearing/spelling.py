"""Puts a line into one spelling: numbers in digits, and slips of typing and of hearing mended."""

import re
from collections.abc import Container
from functools import cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from manager.language import encoder
from manager.language.heads import heads
from manager.language.wordings import everyday_words

_UNITS = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven"),
    *("twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"),
)
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_SOUND_LIKE_NUMBERS = {
    "one": 1,
    "won": 1,
    "to": 2,
    "too": 2,
    "tree": 3,
    "free": 3,
    "for": 4,
    "fore": 4,
    "ate": 8,
}
_A_NUMBER = rf"({'|'.join(_SOUND_LIKE_NUMBERS)})"
_PHRASE_ENDS = r"(?=\s*(?:$|[,.;!?]|(?:please|only|again|slowly|at|in|on|by|with|and|to|through)\b))"
_MISHEARD = {
    r"\bmetro[ -]?g?no[mn]e\b": "metronome",
    r"\b(?:write|rite) hand\b": "right hand",
    r"\bhole (?=song|thing|piece|peace|tune)": "whole ",
    r"\bweight (?=for)": "wait ",
    r"\bhere (?=it\b(?! is| comes| goes))": "hear ",
    r"\b(this|the|whole|next|another|that) peace\b": r"\1 piece",
    r"\b(?:be|bee) (?=flat\b)": "b ",
    r"\b(?:see|sea) (?=sharp\b)": "c ",
    r"\bundue\b": "undo",
    r"\bglove's (?=o(?:n|ff)\W*$)": "gloves ",
    r"\br\.?h\b": "right hand",
    r"\bl\.?h\b": "left hand",
    r"\bper ?cent\b": "%",
    r"(?<=\d) %": "%",
}
_SHORTEST_MENDED = 3


def respelled(text: str, names: Container[str] = ()) -> str:
    """`names` are left as they are, so that "minuet" does not become "minute"."""
    text = re.sub(r"(?:[^\W\d]|')+", lambda word: word[0] if word[0] in names else _mended(word[0]), text)
    text = in_digits(text)
    for misheard, meant in _MISHEARD.items():
        text = re.sub(misheard, meant, text)
    return text


def in_digits(text: str) -> str:
    def tens(match: re.Match[str]) -> str:
        return str(20 + 10 * _TENS.index(match[1]) + (_UNITS.index(match[2]) if match[2] else 0))

    def by_its_sound(match: re.Match[str]) -> str:
        return f"{match[1]}{_SOUND_LIKE_NUMBERS[match[2]]}"

    text = re.sub(rf"\b({'|'.join(_TENS)})(?:[ -]({'|'.join(_UNITS[1:10])}))?\b", tens, text)
    others = "|".join(word for word in _UNITS if word != "one")
    text = re.sub(rf"\b({others})\b", lambda match: str(_UNITS.index(match[1])), text)
    text = re.sub(r"\b(?:a |one )?hundred(?:(?: and)? (\d\d?)\b)?", lambda m: str(100 + int(m[1] or 0)), text)
    # "One" is mostly no number, as in "one more time" and "another one".
    text = re.sub(r"\b(bars?|measures?|part|line|note|from|number) one\b", r"\1 1", text)
    text = re.sub(r"^one$|\bone(?= (?:to|through|and) \d)", "1", text)
    text = re.sub(rf"\b((?:bars?|measures?) ){_A_NUMBER}\b{_PHRASE_ENDS}", by_its_sound, text)
    text = re.sub(rf"\b((?:first|last|next) ){_A_NUMBER}(?= (?:bars|measures))", by_its_sound, text)
    return re.sub(rf"(\d (?:to|through|and) ){_A_NUMBER}\b{_PHRASE_ENDS}", by_its_sound, text)


def is_a_word(word: str) -> bool:
    model = encoder.shared.get()
    return word in everyday_words() or word in heads().topic.row_of or bool(model and model.knows(word))


def _mended(word: str) -> str:
    """Only what is no English word, and is one slip from a word that lessons use."""
    model, familiar = encoder.shared.get(), _familiar_words()
    if len(word) < _SHORTEST_MENDED or "'" in word or not word.isascii() or is_a_word(word):
        return word
    near = process.extract(word, familiar, scorer=OSA.distance, score_cutoff=1, limit=None)
    meant = [each for each, _, _ in near if each[0] == word[0] and (not model or model.knows(each))]
    swapped = [each for each in meant if sorted(each) == sorted(word) and each in everyday_words()]
    if word in heads().intent_by_words.row_of:
        # The training lines hold rare words, and also common slips.
        return next(iter(swapped), word) if model else word
    # A letter in another's place too often makes one real word of another.
    slipped = [each for each in meant if len(each) != len(word) or sorted(each) == sorted(word)]
    return next(iter(swapped + slipped), word)


@cache
def _familiar_words() -> list[str]:
    """The commonest first."""
    head = heads().intent_by_words
    words = [feature for feature in head.row_of if feature.isalpha()]
    return sorted(words, key=lambda word: float(head.rarity[head.row_of[word]]))
