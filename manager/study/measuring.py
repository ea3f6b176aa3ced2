"""A take as a study keeps it: its review, with the guidance and the display at each note."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from manager.study.record import NoteRow, TakeFacts
from music_machine.events import Event, PlayheadMoved, PracticeEnded, PracticeStarted, StateChanged
from music_machine.haptics.gloves import Guide
from music_machine.judging.review import Review, Verdict
from music_machine.state import MachineState

# A wrong note that comes early is corrected just before its beat.
_CORRECTED_AHEAD_S, _MOST_SHARE_AHEAD = 0.07, 0.15


class MeasuredTake:
    """Made from the machine's events, from the take's start to its end."""

    def __init__(self, state: MachineState, started: PracticeStarted) -> None:
        self._state = state
        self._started = started
        self._notes = started.passage.notes
        self._pushes: list[Guide] = []
        self._positions = [(started.at_s, 0)]
        self._hidings = [(started.at_s, state.score_hidden)]

    def take_in(self, event: Event) -> None:
        match event:
            case Guide(direction="up" | "down"):
                self._pushes.append(event)
            case PlayheadMoved():
                self._positions.append((event.at_s, event.position))
            case StateChanged():
                self._hidings.append((event.at_s, event.state.score_hidden))

    def result(
        self, ended: PracticeEnded, planned: MachineState, gloves: str
    ) -> tuple[TakeFacts, tuple[NoteRow, ...]]:
        review, state = ended.review, self._state
        notes = tuple(self._rows(review))
        all_bars = (state.segment, state.trim) == (planned.segment, planned.trim)
        facts = TakeFacts(
            accuracy=round(review.accuracy, 4),
            rating=review.rating,
            completed=review.completed,
            whole=all_bars and state.tempo_multiplier >= planned.tempo_multiplier and review.heard_enough,
            notes_written=len(review.heard_notes),
            notes_right=review.notes_right,
            notes_on_time=review.notes_on_time if review.timed else None,
            notes_guided=sum(note.guided for note in notes),
            first_bar=state.segment.first_bar,
            last_bar=state.segment.last_bar,
            tempo=state.tempo_multiplier,
            mode=state.mode,
            guidance_strength=state.haptics.strength if state.guides else None,
            gloves=gloves,
            score_hidden=any(hidden for _, hidden in self._hidings),
            duration_s=round(ended.at_s - self._started.at_s, 2),
        )
        return facts, notes

    def _rows(self, review: Review) -> Iterator[NoteRow]:
        places = {(note.quarters, note.pitch): index for index, note in enumerate(self._notes)}
        pushes = self._pushes_by_note()
        for verdict in review.notes:
            index = None if verdict.written is None else places.get((verdict.quarters, verdict.written))
            written = None if index is None else self._notes[index]
            guides = [] if index is None else pushes[index]
            at_s = written.onset_s if written and verdict.onset_s is None else verdict.onset_s
            yield NoteRow(
                bar=verdict.bar,
                score_id=verdict.score_id,
                written=verdict.written,
                played=verdict.played,
                written_onset_s=_rounded(written.onset_s if written else None),
                played_onset_s=_rounded(verdict.onset_s),
                written_length_s=_rounded(written.length_s if written else None),
                played_length_s=_rounded(_length_s(verdict, review, written.length_s if written else None)),
                offset_s=_rounded(verdict.offset_s),
                pitch=verdict.pitch,
                timing=verdict.timing,
                right=verdict.right,
                guided=bool(guides),
                fingers_guided=len({guide.finger for guide in guides}),
                guidance_strength=max((guide.strength for guide in guides), default=None),
                score_hidden=_as_at(self._hidings, self._started.origin_s + (at_s or 0.0)) == 1,
            )

    def _pushes_by_note(self) -> dict[int, list[Guide]]:
        turns = self._positions
        if self._started.timed:
            turns = [(self._started.at_s, 0)]
            for index, (before, note) in enumerate(pairwise(self._notes), 1):
                ahead_s = min(_CORRECTED_AHEAD_S, _MOST_SHARE_AHEAD * (note.onset_s - before.onset_s))
                turns.append((self._started.origin_s + note.onset_s - ahead_s, index))
        pushes = defaultdict(list)
        for push in self._pushes:
            pushes[_as_at(turns, push.at_s)].append(push)
        return pushes


def _as_at(changes: "list[tuple[float, int]] | list[tuple[float, bool]]", at_s: float) -> int:
    return changes[max(0, bisect_right(changes, at_s, key=lambda change: change[0]) - 1)][1]


def _length_s(verdict: Verdict, review: Review, written_s: float | None) -> float | None:
    if verdict.held is not None and written_s:
        return verdict.held * written_s
    if verdict.onset_s is None:
        return None
    alike = (tone for tone in review.tones if tone.pitch == verdict.played)
    tone = min(alike, key=lambda tone: abs(tone.onset_s - (verdict.onset_s or 0.0)), default=None)
    return tone.end_s - tone.onset_s if tone else None


def _rounded(seconds: float | None) -> float | None:
    return None if seconds is None else round(seconds, 4) + 0.0
