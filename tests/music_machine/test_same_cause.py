"""A fault of a whole hand or a whole take is one finding, and the same one live and recorded."""

import pytest

from fipple.studio.review_view import review_view
from manager.context.recording_report import summary_of
from manager.context.take_report import unexplained
from manager.teachers.coach.circumstances import Circumstances
from manager.teachers.coach.feedback import comment_on
from manager.teachers.coach.turn import Turn
from music_machine.judging.review import Review
from music_machine.routines.definitions import Ladder, Routine, Step
from music_machine.routines.leading import RoutineLeader
from music_machine.state import arranged_for
from music_machine.whole_take.recording import Struck
from songs.hands import LEFT
from tests.support.judges import as_written, judged, state_for
from tests.support.takes import tune

DUET = arranged_for(
    "piano",
    tune(
        "V:1\ne3/2 d/ c e|g3/2 f/ e2|f a3/2 g/ f|e3/2 c/ d2|c e g3/2 a/|f d c2|\n"
        "V:2\nC,2 G,2|E,2 C,2|F,2 D,2|C,2 G,,2|A,,2 E,2|G,,2 C,2|",
        tempo=80,
    ),
)
STATE = state_for(DUET, "piano")
BEAT_S, EVERY_BAR = 60 / 80, {1, 2, 3, 4, 5, 6}


def played(semitones=lambda note: 0, later_s=lambda note: 0.0, keep=lambda note: True, pace=1.0):
    return sorted(
        Struck(onset_s, onset_s + 0.65 * pace * note.length_s, note.pitch + semitones(note), 70)
        for note in filter(keep, STATE.passage().notes)
        for onset_s in [pace * note.onset_s + later_s(note)]
    )


def record_of(review):
    notes = sorted((n.quarters, n.written, n.pitch, n.timing, n.moved) for n in review.notes)
    coverage = review.coverage
    return notes, review.rating, coverage.right, coverage.left, coverage.apart, coverage.semitones


CAUSES = {
    "another key": (played(lambda n: -3), "other_key", "3 semitones too low"),
    "all an octave low": (played(lambda n: -12), "octave", "You played 33 notes an octave too low"),
    "all two octaves high": (played(lambda n: 24), "octave", "You played 33 notes 2 octaves too high"),
    "left hand an octave low": (played(lambda n: -12 * n.hand), "octave", "The left hand played 12 notes"),
    "two bars an octave high": (
        played(lambda n: 12 * (n.bar in (3, 4) and not n.hand)),
        "octave",
        "bars 3-4",
    ),
    "left hand behind": (played(later_s=lambda n: 0.2 * n.hand), "hand_lag", "200 ms after"),
    "left hand ahead": (played(later_s=lambda n: 0.05 - 0.25 * n.hand), "hand_lag", "250 ms before"),
    "dots ignored": (played(later_s=lambda n: -BEAT_S * (n.quarters % 1)), "dotted_rhythm", "bars 1-5"),
}


@pytest.mark.parametrize("name", CAUSES)
def test_one_cause_has_one_record(name):
    notes, kind, words = CAUSES[name]
    live, recorded = (judged(DUET, "piano", judge, notes) for judge in ("timed", "recorded"))
    assert record_of(live) == record_of(recorded)
    assert live.patterns == recorded.patterns
    for review in (live, recorded):
        (pattern,) = review.patterns
        assert (pattern.kind, words in pattern.text, unexplained(review)) == (kind, True, [])
        assert review.coverage.tempo == pytest.approx(1, abs=0.01)
        assert pattern.text in comment_on(review, Turn(STATE, Circumstances()))
    assert (recorded.tempo.steadiness, recorded.remarks) == (1, ())


def test_a_passage_in_another_octave_is_not_covered():
    review = judged(DUET, "piano", "timed", CAUSES["two bars an octave high"][0])
    assert (review.coverage.bars("both"), review.coverage.bars("left")) == ({1, 2, 5, 6}, EVERY_BAR)
    assert Review.from_stored(review.to_stored(), review.segment).rating == review.rating


