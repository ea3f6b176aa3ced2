"""What a recording's review says of how much was played, and of what was not the player's."""

from dataclasses import replace

import pytest

from manager.context.recording_report import summary_of
from music_machine.judging.hearing import Hearing, Trace
from music_machine.judging.passage import Passage
from music_machine.state import arranged_for
from music_machine.whole_take.recording import Recording, Struck
from music_machine.whole_take.reviewing import review_take
from tests.music_machine.test_whole_take import CLEAN, PIECE, at, mistakes, passage_of
from tests.support.judges import judged
from tests.support.renderings import bars_played, moved, rendered, reshaped
from tests.support.takes import tune

EVERY_BAR = tuple(range(1, 13))


def test_coverage_has_the_hands_bars_key_and_tempo_that_were_played():
    whole = review_take(PIECE, rendered(PIECE, 1.25)).coverage
    assert (whole.right, whole.left, whole.tempo, whole.semitones) == (EVERY_BAR, EVERY_BAR, 0.8, 0)
    skipping = review_take(PIECE, bars_played(PIECE, (1, 4), (9, 12))).coverage
    assert skipping.bars("both") == {1, 2, 3, 4, 9, 10, 11, 12}
    higher = review_take(PIECE, reshaped(CLEAN, lambda n: [n._replace(pitch=n.pitch + 2)])).coverage
    assert higher.semitones == 2 and not higher.includes(PIECE.segment, "both")


def test_one_hand_is_not_told_as_the_whole_piece():
    review = review_take(PIECE, rendered(PIECE, keep=lambda note: note.hand == 0))
    assert (review.coverage.right, review.coverage.left) == (EVERY_BAR, ())
    assert summary_of(review)[0].endswith("in the part that you played.")
    assert "No bar needs work." not in summary_of(review)


def test_a_late_note_has_its_size_and_costs_only_once():
    review = review_take(PIECE, reshaped(CLEAN, lambda n: [moved(n, 0.22) if at(n, 5, 2, 77) else n]))
    assert review.mistakes[0].offset_s == pytest.approx(0.22, abs=0.04)
    assert review.accuracy == pytest.approx(1 - 0.5 / len(PIECE.notes))


def test_the_pedal_holds_a_note_that_the_finger_left():
    lifted = reshaped(CLEAN, lambda n: [n._replace(end_s=n.onset_s + 0.3) if at(n, 4, 1, 50) else n])
    (short,) = review_take(PIECE, lifted).mistakes
    assert (short.cut_short, short.held) == (True, pytest.approx(0.15, abs=0.02))
    assert review_take(PIECE, replace(lifted, pedal=((8.1, 9.9),))).mistakes == []


def test_hesitations_lower_the_accuracy_with_the_rating():
    review = review_take(PIECE, reshaped(CLEAN, lambda n: [moved(n, 1.7 * ((n.onset_s + 1.25) // 4))]))
    assert review.mistakes == [] and review.rating < 3.7 and review.accuracy < 0.9


@pytest.mark.parametrize("clicks", [(84, 84, 84, 84), (72, 72, 72, 72), (77, 76, 76, 76), (84, 84)])
@pytest.mark.parametrize("opening", ["c d e f", "c c c d"])
def test_a_count_in_is_no_part_of_the_take(clicks, opening):
    piece = passage_of(f"{opening}|g g a g|f e d e|d c z2|")
    count_in = [Struck(2 - n / 2, 2.08 - n / 2, clicks[-n], 80) for n in range(len(clicks), 0, -1)]
    review = review_take(piece, Recording((*count_in, *rendered(piece).notes)))
    assert (mistakes(review), review.remarks, review.rating, review.notes[0].onset_s) == ([], (), 5, 2)


def test_overblown_notes_in_a_row_are_each_a_slip():
    song = arranged_for("flute", tune("C D E F|G A G F|E D E F|G F E D|C E G E|D2 C2|"))
    piece = Passage(song, song.whole, 1.0)
    notes = [
        note._replace(pitch=note.pitch + 12) if n in (6, 7, 8, 10, 11, 12) else note
        for n, note in enumerate(rendered(piece).notes)
    ]
    review = review_take(piece, Recording(tuple(notes)))
    assert [(note.pitch, note.played - note.written) for note in review.mistakes] == [
        ("octave_wrong", 12)
    ] * 6


@pytest.mark.parametrize(("chance", "blamed"), [(0.0, [(5, "missed")]), (0.05, [])])
def test_a_missed_note_that_left_a_trace_is_not_blamed(chance, blamed):
    traces = [Trace(n.onset_s, n.pitch, chance if at(n, 5, 2, 77) else 1.0) for n in CLEAN.notes]
    take = reshaped(CLEAN, lambda n: [] if at(n, 5, 2, 77) else [n])
    review = review_take(PIECE, replace(take, hearing=Hearing(True, tuple(traces))))
    assert (mistakes(review), review.rating == 5) == (blamed, not blamed)


@pytest.mark.parametrize("judge", ["timed", "recorded"])
def test_swung_eighths_are_on_time_where_the_score_swings(judge):
    song = arranged_for("flute", tune('"^Swing"C/D/E/F/ G/A/G/E/|F/G/A/B/ c/B/A/F/|G2 C2|', tempo=60))
    starts = [int(n.start_quarters) + (2 / 3 if n.start_quarters % 1 else 0) for n in song.notes]
    notes = [
        Struck(start, end - 0.03, note.pitch, 80)
        for note, start, end in zip(song.notes, starts, [*starts[1:], 12], strict=True)
    ]
    review = judged(song, "flute", judge, notes)
    assert (review.mistakes, review.rating, review.coverage.tempo) == ([], 5, 1)
