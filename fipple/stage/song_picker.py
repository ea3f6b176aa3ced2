"""The library as a list that can be searched."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from pygame import FRect

from fipple.stage import theme
from fipple.stage.controls import Strip
from fipple.stage.painter import Painter, Target
from fipple.stage.text_box import TextBox
from songs.finding import GRADES, OCCASIONS, Wanted, matching, to_offer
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
        self._wanted = Wanted()
        self._asked: tuple[str, Wanted] | None = None
        self._found: list[Entry] = []
        self._instrument = ""
        self._first_row = 0

    def reset(self, instrument: str) -> None:
        self.search.take()
        self._wanted, self._asked, self._instrument = Wanted(), None, instrument

    def choose_best(self) -> None:
        if matches := self._matches():
            self._choose(matches[0].title)

    def draw(self, painter: Painter, area: FRect) -> None:
        painter.box(area, theme.PANEL, radius=14)
        self.search.draw(
            painter, FRect(area.left + 16, area.top + 14, area.width - 32, 42), "Search the songs", True
        )
        self._draw_filters(painter, Strip(area.left + 16, area.top + 64, 28))
        matches = self._matches()
        rows, width = int((area.height - 128) // _ROW), (area.width - 26) / _COLUMNS
        self._first_row = min(max(self._first_row, 0), max(0, -(-len(matches) // _COLUMNS) - rows))
        painter.targets.append(Target("songs", area, scroll=self._scroll_by))
        shown = matches[self._first_row * _COLUMNS :][: rows * _COLUMNS]
        for index, entry in enumerate(shown):
            row, column = divmod(index, _COLUMNS)
            place = FRect(area.left + 16 + column * width, area.top + 102 + row * _ROW, width - 6, _ROW - 5)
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

    def _draw_filters(self, painter: Painter, strip: Strip) -> None:
        """A second click takes a filter off."""
        wanted = self._wanted

        def button(label: str, width: float, on: Wanted, off: Wanted, name: str = "") -> None:
            click = partial(self._want, off if on == wanted else on)
            painter.button(
                strip.take(width, 4), label, click, theme.ACCENT if on == wanted else None, name, 13
            )

        for label, instrument in (("Tunes", "flute"), ("Piano", "piano")):
            button(label, 56, replace(wanted, instrument=instrument), replace(wanted, instrument=""))
        painter.text("Grade", strip.take(52, 0).move(8, 0).midleft, 13, theme.QUIET)
        for grade in GRADES:
            button(
                str(grade), 26, replace(wanted, grades=(grade,)), replace(wanted, grades=()), f"Grade {grade}"
            )
        strip.take(8, 0)
        for occasion in OCCASIONS:
            label = occasion.replace("-", " ").title()
            button(
                label, 16 + 7 * len(label), replace(wanted, occasion=occasion), replace(wanted, occasion="")
            )

    def _want(self, wanted: Wanted) -> None:
        self._wanted = wanted

    def _matches(self) -> list[Entry]:
        query = self.search.text.strip()
        if (query, self._wanted) != self._asked:
            self._asked, self._first_row = (query, self._wanted), 0
            found = matching(self._library, query) or self._library.search(query, at_least=_LOOSE_MATCH)
            if not query and self._instrument == "piano":
                found = to_offer(found, "piano")
            self._found = self._wanted.among(found)
        return self._found

    def _scroll_by(self, notches: float) -> None:
        self._first_row -= round(2 * notches)
