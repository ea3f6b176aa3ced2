"""The songs that come with Fipple."""

from functools import cache
from importlib.resources import files

from songs.entry import Entry, entry_of
from songs.formats.abc import read_tune, split_book


@cache
def built_in_entries() -> list[Entry]:
    book = files("songs").joinpath("tunes.abc").read_text(encoding="utf-8")
    entries = (entry_of(read_tune(tune), built_in=True) for tune in split_book(book))
    return sorted(entries, key=lambda entry: entry.grade)
