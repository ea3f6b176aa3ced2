"""Makes the record of a live take from its verdicts and from what only the rest of the playing shows."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace

from music_machine.judging.chords_timed import correction_of
from music_machine.judging.coverage import coverage_of
from music_machine.judging.doubt import is_doubtful
from music_machine.judging.hearing import Hearing
from music_machine.judging.lengths import BREATH_S, sounds_until, with_length
from music_machine.judging.passage import Passage, Written
from music_machine.judging.patterns import Beat, find_patterns, semitones_moved
from music_machine.judging.review import Finding, Review, Verdict, as_blown, review_of
from music_machine.judging.settling import SETTLING_S, PlayedNote
from music_machine.judging.slight import with_slight_marked
from music_machine.judging.tempo import is_steady, tempo_played
from music_machine.practice.hindsight import read_again
from music_machine.state import MachineState
from music_machine.whole_take.rubato import Freedom
from songs.score import Segment


class TakeSoFar:
    """What was played in one session and what the live judge made of it. Times are on the take's clock."""

    def __init__(self, state: MachineState, timed: bool) -> None:
        self.findings: list[Finding] = []
        self.played: list[PlayedNote] = []
        self._pedal: list[tuple[float, float]] = []
        self._state = state
        self._timed = timed

    def sustain(self, down: bool, at_s: float) -> None:
        was_down = bool(self._pedal) and self._pedal[-1][1] == math.inf
        if down and not was_down:
            self._pedal.append((at_s, math.inf))
        elif was_down and not down:
            self._pedal[-1] = (self._pedal[-1][0], at_s)

    def dressed(self, finding: Finding, passage: Passage) -> Finding:
        """With what the judges do not know: the key of an extra note, and what a real pipe did."""
        if isinstance(finding, Verdict) and finding.pitch == "extra":
            finding = replace(finding, fifths=passage.score.fifths_at(finding.quarters))
        return as_blown(finding, passage) if self._state.acoustic and self._state.wind else finding

    def progress(self, passage: Passage, bars: Segment, now_s: float) -> Review:
        """It is made while the music runs, so it has the live verdicts alone."""
        review = review_of(passage, bars, self.findings, self._timed, now_s, completed=True)
        coverage = coverage_of(passage, review.notes, passage.tempo_multiplier, proves_timing=False)
        return replace(review, coverage=coverage)

    def conclude(
        self, passage: Passage, now_s: float, completed: bool, hearing: Hearing | None, delay_guessed: bool
    ) -> Review:
        state, timed = self._state, self._timed
        played = sorted(self.played, key=lambda note: note.onset_s)
        again = read_again(passage, state.wind, self.findings, played, timed, now_s, completed)
        findings = self.findings if again is None else [self.dressed(each, passage) for each in again]
        notes = sorted((f for f in findings if isinstance(f, Verdict)), key=lambda note: note.quarters)
        in_step = timed and again is None
        tempo = passage.tempo_multiplier if in_step else tempo_played(notes, passage)
        if state.wind is None and not timed:
            notes = _without_brushed_answers(notes, played)
        if state.wind is None:
            notes = with_slight_marked(_with_corrections(notes, passage, played) if in_step else notes)
        if hearing:
            notes = _with_doubts(notes, passage, hearing)
        notes = self._measured(notes, passage, played, passage.tempo_multiplier / tempo, now_s, hearing)
        findings = [*notes, *(finding for finding in findings if not isinstance(finding, Verdict))]
        segment = passage.segment
        if not completed:
            segment = Segment(segment.first_bar, max((f.bar for f in findings), default=segment.first_bar))
        beat: Beat = "click" if timed else "own" if state.partner != "off" else None
        cents = hearing.tuning_cents if hearing else None
        return replace(
            review_of(passage, segment, findings, timed, now_s, completed),
            coverage=coverage_of(passage, notes, tempo, semitones_moved(notes), timed and not delay_guessed),
            patterns=find_patterns(
                findings, passage, state.wind, played, beat, cents, Freedom(passage).touches
            ),
        )

    def _measured(
        self,
        notes: list[Verdict],
        passage: Passage,
        played: Sequence[PlayedNote],
        pace: float,
        now_s: float,
        hearing: Hearing | None,
    ) -> list[Verdict]:
        """With loudness and length. A microphone tells neither of a piano, whose notes die away."""
        piano = self._state.wind is None
        if piano and hearing:
            return notes
        struck = {(note.pitch, note.onset_s): note for note in played}
        written = {(note.quarters, note.pitch): note for note in passage.notes}
        answers = sorted(
            (v.onset_s, v.quarters) for v in notes if v.onset_s is not None and v.written is not None
        )
        # One who is searching for the notes lets go to search.
        in_rhythm = self._timed or is_steady(notes, passage)
        measured = []
        for verdict in notes:
            sound = struck.get((verdict.played or 0, verdict.onset_s or 0.0))
            note = written.get((verdict.quarters, verdict.written or 0))
            if sound:
                verdict = replace(verdict, loudness=sound.loudness)
            if sound and not note and piano and sound.length_s < SETTLING_S:
                verdict = replace(verdict, slight=True)
            if sound and note and not verdict.corrected:
                following = _following(answers, sound.onset_s, note)
                end_s = self._end_of(sound, played, following[0] if following else now_s)
                verdict = _with_length(verdict, note, min(end_s, now_s) - sound.onset_s, pace, end_s < now_s)
                if verdict.cut_short:
                    lightened = piano and note.length_s < 0.99 * passage.beat_s(note.bar)
                    room = min(
                        pace, _pace_until(following, sound, note, passage), math.inf if self._timed else 1.0
                    )
                    still = with_length(verdict, note, end_s - sound.onset_s, room).cut_short
                    verdict = replace(verdict, cut_short=still and in_rhythm and not lightened)
            measured.append(verdict)
        return measured

    def _end_of(self, sound: PlayedNote, played: Sequence[PlayedNote], next_s: float) -> float:
        """A note goes on when it is begun again, and on a pipe through a wobble or a stray note too."""
        first = bisect_left(played, sound.onset_s, key=lambda note: note.onset_s)
        last = bisect_left(played, next_s, key=lambda note: note.onset_s)
        end_s = sound.end_s
        for note in played[first:last]:
            if (self._state.wind or note.pitch == sound.pitch) and note.onset_s - end_s < BREATH_S:
                end_s = max(end_s, note.end_s)
        return end_s if self._state.wind else sounds_until(end_s, self._pedal)


