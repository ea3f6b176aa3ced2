"""The library as a list that can be searched."""

from collections.abc import Callable
from functools import partial

from pygame import FRect

from fipple.stage import theme
from fipple.stage.painter import Painter, Target
from fipple.stage.text_box import TextBox
from songs.library import Entry, Library

_ROW = 40
_COLUMNS = 3
_LOOSE_MATCH = 55


class SongPicker:
    """The panel that searches the library and opens a song."""

    def __init__(self, library: Library, choose: Callable[[str], None]) -> None:
        self.search = TextBox(longest=80)
        self._library = library
        self._choose = choose
        self._query = ""
        self._found = library.entries
        self._first_row = 0

    def reset(self) -> None:
        self.search.take()
        self._query, self._found, self._first_row = "", self._library.entries, 0

    def choose_best(self) -> None:
        if matches := self._matches():
            self._choose(matches[0].title)

    def draw(self, painter: Painter, area: FRect) -> None:
        painter.box(area, theme.PANEL, radius=14)
        self.search.draw(
            painter, FRect(area.left + 16, area.top + 14, area.width - 32, 42), "Search the songs", True
        )
        matches = self._matches()
        rows, width = int((area.height - 96) // _ROW), (area.width - 26) / _COLUMNS
        self._first_row = min(max(self._first_row, 0), max(0, -(-len(matches) // _COLUMNS) - rows))
        painter.targets.append(Target("songs", area, scroll=self._scroll_by))
        shown = matches[self._first_row * _COLUMNS :][: rows * _COLUMNS]
        for index, entry in enumerate(shown):
            row, column = divmod(index, _COLUMNS)
            place = FRect(area.left + 16 + column * width, area.top + 68 + row * _ROW, width - 6, _ROW - 5)
            painter.button(place, "", partial(self._choose, entry.title), name=entry.title)
            painter.text(
                str(entry.grade), (place.left + 17, place.centery), 14, theme.ACCENT, "center", bold=True
            )
            painter.text(
                painter.fitted(entry.title, 15, place.width - 42), (place.left + 34, place.centery), 15
            )
        more = f" Scroll to see all {len(matches)}." if len(shown) < len(matches) else ""
        note = f"The number is the grade: 1 is the easiest.{more}" if matches else "No song matches that."
        painter.text(note, (area.left + 18, area.bottom - 17), 13, theme.QUIET)

    def _matches(self) -> list[Entry]:
        query = self.search.text.strip()
        if query != self._query:
            self._query, self._first_row = query, 0
            containing = [
                entry for entry in self._library.entries if query.casefold() in entry.title.casefold()
            ]
            self._found = containing or self._library.search(query, at_least=_LOOSE_MATCH)
        return self._found

    def _scroll_by(self, notches: float) -> None:
        self._first_row -= round(2 * notches)
