"""One step of a fitting or a measurement: its picture, its words and its answers."""

from functools import partial

from pygame import FRect

from fipple.calibrate.on_stage import StageCalibration
from fipple.calibrate.steps import Answer, Step
from fipple.stage import theme
from fipple.stage.fitting_pictures import draw_picture
from fipple.stage.painter import Action, Painter

_PICTURE_WIDTH, _BUTTON_HEIGHT = 430, 44
_LABELS: dict[Answer, str] = {
    "resume": "Carry on",
    "keep": "That is right",
    "more": "A little more",
    "less": "A little less",
    "again": "Again",
    "up": "It lifted",
    "down": "It pressed",
    "skip": "Skip this",
    "leave_out": "Leave it out",
}
_ROWS: tuple[tuple[Answer, ...], ...] = (
    ("less", "again", "more"),
    ("up", "down", "go", "resume", "keep", "skip", "leave_out"),
)


def draw_calibration(
    painter: Painter, area: FRect, calibration: StageCalibration, covered: tuple[bool, ...], end: Action
) -> None:
    painter.box(area, theme.PANEL, radius=14)
    picture = FRect(area.left + 14, area.top + 14, _PICTURE_WIDTH, area.height - 28)
    column = FRect(picture.right + 20, picture.top, area.right - picture.right - 36, picture.height)
    painter.button(FRect(column.right - 96, column.top, 96, 32), "End (Esc)", end, theme.STOP, "End", 14)
    if not (step := calibration.step):
        painter.text("Getting ready…", area.center, 18, theme.QUIET, "center")
        return
    draw_picture(painter, picture, step, calibration.offered, calibration.toggle, covered)
    title = painter.fitted(step.title, 22, column.width - 104, bold=True)
    painter.text(title, (column.left, column.top + 16), 22, bold=True)
    words = painter.lettering(step.text, 18, theme.TEXT, wrap=column.width)
    bottom = painter.picture(words, (column.left, column.top + 50)).bottom
    if calibration.remark:
        remark = painter.lettering(calibration.remark, 16, theme.ACCENT, wrap=column.width)
        painter.picture(remark, (column.left, bottom + 12))
    _draw_answers(painter, column, step, calibration)


def _draw_answers(painter: Painter, column: FRect, step: Step, calibration: StageCalibration) -> None:
    if not step.answers:
        doing = "Trying it…" if step.picture == "hands" else "Listening…"
        painter.text(doing, (column.left, column.bottom - _BUTTON_HEIGHT / 2), 18, theme.QUIET)
    # A yes to being moved stands apart, where a double click on the step before does not reach it.
    raised = 1 if step.picture == "stopping" else 0
    for number, row in enumerate(reversed(_ROWS)):
        answers = [answer for answer in row if answer in step.answers]
        top = column.bottom - _BUTTON_HEIGHT - (number + raised) * (_BUTTON_HEIGHT + 8)
        for place, answer in enumerate(answers):
            width = (column.width + 8) / len(answers)
            painter.button(
                FRect(column.left + place * width, top, width - 8, _BUTTON_HEIGHT),
                _LABELS.get(answer, step.go_label),
                partial(calibration.answer, step, answer),
                theme.GO if answer in ("go", "resume", "keep") else None,
            )
