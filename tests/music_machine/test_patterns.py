"""A take's causes, its lengths and what it covered."""

from dataclasses import replace

import pytest

from manager.context.take_report import describe
from manager.teachers.coach.circumstances import Circumstances
from manager.teachers.coach.feedback import comment_on
from manager.teachers.coach.turn import Turn
from music_machine.commands import InterruptSession, StartSession
from music_machine.events import PracticeEnded, PracticeStarted
from music_machine.judging.review import Review
from music_machine.machine import Machine
from music_machine.state import arranged_for
from music_machine.whole_take.recording import Struck
from songs.formats.abc import read_tune, split_book
from songs.importing import read_songs
from songs.pitch import pitch_name
from songs.stored import score_from_json, score_to_json
from tests.support.causes import planted_take
from tests.support.judges import as_written, judged, live_review, state_for, take_of
from tests.support.takes import tune

TUNE = tune("C E G E|F A G2|c B A G|F D E2|G E D F|G E C2|", tempo=90)
BEAT_S = 60 / 90
DUET = arranged_for(
    "piano", tune("V:1\nc e g e|f a g2|c' b a g|f d c2|\nV:2\nC,4|F,4|E,4|G,2 C,2|", tempo=90)
)


def written(song=TUNE, instrument="flute"):
    return as_written(state_for(song, instrument).passage())


def retimed(notes, when):
    return [note._replace(onset_s=when(note.onset_s), end_s=when(note.end_s)) for note in notes]


def kinds(review):
    return [pattern.kind for pattern in review.patterns]


def stopped(state, notes, after_s):
    machine = Machine(state, take_of(notes))
    started = next(e for e in machine.perform(StartSession(), 0)[1] if isinstance(e, PracticeStarted))
    events = machine.perform(InterruptSession(), started.origin_s + after_s)[1]
    return next(event.review for event in events if isinstance(event, PracticeEnded))


@pytest.mark.parametrize("instrument", ["flute", "piano"])
@pytest.mark.parametrize(
    ("when", "kind", "size"),
    [
        (lambda at_s: at_s / 1.17, "rushing", "17% faster"),
        (lambda at_s: at_s / 0.83, "dragging", "17% slower"),
        (lambda at_s: at_s + BEAT_S, "late_entry", "a beat late"),
        (lambda at_s: at_s + 4 * BEAT_S, "late_entry", "a bar late"),
        (lambda at_s: at_s - BEAT_S, "early_entry", "a beat early"),
        (lambda at_s: at_s + 0.25, "late_alike", "250 ms"),
        (
            lambda at_s: at_s + (BEAT_S if at_s > 11.95 * BEAT_S else 0),
            "lost_beat",
            "In bar 4 you fell a beat",
        ),
    ],
)
def test_the_right_tune_out_of_step_is_one_finding(instrument, when, kind, size):
    song = arranged_for(instrument, TUNE)
    review = judged(song, instrument, "timed", retimed(written(), when))
    assert kinds(review) == [kind]
    assert (review.notes_right, len(review.notes)) == (21, 21)
    assert review.notes_on_time < 12
    last = review.notes[-1]
    assert last.offset_s == pytest.approx(when(22 * BEAT_S) - 22 * BEAT_S, abs=1e-3)
    report = describe(review)
    assert report.startswith(review.patterns[0].text)
    assert size in report
    assert "Bar " not in report
    assert comment_on(review, Turn(state_for(song, instrument), Circumstances())).startswith(
        f"All 21 notes were right. {review.patterns[0].text}"
    )


def test_wrong_notes_out_of_step_are_still_wrong():
    notes = retimed(written(), lambda at_s: at_s / 1.17)
    notes[9] = notes[9]._replace(pitch=70)
    review = judged(TUNE, "flute", "timed", notes)
    assert [(note.written, note.played) for note in review.notes if not note.right] == [(69, 70)]


def test_another_key_is_named_and_covers_nothing_as_written():
    review = judged(TUNE, "flute", "timed", [note._replace(pitch=note.pitch + 2) for note in written()])
    assert (kinds(review), review.coverage.semitones) == (["other_key"], 2)
    assert not review.coverage.includes(TUNE.whole, "both")


def test_a_passage_an_octave_low_is_named_when_the_waiting_is_stopped():
    low = [note._replace(pitch=note.pitch - 12) for note in written()]
    review = stopped(state_for(TUNE, "flute", "waiting"), low, 12 * BEAT_S - 0.01)
    assert (kinds(review), review.segment.last_bar) == (["octave"], 3)