def test_hands_one_after_the_other_cover_nothing_together():
    review = judged(DUET, "piano", "recorded", played(later_s=lambda n: 26 * BEAT_S * n.hand))
    assert [review.coverage.bars(hands) for hands in ("right", "left", "both")] == [
        EVERY_BAR,
        EVERY_BAR,
        set(),
    ]
    assert [remark.text for remark in review.remarks] == [
        f"The {hand} hand played alone in bars 1-6." for hand in ("right", "left")
    ]


def test_hands_together_after_each_alone_cover_it():
    notes = played(later_s=lambda n: 26 * BEAT_S * n.hand) + played(later_s=lambda n: 52 * BEAT_S)
    assert judged(DUET, "piano", "recorded", notes).coverage.bars("both") == EVERY_BAR


@pytest.mark.parametrize(("rests_from", "bars"), [(1, "bars 1-6"), (4, "bars 4-6")])
def test_a_hand_that_rests_is_named_and_misses_nothing_and_passes_no_step(rests_from, bars):
    notes = played(keep=lambda n: n.hand != LEFT or n.bar < rests_from)
    live, recorded = (judged(DUET, "piano", judge, notes) for judge in ("timed", "recorded"))
    assert (record_of(live), live.mistakes) == (record_of(recorded), [])
    for named in (live.patterns, recorded.remarks):
        assert [each.text for each in named] == [f"The right hand played alone in {bars}."]
    assert Ladder(start_bpm=60, goal_bpm=80).score(live) <= 0.5
    leader = RoutineLeader(Routine(name="once", steps=[Step(action="play", until=0.8, tries=1)]), STATE)
    leader.next(None)
    assert not leader.next(live).passed


def test_a_hand_that_plays_wrong_notes_has_not_rested():
    review = judged(DUET, "piano", "timed", played(lambda n: n.hand * (1 + n.bar % 2)))
    assert "one_hand" not in [pattern.kind for pattern in review.patterns]
    assert len(review.written_notes) - review.notes_right == 12


def test_the_studio_marks_and_drills_only_what_the_tempo_does_not_explain():
    hurried = review_view(judged(DUET, "piano", "timed", played(pace=0.86)))
    assert ([mark for mark in hurried["marks"] if mark["kinds"]], hurried["drill"]) == ([], None)
    slipped = review_view(
        judged(DUET, "piano", "timed", played(lambda n: n.quarters == 6 and not n.hand, pace=0.86))
    )
    assert [mark["kinds"] for mark in slipped["marks"] if mark["kinds"]] == [["unrelated"]]
    assert slipped["drill"] == {"first_bar": 2, "last_bar": 3, "where": "bars 2-3"}


@pytest.mark.parametrize("pace", [1.1, 1.2, 1.22, 1.25, 1.3, 1.6])
def test_the_tempo_is_an_issue_just_where_it_lowers_the_rating(pace):
    review = judged(DUET, "piano", "recorded", played(pace=pace))
    assert any("slower than it is marked" in line for line in summary_of(review)) == (review.rating < 5)


@pytest.mark.parametrize("semitones", [-12, 12])
def test_a_note_in_another_octave_is_not_taken_for_the_other_hands(semitones):
    song = arranged_for("piano", tune("V:1\nF G A F|G A B G|A G F D|F4|\nV:2\nF,4|G,4|A,2 F,2|F,4|"))
    written = as_written(state_for(song, "piano").passage())
    notes = [note._replace(pitch=note.pitch + semitones) for note in written]
    live, recorded = (judged(song, "piano", judge, notes) for judge in ("timed", "recorded"))
    assert {(note.shift, note.moved, note.cut_short) for note in live.notes} == {(semitones, True, False)}
    assert (record_of(live), live.patterns) == (record_of(recorded), recorded.patterns)


SLOW_TUNE = tune("C D E F|G4|A G F E|D2 G2|E F G c|B4|A F D E|D C D C|", tempo=100)


