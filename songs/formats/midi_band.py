"""How a MIDI file's tracks are meant to sound: their instruments, their volumes and their pedals."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator

from songs.formats.midi_file import CONTROLLER, DRUM_CHANNEL, MidiFile, MidiNote, MidiTrack
from songs.score import DRUMS, BandNote

_VOLUME, _EXPRESSION = 7, 11
_USUAL_VOLUME, _FULL_EXPRESSION = 100, 127
_LONGEST_PEDAL_QUARTERS = 16

Changes = list[tuple[float, int]]


class Channels:
    """A channel's settings hold in every track, whichever track has them."""

    def __init__(self, midi: MidiFile) -> None:
        self._programs = {channel: _in_order(each) for channel, each in midi.program_changes.items()}
        self._pedals = {channel: _in_order(each) for channel, each in midi.pedal_changes.items()}
        self._levels: dict[tuple[int, int], Changes] = {}
        for quarters, (status, controller, value) in sorted(midi.controls, key=lambda each: each[0]):
            if status & 0xF0 == CONTROLLER and controller in (_VOLUME, _EXPRESSION):
                self._levels.setdefault((status & 0x0F, controller), []).append((quarters, value))

    def program_of(self, track: MidiTrack) -> int:
        """The one that plays most of its notes."""
        return Counter(self._program(track.channel, note) for note in track.notes).most_common(1)[0][0]

    def pedalling(self, channel: int) -> Iterator[tuple[float, bool]]:
        is_down = False
        for quarters, down in self._pedals.get(channel, []):
            if bool(down) != is_down:
                is_down = bool(down)
                yield quarters, is_down

    def velocity(self, channel: int, note: MidiNote) -> int:
        """A note that swells is taken as it is at its middle."""
        middle = (note.start_quarters + note.end_quarters) / 2
        volume = _at(self._levels.get((channel, _VOLUME), []), middle, _USUAL_VOLUME)
        expression = _at(self._levels.get((channel, _EXPRESSION), []), middle, _FULL_EXPRESSION)
        return min(127, round(note.velocity * volume / _USUAL_VOLUME * expression / _FULL_EXPRESSION))

    def band_note(self, channel: int, note: MidiNote, part: int | None) -> BandNote:
        start, end = round(note.start_quarters, 3), round(self._damped(channel, note.end_quarters), 3)
        program = DRUMS if channel == DRUM_CHANNEL else self._program(channel, note)
        return BandNote(note.pitch, start, end, self.velocity(channel, note), program, part)

    def _program(self, channel: int, note: MidiNote) -> int:
        return _at(self._programs.get(channel, []), note.start_quarters, 0)

    def _damped(self, channel: int, key_up: float) -> float:
        pedal = self._pedals.get(channel, [])
        index = bisect_right(pedal, key_up, key=lambda change: change[0])
        if not (index and pedal[index - 1][1]):
            return key_up
        lifted = next((pedal[later][0] for later in range(index, len(pedal)) if not pedal[later][1]), key_up)
        return min(lifted, key_up + _LONGEST_PEDAL_QUARTERS)


def band_of(midi: MidiFile, channels: Channels) -> tuple[BandNote, ...]:
    notes = [channels.band_note(DRUM_CHANNEL, note, None) for note in midi.drums]
    for part, track in enumerate(midi.tracks):
        notes += [channels.band_note(track.channel, note, part) for note in track.notes]
    return tuple(sorted((note for note in notes if note.velocity), key=lambda note: note.start_quarters))


def _in_order(changes: Changes) -> Changes:
    """Without those that change nothing."""
    kept: Changes = []
    for change in sorted(changes, key=lambda change: change[0]):
        if not kept or kept[-1][1] != change[1]:
            kept.append(change)
    return kept


def _at(changes: Changes, quarters: float, otherwise: int) -> int:
    index = bisect_right(changes, quarters, key=lambda change: change[0])
    return changes[index - 1][1] if index else otherwise
