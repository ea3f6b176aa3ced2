"""Where the parts of the stage lie, and its title."""

from typing import NamedTuple

from pygame import FRect

from fipple.stage import theme
from fipple.stage.painter import Painter
from music_machine.state import MachineState

SIDE_WIDTH = 364
_GAP = 12
_TITLE_SIZES = (27, 22, 18)


class Areas(NamedTuple):
    header: FRect
    centre: FRect
    chart: FRect
    controls: FRect
    side: FRect


def lay_out(window: FRect) -> Areas:
    whole = window.inflate(-2 * _GAP, -2 * _GAP)
    side = FRect(whole.right - SIDE_WIDTH, whole.top, SIDE_WIDTH, whole.height)
    main = FRect(whole.left, whole.top, side.left - _GAP - whole.left, whole.height)
    controls = FRect(main.left, main.bottom - 104, main.width, 104)
    chart = FRect(main.left, controls.top - 8 - 156, main.width, 156)
    centre = FRect(main.left, main.top + 50, main.width, chart.top - 8 - main.top - 50)
    return Areas(FRect(main.left, main.top, main.width, 40), centre, chart, controls, side)


def draw_title(painter: Painter, area: FRect, state: MachineState, learner: str) -> None:
    for size in _TITLE_SIZES:
        title = painter.fitted(state.song.title, size, area.width - 620, bold=True)
        if title == state.song.title:
            break
    end = painter.text(title, (area.left + 6, area.centery), size, bold=True).right
    pace = f"{state.beats_per_minute:.0f} bpm" if state.haptics.timing == "fixed" else "your own pace"
    pace = pace if state.partner == "off" else state.partner
    details, room = "  ·  ".join(filter(None, (learner, pace))), area.right - 456 - end
    if painter.fitted(details, 15, room) != details:
        details = painter.fitted(learner or pace, 15, room)
    painter.text(details, (end + 16, area.centery + 3), 15, theme.QUIET)
