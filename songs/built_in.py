"""The songs that come with Fipple. Run this module after changing a book in `tunes`, to rewrite their index.

With the index, the library opens without reading any notes.
"""

import json
import re
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

from songs.entry import Entry, entry_of
from songs.formats.abc import TuneText, read_tune, split_book
from songs.score import Score

FOLDER = Path(__file__).with_name("tunes")
INDEX = FOLDER / "index.json"
_GRADED_BOOK = re.compile(r"piano-(\d)\.abc")
_INDEXED = (
    "title",
    "other_titles",
    "credit",
    "grade",
    "bars",
    "printed_bars",
    "sections",
    "identity",
    "written_for",
)


@cache
def built_in_entries() -> list[Entry]:
    """The tunes and then the piano pieces, each from the easiest up."""
    return sorted(in_book_order(), key=lambda entry: (entry.is_for_piano, entry.grade))


@cache
def in_book_order() -> list[Entry]:
    entries = []
    for row in json.loads(INDEX.read_bytes()):
        load = partial(_song, row.pop("book"), row.pop("place"))
        fields: dict[str, Any] = {k: tuple(v) if isinstance(v, list) else v for k, v in row.items()}
        entries.append(Entry(built_in=True, load=load, **fields))
    return entries


def index_text() -> str:
    """What the index should hold, from the books as they are."""
    return "[\n" + ",\n".join(json.dumps(row, ensure_ascii=False) for row in _index_rows()) + "\n]\n"


def _index_rows() -> Iterator[dict[str, Any]]:
    for book in sorted(path.name for path in FOLDER.glob("*.abc")):
        for place, text in enumerate(_tunes_in(book)):
            entry = entry_of(_song(book, place), built_in=True)
            row = {name: getattr(entry, name) for name in _INDEXED}
            if graded := _GRADED_BOOK.fullmatch(book):
                row["grade"] = int(graded[1])
            occasions = [line[2:].strip() for _, line in text.lines if line.startswith("G:")]
            yield row | {"occasions": occasions, "book": book, "place": place}


@cache
def _song(book: str, place: int) -> Score:
    return read_tune(_tunes_in(book)[place])


@cache
def _tunes_in(book: str) -> list[TuneText]:
    return split_book((FOLDER / book).read_text(encoding="utf-8"))


if __name__ == "__main__":
    INDEX.write_text(index_text(), encoding="utf-8")
