"""Judges a keyboard against the metronome, a chord at a time. Nothing has to settle, and no glove moves."""

import math
from bisect import bisect_right, insort
from collections import deque
from collections.abc import Iterable
from dataclasses import replace
from itertools import takewhile

from music_machine.judging import review
from music_machine.judging.align_chords import Sought, is_adornment, pair_up, pair_wrong_notes
from music_machine.judging.passage import Passage, Written
from music_machine.judging.review import ON_TIME_S, Finding
from music_machine.judging.settling import PlayedNote

_REACH_S = 0.45
_ANOTHER_TRY_WITHIN = 5


class TimedChordJudge:
    """The live judge for chords, timed: a keyboard against the metronome."""

    def __init__(self, passage: Passage) -> None:
        self.position = 0
        self._passage = passage
        self._chords = deque(passage.chords)
        self._unexplained: list[PlayedNote] = []
        self._wrong: list[tuple[Written, PlayedNote]] = []
        """Wrong notes that may yet be put right."""

    def note_began(self, played: PlayedNote) -> None:
        insort(self._unexplained, played, key=lambda note: note.onset_s)

    @property
    def deadline_s(self) -> float:
        return self._chords[0][0].onset_s + _REACH_S if self._chords else math.inf

    def advance(self, now_s: float) -> list[Finding]:
        findings: list[Finding] = []
        while self._chords and (self.deadline_s <= now_s or self._plainly_right()):
            findings += self._decide(now_s)
        return findings

    def finish(self, now_s: float, completed: bool) -> list[Finding]:
        findings: list[Finding] = []
        while self._chords and self._chords[0][0].onset_s + ON_TIME_S <= now_s:
            findings += self._decide(now_s)
        return findings + self._extras(math.inf if completed else -math.inf)

    def _plainly_right(self) -> bool:
        """No later note could fit better, and the mark need not wait."""
        chord = self._chords[0]
        spacing_s = self._chords[1][0].onset_s - chord[0].onset_s if len(self._chords) > 1 else math.inf
        punctual = {
            n.pitch
            for n in self._unexplained
            if abs(n.onset_s - chord[0].onset_s) <= min(ON_TIME_S, spacing_s / 3)
        }
        return all(note.pitch in punctual for note in chord)

    def _decide(self, now_s: float) -> list[Finding]:
        coming = [
            n for chord in takewhile(lambda c: c[0].onset_s <= now_s + _REACH_S, self._chords) for n in chord
        ]
        chord, played = self._chords.popleft(), self._unexplained
        self.position += len(chord)
        partners = pair_up(
            [Sought(n.pitch, n.onset_s, _REACH_S, True) for n in coming], played, range(len(played))
        )
        strays = [
            index
            for index, note in enumerate(played)
            if index not in partners
            and not is_adornment(note.pitch, self._passage, note.onset_s - _REACH_S, note.onset_s + _REACH_S)
        ]
        missing = {n: (note.pitch, note.onset_s) for n, note in enumerate(coming) if partners[n] is None}
        answers = dict(enumerate(partners)) | pair_wrong_notes(missing, played, strays)
        findings: list[Finding] = []
        used = {answers[index] for index in range(len(chord))}
        first_tries = _first_tries(chord, partners, played, [n for n in strays if n not in answers.values()])
        for index, note in enumerate(chord):
            if index in first_tries:
                wrong = played[first_tries[index]]
                used.add(first_tries[index])
                used.update(_tries_between(wrong, played[answers[index] or 0], played, strays))
                findings.append(review.attempted(note, wrong.pitch, wrong.onset_s, True, corrected=True))
                continue
            if (answer := answers[index]) is None:
                findings.append(review.missed(note))
                continue
            verdict = review.attempted(note, played[answer].pitch, played[answer].onset_s, timed=True)
            if verdict.pitch != "correct":
                self._wrong.append((note, played[answer]))
            leant_on = verdict.timing == "late" and (note.quarters, note.hand) in self._passage.graced
            is_free = leant_on or {"rolled", "ornament"} & {*note.marks}
            findings.append(replace(verdict, timing="on_time") if is_free else verdict)
        self._unexplained = [note for index, note in enumerate(played) if index not in used]
        out_of_reach_s = self._chords[0][0].onset_s - _REACH_S if self._chords else now_s
        may_be_mended_s = [wrong.onset_s for note, wrong in self._wrong if now_s < mends_until_s(note)]
        return findings + self._extras(min([out_of_reach_s, *may_be_mended_s]))

    def _extras(self, before_s: float) -> list[Finding]:
        count = bisect_right(self._unexplained, before_s, key=lambda note: note.onset_s)
        strays, self._unexplained = self._unexplained[:count], self._unexplained[count:]
        passage, mending = self._passage, self._mending(strays)
        self._wrong = [(note, wrong) for note, wrong in self._wrong if mends_until_s(note) > before_s]
        return [
            review.extra(
                passage.bar_at(note.onset_s), passage.quarters_at(note.onset_s), note.pitch, note.onset_s
            )
            for note in strays
            if 0 <= note.onset_s < passage.length_s
            and note not in mending
            and not is_adornment(note.pitch, self._passage, note.onset_s - _REACH_S, note.onset_s + _REACH_S)
            and not passage.accompanies(note.pitch, note.onset_s - _REACH_S, note.onset_s + _REACH_S)
        ]

    def _mending(self, strays: list[PlayedNote]) -> list[PlayedNote]:
        """The right note after a wrong one, and any tries between, belong to that one mistake."""
        mending, later = [], strays + self._unexplained
        for note, wrong in self._wrong:
            if fix := correction_of(note, wrong.onset_s, later):
                mending += [fix, *(later[n] for n in _tries_between(wrong, fix, later, range(len(later))))]
        return mending


def mends_until_s(note: Written) -> float:
    return note.end_s + _REACH_S


def correction_of(note: Written, wrong_s: float, spare: Iterable[PlayedNote]) -> PlayedNote | None:
    """Among notes that answer no other."""
    return next(
        (n for n in spare if n.pitch == note.pitch and wrong_s < n.onset_s < mends_until_s(note)), None
    )


def _first_tries(
    chord: list[Written], partners: list[int | None], played: list[PlayedNote], strays: list[int]
) -> dict[int, int]:
    """For each note that came late, the wrong note that was struck when it was due."""
    late = {
        index: (note.pitch, note.onset_s)
        for index, (note, partner) in enumerate(zip(chord, partners, strict=False))
        if partner is not None and played[partner].onset_s - note.onset_s > ON_TIME_S
    }
    pairs = pair_wrong_notes(late, played, strays)
    return {index: stray for index, stray in pairs.items() if stray < (partners[index] or 0)}


def _tries_between(
    wrong: PlayedNote, right: PlayedNote, played: list[PlayedNote], strays: Iterable[int]
) -> list[int]:
    return [
        index
        for index in strays
        if wrong.onset_s < played[index].onset_s < right.onset_s
        and abs(played[index].pitch - right.pitch) <= _ANOTHER_TRY_WITHIN
    ]
