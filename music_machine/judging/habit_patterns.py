"""Names a hand that lags, and dotted rhythms that were played evenly."""

from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import median

from music_machine.judging.habits import evened, lag_of_the_left_s, onset_of, onsets_of
from music_machine.judging.passage import Passage
from music_machine.judging.review import Pattern, Verdict
from music_machine.judging.tempo import tempo_played
from music_machine.judging.timing_patterns import in_beats
from music_machine.judging.wording import in_ms
from songs.hands import LEFT, RIGHT


def habits_in(notes: Sequence[Verdict], passage: Passage) -> Iterator[tuple[Pattern, set[Verdict]]]:
    """Each with the notes that it puts off the beat."""
    onsets = onsets_of(notes, passage)
    if lag_s := lag_of_the_left_s(onsets):
        hands = ([note for note in notes if note.hand == hand] for hand in (LEFT, RIGHT))
        out = max(hands, key=lambda its: abs(median(note.offset_s or 0.0 for note in its)))
        who, other = ("left", "right") if out[0].hand == LEFT else ("right", "left")
        way = "after" if (lag_s > 0) == (who == "left") else "before"
        size = in_beats(lag_s * tempo_played(notes, passage) / passage.tempo_multiplier, out[0].bar, passage)
        text = f"The hands were not together: the {who} came about {size or in_ms(lag_s)} {way} the {other}."
        sides = Counter(str(note.timing) for note in out if note.out_of_time)
        explains = tuple(side for side, _ in sides.most_common(1))
        yield Pattern("hand_lag", _bars(out), text, 0.3 + 0.6 * len(out) / len(notes), explains), {*out}
    if offsets_s := evened(onsets):
        short = [note for note in notes if onset_of(note, passage) in offsets_s]
        text = (
            f"The dotted rhythms were played evenly, in {passage.score.bar_names.briefly(_bars(short))}: "
            f"the short note came about {in_ms(median(offsets_s.values()))} early."
        )
        weight = 0.2 + 0.6 * len(short) / len(notes)
        yield Pattern("dotted_rhythm", _bars(short), text, weight, ("early",)), {*short}


def _bars(notes: Sequence[Verdict]) -> tuple[int, ...]:
    return tuple(sorted({note.bar for note in notes}))