@pytest.mark.parametrize("judge", ["timed", "waiting", "recorded"])
def test_the_pedal_and_staccato_excuse_a_short_note(judge):
    tapped = [note._replace(end_s=note.onset_s + 0.3) for note in written(DUET, "piano")]
    dry = judged(DUET, "piano", judge, tapped)
    assert kinds(dry) == ["cut_short"]
    assert dry.notes[0].held == pytest.approx(0.3 / (4 * BEAT_S if dry.notes[0].hand else BEAT_S), abs=0.02)
    pedal = [(4 * bar * BEAT_S + 0.1, 4 * (bar + 1) * BEAT_S) for bar in range(4)]
    assert judged(DUET, "piano", judge, tapped, pedal).mistakes == []
    dotted = replace(DUET, notes=tuple(replace(note, marks=("staccato",)) for note in DUET.notes))
    assert judged(dotted, "piano", judge, tapped).mistakes == []


def test_a_learner_who_searches_for_each_note_cuts_none_short():
    waits_s = [1.0, 3.5, 1.4, 5.0, 2.2] * 5
    notes = [
        Struck(sum(waits_s[:n]), sum(waits_s[:n]) + 0.2, each.pitch, 80) for n, each in enumerate(written())
    ]
    assert judged(TUNE, "flute", "waiting", notes).mistakes == []


@pytest.mark.parametrize("judge", ["timed", "waiting", "recorded"])
def test_the_finger_that_lags_is_named(judge):
    """From G to E two fingers come down, and F sounds until the second has."""
    notes = []
    for note in written():
        if notes and (notes[-1].pitch, note.pitch) == (67, 64):
            notes.append(note._replace(pitch=65, end_s=note.onset_s + 0.07))
            note = note._replace(onset_s=note.onset_s + 0.07)
        notes.append(note)
    (pattern,) = judged(TUNE, "flute", judge, notes).patterns
    assert (pattern.kind, pattern.bars) == ("finger_change", (1, 5, 6))
    assert "from G4 to E4" in pattern.text
    assert "the right index finger lags by about 70 ms" in pattern.text


@pytest.mark.parametrize(
    ("key", "music", "played", "names"),
    [
        ("F#", "E", 66, ("E#4", "F#4")),
        ("Eb", "A", 69, ("Ab4", "A4")),
        ("F#m", "F", 65, ("F#4", "F4")),
        ("C", "_A", 67, ("Ab4", "G4")),
        ("G", "^E", 64, ("E#4", "E4")),
    ],
)
def test_notes_are_named_as_they_are_spelled(key, music, played, names):
    song = arranged_for("piano", read_tune(split_book(f"X:1\nT:T\nM:4/4\nL:1/4\nK:{key}\n{music}4|")[0]))
    review = judged(song, "piano", "timed", [Struck(0, 1.9, played, 80)])
    assert (review.notes[0].written_name, review.notes[0].played_name) == names
    assert f"{names[1]} for {names[0]}" in describe(review)


@pytest.mark.parametrize("judge", ["timed", "waiting", "along"])
@pytest.mark.parametrize("music", ["C E G E|F A G2|", "C4|F A G2|"])
def test_one_note_and_stop_covers_no_bar(judge, music):
    song = tune(music)
    review = stopped(state_for(song, "flute", judge), written(song)[:1], 0.45)
    assert review.coverage.bars("both") == set()


def test_a_stop_covers_the_bars_that_were_played_through():
    review = stopped(state_for(TUNE, "flute"), written(), 9.5 * BEAT_S)
    assert review.coverage.bars("both") == {1, 2}


def test_a_silent_bar_and_a_silent_hand_are_not_covered():
    notes = written(DUET, "piano")
    gap = [note for note in notes if not 3.9 * BEAT_S < note.onset_s < 7.9 * BEAT_S]
    assert judged(DUET, "piano", "timed", gap).coverage.bars("both") == {1, 3, 4}
    right = take_of([note for note in notes if note.pitch > 60])
    for hands in ("both", "right"):
        coverage = live_review(state_for(DUET, "piano", hands=hands), right).coverage
        assert (coverage.right, coverage.left) == ((1, 2, 3, 4), ())


