"""Practice with a partner: the follower moves the playhead, and its reading of the notes is judged."""

import math
from collections.abc import Sequence

from music_machine.following.follower import Follower, Step
from music_machine.following.partner import Partner
from music_machine.instruments.tones import Tone
from music_machine.judging import review
from music_machine.judging.judge import CLOSING_PAUSE_S
from music_machine.judging.passage import Passage, Written
from music_machine.judging.review import ON_TIME_S, Finding
from music_machine.judging.settling import SETTLING_S, PlayedNote

_HINDSIGHT_IN_CHORDS, _HINDSIGHT_IN_A_TUNE = 8, 4
_ARRIVED_AFTER_NOTES = 3
_MOST_TRIES, _FURTHEST_TRY = 3, 9


class PlayingAlong:
    """The pacing in which the learner leads, and a partner follows.

    A bar played twice keeps its first verdicts. Bars before the one where the learner began get none.
    """

    def __init__(
        self, passage: Passage, playing_ends_s: float, ahead_s: float, chords: bool, band: Sequence[Tone] = ()
    ) -> None:
        self._passage = passage
        self._chords = chords
        self.follower = Follower(passage)
        self.partner = Partner(passage, self.follower.places, ahead_s, band)
        self._playing_ends_s = playing_ends_s
        self._positions = [0]
        for chord in passage.chords:
            self._positions.append(self._positions[-1] + len(chord))
        self._unjudged: list[PlayedNote] = []
        self._doubted: PlayedNote | None = None
        self._judged: set[Written] = set()
        self._mending: set[PlayedNote] = set()
        """Further tries at a note that has had its verdict."""
        self._last_in_time: tuple[float, float] | None = None
        """When the latest note with a verdict was written, and when it was played."""
        self._open_place = self._furthest = self._in_step = 0

    @property
    def position(self) -> int:
        return self._positions[self.follower.best.place + 1]

    @property
    def deadline_s(self) -> float:
        return self.partner.deadline_s

    @property
    def over_s(self) -> float:
        """One stray note that happens to fit the last chord does not end the piece."""
        arrived = self._in_step >= min(_ARRIVED_AFTER_NOTES, len(self._passage.chords))
        done_s = self.partner.done_s if arrived else math.inf
        return (self._playing_ends_s if done_s == math.inf else done_s) + CLOSING_PAUSE_S

    def note_began(self, played: PlayedNote) -> None:
        """On a pipe, an unexpected note must settle first: the fingers may only be passing through it."""
        if self._chords or played.pitch in self.follower.expected:
            self._follow(played)
        else:
            self._doubted = played

    def note_settled(self, played: PlayedNote, now_s: float) -> None:
        if played is self._doubted and not played.resumes:
            self._follow(played)

    def _follow(self, played: PlayedNote) -> None:
        before = self.follower.best.place
        self._unjudged.append(played)
        self.follower.hear(played.pitch, played.onset_s)
        best = self.follower.best
        self._in_step = self._in_step + 1 if -1 <= best.place - before <= 4 else 1
        self.partner.follow(best.place, best.began_s, played.loudness)

    def advance(self, now_s: float) -> list[Finding]:
        return self._judge(
            len(self._unjudged) - (_HINDSIGHT_IN_CHORDS if self._chords else _HINDSIGHT_IN_A_TUNE)
        )

    def finish(self, now_s: float, completed: bool) -> list[Finding]:
        findings = self._judge(len(self._unjudged))
        chords = self._passage.chords
        first_bar = min((note.bar for note in self._judged), default=chords[0][0].bar)
        first = next(place for place, chord in enumerate(chords) if chord[0].bar >= first_bar)
        return findings + self._missed(range(first, len(chords) if completed else self._furthest))

    def _judge(self, count: int) -> list[Finding]:
        if count <= 0:
            return []
        steps, step = list[Step](), self.follower.best.last
        while step and len(steps) < len(self._unjudged):
            steps.insert(0, step)
            step = step.before
        read = list(zip(steps, self._unjudged, strict=False))
        self._unjudged = self._unjudged[count:]
        findings: list[Finding] = []
        for index, (step, played) in enumerate(read[:count]):
            findings += self._corrected(read[index : index + _MOST_TRIES + 1]) or self._verdicts(step, played)
        return findings

    def _corrected(self, read: list[tuple[Step, PlayedNote]]) -> list[Finding]:
        """A wrong note that came when a note was due, and then that note, are one mistake."""
        first, wrong = read[0]
        if first.role not in ("wrong", "extra") or wrong.length_s < SETTLING_S or wrong in self._mending:
            return []
        for tries, (step, played) in enumerate(read[1:], 1):
            chord = self._passage.chords[max(0, step.place)]
            note = next((n for n in chord if n.pitch == played.pitch and n not in self._judged), None)
            if note and self._is_a_try(first, wrong, note, step, played):
                self._judged.add(note)
                self._mending.update(played for _, played in read[1 : tries + 1])
                return [review.attempted(note, wrong.pitch, wrong.onset_s, timed=False, corrected=True)]
            if step.role == "right" and played.onset_s - wrong.onset_s > ON_TIME_S:
                break
        return []

    def _is_a_try(self, first: Step, wrong: PlayedNote, note: Written, step: Step, right: PlayedNote) -> bool:
        away = abs(wrong.pitch - note.pitch)
        if right.onset_s - wrong.onset_s <= ON_TIME_S or not (0 < away <= _FURTHEST_TRY or away == 12):
            return False
        if first.role == "wrong" or self._last_in_time is None:
            return first.place in (step.place, -1)
        written_s, played_s = self._last_in_time
        due_s = played_s + (note.onset_s - written_s) * self.follower.best.pace
        return abs(wrong.onset_s - due_s) < abs(right.onset_s - due_s)

    def _verdicts(self, step: Step, played: PlayedNote) -> list[Finding]:
        place = max(0, step.place)
        chord = self._passage.chords[place]
        findings = [] if step.jumped else self._missed(range(self._open_place, place - 1))
        self._open_place = place if step.jumped else max(self._open_place, place - 1)
        self._furthest = max(self._furthest, place)
        passing = not self._chords and played.length_s < SETTLING_S
        open_notes = [note for note in chord if note not in self._judged]
        nearest = min(open_notes, key=lambda note: abs(note.pitch - played.pitch), default=None)
        if played in self._mending:
            self._mending.discard(played)
        elif nearest and (step.role == "wrong" or (step.role == "right" and nearest.pitch == played.pitch)):
            self._judged.add(nearest)
            self._last_in_time = nearest.onset_s, played.onset_s
            findings.append(review.attempted(nearest, played.pitch, played.onset_s, timed=False))
        elif step.role == "extra" and step.place >= 0 and not passing:
            findings.append(review.extra(chord[0].bar, chord[0].quarters, played.pitch, played.onset_s))
        return findings

    def _missed(self, places: range) -> list[Finding]:
        notes = [note for place in places for note in self._passage.chords[place] if note not in self._judged]
        self._judged.update(notes)
        return [*map(review.missed, notes)]
