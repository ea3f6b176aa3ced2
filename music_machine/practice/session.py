"""One practice session: playing goes in, and verdicts and guidance come out."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from music_machine import events as happened
from music_machine.events import Event, Judged, PlayheadMoved, PracticeEnded, PracticeStarted, Progress
from music_machine.following.partner import Course
from music_machine.haptics.cues import FixedCues
from music_machine.haptics.policy import Policy
from music_machine.instruments.messages import NoteGoesOn, NoteHeard, NoteOff, NoteOn, Sustain
from music_machine.instruments.take import Take
from music_machine.judging.chords_timed import TimedChordJudge
from music_machine.judging.chords_waiting import WaitingChordJudge
from music_machine.judging.heard_note_filter import HeardNoteFilter
from music_machine.judging.melody_timed import TimedMelodyJudge
from music_machine.judging.passage import Passage
from music_machine.judging.review import Finding, Review, Verdict
from music_machine.judging.settling import NoteSettler
from music_machine.judging.unknown_delay import LONGEST_DELAY_S, UnknownDelayJudge
from music_machine.practice.amendments import with_doubts
from music_machine.practice.conclusion import TakeSoFar
from music_machine.practice.pacing import FixedPacing, FreePacing, Pacing
from music_machine.practice.playing_along import PlayingAlong
from music_machine.practice.recorded import Recorded
from music_machine.practice.running_over import playing_ends_s
from music_machine.state import MachineState
from songs.score import DRUMS, Segment

BARS_PER_EVALUATION = 4
_ROUNDING_S = 1e-9
_LATELY = 16
_DUE_WITHIN_S, _ANSWERS_UP_TO_S = 0.25, 0.06

RunSlow = Callable[[Callable[[], Review]], Review]
"""Calls what concludes a take. A real-time loop uses it to keep its devices alive meanwhile."""


class Session:
    """One take of one passage: it joins the learner's playing to a pacing and to guidance.

    Its callers use the machine's clock. Inside, time is on the take's clock, which is 0 at `origin_s`.
    """

    def __init__(
        self,
        state: MachineState,
        passage: Passage,
        begin_s: float,
        take: Take | None,
        ahead_s: float,
        note_filter: HeardNoteFilter,
        run_slow: RunSlow,
    ) -> None:
        self._run_slow = run_slow
        self._state = state
        self._passage = passage
        self._timed = state.haptics.timing == "fixed"
        self._now_s = passage.count_in()[0].at_s if self._timed else 0.0
        self._origin_s = begin_s - self._now_s
        self._settler = NoteSettler()
        self._note_filter = note_filter
        self._policy = Policy(state.haptics, state.wind)
        self._recorded = Recorded(take)
        self._delay_judge: UnknownDelayJudge | None = None
        self._pacing = self._pacing_for(state, passage, ahead_s)
        self._course: Course | None = None
        self._take = TakeSoFar(state, self._timed)
        self._notes_judged = 0
        self._position = 0
        self._unevaluated_bar = passage.segment.first_bar
        self.over = False

    def _pacing_for(self, state: MachineState, passage: Passage, ahead_s: float) -> Pacing:
        chords, ends_s = state.wind is None, self._recorded.ends_s
        if state.partner != "off":
            return PlayingAlong(passage, ends_s, ahead_s, chords, state.band_in(passage))
        if not self._timed:
            return (
                WaitingChordJudge(passage, ends_s)
                if chords
                else FreePacing(passage, self._policy, self._settler, ends_s)
            )
        judge = TimedChordJudge if chords else TimedMelodyJudge
        if state.acoustic and not state.calibrated and not self._recorded.is_midi:
            self._delay_judge = UnknownDelayJudge(passage, judge)
        cues = None if chords else FixedCues(passage, self._policy, self._settler)
        return FixedPacing(passage, self._delay_judge or judge(passage), cues)

    def started(self, now_s: float) -> PracticeStarted:
        return PracticeStarted(now_s, self._origin_s, self._passage, self._timed)

    @property
    def deadline_s(self) -> float:
        return self._origin_s + self._next_s()

    def advance(self, now_s: float) -> list[Event]:
        events: list[Event] = []
        while not self.over and (next_s := self._next_s()) <= now_s - self._origin_s + _ROUNDING_S:
            self._now_s = max(self._now_s, next_s)
            events += self._tick()
            if self._over_s <= self._now_s:
                events += self._end(completed=True)
            elif self._recorded.next_s <= self._now_s:
                message = replace(self._recorded.pop(), at_s=self._clock_s)
                if isinstance(message, Sustain):
                    self._take.sustain(message.down, self._now_s)
                elif kept := self._filtered(message, self._now_s):
                    self._recorded.sounded(kept)
                    events += [kept, *self._hear(kept, self._now_s)]
        return events

    def hear(self, message: NoteOn | NoteOff | Sustain) -> list[Event]:
        """For a session that has been advanced to the message's time. The note itself is the first event."""
        stamp_s = message.at_s - self._origin_s
        self._now_s = max(self._now_s, stamp_s)
        if isinstance(message, Sustain):
            self._take.sustain(message.down, self._now_s)
            return []
        keeps_stamp = self._note_filter.was_heard(message)
        kept = self._filtered(message, stamp_s)
        return [kept, *self._hear(kept, stamp_s if keeps_stamp else self._now_s)] if kept else []

    def free_fingers(self, free: bool, now_s: float) -> list[Event]:
        self._policy.suspended = free
        if free:
            self._policy.release(self._now_s)
        return [replace(guide, at_s=now_s) for guide in self._policy.advance(self._now_s)]

    def interrupt(self, now_s: float) -> list[Event]:
        events = self.advance(now_s)
        if self.over:
            return events
        self._now_s = now_s - self._origin_s
        return events + self._end(completed=False)

    @property
    def _clock_s(self) -> float:
        return self._origin_s + self._now_s

    @property
    def _over_s(self) -> float:
        over_s = self._pacing.over_s
        if not self._timed or over_s == math.inf:
            return over_s
        return max(over_s, playing_ends_s(self._passage, self._take.findings, self._take.played))

    def _next_s(self) -> float:
        return min(
            self._settler.deadline_s,
            self._policy.deadline_s,
            self._pacing.deadline_s,
            self._over_s,
            self._recorded.next_s,
        )

    def _filtered(self, message: NoteOn | NoteOff, at_s: float) -> NoteOn | NoteOff | None:
        if not self._note_filter.was_heard(message):
            return message
        return self._note_filter.pass_on(message, self._expected(at_s), self._timed)

    def _expected(self, at_s: float) -> set[int]:
        passage, delay_s = self._passage, self._delay_judge.delay_s if self._delay_judge else 0.0
        if isinstance(self._pacing, PlayingAlong):
            return self._pacing.follower.expected
        if not self._timed:
            awaited_s = passage.notes[min(self._pacing.position, len(passage.notes) - 1)].onset_s
            return passage.pitches_between(awaited_s, awaited_s + _ROUNDING_S)
        if delay_s is None:
            return passage.pitches_between(at_s - LONGEST_DELAY_S, at_s + _DUE_WITHIN_S)
        due = passage.pitches_between(
            at_s - delay_s - _DUE_WITHIN_S, until_s := at_s - delay_s + _DUE_WITHIN_S
        )
        latest_s, pitch = self._note_filter.latest
        after_s = latest_s - self._origin_s - delay_s + _ANSWERS_UP_TO_S
        answered = self._state.wind and pitch not in passage.pitches_between(after_s, until_s)
        return due - {pitch} if answered else due

    def _hear(self, message: NoteOn | NoteOff, at_s: float) -> list[Event]:
        if isinstance(message, NoteGoesOn):
            self._settler.go_on(message.pitch)
        elif isinstance(message, NoteOn):
            played = self._settler.begin(
                message.pitch, at_s, message.loudness, isinstance(message, NoteHeard)
            )
            self._take.played.append(played)
            self._pacing.note_began(played)
        else:
            self._settler.end(message.pitch, at_s)
        return self._tick()

    def _tick(self) -> list[Event]:
        for played in self._settler.newly_settled(self._now_s):
            self._pacing.note_settled(played, self._now_s)
        findings = self._pacing.advance(self._now_s)
        events = self._guidance() + self._accompaniment() + self._record(findings)
        if not self._timed and self._pacing.position != self._position:
            self._position = self._pacing.position
            events.append(PlayheadMoved(self._clock_s, self._position))
        return events + self._evaluation()

    def _accompaniment(self) -> list[Event]:
        if not isinstance(self._pacing, PlayingAlong):
            return []
        partner, passage, now_s = self._pacing.partner, self._passage, self._clock_s
        strokes = [
            stroke._replace(due_s=self._origin_s + stroke.due_s) for stroke in partner.advance(self._now_s)
        ]
        for stroke in (stroke for stroke in strokes if stroke.timbre != DRUMS):
            self._note_filter.we_play(stroke.due_s, stroke.pitch)
        if self._state.partner != "orchestra":
            return [happened.PartnerStruck(now_s, *stroke) for stroke in strokes]
        if (course := partner.course) == self._course:
            return []
        self._course = course
        written_s, hold_s = (
            passage.score.seconds_at(passage.quarters_at(s)) for s in (course.written_s, course.hold_s)
        )
        due_s, pace = self._origin_s + course.due_s, course.pace / passage.tempo_multiplier
        return [happened.OrchestraSteered(now_s, due_s, written_s, pace, hold_s, course.loudness)]

    def _guidance(self) -> list[Event]:
        return [replace(guide, at_s=self._clock_s) for guide in self._policy.advance(self._now_s)]

    def _record(self, findings: list[Finding]) -> list[Event]:
        findings = [self._take.dressed(finding, self._passage) for finding in findings]
        if any(finding.mistake for finding in findings):
            findings = self._with_doubts(findings)
        self._take.findings += findings
        self._notes_judged += sum(isinstance(f, Verdict) and f.pitch != "extra" for f in findings)
        return [Judged(self._clock_s, finding) for finding in findings]

    def _with_doubts(self, findings: list[Finding]) -> list[Finding]:
        if not (hearing := self._note_filter.hearing(self._origin_s)):
            return findings
        lately = self._take.findings[-_LATELY:]
        return with_doubts([*lately, *findings], self._passage_as_heard, hearing, self._timed)[len(lately) :]

    def _evaluation(self) -> list[Event]:
        if not 0 < self._notes_judged < len(self._passage.notes):
            return []
        coming_bar = self._passage.notes[self._notes_judged].bar
        if coming_bar - self._unevaluated_bar < BARS_PER_EVALUATION:
            return []
        done, self._unevaluated_bar = Segment(self._unevaluated_bar, coming_bar - 1), coming_bar
        review = self._take.progress(self._passage_as_heard, done, self._now_s)
        review = replace(review, delay_removed_s=self._delay_s)
        return [Progress(self._clock_s, review, bars_left=self._passage.segment.last_bar - done.last_bar)]

    def _end(self, completed: bool) -> list[Event]:
        self.over = True
        self._policy.release(self._now_s)
        events = self._guidance() + self._record(self._pacing.finish(self._now_s, completed))
        events += [NoteOff(self._clock_s, pitch) for pitch in sorted(self._recorded.holds)]
        hearing = self._note_filter.hearing(self._origin_s)
        passage, delay_guessed = self._passage_as_heard, self._delay_judge is not None
        review = self._run_slow(
            partial(self._take.conclude, passage, self._now_s, completed, hearing, delay_guessed)
        )
        return [*events, PracticeEnded(self._clock_s, replace(review, delay_removed_s=self._delay_s))]

    @property
    def _delay_s(self) -> float | None:
        return self._delay_judge.delay_s if self._delay_judge else None

    @property
    def _passage_as_heard(self) -> Passage:
        return self._passage.delayed(self._delay_s) if self._delay_s else self._passage
