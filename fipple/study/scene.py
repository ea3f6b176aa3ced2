"""The stage in a study: a lesson's stage, with only the controls that the protocol leaves."""

from dataclasses import replace
from functools import partial
from typing import Literal

from pygame import FRect

from fipple.doctor.running import DeviceRow
from fipple.stage import theme
from fipple.stage.controls import Strip
from fipple.stage.host_scene import HostScene, without_calibrating
from fipple.stage.scene import Backstage
from fipple.stage.score_view import ScoreView
from fipple.study.cards import Card, Choice
from manager.comfort.discomfort import is_discomfort
from manager.study import wording
from manager.study.conductor import Conductor
from manager.study.protocol import Question
from manager.study.record import Played
from manager.study.schedule import Task
from manager.study.settings import display_in
from music_machine.commands import PlayReference, StartSession
from music_machine.events import Event, Judged, PracticeEnded, PracticeStarted, ReferenceStarted

Ending = Literal["next", "break", "withdraw"]
_LEAVING = (
    "You can stop for now, and go on another time from where you are. "
    "Or you can withdraw, and all your data is deleted. You need give no reason."
)
_UNFITTED = (
    "The gloves are not fitted to your hands yet, so they would hardly move. "
    "Each finger is tried gently, and you can leave any out."
)
_WHERE_TO_TYPE = "Type your answer in the box at the bottom right."
_WITHDRAWING = "All that you have played, said and answered in this study will be deleted for good."


def _with_the_delay_fixed(row: DeviceRow) -> DeviceRow:
    """Otherwise the tests before and after would be judged differently."""
    if "sound" not in row.remedies:
        return row
    state = row.finding.text if row.finding.status == "ok" else "Not measured."
    text = f"{state} It stays so once a participant has played."
    return replace(row, finding=replace(row.finding, text=text), remedies=())