def test_only_the_click_proves_timing():
    slow = retimed(written(), lambda at_s: 2 * at_s)
    waited = judged(TUNE, "flute", "waiting", slow).coverage
    timed = live_review(state_for(TUNE, "flute", tempo_multiplier=0.5), take_of(slow)).coverage
    assert (waited.tempo, waited.proves_timing) == (0.5, False)
    assert (timed.tempo, timed.proves_timing) == (0.5, True)


def test_a_stored_review_says_the_same():
    review = planted_take(3, 2).review
    again = Review.from_stored(review.to_stored(), review.segment)
    assert again.coverage.bars("both") == review.coverage.bars("both")
    assert [each.to_json() for each in again.patterns] == [each.to_json() for each in review.patterns]
    assert [note.to_json() for note in again.notes] == [note.to_json() for note in review.notes]


def test_the_leading_pattern_is_a_planted_one():
    takes = [planted_take(seed, 1 + seed % 2) for seed in range(50_000, 50_040)]
    assert sum(bool({*kinds(take.review)[:1]} & {*take.kinds}) for take in takes) >= 38


def test_takes_with_no_cause_get_no_pattern():
    assert [kinds(planted_take(seed, 0).review) for seed in range(60_000, 60_020)] == [[]] * 20


def test_a_spelling_is_kept_from_musicxml_and_dropped_on_transposing(tmp_path):
    note = (
        "<note><pitch><step>A</step><alter>-1</alter><octave>4</octave></pitch><duration>4</duration></note>"
    )
    (path := tmp_path / "flat.musicxml").write_text(
        '<score-partwise><part-list><score-part id="P"/></part-list><part id="P"><measure number="1">'
        f"<attributes><divisions>1</divisions></attributes>{note}</measure></part></score-partwise>"
    )
    (song,) = read_songs(path)
    song = score_from_json(score_to_json(song))
    (flat,) = song.notes
    assert pitch_name(flat.pitch, song.fifths_for(flat)) == "Ab4"
    assert song.fifths_for(replace(flat, pitch=70)) == 0


def test_a_key_that_the_other_hand_needs_is_not_cut_short():
    song = arranged_for("piano", tune("V:1\nz C E G|\nV:2\nC4|", tempo=60))
    notes = [Struck(0, 0.9, 60, 80), Struck(1, 1.9, 60, 80), Struck(2, 2.9, 64, 80), Struck(3, 3.9, 67, 80)]
    assert judged(song, "piano", "timed", notes).mistakes == []


@pytest.mark.parametrize("judge", ["timed", "recorded"])
@pytest.mark.parametrize(("sounded_s", "mistakes"), [(0.9, 0), (0.4, 1)])
def test_an_ending_need_not_be_counted_out(judge, sounded_s, mistakes):
    song = tune("C E G E|F A G E|C4|", tempo=60)
    *notes, last = written(song)
    review = judged(song, "flute", judge, [*notes, last._replace(end_s=last.onset_s + sounded_s)])
    assert len(review.mistakes) == mistakes


def passing_through(song, vias):
    notes, before = [], None
    for note in written(song):
        if via := vias.get((before, note.pitch)):
            notes.append(note._replace(pitch=via, end_s=note.onset_s + 0.09))
            note = note._replace(onset_s=note.onset_s + 0.09)
        notes.append(note)
        before = note.pitch
    return notes


@pytest.mark.parametrize("judge", ["timed", "recorded"])
def test_a_change_that_fails_both_ways_names_every_finger_that_is_heard_to_lag(judge):
    """D has five holes covered, F three and A one."""
    song = tune("D A D A|D A D2|", tempo=90)
    (pattern,) = judged(song, "flute", judge, passing_through(song, {(62, 69): 65, (69, 62): 65})).patterns
    assert pattern.pitches == (62, 69)
    assert pattern.text == (
        "The change from D4 to A4 and back failed 6 of 6 times, in bars 1-2: the left middle and left ring "
        "fingers lag by about 90 ms, so that F4 sounds. On the way back, the right index finger lags by "
        "about 90 ms, so that F4 sounds."
    )


def test_changes_that_all_fail_do_not_hide_each_other():
    song = tune("D G B D|G B D G|B D G B|D4|", tempo=90)
    notes = passing_through(song, {(62, 67): 65, (67, 71): 69, (71, 62): 64})
    assert kinds(judged(song, "flute", "timed", notes)) == ["finger_change"]
