"""Plays the other part in time with the learner. All times are on the take's clock.

It plays up to and with the learner's next note, at the moment when that is expected. If the note does not
come, it goes no further; if it comes sooner, the partner joins it at once.
"""

import math
from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from music_machine.following.places import Places
from music_machine.following.tempo import Tempo
from music_machine.instruments.tones import PIANO, Timbre, Tone
from music_machine.judging.passage import Passage
from music_machine.performing.loudness import UNMARKED

_STALE_S, _WORTH_STRIKING_AGAIN_S = 0.06, 1.0
_MOST_PLACES_ON = 4
_LOUDNESS_FOLLOWS, _BENEATH_THE_TUNE = 0.25, 0.8
_SHORTEST_S = 0.08
_ROUNDING_S = 1e-6


class Stroke(NamedTuple):
    due_s: float
    pitch: int
    length_s: float
    loudness: float
    timbre: Timbre = PIANO


class Course(NamedTuple):
    """The music is at `written_s` at `due_s`, goes on at `pace`, and waits at `hold_s`."""

    due_s: float
    written_s: float
    pace: float
    hold_s: float
    loudness: float


class Partner:
    """Decides when each note of the other part sounds, so that it keeps with the learner.

    `ahead_s` is how long a sound takes to come out, and so how early it must be asked for.
    """

    def __init__(self, passage: Passage, places: Places, ahead_s: float, band: Sequence[Tone] = ()) -> None:
        written = (Tone(note.onset_s, note.length_s, note.pitch, UNMARKED) for note in passage.accompaniment)
        self._notes = sorted((*written, *band), key=lambda tone: tone.onset_s)
        self._places = places
        self._length_s = passage.length_s
        self._ahead_s = ahead_s
        self._tempo = Tempo(passage)
        self._place, self._next = -1, 0
        self._loudness: float | None = None
        self._last_due_s = -math.inf
        self.course = self._course()

    @property
    def deadline_s(self) -> float:
        if (
            self._next == len(self._notes)
            or self._notes[self._next].onset_s > self.course.hold_s + _ROUNDING_S
        ):
            return math.inf
        return self._due_s(self._notes[self._next].onset_s) - self._ahead_s

    @property
    def done_s(self) -> float:
        """When the piece ends, once the learner has played their last note."""
        return self._due_s(self._length_s) if self._place == len(self._places) - 1 else math.inf

    def follow(self, place: int, began_s: float, loudness: float) -> None:
        before = loudness if self._loudness is None else self._loudness
        self._loudness = before + _LOUDNESS_FOLLOWS * (loudness - before)
        if place == self._place or place < 0:
            return
        written_s = self._places.written_s[place]
        here = bisect_left(self._notes, written_s - _STALE_S, key=lambda note: note.onset_s)
        onward = self._place >= 0 and 0 < place - self._place <= _MOST_PLACES_ON
        (self._tempo.reached if onward else self._tempo.restart)(written_s, began_s)
        just_played = here < self._next and began_s - self._last_due_s < _WORTH_STRIKING_AGAIN_S
        # A follower that takes back its last step has not sent the music back.
        if not (just_played and place >= self._place - 1):
            self._next = here
        self._place = place
        self.course = self._course()

    def advance(self, now_s: float) -> list[Stroke]:
        strokes = []
        while self.deadline_s <= now_s:
            note = self._notes[self._next]
            self._next += 1
            self._last_due_s = max(self._due_s(note.onset_s), now_s + self._ahead_s)
            length_s = max(_SHORTEST_S, note.length_s * self.course.pace)
            loudness = round(min(1.0, self.course.loudness * note.velocity / UNMARKED), 3)
            strokes.append(Stroke(self._last_due_s, note.pitch, length_s, loudness, note.timbre))
        return strokes

    def _due_s(self, written_s: float) -> float:
        return self.course.due_s + (written_s - self.course.written_s) * self.course.pace

    def _course(self) -> Course:
        tempo, coming_s = self._tempo, self._places.written_s[self._place + 1 : self._place + 2]
        hold_s = coming_s[0] if coming_s else self._length_s
        if self._place < 0:
            # Nobody can foresee the first note. An introduction stops just short of it.
            hold_s -= 2 * _ROUNDING_S
        loudness = round(_BENEATH_THE_TUNE * (0.6 if self._loudness is None else self._loudness), 3)
        return Course(tempo.heard_s, tempo.written_s, tempo.pace_until(hold_s), hold_s, loudness)
