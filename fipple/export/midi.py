"""A recording or a tune as a MIDI file."""

import io
from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from music_machine.judging.passage import Passage
from music_machine.performing.performance import Performance
from music_machine.whole_take.recording import Recording, Struck
from music_machine.whole_take.stored_hearing import hearing_chunk
from songs.formats.midi_written import TICKS_IN_A_QUARTER
from songs.score import DRUMS, Meter, Score

if TYPE_CHECKING:
    import pretty_midi

PIANO_PROGRAM, FLUTE_PROGRAM = 0, 73
_SUSTAIN = 64
_LONGEST_QUARTER_US = 2**24 - 1
_COMMON_TIME = Meter(4, 4)


def tune_as_midi(tune: Score) -> bytes:
    notes = (
        Struck(tune.seconds_at(n.start_quarters), tune.seconds_at(n.end_quarters), n.pitch, 72)
        for n in tune.notes
    )
    return recording_as_midi(Recording(tuple(notes)), PIANO_PROGRAM, tune.tempo_at(0), tune.bars[0].meter)


def performance_as_midi(performance: Performance, passage: Passage) -> bytes:
    """The learner's part has the first track, and each instrument of a band has one more."""
    by_timbre = groupby(sorted(performance.band, key=lambda tone: tone.timbre), lambda tone: tone.timbre)
    players = [(performance.keys, performance.pedal), *((list(tones), ()) for _, tones in by_timbre)]
    tracks = [
        (
            Recording(tuple(Struck(t.onset_s, t.end_s, t.pitch, t.velocity) for t in tones), pedal),
            tones[0].timbre,
        )
        for tones, pedal in players
        if tones
    ]
    bar = passage.score.bar(passage.segment.first_bar)
    return _as_midi(tracks, passage.score.tempo_at(bar.start_quarters) * passage.tempo_multiplier, bar.meter)


def recording_as_midi(
    recording: Recording, program: int, quarters_per_minute: float = 120.0, meter: Meter = _COMMON_TIME
) -> bytes:
    return _as_midi([(recording, program)], quarters_per_minute, meter) + hearing_chunk(recording.hearing)


def _as_midi(tracks: Sequence[tuple[Recording, int]], quarters_per_minute: float, meter: Meter) -> bytes:
    import pretty_midi

    # It cuts the tempo down to whole microseconds, which would turn 499,999.999 into 499,999.
    quarter_us = min(round(60e6 / quarters_per_minute), _LONGEST_QUARTER_US) + 0.001
    midi = pretty_midi.PrettyMIDI(resolution=TICKS_IN_A_QUARTER, initial_tempo=60e6 / quarter_us)
    midi.time_signature_changes.append(pretty_midi.TimeSignature(meter.count, meter.unit, 0))
    tick_s = quarter_us / 1e6 / TICKS_IN_A_QUARTER
    midi.instruments += [_track(recording, program, tick_s) for recording, program in tracks]
    midi.write(file := io.BytesIO())
    return file.getvalue()


def _track(recording: Recording, program: int, tick_s: float) -> "pretty_midi.Instrument":
    import pretty_midi

    instrument = (
        pretty_midi.Instrument(0, is_drum=True) if program == DRUMS else pretty_midi.Instrument(program)
    )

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
    return instrument
