"""Which of several readings of one performance a musician would write."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import log, log2, sqrt

import numpy as np

from music_machine.listening.accents import Accents
from music_machine.listening.bar_places import BAR, BEAT, HALF_BAR, STEPS_IN_A_QUARTER, Places
from music_machine.listening.rhythm_decoding import Steps
from music_machine.whole_take.recording import Struck

_TRUST_IN_USUAL_RHYTHMS = 3.0
USUAL_BEATS_A_MINUTE, _USUAL_IN_COMPOUND_TIME = 100, 80
_FIGURE = 4
# Fitted to other takes than those that benchmarks/written_down.py measures, and rounded.
_WEIGHTS = {
    **{"timing": 3.2, "unusual_rhythms": 1.7, "changing_rhythms": 1.9, "displaced_figures": 3.5},
    **{"length": 7.0, "depth": 1.2, "size": 1.1, "loudness": 0.8, "new_harmony": 2.5},
    **{"too_fast": 13.0, "too_slow": 24.0, "only_long_notes": 12.0},
    **{"unlike_bars": 8.0, "opening": 2.0, "weak_ending": 0.5, "triple": 2.8, "compound": 1.0},
    "three_in_even_notes": 2.8,
}


@dataclass(frozen=True)
class Reading:
    places: Places
    quarter_s: float
    steps: Steps
    timing_cost: float


def best_of(readings: Iterable[Reading], chords: Sequence[Sequence[Struck]], accents: Accents) -> Reading:
    def cost(reading: Reading) -> float:
        return sum(_WEIGHTS[name] * value for name, value in faults_of(reading, chords, accents).items())

    return min(readings, key=cost)


def moves_in(reading: Reading) -> list[tuple[int, int]]:
    """From each chord's place to the next one's, by their numbers."""
    places = reading.places
    return list(pairwise(np.searchsorted(places.steps, np.unique(reading.steps) % places.bar_steps).tolist()))


def faults_of(reading: Reading, chords: Sequence[Sequence[Struck]], accents: Accents) -> dict[str, float]:
    """What adds up over the chords is scaled down for a long piece, whose evidence repeats itself."""
    places, meter = reading.places, reading.places.meter
    numbers = np.searchsorted(places.steps, reading.steps % places.bar_steps)
    levels, strengths = places.levels[numbers], places.accents[numbers]
    strengths = strengths - strengths.mean()
    summed = {
        "timing": reading.timing_cost,
        "unusual_rhythms": -sum(log(places.chances[move]) for move in moves_in(reading)),
        "changing_rhythms": _cost_of_new_rhythms(reading),
        "displaced_figures": _displaced_figures(reading, chords),
        **{name: -float(accent @ strengths) for name, accent in accents._asdict().items()},
    }
    are_even = len(set(np.diff(np.unique(reading.steps)))) == 1
    usual_beats = _USUAL_IN_COMPOUND_TIME if meter.compound else USUAL_BEATS_A_MINUTE
    octaves_off = log2(60 / reading.quarter_s / float(meter.beat_quarters) / usual_beats)
    return {
        **{name: value / sqrt(len(chords)) for name, value in summed.items()},
        "too_fast": max(0, octaves_off) ** 2,
        "too_slow": min(0, octaves_off) ** 2 * min(1.0, 0.2 + 3 * float(np.mean(levels > BEAT))),
        "only_long_notes": 4 * int(np.sum(np.diff(reading.steps) <= STEPS_IN_A_QUARTER)) < len(chords) - 1,
        "unlike_bars": _unlike_bars(reading),
        "opening": -log(places.openings[numbers[0]]),
        "weak_ending": {BAR: 0, HALF_BAR: 0.5, BEAT: 1}.get(int(levels[-1]), 2),
        "triple": meter.count == 3,
        "compound": meter.compound,
        # Single notes of one length say nothing of the meter, and their small differences are mostly chance.
        "three_in_even_notes": meter.count % 3 == 0 and are_even and len(set(map(len, chords))) == 1,
    }


def _cost_of_new_rhythms(reading: Reading) -> float:
    """A rhythm costs less each time that it comes again at the same place in the bar."""
    seen: Counter[tuple[int, int]] = Counter()
    visits: Counter[int] = Counter()
    cost = 0.0
    for move in moves_in(reading):
        expected = seen[move] + _TRUST_IN_USUAL_RHYTHMS * reading.places.chances[move]
        cost -= log(expected / (visits[move[0]] + _TRUST_IN_USUAL_RHYTHMS))
        seen[move] += 1
        visits[move[0]] += 1
    return cost


def _unlike_bars(reading: Reading) -> float:
    """The share of the time in which the notes' lengths are not those of one, two or four bars later."""
    starts, bar = np.unique(reading.steps), reading.places.bar_steps
    lengths = dict(zip(starts.tolist(), np.diff(starts).tolist(), strict=False))
    shares = [1.0]
    for lag in (bar, 2 * bar, 4 * bar):
        compared = {start: length for start, length in lengths.items() if start + lag < starts[-1]}
        unlike = sum(length for start, length in compared.items() if lengths.get(start + lag) != length)
        if 3 * len(compared) > len(lengths):
            shares.append(unlike / sum(compared.values()))
    return min(shares) if shares[1:] else 0.5


def _displaced_figures(reading: Reading, chords: Sequence[Sequence[Struck]]) -> int:
    """How often a few notes of the tune come again, but elsewhere in the bar. Half a bar counts half."""
    tops = [max(note.pitch for note in chord) for chord in chords]
    last_seen: dict[tuple[int, ...], int] = {}
    count, bar = 0, reading.places.bar_steps
    for index, step in enumerate(reading.steps[: 1 - _FIGURE].tolist()):
        figure = tuple(tops[index : index + _FIGURE])
        if figure in last_seen and (apart := (step - last_seen[figure]) % bar):
            count += 1 if 2 * apart == bar and reading.places.meter.count != 3 else 2
        last_seen[figure] = step
    return count
