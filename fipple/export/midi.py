"""A recording or a tune as a MIDI file."""

import io

from music_machine.whole_take.recording import Recording, Struck
from music_machine.whole_take.stored_hearing import hearing_chunk
from songs.score import Meter, Score

PIANO_PROGRAM, FLUTE_PROGRAM = 0, 73
_TICKS_PER_QUARTER = 960
_SUSTAIN = 64
_LONGEST_QUARTER_US = 2**24 - 1
_COMMON_TIME = Meter(4, 4)


def tune_as_midi(tune: Score) -> bytes:
    notes = (
        Struck(tune.seconds_at(n.start_quarters), tune.seconds_at(n.end_quarters), n.pitch, 72)
        for n in tune.notes
    )
    return recording_as_midi(Recording(tuple(notes)), PIANO_PROGRAM, tune.tempo_at(0), tune.bars[0].meter)


def recording_as_midi(
    recording: Recording, program: int, quarters_per_minute: float = 120.0, meter: Meter = _COMMON_TIME
) -> bytes:
    import pretty_midi

    # It cuts the tempo down to whole microseconds, which would turn 499,999.999 into 499,999.
    quarter_us = min(round(60e6 / quarters_per_minute), _LONGEST_QUARTER_US) + 0.001
    midi = pretty_midi.PrettyMIDI(resolution=_TICKS_PER_QUARTER, initial_tempo=60e6 / quarter_us)
    midi.time_signature_changes.append(pretty_midi.TimeSignature(meter.count, meter.unit, 0))
    midi.instruments.append(instrument := pretty_midi.Instrument(program))
    tick_s = quarter_us / 1e6 / _TICKS_PER_QUARTER

    def ticks(start_s: float, end_s: float) -> tuple[int, int]:
        """At least one apart: a release on the tick of its own press would be written first."""
        start = max(0, round(start_s / tick_s))
        return start, max(start + 1, round(end_s / tick_s))

    struck_again: dict[int, int] = {}
    for onset_s, end_s, pitch, velocity in reversed(recording.notes):
        start, end = ticks(onset_s, end_s)
        end = min(end, struck_again.get(pitch, end))
        if end > start:
            struck_again[pitch] = start
            instrument.notes.append(pretty_midi.Note(velocity, pitch, start * tick_s, end * tick_s))
    for down_s, up_s in recording.pedal:
        down, up = ticks(down_s, up_s)
        instrument.control_changes += [
            pretty_midi.ControlChange(_SUSTAIN, 127, down * tick_s),
            pretty_midi.ControlChange(_SUSTAIN, 0, up * tick_s),
        ]
    midi.write(file := io.BytesIO())
    return file.getvalue() + hearing_chunk(recording.hearing)
