"""Which hands played, and in which key: the reading of a take whose path through the score costs least."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from music_machine.judging.passage import Hands, Passage
from music_machine.whole_take.chords import Chords
from music_machine.whole_take.recording import Struck
from music_machine.whole_take.viterbi import Step, find_path

_GOOD_COST_PER_NOTE, _COST_OF_A_HAND_PER_NOTE = 0.75, 0.05
_SHARE_FOR_ANOTHER_KEY = 0.4


@dataclass(frozen=True)
class Reading:
    passage: Passage
    hands: Hands
    semitones: int
    played: Sequence[Struck]
    chords: Chords
    steps: list[Step]
    cost_per_note: float


def best_reading(passage: Passage, played: Sequence[Struck]) -> Reading:
    """The further readings are tried only where the plain one fits badly."""

    @cache
    def part_of(hands: Hands) -> Passage:
        # By itself, a hand also has the keys that it shares with the other.
        return (
            passage
            if hands == "both"
            else Passage(passage.score, passage.segment, passage.tempo_multiplier, hands)
        )

    def read(hands: Hands, semitones: int = 0, choices: Sequence[Hands] = ("both",)) -> Reading:
        moved = (
            [n._replace(pitch=min(max(n.pitch - semitones, 0), 127)) for n in played] if semitones else played
        )
        steps, cost = find_path(chords := Chords(part_of(hands), choices), moved)
        return Reading(part_of(hands), hands, semitones, moved, chords, steps, cost / len(played))

    best = read("both")
    every: tuple[Hands, ...] = (
        ("both", "right", "left") if len({note.hand for note in passage.notes}) > 1 else ("both",)
    )
    for hands in every:
        if best.cost_per_note > _GOOD_COST_PER_NOTE and (
            shift := _likely_transposition(part_of(hands), played)
        ):
            other = read(hands, shift)
            best = other if other.cost_per_note < _SHARE_FOR_ANOTHER_KEY * best.cost_per_note else best
    troubled = best.cost_per_note > _GOOD_COST_PER_NOTE or _has_gaps(best.steps, best.chords)
    if troubled and every[1:] and best.hands == "both":
        best = read("both", best.semitones, every)
        mostly, count = Counter(best.chords.hands[step.place] for step in best.steps).most_common(1)[0]
        if mostly != "both" and count > len(best.steps) / 2:
            alone = read(mostly, best.semitones)
            best = alone if alone.cost_per_note <= best.cost_per_note + _COST_OF_A_HAND_PER_NOTE else best
    return best


def _likely_transposition(passage: Passage, played: Sequence[Struck]) -> int:
    written, heard = (
        np.bincount([n.pitch for n in notes], minlength=128) ** 0.5 for notes in (passage.notes, played)
    )
    return int(np.correlate(heard, written, "full")[127 - 36 : 127 + 37].argmax()) - 36


def _has_gaps(steps: list[Step], chords: Chords) -> bool:
    """Somewhere, for a good while, far fewer notes were played than are written."""
    due = np.cumsum(chords.sizes)[[step.place for step in steps]]
    owed = np.diff(due, prepend=due[0]).clip(0, 12) - [len(step.notes) for step in steps]
    return bool(np.convolve(owed, np.ones(8)).max() >= 10 or owed.mean() > 0.3)
