import re
from dataclasses import replace

from manager.context.take_report import describe
from manager.context.tokens import estimate_tokens
from tests.support.takes import Blown, Run, clean, plant, state_of, tune


def report(music, take):
    state = state_of(tune(music))
    return describe(Run(state, take(clean(state.passage()))).review)


def test_each_kind_of_mistake_has_its_words():
    take = [Blown(62, 0, 0.9), Blown(74, 1, 2), Blown(64, 2.3, 2.5), Blown(71, 3.5, 3.7), Blown(67, 4, 6)]
    assert report("C2 D2|E F z2|G2 z2|", lambda _: take) == (
        "Bars 1-3: 1 of 5 notes right. Bar 1: D4 for C4, D4 an octave high. "
        "Bar 2: E4 late, F4 missed, extra B4 in a rest. Bar 3: held through a rest."
    )


def test_runs_and_patterns_are_named_once():
    def dragging(take):
        return [
            replace(b, onset_s=b.onset_s + 0.2) if 2 <= b.onset_s < 6 else b for b in take if b.onset_s < 8
        ]

    assert report("C D E F|" * 6, dragging) == (
        "Bars 1-6: 8 of 24 notes right. Bars 2-3: all late. Bars 5-6: all missed. "
        "Pattern: dragging (8 times)."
    )
    swapped = report(
        "C F D E|" * 3, lambda take: [replace(b, pitch=67) if b.pitch == 65 else b for b in take]
    )
    assert swapped.endswith("Bars 1-3: G4 for F4. Pattern: G4 for F4 (3 times).")


def test_every_flawed_bar_is_named_in_a_fifth_of_the_tokens(library):
    for entry in library.entries:
        state = state_of(entry.load())
        take, planted = plant(state.passage(), seed=5)
        review = Run(state, take).review
        words = describe(review)
        ranges = re.findall(r"(\d+)(?:-(\d+))?", " ".join(re.findall(r"Bars? ([\d, -]+):", words)[1:]))
        assert {bar for a, b in ranges for bar in range(int(a), int(b or a) + 1)} == {
            bar for _, bar, _ in planted
        }
        per_note = " ".join(
            f"Bar {note.bar}: C4 was {note.pitch} and {note.timing}." for note in review.notes
        )
        assert estimate_tokens(words) <= estimate_tokens(per_note) / 5
