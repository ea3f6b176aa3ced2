"""The notes, tempos and meters in a Standard MIDI File, still unrounded."""

import io
from bisect import bisect_right
from collections import defaultdict, deque
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import mido
from mido.midifiles.meta import MetaSpec_key_signature, add_meta_spec

from songs.errors import BadInput
from songs.formats.files import read_bytes
from songs.score import check_size

_DRUM_CHANNEL = 9
_DEFAULT_MICROSECONDS_PER_QUARTER = 500_000


class _AnyKeySignature(MetaSpec_key_signature):  # type: ignore[misc]
    """mido gives up on a whole file at an impossible key, which other players ignore."""

    type = "key_signature"

    def decode(self, message: Any, data: Any) -> None:
        try:
            super().decode(message, data)
        except (mido.KeySignatureError, IndexError):
            message.key = "C"


add_meta_spec(_AnyKeySignature)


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


@dataclass
class MidiFile:
    title: str
    tracks: list[MidiTrack]
    seconds_per_quarter: list[tuple[float, float]]
    meters: list[tuple[float, int, int]]

    def __post_init__(self) -> None:
        self._starts_s = [0.0]
        self._starts_quarters = [start for start, _ in self.seconds_per_quarter]
        for (start, pace), end in zip(self.seconds_per_quarter, self._starts_quarters[1:], strict=False):
            self._starts_s.append(self._starts_s[-1] + (end - start) * pace)

    def seconds_at(self, quarters: float) -> float:
        index = bisect_right(self._starts_quarters, quarters) - 1
        start, pace = self.seconds_per_quarter[index]
        return self._starts_s[index] + (quarters - start) * pace


def read_midi_file(path: Path) -> MidiFile:
    file = _parse(read_bytes(path))
    paces = {0.0: _DEFAULT_MICROSECONDS_PER_QUARTER / 1e6}
    meters = {0.0: (4, 4)}
    tracks: list[MidiTrack] = []
    title = ""
    for index, messages in enumerate(file.tracks):
        ticks = 0
        timed = []
        for message in messages:
            ticks += message.time
            quarters = ticks / file.ticks_per_beat
            if message.type == "set_tempo" and message.tempo:
                paces[quarters] = message.tempo / 1e6
            elif message.type == "time_signature" and message.numerator:
                meters[quarters] = (message.numerator, message.denominator)
            elif message.type in ("note_on", "note_off") and message.channel != _DRUM_CHANNEL:
                timed.append((quarters, message))
        name = _decoded(messages.name)
        channels = _notes_by_channel(timed, end_quarters=ticks / file.ticks_per_beat)
        tracks += [MidiTrack(name, notes) for notes in channels]
        if index == 0 and not channels:
            title = name
    check_size(notes=sum(len(track.notes) for track in tracks))
    return MidiFile(title, tracks, sorted(paces.items()), [(at, *meters[at]) for at in sorted(meters)])


def _parse(data: bytes) -> Any:
    header = data.find(b"MThd", 0, 256)
    if header < 0:
        raise BadInput("It is not a MIDI file. Export it as a Standard MIDI File.")
    try:
        file = mido.MidiFile(file=io.BytesIO(data[header:]), clip=True)
    except EOFError as error:
        raise BadInput("The MIDI file is cut short. Export or download it again.") from error
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise BadInput(f"The MIDI file is damaged ({error}). Export it again.") from error
    if file.ticks_per_beat <= 0:
        raise BadInput("The MIDI file is timed in frames, not beats. Export it with a musical time base.")
    return file


def _notes_by_channel(timed: list[tuple[float, Any]], end_quarters: float) -> list[list[MidiNote]]:
    held: dict[tuple[int, int], deque[tuple[float, int]]] = defaultdict(deque)
    channels: dict[int, list[MidiNote]] = defaultdict(list)
    for quarters, message in timed:
        presses = held[message.channel, message.note]
        if message.type == "note_on" and message.velocity:
            presses.append((quarters, message.velocity))
        elif presses:
            start, velocity = presses.popleft()
            channels[message.channel].append(MidiNote(message.note, start, quarters, velocity))
    for (channel, pitch), presses in held.items():
        for start, velocity in presses:
            channels[channel].append(MidiNote(pitch, start, min(end_quarters, start + 4), velocity))
    return [sorted(notes, key=lambda note: note.start_quarters) for _, notes in sorted(channels.items())]


def _decoded(name: str) -> str:
    """mido reads all text as Latin-1, while today's programs write UTF-8."""
    try:
        return name.encode("latin-1").decode("utf-8").strip("\0 ")
    except UnicodeError:
        return name.strip("\0 ")
