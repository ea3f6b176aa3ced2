"""A film's picture: the stage, off screen, with captions and a progress bar in place of its controls."""

import math
import os
from collections.abc import Iterator
from contextlib import contextmanager

import pygame
from pygame import FRect, Surface

from fipple.film.cut import Cut
from fipple.film.speech import Caption, Speech
from fipple.stage import theme
from fipple.stage.avatar import Avatar
from fipple.stage.chart import Chart
from fipple.stage.controls import mode_label
from fipple.stage.conversation import Conversation
from fipple.stage.keyboard_chart import draw_keyboard
from fipple.stage.layout import draw_title, lay_out
from fipple.stage.painter import Painter, Target
from fipple.stage.performance import Performance
from fipple.stage.pointer import draw_pointer
from fipple.stage.robot_view import ROBOT_HEIGHT, pleased_until_s
from fipple.stage.score_view import ScoreView
from fipple.stage.wind_chart import draw_wind
from manager.journal_lines import HeardLine, Line
from manager.replay.reel import Reel
from manager.replay.transport import as_clock
from music_machine.events import PracticeEnded
from music_machine.processes.waiting import wait_until
from music_machine.robot.face import Mood
from songs.flute import FINGERS

_BLUE_FIRST = (0xFF0000, 0xFF00, 0xFF, 0)
_NO_MOUSE = (-1, -1)
_CAPTION_SIZES = (27, 23, 19, 15)
_FINGERING_PATIENCE_S = 120


@contextmanager
def off_screen() -> Iterator[None]:
    """pygame converts pictures only once it has a display, even one that shows nothing."""
    before = os.environ.get("SDL_VIDEODRIVER")
    os.environ["SDL_VIDEODRIVER"] = "dummy"
    try:
        pygame.display.init()
        pygame.font.init()
        pygame.display.set_mode((1, 1))
        yield
    finally:
        pygame.display.quit()
        del os.environ["SDL_VIDEODRIVER"]
        if before is not None:
            os.environ["SDL_VIDEODRIVER"] = before


class Picture:
    """Draws a reel's moments, in order. Use it inside `off_screen`."""

    def __init__(self, reel: Reel, cut: Cut, size: tuple[int, int], speech: Speech) -> None:
        self._reel, self._cut, self._speech = reel, cut, speech
        self._surface = Surface(size, 0, 32, _BLUE_FIRST)
        self._performance = Performance(reel.state)
        self._conversation = Conversation(reel.teacher)
        self._score, self._chart, self._avatar = ScoreView(None), Chart(), Avatar()
        self._frames_shown = 0
        self._pleased_until_s = -math.inf

    def at(self, now_s: float) -> Surface:
        """It lasts until the next call. A pixel is blue, green, red and a byte that is not used."""
        self._catch_up(now_s)
        painter, performance = Painter(self._surface, _NO_MOUSE), self._performance
        caption = self._speech.caption_at(now_s)
        header, centre, chart, controls, side = lay_out(painter.area)
        painter.surface.fill(theme.BACKDROP)
        self._draw_header(painter, header)
        self._score.draw(painter, centre, performance, now_s)
        self._draw_instrument(painter, chart, now_s)
        painter.box(controls, theme.PANEL, radius=14)
        if caption:
            self._draw_caption(painter, FRect(controls.topleft, (controls.width, 78)), caption)
        self._draw_progress(painter, FRect(controls.left, controls.bottom - 26, controls.width, 20), now_s)
        if part := performance.pointed.part or ("chart" if performance.pointed.pitches else None):
            draw_pointer(painter, part)
        self._conversation.draw(painter, side, ROBOT_HEIGHT if self._reel.teacher else 0, has_box=False)
        if self._reel.teacher:
            face = FRect(side.left + 12, side.top + 66, side.width - 24, ROBOT_HEIGHT - 18)
            mouth = self._speech.lips.opening(now_s)
            self._avatar.draw(painter, face, self._mood(caption, now_s), mouth, 0.0, now_s)
        return self._surface

    def _catch_up(self, now_s: float) -> None:
        performance, due = self._performance, self._reel.frames_by(now_s)
        for frame in self._reel.frames[self._frames_shown : due]:
            if isinstance(frame.item, Line):
                self._conversation.take_in(frame.item)
            else:
                performance.take_in(frame.item)
            if isinstance(frame.item, HeardLine):
                performance.stop_pointing()
            elif isinstance(frame.item, PracticeEnded):
                self._pleased_until_s = pleased_until_s(frame.item)
        self._frames_shown = due
        if not performance.state.wind:
            song = performance.state.song
            wait_until(lambda: performance.fingering.of(song).song is song, _FINGERING_PATIENCE_S)

    def _draw_header(self, painter: Painter, area: FRect) -> None:
        state = self._performance.state
        draw_title(painter, area, state, self._reel.learner)
        if state.can_wear_gloves:
            label = painter.fitted(f"Gloves: {mode_label(state.mode)}", 17, 400)
            painter.text(label, (area.right - 4, area.centery + 3), 17, theme.ACCENT, "midright")

    def _draw_instrument(self, painter: Painter, area: FRect, now_s: float) -> None:
        performance, state = self._performance, self._performance.state
        if not state.wind:
            draw_keyboard(painter, area, performance, now_s)
        elif state.acoustic:
            draw_wind(painter, area, state.wind, performance, None, now_s)
        else:
            self._chart.draw(painter, area, performance, tuple(False for _ in FINGERS), now_s)
        painter.targets.append(Target("chart", area))

    def _draw_caption(self, painter: Painter, area: FRect, caption: Caption) -> None:
        learners = caption.speaker == "learner"
        text = f"{painter.fitted(self._reel.learner, 15, 120)}: {caption.text}" if learners else caption.text
        for size in _CAPTION_SIZES:
            words = painter.lettering(text, size, theme.TEXT, wrap=area.width - 64)
            if words.height / painter.scale <= area.height - 10:
                break
        place = FRect(0, 0, words.width / painter.scale, words.height / painter.scale)
        place.center = area.centerx, area.centery + 3
        if learners:
            painter.box(place.inflate(28, 8), theme.LEARNER, radius=13)
        painter.picture(words, place.topleft)

    def _draw_progress(self, painter: Painter, area: FRect, now_s: float) -> None:
        cut = self._cut
        clock = f"{as_clock(now_s - cut.from_s)} / {as_clock(cut.length_s)}"
        painter.text(clock, (area.right - 18, area.centery), 14, theme.QUIET, "midright")
        track = FRect(area.left + 18, area.centery - 3, area.width - 144, 6)
        painter.box(track, theme.RAISED, 3)
        for take_s in self._reel.takes_s:
            if cut.from_s <= take_s < cut.to_s:
                x = track.left + track.width * (take_s - cut.from_s) / cut.length_s
                painter.box(FRect(x - 1, track.top - 4, 2, 14), theme.GO)
        share = min(1.0, (now_s - cut.from_s) / cut.length_s)
        painter.box(FRect(track.topleft, (track.width * share, track.height)), theme.ACCENT, 3)

    def _mood(self, caption: Caption | None, now_s: float) -> Mood:
        if caption and caption.speaker == "learner":
            return "listening"
        if self._performance.state.activity != "idle":
            return "watching"
        if now_s < self._pleased_until_s:
            return "pleased"
        return "speaking" if caption else "idle"
