"""A MIDI file that stands in for the instrument."""

from pathlib import Path

from music_machine.instruments.messages import NoteOff, NoteOn
from songs.files import naming
from songs.formats.midi_file import read_midi_file

Take = tuple[NoteOn | NoteOff, ...]
SILENCE: Take = ()
_SHORTEST_S = 0.001


def read_take(path: Path) -> Take:
    with naming(path):
        midi = read_midi_file(path)
    notes = sorted((n for track in midi.tracks for n in track.notes), key=lambda n: -n.start_quarters)
    messages: list[NoteOn | NoteOff] = []
    next_onset_s: dict[int, float] = {}
    for note in notes:
        onset_s = midi.seconds_at(note.start_quarters)
        end_s = max(midi.seconds_at(note.end_quarters), onset_s + _SHORTEST_S)
        end_s = min(end_s, next_onset_s.get(note.pitch, end_s))
        if end_s > onset_s:
            messages += [NoteOn(onset_s, note.pitch, note.velocity / 127), NoteOff(end_s, note.pitch)]
            next_onset_s[note.pitch] = onset_s
    return tuple(sorted(messages, key=lambda message: (message.at_s, isinstance(message, NoteOn))))
