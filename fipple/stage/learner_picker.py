"""Who plays next."""

from collections.abc import Callable, Sequence
from functools import partial

from pygame import FRect

from fipple.home.learner_name import GUEST, checked_name
from fipple.stage import theme
from fipple.stage.painter import Painter
from fipple.stage.text_box import TextBox
from songs.errors import BadInput

_ROW, _COLUMNS = 44, 4
_HINT = "Type a name and press Enter, or pick one. The gloves let go, and this lesson is saved."


class LearnerPicker:
    """The panel that chooses the next learner."""

    def __init__(self, names: Sequence[str], choose: Callable[[str], None]) -> None:
        self.search = TextBox(longest=40)
        self._names = [GUEST, *names]
        self._choose = choose
        self._note = _HINT

    def choose_typed(self) -> None:
        try:
            self._choose(checked_name(self.search.text, "Fipple") or GUEST)
        except BadInput as problem:
            self._note = str(problem)

    def draw(self, painter: Painter, area: FRect) -> None:
        painter.box(area, theme.PANEL, radius=14)
        self.search.draw(
            painter, FRect(area.left + 16, area.top + 14, area.width - 32, 42), "Who is next?", True
        )
        matching = [name for name in self._names if self.search.text.strip().casefold() in name.casefold()]
        rows, width = int((area.height - 100) // _ROW), (area.width - 26) / _COLUMNS
        for index, name in enumerate(matching[: rows * _COLUMNS]):
            row, column = divmod(index, _COLUMNS)
            place = FRect(area.left + 16 + column * width, area.top + 68 + row * _ROW, width - 6, _ROW - 5)
            painter.button(
                place,
                painter.fitted(name, 15, place.width - 16),
                partial(self._choose, name),
                name=name,
                size=15,
            )
        painter.text(self._note, (area.left + 18, area.bottom - 17), 13, theme.QUIET)
