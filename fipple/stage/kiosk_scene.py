"""The stage as a kiosk: it welcomes each visitor, fits them, and makes way for the next."""

import time

import pygame
from pygame import FRect

from fipple.doctor.running import DeviceRow
from fipple.home.learner_name import GUEST
from fipple.stage import theme
from fipple.stage.avatar import Avatar
from fipple.stage.host_scene import HostScene, without_calibrating
from fipple.stage.lesson_scene import ENTER, Panel
from fipple.stage.scene import Backstage
from manager.journal_lines import HeardLine, InputLine, Line
from music_machine.rig.serial_link.ports import ANSWERS_WITHIN_S

LEFT_AFTER_S = 180.0
_WARNED_FOR_S = 20.0
_MOST_BOARDS = 3
_SIGNS_OF_LIFE = (pygame.KEYDOWN, pygame.MOUSEBUTTONDOWN, pygame.MOUSEWHEEL)


class KioskScene(HostScene):
    _PANELS: tuple[Panel, ...] = ("devices", "songs", "exercises", "settings")
    _STORES_FITTINGS = False

    def __init__(self, backstage: Backstage) -> None:
        super().__init__(backstage)
        self.welcoming = True
        self._face = Avatar()
        self._last_sign_s = self._opened_s = time.monotonic()
        # The teacher greets nobody, and hears no passer-by, until a visitor begins.
        self._workshop.consent.occupy(lambda _: False)

    def _as_offered(self, row: DeviceRow) -> DeviceRow:
        return without_calibrating(row, "start Fipple once without --kiosk")

    def draw(self) -> None:
        super().draw()
        left_s = self._last_sign_s + LEFT_AFTER_S - time.monotonic()
        if self.welcoming:
            self._draw_welcome()
        elif left_s <= 0:
            self._finish()
        elif left_s < _WARNED_FOR_S:
            banner = FRect(self.painter.area.centerx - 330, 70, 660, 56)
            self.painter.box(banner, theme.ACCENT, radius=14)
            words = f"Still there? Press any key, or this visit ends in {left_s:.0f} s."
            self.painter.text(words, banner.center, 20, theme.INK, "center", bold=True)

    def handle(self, event: pygame.Event) -> None:
        if event.type in _SIGNS_OF_LIFE:
            self._last_sign_s = time.monotonic()
        super().handle(event)

    def _handle_keys(self, event: pygame.Event, now_s: float) -> None:
        if not self.welcoming:
            super()._handle_keys(event, now_s)
        elif event.type == pygame.KEYDOWN and event.key in ENTER and self._is_ready:
            self._begin()

    def _show(self, line: Line) -> None:
        if isinstance(line, HeardLine | InputLine):
            self._last_sign_s = time.monotonic()
        super()._show(line)

    def _draw_header(self, area: FRect) -> None:
        super()._draw_header(area)
        self.painter.button(
            self._header_place(area, len(self._PANELS)), "Finish", self._finish, theme.GO, size=15
        )

    @property
    def _is_ready(self) -> bool:
        """Boards take a moment to answer, and must not miss the fitting."""
        machine, settings = self._machine, self._machine.rig_settings
        expected = _MOST_BOARDS if settings.find_ports else len(settings.ports)
        may_come = machine.rig.boards < expected and time.monotonic() < self._opened_s + ANSWERS_WITHIN_S + 1
        return not (self._closed or machine.report is None or may_come)

    def _draw_welcome(self) -> None:
        painter, (x, y) = self.painter, self.painter.area.center
        painter.surface.fill(theme.BACKDROP)
        painter.targets.clear()
        self._face.draw(
            painter, FRect(x - 220, y - 330, 440, 280), "pleased", 0.0, 0.0, self._machine.now_s()
        )
        painter.text("Hello! Would you like to play a tune?", (x, y + 10), 44, anchor="center", bold=True)
        painter.text(
            "It takes a few minutes, and you need never have played.", (x, y + 64), 22, theme.QUIET, "center"
        )
        painter.button(
            FRect(x - 130, y + 116, 260, 68),
            "Begin",
            self._begin if self._is_ready else None,
            theme.GO,
            size=28,
        )
        painter.text("This computer keeps nothing of your visit.", (x, y + 226), 18, theme.QUIET, "center")

    def _begin(self) -> None:
        self.welcoming, self._last_sign_s = False, time.monotonic()
        if self.performance.state.can_wear_gloves and any("fit" in row.remedies for row in self.device_rows):
            self._calibrate("fit")
        else:
            self._workshop.consent.vacate()

    def _finish(self) -> None:
        """The next workshop takes a moment to open, and this one must not stay on the screen meanwhile."""
        self._end_calibration()
        self._hand_over(GUEST)
        self.welcoming = True
        self._draw_welcome()
        pygame.display.flip()
