"""What was played in a MIDI file, found by the same decoder as live playing."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from music_machine.instruments.messages import NoteOff, NoteOn
from music_machine.instruments.midi_decoder import BREATH_CONTROLLERS, SAME_STROKE_S, SOUNDS_FROM, MidiDecoder
from songs.formats.midi_file import CONTROLLER, DRUM_CHANNEL, NOTE_OFF, NOTE_ON, MidiFile, MidiTrack
from songs.score import check_size

_SHORTEST_S = 0.001
_CHORD_LASTS_S, _MOST_CHORDS_IN_A_LINE = 0.1, 0.1
_RELEASE, _CONTROL, _PRESS = range(3)
"""Their order within one moment."""
_ON_THE_DRUM_CHANNEL = "Its notes are all on the drum channel (10). They were read as pitches."


class Struck(NamedTuple):
    onset_s: float
    end_s: float
    pitch: int
    velocity: int


def played_notes(midi: MidiFile, wind: bool | None) -> list[Struck]:
    """In the order of their onsets. Where `wind` is not known, a single line may be a wind controller's."""
    keys = sorted(_key_events(midi))
    if wind is False or not midi.controls:
        return _decoded(keys, MidiDecoder(wind=False))
    if wind is None and not is_one_line(notes := _decoded(keys, MidiDecoder(wind=False))):
        return notes
    controls = [(midi.seconds_at(quarters), _CONTROL, message) for quarters, message in midi.controls]
    blown = {
        status & 0x0F
        for _, (status, first, second) in midi.controls
        if status & 0xF0 == CONTROLLER and first in BREATH_CONTROLLERS and second >= SOUNDS_FROM
    }
    return _decoded(sorted(keys + controls, key=lambda event: event[:2]), MidiDecoder(True, blown))


def pedal_spans(midi: MidiFile, last_end_s: float) -> list[tuple[float, float]]:
    """When the sustaining pedal went down, and up again."""
    spans, down_s = [], None
    for quarters, down in midi.pedal:
        if down and down_s is None:
            down_s = midi.seconds_at(quarters)
        elif not down and down_s is not None:
            spans.append((down_s, midi.seconds_at(quarters)))
            down_s = None
    return spans if down_s is None else [*spans, (down_s, max(down_s, last_end_s))]


def warnings_of(midi: MidiFile) -> tuple[str, ...]:
    return (*midi.warnings, _ON_THE_DRUM_CHANNEL) if midi.drums and not midi.tracks else midi.warnings


def is_one_line(notes: list[Struck]) -> bool:
    chords = sum(
        min(one.end_s, next_.end_s) - next_.onset_s > _CHORD_LASTS_S for one, next_ in pairwise(notes)
    )
    return chords <= _MOST_CHORDS_IN_A_LINE * len(notes)


def _key_events(midi: MidiFile) -> Iterator[tuple[float, int, tuple[int, int, int]]]:
    """A key that is struck again before its release has only the later release."""
    tracks = midi.tracks or [MidiTrack("", midi.drums, DRUM_CHANNEL)]
    check_size(notes=sum(len(track.notes) for track in tracks))
    presses = sorted(
        (
            track.channel,
            n.pitch,
            midi.seconds_at(n.start_quarters),
            midi.seconds_at(n.end_quarters),
            n.velocity,
        )
        for track in tracks
        for n in track.notes
    )
    carried_s = -math.inf
    for (channel, pitch, onset_s, end_s, velocity), after in zip(presses, [*presses[1:], None], strict=False):
        yield onset_s, _PRESS, (NOTE_ON | channel, pitch, velocity)
        end_s, carried_s = max(end_s, onset_s + _SHORTEST_S, carried_s), -math.inf
        if not after or after[:2] != (channel, pitch) or end_s <= after[2]:
            yield end_s, _RELEASE, (NOTE_OFF | channel, pitch, 0)
        elif after[2] - onset_s <= SAME_STROKE_S:
            carried_s = end_s


def _decoded(events: list[tuple[float, int, tuple[int, int, int]]], decoder: MidiDecoder) -> list[Struck]:
    notes, begun = [], dict[int, NoteOn]()
    for at_s, _, message in events:
        for playing in decoder.decode(message, at_s):
            if isinstance(playing, NoteOn):
                begun[playing.pitch] = playing
            elif isinstance(playing, NoteOff) and (on := begun.pop(playing.pitch)).at_s < playing.at_s:
                notes.append(Struck(on.at_s, playing.at_s, on.pitch, round(127 * on.loudness)))
    return sorted(notes)
