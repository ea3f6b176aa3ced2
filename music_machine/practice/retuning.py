"""Judges a take's first notes afresh once they have shown how the pipe is tuned."""

from collections.abc import Callable

from music_machine.events import Event, Judged, PlayheadMoved, PracticeEnded, PracticeStarted
from music_machine.instruments.messages import NoteOff, NoteOn, Sustain
from music_machine.judging.heard_note_filter import HeardNoteFilter
from music_machine.practice.session import Session


class RetuningSession:
    """A `Session` that is made anew, and given what it had heard, if its filter changes its mind."""

    def __init__(self, new_session: Callable[[], Session], note_filter: HeardNoteFilter) -> None:
        self._new_session, self._note_filter = new_session, note_filter
        self._session, self._retunings = new_session(), note_filter.retunings
        self._heard: list[tuple[float, NoteOn | NoteOff | Sustain]] = []
        self._reached_s = 0.0
        self._fingers_free = False

    @property
    def over(self) -> bool:
        return self._session.over

    @property
    def deadline_s(self) -> float:
        return self._session.deadline_s

    def started(self, now_s: float) -> PracticeStarted:
        return self._session.started(now_s)

    def advance(self, now_s: float) -> list[Event]:
        self._reached_s = max(self._reached_s, now_s)
        return self._retuned(self._session.advance(now_s))

    def hear(self, message: NoteOn | NoteOff | Sustain) -> list[Event]:
        self._heard.append((self._reached_s, message))
        return self._retuned(self._session.hear(message))

    def free_fingers(self, free: bool, now_s: float) -> list[Event]:
        self._fingers_free = free
        return self._session.free_fingers(free, now_s)

    def interrupt(self, now_s: float) -> list[Event]:
        return self._session.interrupt(now_s)

    def _retuned(self, events: list[Event]) -> list[Event]:
        if self._note_filter.retunings == self._retunings:
            return events
        now_s = self._reached_s
        kept: list[Event] = [event for event in events if not isinstance(event, Judged | PracticeEnded)]
        kept += [NoteOff(now_s, self._note_filter.latest[1]), *self._session.free_fingers(True, now_s)]
        self._session = session = self._new_session()
        again = session.free_fingers(True, now_s)
        for reached_s, message in self._heard:
            again += session.advance(reached_s)
            if not session.over:
                again += session.hear(message)
        again += session.advance(now_s)
        self._retunings = self._note_filter.retunings
        if not session.over:
            kept += session.free_fingers(self._fingers_free, now_s)
        return kept + [event for event in again if isinstance(event, Judged | PlayheadMoved | PracticeEnded)]
