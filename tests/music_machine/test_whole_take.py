import random
from dataclasses import replace
from fractions import Fraction
from statistics import fmean

import pytest

from manager.context.take_report import unexplained
from music_machine.judging.passage import Passage
from music_machine.whole_take.chords import Chords
from music_machine.whole_take.recording import Recording, Struck, read_recording
from music_machine.whole_take.reviewing import review_take
from music_machine.whole_take.viterbi import find_path
from songs.hands import for_piano
from songs.score import Direction
from tests.support import corpora
from tests.support.renderings import bars_played, moved, rendered, reshaped
from tests.support.takes import tune

RIGHT = "c e g e|d f a f|e g c' g|f a2 d|g f e d|c B c e|a g f d|e2 c2|B d g B|A c f A|G B e d|c4|"
LEFT = (
    "[C,E,G,]4|[D,F,A,]4|[C,G,]2 E,2|[D,A,]4|B,,2 G,2|[A,,E,]4|"
    "F,2 G,2|[C,G,]4|G,,2 D,2|F,,2 C,2|E,,2 G,,2|C,4|"
)


def passage_of(music=f"V:1\n{RIGHT}\nV:2\n{LEFT}", **changes):
    score = replace(for_piano(tune(music)), **changes)
    return Passage(score, score.whole, 1.0)


PIECE = passage_of()
CLEAN = rendered(PIECE, jitter_s=0.015)


def at(note, bar, beat, pitch):
    return note.pitch == pitch and abs(note.onset_s - 2 * bar - (beat - 1) / 2) < 0.1


def mistakes(review):
    return [(n.bar, n.timing if n.pitch == "correct" else n.pitch) for n in review.mistakes]


def flagged(review):
    return [bar.bar for bar in review.bars if bar.flagged]


def remarks(review):
    return [(remark.kind, remark.bars.first_bar, remark.bars.last_bar) for remark in review.remarks]


def causes(review):
    return sorted(each.kind for each in (*review.patterns, *review.remarks))


@pytest.mark.parametrize("pace", [0.5, 1.0, 2.3])
def test_a_clean_take_at_any_tempo_is_clean(pace):
    review = review_take(PIECE, rendered(PIECE, pace, 0.015))
    assert (mistakes(review), flagged(review), remarks(review)) == ([], [], [])
    assert review.tempo.beats_per_minute == pytest.approx(120 / pace, rel=0.03)
    assert review.bars[3].start_s == pytest.approx(2 + 6 * pace, abs=0.03)
    assert [issue.kind for issue in review.issues] == ["tempo"] * (pace != 1)


@pytest.mark.parametrize(
    ("change", "found"),
    [
        (lambda n: [n._replace(pitch=78)], "unrelated"),
        (lambda n: [n._replace(pitch=89)], "octave_wrong"),
        (lambda n: [], "missed"),
        (lambda n: [n, moved(n, 0.25)._replace(pitch=70)], "extra"),
        (lambda n: [moved(n, 0.22)], "late"),
        (lambda n: [moved(n, -0.22)], "early"),
    ],
)
def test_each_slip_is_one_mistake_in_its_bar(change, found):
    review = review_take(PIECE, reshaped(CLEAN, lambda n: change(n) if at(n, 5, 2, 77) else [n]))
    assert (mistakes(review), flagged(review)) == ([(5, found)], [5])


def test_rubato_a_rolled_chord_and_a_trill_are_no_mistakes():
    piece = passage_of(f"V:1\n{RIGHT.replace('f a2', 'f !trill!a2')}\nV:2\n{LEFT}")

    def play(note):
        trill = [
            moved(note, n / 10)._replace(pitch=81 + 2 * (n % 2), end_s=note.onset_s + n / 10 + 0.09)
            for n in range(9)
        ]
        spread = {50: -0.36, 53: -0.24, 57: -0.12}.get(note.pitch, 0) * (3.9 < note.onset_s < 4.1)
        notes = trill if at(note, 4, 2, 81) else [moved(note, spread)]
        return [moved(each, 0.5 * (1 + (each.onset_s % 8 / 4 - 1) ** 2)) for each in notes]

    review = review_take(piece, reshaped(rendered(piece, jitter_s=0.01), play))
    assert (mistakes(review), flagged(review)) == ([], [])


@pytest.mark.parametrize(("pause_s", "lapse"), [(0.5, "added_beat"), (1.7, "hesitation")])
def test_a_pause_is_the_bars_fault_and_no_notes(pause_s, lapse):
    review = review_take(PIECE, reshaped(CLEAN, lambda n: [moved(n, pause_s * (n.onset_s > 12.7))]))
    assert (mistakes(review), flagged(review), review.bars[5].lapses) == ([], [6], (lapse,))
    assert review.bars[5].length_ratio == pytest.approx(1 + pause_s / 2, abs=0.03)


def test_a_long_note_that_is_cut_short_is_a_misread_rhythm():
    review = review_take(PIECE, reshaped(CLEAN, lambda n: [moved(n, -0.5 * (n.onset_s > 9.2))]))
    assert (review.bars[3].lapses, flagged(review), review.issues[0].kind) == (("rhythm",), [4], "rhythm")