@pytest.mark.parametrize("pace", [1.7, 2.4, 4])
@pytest.mark.parametrize(
    ("song", "instrument"), [(SLOW_TUNE, "flute"), (SLOW_TUNE, "piano"), (DUET, "piano")]
)
def test_a_much_slower_take_is_heard_to_its_end(song, instrument, pace):
    written = as_written(state_for(song, instrument).passage())
    slow = [note._replace(onset_s=pace * note.onset_s, end_s=pace * note.end_s) for note in written]
    review = judged(song, instrument, "timed", slow)
    assert (review.notes_right, [each.kind for each in review.patterns]) == (len(written), ["dragging"])
    assert review.coverage.tempo == pytest.approx(1 / pace, abs=0.01)


def test_playing_on_and_on_does_not_keep_a_take_open():
    doodle = [Struck(0.5 * index, 0.5 * index + 0.4, 61 + 5 * (index % 2), 70) for index in range(400)]
    assert len(judged(SLOW_TUNE, "piano", "timed", doodle).tones) < 80


BAR_S = 4 * BEAT_S


def test_live_the_hand_that_is_off_the_click_is_the_one_named():
    review = judged(DUET, "piano", "timed", played(later_s=lambda n: 0.22 * (n.hand != LEFT)))
    assert [each.text for each in review.patterns] == [
        "The hands were not together: the right came about 220 ms after the left."
    ]


@pytest.mark.parametrize("judge", ["timed", "recorded"])
@pytest.mark.parametrize(("beats", "size"), [(1, "a beat"), (2, "2 beats"), (4, "a bar"), (8, "2 bars")])
def test_a_left_hand_that_is_whole_beats_behind_played_the_right_notes_late(judge, beats, size):
    review = judged(DUET, "piano", judge, played(later_s=lambda n: beats * BEAT_S * n.hand))
    assert [each.text for each in review.patterns] == [
        f"The hands were not together: the left came about {size} after the right."
    ]
    assert {(note.hand, note.pitch, note.timing) for note in review.mistakes} == {(LEFT, "correct", "late")}
    assert (review.notes_right, unexplained(review), getattr(review, "remarks", ())) == (33, [], ())
    assert review.coverage.tempo == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("judge", ["timed", "recorded"])
def test_a_wrong_note_of_a_hand_that_is_a_bar_behind_is_one_wrong_note(judge):
    notes = played(lambda n: n.hand * (n.quarters == 10), lambda n: BAR_S * n.hand)
    review = judged(DUET, "piano", judge, notes)
    assert [(note.quarters, note.shift) for note in review.notes if not note.right] == [(10, 1)]


@pytest.mark.parametrize(
    ("how", "kind"),
    [
        ({"later_s": lambda n: BAR_S}, "late_entry"),
        ({"semitones": lambda n: 12}, "octave"),
        ({"semitones": lambda n: 2}, "other_key"),
        ({"pace": 1.4}, "dragging"),
    ],
)
@pytest.mark.parametrize(("hand", "count"), [(0, 21), (LEFT, 12)])
def test_one_hand_alone_and_another_cause_are_both_named(how, kind, hand, count):
    review = judged(DUET, "piano", "timed", played(keep=lambda n: n.hand == hand, **how))
    assert sorted(each.kind for each in review.patterns) == sorted(["one_hand", kind])
    assert [(note.hand, note.fits) for note in review.notes] == [(hand, True)] * count


