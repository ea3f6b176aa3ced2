"""A workshop at the terminal, as its journal's lines are written."""

from fipple.terminal import say
from manager.journal_lines import (
    CallLine,
    ClosingNoteLine,
    HeardLine,
    Line,
    NoticeLine,
    PracticeEndedLine,
    RoutineEndedLine,
    RoutineLine,
    SpeechLine,
    TeacherLine,
    UsageLine,
)


class Transcript:
    """Prints the journal's lines that a person would want to follow."""

    def __init__(self, learner: str) -> None:
        self._learner = learner
        self._tokens = 0

    def show(self, line: Line) -> None:
        match line:
            case HeardLine():
                say(f"{self._learner}: {line.text}")
            case SpeechLine():
                say(f"Teacher: {line.text}")
            case CallLine() if line.name != "Wait":
                say(f"  [{line.name}{'' if line.ok else ' refused'}] {line.result}")
            case PracticeEndedLine():
                say(f"  [Take] {line.report}")
            case TeacherLine():
                say(line.reason, aside=True)
            case UsageLine():
                self._tokens = line.total_tokens
            case ClosingNoteLine():
                self._tokens += line.tokens

    def sum_up(self) -> None:
        if self._tokens:
            say(f"Tokens used: {self._tokens:,}")


def show_notices(line: Line) -> None:
    match line:
        case NoticeLine():
            say(line.text, aside=True)
        case RoutineLine() | RoutineEndedLine():
            say(f"  [{line.name}] {line.text}", aside=True)
