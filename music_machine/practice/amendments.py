"""Changes to live verdicts that only later playing, or the listener's doubt, can show."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace

from music_machine.judging.chords_timed import correction_of
from music_machine.judging.doubt import is_doubtful
from music_machine.judging.hearing import Hearing
from music_machine.judging.passage import Passage
from music_machine.judging.review import Verdict
from music_machine.judging.settling import SETTLING_S, PlayedNote


def with_doubts(notes: Sequence[Verdict], passage: Passage, hearing: Hearing) -> list[Verdict]:
    """A missed note was due as far from its written time as the nearest right note was from its own."""
    lags_s = sorted(
        (note.quarters, note.onset_s - passage.seconds_at(note.quarters))
        for note in notes
        if note.pitch == "correct" and note.onset_s is not None
    )

    def due_s(note: Verdict) -> float:
        index = bisect_left(lags_s, (note.quarters,))
        around = lags_s[max(0, index - 1) : index + 1]
        _, lag_s = min(around, key=lambda each: abs(each[0] - note.quarters), default=(0.0, 0.0))
        return passage.seconds_at(note.quarters) + lag_s

    return [replace(note, doubtful=is_doubtful(note, due_s(note), hearing)) for note in notes]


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
