"""Finds the causes behind a take's slips, live or recorded.

A pattern's weight is roughly the share of the take that it spoils.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from statistics import fmean, median
from typing import Literal

from music_machine.judging.finger_changes import failing_change, fingers_of
from music_machine.judging.habit_patterns import habits_in
from music_machine.judging.lengths import BREATH_S
from music_machine.judging.moved import semitones_moved
from music_machine.judging.passage import Passage
from music_machine.judging.review import Finding, HeldRest, Pattern, Verdict
from music_machine.judging.settling import Sounded
from music_machine.judging.timing_patterns import against_own_beat, against_the_click
from music_machine.judging.wording import name_interval
from songs.bar_names import BarNames
from songs.hands import LEFT, RIGHT
from songs.winds import Wind

Beat = Literal["click", "own"] | None
_FEWEST = 3
_MOST_OF_IT, _SHARE_THAT_IS_A_HABIT = 0.8, 0.2
_LEFT_TOO_LOUD, _LEFT_TOO_SOFT = 1.12, 0.4
_OUT_OF_TUNE_CENTS, _A_SEMITONE_WITHIN_CENTS = 22, 20


def find_patterns(
    findings: Sequence[Finding],
    passage: Passage,
    wind: Wind | None,
    played: Sequence[Sounded],
    beat: Beat,
    tuning_cents: float | None = None,
    is_free: Callable[[float, float], bool] = lambda start_s, end_s: False,
) -> tuple[Pattern, ...]:
    """The weightiest first. `wind` is None for the piano.

    `played` is every note in order, passing notes too. `beat` is what kept time, if anything did.
    `is_free` tells whether the score lets the player leave the beat between two of the passage's times.
    """
    verdicts = [finding for finding in findings if isinstance(finding, Verdict)]
    notes = [v for v in verdicts if v.written is not None and v.played is not None and not v.doubtful]
    if not notes:
        return ()
    names = passage.score.bar_names
    found = [
        *_cut_short(notes, passage),
        *_moved(notes, wind, names),
        *_balance(notes),
        *_tuning(notes, tuning_cents),
    ]
    found += _rests(findings, names)
    found += _joined_repeats(verdicts, names) if wind else ()
    spoilt: set[Verdict] = set()
    if not semitones_moved(notes) % 12:
        misread = _misread(notes, wind)
        spoilt = {note for alike in misread for note in alike}
        found += (_wrong_note(alike, len(notes), names) for alike in misread)
        if change := failing_change([n for n in notes if n not in spoilt], passage, wind, played):
            found.append(change[0])
            spoilt.update(change[1])
    for pattern, off_the_beat in habits_in(notes, passage) if beat else ():
        found.append(pattern)
        notes = [note for note in notes if note not in off_the_beat]
    if beat == "click":
        found += against_the_click([note for note in notes if note not in spoilt], passage)
    elif beat == "own":
        found += against_own_beat(notes, passage, is_free)
    return tuple(sorted(found, key=lambda pattern: -pattern.weight))


def _bars(notes: Iterable[Finding]) -> tuple[int, ...]:
    return tuple(sorted({note.bar for note in notes}))


def _cut_short(notes: Sequence[Verdict], passage: Passage) -> Iterator[Pattern]:
    """Two are enough where the piece has few notes as long as those."""
    short = [note for note in notes if note.cut_short]
    if len(short) < _FEWEST - 1:
        return
    lengths_s = {(note.quarters, note.pitch): note.length_s for note in passage.notes}
    typical_s = max(
        BREATH_S, median(lengths_s.get((note.quarters, note.written or 0), 0.0) for note in short)
    )
    as_long = sum(lengths_s.get((note.quarters, note.written or 0), 0.0) > 0.99 * typical_s for note in notes)
    if len(short) >= (_SHARE_THAT_IS_A_HABIT if len(short) >= _FEWEST else 0.5) * as_long:
        held = median(note.held or 0.0 for note in short)
        text = (
            f"{len(short)} notes were cut short, in {passage.score.bar_names.briefly(_bars(short))}: "
            f"they sounded for about {held:.0%} of their length."
        )
        yield Pattern("cut_short", _bars(short), text, 0.1 + 0.6 * len(short) / len(notes), ("short",))


def _rests(findings: Sequence[Finding], names: BarNames) -> Iterator[Pattern]:
    filled = [each for each in findings if isinstance(each, HeldRest) or (each.in_rest and each.mistake)]
    if len(filled) >= _FEWEST:
        text = f"You played on through the rests {len(filled)} times, in {names.briefly(_bars(filled))}."
        yield Pattern("rests", _bars(filled), text, len(filled) / len(findings), ("rest",))


def untongued_repeats(verdicts: Sequence[Verdict]) -> tuple[list[Verdict], bool]:
    """The repeated notes that were missed after the first had sounded, and whether that is a habit."""
    written = sorted((each for each in verdicts if each.written is not None), key=lambda each: each.quarters)
    # Where a piece opens with a repeat, either of the two may be taken for the one that sounded.
    joined = [
        note
        for beside, note in (*pairwise(written[:2][::-1]), *pairwise(written))
        if note.pitch == "missed" and note.mistake and beside.played == note.written
    ]
    repeats = sum(before.written == note.written for before, note in pairwise(written))
    return joined, len(joined) >= max(_FEWEST, repeats / 2)


def _joined_repeats(verdicts: Sequence[Verdict], names: BarNames) -> Iterator[Pattern]:
    joined, is_a_habit = untongued_repeats(verdicts)
    if is_a_habit:
        text = f"{len(joined)} repeated notes were not tongued afresh, in {names.briefly(_bars(joined))}."
        written = sum(each.written is not None for each in verdicts)
        yield Pattern("joined_repeats", _bars(joined), text, len(joined) / written, ("missed",))


def _moved(notes: Sequence[Verdict], wind: Wind | None, names: BarNames) -> Iterator[Pattern]:
    whole = semitones_moved(notes)
    key = {whole} if whole % 12 else set()
    for semitones in sorted({note.shift for note in notes if not note.shift % 12} - {0} | key):
        overblown = wind is not None and semitones == 12
        # In another key, one hand may be in another octave besides.
        moved = [n for n in notes if (n.moved if semitones % 12 else n.shift == semitones)]
        if len(moved) < _FEWEST:
            continue
        bars, weight, way = _bars(moved), len(moved) / len(notes), "high" if semitones > 0 else "low"
        where, size = names.briefly(bars), name_interval(semitones)
        if overblown:
            blown = dict.fromkeys(note.written_name or "" for note in moved)
            which = " and ".join(blown) if len(blown) < _FEWEST else "them"
            text = (
                f"{len(moved)} notes were overblown, in {where}: too much breath sent {which} an octave high."
            )
            yield Pattern("overblowing", bars, text, weight, (way,))
        elif semitones % 12:
            text = f"You played it in another key, {size} too {way}."
            yield Pattern("other_key", bars, text, weight, ("unrelated",))
        else:
            text = f"{_who(moved, notes)} played {len(moved)} notes {size} too {way}, in {where}."
            yield Pattern("octave", bars, text, weight, (way,))


def _who(some: Sequence[Verdict], notes: Sequence[Verdict]) -> str:
    hands = {note.hand for note in some}
    if hands == {note.hand for note in notes}:
        return "You"
    return "The right hand" if hands == {RIGHT} else "The left hand"


def _misread(notes: Sequence[Verdict], wind: Wind | None) -> list[list[Verdict]]:
    """Notes that got the same wrong note. But on a pipe, one finger that lags can do that too."""
    swaps: dict[tuple[int | None, int | None], list[Verdict]] = {}
    before: dict[tuple[int | None, int | None], set[int | None]] = {}
    for index, note in enumerate(notes):
        if note.pitch == "unrelated" and not (wind and note.corrected):
            swaps.setdefault(swap := (note.written, note.played), []).append(note)
            before.setdefault(swap, set()).add(notes[index - 1].written if index else None)
    times = Counter(note.written for note in notes)
    habits = [
        alike
        for (written, played), alike in swaps.items()
        if len(alike) >= max(_FEWEST, _SHARE_THAT_IS_A_HABIT * times[written])
        and not all(fingers_of(wind, start, written, played)[1] for start in before[written, played])
    ]
    return sorted(habits, key=lambda alike: -len(alike))[:2]


def _wrong_note(alike: Sequence[Verdict], count: int, names: BarNames) -> Pattern:
    swap = f"{alike[0].played_name} for {alike[0].written_name}"
    text = f"You played {swap}, {len(alike)} times, in {names.briefly(_bars(alike))}."
    return Pattern("wrong_note", _bars(alike), text, 0.1 + len(alike) / count)


def _balance(notes: Sequence[Verdict]) -> Iterator[Pattern]:
    levels: dict[tuple[int, int], list[float]] = {}
    for note in notes:
        if note.loudness:
            levels.setdefault((note.bar, note.hand), []).append(note.loudness)
    ratios = {
        bar: fmean(left) / fmean(levels[bar, RIGHT])
        for (bar, hand), left in levels.items()
        if hand == LEFT and (bar, RIGHT) in levels
    }
    if len(ratios) < _FEWEST - 1:
        return
    usual = median(ratios.values())
    heavy = tuple(sorted(bar for bar, ratio in ratios.items() if ratio > 1))
    if usual >= _LEFT_TOO_LOUD and len(heavy) >= _MOST_OF_IT * len(ratios):
        text = f"The left hand drowned the right: it struck about {usual - 1:.0%} harder."
        yield Pattern("balance", heavy, text, min(0.4, usual - 1))
    elif usual <= _LEFT_TOO_SOFT:
        text = f"The left hand could hardly be heard: it struck only {usual:.0%} as hard as the right."
        yield Pattern("balance", tuple(sorted(ratios)), text, 0.15)


def _tuning(notes: Sequence[Verdict], cents: float | None) -> Iterator[Pattern]:
    if cents is None or abs(cents) < _OUT_OF_TUNE_CENTS:
        return
    size = f"about {abs(cents):.0f} cents {'sharp' if cents > 0 else 'flat'}"
    if abs(abs(cents) - 100) <= _A_SEMITONE_WITHIN_CENTS:
        size = f"a semitone {'high' if cents > 0 else 'low'} ({abs(cents):.0f} cents)"
    text = f"The instrument sounds {size}, against A = 440 Hz."
    yield Pattern("tuning", _bars(notes), text, min(0.3, abs(cents) / 200))
