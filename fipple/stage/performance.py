"""What the stage knows about the music, gathered from the machine's events."""

import math
from bisect import bisect_left, bisect_right, insort
from dataclasses import dataclass, replace
from itertools import islice
from operator import attrgetter

from fipple.marks import kinds_by_place
from fipple.stage.fingering import Fingering
from music_machine import events
from music_machine.events import Event
from music_machine.haptics.gloves import Guide
from music_machine.instruments.messages import NoteOff, NoteOn
from music_machine.judging.passage import Click, Passage, Written
from music_machine.judging.review import Finding
from music_machine.state import MachineState
from songs.hands import LEFT, RIGHT
from songs.score import Segment

_CHART_LOOKS_AHEAD_S = 0.08
_MIDDLE_C = 60
_PLACE_OF_FINDING = attrgetter("quarters")
_ONSET = attrgetter("onset_s")
_PLACE_OF_TRACE = attrgetter("start_quarters")


@dataclass
class Trace:
    """A played note, placed on the score."""

    pitch: int
    start_quarters: float
    began_s: float
    most_quarters: float = math.inf
    ended_s: float | None = None
    hand: int = 0


class Performance:
    """Follows the machine's events, and keeps what the stage must draw of the music."""

    def __init__(self, state: MachineState) -> None:
        self.state = state
        self.passage: Passage = state.passage()
        self.fingering = Fingering()
        self.kinds_marked: set[str] = set()
        self._findings: list[Finding] = []
        self._traces: list[Trace] = []
        self.pushes: dict[int, Guide] = {}
        self.sounding: list[int] = []
        self.pointed = events.Pointed(0.0)
        self.demonstrating: str | None = None
        self._taken = self.passage
        self._at_rest = state, self.passage
        self._origin_s = 0.0
        self._count_in: list[Click] = []
        self._waiting_at: int | None = None

    def take_in(self, event: Event) -> None:
        match event:
            case events.StateChanged(state=state):
                self._change(state, event.at_s)
            case events.PracticeStarted() | events.ReferenceStarted():
                self.passage, self._origin_s = event.passage, event.origin_s
                self._count_in, self._waiting_at = [], None
                self.demonstrating = event.source if isinstance(event, events.ReferenceStarted) else None
                self.stop_pointing()
                if isinstance(event, events.PracticeStarted):
                    self.clear_take()
                    self._taken = event.passage
                    self._count_in = event.passage.count_in() if event.timed else []
                    self._waiting_at = None if event.timed else 0
            case events.Pointed():
                self.pointed = event
            case events.PlayheadMoved(position=position):
                self._waiting_at = position
            case events.Judged(finding=finding):
                self._mark(finding)
            case events.PracticeEnded(review=review):
                self._findings = sorted(review.findings, key=_PLACE_OF_FINDING)
                self.kinds_marked = set().union(*kinds_by_place(review.findings).values())
            case Guide(finger=finger, direction="release"):
                self.pushes.pop(finger, None)
            case Guide(finger=finger):
                self.pushes[finger] = event
            case NoteOn():
                self._begin_note(event)
            case NoteOff(pitch=pitch):
                self.sounding = [held for held in self.sounding if held != pitch]
                self._end_traces(event.at_s, pitch)

    def stop_pointing(self) -> None:
        self.pointed = events.Pointed(0.0)

    def pitch_shown(self, now_s: float) -> int | None:
        """On a fingering chart."""
        if self.pointed.pitches:
            return self.pointed.pitches[-1]
        return None if self.state.score_hidden else self.expected(now_s).pitch

    def chord_shown(self, now_s: float) -> list[Written]:
        """On the keyboard's picture."""
        pointed, song = self.pointed, self.state.song
        if not pointed.pitches:
            return [] if self.state.score_hidden else self.expected_chord(now_s)
        bar = [] if pointed.bar is None else song.notes_in(Segment(pointed.bar, pointed.bar))
        notes = {note.pitch: note for note in bar if note.start_quarters == pointed.quarters}
        quarters = pointed.quarters or 0.0
        return [
            Written(
                "", pitch, 0, quarters, 0.0, 0.0, notes[pitch].staff, fifths=song.fifths_for(notes[pitch])
            )
            if pitch in notes
            else Written("", pitch, 0, -1.0, 0.0, 0.0, LEFT if pitch < _MIDDLE_C else RIGHT)
            for pitch in pointed.pitches
        ]

    def playhead_quarters(self, now_s: float) -> float | None:
        if self.state.activity == "idle":
            return None
        if self._waiting_at is not None:
            return self.passage.notes[min(self._waiting_at, len(self.passage.notes) - 1)].quarters
        return self.passage.quarters_at(min(max(now_s - self._origin_s, 0.0), self.passage.length_s - 1e-3))

    def expected(self, now_s: float) -> Written:
        """The note to finger now: in a rest or before the start, the coming one."""
        notes = self.passage.notes
        if self.state.activity == "idle":
            return notes[0]
        index = self._waiting_at
        if index is None:
            index = bisect_right(notes, now_s - self._origin_s + _CHART_LOOKS_AHEAD_S, key=lambda n: n.end_s)
        return notes[min(index, len(notes) - 1)]

    def expected_chord(self, now_s: float) -> list[Written]:
        notes = self.passage.notes
        if not notes:
            return []
        onset_s = self.expected(now_s).onset_s if self._waiting_at is not None else notes[0].onset_s
        if self._waiting_at is None and self.state.activity != "idle":
            coming = bisect_right(notes, now_s - self._origin_s - _CHART_LOOKS_AHEAD_S, key=_ONSET)
            onset_s = notes[min(coming, len(notes) - 1)].onset_s
        return [*notes[bisect_left(notes, onset_s, key=_ONSET) : bisect_right(notes, onset_s, key=_ONSET)]]

    def count(self, now_s: float) -> int | None:
        """The beat being counted in."""
        elapsed_s = now_s - self._origin_s
        if self.state.activity != "practice" or elapsed_s >= 0:
            return None
        return next((click.beat for click in reversed(self._count_in) if click.at_s <= elapsed_s), None)

    def findings_between(self, first_quarters: float, last_quarters: float) -> list[Finding]:
        begin, end = (
            bisect_left(self._findings, edge - 1e-6, key=_PLACE_OF_FINDING)
            for edge in (first_quarters, last_quarters)
        )
        return self._findings[begin:end]

    def traces_between(self, first_quarters: float, last_quarters: float) -> list[Trace]:
        begin, end = (
            bisect_left(self._traces, edge, key=_PLACE_OF_TRACE) for edge in (first_quarters, last_quarters)
        )
        return self._traces[begin:end]

    def trace_end_quarters(self, trace: Trace, now_s: float) -> float:
        length_s = (now_s if trace.ended_s is None else trace.ended_s) - trace.began_s
        end = self._taken.quarters_at(self._taken.seconds_at(trace.start_quarters) + length_s)
        return min(end, trace.most_quarters)

    def _change(self, state: MachineState, at_s: float) -> None:
        before = self.state
        # Each event brings a copy of the song. Keeping the first spares the view a comparison.
        if state.song == before.song:
            state = replace(state, song=before.song)
        else:
            self.clear_take()
            self.stop_pointing()
        self.state = state
        if state.activity == "idle":
            self._end_traces(at_s)
            # Laying a long song out takes several frames' time.
            if not state.has_the_passage_of(self._at_rest[0]):
                self._at_rest = state, state.passage()
            self.passage, self._waiting_at, self.demonstrating = self._at_rest[1], None, None

    def _mark(self, finding: Finding) -> None:
        """A second verdict on a written note replaces the first."""
        if written := getattr(finding, "written", None):
            for earlier in self.findings_between(finding.quarters, finding.quarters + 1e-3):
                if getattr(earlier, "written", None) == written:
                    self._findings.remove(earlier)
        insort(self._findings, finding, key=_PLACE_OF_FINDING)
        self.kinds_marked.update(*kinds_by_place([finding]).values())

    def clear_take(self) -> None:
        self._findings, self._traces, self.kinds_marked = [], [], set()

    def _begin_note(self, note: NoteOn) -> None:
        self.sounding.append(note.pitch)
        if self.state.activity != "practice":
            return
        if self._waiting_at is None:
            end = self.passage.quarters_at(self.passage.length_s)
            if note.at_s - self._origin_s > -0.5:
                self._add_trace(
                    Trace(note.pitch, self.passage.quarters_at(note.at_s - self._origin_s), note.at_s, end)
                )
        else:
            written = self._answered_by(note, self._waiting_at)
            same_try = (note.pitch, written.quarters)
            self._traces = [
                trace for trace in self._traces if (trace.pitch, trace.start_quarters) != same_try
            ]
            self._add_trace(
                Trace(note.pitch, written.quarters, note.at_s, self.passage.quarters_at(written.end_s))
            )

    def _answered_by(self, note: NoteOn, awaited: int) -> Written:
        """A microphone may have missed a repeat, and then the note after it is being played."""
        notes = self.passage.notes
        if self.state.acoustic and self.state.wind and awaited > 0:
            onward = (each for each in islice(notes, awaited, None) if each.pitch != notes[awaited - 1].pitch)
            if (following := next(onward, None)) and following.pitch == note.pitch:
                return following
        return self.expected(note.at_s)

    def _add_trace(self, trace: Trace) -> None:
        notes = self.passage.notes
        place = bisect_left(notes, trace.start_quarters, key=_PLACE_OF_FINDING)
        trace.hand = min(
            notes[max(0, place - 8) : place + 8], key=lambda note: abs(note.pitch - trace.pitch)
        ).hand
        insort(self._traces, trace, key=_PLACE_OF_TRACE)

    def _end_traces(self, at_s: float, pitch: int | None = None) -> None:
        for trace in self._traces:
            if trace.ended_s is None and pitch in (None, trace.pitch):
                trace.ended_s = at_s
