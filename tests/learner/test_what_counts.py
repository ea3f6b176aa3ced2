"""Only what was played counts, and a deleted take counts no more."""

from dataclasses import replace

import pytest

from fipple.home.recorded_takes import delete_recording
from fipple.home.reviews import review_file
from learner import overview, paths
from learner.planning.plan import Pupil
from learner.planning.planner import plan_for
from learner.recollection import plans_at_hand
from learner.store.database import IN_MEMORY
from learner.store.school import School
from manager.context.briefing import briefing
from music_machine.commands import InterruptSession, StartSession
from music_machine.events import Judged, PracticeEnded
from music_machine.judging.coverage import coverage_of
from music_machine.judging.review import Pattern
from music_machine.link import VirtualMachine
from music_machine.routines.definitions import Ladder
from music_machine.state import arranged_for
from songs.importing import read_song
from songs.library import Library
from songs.score import Segment
from tests.support.pupils import played, workshop
from tests.support.small_pieces import piece_file, recording_of
from tests.support.takes import Blown, Run, clean, messages_of, state_of, write_midi


@pytest.fixture
def ann():
    return School(IN_MEMORY).enrol("Ann")


def live(song, instrument="flute", **settings):
    state = state_of(arranged_for(instrument, song), instrument=instrument, **settings)
    return Run(state, clean(state.passage())).review, state


def mastered(learner):
    return sorted((key.hands, int(key.name)) for key, skill in learner.skills("bar") if skill.mastered)


class Duo:
    """A piece for two hands, with a plan and an assignment for the left hand."""

    def __init__(self, learner, library, folder):
        self._learner, self._library, self._folder = learner, library, folder
        self._file = piece_file(folder, "duo")
        self.song = library.add(read_song(self._file))
        plan = plan_for(self.song, "piano", Pupil())
        plan.keep_for(learner, [folder / "lesson.md"] * len(plan.lessons))
        task = {"song": "Duo", "piece": self.song.piece, "first_bar": 1, "last_bar": 4, "hands": "left"}
        learner.keep("assignment", "a", task | {"goal_bpm": None, "instrument": "piano"})

    def record(self, name, **how):
        take = recording_of(self._file, self._folder / f"{name}.mid", **how)
        review_file(self.song, take, "piano").keep("Ann", workshop(self._learner, 0, library=self._library))

    def play(self, name, live, change):
        """`change` gives what is played for each written note and its clean rendering."""
        state = state_of(arranged_for("piano", self.song), instrument="piano")
        pairs = zip(state.passage().notes, clean(state.passage()), strict=True)
        take = sorted(filter(None, (change(*pair) for pair in pairs)), key=lambda blown: blown.onset_s)
        notebook = workshop(self._learner, 0, library=self._library)
        if live:
            notebook.add_take(Run(state, take).review, state)
        else:
            later = [Blown(n.pitch, n.onset_s + len(name), n.end_s + len(name)) for n in take]
            review_file(self.song, write_midi(self._folder / f"{name}.mid", later), "piano").keep(
                "Ann", notebook
            )

    @property
    def lessons_done(self):
        [plan] = plans_at_hand(self._learner, paths.repertoire_in(self._library))
        return [lesson["heading"] for lesson in plan["lessons"] if lesson["done"]]

    @property
    def assignment_done(self):
        return overview.assignments(self._learner, paths.repertoire_in(self._library))[0]["done"]


@pytest.fixture
def duo(ann, library, tmp_path):
    return Duo(ann, library, tmp_path)


def test_one_hand_counts_for_that_hand_alone(ann, duo):
    duo.record("first", hands="right")
    duo.record("second", hands="right", delay_s=1)
    assert (duo.lessons_done, duo.assignment_done) == (
        ["Right hand, bars 1-4", "Right hand, bars 5-8"],
        False,
    )
    assert mastered(ann) == [("right", bar) for bar in range(1, 9)]
    assert all(note.seen.startswith("Duo, bars 1-8, right hand: one take") for note in ann.notes())
    duo.record("both")
    assert (len(duo.lessons_done), duo.assignment_done) == (7, True)


