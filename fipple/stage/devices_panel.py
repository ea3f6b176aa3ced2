"""Each device, its state, and the fix."""

from collections.abc import Callable, Sequence
from functools import partial

from pygame import FRect

from fipple.doctor.running import DeviceRow, Remedy
from fipple.stage import theme
from fipple.stage.painter import Painter, Target

_REMEDIES: dict[Remedy, str] = {
    "fit": "Fit",
    "calibrate": "Calibrate",
    "flute": "Measure",
    "sound": "By sound",
    "keys": "By keys",
}
_LIGHTS = {
    "ok": ("#58d6a0", '<path d="M-5 0L-1.5 4L5.5-4" fill="none" stroke="#1b2030" stroke-width="2.6"/>'),
    "absent": ("#667089", '<path d="M-5 0H5" stroke="#1b2030" stroke-width="2.6"/>'),
    "problem": ("#ff7a70", '<path d="M0-6V2M0 4V7" stroke="#1b2030" stroke-width="2.8"/>'),
}
_BUTTON, _TEXT_LEFT, _LEAST_ROW = 92, 184, 42


class DevicesPanel:
    def __init__(self, run: Callable[[Remedy], None]) -> None:
        self.outcome = ""
        """Of the latest fitting or measurement."""
        self.succeeded = False
        self._run = run
        self._scroll = 0.0

    def draw(self, painter: Painter, area: FRect, rows: Sequence[DeviceRow], idle: bool) -> None:
        painter.box(area, theme.PANEL, radius=14)
        inside = area.inflate(-32, -20)
        top = inside.top - self._scroll
        with painter.clipped(inside):
            if self.outcome:
                colour = theme.GO if self.succeeded else theme.ACCENT
                words = painter.lettering(self.outcome, 16, colour, bold=True, wrap=inside.width)
                top = painter.picture(words, (inside.left, top + 4)).bottom + 10
            for row in rows:
                top = self._draw_row(painter, inside, top, row, idle)
        hidden = max(0.0, top + self._scroll - inside.bottom)
        self._scroll = min(self._scroll, hidden)
        if hidden > self._scroll:
            painter.text("Scroll for more", (area.centerx, area.bottom - 8), 12, theme.ACCENT, "center")
        painter.targets.append(Target("devices", area, scroll=self._scroll_by))

    def _draw_row(self, painter: Painter, area: FRect, top: float, row: DeviceRow, idle: bool) -> float:
        status = row.finding.status
        width = area.width - _TEXT_LEFT - len(row.remedies) * (_BUTTON + 6) - 6
        words = painter.lettering(
            row.finding.text, 14, theme.QUIET if status == "absent" else theme.TEXT, wrap=width
        )
        height = max(_LEAST_ROW, words.height / painter.scale + 8)
        middle, (fill, sign) = top + height / 2, _LIGHTS[status]
        painter.box(FRect(area.left, top, area.width, 1), theme.RAISED)
        painter.icon(f'<circle r="11" fill="{fill}"/>{sign}', (area.left + 12, middle), 24)
        painter.text(row.name, (area.left + 34, middle), 16, bold=True)
        painter.picture(words, (area.left + _TEXT_LEFT, middle), "midleft")
        for place, remedy in enumerate(row.remedies):
            button = FRect(
                area.right - (len(row.remedies) - place) * (_BUTTON + 6) + 6, middle - 15, _BUTTON, 30
            )
            lit = theme.ACCENT if status == "problem" and place == 0 else None
            if area.contains(button):
                painter.button(
                    button, _REMEDIES[remedy], partial(self._run, remedy) if idle else None, lit, size=14
                )
        return top + height

    def _scroll_by(self, notches: float) -> None:
        self._scroll = max(0.0, self._scroll - 40 * notches)
