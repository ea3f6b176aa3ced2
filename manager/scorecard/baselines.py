"""Two teachers that ought to score low. They show that the scorecard can tell."""

import random
from collections.abc import Iterator

from manager.functions.calls import LoadSong, Wait
from manager.teachers.interface import Piece, Request, Speech, call_of
from music_machine import commands
from music_machine.haptics.settings import PRESETS
from songs.library import Library

_REMARKS = ("Well done.", "Let us try something.", "Shall we go on?", "Look at bar {bar}.", "Are you ready?")


class WaitingTeacher:
    """A baseline that never does anything."""

    label = "Only waits"

    def warm_up(self) -> None:
        """There is nothing to load."""

    def anticipate(self, request: Request) -> None:
        """The answer comes at once."""

    def overhear(self, request: Request, speech: str) -> None:
        """It remembers nothing."""

    def reply(self, request: Request) -> Iterator[Piece]:
        yield call_of(Wait())


class RandomTeacher(WaitingTeacher):
    """A baseline that makes calls at random."""

    label = "Calls at random"

    def __init__(self, chance: random.Random, library: Library) -> None:
        self._chance = chance
        self._library = library

    def reply(self, request: Request) -> Iterator[Piece]:
        chance, whole = self._chance, request.state.song.whole
        begin, end = sorted(chance.randint(whole.first_bar, whole.last_bar) for _ in range(2))
        choices = (
            commands.StartSession(),
            commands.InterruptSession(),
            commands.PlayReference(),
            commands.SetHapticMode(mode=chance.choice(list(PRESETS))),
            commands.ToggleVisual(state=chance.random() < 0.5),
            commands.HideScore(state=chance.random() < 0.5),
            commands.SelectSegment(begin=begin, end=end),
            commands.ModifyTempo(tempo_multiplier=chance.randint(5, 20) / 10),
            LoadSong(song_title=chance.choice([e.title for e in self._library.entries if e.built_in])),
        )
        yield Speech(chance.choice(_REMARKS).format(bar=begin))
        yield from map(call_of, chance.sample(choices, chance.randint(1, 2)))
        yield call_of(Wait())
