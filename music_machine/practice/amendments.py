"""Changes to live verdicts that only later playing, or the listener's doubt, can show."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from music_machine.judging.chords_timed import correction_of
from music_machine.judging.doubt import is_doubtful
from music_machine.judging.hearing import Hearing
from music_machine.judging.passage import Passage
from music_machine.judging.review import Finding, Verdict
from music_machine.judging.settling import SETTLING_S, PlayedNote

F = TypeVar("F", Verdict, Finding)
_MOST_REPEATS_HIDDEN = 2


def with_doubts(findings: Sequence[F], passage: Passage, hearing: Hearing, timed: bool) -> list[F]:
    """Marks the slips that may be the microphone's."""
    struck = sorted(
        (each.quarters, each.onset_s)
        for each in findings
        if isinstance(each, Verdict) and each.written is not None and each.onset_s is not None
    )

    def due_s(note: Verdict) -> float:
        """By the notes around it. Where the music waits, it may have come at any time between them."""
        index = bisect_left(struck, (note.quarters,))
        around = struck[max(0, index - 1) : index + 1]
        if not around:
            return passage.seconds_at(note.quarters)
        quarters, onset_s = min(around, key=lambda each: abs(each[0] - note.quarters))
        if timed or quarters == note.quarters or len(around) < 2:
            return onset_s + passage.seconds_at(note.quarters) - passage.seconds_at(quarters)
        (before, from_s), (after, until_s) = around
        between = hearing.between(from_s + SETTLING_S, until_s - SETTLING_S)
        traces = [(trace.chance, trace.onset_s) for trace in between if trace.pitch == note.written]
        return (
            max(traces)[1]
            if traces
            else from_s + (until_s - from_s) * (note.quarters - before) / (after - before)
        )

    def index_at(quarters: float) -> int:
        return bisect_left(passage.notes, quarters, key=lambda written: written.quarters)

    def is_a_repeat(note: Verdict) -> bool:
        """With no clock, nothing tells where on a pipe to look for the tongue."""
        if timed or hearing.piano or note.pitch != "missed":
            return False
        index = index_at(note.quarters)
        after = bisect_left(struck, (note.quarters,))
        if not (0 < after < len(struck) and index > 0 and passage.notes[index - 1].pitch == note.written):
            return False
        # An echo does not hide a long row of tongued notes without a trace.
        first, last = index_at(struck[after - 1][0]), index_at(struck[after][0])
        return last - first - 1 <= _MOST_REPEATS_HIDDEN

    return [
        replace(each, doubtful=is_a_repeat(each) or is_doubtful(each, due_s(each), hearing))
        if isinstance(each, Verdict)
        else each
        for each in findings
    ]


def with_corrections(notes: list[Verdict], passage: Passage, played: Sequence[PlayedNote]) -> list[Verdict]:
    """A wrong key is marked at once, and the right one may come long after."""
    judged = {(verdict.played, verdict.onset_s) for verdict in notes}
    spare = [note for note in played if (note.pitch, note.onset_s) not in judged]
    written = {(note.quarters, note.pitch): note for note in passage.notes}
    return [
        replace(verdict, corrected=True)
        if verdict.pitch in ("unrelated", "octave_wrong")
        and correction_of(written[verdict.quarters, verdict.written or 0], verdict.onset_s or 0.0, spare)
        else verdict
        for verdict in notes
    ]


def without_brushed_answers(notes: list[Verdict], played: Sequence[PlayedNote]) -> list[Verdict]:
    """The music moves on when the awaited key is only brushed. The stroke that follows is the real one."""
    brushed = {(note.pitch, note.onset_s) for note in played if note.length_s < SETTLING_S}
    notes = list(notes)
    for index in range(1, len(notes)):
        answer, again = notes[index - 1 : index + 1]
        same_key = answer.pitch == "correct" and again.pitch == "extra" and again.played == answer.played
        if same_key and (answer.played, answer.onset_s) in brushed:
            notes[index - 1] = replace(answer, onset_s=again.onset_s)
            notes[index] = replace(again, onset_s=answer.onset_s)
    return notes
