"""A learner as one JSON document, which is written and read a record at a time, so that any size will do."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, NamedTuple, TextIO

import ijson
from pydantic import BaseModel, Field, TypeAdapter

from learner.store.learner import Learner
from learner.store.records import (
    BODIES,
    Comment,
    ExportedTake,
    Kept,
    Note,
    Profile,
    Record,
    StoredTake,
    Summary,
    checking,
)
from songs.arrange import arrange_for_flute, grade
from songs.errors import BadInput
from songs.files import naming, open_text
from songs.score import Score, assemble, clean_title
from songs.stored import score_from_json, score_to_json

# A take of the longest song has 600,000 values, and is under 30 MB with an editor's indentation.
LARGEST_RECORD, MOST_VALUES = 128 * 2**20, 4_000_000
DEEPEST = 32
VERSION = 2
_LISTS: dict[str, TypeAdapter[Any]] = {
    "notes": TypeAdapter(Note),
    "takes": TypeAdapter(ExportedTake),
    "kept": TypeAdapter(Kept),
}
_NOT_AN_EXPORT = "It is not a learner's export. Make one with: fipple learners export"

_Event = tuple[str, Any]


class Heading(BaseModel):
    format: Literal["fipple-learner"] = "fipple-learner"
    version: int = Field(default=VERSION, ge=1)
    name: str
    profile: Profile
    summary: Summary


class Export(NamedTuple):
    heading: Heading
    records: Iterator[Record]
    """Each is checked as it is read, so a fault may come after many good ones."""


def export_of(learner: Learner, own_songs: Iterable[Score] = ()) -> Iterator[bytes]:
    """Its skills are there to be read. An import works them out again from the takes."""
    heading = Heading(name=learner.name, profile=learner.profile(), summary=learner.summary())
    yield heading.model_dump_json().encode().removesuffix(b"}")
    lists: dict[str, Iterator[object]] = {
        "notes": (note.model_dump(mode="json") for note in learner.every_note()),
        "takes": (_with_its_extras(take, learner) for take in learner.every_take()),
        "skills": ([key, skill._asdict()] for key, skill in learner.every_skill()),
        "kept": (item.model_dump(mode="json") for item in learner.everything_kept()),
        "songs": map(score_to_json, own_songs),
    }
    for name, records in lists.items():
        yield f',"{name}":['.encode()
        for number, fields in enumerate(records):
            if number:
                yield b","
            # Pydantic's own JSON refuses a path whose name is not UTF-8.
            yield json.dumps(fields, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")
        yield b"]"
    # This raises if the learner has been deleted meanwhile, and part of them is therefore missing.
    learner.profile()
    yield b"}\n"


def _with_its_extras(take: StoredTake, learner: Learner) -> dict[str, Any]:
    fields = take.model_dump(mode="json")
    if sound := learner.extras.sound(take.id):
        fields["sound"] = sound.model_dump(mode="json")
    if comments := learner.extras.comments_on(take.id):
        fields["comments"] = [Comment.model_validate(each).model_dump(mode="json") for each in comments]
    return fields


def read_export(path: Path, on_song: Callable[[Score], None] = lambda _: None) -> Export:
    """The learner's own songs are not for the database. `on_song` gets them while the records are read."""
    return Export(_heading_in(path), _records_in(path, on_song))


def _heading_in(path: Path) -> Heading:
    """An editor may have sorted the fields, so that these come last."""
    fields: dict[str, Any] = {}
    with _reading(path) as parts:
        for name, value in parts:
            if name in Heading.model_fields:
                fields[name] = value
            if len(fields) == len(Heading.model_fields):
                break
        if fields.get("format") != "fipple-learner":
            raise BadInput(_NOT_AN_EXPORT)
        if isinstance(fields.get("version"), int) and fields["version"] > VERSION:
            raise BadInput("It was exported by a newer Fipple. Upgrade to import it.")
        with checking():
            return Heading.model_validate(fields)


def _records_in(path: Path, on_song: Callable[[Score], None]) -> Iterator[Record]:
    missing = [*_LISTS]
    with _reading(path) as parts:
        for name, value in parts:
            if name in missing and isinstance(value, Iterator):
                missing.remove(name)
                for number, item in enumerate(value):
                    with checking(f"{name}.{number}"):
                        yield _usable(_LISTS[name].validate_python(item))
            elif name == "songs" and isinstance(value, Iterator):
                for number, item in enumerate(value):
                    on_song(_song_in(item, number))
            elif name in (*_LISTS, "songs"):
                raise BadInput(f"Its {name} are not one list. Export the learner again.")
        if missing:
            raise BadInput(f"It has no list of {missing[0]}. Export the learner again.")


def _song_in(document: Any, number: int) -> Score:
    try:
        song = score_from_json(document)
        assemble(song.title, song.notes, song.bars, song.tempos)
        grade(arrange_for_flute(song).score)
        if not song.title or song.title != clean_title(song.title):
            raise ValueError(song.title)
    except (BadInput, ValueError, LookupError, ArithmeticError) as error:
        raise BadInput(f"songs.{number} is damaged. Export the learner again.") from error
    return song


def _usable(record: Record) -> Record:
    if isinstance(record, Kept) and record.kind in BODIES:
        BODIES[record.kind].model_validate(record.body)
    return record


@contextmanager
def _reading(path: Path) -> Iterator[Iterator[tuple[str, Any]]]:
    with naming(path), open_text(path) as text:
        try:
            yield _Parser(text).parts()
        except (ijson.JSONError, UnicodeError) as error:
            raise BadInput("It is not whole JSON. Export the learner again.") from error


class _Parser:
    """Reads an export's JSON a record at a time, within limits of size."""

    def __init__(self, text: TextIO) -> None:
        self._text = text
        self._bytes_in_record = self._values_in_record = 0
        self._events: Iterator[_Event] = ijson.basic_parse(self, use_float=True, buf_size=2**20)

    def read(self, size: int) -> bytes:
        """For ijson. Old Windows programs end a file with a Ctrl-Z."""
        data = self._text.read(size).rstrip("\x1a").encode()
        self._bytes_in_record += len(data)
        self._values_in_record += data.count(b",")
        if self._bytes_in_record > LARGEST_RECORD or self._values_in_record > MOST_VALUES:
            raise BadInput("One of its records is larger than any take. Export the learner again.")
        return data

    def parts(self) -> Iterator[tuple[str, Any]]:
        """The document's fields. A list comes as an iterator."""
        if next(self._events) != ("start_map", None):
            raise BadInput(_NOT_AN_EXPORT)
        for _, name in self._until("end_map"):
            event = next(self._events)
            if event == ("start_array", None):
                items = map(self._record, self._until("end_array"))
                yield name, items
                for _ in items:
                    pass
            else:
                yield name, self._record(event)
        # Reading on raises if anything follows.
        next(self._events, None)

    def _record(self, event: _Event) -> Any:
        self._bytes_in_record = self._values_in_record = 0
        return self._value(event, 0)

    def _value(self, event: _Event, depth: int) -> Any:
        if depth > DEEPEST:
            raise BadInput(f"It is nested over {DEEPEST} deep. Export the learner again.")
        if event[0] == "start_map":
            return {key: self._value(next(self._events), depth + 1) for _, key in self._until("end_map")}
        if event[0] == "start_array":
            return [self._value(item, depth + 1) for item in self._until("end_array")]
        return event[1]

    def _until(self, end: str) -> Iterator[_Event]:
        return iter(self._events.__next__, (end, None))
