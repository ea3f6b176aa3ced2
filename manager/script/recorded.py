"""What happened in a workshop, as the lines of a script."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from manager.functions.catalogue import FUNCTIONS, checked, function_of
from manager.journal.reading import RecordedJournal, understanding
from manager.journal_lines import (
    ByHandLine,
    CommandLine,
    HeardLine,
    Line,
    NoteLine,
    PracticeEndedLine,
    PracticeStartedLine,
    ProgressLine,
    ReferenceEndedLine,
    ReferenceStartedLine,
    RestLine,
    SettingsLine,
    SpeechLine,
    TeacherLine,
    ThoughtLine,
)
from manager.script.show import with_placeholder
from manager.script.text import MAX_LINE_CHARACTERS, Entry, Script, one_line, write_call
from manager.simulated.slips import OF_PITCH, Slip, write_slips
from music_machine.state import KEYBOARDS

_LONGEST_JOINED = 300
_SLIP_OF_PATTERN = {"finger_change": "fumbled", "cut_short": "short"}
_IN_A_SCRIPT = (
    HeardLine,
    SpeechLine,
    ThoughtLine,
    CommandLine,
    SettingsLine,
    NoteLine,
    RestLine,
    ProgressLine,
    PracticeStartedLine,
    PracticeEndedLine,
    ReferenceStartedLine,
    ReferenceEndedLine,
)


def script_of(recording: RecordedJournal) -> Script:
    entries = entries_of(recording.lines(*_IN_A_SCRIPT), recording.learner, "recorded")
    later = [line.teacher for _, line in recording.lines(TeacherLine) if isinstance(line, TeacherLine)]
    names = "; ".join(dict.fromkeys(filter(None, [recording.header.teacher, *later])))
    made = f"Recorded in a workshop led by: {names or 'hand'}."
    headings = {"name": recording.learner, "song": recording.state.song.title, "made": made}
    state, calls = recording.state, list[tuple[str, dict[str, object]]]()
    seat = {"instrument": state.instrument, **({"acoustic": True} if state.acoustic else {})}
    if state.instrument == "piano":
        size = min(KEYBOARDS, key=lambda keys: abs(keys - (state.keyboard[1] - state.keyboard[0] + 1)))
        calls += [("SetInstrument", {**seat, "keys": size}), ("SelectHands", {"hands": state.hands})]
    elif state.acoustic:
        calls.append(("SetInstrument", {**seat}))
    if state.partner != "off":
        calls.append(("SetPartner", {"partner": state.partner}))
    entries[:0] = [Entry("call", write_call(name, arguments), 1, "recorded") for name, arguments in calls]
    return Script(tuple(entries), {key: Entry(key, text, 1) for key, text in headings.items()}, foreign=True)


def entries_of(lines: Iterable[tuple[int, Line]], learner: str, mark: str) -> list[Entry]:
    """Refused calls are left out, and a change made by hand becomes a call."""
    transcriber = _Transcriber(learner, mark)
    for number, line in lines:
        with understanding(number):
            transcriber.follow(number, line)
    return transcriber.entries


class _Transcriber:
    """Turns a journal's lines into a script's entries."""

    def __init__(self, learner: str, mark: str) -> None:
        self.entries: list[Entry] = []
        self._learner = learner
        self._mark = mark
        self._waits: list[Entry] = []
        """They become cues only if the teacher goes on to do something."""
        self._music_is_open = False
        self._notes: list[NoteLine | RestLine] = []
        self._start: Entry | None = None
        self._last_bar, self._timed = 0, True

    def follow(self, number: int, line: Line) -> None:
        match line:
            case HeardLine():
                self._waits = []
                self._add("interrupts" if self._music_is_open else "learner", line.text, number)
                self._music_is_open = False
            case SpeechLine():
                self._add("teacher", line.text, number)
            case ThoughtLine():
                self._add("thinks", line.text, number)
            case CommandLine(ok=True):
                self._call(number, line)
            case SettingsLine():
                self._last_bar, self._timed = line.bars[1], line.haptics["timing"] == "fixed"
            case ProgressLine():
                self._waits.append(Entry("wait", "report", number))
            case NoteLine() | RestLine():
                self._notes.append(line)
            case PracticeStartedLine() | ReferenceStartedLine():
                self._notes, self._music_is_open = [], True
            case PracticeEndedLine() | ReferenceEndedLine():
                if line.completed:
                    self._waits, self._music_is_open = [Entry("wait", "end", number)], False
                if isinstance(line, PracticeEndedLine):
                    self._note_how_it_went(number, line.review or {})

    def _call(self, number: int, line: CommandLine) -> None:
        name = line.name
        if name not in FUNCTIONS or function_of(call := checked(name, line.arguments)).changes_nothing:
            return
        if name == "InterruptSession":
            self._music_is_open = False
            if isinstance(line, ByHandLine):
                self._waits = [Entry("wait", "key", number)]
                return
        arguments = call.model_dump(mode="json", exclude_none=True)
        self._add("call", write_call(name, arguments), number)
        self._start = self.entries[-1] if name == "StartSession" else self._start

    def _add(self, keyword: str, text: str, number: int) -> None:
        if keyword != "call":
            text = with_placeholder(one_line(text), self._learner)[:MAX_LINE_CHARACTERS]
        self.entries += self._waits
        self._waits = []
        last = self.entries[-1] if self.entries else None
        if last and last.keyword == keyword == "teacher" and len(last.text + text) < _LONGEST_JOINED:
            self.entries[-1] = replace(last, text=f"{last.text} {text}")
        elif text:
            self.entries.append(Entry(keyword, text, number, self._mark))

    def _note_how_it_went(self, number: int, review: dict[str, Any]) -> None:
        start, self._start = self._start, None
        if start is None:
            return
        by_bar: dict[int, list[str]] = {}
        for note in self._notes:
            by_bar.setdefault(note.bar, []).append(_slip_of(note))
        bars_of: dict[str, set[int]] = {}
        for bar, slips in by_bar.items():
            if made := [slip for slip in slips if slip]:
                kind = max(sorted(made), key=made.count)
                throughout = len(made) == len(slips) > 1
                kind = {"wrong": "lost", "missed": "silent"}.get(kind, kind) if throughout else kind
                bars_of.setdefault(kind, set()).add(bar)
        # A take that was stopped would have gone on as it was going.
        reached = max(by_bar, default=self._last_bar)
        for bars in bars_of.values():
            bars.update(range(reached + 1, self._last_bar + 1) if reached in bars else ())
        for pattern in review.get("patterns", ()):
            if kind := _SLIP_OF_PATTERN.get(pattern["kind"], ""):
                unexplained = {*pattern["bars"]}.difference(*bars_of.values())
                bars_of.setdefault(kind, set()).update(unexplained)
        made_here = [
            Slip(kind, frozenset(bars))
            for kind, bars in bars_of.items()
            if bars and (self._timed or kind in OF_PITCH)
        ]
        silent = all(note.played is None for note in self._notes if isinstance(note, NoteLine))
        plays = write_slips((Slip("silent"),) if silent else tuple(made_here))
        self.entries.insert(self.entries.index(start) + 1, Entry("plays", plays, number))


def _slip_of(note: NoteLine | RestLine) -> str:
    if isinstance(note, RestLine):
        return "rests"
    if note.pitch == "octave_wrong":
        if note.played is None or note.written is None:
            raise ValueError("an octave from no note")
        return "high" if note.played > note.written else "low"
    off_the_beat = note.timing if note.timing in ("early", "late") else ""
    return {"unrelated": "wrong", "missed": "missed", "extra": "fumbled"}.get(note.pitch, off_the_beat)