def test_a_wrong_note_that_is_put_right_is_one_mistake():
    def play(note):
        return (
            [note._replace(pitch=78), moved(note, 0.6)]
            if at(note, 5, 2, 77)
            else [moved(note, 0.6 * (note.onset_s > 10.7))]
        )

    (mistake,) = review_take(PIECE, reshaped(CLEAN, play)).mistakes
    assert (mistake.played, mistake.written, mistake.corrected) == (78, 77, True)


@pytest.mark.parametrize(
    ("spans", "named"),
    [
        ([(5, 12)], ("late_start", 5, 5)),
        ([(1, 7)], ("early_stop", 8, 12)),
        ([(1, 6), (1, 12)], ("restart", 1, 6)),
        ([(1, 6), (6, 12)], ("stumble", 6, 6)),
        ([(1, 4), (9, 12)], ("skip", 5, 8)),
    ],
)
@pytest.mark.parametrize("pause_s", [0, 1.5])
def test_a_detour_is_named_once(spans, named, pause_s):
    review = review_take(PIECE, bars_played(PIECE, *spans, pause_s=pause_s))
    assert (mistakes(review), remarks(review)) == ([], [named])
    assert review.completed == (named[0] != "early_stop")


@pytest.mark.parametrize(
    ("spans", "named"),
    [([(1, 3), (8, 12)], ("skipped_repeat", 4, 7)), ([(1, 4), (1, 12)], ("extra_repeat", 1, 4))],
)
def test_a_repeat_that_is_left_out_or_added_is_no_fault(spans, named):
    piece = passage_of("|:c e g e|d f a f|e g c' g|1 f a2 d:|2 g f e d|c B c e|a g f d|B d g B|c4|")
    review = review_take(piece, bars_played(piece, *spans))
    assert (mistakes(review), flagged(review), [kind for kind, *_ in remarks(review)]) == ([], [], [named[0]])


@pytest.mark.parametrize(
    ("keep", "text"),
    [
        (lambda n: n.hand == 0, "The right hand played alone in bars 1-12."),
        (lambda n: n.hand == 1, "The left hand played alone in bars 1-12."),
        (lambda n: n.hand == 0 or not 4 < n.bar < 11, "The right hand played alone in bars 5-10."),
    ],
)
def test_one_hand_alone_is_named_once(keep, text):
    review = review_take(PIECE, rendered(PIECE, jitter_s=0.01, keep=keep))
    assert mistakes(review) == [] and [remark.text[:32] for remark in review.remarks] == [text[:32]]


@pytest.mark.parametrize(
    ("shift", "text"),
    [
        (
            lambda n: 12 * (n.pitch > 60 and 5.9 < n.onset_s < 11.9),
            "The right hand played 11 notes an octave too high, in bars 3-5.",
        ),
        (lambda n: -12, "an octave"),
        (lambda n: 2, "You played it in another key, 2 semitones too high."),
    ],
)
def test_a_passage_in_another_octave_or_key_is_named_once(shift, text):
    review = review_take(PIECE, reshaped(CLEAN, lambda n: [n._replace(pitch=n.pitch + shift(n))]))
    (pattern,) = review.patterns
    assert (unexplained(review), remarks(review), len(flagged(review))) == (
        [],
        [],
        1,
    ) and text in pattern.text
    assert all(note.moved for note in review.mistakes)


def test_loudness_pedal_and_what_is_written_about_them():
    marks = [(0, "dynamic", "p"), (16, "dynamic", "f"), (36, "ritardando", "")]
    piece = passage_of(
        f"V:1\n{RIGHT.replace('d f a f', '.d .f .a .f')}\nV:2\n{LEFT}",
        directions=tuple(Direction(Fraction(start), kind, text) for start, kind, text in marks),
    )
    flat = replace(rendered(piece, jitter_s=0.01), pedal=((2.0, 3.0),))
    bars = review_take(piece, flat).bars
    assert {bar.bar: bar.not_observed for bar in bars if bar.not_observed} == {
        2: ("staccato",),
        5: ("dynamic",),
        10: ("ritardando",),
    }
    assert (bars[0].pedal, bars[0].loudness_right - bars[0].loudness_left) == pytest.approx(
        (0.5, 12), rel=0.4
    )

    def play(note):
        note = note._replace(velocity=note.velocity + 25 * (note.onset_s > 9.9))
        note = (
            note._replace(end_s=note.onset_s + 0.15) if 3.9 < note.onset_s < 5.9 and note.pitch > 60 else note
        )
        return [moved(note, 0.4 * max(0, note.onset_s - 20))]

    review = review_take(piece, reshaped(flat, play))
    assert not any(bar.not_observed for bar in review.bars) and review.rating == 5


def test_it_says_when_it_cannot_judge(library):
    other = for_piano(library.find("Ode to Joy"))
    takes = {
        "too_little": [Recording(()), Recording(CLEAN.notes[:5])],
        "another_piece": [
            rendered(Passage(other, other.whole, 1)),
            Recording(tuple(Struck(n, n + 1, 60, 9) for n in range(99))),
        ],
    }
    for evidence, recordings in takes.items():
        for document in (review_take(PIECE, recording).to_json() for recording in recordings):
            assert (document["evidence"], document["rating"], document["notes"]) == (evidence, None, [])


