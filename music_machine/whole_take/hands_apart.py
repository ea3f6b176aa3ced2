"""Follows each hand by itself, where one is beats behind the other or the two take turns bar by bar.

One path through the score cannot be at two places at once, nor afford to go back in every bar.
"""

from collections.abc import Sequence
from functools import partial
from itertools import groupby, pairwise
from statistics import median
from typing import NamedTuple

import numpy as np

from music_machine.judging.habits import Onset
from music_machine.judging.hand_lag import Lag, lags_in, late_by_s, play_at_once
from music_machine.judging.passage import Passage, Written
from music_machine.whole_take.alignment import Alignment, Stretch, pair_notes
from music_machine.whole_take.hands import Alone
from music_machine.whole_take.recording import Struck
from songs.hands import LEFT, RIGHT

_FEWEST_STRAYS, _SHARE_OF_STRAYS, _MOST_STRAYS_LEFT = 4, 0.08, 0.4
_MOST_NOTES, _MOST_OF_THEM = 3000, 0.8
_ONE_CHORD_S, _SHORTEST_LAG_S, _STEADY_WITHIN = 0.09, 0.3, 0.25


class _Match(NamedTuple):
    struck: int
    note: Written


def with_hands_apart(together: Alignment, passage: Passage, played: Sequence[Struck]) -> Alignment:
    """`together` stays unless this leaves far fewer of the played notes unexplained."""
    strays = _strays(together, played)
    troubled = strays >= max(_FEWEST_STRAYS, _SHARE_OF_STRAYS * len(played))
    if not troubled or together.semitones or max(len(played), len(passage.notes)) > _MOST_NOTES:
        return together
    if not (matches := _each_hand_in_order(passage, played)):
        return together
    onsets = [Onset(note.hand, note.onset_s, played[struck].onset_s) for struck, note in matches]
    if play_at_once(onsets):
        apart = Alignment(_one_behind(onsets, passage, played), passage)
    else:
        apart = Alignment(_in_turns(matches, passage, played), passage, in_turns=True)
    return apart if apart.stretches and _strays(apart, played) <= _MOST_STRAYS_LEFT * strays else together


def _strays(alignment: Alignment, played: Sequence[Struck]) -> int:
    return len(played) - len({index for each in alignment.stretches for index in each.partners} - {None})


def _each_hand_in_order(passage: Passage, played: Sequence[Struck]) -> list[_Match]:
    """Nothing, unless each hand played most of its notes as far as it got."""
    free, matches = _chords_from_the_bottom(played), list[_Match]()
    for hand in (RIGHT, LEFT):
        its = sorted((n for n in passage.notes if n.hand == hand), key=lambda n: (n.quarters, n.pitch))
        pairs = _longest_in_common([note.pitch for note in its], [played[index].pitch for index in free])
        if not pairs or len(pairs) < _MOST_OF_THEM * (pairs[-1][0] - pairs[0][0] + 1):
            return []
        matches += _best_in_time([_Match(free[s], its[w]) for w, s in pairs], {*free}, played)
        taken = {match.struck for match in matches}
        free = [index for index in free if index not in taken]
    return sorted(matches, key=lambda match: match.struck)


def _best_in_time(matches: list[_Match], free: set[int], played: Sequence[Struck]) -> list[_Match]:
    """A wrong note, or one of the other hand, may have the pitch of this hand's next. Its time tells."""

    def gaps_s(one: _Match, other: _Match) -> tuple[float, float]:
        return played[other.struck].onset_s - played[
            one.struck
        ].onset_s, other.note.onset_s - one.note.onset_s

    steps = (gaps_s(*two) for two in pairwise(matches))
    pace = median([heard_s / written_s for heard_s, written_s in steps if written_s] or [1.0])

    def misfit_s(match: _Match, neighbours: Sequence[_Match]) -> float:
        around = (gaps_s(match, other) for other in neighbours)
        return min(abs(heard_s - pace * written_s) for heard_s, written_s in around)

    spare = free - {match.struck for match in matches}
    for index in range(1, len(matches) - 1):
        before, match, after = matches[index - 1 : index + 2]
        later = (n for n in range(match.struck + 1, after.struck) if n in spare)
        options = [match, *(_Match(n, match.note) for n in later if played[n].pitch == match.note.pitch)]
        matches[index] = min(options, key=partial(misfit_s, neighbours=(before, after)))
        spare.discard(matches[index].struck)
    return matches