def left_hand(semitones=0, later_s=0.0):
    def change(note, blown):
        return (
            Blown(blown.pitch + semitones, blown.onset_s + later_s, blown.end_s + later_s)
            if note.hand
            else blown
        )

    return change


def test_one_hand_after_the_other_is_not_hands_together(ann, duo):
    for name in ("first", "second"):
        duo.play(name, False, left_hand(later_s=22))
    assert duo.lessons_done == [
        f"{hand} hand, bars {bars}" for bars in ("1-4", "5-8") for hand in ("Right", "Left")
    ]
    assert mastered(ann) == [(hand, bar) for hand in ("left", "right") for bar in range(1, 9)]
    assert ann.notes()[0].seen.startswith("Duo, bars 1-8, hands separately: one take")


@pytest.mark.parametrize("live", [True, False])
@pytest.mark.parametrize(
    "change", [left_hand(semitones=-12), lambda note, blown: None if note.hand else blown]
)
def test_a_good_hand_counts_while_the_other_rests_or_is_an_octave_out(ann, duo, live, change):
    for name in ("first", "second"):
        duo.play(name, live, change)
    assert (duo.lessons_done, duo.assignment_done) == (
        ["Right hand, bars 1-4", "Right hand, bars 5-8"],
        False,
    )
    assert mastered(ann) == [("right", bar) for bar in range(1, 9)]
    assert ann.notes()[0].seen.startswith("Duo, bars 1-8, right hand: one take")
    assert not any(skill.slips for _, skill in ann.skills("note", "interval", "rhythm"))


@pytest.mark.parametrize("live", [True, False])
def test_a_hand_that_lags_finishes_nothing(duo, live):
    duo.play("first", live, left_hand(later_s=0.24))
    assert duo.lessons_done == []


def test_a_pianist_is_offered_the_piano_path(ann, duo):
    assert workshop(ann, 0).recollect(None).next_lesson == paths.path_for("piano")[0].title
    ann.discard("plan", ann.kept("plan")[0].name)
    duo.record("first", semitones=2)
    assert workshop(ann, 0).recollect(None).next_lesson == paths.path_for("piano")[0].title


def test_skipped_bars_finish_nothing_that_has_them(ann, duo):
    duo.record("first", without=(3, 4, 5))
    duo.record("second", without=(3, 4, 5), delay_s=1)
    assert (duo.lessons_done, duo.assignment_done) == ([], False)
    assert {bar for _, bar in mastered(ann)} - {2, 6} == {1, 7, 8}
    assert ann.notes()[0].seen.startswith("Duo, bars 1-2 and 6-8: one take")


def test_another_key_earns_nothing(ann, duo):
    duo.record("first", semitones=2)
    duo.record("second", semitones=2, delay_s=1)
    assert (ann.count_takes(), duo.lessons_done, duo.assignment_done, ann.skills()) == (2, [], False, [])


def test_the_tune_on_a_pipe_or_far_too_slowly_finishes_no_piano_lesson(ann, duo):
    workshop(ann, 0, live(duo.song))
    assert (duo.lessons_done, duo.assignment_done) == ([], False)
    review, state = live(duo.song, "piano")
    workshop(ann, 0, (replace(review, coverage=replace(review.coverage, tempo=0.3)), state))
    assert duo.lessons_done == []


def test_a_good_take_does_not_finish_the_bar_that_it_got_wrong(ann):
    workshop(ann, 0, played((2,)))
    [take] = ann.takes_in_brief()
    wide = replace(take, coverage=played()[0].coverage)
    assert [wide.passes(Segment(bar, bar), "both") for bar in (1, 2)] == [True, False]


def test_one_note_and_stop_masters_nothing(ann):
    state = played()[1]
    machine, events = VirtualMachine(state, messages_of(clean(state.passage())[:1])), []
    machine.listen(events.append)
    machine.perform(StartSession())
    while not any(isinstance(event, Judged) for event in events):
        machine.step()
    machine.perform(InterruptSession())
    [review] = [event.review for event in events if isinstance(event, PracticeEnded)]
    workshop(ann, 0, (review, state), (review, state))
    assert (ann.count_takes(), mastered(ann)) == (2, [])
    assert "no whole bar" in ann.notes()[0].seen