@pytest.mark.parametrize("judge", ["timed", "recorded"])
@pytest.mark.parametrize("first", [0, LEFT])
@pytest.mark.parametrize("pause_s", [0, 0.5])
@pytest.mark.parametrize("bars", [1, 2, 3])
def test_hands_that_take_turns_each_played_alone_and_well(judge, first, pause_s, bars):
    def later_s(note):
        phrases, second = (note.bar - 1) // bars, note.hand != first
        return (phrases + second) * bars * BAR_S + (2 * phrases + second) * pause_s

    review = judged(DUET, "piano", judge, played(later_s=later_s))
    named = (*review.patterns, *getattr(review, "remarks", ()), *getattr(review, "issues", ()))
    assert sorted(each.text for each in named) == [
        f"The {hand} hand played alone in bars 1-6." for hand in ("left", "right")
    ]
    assert (review.notes_right, review.mistakes, review.rating) == (33, [], 5)
    covered = [review.coverage.bars(hands) for hands in ("right", "left", "both")]
    assert covered == [EVERY_BAR, EVERY_BAR, set()]


@pytest.mark.parametrize("judge", ["timed", "recorded"])
@pytest.mark.parametrize("quarters", [6, 8])
def test_a_wrong_note_at_either_end_of_a_turn_is_one_mistake(judge, quarters):
    notes = played(lambda n: n.quarters == quarters and not n.hand, lambda n: (n.bar - 1 + n.hand) * BAR_S)
    assert [(note.quarters, note.shift) for note in judged(DUET, "piano", judge, notes).mistakes] == [
        (quarters, 1)
    ]


@pytest.mark.parametrize("judge", ["timed", "recorded"])
def test_a_left_hand_of_few_notes_that_is_a_bar_behind_played_no_wrong_ones(judge):
    right = "c d e f|g f e d|e f g a|g e c d|f e d B|c d e c|"
    song = arranged_for("piano", tune(f"V:1\n{right}\nV:2\nC,4|G,,4|A,,4|E,4|F,4|G,,2 C,2|", tempo=80))
    notes = [
        Struck(note.onset_s + late_s, note.end_s + late_s - 0.05, note.pitch, 70)
        for note in state_for(song, "piano").passage().notes
        for late_s in [BAR_S * note.hand]
    ]
    review = judged(song, "piano", judge, notes)
    assert (review.notes_right, [each.kind for each in review.patterns]) == (31, ["hand_lag"])


@pytest.mark.parametrize(
    ("hand", "late_s", "bars", "words"),
    [
        (LEFT, 0.2, (4, 5, 6), "in bars 4-6: the left came about 200 ms after the right"),
        (LEFT, 0.6, (3, 4, 5, 6), "in bars 3-6: the left came about 600 ms after the right"),
        (LEFT, 0.3, (2, 3, 4, 5, 6), "in bars 2-6: the left came about 300 ms after the right"),
        (LEFT, 0.3, (1, 2, 3), "in bars 1-3: the left came about 300 ms after the right"),
        (LEFT, -0.25, (3, 4, 5), "in bars 3-5: the left came about 250 ms before the right"),
        (0, 0.25, (4, 5, 6), "in bars 4-6: the right came about 250 ms after the left"),
        (LEFT, BAR_S, (4, 5, 6), "in bars 4-6: the left came about a bar after the right"),
    ],
)
def test_a_hand_that_is_out_for_some_bars_is_named_with_them(hand, late_s, bars, words):
    notes = played(later_s=lambda n: late_s * (n.hand == hand and n.bar in bars))
    live, recorded = (judged(DUET, "piano", judge, notes) for judge in ("timed", "recorded"))
    assert record_of(live) == record_of(recorded)
    for review in (live, recorded):
        (pattern,) = review.patterns
        assert (pattern.kind, pattern.bars, unexplained(review)) == ("hand_lag", bars, [])
        assert words in pattern.text and review.notes_right == 33
        assert {(note.hand, note.bar) for note in review.mistakes} == {(hand, bar) for bar in bars}
        assert review.coverage.bars("right") == EVERY_BAR


@pytest.mark.parametrize("judge", ["timed", "recorded"])
def test_a_hand_that_is_late_in_one_bar_has_no_habit(judge):
    review = judged(DUET, "piano", judge, played(later_s=lambda n: 0.3 * (n.hand == LEFT and n.bar == 4)))
    assert "hand_lag" not in [pattern.kind for pattern in review.patterns]
