"""Makes the record of a live take from its verdicts and from what only the rest of the playing shows."""

import math
from dataclasses import replace

from music_machine.judging.coverage import coverage_of
from music_machine.judging.doubt import without_unsure_length
from music_machine.judging.hearing import Hearing
from music_machine.judging.lengths import sounds_until
from music_machine.judging.moved import in_place, semitones_moved, with_moves_marked
from music_machine.judging.passage import Passage
from music_machine.judging.patterns import Beat, find_patterns
from music_machine.judging.review import Finding, Review, Tone, Verdict, as_blown, review_of
from music_machine.judging.settling import PlayedNote
from music_machine.judging.slight import with_slight_marked
from music_machine.judging.tempo import tempo_played
from music_machine.practice.amendments import with_corrections, with_doubts, without_brushed_answers
from music_machine.practice.hindsight import read_again
from music_machine.practice.measuring import Lengths
from music_machine.practice.resting_hand import without_a_resting_hand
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
            finding = replace(finding, fifths=passage.fifths_for(finding.played or 0, finding.quarters))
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
        findings = (
            self.findings if again is None else [self.dressed(each, passage) for each in again.findings]
        )
        notes = sorted((f for f in findings if isinstance(f, Verdict)), key=lambda note: note.quarters)
        notes, alone = without_a_resting_hand(
            with_moves_marked(notes, pipe=state.wind is not None), passage.score.bar_names
        )
        turns = again.turns if again else []
        in_step = timed and again is None
        tempo = passage.tempo_multiplier if in_step else tempo_played(notes, passage)
        if state.wind is None and not timed:
            notes = without_brushed_answers(notes, played)
        if state.wind is None:
            notes = with_slight_marked(with_corrections(notes, passage, played) if in_step else notes)
        if hearing:
            notes = with_doubts(notes, passage, hearing, in_step)
        # A microphone tells neither the loudness nor the length of a piano's notes, which die away.
        if state.wind or not hearing:
            pace = passage.tempo_multiplier / tempo
            notes = Lengths(notes, passage, state.wind, played, self._pedal, timed).measured(pace, now_s)
            notes = [without_unsure_length(note, hearing) if hearing else note for note in notes]
        findings = [*notes, *(finding for finding in findings if not isinstance(finding, Verdict))]
        segment = passage.segment
        if not completed:
            segment = Segment(segment.first_bar, max((f.bar for f in findings), default=segment.first_bar))
        beat: Beat = "click" if timed else "own" if state.partner != "off" else None
        if beat and turns:
            beat = "own"
        cents = hearing.tuning_cents if hearing else None
        patterns = find_patterns(findings, passage, state.wind, played, beat, cents, Freedom(passage).touches)
        proves_timing = timed and not delay_guessed
        return replace(
            review_of(passage, segment, findings, timed, now_s, completed),
            coverage=coverage_of(passage, in_place(notes), tempo, semitones_moved(notes), proves_timing),
            patterns=tuple(sorted((*(turns or alone), *patterns), key=lambda pattern: -pattern.weight)),
            tones=tuple(self._tone_of(note, now_s, heard=bool(hearing)) for note in played),
        )

    def _tone_of(self, note: PlayedNote, now_s: float, heard: bool) -> Tone:
        end_s = note.end_s if self._state.wind else sounds_until(note.end_s, self._pedal)
        return Tone(note.pitch, note.onset_s, min(end_s, now_s), None if heard else note.loudness).rounded()
