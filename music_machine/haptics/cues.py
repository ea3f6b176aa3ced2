"""Spots the moments that may call for guidance. It acts at once, where the judge can wait and see."""

import math
from bisect import bisect_right

from music_machine.haptics.policy import NUDGE_S, Policy
from music_machine.judging.passage import Passage, Written
from music_machine.judging.review import ON_TIME_S
from music_machine.judging.settling import SETTLING_S, NoteSettler, PlayedNote

_FURTHEST_AHEAD_S = 0.45
_LONGEST_FREE_PUSH_S = 4.0


class FixedCues:
    """Tells the guidance policy when notes fall due or go wrong, against the metronome."""

    def __init__(self, passage: Passage, policy: Policy, settler: NoteSettler) -> None:
        self._notes = passage.notes
        self._onsets_s = [note.onset_s for note in passage.notes]
        self._policy = policy
        self._settler = settler
        self._next_due = 0
        self._next_overdue = 0
        self._found: dict[int, PlayedNote] = {}
        self._by_ear = False

    @property
    def deadline_s(self) -> float:
        return min(self._due_s(), self._overdue_s())

    def note_began(self, played: PlayedNote) -> None:
        self._by_ear = played.heard
        index = self._note_answered_by(played)
        if index is not None:
            self._found[index] = played
            if index >= self._next_due - 1:
                self._policy.note_found(played.onset_s)
        elif (target := self._target(played.onset_s)) and target.pitch % 12 == played.pitch % 12:
            self._policy.note_found(played.onset_s)

    def note_settled(self, played: PlayedNote, now_s: float) -> None:
        if played.resumes or played in self._found.values():
            return
        if target := self._target(played.onset_s):
            until_s = max(target.end_s, now_s + NUDGE_S)
            self._policy.cue("wrong_notes", target.pitch, now_s, until_s, played.pitch)

    def advance(self, now_s: float) -> None:
        while self._overdue_s() <= now_s:
            note = self._notes[self._next_overdue]
            if not self._was_played(self._next_overdue):
                until_s = max(note.end_s, now_s + NUDGE_S)
                sounding = self._settler.sounding_pitch
                # A repeated note that was only held has no wrong finger, so all of them remind the learner.
                # But a microphone may have missed the tongue.
                sounding = None if sounding == note.pitch and not self._by_ear else sounding
                self._policy.cue("unplayed_notes", note.pitch, now_s, until_s, sounding)
            self._next_overdue += 1
        while self._due_s() <= now_s:
            note = self._notes[self._next_due]
            self._policy.cue("every_note", note.pitch, now_s, note.end_s, None)
            self._next_due += 1

    def _due_s(self) -> float:
        return self._onsets_s[self._next_due] if self._next_due < len(self._notes) else math.inf

    def _overdue_s(self) -> float:
        if self._next_overdue == len(self._notes):
            return math.inf
        note = self._notes[self._next_overdue]
        return note.onset_s + min(self._policy.haptics.tolerance_s, max(ON_TIME_S / 2, 0.8 * note.length_s))

    def _was_played(self, index: int) -> bool:
        return index in self._found and self._found[index].length_s >= min(
            SETTLING_S / 2, 0.4 * self._notes[index].length_s
        )

    def _note_answered_by(self, played: PlayedNote) -> int | None:
        last = bisect_right(self._onsets_s, played.onset_s + _FURTHEST_AHEAD_S)
        first = max(0, bisect_right(self._onsets_s, played.onset_s - _FURTHEST_AHEAD_S) - 1)
        current = bisect_right(self._onsets_s, played.onset_s) - 1
        candidates = [
            index
            for index in range(first, last)
            if self._notes[index].pitch % 12 == played.pitch % 12
            and not self._was_played(index)
            and played.onset_s < self._notes[index].end_s + ON_TIME_S
            # A note further ahead is only early, and not wrong, once the present one has been played.
            and (index <= current or current < 0 or self._reachable(index, current, played))
        ]
        return min(candidates, key=lambda index: abs(self._onsets_s[index] - played.onset_s), default=None)

    def _reachable(self, index: int, current: int, played: PlayedNote) -> bool:
        nearest = self._onsets_s[index] - played.onset_s < played.onset_s - self._onsets_s[current]
        return self._was_played(index - 1) or (index == current + 1 and nearest)

    def _target(self, onset_s: float) -> Written | None:
        """The note that the learner was aiming at, or None in a rest."""
        index = bisect_right(self._onsets_s, onset_s)
        current = self._notes[index - 1] if index and onset_s < self._notes[index - 1].end_s else None
        if index < len(self._notes):
            lead_s = min(ON_TIME_S, current.length_s / 2) if current else ON_TIME_S
            if self._onsets_s[index] - onset_s <= lead_s:
                return self._notes[index]
        return current


class FreeCues:
    """Tells the guidance policy when notes fall due or go wrong, while the music waits.

    The expected note falls due when the one before it is let go, or has lasted its written length.
    """

    def __init__(self, passage: Passage, policy: Policy, settler: NoteSettler) -> None:
        self._notes = passage.notes
        self._policy = policy
        self._settler = settler
        self._expected: Written | None = passage.notes[0]
        self._due_s = 0.0
        self._overdue_s = math.inf

    @property
    def deadline_s(self) -> float:
        return min(self._due_s, self._overdue_s)

    def moved_on(self, index: int, now_s: float) -> None:
        self._policy.note_found(now_s)
        self._expected = self._notes[index] if index < len(self._notes) else None
        self._due_s = now_s + self._notes[index - 1].length_s
        self._overdue_s = math.inf

    def wrong_note(self, played: PlayedNote, now_s: float) -> None:
        if self._expected:
            until_s = now_s + _LONGEST_FREE_PUSH_S
            self._policy.cue("wrong_notes", self._expected.pitch, now_s, until_s, played.pitch)

    def advance(self, now_s: float) -> None:
        sounding = self._settler.sounding_pitch
        until_s = now_s + _LONGEST_FREE_PUSH_S
        if self._due_s <= now_s or (self._due_s < math.inf and sounding is None):
            self._due_s, self._overdue_s = math.inf, now_s + self._policy.haptics.tolerance_s
            if self._expected:
                self._policy.cue("every_note", self._expected.pitch, now_s, until_s, None)
        if self._overdue_s <= now_s:
            self._overdue_s = math.inf
            if self._expected and sounding != self._expected.pitch:
                self._policy.cue("unplayed_notes", self._expected.pitch, now_s, until_s, sounding)
