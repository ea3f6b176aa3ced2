"""The robot on the stage: its face, what it is doing, its captions, and whom it listens to."""

import math

from pygame import FRect

from fipple.stage import theme
from fipple.stage.avatar import Avatar
from fipple.stage.painter import Painter
from manager.voice.hearing.turns import ADDRESSINGS, Addressing
from manager.voice.live import LiveVoice
from manager.workshop.workshop import Workshop
from music_machine.events import Event, PracticeEnded, StateChanged
from music_machine.robot.face import Mood

ROBOT_HEIGHT = 196
_PLEASED_S = 4.0
_PLEASING_RATING = 3.5
_CAPTION_LINGERS_S = 0.6
_LOUD_SPEECH = 0.08
_BUTTON_LABELS: dict[Addressing, str] = {
    "any": "Mic: any speech",
    "name": "Mic: by name",
    "push": "Mic: push to talk",
    "off": "Mic: off",
}


def pleased_until_s(take: PracticeEnded) -> float:
    pleased = take.review.completed and take.review.heard_enough and take.review.rating >= _PLEASING_RATING
    return take.at_s + _PLEASED_S if pleased else take.at_s


class RobotView:
    """Draws the robot teacher, with its captions and what it is doing."""

    def __init__(self, voice: LiveVoice, workshop: Workshop) -> None:
        self.mood: Mood = "idle"
        self._voice = voice
        self._workshop = workshop
        self._avatar = Avatar()
        self._music_plays = False
        self._pleased_until_s = self._caption_until_s = -math.inf
        self._caption = ("", "")

    def take_in(self, event: Event) -> None:
        if isinstance(event, StateChanged):
            self._music_plays = event.state.activity != "idle"
        elif isinstance(event, PracticeEnded) and event.review.completed:
            self._pleased_until_s = pleased_until_s(event)

    def draw(self, painter: Painter, area: FRect, now_s: float, invites: bool) -> None:
        """The caption hangs below `area`."""
        voice = self._voice
        if caption := voice.speaker.caption(now_s):
            self._caption, self._caption_until_s = caption, now_s + _CAPTION_LINGERS_S
        self.mood = self._mood(now_s)
        level = min(1.0, voice.level.loudness / _LOUD_SPEECH)
        face = FRect(area.left, area.top, area.width, area.height - 26)
        self._avatar.draw(painter, face, self.mood, voice.speaker.lips.opening(now_s), level, now_s)
        status = painter.fitted(self._status(invites), 14, area.width)
        colour = theme.GO if self.mood == "listening" else theme.QUIET
        painter.text(status, (area.centerx, area.bottom - 12), 14, colour, "center")
        if now_s < self._caption_until_s:
            self._draw_caption(painter, area, self._caption[1] if caption else self._caption[0])

    def draw_microphone(self, painter: Painter, area: FRect) -> None:
        voice = self._voice
        addressing = voice.situation.addressing
        following = ADDRESSINGS[(ADDRESSINGS.index(addressing) + 1) % len(ADDRESSINGS)]
        missing = voice.hears is False and addressing != "off"
        label = "No microphone" if missing else _BUTTON_LABELS[addressing]
        click = None if voice.hears is False else lambda: voice.set_addressing(following)
        painter.button(area, label, click, name="microphone", size=13)
        if voice.hears and addressing != "off":
            share = min(1.0, math.sqrt(voice.level.loudness / _LOUD_SPEECH))
            painter.box(FRect(area.left + 8, area.bottom - 4, (area.width - 16) * share, 2), theme.GO)

    def _mood(self, now_s: float) -> Mood:
        if self._workshop.listening:
            return "listening"
        if now_s < self._pleased_until_s:
            return "pleased"
        if now_s < self._caption_until_s or self._voice.speaker.being_read:
            return "speaking"
        return "watching" if self._music_plays else "thinking" if self._workshop.teacher_busy else "idle"

    def _status(self, invites: bool) -> str:
        voice = self._voice
        for loading in voice.loading.values():
            return f"{loading.share:.0%}  {loading.text}" if loading.share else f"{loading.text}…"
        if not invites:
            return ""
        if self.mood in ("listening", "thinking"):
            return f"{self.mood.capitalize()}…"
        if not voice.hears or voice.situation.addressing == "off":
            return "Getting ready to listen…" if voice.hears is None else "Type to me below"
        return {
            "name": f"Say “{voice.situation.name}” to talk to me",
            "push": "Hold F1 or the pedal to talk",
        }.get(voice.situation.addressing, "Just talk to me")

    def _draw_caption(self, painter: Painter, area: FRect, spoken: str) -> None:
        width = area.width - 24
        whole = painter.lettering(self._caption[0], 19, theme.FAINT_INK, wrap=width)
        bubble = FRect(area.left, area.bottom + 2, area.width, whole.height / painter.scale + 18)
        painter.box(bubble.inflate(0, 12).move(0, 4), theme.PANEL)
        painter.box(bubble, theme.PAPER, radius=13)
        corner = (bubble.left + 12, bubble.top + 9)
        painter.picture(whole, corner)
        painter.picture(painter.lettering(spoken, 19, theme.INK, wrap=width), corner)
