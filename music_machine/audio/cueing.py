"""Which of the machine's events make which sounds: the metronome, the reference and the other hand."""

from collections.abc import Iterable
from typing import Protocol

from music_machine import events
from music_machine.judging.passage import Click, Passage, Written
from music_machine.state import Channel


class Schedule(Protocol):
    """Whatever can play sounds at given times: the mixer, or a browser."""

    def schedule_metronome(self, origin_s: float, clicks: Iterable[Click]) -> None: ...
    def schedule_reference(
        self, origin_s: float, notes: Iterable[Written], rings_on: bool = False
    ) -> None: ...
    def strike(self, at_s: float, pitch: int, length_s: float, loudness: float) -> None: ...
    def silence(self, channel: Channel) -> None: ...


class Cueing:
    """Schedules the sounds that the machine's events call for."""

    def __init__(self, schedule: Schedule) -> None:
        self._schedule = schedule
        self._awaited: Passage | None = None
        self._has_partner = False

    def follow(self, event: object) -> None:
        schedule = self._schedule
        match event:
            case events.StateChanged(state=state):
                self._has_partner = state.partner != "off"
            case events.PracticeStarted(timed=True):
                schedule.schedule_metronome(event.origin_s, event.passage.metronome())
                schedule.schedule_reference(event.origin_s, event.passage.accompaniment)
            case events.PracticeStarted():
                self._awaited = None if self._has_partner else event.passage
                self._accompany(0, event.origin_s)
            case events.PartnerStruck():
                schedule.strike(event.due_s, event.pitch, event.length_s, event.loudness)
            case events.PlayheadMoved():
                self._accompany(event.position, event.at_s)
            case events.ReferenceStarted():
                schedule.schedule_reference(event.origin_s, event.sounds)
            case events.PracticeEnded():
                schedule.silence("metronome")
                schedule.silence("reference")
            case events.ReferenceEnded(completed=False):
                schedule.silence("reference")

    def _accompany(self, position: int, at_s: float) -> None:
        if self._awaited and self._awaited.accompaniment:
            from_s, notes = self._awaited.accompaniment_on_reaching(position)
            self._schedule.schedule_reference(at_s - from_s, notes, rings_on=True)