class StudyScene(HostScene):
    def __init__(self, conductor: Conductor, backstage: Backstage) -> None:
        super().__init__(backstage)
        self.ending: Ending = "break"
        self._conductor = conductor
        self._card = Card()
        self._introduced: Task | None = None
        self._leaving: Literal["", "asked", "withdrawing"] = ""
        self._shows_marks = True
        self._chosen: int | None = None
        self._shown: Task | None = None
        self._goes_unfitted = False
        if "bars" not in conductor.condition.free:
            self._score = ScoreView(None)

    @property
    def device_rows(self) -> list[DeviceRow]:
        if self._panel != "devices" or not self._conductor.record.all(Played):
            return super().device_rows
        return [*map(_with_the_delay_fixed, super().device_rows)]

    def _as_offered(self, row: DeviceRow) -> DeviceRow:
        return without_calibrating(row, "start Fipple outside the study")

    @property
    def _offers_fitting(self) -> bool:
        """In every condition alike, and before the pre-test, so that it sets none apart."""
        state = self.performance.state
        if self._goes_unfitted or state.activity != "idle" or not state.can_wear_gloves:
            return False
        return any(row.finding.status == "problem" and "fit" in row.remedies for row in self.device_rows)

    def _after_calibration(self, outcome: str, succeeded: bool) -> None:
        super()._after_calibration(outcome, succeeded)
        if succeeded and self._conductor.record.all(Played):
            self._conductor.deviate("fitting", "researcher", outcome)

    def _take_in(self, event: Event) -> None:
        task = self._conductor.latest
        if isinstance(event, PracticeStarted | ReferenceStarted):
            self._introduced, self._leaving = task.as_begun, ""
        if isinstance(event, PracticeStarted):
            self._shows_marks = display_in(task.phase, self._conductor.condition).marks == "shown"
        if isinstance(event, PracticeEnded) and not self._shows_marks:
            event = replace(event, review=replace(event.review, findings=()))
        if self._shows_marks or not isinstance(event, Judged):
            super()._take_in(event)

    def _draw_header(self, area: FRect) -> None:
        painter, conductor = self.painter, self._conductor
        heading = wording.heading_of(conductor.latest, conductor.protocol)
        end = painter.text(heading, (area.left + 6, area.centery), 24, bold=True).right
        details = f"{self.performance.state.song.title}  ·  {conductor.record.enrolment.participant}"
        painter.text(
            painter.fitted(details, 15, area.right - 386 - end), (end + 16, area.centery + 3), 15, theme.QUIET
        )
        painter.button(FRect(area.right - 96, area.top, 96, area.height), "Leave", self._ask_to_leave)
        state, lit = self.performance.state, theme.ACCENT if self._panel == "devices" else None
        devices = partial(self._toggle, "devices") if state.activity == "idle" else None
        painter.button(FRect(area.right - 192, area.top, 90, area.height), "Devices", devices, lit)
        if state.can_wear_gloves and not state.paused:
            painter.button(
                FRect(area.right - 342, area.top, 144, area.height), "Pause gloves", conductor.pause_gloves
            )
        self._finish_header(area)

    def _draw_panel(self, area: FRect, shown_s: float) -> None:
        task, draw = self._conductor.task, partial(self._card.draw, self.painter, area)
        if task and task.as_begun != self._shown:
            self._shown, self._chosen = task.as_begun, None
            self.performance.clear_take()
        if self.calibration or self._panel == "devices":
            super()._draw_panel(area, shown_s)
        elif self._leaving == "withdrawing":
            withdraw = ("Delete my data", partial(self._end, "withdraw"), theme.STOP)
            # It does not lie where Withdraw did, so a double click cannot reach it.
            draw("Withdraw?", _WITHDRAWING, [("Go on", self._stay, None), withdraw])
        elif self._leaving:
            pause, ask = (
                ("Stop for now", partial(self._end, "break"), None),
                ("Withdraw", self._confirm, None),
            )
            draw("Leave the study?", _LEAVING, [("Go on", self._stay, None), pause, ask])
        elif task is None:
            draw(
                "This part is over",
                "Rest as long as you like.",
                [("Continue", partial(self._end, "next"), theme.GO)],
            )
        elif self._offers_fitting:
            fit = ("Fit the gloves", partial(self._calibrate, "fit"), theme.GO)
            draw("The gloves", _UNFITTED, [fit, ("Not now", self._go_unfitted, None)])
        elif task.question:
            self._draw_question(area, task.question)
        elif task.as_begun != self._introduced:
            go_on = ("Continue", partial(setattr, self, "_introduced", task.as_begun), theme.GO)
            draw(
                wording.heading_of(task, self._conductor.protocol),
                wording.instructions_for(task.phase),
                [go_on],
            )
        else:
            self._score.draw(self.painter, area, self.performance, shown_s)

    def _draw_question(self, area: FRect, question: Question) -> None:
        points = range(question.scale[0], question.scale[1] + 1) if question.scale else ()
        choices: list[Choice] = [
            (str(point), partial(self._choose, point), theme.ACCENT if point == self._chosen else None)
            for point in points
        ]
        text = question.text if question.scale else f"{question.text}\n\n{_WHERE_TO_TYPE}"
        self._card.draw(self.painter, area, "A question", text, choices, (question.low, question.high))

    def _draw_answering(self, row: Strip, task: Task) -> None:
        typed = self.conversation.box.text.strip()
        answer = typed if self._chosen is None else str(self._chosen)
        give = partial(self._answer, task, answer) if answer else None
        self.painter.button(row.take(150), "Answer", give, theme.GO, size=20)
        self.painter.button(row.take(120), "Skip", partial(self._answer, task, wording.SKIP), size=18)

    def _draw_controls(self, area: FRect) -> None:
        painter, task, state = self.painter, self._conductor.task, self.performance.state
        is_aside = self._leaving or self.calibration or self._offers_fitting
        ready = task and task.as_begun == self._introduced and not (task.question or is_aside)
        if ready and task and task.is_training and self._conductor.condition.free:
            super()._draw_controls(area)
            return
        painter.box(area, theme.PANEL, radius=14)
        by_hand, row = self._workshop.inbox.do_by_hand, Strip(area.left + 16, area.centery - 26, 52)
        if task and task.question and not is_aside:
            self._draw_answering(row, task)
            return
        if state.activity == "idle":
            painter.button(row.take(150), "Start", self._start if ready else None, theme.GO, size=20)
        else:
            painter.button(row.take(150), "Stop (Esc)", self._stop, theme.STOP, name="Stop", size=20)
        may_listen = ready and task and task.may_listen and state.activity == "idle"
        painter.button(
            row.take(120, 24), "Listen", partial(by_hand, PlayReference()) if may_listen else None, size=18
        )
        if task and not task.question:
            painter.text(wording.progress_of(task), row.take(0).midleft, 19)

    def _go_unfitted(self) -> None:
        self._goes_unfitted = True
        self._conductor.deviate("fitting", "participant", "The gloves were left unfitted, and hardly move.")

    def _start(self) -> None:
        self._stop()
        self._workshop.inbox.do_by_hand(StartSession())

    def _choose(self, point: int) -> None:
        self._chosen = point

    def _answer(self, task: Task, text: str) -> None:
        self.conversation.box.take()
        if is_discomfort(text):
            self._workshop.inbox.say(text)
        else:
            self._workshop.inbox.post(lambda _: self._conductor.answer(task, text))

    def _ask_to_leave(self) -> None:
        self._stop()
        self._leaving, self._panel = "asked", "score"

    def _confirm(self) -> None:
        self._leaving = "withdrawing"

    def _stay(self) -> None:
        self._leaving = ""

    def _end(self, ending: Ending) -> None:
        self.ending, self._closed = ending, True
