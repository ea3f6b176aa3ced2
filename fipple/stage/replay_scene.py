"""The stage in a replay: a reel, with pause, seek and speed."""

from functools import partial

import pygame
from pygame import FRect

from fipple.stage import theme
from fipple.stage.controls import Strip, mode_label
from fipple.stage.conversation import Conversation
from fipple.stage.performance import Performance
from fipple.stage.scene import Backstage, Scene
from fipple.stage.score_view import ScoreView
from manager.journal_lines import Line, SpeechLine
from manager.replay.reel import Reel
from manager.replay.transport import Transport, as_clock
from music_machine.instruments.tones import timbre_of
from music_machine.live.playback import Playback
from music_machine.live.wire import StopGloves
from songs.flute import FINGERS, Fingering

_SKIP_S = 5.0
_JUST_BEGUN_S = 1.5
_LONGEST_WAIT_FOR_VOICE_S = 10.0
_KEYS = "Space pauses  ·  ← → 5 s  ·  Page Up, Down: takes  ·  ↑ ↓ speed"


class ReplayScene(Scene):
    """The stage as it plays a recorded workshop back."""

    def __init__(self, reel: Reel, with_gloves: bool, backstage: Backstage) -> None:
        super().__init__(backstage)
        self.transport = Transport(reel.length_s)
        self.conversation = Conversation(reel.teacher)
        self._reel = reel
        self._learner = reel.learner
        self._with_gloves = with_gloves
        self._score = ScoreView(None)
        self._frames_shown = 0
        self._sounded: tuple[object, ...] = ()
        self._starts_by_s: float | None = self._machine.now_s() + _LONGEST_WAIT_FOR_VOICE_S

    @property
    def _takes_words(self) -> bool:
        return False

    def _catch_up(self) -> float:
        transport, now_s = self.transport, self._machine.now_s()
        if self._starts_by_s is not None and (
            self._starts_by_s < now_s or not self._voice or self._voice.ready
        ):
            self._play(True)
        position_s = transport.position_s(now_s)
        if transport.playing and position_s == transport.length_s:
            self._play(False)
        moved = self._keep_sound_in_step()
        frames = self._reel.frames_by(position_s)
        if frames < self._frames_shown:
            self.performance, self.conversation = (
                Performance(self._reel.state),
                Conversation(self._reel.teacher),
            )
            self._frames_shown = 0
        speaks = transport.playing and transport.speed == 1 and not (moved or self._drag)
        for frame in self._reel.frames[self._frames_shown : frames]:
            if not isinstance(frame.item, Line):
                self.performance.take_in(frame.item)
                continue
            self._show(frame.item)
            if isinstance(frame.item, SpeechLine) and speaks:
                if self._voice:
                    self._voice.speaker.speed = self.performance.state.voice_speed
                self._workshop.inbox.post(partial(self._workshop.speech.say, frame.item.text))
        self._frames_shown = frames
        return position_s

    def _keep_sound_in_step(self) -> bool:
        """Returns whether the replay has been moved."""
        transport = self.transport
        sounds = transport.playing and not self._drag
        timbre = timbre_of(self.performance.state.instrument)
        wanted = (transport.from_s, transport.since_s, transport.speed, timbre) if sounds else ()
        if wanted == self._sounded:
            return False
        self._sounded = wanted
        # Fingers are never driven faster than the learner once moved them.
        with_gloves = self._with_gloves and transport.speed <= 1
        position_s = transport.position_s(now_s := self._machine.now_s())
        begins_s = max(now_s, transport.since_s)
        self._machine.send(
            self._reel.playback(position_s, transport.speed, begins_s, with_gloves, timbre)
            if sounds
            else Playback()
        )
        self._workshop.inbox.post(self._workshop.speech.cut_off)
        return position_s > 0

    def _holes_covered(self) -> Fingering:
        return tuple(False for _ in FINGERS)

    def _draw_header(self, area: FRect) -> None:
        super()._draw_header(area)
        state = self.performance.state
        label = self.painter.fitted(f"Replay  ·  {mode_label(state.mode)}", 15, 218)
        self.painter.text(label, (area.right - 4, area.centery + 3), 15, theme.ACCENT, "midright")

    def _draw_centre(self, area: FRect, shown_s: float) -> None:
        self._score.draw(self.painter, area, self.performance, shown_s)

    def _draw_controls(self, area: FRect) -> None:
        painter, transport = self.painter, self.transport
        position_s = transport.position_s(self._machine.now_s())
        painter.box(area, theme.PANEL, radius=14)
        track = FRect(area.left + 24, area.top + 10, area.width - 48, 30)
        for take_s in self._reel.takes_s:
            x = track.left + track.width * take_s / transport.length_s
            painter.box(FRect(x - 1, track.top + 4, 2, track.height - 8), theme.GO)
        painter.slider(
            track, "position", position_s / transport.length_s, lambda s: self._seek(s * transport.length_s)
        )
        strip = Strip(area.left + 12, area.top + 52, 40)
        toggle = partial(self._play, not transport.playing)
        painter.button(
            strip.take(100, 14), "Pause" if transport.playing else "Play", toggle, theme.GO, "play", 18
        )
        painter.text(f"{as_clock(position_s)} / {as_clock(transport.length_s)}", strip.take(124).midleft, 16)
        painter.text("Speed", strip.take(50, 4).midleft, 15, theme.QUIET)
        slower, faster = (partial(self._change_speed, step) for step in (-1, 1))
        painter.stepper(strip.take(128), "speed", f"{transport.speed:g}×", slower, faster)
        painter.text(_KEYS, (area.right - 16, area.top + 72), 13, theme.QUIET, "midright")

    def _draw_over_conversation(self, area: FRect) -> None:
        """Nobody can talk to a recording."""

    def _handle_keys(self, event: pygame.Event, now_s: float) -> None:
        if event.type == pygame.KEYUP and event.key == pygame.K_SPACE:
            self._play(not self.transport.playing)
        if event.type != pygame.KEYDOWN:
            return
        position_s, takes_s = self.transport.position_s(now_s), self._reel.takes_s
        match event.key:
            case pygame.K_ESCAPE:
                self._machine.send(StopGloves())
                self._play(False)
            case pygame.K_LEFT | pygame.K_RIGHT:
                self._seek(position_s + (_SKIP_S if event.key == pygame.K_RIGHT else -_SKIP_S))
            case pygame.K_UP | pygame.K_DOWN:
                self._change_speed(1 if event.key == pygame.K_UP else -1)
            case pygame.K_PAGEUP:
                self._seek(max((at_s for at_s in takes_s if at_s < position_s - _JUST_BEGUN_S), default=0.0))
            case pygame.K_PAGEDOWN:
                self._seek(min((at_s for at_s in takes_s if at_s > position_s), default=position_s))
            case pygame.K_HOME:
                self._seek(0.0)

    def _play(self, playing: bool) -> None:
        self._starts_by_s = None
        self.transport.play(playing, self._machine.now_s())

    def _seek(self, position_s: float) -> None:
        self.transport.seek(position_s, self._machine.now_s())

    def _change_speed(self, steps: int) -> None:
        self.transport.change_speed(steps, self._machine.now_s())
