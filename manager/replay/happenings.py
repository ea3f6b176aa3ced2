"""The machine's events as a journal has them. Nothing is judged again, so this outlasts a change of rules."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from pydantic import TypeAdapter

from manager.journal import inputs
from manager.journal.reading import RecordedJournal, understanding
from manager.journal_lines import (
    CommandLine,
    GuideLine,
    HeardLine,
    InputLine,
    KeptAudioLine,
    Line,
    MachineInputLine,
    NoteLine,
    NoticeLine,
    OrchestraLine,
    PartnerLine,
    PlayheadLine,
    PointedLine,
    PracticeEndedLine,
    PracticeStartedLine,
    ReferenceStartedLine,
    RestLine,
    RoutineEndedLine,
    RoutineLine,
    SettingsLine,
    SpeechLine,
    TeacherLine,
    ThoughtLine,
    ToldLine,
    VoiceBeganLine,
    VoiceDismissedLine,
    VoicedLine,
)
from music_machine import events
from music_machine.commands import FASTEST_VOICE, SLOWEST_VOICE
from music_machine.events import Event
from music_machine.haptics.gloves import Guide
from music_machine.haptics.settings import Haptics
from music_machine.instruments.messages import NoteOff, NoteOn, Sustain
from music_machine.judging.coverage import Coverage
from music_machine.judging.passage import Written
from music_machine.judging.review import Finding, HeldRest, Pattern, Review, Verdict, finding_from_stored
from music_machine.state import MachineState
from songs.flute import FINGERS
from songs.score import DRUMS, Score, Segment

_OF_THE_MUSIC = (
    MachineInputLine,
    SettingsLine,
    PracticeStartedLine,
    PracticeEndedLine,
    ReferenceStartedLine,
    InputLine,
    NoteLine,
    RestLine,
    GuideLine,
    PlayheadLine,
    PointedLine,
    PartnerLine,
    OrchestraLine,
)
_OF_THE_TALK = (
    VoiceBeganLine,
    VoiceDismissedLine,
    HeardLine,
    KeptAudioLine,
    SpeechLine,
    VoicedLine,
    ThoughtLine,
    ToldLine,
    CommandLine,
    TeacherLine,
    NoticeLine,
    RoutineLine,
    RoutineEndedLine,
)
_VERDICT, _REST = TypeAdapter(Verdict), TypeAdapter(HeldRest)
_COVERAGE, _PATTERN = TypeAdapter(Coverage), TypeAdapter(Pattern)
_PITCHES = range(128)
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
    ending: PracticeEndedLine | None = None
    """None where the journal breaks off first."""


def happenings(recording: RecordedJournal) -> Iterator[tuple[Line, Event | Sustain | None]]:
    reader = _Reader(recording.state)
    for number, line in recording.lines(*_OF_THE_MUSIC, *_OF_THE_TALK):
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
            case events.PracticeEnded() if current and isinstance(line, PracticeEndedLine):
                current.findings = [*event.review.findings]
                current.ending, current = line, None
    return takes


class _Reader:
    """Turns lines back into events, and refuses values that no machine gives."""

    def __init__(self, state: MachineState) -> None:
        self._state = state
        self._offered: Score | None = None
        self._backing = state.backing
        self._findings: list[Finding] = []

    def event_of(self, line: Line) -> Event | Sustain | None:
        at_s, state = line.t, self._state
        match line:
            case MachineInputLine() if line.input["kind"] == "OpenSong":
                self._offered = inputs.from_json(line.input).song
            case MachineInputLine() if line.input["kind"] == "SeatPartner":
                self._backing = inputs.from_json(line.input).backing
            case MachineInputLine() if line.input["kind"] == "Sustain":
                pedal = inputs.from_json(line.input)
                return Sustain(_near(line, pedal.at_s), pedal.down)
            case SettingsLine():
                self._state = self._state_of(line)
                return events.StateChanged(at_s, self._state)
            case PracticeStartedLine():
                self._findings = []
                timed = state.haptics.timing == "fixed"
                return events.PracticeStarted(at_s, _near(line, line.origin_s), state.passage(), timed)
            case ReferenceStartedLine():
                return self._reference_of(line)
            case PointedLine():
                _require(line.bar is None or line.bar in state.song.whole)
                _require(all(pitch in _PITCHES for pitch in line.pitches))
                return events.Pointed(at_s, line.bar, line.quarters, line.part, tuple(line.pitches))
            case NoteLine():
                fifths = state.song.fifths_at(line.quarters) if line.fifths is None else line.fifths
                return self._judged(at_s, finding_from_stored(line.own_fields() | {"fifths": fifths}))
            case RestLine():
                return self._judged(at_s, HeldRest(line.bar, line.quarters, line.start_s, line.end_s))
            case PartnerLine():
                _require(line.pitch in _PITCHES and 0 < line.length_s < _FURTHEST_FROM_ITS_LINE_S)
                _require(0 <= line.loudness <= 1 and 0 <= line.timbre <= DRUMS)
                due_s = _near(line, line.due_s)
                return events.PartnerStruck(
                    at_s, due_s, line.pitch, line.length_s, line.loudness, line.timbre
                )
            case OrchestraLine():
                _require(line.pace > 0 and line.loudness >= 0)
                due_s = _near(line, line.due_s)
                return events.OrchestraSteered(
                    at_s, due_s, line.written_s, line.pace, line.hold_s, line.loudness
                )
            case PlayheadLine():
                return events.PlayheadMoved(at_s, max(0, line.position))
            case GuideLine():
                _require(line.finger in FINGERS and 0 <= line.strength <= 1)
                return Guide(at_s, line.finger, line.direction, line.strength)
            case InputLine():
                _require(line.pitch in _PITCHES and 0 <= line.loudness <= 1)
                at_s = _near(line, line.at_s)
                return NoteOn(at_s, line.pitch, line.loudness) if line.loudness else NoteOff(at_s, line.pitch)
            case PracticeEndedLine():
                _require(1 <= line.rating <= 5)
                return events.PracticeEnded(at_s, self._review_of(line))
            case VoicedLine():
                _near(line, line.start_s)
            case HeardLine() if line.last_word_s is not None:
                _near(line, line.last_word_s)
        return None

    def _reference_of(self, line: ReferenceStartedLine) -> events.ReferenceStarted:
        state, instead = self._state, None
        if line.bars and line.trim and line.tempo_multiplier:
            _require(1 / _MOST_STRETCHED <= line.tempo_multiplier <= _MOST_STRETCHED)
            state = replace(
                state, tempo_multiplier=line.tempo_multiplier, **_selected(state.song, line.bars, line.trim)
            )
        if line.sounds is not None:
            instead = tuple(
                Written("", int(pitch), 0, 0.0, onset_s, end_s, gain=gain)
                for pitch, onset_s, end_s, gain in line.sounds
            )
            for note in instead:
                _require(note.pitch in _PITCHES and 0 <= note.gain <= 2)
                _require(0 <= note.onset_s < note.end_s < _FURTHEST_FROM_ITS_LINE_S)
        passage = state.passage() if line.source == "take" else state.performed_passage()
        return events.ReferenceStarted(line.t, _near(line, line.origin_s), passage, line.source, instead)

    def _judged(self, at_s: float, finding: Finding) -> events.Judged:
        self._findings.append(finding)
        return events.Judged(at_s, finding)

    def _review_of(self, line: PracticeEndedLine) -> Review:
        timed = self._state.haptics.timing == "fixed"
        review = Review(
            self._state.segment,
            (*self._findings,),
            (),
            timed,
            line.completed,
            bar_names=self._state.song.bar_names,
        )
        if (stored := line.review) is None:
            return review
        findings: list[Finding] = [
            *map(_VERDICT.validate_python, stored["notes"]),
            *map(_REST.validate_python, stored["rests"]),
        ]
        return replace(
            review,
            findings=tuple(sorted(findings, key=lambda finding: (finding.bar, finding.quarters))),
            coverage=_COVERAGE.validate_python(stored["coverage"]),
            patterns=tuple(map(_PATTERN.validate_python, stored["patterns"])),
        )

    def _state_of(self, line: SettingsLine) -> MachineState:
        segment, offered = Segment(*line.bars), self._offered
        song = self._state.song
        if offered and (offered.title, offered.whole) == (line.song, segment):
            song = offered
        # What the journal holds is the strength that was used.
        haptics = Haptics.model_validate(line.haptics | {"strength": max(_WEAKEST, line.haptics["strength"])})
        _require(1 / _MOST_STRETCHED <= line.tempo_multiplier <= _MOST_STRETCHED)
        lowest, highest = line.keyboard
        _require(lowest in _PITCHES and highest in _PITCHES)
        return replace(
            self._state,
            song=song,
            **_selected(song, line.bars, line.trim),
            instrument=line.instrument,
            hands=line.hands,
            keyboard=(lowest, highest),
            acoustic=line.acoustic,
            partner=line.partner,
            backing=self._backing if line.partner == "orchestra" else "",
            accompaniment=line.accompaniment,
            strength_allowed=1.0,
            mode=line.mode,
            presets={**self._state.presets, line.mode: haptics},
            levels={
                name: replace(level, muted=line.levels[name]["muted"])
                for name, level in self._state.levels.items()
            },
            tempo_multiplier=line.tempo_multiplier,
            overlay=line.overlay,
            score_hidden=line.score_hidden,
            activity=line.activity,
            voice_speed=min(FASTEST_VOICE, max(SLOWEST_VOICE, line.voice_speed)),
        )


def _selected(song: Score, bars: list[int], trim: list[int]) -> dict[str, Any]:
    segment, (first_note, last_note) = Segment(*bars), trim
    _require(all(bar in song.whole for bar in bars))
    _require(0 <= first_note <= len(song.onsets_in(segment.first_bar)) and last_note >= 0)
    _require(bool(song.notes_in(segment, (first_note, last_note))))
    return {"segment": segment, "trim": (first_note, last_note)}


def _near(line: Line, moment_s: float) -> float:
    _require(abs(moment_s - line.t) < _FURTHEST_FROM_ITS_LINE_S)
    return moment_s


def _require(holds: bool) -> None:
    if not holds:
        raise ValueError("out of range")