def _chords_from_the_bottom(played: Sequence[Struck]) -> list[int]:
    began_s = [played[0].onset_s]
    for note in played[1:]:
        began_s.append(began_s[-1] if note.onset_s - began_s[-1] < _ONE_CHORD_S else note.onset_s)
    return sorted(range(len(played)), key=lambda index: (began_s[index], played[index].pitch))


def _longest_in_common(written: list[int], struck: list[int]) -> list[tuple[int, int]]:
    """The places in both of the most pitches that come in the same order. Of equals, the earliest."""
    pitches, best = np.array(struck), np.zeros((len(written) + 1, len(struck) + 1), np.int16)
    for row, pitch in enumerate(written):
        best[row + 1, 1:] = np.maximum.accumulate(
            np.maximum(best[row, 1:], best[row, :-1] + (pitches == pitch))
        )
    row, column, pairs = len(written), len(struck), []
    while best[row, column]:
        if best[row - 1, column] == best[row, column]:
            row -= 1
        elif best[row, column - 1] == best[row, column]:
            column -= 1
        else:
            row, column = row - 1, column - 1
            pairs.append((row, column))
    return pairs[::-1]


def _one_behind(onsets: list[Onset], passage: Passage, played: Sequence[Struck]) -> list[Stretch]:
    lags = lags_in(onsets)
    if not any(abs(lag.late_s) >= _SHORTEST_LAG_S for lag in lags):
        return []
    if not all(_is_steady(lag, onsets) for lag in lags):
        return []
    beat = [(o.written_s, o.heard_s - late_by_s(lags, o.hand, o.written_s)) for o in onsets]
    first, last = passage.bar_at(min(beat)[0]), passage.bar_at(max(beat)[0])
    notes = [note for note in _every_note(passage) if first <= note.bar <= last]
    stretch = _stretch(range(len(played)), notes, beat, [])
    stretch.lags = lags
    pair_notes(stretch, played)
    return [stretch]


def _is_steady(lag: Lag, onsets: list[Onset]) -> bool:
    other_s = {onset.written_s: onset.heard_s for onset in onsets if onset.hand != lag.hand}
    its = (onset for onset in onsets if lag.covers(onset.hand, onset.written_s))
    gaps_s = [onset.heard_s - other_s[onset.written_s] for onset in its if onset.written_s in other_s]
    return sum(abs(gap_s / lag.late_s - 1) < _STEADY_WITHIN for gap_s in gaps_s) >= _MOST_OF_THEM * len(
        gaps_s
    )


def _in_turns(matches: list[_Match], passage: Passage, played: Sequence[Struck]) -> list[Stretch]:
    """Nothing, unless each turn is of whole bars."""
    turns = [list(turn) for _, turn in groupby(matches, lambda match: match.note.hand)]
    spans = [(turn[0].note.hand, turn[0].note.bar, turn[-1].note.bar) for turn in turns]
    if any(before[2] >= again[1] for before, again in zip(spans, spans[2:], strict=False)):
        return []
    every, stretches = _every_note(passage), []
    for turn, (hand, first, last) in zip(turns, spans, strict=True):
        notes = [note for note in every if note.hand == hand and first <= note.bar <= last]
        beat = [(note.onset_s, played[struck].onset_s) for struck, note in turn]
        alone: Alone = ("left" if hand == LEFT else "right", first, last)
        stretches.append(_stretch(range(turn[0].struck, turn[-1].struck + 1), notes, beat, [alone]))
    for before, after in pairwise(stretches):
        # A turn may begin with a wrong note.
        begins_s = float(after.when(after.notes[0].onset_s)) - _SHORTEST_LAG_S / 2
        edge = next(n for n in range(before.played.stop, after.played.stop) if played[n].onset_s >= begins_s)
        before.played, after.played = range(before.played.start, edge), range(edge, after.played.stop)
    stretches[0].played = range(stretches[0].played.stop)
    stretches[-1].played = range(stretches[-1].played.start, len(played))
    for stretch in stretches:
        pair_notes(stretch, played)
    return stretches


def _every_note(passage: Passage) -> list[Written]:
    return sorted((*passage.embellishments, *passage.notes), key=lambda note: note.quarters)


def _stretch(
    played: range, notes: list[Written], beat: list[tuple[float, float]], alone: list[Alone]
) -> Stretch:
    """`beat` has written times with those at which they were heard."""
    chords = {
        at_s: median(s for _, s in chord) for at_s, chord in groupby(sorted(beat), lambda pair: pair[0])
    }
    heard_s = np.maximum.accumulate([*chords.values()]).tolist()
    return Stretch(played, notes, [], [0] * len(notes), [*chords], heard_s, alone)
