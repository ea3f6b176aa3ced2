"""Judges notes against the metronome, each as it ends.

A clean note is decided at its written end. Any other waits until a late attempt at it is no longer
possible, so that one slip is not mistaken for two.
"""

import math
from collections import deque
from itertools import takewhile
from statistics import median

from music_machine.judging import review
from music_machine.judging.align_melody import Pairing, Slot, first_pairing, slots_for
from music_machine.judging.passage import Passage
from music_machine.judging.review import ON_TIME_S, Finding, HeldRest
from music_machine.judging.settling import SETTLING_S, PlayedNote

_SHORTEST_JUDGED_REST_S = 0.2
_LONGEST_JUDGED_REST_S = 2.0


class TimedMelodyJudge:
    """The live judge for a melody, timed: one note at a time, against the metronome."""

    def __init__(self, passage: Passage) -> None:
        self._passage = passage
        self._slots = deque(slots_for(passage.notes))
        self._unexplained: list[PlayedNote] = []
        self._in_doubt = False
        self._recent_offsets_s = deque([0.0, 0.0], maxlen=3)
        self._last_judged_end_s = 0.0
        self._last_answer_pitch: int | None = None
        self._strayed = False
        self._rest: tuple[HeldRest, PlayedNote, float] | None = None

    @property
    def position(self) -> int:
        """How many written notes have been judged."""
        return len(self._passage.notes) - len(self._slots)

    @property
    def deadline_s(self) -> float:
        return min(self._decision_s(), self._rest[0].end_s if self._rest else math.inf)

    def note_began(self, played: PlayedNote) -> None:
        self._unexplained.append(played)

    def advance(self, now_s: float) -> list[Finding]:
        findings: list[Finding] = []
        while self._decision_s() <= now_s:
            pairing = self._align(now_s)
            if self._in_doubt or self._plainly_right(pairing):
                findings += self._decide(pairing, now_s)
            else:
                self._in_doubt = True
        if self._rest and self._rest[0].end_s <= now_s:
            findings += self._judge_rest(now_s)
        out_of_reach_s = self._slots[0].earliest_s if self._slots else math.inf
        stale = takewhile(lambda n: n.onset_s < out_of_reach_s and n.end_s <= now_s, self._unexplained)
        return findings + self._extras(len(list(stale)))

    def finish(self, now_s: float, completed: bool) -> list[Finding]:
        """Decide what can be decided. Notes that the learner had no chance to play are left out."""
        findings: list[Finding] = []
        while self._slots:
            pairing = self._align(now_s)
            if pairing is None and self._slots[0].note.end_s > now_s:
                break
            findings += self._decide(pairing, now_s)
        return findings + self._judge_rest(now_s) + self._extras(len(self._unexplained))

    def _decision_s(self) -> float:
        if not self._slots:
            return math.inf
        slot = self._slots[0]
        return slot.latest_s + SETTLING_S if self._in_doubt else slot.note.end_s

    def _align(self, now_s: float) -> Pairing | None:
        open_slots = list(takewhile(lambda slot: slot.note.onset_s <= now_s + 1.0, self._slots))
        return first_pairing(open_slots, self._unexplained, now_s, median(self._recent_offsets_s))

    def _plainly_right(self, pairing: Pairing | None) -> bool:
        if pairing is None:
            return False
        slot, attempt = self._slots[0], self._unexplained[pairing.first]
        punctual = abs(attempt.onset_s - slot.note.onset_s) <= min(ON_TIME_S, slot.spacing_s / 3)
        return punctual and attempt.pitch == slot.note.pitch and not attempt.passes_for(slot.note)

    def _decide(self, pairing: Pairing | None, now_s: float) -> list[Finding]:
        findings = self._judge_rest(now_s)
        if pairing is None:
            slot = self._take_slot()
            self._last_answer_pitch = None
            return [*findings, review.missed(slot.note)]
        findings += self._extras(pairing.first)
        slot = self._take_slot()
        count = pairing.last - pairing.first + 1
        attempts, self._unexplained = self._unexplained[:count], self._unexplained[count:]
        self._last_answer_pitch, self._strayed = attempts[-1].pitch, False
        self._watch_rest_after(slot, attempts[-1])
        first = attempts[0]
        self._recent_offsets_s.append(first.onset_s - slot.note.onset_s)
        return [*findings, review.attempted(slot.note, first.pitch, first.onset_s, True, corrected=count > 1)]

    def _take_slot(self) -> Slot:
        slot = self._slots.popleft()
        self._in_doubt, self._last_judged_end_s = False, slot.note.end_s
        return slot

    def _extras(self, count: int) -> list[Finding]:
        strays, self._unexplained = self._unexplained[:count], self._unexplained[count:]
        findings: list[Finding] = []
        for note in strays:
            inside = 0 <= note.onset_s < self._passage.length_s - SETTLING_S / 2
            if not inside or not note.meant:
                continue
            during_note = note.onset_s < self._last_judged_end_s
            # Coming back to the note after a stray one is the end of that slip, not another.
            returning = self._strayed and during_note and note.pitch == self._last_answer_pitch
            self._strayed = note.pitch != self._last_answer_pitch
            if not returning:
                findings.append(self._extra(note))
        return findings

    def _extra(self, note: PlayedNote) -> Finding:
        passage = self._passage
        nearby = passage.notes[max(0, self.position - 4) : self.position + 1]
        in_rest = not any(n.onset_s - SETTLING_S <= note.onset_s < n.end_s - SETTLING_S / 2 for n in nearby)
        bar, quarters = passage.bar_at(note.onset_s), passage.quarters_at(note.onset_s)
        return review.extra(bar, quarters, note.pitch, note.onset_s, in_rest)

    def _watch_rest_after(self, slot: Slot, played: PlayedNote) -> None:
        passage, start_s = self._passage, slot.note.end_s
        end_s = self._slots[0].note.onset_s if self._slots else passage.length_s
        if end_s - start_s >= _SHORTEST_JUDGED_REST_S:
            end_s = min(end_s, start_s + _LONGEST_JUDGED_REST_S)
            rest = HeldRest(passage.bar_at(start_s), passage.quarters_at(start_s), start_s, end_s)
            # A late note that keeps its length ends late too, and is still one slip.
            lateness_s = played.onset_s - slot.note.onset_s
            self._rest = (rest, played, lateness_s if lateness_s > ON_TIME_S else 0.0)

    def _judge_rest(self, now_s: float) -> list[Finding]:
        if not self._rest:
            return []
        (rest, played, lateness_s), self._rest = self._rest, None
        overhang_s = min(played.end_s, now_s, rest.end_s) - rest.start_s - lateness_s
        return [rest] if overhang_s > max(ON_TIME_S, (rest.end_s - rest.start_s) / 2) else []
