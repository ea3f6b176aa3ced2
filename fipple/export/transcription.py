"""A transcription as MIDI that opens as a score. Its tempo follows the player, so every note keeps its time
in seconds and still falls in its place in the bar."""

import io
from bisect import bisect_right
from fractions import Fraction
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, NamedTuple

from fipple.export.midi import FLUTE_PROGRAM, PIANO_PROGRAM, recording_as_midi
from music_machine.listening.written_down import WrittenDown
from music_machine.whole_take.recording import Recording
from music_machine.whole_take.stored_hearing import hearing_chunk
from songs.formats.midi_written import TICKS_IN_A_QUARTER, written_chunk
from songs.pitch import pitch_name

if TYPE_CHECKING:
    from mido import MidiTrack

_LEEWAY_QUARTERS = 0.025
_SHORTEST_QUARTER_US, _LONGEST_QUARTER_US = 100, 2**24 - 1
_CLOCKS_IN_A_QUARTER = 24


class _Pace(NamedTuple):
    tick: int
    time_s: float
    quarter_us: int

    def time_at(self, tick: int) -> float:
        return self.time_s + (tick - self.tick) / TICKS_IN_A_QUARTER * self.quarter_us / 1e6

    def quarter_us_to_reach(self, tick: int, time_s: float) -> float:
        return 1e6 * (time_s - self.time_s) * TICKS_IN_A_QUARTER / (tick - self.tick)


def transcription_as_midi(recording: Recording, written: WrittenDown | None, piano: bool) -> bytes:
    import mido

    program = PIANO_PROGRAM if piano else FLUTE_PROGRAM
    if not written:
        return recording_as_midi(recording, program)
    lead_in = _lead_in_quarters(written)
    places = [(round((lead_in + at) * TICKS_IN_A_QUARTER), time_s) for at, time_s in written.places]
    paces = _paces_through(places, round(60e6 / written.score.tempo_at(0)))
    # At 60 quarter notes a minute a second is a quarter note, so this writes them at their ticks.
    notes = recording_as_midi(_in_quarters(recording, paces, places[0]), program, 60)
    midi = mido.MidiFile(file=io.BytesIO(notes))
    midi.tracks[0] = _first_track(written, paces)
    midi.save(file=(file := io.BytesIO()))
    events = zip(accumulate(event.time for event in midi.tracks[1]), midi.tracks[1], strict=True)
    played = ((tick, event.note) for tick, event in events if event.type == "note_on" and event.velocity)
    return file.getvalue() + hearing_chunk(recording.hearing) + written_chunk(written.score, lead_in, played)


def keynote_of(written: WrittenDown) -> str:
    fifths = written.score.fifths_at(0)
    return pitch_name(60 + (7 * fifths + (9 if written.minor else 0)) % 12, fifths)[:-1]


def _lead_in_quarters(written: WrittenDown) -> Fraction:
    """The silence before the score fills whole bars, so that every program finds the same bar lines."""
    first_bar, (start, time_s) = written.score.bars[0], written.places[0]
    bar = first_bar.meter.bar_quarters
    least = bar - first_bar.length_quarters
    silent = time_s * written.score.tempo_at(0) / 60 - float(least + start)
    needs_a_bar = least + start == 0 and silent > _LEEWAY_QUARTERS
    return least + bar * max(int(needs_a_bar), round(silent / bar))


def _paces_through(places: list[tuple[int, float]], usual_us: int) -> list[_Pace]:
    """As few changes as keep every note near its place. The file opens with the usual pace, as its mark."""
    leeway_s = _LEEWAY_QUARTERS * usual_us / 1e6
    paces = [_Pace(0, 0.0, usual_us)]
    first_tick, first_s = places[0]
    if first_tick and abs(paces[0].time_at(first_tick) - first_s) > leeway_s / 10:
        silence = _Pace(1, paces[0].time_at(1), usual_us)
        paces.append(silence._replace(quarter_us=_possible(silence.quarter_us_to_reach(first_tick, first_s))))
    index, tick = 1, first_tick
    while index < len(places):
        pace = _Pace(tick, paces[-1].time_at(tick), usual_us)
        lowest, highest, wanted = 0.0, float("inf"), float(usual_us)
        while index < len(places):
            low, exact, high = (
                pace.quarter_us_to_reach(places[index][0], places[index][1] + off_s)
                for off_s in (-leeway_s, 0, leeway_s)
            )
            if tick > pace.tick and (low > highest or high < lowest):
                break
            lowest, highest, wanted = max(lowest, low), min(highest, high), exact
            tick, index = places[index][0], index + 1
        chosen = usual_us if lowest <= usual_us <= highest else min(max(wanted, lowest), highest)
        paces.append(pace._replace(quarter_us=_possible(chosen)))
    paces.append(_Pace(tick, paces[-1].time_at(tick), usual_us))
    last_at_each_tick = list({pace.tick: pace for pace in paces}.values())
    changes = (now for before, now in pairwise(last_at_each_tick) if now.quarter_us != before.quarter_us)
    return [last_at_each_tick[0], *changes]


def _possible(quarter_us: float) -> int:
    return min(max(round(quarter_us), _SHORTEST_QUARTER_US), _LONGEST_QUARTER_US)


def _in_quarters(recording: Recording, paces: list[_Pace], first: tuple[int, float]) -> Recording:
    def quarters(time_s: float) -> float:
        pace = paces[max(0, bisect_right(paces, time_s, key=lambda each: each.time_s) - 1)]
        found = pace.tick / TICKS_IN_A_QUARTER + (time_s - pace.time_s) * 1e6 / pace.quarter_us
        # A silence that is hurried through magnifies any rounding.
        return max(found, first[0] / TICKS_IN_A_QUARTER) if time_s >= first[1] and len(paces) > 1 else found

    notes = tuple(n._replace(onset_s=quarters(n.onset_s), end_s=quarters(n.end_s)) for n in recording.notes)
    return Recording(notes, tuple((quarters(down_s), quarters(up_s)) for down_s, up_s in recording.pedal))


def _first_track(written: WrittenDown, paces: list[_Pace]) -> "MidiTrack":
    from mido import MetaMessage, MidiTrack

    meter = written.score.bars[0].meter
    clocks = int(meter.beat_quarters * _CLOCKS_IN_A_QUARTER)
    track = MidiTrack()
    track.append(
        MetaMessage("time_signature", numerator=meter.count, denominator=meter.unit, clocks_per_click=clocks)
    )
    track.append(MetaMessage("key_signature", key=keynote_of(written) + ("m" if written.minor else "")))
    for before, pace in pairwise([paces[0], *paces]):
        track.append(MetaMessage("set_tempo", tempo=pace.quarter_us, time=pace.tick - before.tick))
    return track
