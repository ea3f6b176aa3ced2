"""Which of the machine's events make which sounds: the metronome, the reference and all that accompanies."""

from bisect import bisect_left
from collections.abc import Iterable
from typing import Protocol

from music_machine import events
from music_machine.instruments.tones import Tone, timbre_of
from music_machine.judging.passage import Click, Passage
from music_machine.performing.loudness import UNMARKED, as_velocity
from music_machine.performing.performance import in_order, other_hand_of, reference_of, sounding_pitch
from music_machine.state import Channel, MachineState

_TOGETHER_S = 0.02


class Schedule(Protocol):
    """Whatever can play sounds at given times: the mixer, a browser, or a replay."""

    def schedule_metronome(self, origin_s: float, clicks: Iterable[Click]) -> None: ...
    def schedule_tones(self, origin_s: float, tones: Iterable[Tone], rings_on: bool = False) -> None: ...
    def add_tone(self, tone: Tone) -> None: ...
    def silence(self, channel: Channel) -> None: ...


class Cueing:
    """Schedules the sounds that the machine's events call for."""

    def __init__(self, schedule: Schedule) -> None:
        self._schedule = schedule
        self._state: MachineState | None = None
        self._awaited: Passage | None = None
        self._along: list[Tone] = []

    def follow(self, event: object) -> None:
        """The machine reports its state before any music begins."""
        schedule, state = self._schedule, self._state
        match event:
            case events.StateChanged():
                self._state = event.state
            case events.PracticeStarted() if state:
                self._begin_take(event, state)
            case events.PartnerStruck():
                velocity = as_velocity(127 * event.loudness)
                schedule.add_tone(Tone(event.due_s, event.length_s, event.pitch, velocity, event.timbre))
            case events.PlayheadMoved():
                self._accompany(event.position, event.at_s)
            case events.ReferenceStarted() if state:
                schedule.schedule_tones(event.origin_s, _tones_of(event, state))
            case events.PracticeEnded():
                schedule.silence("metronome")
                schedule.silence("reference")
            case events.ReferenceEnded(completed=False):
                schedule.silence("reference")

    def _begin_take(self, take: events.PracticeStarted, state: MachineState) -> None:
        passage, self._awaited = take.passage, None
        if state.partner != "off":
            return
        if take.timed:
            # First, since a long accompaniment takes a moment to work out.
            self._schedule.schedule_metronome(take.origin_s, passage.metronome())
        self._along = in_order([*other_hand_of(passage), *state.band_in(passage)])
        if take.timed:
            self._schedule.schedule_tones(take.origin_s, self._along)
        elif self._along:
            self._awaited = passage
            self._accompany(0, take.origin_s)

    def _accompany(self, position: int, at_s: float) -> None:
        """Where the music waits, it runs on from the chord just played up to the next."""
        if not self._awaited or position > len(self._awaited.notes):
            return
        span_s = self._awaited.span_on_reaching(position)
        first, last = (
            bisect_left(self._along, edge - _TOGETHER_S, key=lambda t: t.onset_s) for edge in span_s
        )
        self._schedule.schedule_tones(at_s - span_s[0], self._along[first:last], rings_on=True)


def _tones_of(reference: events.ReferenceStarted, state: MachineState) -> list[Tone]:
    passage, instrument = reference.passage, state.instrument
    if reference.instead is None:
        return reference_of(passage, instrument, state.band_in(passage, listening=True)).tones()
    return [
        Tone(
            note.onset_s,
            note.length_s,
            sounding_pitch(note.pitch, instrument),
            as_velocity(UNMARKED * note.gain),
            timbre_of(instrument),
        )
        for note in reference.instead
    ]
