"""The notes, pedalling, tempos, meters and keys in a Standard MIDI File, still unrounded."""

from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from songs.caching import Caching
from songs.encodings import encoding_of
from songs.files import read_bytes
from songs.formats.midi_bytes import META, MidiEvent, parse_midi
from songs.score import MAX_BEATS_IN_BAR, check_size

DRUM_CHANNEL = 9
NOTE_OFF, NOTE_ON, CONTROLLER, _PROGRAM, PITCH_BEND = 0x80, 0x90, 0xB0, 0xC0, 0xE0
_SUSTAIN, _RESET_CONTROLLERS, _SILENCING = 64, 121, (120, *range(123, 128))
_NAME, _TEMPO, _METER, _KEY = 0x03, 0x51, 0x58, 0x59
_DEFAULT_SECONDS_PER_QUARTER = 0.5
_LONGEST_UNENDED_QUARTERS = 4


@dataclass(frozen=True)
class MidiNote:
    pitch: int
    start_quarters: float
    end_quarters: float
    velocity: int


@dataclass
class MidiTrack:
    name: str
    notes: list[MidiNote] = field(default_factory=list)
    channel: int = 0


@dataclass
class MidiFile(Caching):
    """All places are in quarter notes."""

    title: str = ""
    tracks: list[MidiTrack] = field(default_factory=list)
    seconds_per_quarter: dict[float, float] = field(default_factory=dict)
    meters: dict[float, tuple[int, int]] = field(default_factory=lambda: {0.0: (4, 4)})
    keys: dict[float, int] = field(default_factory=dict)
    pedal: list[tuple[float, bool]] = field(default_factory=list)
    drums: list[MidiNote] = field(default_factory=list)
    """The notes on the drum channel, which are in none of the tracks."""
    controls: list[tuple[float, tuple[int, int, int]]] = field(default_factory=list)
    """The bytes of each pitch bend, and of each controller that neither sustains nor ends notes."""
    programs: set[int] = field(default_factory=set)
    program_changes: dict[int, list[tuple[float, int]]] = field(default_factory=dict)
    pedal_changes: dict[int, list[tuple[float, int]]] = field(default_factory=dict)
    """Both by channel. The pedal is 1 when it is down."""
    chunks: dict[bytes, bytes] = field(default_factory=dict)
    faults: int = 0

    @property
    def has_drums(self) -> bool:
        return bool(self.drums)

    @property
    def warnings(self) -> tuple[str, ...]:
        if not self.faults:
            return ()
        return (f"{self.faults} bad MIDI event{'s were' if self.faults > 1 else ' was'} passed over.",)

    @cached_property
    def paces(self) -> list[tuple[float, float]]:
        return sorted(({0.0: _DEFAULT_SECONDS_PER_QUARTER} | self.seconds_per_quarter).items())

    def seconds_at(self, quarters: float) -> float:
        index = bisect_right(self.paces, quarters, key=lambda change: change[0]) - 1
        start, pace = self.paces[index]
        return self._starts_s[index] + (quarters - start) * pace

    @cached_property
    def _starts_s(self) -> list[float]:
        starts_s = [0.0]
        for (start, pace), (end, _) in zip(self.paces, self.paces[1:], strict=False):
            starts_s.append(starts_s[-1] + (end - start) * pace)
        return starts_s


def read_midi_file(path: Path) -> MidiFile:
    parsed = parse_midi(read_bytes(path))
    file, origin = MidiFile(chunks=parsed.chunks, faults=parsed.faults), 0.0
    encoding = encoding_of(b" ".join(map(_name_in, parsed.tracks)))
    for index, events in enumerate(parsed.tracks):
        timed = [(origin + event.ticks / parsed.ticks_per_quarter, event) for event in events]
        for quarters, event in timed:
            if event.status == META and not (parsed.timed_in_frames and event.first == _TEMPO):
                _read_meta(event, quarters, file)
        name = _name_in(events).decode(encoding, "replace").strip("\0 ")
        channels = _notes_by_channel(timed, file)
        file.drums += channels.pop(DRUM_CHANNEL, [])
        file.tracks += [MidiTrack(name, notes, channel) for channel, notes in channels.items()]
        check_size(notes=sum(len(track.notes) for track in file.tracks))
        if index == 0 and not channels:
            file.title = name
        if parsed.one_after_another and timed:
            origin = timed[-1][0]
    file.pedal.sort(key=lambda change: change[0])
    return file


def _read_meta(event: MidiEvent, quarters: float, file: MidiFile) -> None:
    data = event.data
    if event.first == _TEMPO and len(data) >= 3 and any(data[:3]):
        file.seconds_per_quarter[quarters] = int.from_bytes(data[:3]) / 1e6
    elif event.first == _METER and len(data) >= 2 and 0 < data[0] <= MAX_BEATS_IN_BAR and data[1] <= 6:
        file.meters[quarters] = (data[0], 2 ** data[1])
    elif event.first == _KEY and data and abs(fifths := int.from_bytes(data[:1], signed=True)) <= 7:
        file.keys[quarters] = fifths
    else:
        file.faults += event.first in (_TEMPO, _METER, _KEY)


def _notes_by_channel(timed: list[tuple[float, MidiEvent]], file: MidiFile) -> dict[int, list[MidiNote]]:
    held: dict[int, dict[int, list[tuple[float, int]]]] = defaultdict(dict)
    channels: dict[int, list[MidiNote]] = defaultdict(list)

    def release_all(channel: int, quarters: float) -> None:
        channels[channel] += [
            MidiNote(pitch, start, min(quarters, start + _LONGEST_UNENDED_QUARTERS), velocity)
            for pitch, presses in held.pop(channel, {}).items()
            for start, velocity in presses
        ]

    for quarters, (_, status, first, second, _) in timed:
        kind, channel = status & 0xF0, status & 0x0F
        if kind == NOTE_ON and second:
            held[channel].setdefault(first, []).append((quarters, second))
        elif kind in (NOTE_ON, NOTE_OFF) and (presses := held[channel].get(first)):
            start, velocity = presses.pop(0)
            channels[channel].append(MidiNote(first, start, quarters, velocity))
        elif kind == CONTROLLER and first == _SUSTAIN:
            file.pedal.append((quarters, second >= 64))
            file.pedal_changes.setdefault(channel, []).append((quarters, int(second >= 64)))
        elif kind == CONTROLLER and first == _RESET_CONTROLLERS and file.pedal and file.pedal[-1][1]:
            file.pedal.append((quarters, False))
            file.pedal_changes.setdefault(channel, []).append((quarters, 0))
        elif kind == CONTROLLER and first in _SILENCING:
            release_all(channel, quarters)
        elif kind in (CONTROLLER, PITCH_BEND):
            file.controls.append((quarters, (status, first, second)))
        elif kind == _PROGRAM:
            file.programs.add(first)
            file.program_changes.setdefault(channel, []).append((quarters, first))
    for channel in list(held):
        release_all(channel, timed[-1][0])
    return {
        channel: sorted(notes, key=lambda note: note.start_quarters)
        for channel, notes in sorted(channels.items())
        if notes
    }


def _name_in(events: list[MidiEvent]) -> bytes:
    return next((event.data for event in events if (event.status, event.first) == (META, _NAME)), b"")
