"""From a path to the songs in it."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from songs.audience import worded
from songs.errors import BadInput
from songs.file_titles import names_of, title_from
from songs.files import naming, unreadable
from songs.formats import pop909
from songs.formats.abc import TuneText, read_book, read_tune
from songs.formats.lesson_note import read_lesson_note
from songs.formats.midi import read_midi
from songs.formats.musicxml import read_musicxml
from songs.formats.research_csv import INDEX_FILE, read_research_csv
from songs.score import Score

MAX_FOLDER_DEPTH = 8
_READERS = {
    **dict.fromkeys((".mid", ".midi", ".kar", ".rmi"), read_midi),
    **dict.fromkeys((".musicxml", ".xml", ".mxl"), read_musicxml),
    ".csv": read_research_csv,
}
SUFFIXES = (*_READERS, ".abc")
_FORMATS = "Fipple reads MusicXML, MXL, MIDI, ABC, Flute X GPT songs (.csv) and POP909 folders."


def read_song(path: Path, tune: int | None = None, every_part: bool = False) -> Score:
    """The song in a file or a POP909 song folder. Of an ABC book, the tune `X:tune` or else the first."""
    with naming(path):
        suffix = path.suffix.lower()
        if suffix == ".abc":
            return _tune_in(path, _pick(read_book(path), tune))
        if tune is not None:
            raise BadInput("Only an ABC book has numbered tunes. Leave out --tune.")
        if path.is_dir():
            if not pop909.is_song_folder(path):
                raise BadInput("This folder is not one song. Name a file in it, or import the folder.")
            return pop909.read_pop909(path)
        if not path.exists():
            raise BadInput("There is no such file. Check the path.")
        if (
            suffix == ".mid"
            and not every_part
            and path.stem == path.resolve().parent.name
            and pop909.is_song_folder(path.parent)
        ):
            return pop909.read_pop909(path.parent)
        if suffix == ".md":
            return read_lesson_note(path)
        if suffix not in _READERS:
            raise BadInput(
                f"This kind of file is not supported. {worded(_FORMATS, 'Upload MusicXML, MIDI or ABC.')}"
            )
        return _READERS[suffix](path)


def read_songs(path: Path) -> Iterator[Score | BadInput]:
    """Every song at or below the path. A song that cannot be read yields its problem in its place."""
    found = False
    for source in _sources(path, MAX_FOLDER_DEPTH):
        found = True
        try:
            if isinstance(source, BadInput):
                yield source
            elif source.suffix.lower() == ".abc":
                yield from _read_book(source)
            else:
                yield read_song(source)
        except BadInput as problem:
            yield problem
    if not found:
        yield BadInput(f"{path}: There are no songs in this folder. {_FORMATS}")


def _read_book(path: Path) -> Iterator[Score | BadInput]:
    with naming(path):
        tunes = read_book(path)
    for tune in tunes:
        try:
            yield _tune_in(path, tune)
        except BadInput as problem:
            which = f"{worded('X:', 'tune ')}{tune.number[:9]}: " if len(tunes) > 1 else ""
            yield BadInput(f"{path}: {which}{problem}")


def _tune_in(path: Path, tune: TuneText) -> Score:
    score = read_tune(tune, name := title_from(path))
    if score.title == name and not score.other_titles:
        return replace(score, other_titles=names_of(path, name))
    return score


def _pick(tunes: list[TuneText], number: int | None) -> TuneText:
    for tune in tunes:
        if number is None or tune.number == str(number):
            return tune
    first, last = tunes[0].number[:9], tunes[-1].number[:9]
    raise BadInput(f"It has no tune X:{number}. Choose one from X:{first} to X:{last}.")


def _sources(path: Path, depth_left: int) -> Iterator[Path | BadInput]:
    try:
        if not path.is_dir() or pop909.is_song_folder(path):
            yield path
            return
        if depth_left == 0:
            yield BadInput(f"{path}: It is over {MAX_FOLDER_DEPTH} folders deep. Import it by itself.")
            return
        for child in sorted(path.iterdir()):
            if child.name.startswith((".", "__MACOSX")) or child.name.lower() == INDEX_FILE:
                continue
            if child.is_dir():
                if not child.is_symlink() or pop909.is_song_folder(child):
                    yield from _sources(child, depth_left - 1)
            elif child.suffix.lower() in SUFFIXES:
                yield child
    except OSError as error:
        yield unreadable(path, error)
