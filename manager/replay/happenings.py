"""The machine's events as a journal has them. Nothing is judged again, so this outlasts a change of rules."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Annotated

from pydantic import BaseModel, Field, TypeAdapter

from manager.journal import inputs
from manager.journal.reading import RecordedJournal, understanding
from manager.journal.writing import Line
from music_machine import events
from music_machine.events import Event
from music_machine.haptics.gloves import Guide
from music_machine.haptics.settings import Haptics
from music_machine.instruments.messages import NoteOff, NoteOn
from music_machine.judging.coverage import Coverage
from music_machine.judging.passage import Hands
from music_machine.judging.review import Finding, HeldRest, Pattern, Review, Verdict
from music_machine.state import FULL_KEYBOARD, Instrument, MachineState, Partner
from songs.flute import FINGERS
from songs.score import Score, Segment

Pitch = Annotated[int, Field(ge=0, le=127)]
_VERDICT, _REST, _GUIDE = TypeAdapter(Verdict), TypeAdapter(HeldRest), TypeAdapter(Guide)
_COVERAGE, _PATTERN = TypeAdapter(Coverage), TypeAdapter(Pattern)


class _Seat(BaseModel):
    instrument: Instrument = "flute"
    hands: Hands = "both"
    keyboard: tuple[Pitch, Pitch] = FULL_KEYBOARD
    acoustic: bool = False
    partner: Partner = "off"


_TEXTS = {
    **dict.fromkeys(
        ("heard", "speech", "thought", "notice", "voiced", "routine", "routine_ended"), ("text",)
    ),
    **dict.fromkeys(("call", "by_hand"), ("name", "result")),
    "practice_ended": ("report",),
    "teacher": ("teacher", "reason"),
}
_WEAKEST = 0.1
_MOST_STRETCHED = 100
_FURTHEST_FROM_ITS_LINE_S = 3600


@dataclass
class RecordedTake:
    number: int
    state: MachineState
    origin_s: float
    playing: list[NoteOn | NoteOff] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    ending: Line | None = None
    """None where the journal breaks off first."""


def happenings(recording: RecordedJournal) -> Iterator[tuple[Line, Event | None]]:
    reader = _Reader(recording.state)
    for number, line in recording.lines:
        with understanding(number):
            event = reader.event_of(line)
        yield line, event


def takes_in(recording: RecordedJournal) -> list[RecordedTake]:
    takes: list[RecordedTake] = []
    state, current = recording.state, None
    for line, event in happenings(recording):
        match event:
            case events.StateChanged():
                state = event.state
            case events.PracticeStarted():
                takes.append(current := RecordedTake(len(takes) + 1, state, event.origin_s))
            case NoteOn() | NoteOff() if current and state.activity == "practice":
                current.playing.append(event)
            case events.Judged() if current:
                current.findings.append(event.finding)
            case events.PracticeEnded() if current:
                current.findings = [*event.review.findings]
                current.ending, current = line, None
    return takes


class _Reader:
    def __init__(self, state: MachineState) -> None:
        self._state = state
        self._offered: Score | None = None
        self._findings: list[Finding] = []

    def event_of(self, line: Line) -> Event | None:
        at_s, state = line["t"], self._state
        _require(all(isinstance(line[name], str) for name in _TEXTS.get(line["event"], ())))
        match line["event"]:
            case "machine_input" if line["input"]["kind"] == "OpenSong":
                self._offered = inputs.from_json(line["input"]).song
            case "settings":
                self._state = self._state_of(line)
                return events.StateChanged(at_s, self._state)
            case "practice_started":
                self._findings = []
                timed = state.haptics.timing == "fixed"
                return events.PracticeStarted(at_s, _moment(line, "origin_s"), state.passage(), timed)
            case "reference_started":
                return events.ReferenceStarted(at_s, _moment(line, "origin_s"), state.passage())
            case "note" | "rest":
                spelled = {"fifths": state.song.fifths_at(line["quarters"]), **line}
                finding = (_VERDICT if line["event"] == "note" else _REST).validate_python(spelled)
                self._findings.append(finding)
                return events.Judged(at_s, finding)
            case "partner":
                _require(line["pitch"] in range(128) and 0 < line["length_s"] < _FURTHEST_FROM_ITS_LINE_S)
                due_s, pitch = _moment(line, "due_s"), int(line["pitch"])
                return events.PartnerStruck(at_s, due_s, pitch, line["length_s"], float(line["loudness"]))
            case "playhead":
                return events.PlayheadMoved(at_s, max(0, int(line["position"])))
            case "guide":
                guide = _GUIDE.validate_python({**line, "at_s": at_s})
                _require(guide.finger in FINGERS and 0 <= guide.strength <= 1)
                return guide
            case "input":
                _require(line["pitch"] in range(128) and 0 <= line["loudness"] <= 1)
                at_s, pitch = _moment(line, "at_s"), int(line["pitch"])
                return NoteOn(at_s, pitch, line["loudness"]) if line["loudness"] else NoteOff(at_s, pitch)
            case "practice_ended":
                _require(1 <= line["rating"] <= 5)
                return events.PracticeEnded(at_s, self._review_of(line))
            case "call" | "by_hand":
                _require(isinstance(line["arguments"], dict) and isinstance(line["ok"], bool))
            case "voiced":
                _moment(line, "start_s")
        return None

    def _review_of(self, line: Line) -> Review:
        """A journal of the first release has no `review`, and its verdicts are those that were given live."""
        timed = self._state.haptics.timing == "fixed"
        review = Review(self._state.segment, (*self._findings,), (), timed, line["completed"])
        if (stored := line.get("review")) is None:
            return review
        findings = [
            *map(_VERDICT.validate_python, stored["notes"]),
            *map(_REST.validate_python, stored["rests"]),
        ]
        return replace(
            review,
            findings=tuple(sorted(findings, key=lambda finding: (finding.bar, finding.quarters))),
            coverage=_COVERAGE.validate_python(stored["coverage"]),
            patterns=tuple(map(_PATTERN.validate_python, stored["patterns"])),
        )

    def _state_of(self, line: Line) -> MachineState:
        segment, offered = Segment(*line["bars"]), self._offered
        song = self._state.song
        if offered and (offered.title, offered.whole) == (line["song"], segment):
            song = offered
        _require(all(bar in song.whole for bar in line["bars"]))
        # What the journal holds is the strength that was used.
        haptics = Haptics(**line["haptics"] | {"strength": max(_WEAKEST, line["haptics"]["strength"])})
        _require(bool(song.notes_in(segment)) and line["activity"] in ("idle", "practice", "reference"))
        _require(1 / _MOST_STRETCHED <= line["tempo_multiplier"] <= _MOST_STRETCHED)
        return replace(
            self._state,
            song=song,
            **dict(_Seat.model_validate(line)),
            segment=segment,
            strength_allowed=1.0,
            mode=str(line["mode"]),
            presets={**self._state.presets, str(line["mode"]): haptics},
            levels={
                name: replace(level, muted=line["levels"][name]["muted"])
                for name, level in self._state.levels.items()
            },
            **{name: line[name] for name in ("tempo_multiplier", "overlay", "score_hidden", "activity")},
        )


def _moment(line: Line, name: str) -> float:
    _require(abs(line[name] - line["t"]) < _FURTHEST_FROM_ITS_LINE_S)
    return float(line[name])


def _require(holds: bool) -> None:
    if not holds:
        raise ValueError("out of range")
