"""A song with a repeat, wherever its bars or its fingers are named."""

from dataclasses import replace

import pytest

from learner.planning.files import write_plan
from learner.planning.plan import Pupil
from learner.planning.planner import plan_for
from manager.context.news import settings_in_words
from songs.importing import read_song
from tests.support.command import fipple, fipple_json
from tests.support.takes import clean, state_of, tune, write_midi

MUSIC = "|: CDEF | GFED | CEGE |1 D4 :|2 C4 || EFGE | D2 ^D2 | C4 |]"


@pytest.fixture
def song(tmp_path):
    (path := tmp_path / "air.abc").write_text(f"X:1\nT:Air\nM:4/4\nL:1/4\nQ:1/4=120\nK:C\n{MUSIC}\n")
    return path


@pytest.fixture
def take(song, tmp_path):
    """With a wrong note in bar 2, the second time."""
    notes = clean(state_of(read_song(song)).passage())
    notes[18] = replace(notes[18], pitch=71)
    write_midi(path := tmp_path / "take.mid", notes)
    return path


def test_json_counts_and_words_are_printed(song, take):
    fipple("songs", "import", song)
    review = fipple_json("review", "Air", take)
    assert [(bar["bar"], bar["printed"]) for bar in review["bars"] if bar["flagged"]] == [(6, "2")]
    assert "Work on bar 2, second time." in fipple("review", "Air", take).stdout
    assert (
        "Bar 2, second time: B4 for F4."
        in fipple(
            "practice", "Air", "--take", take, "--headless", "--instrument", "piano", "--learner", "Ann"
        ).stdout
    )
    known = fipple("learners", "show", "Ann").stdout
    assert "Next drill: Air, bar 2, second time," in known
    assert "Air, bars 1-8 with repeats, rated" in known


def test_a_song_is_shown_with_its_printed_numbers_spelling_and_fingers(song):
    shown = fipple_json("songs", "show", song, "--instrument", "piano")
    assert [bar["printed"] for bar in shown["bars"]] == [*"12341235678"]
    assert [note["name"] for note in shown["notes"][-3:]] == ["D4", "D#4", "C4"]
    assert [(n["finger"], n["finger_suggested"]) for n in shown["notes"][:2]] == [(1, True), (2, True)]
    assert {note["finger"] for note in fipple_json("songs", "show", song, "--flute")["notes"]} == {None}


def test_a_model_is_given_the_key_only_where_it_is_needed():
    assert "1-4 = 1-4; 1-3, second time = 5-7; 5-8 = 8-11." in settings_in_words(state_of(tune(MUSIC)))
    assert "printed" not in settings_in_words(state_of(tune("C4|D4|"))).casefold()


def test_a_lesson_keeps_the_numbers_of_its_page(song, tmp_path):
    plan = plan_for(read_song(song), "flute", Pupil())
    for lesson, path in zip(plan.lessons, write_plan(plan, tmp_path / "plan"), strict=True):
        back = read_song(path)
        assert back.whole == lesson.bars
        assert [back.bar_names.number(bar.number) for bar in back.bars] == [
            bar.printed for bar in plan.score.bars_in(lesson.bars)
        ]
    assert plan.heading(plan.lessons[-1]) == "The whole piece, bars 1-8 with repeats"


def test_a_take_keeps_its_printed_bars_through_an_export(song, take, tmp_path):
    fipple("practice", song, "--take", take, "--headless", "--instrument", "piano", "--learner", "Ann")
    assert fipple("learners", "export", "Ann", "-o", tmp_path / "ann.json").returncode == 0
    assert fipple("learners", "import", tmp_path / "ann.json", "--name", "Anna").returncode == 0
    for name in ("Ann", "Anna"):
        assert "Air, bars 1-8 with repeats, rated" in fipple("learners", "show", name).stdout