def test_a_guessed_delay_masters_nothing_and_the_learner_is_told_why(ann):
    review, state = live(paths.path_for("flute")[0].song())
    guessed = replace(review, coverage=replace(review.coverage, proves_timing=False))
    notebook, told = workshop(ann, 0), []
    notebook.tell = told.append
    for _ in range(2):
        notebook.add_take(guessed, state)
    known = notebook.recollect("flute")
    assert (known.bars_mastered, known.finished_lessons, ann.skills("rhythm")) == (0, (), [])
    assert "sound delay" in told[0] and "sound delay" in known.drill.reason


def test_a_take_is_remembered_by_its_rating_and_its_patterns(ann, monkeypatch):
    review, state = played()
    poor = replace(review, patterns=(Pattern("rushing", (1, 2), "The tempo ran ahead."),))
    vars(poor)["points_off"] = {"steadiness": 2.5}
    known = workshop(ann, 0, (poor, state), (poor, state)).recollect("flute")
    assert ann.notes()[0].seen.endswith(
        "2 takes, the first and the last rated 2.5 of 5, with no help. The tempo ran ahead."
    )
    assert (known.bars_mastered, "The tempo ran ahead." in briefing(known)) == (0, True)


def test_progress_compares_the_same_bars_with_the_same_help(ann):
    song = played()[1].song
    state = state_of(song)
    notes = clean(state.passage())
    slipped = Run(state, notes[:5] + notes[6:]).review, state
    workshop(ann, 0, live(song, segment=Segment(1, 1)), played(mode="force"), slipped, played())
    assert ann.notes()[0].seen.startswith(
        f"{song.title}, bars 1-12: 2 takes, rated from {slipped[0].rating:g} to 5 of 5, "
        "with no help, and 2 more"
    )


def test_deleting_a_take_leaves_what_the_others_earned(database):
    school = School(database)
    takes = [played(), played((3,)), played(), played(mode="hint"), played(song="hot cross buns")]
    for day, take in enumerate(takes):
        workshop(school.enrol("Ann"), day, take)
    for day in (0, 2, 3, 4):
        workshop(school.enrol("Bob"), day, takes[day])
    ann, bob = school.known("Ann"), school.known("Bob")
    ann.delete_take(bob.takes()[0].id)
    assert (bob.count_takes(), ("both", 3) in mastered(ann)) == (4, False)
    ann.delete_take(ann.takes()[3].id)
    assert sorted(ann.skills()) == sorted(bob.skills())
    assert (ann.notes()[3].seen, ann.notes()[3].assigned) == ("Nothing was played.", "")


def test_deleting_takes_back_a_lesson_a_rung_and_the_notes_claims_but_no_remark(ann):
    lesson = live(paths.path_for("flute")[0].song())
    notebook = workshop(ann, 0, lesson, lesson)
    notebook.remark("carry_forward", "Likes low notes.")
    notebook.keep_ladder(Ladder(start_bpm=60, goal_bpm=72, at_bpm=72), lesson[1], reached=True)
    for day in range(1, 7):
        workshop(ann, day)
    assert ann.summary().takes_by_song == {lesson[1].song.title: 2}
    ann.delete_take(ann.takes()[0].id)
    [ladder] = ann.kept("ladder")
    assert (len(ann.kept("lesson")), ladder.body["reached"], ladder.body["ladder"]["at_bpm"]) == (
        1,
        False,
        60,
    )
    assert "one take" in ann.notes()[-1].seen
    ann.delete_take(ann.takes()[0].id)
    assert (ann.kept("lesson"), ann.skills(), ann.summary().takes_by_song) == ([], [], {})
    assert ann.summary().carried == ("Likes low notes.",)


def test_an_open_workshop_does_not_write_a_deleted_take_back(ann):
    notebook = workshop(ann, 0, played())
    ann.delete_take(ann.takes()[0].id)
    notebook.write_note()
    assert ann.notes()[0].seen == "Nothing was played."


def test_deleting_a_recording_takes_back_its_lessons_unless_a_copy_stays(ann, duo):
    duo.record("monday")
    duo.record("copy")
    delete_recording("copy", ann)
    assert (ann.count_takes(), len(duo.lessons_done), duo.assignment_done) == (1, 7, True)
    delete_recording("monday", ann)
    assert (ann.count_takes(), ann.skills(), duo.lessons_done, duo.assignment_done) == (0, [], [], False)


