"""The pieces that are at hand on this computer, found by their identity."""

from collections.abc import Callable
from functools import cached_property

from songs.bar_names import COUNTED, BarNames
from songs.errors import BadInput
from songs.formats.lesson_note import title_of_piece
from songs.library import Entry, Library
from songs.score import Score


class Repertoire:
    """A library as it is when it is first asked. A lesson of a path joins it once it is asked about."""

    def __init__(self, library: Library, path_song: Callable[[str], Score | None]) -> None:
        self._library = library
        self._path_song = path_song
        self._bar_names: dict[str, BarNames] = {}

    def afresh(self) -> "Repertoire":
        return Repertoire(self._library, self._path_song)

    def title_of(self, piece: str, last_title: str) -> str | None:
        """What the piece is called here, which need not be what it was called when it was played."""
        try:
            if (entry := self._entry_called(last_title)) and entry.piece == piece:
                return entry.title
        except BadInput:
            return None
        return self._titles_by_piece.get(piece)

    def bar_names(self, piece: str, last_title: str) -> BarNames:
        """The bars of a piece that is not at hand can only be counted."""
        if piece not in self._bar_names:
            title = self.title_of(piece, last_title)
            song = self.song_called(title) if title else None
            self._bar_names[piece] = song.bar_names if song else COUNTED
        return self._bar_names[piece]

    def song_called(self, title: str) -> Score | None:
        try:
            return entry.load() if (entry := self._entry_called(title)) else None
        except BadInput:
            return None

    def _entry_called(self, title: str) -> Entry | None:
        if title not in self._entries and (song := self._path_song(title)):
            self._library.borrow(song)
            del self._entries
        return self._entries.get(title)

    @cached_property
    def _entries(self) -> dict[str, Entry]:
        return {entry.title: entry for entry in self._library.entries}

    @cached_property
    def _titles_by_piece(self) -> dict[str, str]:
        return {
            entry.identity: title
            for title, entry in reversed(self._entries.items())
            if entry.identity and title_of_piece(title) == title
        }
