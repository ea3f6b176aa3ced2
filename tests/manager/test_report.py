import re
from dataclasses import replace

from manager.context.take_report import describe
from manager.context.tokens import estimate_tokens
from songs.bar_names import COUNTED
from tests.support.takes import Blown, Run, clean, plant, state_of, tune
from tests.support.tunes import first_tunes


def report(music, take):
    state = state_of(tune(music))
    return describe(Run(state, take(clean(state.passage()))).review)


def test_each_kind_of_mistake_has_its_words():
    take = [Blown(62, 0, 0.9), Blown(74, 1, 2), Blown(64, 2.3, 2.5), Blown(71, 3.5, 3.7), Blown(67, 4, 6)]
    assert report("C2 D2|E F z2|G2 z2|", lambda _: take) == (
        "Bars 1-3: 2 of 5 notes right, 3 of 4 on time. Bar 1: D4 for C4, D4 an octave high. "
        "Bar 2: E4 300 ms late, F4 missed, extra B4 in a rest. Bar 3: held through a rest."
    )


def test_runs_and_patterns_are_named_once():
    def dragging(take):
        return [
            replace(b, onset_s=b.onset_s + 0.2) if 2 <= b.onset_s < 6 else b for b in take if b.onset_s < 8
        ]

    assert report("C D E F|" * 6, dragging) == (
        "You dragged in bars 2-3: notes came about 200 ms late. "
        "Bars 1-6: 16 of 24 notes right, 8 of 16 on time. Bars 5-6: all missed."
    )
    swapped = report(
        "C F D E|" * 3, lambda take: [replace(b, pitch=67) if b.pitch == 65 else b for b in take]
    )
    assert swapped.startswith("You played G4 for F4, 3 times, in bars 1-3.")
    assert swapped.endswith("Bars 1-3: 9 of 12 notes right. Bars 1-3: G4 for F4.")


def test_every_flawed_bar_is_named_in_a_fifth_of_the_tokens():
    for entry in first_tunes():
        state = state_of(entry.load())
        take, planted = plant(state.passage(), seed=5)
        review = Run(state, take).review
        words = describe(review)
        # Counted, so that the bars can be read back from the words.
        by_bar = re.findall(r"Bars? ([\d, -]+):", describe(replace(review, bar_names=COUNTED)))[1:]
        ranges = re.findall(r"(\d+)(?:-(\d+))?", " ".join(by_bar))
        named = {bar for a, b in ranges for bar in range(int(a), int(b or a) + 1)}
        in_patterns = {
            bar
            for each in review.patterns
            if review.bar_names.several(each.bars) in words
            for bar in each.bars
        }
        assert named | in_patterns == {bar for _, bar, _ in planted}
        per_note = " ".join(
            f"Bar {note.bar}: C4 was {note.pitch} and {note.timing}." for note in review.notes
        )
        assert estimate_tokens(words) <= estimate_tokens(per_note) / 5
