"""Playing that stands in for the instrument."""

from collections.abc import Iterable
from dataclasses import replace

from music_machine.instruments.messages import NoteOff, NoteOn, Sustain
from music_machine.instruments.midi_take import Struck

Take = tuple[NoteOn | NoteOff | Sustain, ...]
SILENCE: Take = ()


def take_of(notes: Iterable[Struck], pedal: Iterable[tuple[float, float]]) -> Take:
    messages: list[NoteOn | NoteOff | Sustain] = []
    for down_s, up_s in pedal:
        messages += [Sustain(down_s, True), Sustain(up_s, False)]
    for onset_s, end_s, pitch, velocity in notes:
        messages += [NoteOn(onset_s, pitch, velocity / 127), NoteOff(end_s, pitch)]
    return tuple(sorted(messages, key=lambda message: (message.at_s, isinstance(message, NoteOn))))


def without_delay(take: Take, delay_s: float) -> Take:
    if not delay_s:
        return take
    return tuple(replace(message, at_s=round(message.at_s - delay_s, 4)) for message in take)
