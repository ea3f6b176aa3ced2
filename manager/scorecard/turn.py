"""One turn of the teacher that is being scored."""

import re
from dataclasses import dataclass

from manager.functions.catalogue import FUNCTIONS
from manager.journal_lines import CallLine, Line, NoticeLine, SpeechLine
from manager.script.show import sentences_of
from music_machine.state import MachineState

_NUMBER_WORDS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
)
_NUMBERS = {word: str(number) for number, word in enumerate(_NUMBER_WORDS.split())}
_RUN = r"\d{1,3}(?:\s*(?:-|–|to|through)\s*\d{1,3})?"
_COUNT = re.compile(r"(?:, |,? and )\d+ (?:\w+ )?(?:notes?|slips?|mistakes?|times?|of|more)\b")
_BARS = re.compile(rf"\b(?:bar|measure)s? ({_RUN}(?:(?:, and |, | and ){_RUN})*)")


@dataclass(frozen=True)
class Turn:
    """What a teacher said and did in one turn, as the checks read it."""

    lines: list[Line]
    before: MachineState
    after: MachineState

    @property
    def speech(self) -> str:
        return " ".join(line.text for line in self.lines if isinstance(line, SpeechLine))

    @property
    def asks(self) -> bool:
        return "?" in self.speech

    @property
    def gave_up(self) -> bool:
        """The manager had to end it."""
        calls = [line for line in self.lines if isinstance(line, CallLine)]
        return any(isinstance(line, NoticeLine) for line in self.lines) and not (
            calls and calls[-1].name == "Wait"
        )

    @property
    def actions(self) -> list[str]:
        return _actions_in(self.lines)

    @property
    def actions_after_question(self) -> list[str]:
        questions = (
            n for n, line in enumerate(self.lines) if isinstance(line, SpeechLine) and "?" in line.text
        )
        return _actions_in(self.lines[next(questions, len(self.lines)) :])

    def bars_named(self) -> list[tuple[str, set[int]]]:
        """Each bar or run of bars, with its sentence."""
        named = []
        for sentence in sentences_of(self.speech):
            plain = re.sub(r"[a-z]+", lambda word: _NUMBERS.get(word[0], word[0]), sentence.casefold())
            for run in re.findall(_RUN, " ; ".join(_BARS.findall(_COUNT.sub("", plain)))):
                ends = [int(end) for end in re.findall(r"\d+", run)]
                named.append((sentence, set(range(min(ends), max(ends) + 1))))
        return named


def _actions_in(lines: list[Line]) -> list[str]:
    """Pointing is a way of speaking."""
    calls = (line for line in lines if isinstance(line, CallLine) and line.ok and line.name != "PointAt")
    return [
        call.name for call in calls if not (call.name in FUNCTIONS and FUNCTIONS[call.name].changes_nothing)
    ]
