"""Music that the learner only hears or feels: the reference, and demonstrations."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from music_machine.commands import PlayDemonstration
from music_machine.events import Event, ReferenceEnded, ReferenceStarted
from music_machine.haptics.policy import Policy
from music_machine.haptics.settings import Haptics
from music_machine.judging.passage import Written
from music_machine.judging.review import Tone
from music_machine.selection import playable_passage
from music_machine.state import MachineState, label_of
from songs.errors import BadInput
from songs.winds import Wind

_BETWEEN_PLAYINGS_S = 1.2
_BEFORE_THE_FINGERS_MOVE_S = 1.0
_LOUDEST_GAIN = 1.4


class Reference:
    """Plays passages one after the other with nothing judged, and moves the fingers through those that ask.

    Each is given as the event that announces it, with its `origin_s` counted from that event.
    """

    def __init__(self, playings: Sequence[ReferenceStarted], wind: Wind | None, fingers_free: bool) -> None:
        self.over = False
        self._to_come = deque(playings)
        self._wind = wind
        self._fingers_free = fingers_free
        self._policy = Policy(Haptics())
        self._to_guide: deque[Written] = deque()
        self._origin_s = self._ends_s = 0.0

    @property
    def deadline_s(self) -> float:
        return min(self._next_push_s, self._policy.deadline_s, self._ends_s)

    def begin(self, now_s: float) -> ReferenceStarted:
        playing = self._to_come.popleft()
        self._origin_s = now_s + playing.origin_s
        self._ends_s = self._origin_s + playing.passage.length_s
        self._policy = Policy(playing.haptics or Haptics(), self._wind)
        self._policy.suspended = self._fingers_free
        self._to_guide = deque(playing.passage.notes if playing.haptics else ())
        return replace(playing, at_s=now_s, origin_s=self._origin_s)

    def advance(self, now_s: float) -> list[Event]:
        events: list[Event] = []
        while not self.over and (due_s := self.deadline_s) <= now_s:
            if self._next_push_s <= due_s:
                note = self._to_guide.popleft()
                self._policy.cue("every_note", note.pitch, due_s, self._origin_s + note.end_s, None)
            events += self._policy.advance(due_s)
            if due_s >= self._ends_s and self._to_come:
                events += [*self._let_go(due_s), self.begin(due_s)]
            elif due_s >= self._ends_s:
                events += self._end(due_s, completed=True)
        return events

    def free_fingers(self, free: bool, now_s: float) -> list[Event]:
        self._fingers_free = self._policy.suspended = free
        return self._let_go(now_s) if free else []

    def interrupt(self, now_s: float) -> list[Event]:
        return self._end(now_s, completed=False)

    @property
    def _next_push_s(self) -> float:
        return self._origin_s + self._to_guide[0].onset_s if self._to_guide else math.inf

    def _end(self, now_s: float, completed: bool) -> list[Event]:
        self.over = True
        return [*self._let_go(now_s), ReferenceEnded(now_s, completed)]

    def _let_go(self, now_s: float) -> list[Event]:
        self._policy.release(now_s)
        return [*self._policy.advance(now_s)]


def playings_of(command: PlayDemonstration, state: MachineState, lead_s: float) -> list[ReferenceStarted]:
    if not (command.sound or command.gloves):
        raise BadInput("With no sound and no gloves there is nothing to notice. Turn one of them on.")
    chosen = replace(state, segment=command.segment, trim=command.trim)
    if not (passage := chosen.passage()).all_parts:
        raise BadInput(f"No note begins in {chosen.selection}. Choose other bars.")
    playings = []
    if command.played:
        tempo = state.tempo_multiplier * passage.length_s / command.played_s
        as_played = replace(chosen, tempo_multiplier=tempo).passage()
        sounds = _as_sounds(command.played) if command.sound else ()
        playings.append(ReferenceStarted(0.0, lead_s, as_played, "take", sounds))
        lead_s += _BETWEEN_PLAYINGS_S
    if command.written:
        haptics = _guidance_for(chosen) if command.gloves else None
        lead_s = max(lead_s, _BEFORE_THE_FINGERS_MOVE_S) if haptics else lead_s
        instead = None if command.sound else ()
        playings.append(
            ReferenceStarted(0.0, lead_s, chosen.performed_passage(), "written", instead, haptics)
        )
    return playings


def _guidance_for(state: MachineState) -> Haptics:
    """Every note, with the mode's own fingers and strength, as far as the wearer's comfort allows."""
    if not state.can_wear_gloves:
        raise BadInput(f"The gloves do not fit the {label_of(state.instrument)}. Leave them out.")
    if state.paused:
        raise BadInput(
            'The gloves are paused until the learner says "the gloves are comfortable". Leave them out.'
        )
    playable_passage(state)
    mode = state.presets[state.mode]
    felt = Haptics(guide=("every_note",), **mode.model_dump(include={"strength", "fingers"}))
    haptics = replace(state, presets={state.mode: felt}, partner="off").haptics
    if not (haptics.fingers and haptics.strength):
        raise BadInput("The gloves may move no finger in this mode. Leave them out.")
    return haptics


def _as_sounds(tones: Sequence[Tone]) -> tuple[Written, ...]:
    """As loud as the reference on the whole, so that only the balance within them differs."""
    usual = fmean(tone.loudness or 0.0 for tone in tones)
    return tuple(
        Written(
            "",
            tone.pitch,
            0,
            0.0,
            tone.onset_s,
            tone.end_s,
            gain=round(min(_LOUDEST_GAIN, tone.loudness / usual), 2) if tone.loudness else 1.0,
        )
        for tone in tones
    )
