"""When each thing was said on a reel, and for how long."""

from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Literal

from manager.journal_lines import (
    HeardLine,
    KeptAudioLine,
    Line,
    SpeechLine,
    VoiceBeganLine,
    VoiceDismissedLine,
    VoicedLine,
)

_SPOKEN_CHARACTERS_PER_S = 14.0
_READ_CHARACTERS_PER_S = 25.0
_BREATH_S = 0.4
_KEPT_WITHIN_S = 2.0
_LONGEST_TURN_S = 30.0

Speaker = Literal["teacher", "learner"]


@dataclass(frozen=True)
class Utterance:
    speaker: Speaker
    text: str
    start_s: float
    end_s: float
    speed: float = 1.0
    """Of the teacher's voice."""
    kept_audio: str = ""
    """The file with the learner's own voice, whose last word is at `end_s`."""


class Talk:
    """Places a journal's talk. `added_s` is always how far the reel has run ahead of the journal."""

    def __init__(self) -> None:
        self.ends_s = _BREATH_S
        """Of the talk that took no time, and had to be given some."""
        self._utterances: list[Utterance] = []
        self._voiced: list[tuple[str, float]] = []
        self._voice_began_s: float | None = None
        self._spoken_turns: dict[int, float] = {}
        self._kept: list[KeptAudioLine] = []

    def utterances(self) -> list[Utterance]:
        """A turn and its file are written down by two threads, so either may come first."""
        said, turns = [*self._utterances], dict(self._spoken_turns)
        for kept in self._kept:
            gaps_s = {index: abs(written_s - kept.t) for index, written_s in turns.items()}
            nearest = min(gaps_s, key=gaps_s.__getitem__, default=None)
            if nearest is not None and gaps_s[nearest] <= _KEPT_WITHIN_S:
                said[nearest] = replace(said[nearest], kept_audio=kept.file)
                del turns[nearest]
        return sorted(said, key=attrgetter("start_s"))

    def turn_began_s(self, turn: HeardLine) -> float:
        """On the journal's clock."""
        if turn.last_word_s is None:
            return turn.t
        if self._voice_began_s is not None and 0 < turn.last_word_s - self._voice_began_s < _LONGEST_TURN_S:
            return self._voice_began_s
        return max(0.0, turn.last_word_s - len(turn.text) / _SPOKEN_CHARACTERS_PER_S)

    def place(self, line: Line, added_s: float, idle: bool, speed: float) -> float:
        """Returns when the line is shown."""
        match line:
            case VoicedLine():
                self._voiced.append((line.text, line.start_s + added_s))
            case SpeechLine():
                return self._place_speech(line.text, line.t + added_s, speed)
            case VoiceBeganLine() if self._voice_began_s is None:
                self._voice_began_s = line.t
            case VoiceDismissedLine():
                self._voice_began_s = None
            case HeardLine():
                self._place_turn(line, added_s, idle)
            case KeptAudioLine():
                self._kept.append(line)
        return line.t + added_s

    def _place_speech(self, text: str, written_s: float, speed: float) -> float:
        """Speech that was voiced is written down once it is over."""
        for index, (voiced, start_s) in enumerate(self._voiced):
            if text.startswith(voiced) or voiced.startswith(text):
                del self._voiced[: index + 1]
                self._utterances.append(Utterance("teacher", text, start_s, max(start_s, written_s), speed))
                return start_s
        start_s = max(written_s, self.ends_s)
        end_s = start_s + len(text) / _SPOKEN_CHARACTERS_PER_S / speed
        self._utterances.append(Utterance("teacher", text, start_s, end_s, speed))
        self.ends_s = end_s + _BREATH_S
        return start_s

    def _place_turn(self, turn: HeardLine, added_s: float, idle: bool) -> None:
        start_s = self.turn_began_s(turn) + added_s
        if turn.last_word_s is None:
            end_s = start_s + _BREATH_S + len(turn.text) / _READ_CHARACTERS_PER_S
            if idle:
                self.ends_s = end_s + _BREATH_S
        else:
            end_s = turn.last_word_s + added_s
            self._spoken_turns[len(self._utterances)] = turn.t
            self._voice_began_s = None
        self._utterances.append(Utterance("learner", turn.text, start_s, end_s))
