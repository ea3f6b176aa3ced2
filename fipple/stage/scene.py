"""What a lesson, a show and a replay share: the layout, the frame loop and the mouse."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from queue import SimpleQueue

import pygame
from pygame import FRect

from fipple.stage import display, theme
from fipple.stage.chart import Chart
from fipple.stage.conversation import Conversation
from fipple.stage.keyboard_chart import draw_keyboard
from fipple.stage.layout import draw_title, lay_out
from fipple.stage.meter import draw_level
from fipple.stage.painter import Painter, Point, Target
from fipple.stage.performance import Performance
from fipple.stage.pointer import draw_pointer
from fipple.stage.robot_view import ROBOT_HEIGHT, RobotView
from fipple.stage.wind_chart import draw_wind
from manager.journal_lines import HeardLine, Line
from manager.voice.live import LiveVoice
from manager.workshop.workshop import Workshop
from music_machine.commands import AdjustComfort
from music_machine.events import Event
from music_machine.live.client import LiveMachine
from music_machine.live.note_listener import NoteListenerProcess
from music_machine.live.wire import Pose, ResumeGloves
from songs.flute import Fingering
from songs.library import Library

FRAMES_PER_S = 60
# Little moves while the learner speaks, and the transcript needs the processor.
_FRAMES_PER_S_WHILE_LISTENING = 20
_RESUME_KEY = pygame.K_F2
_LONGEST_FRAME_S = 1.0


@dataclass(frozen=True)
class Backstage:
    machine: LiveMachine
    workshop: Workshop
    library: Library
    learner: str
    teacher: str | None
    voice: LiveVoice | None = None
    note_listener: NoteListenerProcess | None = None
    routines: tuple[str, ...] = ()
    learners: tuple[str, ...] | None = None
    """Those who can be handed over to, where that is possible."""


class Scene(ABC):
    """The base of every stage: it lays the window out, draws the frames and follows the mouse."""

    def __init__(self, backstage: Backstage) -> None:
        self.performance = Performance(backstage.machine.state)
        self.conversation = Conversation(backstage.teacher)
        self.painter = Painter(display.screen(), (0, 0))
        self._machine = backstage.machine
        self._workshop = backstage.workshop
        self._learner = backstage.learner
        self._voice = backstage.voice
        self._note_listener = backstage.note_listener
        self._robot = RobotView(backstage.voice, backstage.workshop) if backstage.voice else None
        self.next_learner: str | None = None
        self._chart = Chart()
        self._drag: Callable[[Point], object] | None = None
        self._clicked: Target | None = None
        self._lines: SimpleQueue[Line] = SimpleQueue()
        self._closed = self._live = self._has_drawn = False
        self._full_screen = pygame.display.is_fullscreen()

    def hear_journal(self, line: Line) -> None:
        self._lines.put(line)

    def run(self, until: Callable[[], bool]) -> None:
        frame_due_s, self._live = time.perf_counter(), True
        while not (self._closed or until()):
            self._machine.window_alive_until_s = time.perf_counter() + _LONGEST_FRAME_S
            self.draw()
            pygame.display.flip()
            is_listening = self._workshop.listening and self._machine.state.activity == "idle"
            frame_s = 1 / (_FRAMES_PER_S_WHILE_LISTENING if is_listening else FRAMES_PER_S)
            frame_due_s = max(frame_due_s + frame_s, time.perf_counter() - 2 * frame_s)
            for event in pygame.event.get():
                self.handle(event)
            # A key is passed on the moment that it arrives, not at the next frame.
            while (left_ms := int((frame_due_s - time.perf_counter()) * 1000)) > 0:
                self.handle(pygame.event.wait(left_ms))

    def draw(self) -> None:
        while not self._lines.empty():
            self._show(self._lines.get())
        shown_s = self._catch_up()
        painter = self.painter = Painter(display.screen(), pygame.mouse.get_pos(), self._live)
        painter.surface.fill(theme.BACKDROP)
        header, centre, chart, controls, side = lay_out(painter.area)
        self._draw_header(header)
        self._draw_centre(centre, shown_s)
        self._draw_instrument(chart, shown_s)
        painter.targets.append(Target("chart", chart))
        self._draw_controls(controls)
        if part := self.performance.pointed.part or ("chart" if self.performance.pointed.pitches else None):
            draw_pointer(painter, part)
        self.conversation.draw(painter, side, ROBOT_HEIGHT if self._robot else 0, self._takes_words)
        self._draw_over_conversation(side)
        # The robot's pictures take a while to make, and the score should not wait for them.
        if self._robot and self._has_drawn:
            self._draw_robot(self._robot, side)
        self._has_drawn = True

    def handle(self, event: pygame.Event) -> None:
        match event.type:
            case pygame.QUIT:
                self._closed = True
            # A key that is stuck down repeats, and must not undo a stop.
            case pygame.KEYUP if event.key == _RESUME_KEY:
                self._resume_gloves()
            case pygame.KEYDOWN if event.key == pygame.K_F11:
                self._toggle_full_screen()
            case pygame.MOUSEBUTTONDOWN if event.button == pygame.BUTTON_LEFT:
                self._click(self.painter.from_pixels(event.pos), getattr(event, "clicks", 1) == 2)
            case pygame.MOUSEBUTTONDOWN if event.button == pygame.BUTTON_RIGHT:
                self._right_click(self.painter.from_pixels(event.pos))
            case pygame.MOUSEMOTION if self._drag:
                self._drag(self.painter.from_pixels(event.pos))
            case pygame.MOUSEBUTTONUP if event.button == pygame.BUTTON_LEFT:
                self._drag = None
            case pygame.MOUSEWHEEL:
                target = self.painter.target_at(self.painter.mouse, scrolling=True)
                if target and target.scroll:
                    target.scroll(event.y)
            case _:
                self._handle_keys(event, self._machine.now_s())

    @property
    @abstractmethod
    def _takes_words(self) -> bool:
        """Whether there is a teacher to type to."""

    @abstractmethod
    def _catch_up(self) -> float:
        """Take in what has happened, and return the time that the frame shows."""

    @abstractmethod
    def _holes_covered(self) -> Fingering: ...
    @abstractmethod
    def _draw_centre(self, area: FRect, shown_s: float) -> None: ...
    @abstractmethod
    def _draw_controls(self, area: FRect) -> None: ...
    @abstractmethod
    def _draw_over_conversation(self, area: FRect) -> None: ...
    @abstractmethod
    def _handle_keys(self, event: pygame.Event, now_s: float) -> None: ...

    def _show(self, line: Line) -> None:
        self.conversation.take_in(line)
        if isinstance(line, HeardLine):
            self.performance.stop_pointing()

    def _take_in(self, event: Event) -> None:
        self.performance.take_in(event)
        if self._robot:
            self._robot.take_in(event)

    def _draw_header(self, area: FRect) -> None:
        draw_title(self.painter, area, self.performance.state, self._learner)

    def _draw_instrument(self, area: FRect, shown_s: float) -> None:
        painter, state, reading = (
            self.painter,
            self.performance.state,
            self._note_listener.reading if self._note_listener else None,
        )
        if not state.wind:
            draw_keyboard(painter, area, self.performance, shown_s)
            if state.acoustic and not self.performance.passage.out_of_reach:
                draw_level(painter, FRect(area.centerx - 100, area.top + 10, 200, 20), reading)
        elif state.acoustic:
            draw_wind(painter, area, state.wind, self.performance, reading, shown_s)
            self._draw_latch(FRect(area.left + 10, area.top + 6, 196, 26))
        else:
            self._chart.draw(painter, area, self.performance, self._holes_covered(), shown_s)
            self._draw_latch(FRect(area.left + 122, area.top + 6, 196, 26))
        if state.paused and state.can_wear_gloves:
            # Far from the button that arms, which a second, hasty click would otherwise find.
            resume = partial(self._workshop.inbox.do_by_hand, AdjustComfort(paused=False))
            place = FRect(area.right - 186, area.top + 4, 180, 24)
            painter.button(place, "Paused · Comfortable?", resume, theme.ACCENT, size=13)

    def _draw_robot(self, robot: RobotView, side: FRect) -> None:
        mood, place = robot.mood, FRect(side.left + 12, side.top + 58, side.width - 24, ROBOT_HEIGHT)
        robot.draw(self.painter, place, self._machine.now_s(), self._takes_words)
        if robot.mood != mood:
            self._machine.send(Pose(robot.mood))

    def _draw_latch(self, place: FRect) -> None:
        consent = self._workshop.consent
        if self._machine.rig.gloves != "none" and consent.standing == "declined":
            self.painter.button(place, "Gloves off · Ask again", consent.reconsider, size=14)
        elif self._machine.rig.gloves == "held":
            held = "One held" if self._machine.rig.half_armed else "Gloves held"
            self.painter.button(place, f"{held} · F2 arms", self._resume_gloves, theme.STOP, size=14)
        elif self._machine.rig.gloves == "armed":
            # No button: a second, hasty click on it would arm them again.
            self.painter.text("Gloves armed · Esc stops", place.center, 14, theme.GO, "center", bold=True)

    def _click(self, point: Point, is_second: bool) -> None:
        """The second half of a double click is not meant for what the first has brought up in its place."""
        target, first = self.painter.target_at(point), self._clicked
        self._clicked = target
        if is_second and first and target and target.name != first.name and first.area.collidepoint(point):
            return
        if target and target.click:
            target.click()
        elif target and target.drag:
            self._drag = partial(self._drag_on, target.name, point)
            self._drag(point)

    def _right_click(self, point: Point) -> None:
        for target in self.painter.targets:
            if target.right_click and target.area.collidepoint(point):
                target.right_click(point)

    def _drag_on(self, name: str, began: Point, now: Point) -> None:
        """The target is looked up afresh, because each frame's knows the latest state."""
        for target in self.painter.targets:
            if target.name == name and target.drag:
                target.drag(began, now)

    def _resume_gloves(self) -> None:
        self._machine.send(ResumeGloves())

    def _toggle_full_screen(self) -> None:
        self._full_screen = not self._full_screen
        display.set_full_screen(self._full_screen)
