"""Names a hand that lags, and dotted rhythms that were played evenly."""

from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import median

from music_machine.judging.habits import evened, onset_of, onsets_of
from music_machine.judging.hand_lag import Lag, lags_in
from music_machine.judging.passage import Passage
from music_machine.judging.review import Pattern, Verdict
from music_machine.judging.tempo import tempo_played
from music_machine.judging.timing_patterns import in_beats
from music_machine.judging.wording import in_ms
from songs.hands import LEFT, RIGHT


def habits_in(notes: Sequence[Verdict], passage: Passage) -> Iterator[tuple[Pattern, set[Verdict]]]:
    """Each with the notes that it puts off the beat."""
    onsets = onsets_of(notes, passage)
    yield from _hand_lags(lags_in(onsets), notes, passage)
    if offsets_s := evened(onsets):
        short = [note for note in notes if onset_of(note, passage) in offsets_s]
        text = (
            f"The dotted rhythms were played evenly, in {passage.score.bar_names.briefly(_bars(short))}: "
            f"the short note came about {in_ms(median(offsets_s.values()))} early."
        )
        weight = 0.2 + 0.6 * len(short) / len(notes)
        yield Pattern("dotted_rhythm", _bars(short), text, weight, ("early",)), {*short}


def _hand_lags(
    lags: Sequence[Lag], notes: Sequence[Verdict], passage: Passage
) -> Iterator[tuple[Pattern, set[Verdict]]]:
    """One for each hand and way, however often it came and went."""
    alike: dict[tuple[int, bool], list[tuple[Verdict, float]]] = {}
    for lag in lags:
        within = [note for note in notes if lag.first_s <= passage.seconds_at(note.quarters) <= lag.last_s]
        hands = (
            [note for note in within if note.hand == hand] for hand in (lag.hand, LEFT + RIGHT - lag.hand)
        )
        off_the_beat = max(hands, key=lambda its: abs(median(note.offset_s or 0.0 for note in its)))
        hand = off_the_beat[0].hand
        late_s = lag.late_s if hand == lag.hand else -lag.late_s
        alike.setdefault((hand, late_s > 0), []).extend((note, late_s) for note in off_the_beat)
    for (hand, is_late), found in alike.items():
        out, lag_s = [note for note, _ in found], median(late_s for _, late_s in found)
        who, other = ("left", "right") if hand == LEFT else ("right", "left")
        throughout = _bars(out) == _bars([note for note in notes if note.hand == hand])
        where = "" if throughout else f" in {passage.score.bar_names.briefly(_bars(out))}"
        size = in_beats(lag_s * tempo_played(notes, passage) / passage.tempo_multiplier, out[0].bar, passage)
        text = (
            f"The hands were not together{where}: the {who} came about {size or in_ms(lag_s)} "
            f"{'after' if is_late else 'before'} the {other}."
        )
        sides = Counter(str(note.timing) for note in out if note.out_of_time)
        explains = tuple(side for side, _ in sides.most_common(1))
        yield Pattern("hand_lag", _bars(out), text, 0.3 + 0.6 * len(out) / len(notes), explains), {*out}


def _bars(notes: Sequence[Verdict]) -> tuple[int, ...]:
    return tuple(sorted({note.bar for note in notes}))
