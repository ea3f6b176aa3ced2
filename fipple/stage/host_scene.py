"""The stage as a host has it: a lesson's, with the devices and the fitting of each visitor."""

from dataclasses import replace

import pygame
from pygame import FRect

from fipple.calibrate.on_stage import StageCalibration, Task
from fipple.calibrate.stage_devices import StageDevices
from fipple.doctor.running import DeviceRow, device_rows
from fipple.stage import theme
from fipple.stage.devices_panel import DevicesPanel
from fipple.stage.fitting_panel import draw_calibration
from fipple.stage.lesson_scene import ENTER, LessonScene, Panel
from fipple.stage.painter import Target
from fipple.stage.scene import Backstage
from music_machine.live.wire import StopGloves


class HostScene(LessonScene):
    _PANELS: tuple[Panel, ...] = ("learner", "devices", "songs", "exercises", "settings")
    _STORES_FITTINGS = True

    def __init__(self, backstage: Backstage) -> None:
        super().__init__(backstage)
        self.calibration: StageCalibration | None = None
        self._devices = StageDevices(self._machine)
        self._devices_panel = DevicesPanel(self._calibrate)
        self._rows: list[DeviceRow] = []
        self._rows_source: object = None
        self._begun_under_devices = False

    @property
    def device_rows(self) -> list[DeviceRow]:
        machine, voice = self._machine, self._voice
        devices = machine.devices, machine.report, machine.rig
        source = *devices, voice and (voice.hears, voice.situation.addressing)
        if source != self._rows_source:
            self._rows_source, self._rows = source, [*map(self._as_offered, device_rows(*devices, voice))]
        return self._rows

    def _as_offered(self, row: DeviceRow) -> DeviceRow:
        return row

    def _catch_up(self) -> float:
        if (calibration := self.calibration) and calibration.outcome is not None:
            self.calibration = None
            self._after_calibration(calibration.outcome, calibration.succeeded)
        return super()._catch_up()

    def _after_calibration(self, outcome: str, succeeded: bool) -> None:
        if self._begun_under_devices:
            self._devices_panel.outcome, self._devices_panel.succeeded = outcome, succeeded
            self._panel = "devices"
        else:
            self.conversation.add("notice", outcome)

    def _draw_header(self, area: FRect) -> None:
        super()._draw_header(area)
        self._finish_header(area)

    def _finish_header(self, area: FRect) -> None:
        if any(row.finding.status == "problem" for row in self.device_rows):
            button = next(target.area for target in self.painter.targets if target.name == "Devices")
            self.painter.disc((button.right - 4, button.top + 4), 9, theme.STOP)
            self.painter.text("!", (button.right - 4, button.top + 4), 14, theme.INK, "center", bold=True)
        if self.calibration:
            self._cover(area)

    def _draw_panel(self, area: FRect, shown_s: float) -> None:
        if self.calibration:
            draw_calibration(self.painter, area, self.calibration, self._machine.holes, self._end_calibration)
        elif self._panel == "devices":
            self._devices_panel.draw(
                self.painter, area, self.device_rows, self.performance.state.activity == "idle"
            )
        else:
            super()._draw_panel(area, shown_s)

    def _draw_instrument(self, area: FRect, shown_s: float) -> None:
        super()._draw_instrument(area, shown_s)
        if self.calibration:
            self._cover(area)

    def _draw_controls(self, area: FRect) -> None:
        super()._draw_controls(area)
        if self.calibration:
            self._cover(area)

    def _draw_latch(self, place: FRect) -> None:
        if not self.calibration:
            super()._draw_latch(place)

    def _cover(self, area: FRect) -> None:
        self.painter.veil(area.inflate(4, 12), theme.BACKDROP, 0.8)
        self.painter.targets.append(Target("cover", area, click=lambda: None))

    def _press(self, event: pygame.Event, now_s: float) -> None:
        if self.calibration and event.key == pygame.K_ESCAPE:
            self._end_calibration()
        elif self.calibration and self.calibration.task == "keys" and event.key in ENTER:
            self._devices.press(now_s)
        else:
            super()._press(event, now_s)

    def _calibrate(self, task: Task) -> None:
        if not self.calibration:
            self._begun_under_devices = self._panel == "devices"
            self.calibration = StageCalibration(
                task, self._devices, self._workshop.consent, self._learner, self._STORES_FITTINGS
            )

    def _end_calibration(self) -> None:
        self._machine.send(StopGloves())
        self._stop()
        if self.calibration:
            self.calibration.end()


def without_calibrating(row: DeviceRow, instead: str) -> DeviceRow:
    """A calibration sets how far the gloves can ever go, which is for the host alone."""
    if row.remedies == ("calibrate",):
        row = replace(row, finding=replace(row.finding, text=f"{row.finding.text} To calibrate, {instead}."))
    return replace(row, remedies=tuple(remedy for remedy in row.remedies if remedy != "calibrate"))
