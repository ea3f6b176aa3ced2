"""A recording or a tune as a MIDI file."""

import io
from collections.abc import Iterable

import mido

from music_machine.whole_take.recording import Recording, Struck
from songs.score import Score

PIANO_PROGRAM, FLUTE_PROGRAM = 0, 73
_TICKS_PER_QUARTER = 960


def recording_as_midi(recording: Recording, program: int) -> bytes:
    return _midi(recording, 120.0, [mido.Message("program_change", program=program)])


def tune_as_midi(tune: Score) -> bytes:
    notes = (
        Struck(tune.seconds_at(n.start_quarters), tune.seconds_at(n.end_quarters), n.pitch, 72)
        for n in tune.notes
    )
    meter = mido.MetaMessage(
        "time_signature", numerator=tune.bars[0].meter.count, denominator=tune.bars[0].meter.unit
    )
    return _midi(Recording(tuple(notes)), tune.tempo_at(0), [meter])


def _midi(recording: Recording, quarters_per_minute: float, opening: Iterable[object]) -> bytes:
    def tick(at_s: float) -> int:
        return max(0, round(at_s * quarters_per_minute / 60 * _TICKS_PER_QUARTER))

    changes, next_tick = [], dict[int, int]()
    for onset_s, end_s, pitch, velocity in reversed(recording.notes):
        end = max(tick(end_s), tick(onset_s) + 1)
        if (end := min(end, next_tick.get(pitch, end))) > tick(onset_s):
            next_tick[pitch] = tick(onset_s)
            changes.append((tick(onset_s), 1, mido.Message("note_on", note=pitch, velocity=velocity)))
            changes.append((end, 0, mido.Message("note_off", note=pitch)))
    for down_s, up_s in recording.pedal:
        changes.append((tick(down_s), 1, mido.Message("control_change", control=64, value=127)))
        changes.append((max(tick(up_s), tick(down_s) + 1), 0, mido.Message("control_change", control=64)))
    track, reached = (
        mido.MidiTrack([mido.MetaMessage("set_tempo", tempo=mido.bpm2tempo(quarters_per_minute)), *opening]),
        0,
    )
    for at, _, message in sorted(changes, key=lambda change: change[:2]):
        track.append(message.copy(time=at - reached))
        reached = at
    mido.MidiFile(type=0, ticks_per_beat=_TICKS_PER_QUARTER, tracks=[track]).save(file=(file := io.BytesIO()))
    return file.getvalue()
