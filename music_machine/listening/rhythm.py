"""The meter, the tempo and the note values of a performance that has no score."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from music_machine.listening.accents import Accents, accents_of
from music_machine.listening.bar_places import STEPS_IN_A_QUARTER, Places, places_in
from music_machine.listening.rhythm_choice import USUAL_BEATS_A_MINUTE, Reading, best_of, moves_in
from music_machine.listening.rhythm_decoding import Floats, Steps, decode
from music_machine.whole_take.recording import Struck
from songs.score import Meter

_TOGETHER_S, _WIDEST_CHORD_S = 0.04, 0.08
_METERS = (Meter(4, 4), Meter(3, 4), Meter(6, 8))
_QUARTERS_A_MINUTE = np.geomspace(48, 190, 8)
_HALF_OF = {Meter(4, 4): Meter(4, 4), Meter(6, 8): Meter(3, 4)}
"""The meter that half a bar has, with its values doubled."""
_NEARER_USUAL_IF_DOUBLED = USUAL_BEATS_A_MINUTE / 2**0.5
_LEAST_SHARE_OF_EIGHTHS, _MOST_SHARE_QUICKER = 0.5, 0.05
_CHORDS_TO_CHOOSE_BY = 160
_TRUST_IN_USUAL_RHYTHMS = 6.0


@dataclass(frozen=True)
class Rhythm:
    meter: Meter
    quarter_s: float
    """The usual length of a quarter note."""
    chords: list[list[Struck]]
    """The notes that begin together, in order."""
    steps: Steps
    """Where each chord is, from the bar line before the first. Neighbours may share a place."""


def rhythm_of(notes: Sequence[Struck]) -> Rhythm:
    """Each meter and tempo is tried on the opening. The best reading of it then guides that of the whole."""
    chords = chords_of(notes)
    opening = chords[:_CHORDS_TO_CHOOSE_BY]
    best = best_of(readings_of(opening, accents := accents_of(opening)), opening, accents)
    onsets_s, places = _onsets_of(chords), _drawn_towards(best)
    steps = best.steps
    if len(chords) > len(opening):
        steps = decode(onsets_s, accents_of(chords).overall, places, best.quarter_s).steps
    quarter_s = _usual_quarter_s(onsets_s, steps) or best.quarter_s
    steps = _with_long_silences(steps, onsets_s, places, quarter_s)
    return _in_usual_values(Rhythm(places.meter, quarter_s, chords, steps))


def chords_of(notes: Sequence[Struck]) -> list[list[Struck]]:
    chords: list[list[Struck]] = []
    for note in notes:
        follows_closely = chords and note.onset_s - chords[-1][-1].onset_s < _TOGETHER_S
        if follows_closely and note.onset_s - chords[-1][0].onset_s < _WIDEST_CHORD_S:
            chords[-1].append(note)
        else:
            chords.append([note])
    return chords


def readings_of(chords: list[list[Struck]], accents: Accents) -> Iterator[Reading]:
    """Each also with its bar lines on the other beats."""
    onsets_s = _onsets_of(chords)
    for places in map(places_in, _METERS):
        for quarters_a_minute in _QUARTERS_A_MINUTE:
            decoded = decode(onsets_s, accents.overall, places, 60 / quarters_a_minute)
            quarter_s = _usual_quarter_s(onsets_s, decoded.steps) or 60 / quarters_a_minute
            for shift in range(0, places.bar_steps, places.beat_steps):
                steps = decoded.steps - decoded.steps[0] + (decoded.steps[0] + shift) % places.bar_steps
                yield Reading(places, quarter_s, steps, decoded.timing_cost)


def _in_usual_values(rhythm: Rhythm) -> Rhythm:
    """Bars come in pairs, so two are easily read as one. Then the beat is very slow, and only ever halved."""
    moves = np.diff(np.unique(rhythm.steps))
    eighth = STEPS_IN_A_QUARTER // 2
    if rhythm.meter not in _HALF_OF or 60 / rhythm.quarter_s >= _NEARER_USUAL_IF_DOUBLED or not len(moves):
        return rhythm
    if np.mean(moves == eighth) < _LEAST_SHARE_OF_EIGHTHS or np.mean(moves < eighth) > _MOST_SHARE_QUICKER:
        return rhythm
    meter, steps = _HALF_OF[rhythm.meter], 2 * rhythm.steps
    silent = steps[0] - steps[0] % places_in(meter).bar_steps
    return Rhythm(meter, rhythm.quarter_s / 2, rhythm.chords, steps - silent)


def _onsets_of(chords: list[list[Struck]]) -> Floats:
    return np.array([(chord[0].onset_s + chord[-1].onset_s) / 2 for chord in chords])


def _usual_quarter_s(onsets_s: Floats, steps: Steps) -> float | None:
    """Measured over a few bars at a time, so that neither jitter nor a pause counts for much."""
    if steps[-1] == steps[0]:
        return None
    later = np.searchsorted(steps, steps + min(8 * STEPS_IN_A_QUARTER, steps[-1] - steps[0]))
    earlier = np.flatnonzero(later < len(steps))
    paces = (onsets_s[later[earlier]] - onsets_s[earlier]) / (steps[later[earlier]] - steps[earlier])
    return float(np.median(paces)) * STEPS_IN_A_QUARTER


def _drawn_towards(reading: Reading) -> Places:
    """Its places, where its own opening and its own rhythms are likelier than usual."""
    places = reading.places
    counts = _TRUST_IN_USUAL_RHYTHMS * places.chances
    for move in moves_in(reading):
        counts[move] += 1
    chances = 0.9 * counts / counts.sum(axis=1, keepdims=True) + 0.1 * places.chances
    return replace(places, chances=chances, openings=np.where(places.steps == reading.steps[0], 1.0, 1e-30))


def _with_long_silences(steps: Steps, onsets_s: Floats, places: Places, quarter_s: float) -> Steps:
    """A hesitation is not written, but whole bars of silence are."""
    unwritten = np.diff(onsets_s) / quarter_s * STEPS_IN_A_QUARTER - np.diff(steps)
    bars = np.maximum(0, unwritten // places.bar_steps).astype(int)
    return np.asarray(steps + places.bar_steps * np.cumsum([0, *bars]))
