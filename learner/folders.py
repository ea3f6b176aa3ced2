"""What a learner's folders are called."""

import hashlib
import re
import unicodedata
from itertools import islice, product

from songs.files import unreserved

_MOST_SPELLINGS = 4096


def folder_name(learner: str) -> str:
    """The same however the name's capitals and accents were typed."""
    return _as_folder(unicodedata.normalize("NFC", learner.casefold()))


def folder_names(learner: str) -> list[str]:
    """That one first. Fipple 0.1 had a folder for each way of typing the accents."""
    name = unicodedata.normalize("NFC", learner.casefold())
    mixed = map("".join, islice(product(*map(_spellings, name)), _MOST_SPELLINGS))
    spellings = (name, learner.casefold(), unicodedata.normalize("NFD", name), *mixed)
    return [*dict.fromkeys(map(_as_folder, spellings))]


def _spellings(letter: str) -> list[str]:
    """Whole, in pieces, or with one mark joined and the others apart, as Vietnamese keyboards give it."""
    apart = unicodedata.normalize("NFD", letter)
    base, marks = apart[0], apart[1:]
    partly = (
        unicodedata.normalize("NFC", base + mark) + marks[:index] + marks[index + 1 :]
        for index, mark in enumerate(marks)
    )
    return [
        spelling
        for spelling in dict.fromkeys((letter, apart, *partly))
        if unicodedata.normalize("NFC", spelling) == letter
    ]


def _as_folder(name: str) -> str:
    # A name may hold anything, and two must never share a folder.
    plain = re.sub(r"[^a-z0-9]+", "-", name).strip("-")
    return unreserved(plain) if plain == name else f"{plain}_{hashlib.sha256(name.encode()).hexdigest()[:8]}"
