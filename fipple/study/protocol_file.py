"""FILE on the command line of a study."""

from contextlib import suppress
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from fipple import terminal
from manager.study.checking import FaultyProtocol, Study, read_study
from manager.study.outline import Outline, Unreadable
from manager.study.protocol import Name
from songs.errors import BadInput
from songs.files import naming, read_text
from songs.importing import SUFFIXES, read_song
from songs.library import Library
from songs.score import Score

MAX_PROTOCOL_BYTES = 2**20
_MOST_FAULTS_SHOWN = 30


def open_study(file: Path, library: Library | None) -> tuple[Study, str]:
    """With its text. Each fault gets a line. Without a library, the songs are not looked for."""

    def find_song(song: str) -> Score:
        assert library
        if Path(song).suffix.lower() in SUFFIXES:
            return library.borrow(read_song(file.parent / song))
        return library.find(song)

    with naming(file):
        text = read_text(file, MAX_PROTOCOL_BYTES)
    try:
        return read_study(text, find_song if library else None), text
    except FaultyProtocol as problem:
        lines = [f"{file}: line {fault.line}: {fault.text}" for fault in problem.faults]
        if len(lines) > _MOST_FAULTS_SHOWN:
            lines[_MOST_FAULTS_SHOWN:] = [f"{file} has more faults. Mend these, and check it again."]
        for line in lines[:-1]:
            terminal.remark(line)
        raise BadInput(lines[-1]) from problem


def name_in(file: Path) -> str:
    """No other fault of the protocol may stand in the way of a withdrawal."""
    with naming(file):
        text = read_text(file, MAX_PROTOCOL_BYTES)
    with suppress(Unreadable, ValidationError):
        return TypeAdapter[str](Name).validate_python(Outline(text).content.get("name"))
    return open_study(file, None)[0].protocol.name
