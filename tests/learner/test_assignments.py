"""When homework is done, and what a person's correction of a note outlasts."""

import json
from dataclasses import replace

import pytest
from sqlalchemy import text

from learner import overview
from learner.paths import repertoire_in
from learner.store.accounts import Accounts
from learner.store.database import IN_MEMORY, _engine_for
from learner.store.exports import export_of
from learner.store.school import School
from music_machine.routines.definitions import Ladder
from songs.library import Library
from tests.learner.test_exports import imported
from tests.learner.test_upgrading import STORED, fill_as_version_1
from tests.support.pupils import played, workshop


@pytest.fixture
def ann():
    return School(IN_MEMORY).enrol("Ann")


def assign(learner, name, goal_bpm=72):
    state = played()[1]
    task = {"song": state.song.title, "piece": state.song.piece, **vars(state.segment), "hands": "both"}
    learner.keep("assignment", name, task | {"goal_bpm": goal_bpm})


def climb(learner, day, at_bpm):
    ladder = Ladder(start_bpm=60, goal_bpm=72, at_bpm=at_bpm)
    workshop(learner, day, played()).keep_ladder(ladder, played()[1], reached=at_bpm == 72)


def days_done(learner):
    tasks = overview.assignments(learner, repertoire_in(Library(None)))
    return {task["id"]: task["done_on"] for task in tasks if task["done"]}


def test_a_climb_finishes_what_was_set_before_it_until_its_take_is_deleted(ann, tmp_path):
    assign(ann, "first")
    assign(ann, "faster", 80)
    climb(ann, 0, 72)
    assign(ann, "second")
    [(name, day)] = days_done(ann).items()
    assert (name, len(workshop(ann, 0).recollect(None).assignments)) == ("first", 2)
    climb(ann, 1, 65)
    assert days_done(ann) == {"first": day}
    climb(ann, 2, 72)
    both = days_done(ann)
    assert both["first"] == day < both["second"]

    (file := tmp_path / "ann.json").write_bytes(b"".join(export_of(ann)))
    copy = imported(School(IN_MEMORY), file, "Ann")
    assert days_done(copy) == both
    copy.delete_take(copy.takes()[-1].id)
    assert days_done(copy) == dict.fromkeys(both, both["second"])
    copy.delete_take(copy.takes()[0].id)
    assert days_done(copy) == {}


def test_a_climb_with_a_guessed_sound_delay_finishes_nothing_and_says_so(ann):
    assign(ann, "first")
    review, state = played()
    guessed = replace(review, coverage=replace(review.coverage, proves_timing=False))
    notebook, told = workshop(ann, 0, (guessed, state)), []
    notebook.tell = told.append
    notebook.keep_ladder(Ladder(start_bpm=60, goal_bpm=72, at_bpm=72), state, reached=True)
    assert (days_done(ann), ["sound delay is measured" in line for line in told]) == ({}, [True])


def test_the_first_release_keeps_its_assignments_states_and_its_adults_order(database, monkeypatch, tmp_path):
    ladder = next(item for item in STORED["kept"] if item["kind"] == "ladder")
    monkeypatch.setitem(ladder["body"], "reached", True)
    task = {name: ladder["body"][name] for name in ("song", "hands", "first_bar", "last_bar")}
    goal_bpm = ladder["body"]["ladder"]["goal_bpm"]
    tasks = [
        {"kind": "assignment", "name": name, "at": ladder["at"] + 60, "body": task | {"goal_bpm": bpm}}
        for name, bpm in (("climbed", goal_bpm), ("faster", goal_bpm + 5))
    ]
    monkeypatch.setitem(STORED, "kept", [*STORED["kept"], *tasks])
    (file := tmp_path / "bo.json").write_text(json.dumps(STORED))
    fill_as_version_1(database)
    engine = _engine_for(database)
    with engine.begin() as connection:
        for name in ("zoe", "amy"):
            row = f"'{name}', '{name}', '{name}', level, '', '', '', child, model_agreed, summary"
            connection.execute(text(f"INSERT INTO learners SELECT {row} FROM learners WHERE id = 'bo'"))
            connection.execute(text(f"INSERT INTO accounts VALUES ('{name}', 'adult', '', 'piano')"))
            connection.execute(text(f"INSERT INTO guardians VALUES ('bo', '{name}')"))
        connection.execute(text("INSERT INTO accounts VALUES ('bo', 'learner', '', 'piano')"))
    engine.dispose()
    accounts = Accounts(School(database))
    for bo in (accounts.school.known("Bo"), imported(School(IN_MEMORY), file, "Bo")):
        assert [*days_done(bo)] == ["climbed"]
    bo, zoe = accounts.called("Bo"), accounts.called("zoe")
    for looks_after, first in ((True, "zoe"), (False, "amy"), (True, "amy")):
        accounts.set_guardian(bo, zoe, looks_after)
        assert accounts.first_adult_of(bo).name == first


def test_an_open_workshop_writes_only_the_fields_that_nobody_has_corrected(database):
    ann = School(database).enrol("Ann")
    notebook = workshop(ann, 0, played((3,)))
    for name, words in (("assigned", "Scales"), ("carry_forward", "She was tired.")):
        ann.correct_note(ann.notes()[0].workshop, {name: words})
    notebook.add_take(*played((3,)))
    notebook.remark_in_closing("assigned", "Bar 3")
    [note] = ann.notes()
    assert (note.assigned, note.carry_forward, "2 takes" in note.seen) == ("Scales", "She was tired.", True)
