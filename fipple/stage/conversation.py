"""The conversation, the box to type in, and who is teaching."""

from collections import deque
from dataclasses import dataclass

from pygame import FRect

from fipple.stage import theme
from fipple.stage.painter import Action, Painter, Target
from fipple.stage.text_box import TextBox
from manager.journal_lines import (
    ByHandLine,
    HeardLine,
    Line,
    NoticeLine,
    PracticeEndedLine,
    RoutineEndedLine,
    RoutineLine,
    SpeechLine,
    TeacherLine,
    ToldLine,
    UsageLine,
)
from manager.workshop.inbox import MAX_TURN_CHARACTERS

_MOST_ENTRIES = 200
_LONGEST_BUBBLE = 700
_PADDING = 11
_STYLES = {
    "teacher": (18, theme.TEXT, theme.RAISED),
    "learner": (18, theme.TEXT, theme.LEARNER),
    "report": (14, theme.QUIET, theme.PANEL),
    "notice": (14, theme.ACCENT, theme.PANEL),
}


@dataclass
class Entry:
    speaker: str
    text: str


class Conversation:
    """The stage's panel of what was said, with the box to type in."""

    def __init__(self, teacher: str | None) -> None:
        self.box = TextBox(MAX_TURN_CHARACTERS)
        self.entries: deque[Entry] = deque(maxlen=_MOST_ENTRIES)
        self._teacher = teacher
        self._tokens = ""
        self._still_speaking = False
        self._scroll = 0.0

    def take_in(self, line: Line) -> None:
        match line:
            case SpeechLine() if self._still_speaking and len(self.entries[-1].text) < _LONGEST_BUBBLE:
                self.entries[-1].text += " " + line.text
                self._still_speaking = not line.text.endswith("?")
            case SpeechLine():
                self.add("teacher", line.text)
                self._still_speaking = not line.text.endswith("?")
            case ToldLine():
                self._still_speaking = False
            case PracticeEndedLine() if self._teacher:
                # The report is for the teacher, who puts it in a learner's words.
                self._still_speaking = False
            case HeardLine():
                self.add("learner", line.text)
            case PracticeEndedLine():
                self.add("report", line.report[: 2 * _LONGEST_BUBBLE])
            case NoticeLine() | RoutineLine() | RoutineEndedLine():
                self.add("notice", line.text)
            case ByHandLine(ok=True, name="StartLesson"):
                self.add("notice", line.explanation or line.result)
            case ByHandLine(ok=True, name="InspectTake"):
                self.add("report", line.explanation or line.result)
            case TeacherLine():
                self._teacher = line.teacher
                self.add("notice", line.reason)
            case UsageLine():
                self._tokens = f"{'about ' if line.estimated else ''}{line.total_tokens:,} tokens"

    def add(self, speaker: str, text: str) -> None:
        self.entries.append(Entry(speaker, text))
        self._still_speaking, self._scroll = speaker == "teacher", 0.0

    def draw(self, painter: Painter, area: FRect, headroom: float, has_box: bool) -> None:
        painter.box(area, theme.PANEL, radius=14)
        painter.text(
            "Teacher" if self._teacher else "Your takes", (area.left + 16, area.top + 22), 18, bold=True
        )
        tokens = painter.text(self._tokens, (area.right - 16, area.top + 48), 13, theme.QUIET, "midright")
        label = painter.fitted(self._teacher or "No teacher is present", 13, tokens.left - area.left - 24)
        painter.text(label, (area.left + 16, area.top + 48), 13, theme.QUIET)
        height = area.height - 74 - headroom - (58 if has_box else 0)
        log = FRect(area.left + 12, area.top + 62 + headroom, area.width - 24, height)
        self._draw_entries(painter, log)
        painter.targets.append(Target("conversation", log, scroll=self._scroll_by))

    def draw_box(self, painter: Painter, area: FRect, typing: bool, focus: Action) -> None:
        place = FRect(area.left + 12, area.bottom - 58, area.width - 24, 46)
        placeholder = "Type here, or press Tab to play" if typing else "The keys play notes. Tab to type"
        self.box.draw(painter, place, placeholder, typing)
        painter.targets.append(Target("text box", place, click=focus))

    def _draw_entries(self, painter: Painter, area: FRect) -> None:
        bottom = area.bottom + self._scroll
        with painter.clipped(area):
            for entry in reversed(self.entries):
                if bottom < area.top:
                    return
                size, ink, fill = _STYLES[entry.speaker]
                words = painter.lettering(entry.text, size, ink, wrap=area.width - 2 * _PADDING - 14)
                margin = _PADDING if fill != theme.PANEL else 2
                bubble = FRect(
                    area.left,
                    0,
                    words.width / painter.scale + 2 * _PADDING,
                    words.height / painter.scale + 2 * margin,
                )
                bubble.bottom = bottom
                if entry.speaker == "learner":
                    bubble.right = area.right
                painter.box(bubble, fill, radius=13)
                painter.picture(words, (bubble.left + _PADDING, bubble.top + margin))
                bottom = bubble.top - 8
        self._scroll = max(0.0, self._scroll - max(0.0, bottom - area.top))

    def _scroll_by(self, notches: float) -> None:
        self._scroll = max(0.0, self._scroll + 60 * notches)