def test_a_deleted_recording_leaves_no_note_but_one_that_somebody_wrote_in(ann, duo):
    duo.record("monday")
    ann.correct_note(ann.notes()[0].workshop, {"carry_forward": "Likes this one."})
    duo.record("tuesday", delay_s=1)
    for name in ("monday", "tuesday"):
        delete_recording(name, ann)
    assert [note.carry_forward for note in ann.notes()] == ["Likes this one."]


def test_history_goes_by_the_music_and_not_by_the_title(ann, library, tmp_path):
    one, other = (read_song(piece_file(tmp_path, name)) for name in ("gavotte", "other_gavotte"))
    faster = replace(read_song(piece_file(tmp_path, "gavotte", tempo=112)), title="Renamed")
    workshop(ann, 0, live(one), live(other))
    assert mastered(ann) == []
    workshop(ann, 0, live(faster))
    assert [Pupil.of(ann, song.piece, "flute").mastered for song in (one, other)] == [{1, 2, 3, 4}, set()]
    library.add(other)
    library.add(one)
    assert workshop(ann, 9, library=library).recollect("flute").drill.song == "Gavotte (2)"


@pytest.mark.parametrize(("notes", "bars"), [(0, []), (1, []), (8, ["1", "2"])])
def test_what_was_never_reached_is_no_weakness(ann, library, notes, bars):
    state = state_of(library.find("twinkle"))
    take = Run(state, clean(state.passage())[:notes]).review, state
    workshop(ann, 0, take, take)
    assert sorted(key.name for key, _ in ann.skills("bar")) == bars
    assert [key for key, skill in ann.skills("bar", "change", "note", "rhythm") if skill.slips] == []


def test_one_key_of_a_piece_for_two_hands_makes_no_bar_weak(ann, duo):
    duo.play("one", True, lambda note, blown: blown if not (note.quarters or note.hand) else None)
    assert ann.skills("bar") == []


def test_a_bar_that_is_left_out_on_the_way_is_weak(ann):
    workshop(ann, 0, played(wrong_bars=(3,)))
    assert [key.name for key, skill in ann.skills("bar") if skill.slips] == ["3"]


def test_bars_count_as_mastered_once_the_hands_are_together(ann, duo):
    for delay_s, hands in enumerate(("right", "right", "left", "left")):
        duo.record(f"take {delay_s}", hands=hands, delay_s=delay_s)
    assert (
        len(mastered(ann)),
        overview.at_a_glance(ann, 0, paths.repertoire_in(Library(None)))["mastered"],
    ) == (16, 0)
    for delay_s in (0, 1):
        duo.record(f"together {delay_s}", delay_s=delay_s)
    assert overview.at_a_glance(ann, 0, paths.repertoire_in(Library(None)))["mastered"] == 8


@pytest.mark.parametrize(("tempo", "bars"), [(0.4, 0), (0.7, 0), (0.75, 12), (1.0, 12)])
def test_a_bar_is_mastered_only_near_its_tempo(ann, library, tempo, bars):
    take = live(library.find("twinkle"), tempo_multiplier=tempo)
    drill = workshop(ann, 0, take, take).recollect("flute").drill
    assert len(mastered(ann)) == bars
    if not bars:
        assert (drill.tempo > tempo, "ready to go faster" in drill.reason) == (True, True)


def test_a_take_of_which_too_little_was_heard_is_rated_nowhere(ann, library):
    review, state = played()
    notes = [replace(note, doubtful=n < 20) for n, note in enumerate(review.notes)]
    review = replace(review, findings=tuple(notes), coverage=coverage_of(state.passage(), notes, 1.0))
    workshop(ann, 0, (review, state))
    known, takes = workshop(ann, 1).recollect("flute"), ann.takes_in_brief(0)
    assert "bars 1-12: too little was heard for a rating" in briefing(known)
    assert "of 5" not in briefing(known) and not known.last_time.heard_enough
    assert not overview.take_in_short(takes[0])["heard_enough"]
    assert overview.by_day(takes, takes[0].at, 1)[0]["rating"] is None
