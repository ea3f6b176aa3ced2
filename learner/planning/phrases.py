"""Cuts a piece into phrases, and knows which bars have been met before."""

from collections.abc import Hashable
from itertools import pairwise

from music_machine.judging.passage import STAVES_OF, Hands
from songs.score import Note, Score, Segment, is_essential

_BONUS_FOR_A_REPEAT, _BONUS_FOR_A_BREATH, _BONUS_FOR_A_SECTION, _BONUS_FOR_FOURS = 0.8, 0.6, 3.0, 0.6


class Material:
    """A score as the planner sees it: its phrases, and which bars repeat earlier ones."""

    def __init__(self, score: Score) -> None:
        self.score = score
        self.notes: dict[int, list[Note]] = {bar.number: [] for bar in score.bars}
        for note in score.notes:
            if is_essential(note.marks):
                self.notes[score.bar_at(note.start_quarters).number].append(note)
        self._spelling = {hands: self._spelled(staves) for hands, staves in STAVES_OF.items()}

    def _spelled(self, staves: tuple[int, ...]) -> str:
        """A character for each bar, the same for the same notes, so that a repeat is found as text is."""
        kinds: dict[Hashable, int] = {}
        text = ""
        for bar in self.score.bars:
            own = (note for note in self.notes[bar.number] if note.staff in staves)
            shape = frozenset(
                (n.staff, n.pitch, n.start_quarters - bar.start_quarters, n.length_quarters) for n in own
            )
            text += chr(kinds.setdefault((bar.length_quarters, shape), len(kinds)))
        return text

    def met_before(self, bars: Segment, hands: Hands = "both") -> Segment | None:
        text, offset = self._spelling[hands], self.score.whole.first_bar
        found = text.find(
            text[bars.first_bar - offset : bars.last_bar - offset + 1], 0, bars.first_bar - offset
        )
        return None if found < 0 else Segment(found + offset, found + offset + len(bars) - 1)

    def new_bars(self, bars: Segment, hands: Hands = "both") -> list[int]:
        numbers = range(bars.first_bar, bars.last_bar + 1)
        return [
            n
            for n in numbers
            if self.plays(Segment(n, n), hands) and not self.met_before(Segment(n, n), hands)
        ]

    def plays(self, bars: Segment, hands: Hands = "both") -> bool:
        numbers = range(bars.first_bar, bars.last_bar + 1)
        return any(note.staff in STAVES_OF[hands] for number in numbers for note in self.notes[number])

    def phrases(self, usual_bars: int) -> list[Segment]:
        """The cheapest cuts: near the usual length, at breaths, and so that repeats stay whole."""
        whole = self.score.whole
        best: dict[int, tuple[float, Segment]] = {whole.first_bar - 1: (0.0, whole)}
        for last in range(whole.first_bar, whole.last_bar + 1):
            ending = self._worth_of_ending(last)
            firsts = range(max(whole.first_bar, last - usual_bars * 3 // 2), last + 1)
            options = (Segment(first, last) for first in firsts)
            best[last] = min(
                ((best[o.first_bar - 1][0] + self._cost(o, usual_bars) - ending, o) for o in options),
                key=lambda pair: pair[0],
            )
        found = [best[whole.last_bar][1]]
        while found[-1].first_bar > whole.first_bar:
            found.append(best[found[-1].first_bar - 1][1])
        return [phrase for phrase in reversed(found) if self.plays(phrase)]

    def _cost(self, bars: Segment, usual_bars: int) -> float:
        length = len(bars) - (bars.first_bar == 0)
        repeated = _BONUS_FOR_A_REPEAT * length / usual_bars if self.met_before(bars) else 0
        return 1 + 8 * (length / usual_bars - 1) ** 2 - repeated

    def _worth_of_ending(self, number: int) -> float:
        score, bar = self.score, self.score.bar(number)
        tune = [note for note in self.notes[number] if note.staff == 0] or self.notes[number]
        starts = sorted({bar.start_quarters, bar.end_quarters, *(note.start_quarters for note in tune)})
        longest = max(later - earlier for earlier, later in pairwise(starts))
        breath = float(longest / bar.meter.bar_quarters)
        cuts_a_tie = any(note.end_quarters > bar.end_quarters for note in tune)
        worth = _BONUS_FOR_A_BREATH * (breath - 2 if cuts_a_tie else breath)
        if any(section.last_bar == number for section in score.sections):
            worth += _BONUS_FOR_A_SECTION
        if number > 0 and number % 4 == 0:
            worth += _BONUS_FOR_FOURS
        return worth
