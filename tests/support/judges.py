"""The same playing, put before any of the judges."""

from music_machine.commands import StartSession
from music_machine.events import PracticeEnded
from music_machine.instruments.messages import NoteOff, NoteOn, Sustain
from music_machine.link import VirtualMachine
from music_machine.state import MachineState
from music_machine.whole_take.recording import Recording, Struck
from music_machine.whole_take.reviewing import review_take

SETTINGS = {
    "timed": {},
    "waiting": {"mode": "free_adaptive"},
    "along": {"partner": "orchestra"},
    "recorded": {},
}


def state_for(song, instrument, judge="timed", **settings):
    return MachineState(song, song.whole, instrument=instrument, **SETTINGS[judge], **settings)


def as_written(passage, legato=0.95):
    return [Struck(n.onset_s, n.onset_s + legato * n.length_s, n.pitch, 80) for n in passage.notes]


def take_of(notes, pedal=()):
    messages = [NoteOff(note.end_s, note.pitch) for note in notes]
    messages += [NoteOn(note.onset_s, note.pitch, note.velocity / 127) for note in notes]
    messages += [
        Sustain(at_s, down) for span in pedal for at_s, down in zip(span, (True, False), strict=True)
    ]
    return tuple(sorted(messages, key=lambda message: message.at_s))


def practise(state, take):
    """The events of a whole session."""
    machine, events = VirtualMachine(state, take), []
    machine.listen(events.append)
    assert machine.perform(StartSession()).ok
    while machine.step():
        pass
    return events


def live_review(state, take):
    return next(event.review for event in practise(state, take) if isinstance(event, PracticeEnded))


def judged(song, instrument, judge, notes, pedal=()):
    state = state_for(song, instrument, judge)
    if judge == "recorded":
        return review_take(state.passage(), Recording(tuple(sorted(notes)), tuple(pedal)), state.wind)
    return live_review(state, take_of(notes, pedal))
