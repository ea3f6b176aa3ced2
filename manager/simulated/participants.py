"""Simulated participants of a study. Their rules are our own guesses, fitted to nobody.

They take no notice of gloves, display or teacher. So conditions differ only by what is planted.
"""

import random
from collections import Counter

from manager.simulated.slips import play
from music_machine.instruments.take import Take
from music_machine.judging.passage import Written
from music_machine.state import MachineState

_FIRST_SLIP_RATES, _LAST_SLIP_RATES = (0.45, 0.75), (0.15, 0.3)
_LEARNED_IN_A_TAKE = (0.12, 0.35)
_SPREAD_OF_SONGS, _SPREAD_OF_LIKING = 0.06, 0.03
_EASIER_IN_LATER_PARTS = 0.02
_FORGOTTEN_IN_A_DAY = 0.08


class SimulatedParticipant:
    """Slips less with each take of a song, and forgets over days. People, songs and the order all matter."""

    def __init__(self, seed: str) -> None:
        self._seed = seed
        self._chance = chance = random.Random(seed)
        self._first_rate = chance.uniform(*_FIRST_SLIP_RATES)
        self._last_rate = chance.uniform(*_LAST_SLIP_RATES)
        self._learning = chance.uniform(*_LEARNED_IN_A_TAKE)
        self._takes: Counter[int] = Counter()

    def play(self, state: MachineState, order: int, days_later: int, advantage: float) -> Take:
        """`order` is the song's place among theirs. `advantage` adds to each note's chance to be right."""
        learned = 1 - (1 - self._learning) ** self._takes[order]
        learned *= (1 - _FORGOTTEN_IN_A_DAY) ** days_later
        liking = random.Random(f"{self._seed} {order}").uniform(-1, 1) * _SPREAD_OF_LIKING
        difficulty = random.Random(state.song.title).random() * _SPREAD_OF_SONGS
        rate = self._first_rate + learned * (self._last_rate - self._first_rate + difficulty + liking)
        rate -= advantage + (_EASIER_IN_LATER_PARTS * learned if order > 1 else 0.0)
        self._takes[order] += 1

        def slips_on(_: Written) -> set[str]:
            slips = self._chance.random() < rate
            return {self._chance.choice(("wrong", "wrong", "wrong", "missed"))} if slips else set()

        return play(state, slips_on, state.passage())

    def rate(self, lowest: int, highest: int) -> int:
        return round(self._chance.triangular(lowest, highest))
