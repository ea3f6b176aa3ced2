"""The player did not cut short a note that a pause interrupts, so it sounds on for its written length."""

from collections.abc import Iterable

from music_machine import events
from music_machine.instruments.messages import NoteOff, NoteOn, Sustain

_EARLY_S = 0.25
_HELD_SHARE = 0.9

Played = NoteOn | NoteOff | Sustain


class PausedNotes:
    """Its times are the browser's, which are `delay_s` later than the take's."""

    def __init__(self, delay_s: float) -> None:
        self._delay_s = delay_s
        self._take: events.PracticeStarted | None = None
        self._ends_s: dict[int, float] = {}

    def follow(self, event: events.Event) -> None:
        if isinstance(event, events.PracticeStarted | events.PracticeEnded):
            self._take = event if isinstance(event, events.PracticeStarted) and event.timed else None

    def hold(self, let_go: Iterable[Played]) -> list[Played]:
        """Keeps back the endings of the written notes, and returns the rest."""
        others: list[Played] = []
        for each in let_go:
            if isinstance(each, NoteOff) and (end_s := self._written_end_s(each)) > each.at_s:
                self._ends_s[each.pitch] = end_s
            else:
                others.append(each)
        return others

    def ending(self, now_s: float, played: Iterable[Played], wind: bool) -> list[NoteOff]:
        """Those that are over by now, or give way to a note that is played."""
        struck = {each.pitch for each in played if isinstance(each, NoteOn)}
        over = [
            NoteOff(min(end_s, now_s), pitch)
            for pitch, end_s in self._ends_s.items()
            if end_s <= now_s or pitch in struck or (wind and struck) or not self._take
        ]
        for each in over:
            del self._ends_s[each.pitch]
        return sorted(over, key=lambda each: each.at_s)

    def _written_end_s(self, off: NoteOff) -> float:
        if not (take := self._take):
            return off.at_s
        origin_s = take.origin_s + self._delay_s
        ends_s = (
            origin_s + note.onset_s + _HELD_SHARE * note.length_s
            for note in take.passage.notes
            if note.pitch == off.pitch and origin_s + note.onset_s - _EARLY_S <= off.at_s
        )
        return max(ends_s, default=off.at_s)
