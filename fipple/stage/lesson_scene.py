"""The stage in a lesson: its panels and controls, and where each key goes."""

from functools import partial
from queue import SimpleQueue
from typing import Literal

import pygame
from pygame import FRect

from fipple.stage import fonts, theme
from fipple.stage.controls import draw_controls
from fipple.stage.exercises_panel import ExercisesPanel
from fipple.stage.keys import Keys
from fipple.stage.learner_picker import LearnerPicker
from fipple.stage.question_card import draw_question
from fipple.stage.scene import Backstage, Scene
from fipple.stage.score_view import ScoreView
from fipple.stage.settings_panel import draw_settings
from fipple.stage.song_picker import SongPicker
from fipple.stage.text_box import TextBox
from manager.functions.calls import LoadSong
from music_machine.commands import Command, InterruptSession
from music_machine.events import Event
from music_machine.live.wire import StopGloves
from songs.flute import Fingering

ENTER = (pygame.K_RETURN, pygame.K_KP_ENTER)
_TALK_KEY = pygame.K_F1

Panel = Literal["score", "songs", "exercises", "settings", "learner", "devices"]


class LessonScene(Scene):
    """The stage as a learner has it, with all its controls."""

    _PANELS: tuple[Panel, ...] = ("songs", "exercises", "settings")

    def __init__(self, backstage: Backstage) -> None:
        super().__init__(backstage)
        self._has_teacher = backstage.teacher is not None
        self._keys = Keys(self._machine.send, can_type=self._has_teacher)
        self._score = ScoreView(self._workshop.inbox.do_by_hand)
        self._picker = SongPicker(backstage.library, self._load)
        self._exercises = ExercisesPanel(self._do_and_show, backstage.routines)
        self._learners = (
            None if backstage.learners is None else LearnerPicker(backstage.learners, self._hand_over)
        )
        self._panel: Panel = "score"
        self._events: SimpleQueue[Event] = SimpleQueue()
        self._machine.listen(self._events.put)
        if any(fonts.lacks_glyphs(entry.title) for entry in backstage.library.entries):
            self.conversation.add("notice", fonts.NO_CJK_FONT)

    @property
    def _takes_words(self) -> bool:
        return self._has_teacher

    @property
    def _text_box(self) -> TextBox | None:
        if self._panel == "songs":
            return self._picker.search
        if self._panel == "learner" and self._learners:
            return self._learners.search
        if self._panel == "exercises" and self._exercises.writing:
            return self._exercises.box
        return self.conversation.box if self._keys.typing else None

    def _catch_up(self) -> float:
        was_idle, pointed = self.performance.state.activity == "idle", self.performance.pointed
        while not self._events.empty():
            self._take_in(self._events.get())
        now_s, activity = self._machine.now_s(), self.performance.state.activity
        points_at_a_bar = self.performance.pointed != pointed and self.performance.pointed.bar is not None
        if (was_idle and activity != "idle") or points_at_a_bar:
            self._panel = "score"
        self._keys.follow(activity == "practice", now_s)
        return now_s

    def _holes_covered(self) -> Fingering:
        return self._machine.holes if any(self._machine.holes) else self._keys.flute.covered

    def _draw_header(self, area: FRect) -> None:
        super()._draw_header(area)
        for place, panel in enumerate(reversed(self._PANELS)):
            locked = panel in ("songs", "learner") and self.performance.state.activity == "practice"
            self.painter.button(
                self._header_place(area, place),
                panel.capitalize(),
                None if locked else partial(self._toggle, panel),
                theme.ACCENT if self._panel == panel else None,
                size=15,
            )

    def _header_place(self, area: FRect, from_the_right: int) -> FRect:
        return FRect(area.right - 84 - 90 * from_the_right, area.top, 84, area.height)

    def _draw_centre(self, area: FRect, shown_s: float) -> None:
        self._draw_panel(area, shown_s)
        draw_question(self.painter, area, self._workshop.consent, self._machine.rig.how_to_arm)

    def _draw_panel(self, area: FRect, shown_s: float) -> None:
        if self._panel == "songs":
            self._picker.draw(self.painter, area)
        elif self._panel == "learner" and self._learners:
            self._learners.draw(self.painter, area)
        elif self._panel == "exercises":
            self._exercises.draw(self.painter, area, self.performance.state)
        elif self._panel == "settings":
            by_hand = self._workshop.inbox.do_by_hand
            draw_settings(self.painter, area, self.performance.state, by_hand, by_hand)
        else:
            self._score.draw(self.painter, area, self.performance, shown_s)

    def _draw_controls(self, area: FRect) -> None:
        draw_controls(self.painter, area, self.performance.state, self._workshop.inbox.do_by_hand, self._stop)

    def _draw_over_conversation(self, area: FRect) -> None:
        if self._takes_words:
            typing = self._text_box is self.conversation.box
            self.conversation.draw_box(self.painter, area, typing, self._start_typing)
        if self._robot:
            self._robot.draw_microphone(self.painter, FRect(area.right - 144, area.top + 8, 134, 28))

    def _handle_keys(self, event: pygame.Event, now_s: float) -> None:
        match event.type:
            case pygame.KEYDOWN | pygame.KEYUP if event.key == _TALK_KEY and self._voice:
                self._voice.press(event.type == pygame.KEYDOWN)
            case pygame.KEYDOWN:
                self._press(event, now_s)
            case pygame.KEYUP:
                self._keys.release(event.scancode, now_s)
            case pygame.TEXTINPUT if box := self._text_box:
                box.type(event.text)
            case pygame.WINDOWFOCUSLOST:
                self._keys.let_go(now_s)
                if self._voice:
                    self._voice.press(False)

    def _press(self, event: pygame.Event, now_s: float) -> None:
        box = self._text_box
        if event.key == pygame.K_ESCAPE:
            self._machine.send(StopGloves())
            self._stop()
            self._panel = "score"
        elif event.key in ENTER and self._panel == "songs":
            self._picker.choose_best()
        elif event.key in ENTER and self._panel == "learner" and self._learners:
            self._learners.choose_typed()
        elif event.key in ENTER and box is self._exercises.box:
            self._exercises.load_what_is_written()
        elif event.key in ENTER and box and box.text.strip():
            self._workshop.inbox.say(box.take())
        elif event.key == pygame.K_TAB or (event.key in ENTER and not box):
            self._keys.set_typing(not self._keys.typing, now_s)
        elif box:
            box.press(event.key, event.mod)
        elif self._keys.starts_a_word(event.scancode):
            self._keys.set_typing(True, now_s)
        else:
            self._keys.press(event.scancode, now_s)

    def _stop(self) -> None:
        # The manager is told, but the machine and the gloves do not wait for it.
        self._workshop.inbox.do_by_hand(InterruptSession())
        state = self.performance.state
        if state.activity == "practice" or state.routine or state.is_being_felt:
            self._machine.submit(InterruptSession())

    def _start_typing(self) -> None:
        self._panel = "settings" if self._panel == "settings" else "score"
        self._keys.set_typing(True, self._machine.now_s())

    def _toggle(self, panel: Panel) -> None:
        self._panel = "score" if self._panel == panel else panel
        self._picker.reset(self.performance.state.instrument)
        self._exercises.writing = False

    def _load(self, title: str) -> None:
        self._do_and_show(LoadSong(song_title=title))

    def _do_and_show(self, command: Command) -> None:
        self._panel = "score"
        self._workshop.inbox.do_by_hand(command)

    def _hand_over(self, name: str) -> None:
        self.next_learner, self._closed = name, True
