"""A fresh phrase, made only of notes and rhythms that the learner has played right."""

import random
from collections.abc import Collection
from dataclasses import replace
from fractions import Fraction
from typing import TYPE_CHECKING

from learner.skills import SIGHT_READING, WEAK_BELOW
from music_machine.state import MachineState
from songs.score import Meter, Note, Part, Score, Tempo, assemble, lay_bars

if TYPE_CHECKING:
    from learner.store.learner import Learner

TITLE = "Sight-reading"
_BARS, _QUARTERS_PER_MINUTE = 4, 72
_FIRST_LENGTHS = (Fraction(1), Fraction(2))
_FIGURES = [
    tuple(map(Fraction, figure.split()))
    for figure in ("2", "1 1", "1 1/2 1/2", "1/2 1/2 1", "1/2 1/2 1/2 1/2", "3/2 1/2")
]
_FEWEST_PITCHES = 3


def phrase_for(learner: "Learner", state: MachineState) -> Score:
    skills = learner.skills("note", "rhythm", instrument=state.instrument)
    known = [key for key, skill in skills if skill.recent >= WEAK_BELOW]
    pitches = [int(key.name) for key in known if key.kind == "note"]
    return phrase(
        state, pitches, [Fraction(key.name) for key in known if key.kind == "rhythm"], random.Random()
    )


def phrase(
    state: MachineState, pitches: Collection[int], lengths: Collection[Fraction], chance: random.Random
) -> Score:
    """A learner with fewer than three notes gets the first three of their instrument's lessons too."""
    wind = state.wind
    known = {pitch for pitch in pitches if (pitch in wind.holes if wind else 60 <= pitch <= 84)}
    if len(known) < _FEWEST_PITCHES:
        lowest = wind.first_note if wind else 60
        known |= {lowest, lowest + 2, lowest + 4}
    scale = sorted(known)
    figures = [figure for figure in _FIGURES if set(figure) <= {*lengths, *_FIRST_LENGTHS}]
    rhythm = [length for _ in range(2 * _BARS - 1) for length in chance.choice(figures)] + [Fraction(2)]
    # It is made backwards, so that it comes home to the lowest note or near it.
    places = [chance.randrange(min(2, len(scale)))]
    while len(places) < len(rhythm):
        steps = [step for step in (-1, -1, 1, 1, 1, 0, -2, 2) if 0 <= places[0] + step < len(scale)]
        places.insert(0, places[0] + chance.choice(steps))
    notes = [
        Note(scale[place], sum(rhythm[:index], Fraction(0)), rhythm[index])
        for index, place in enumerate(places)
    ]
    bars = lay_bars([(Fraction(4), Meter(4, 4))] * _BARS)
    parts = (Part("Tune", 1 if wind else 2),)
    score = assemble(TITLE, notes, bars, [Tempo(Fraction(0), _QUARTERS_PER_MINUTE)], parts)
    return replace(score, identity=SIGHT_READING)