@pytest.mark.parametrize("hands", [("both",), ("both", "right", "left")])
def test_a_score_too_long_to_search_whole_gets_the_same_path_with_far_jumps(monkeypatch, hands):
    def bars(seed, letters):
        notes = random.Random(seed).choices(letters.split(), k=4 * 150)
        return ["".join(notes[at : at + 4]) for at in range(0, len(notes), 4)]

    right, left = bars(0, "c d e f g a b c'"), bars(1, "C, D, E, F, G, A, B, C")
    # The end is written as the opening is, but for its last bars.
    staves = ("|".join([*each[:140], *each[:20], *each[140:]]) for each in (right, left))
    piece = passage_of("V:1\n{}|\nV:2\n{}|".format(*staves))
    take = bars_played(piece, (60, 70), (68, 75), (141, 170), (30, 34), (110, 125), (1, 22))
    played = [note._replace(pitch=note.pitch + (at % 15 == 7)) for at, note in enumerate(take.notes)]
    chords = Chords(piece, hands)
    steps, cost = find_path(chords, played)
    assert [chords.bars[step.place] for step in steps if step.jumped] == [60, 68, 141, 30, 110, 1]
    monkeypatch.setattr("music_machine.whole_take.shortlist._MOST_BLOCKS", 17)
    assert find_path(chords, played) == (steps, pytest.approx(cost))


def test_a_clean_rendering_of_every_real_score_is_clean(recordings):
    for path in corpora.piano_scores(recordings):
        review = review_take(corpora.passage_of(path), rendered(corpora.passage_of(path)))
        assert (mistakes(review), flagged(review), remarks(review), review.rating) == ([], [], [], 5), path


def test_real_pianists_are_matched_note_for_note_also_with_splices(recordings):
    takes = list(corpora.vienna(recordings))[::3]
    assert fmean(map(corpora.f_of_review, takes)) >= 0.998
    assert fmean(corpora.f_of_review(corpora.spliced(take, n)) for n, take in enumerate(takes)) >= 0.97


def test_real_learners_mistakes_are_flagged(recordings):
    takes = [take for take in corpora.expert_novice(recordings) if take.regions]
    reviews = [review_take(corpora.passage_of(take.score), read_recording(take.midi)) for take in takes]
    touched = [
        corpora.touches_a_flagged_bar(r, review)
        for t, review in zip(takes, reviews, strict=True)
        for r in t.regions
    ]
    assert fmean(touched) >= 0.9 and fmean(bar.flagged for review in reviews for bar in review.bars) <= 0.24


@pytest.mark.parametrize("hand", [0, 1])
@pytest.mark.parametrize("shift", [0, 12])
def test_a_hand_of_a_real_score_is_clean_by_itself(recordings, hand, shift):
    for path in corpora.piano_scores(recordings)[::2]:
        score = corpora.piano_score(path)
        take = rendered(Passage(score, score.whole, 1.0, ("right", "left")[hand]))
        review = review_take(
            corpora.passage_of(path), reshaped(take, lambda n: [n._replace(pitch=n.pitch + shift)])
        )
        assert {(note.shift, note.moved) for note in review.notes} == {(shift, bool(shift))}, path
        assert unexplained(review) == [], path
        assert causes(review) == ["octave"] * bool(shift) + ["one_hand"], path


def test_both_hands_in_another_octave_for_a_while(recordings):
    for path in (recordings / "expert-novice/scores").iterdir():
        piece = corpora.passage_of(path)
        start_s, end_s = (2 + piece.seconds_at(piece.score.bar(bar).start_quarters) - 0.01 for bar in (5, 9))
        take = reshaped(
            rendered(piece),
            lambda n, a=start_s, b=end_s: [n._replace(pitch=n.pitch + 12 * (a < n.onset_s < b))],
        )
        review = review_take(piece, take)
        assert all(note.moved for note in review.mistakes), path
        assert (unexplained(review), causes(review)) == ([], ["octave"]), path


def test_doodling_afterwards_is_no_part_of_the_take():
    chance = random.Random(1)
    doodle = tuple(Struck(28 + n / 3, 28.3 + n / 3, chance.randint(55, 80), 70) for n in range(25))
    review = review_take(PIECE, Recording(CLEAN.notes + doodle))
    assert (mistakes(review), remarks(review)) == ([], [])


def test_half_a_bar_played_twice_is_a_stumble(library):
    song = for_piano(library.find("twinkle"))
    piece = Passage(song, song.whole, 1)
    begins_s = 2 + piece.seconds_at(song.bar(6).start_quarters) - 0.01
    take = reshaped(
        rendered(piece), lambda n: [n] * (n.onset_s < begins_s + 1) + [moved(n, 2)] * (n.onset_s > begins_s)
    )
    review = review_take(piece, take)
    assert (mistakes(review), remarks(review)) == ([], [("stumble", 6, 6)])