def _with_doubts(notes: Sequence[Verdict], passage: Passage, hearing: Hearing) -> list[Verdict]:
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


def _with_corrections(notes: list[Verdict], passage: Passage, played: Sequence[PlayedNote]) -> list[Verdict]:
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


def _without_brushed_answers(notes: list[Verdict], played: Sequence[PlayedNote]) -> list[Verdict]:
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


def _following(
    answers: list[tuple[float, float]], onset_s: float, note: Written
) -> tuple[float, float] | None:
    """When the music went on from that note, and to which place."""
    first = bisect_left(answers, (onset_s,))
    return next((each for each in answers[first : first + 12] if each[1] > note.quarters), None)


def _with_length(verdict: Verdict, note: Written, sounded_s: float, pace: float, ended: bool) -> Verdict:
    """A note that still sounded when the take ended was not let go too soon."""
    measured = with_length(verdict, note, sounded_s, pace)
    return measured if ended or not measured.cut_short else verdict


def _pace_until(
    following: tuple[float, float] | None, sound: PlayedNote, note: Written, passage: Passage
) -> float:
    """A note that came late, or that the next one broke into, had less room. That is one slip and not two."""
    if following is None:
        return math.inf
    return (following[0] - sound.onset_s) / (passage.seconds_at(following[1]) - note.onset_s)
