"""The loudness and the length of each note of a live take."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace

from music_machine.judging.lengths import is_excused, sounding_end_s, with_length
from music_machine.judging.passage import Passage, Written
from music_machine.judging.review import Verdict
from music_machine.judging.settling import SETTLING_S, PlayedNote
from music_machine.judging.tempo import is_steady
from songs.winds import Wind

_LARGEST_CHORD = 12


class Lengths:
    """Joins verdicts to the notes that were played, which are in the order of their onsets."""

    def __init__(
        self,
        verdicts: Sequence[Verdict],
        passage: Passage,
        wind: Wind | None,
        played: Sequence[PlayedNote],
        pedal: Sequence[tuple[float, float]],
        timed: bool,
    ) -> None:
        self._verdicts, self._passage, self._wind = verdicts, passage, wind
        self._played, self._pedal, self._timed = played, pedal, timed
        self._struck = {(note.pitch, note.onset_s): note for note in played}
        self._written = {(note.quarters, note.pitch): note for note in passage.notes}
        self._answers = sorted(
            (each.onset_s, each.quarters) for each in verdicts if each.onset_s is not None and each.written
        )
        # One who is searching for the notes lets go to search.
        self._in_rhythm = timed or is_steady(verdicts, passage)

    def measured(self, pace: float, now_s: float) -> list[Verdict]:
        """`pace` is the seconds that the player took for each written second."""
        return [self._measured(verdict, pace, now_s) for verdict in self._verdicts]

    def _measured(self, verdict: Verdict, pace: float, now_s: float) -> Verdict:
        if not (sound := self._struck.get((verdict.played or 0, verdict.onset_s or 0.0))):
            return verdict
        verdict = replace(verdict, loudness=sound.loudness)
        if not (note := self._written.get((verdict.quarters, verdict.written or 0))):
            brushed = self._wind is None and sound.length_s < SETTLING_S
            return replace(verdict, slight=verdict.slight or brushed)
        if verdict.corrected:
            return verdict
        next_s, pace_until_next = self._following(sound, note)
        end_s = sounding_end_s(sound, self._played, next_s, self._wind is not None, self._pedal)
        sounded_s = max(0.0, min(end_s, now_s) - sound.onset_s)
        measured = with_length(verdict, note, sounded_s, pace)
        if not measured.cut_short:
            return measured
        if end_s >= now_s:
            # The take ended first.
            return verdict
        # A note that came late, or that the next one broke into, had less room. That is one slip, not two.
        room = min(pace, pace_until_next, math.inf if self._timed else 1.0)
        blamed = self._in_rhythm and not is_excused(note, sounded_s, self._passage, piano=self._wind is None)
        short = blamed and with_length(verdict, note, sounded_s, room).cut_short
        return replace(measured, cut_short=short)

    def _following(self, sound: PlayedNote, note: Written) -> tuple[float, float]:
        """When the music went on from that note, and at what pace it got there."""
        first = bisect_left(self._answers, (sound.onset_s,))
        for onset_s, quarters in self._answers[first : first + _LARGEST_CHORD]:
            if quarters > note.quarters:
                return onset_s, (onset_s - sound.onset_s) / (
                    self._passage.seconds_at(quarters) - note.onset_s
                )
        return math.inf, math.inf
