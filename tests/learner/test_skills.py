import random
from fractions import Fraction

import pytest

from learner import paths, sight_reading
from learner.store.database import IN_MEMORY
from learner.store.school import School
from music_machine.state import arranged_for
from songs.score import Segment
from tests.support.pupils import played, workshop
from tests.support.takes import state_of


@pytest.fixture
def ann():
    return School(IN_MEMORY).enrol("Ann")


def known(learner, day, *takes):
    return workshop(learner, day, *takes).recollect("flute")


def test_only_unassisted_takes_count_as_mastery(ann):
    helped = known(ann, 0, *[played(mode="force")] * 4)
    assert (helped.bars_mastered, helped.drill.mode) == (0, "hint")
    assert known(ann, 0, played()).bars_mastered == 0
    assert known(ann, 0, played()).bars_mastered == 12


def test_the_drill_is_the_weak_bars_with_more_help_and_less_speed(ann):
    found = known(ann, 0, *[played((5, 6))] * 2)
    assert (found.drill.bars, found.drill.mode, found.drill.tempo) == (Segment(5, 6), "fixed_adaptive", 0.85)
    assert any("change from" in weakness for weakness in found.weaknesses)


def test_mastered_bars_come_back_at_growing_intervals(ann):
    assert known(ann, 0, played(), played()).drill is None
    assert "could fade" in known(ann, 1.5).drill.reason
    known(ann, 1.5, played())
    assert known(ann, 4).drill is None
    assert known(ann, 5).drill.mode == "off"


def test_a_problem_that_returns_gets_another_approach(ann):
    first = known(ann, 0, played((3,))).drill
    second = known(ann, 0, played(), played(), played((3,))).drill
    third = known(ann, 0, played(), played(), played((3,))).drill
    assert {drill.bars for drill in (first, second, third)} == {Segment(3, 3)}
    assert (first.mode, second.mode, third.routine) == ("fixed_adaptive", "free_adaptive", "echo")


def test_sight_reading_is_fresh_and_made_of_what_is_known():
    state, pitches = state_of(played()[1].song), {60, 62, 64, 67}
    phrases = [
        sight_reading.phrase(state, pitches, [Fraction(1, 2)], random.Random(seed)) for seed in range(30)
    ]
    assert len({phrase.notes for phrase in phrases}) == 30
    assert {note.pitch for phrase in phrases for note in phrase.notes} == pitches
    assert {note.length_quarters for phrase in phrases for note in phrase.notes} == {Fraction(1, 2), 1, 2}
    assert {phrase.notes[-1].end_quarters for phrase in phrases} == {16}


@pytest.mark.parametrize("instrument", ["flute", "recorder", "piano"])
def test_a_path_begins_with_one_note_and_needs_no_arranging(instrument):
    songs = [lesson.song() for lesson in paths.path_for(instrument)]
    assert len(songs) >= 8
    assert len({note.pitch for note in songs[0].notes}) == 1
    for lesson, song in zip(paths.path_for(instrument), songs, strict=True):
        assert arranged_for(instrument, song).notes == song.notes
        assert lesson.piece or all(bar.length_quarters == bar.meter.bar_quarters for bar in song.bars)


def test_the_pianos_path_leads_through_the_piano_pieces_by_grade(library):
    lessons = [lesson for lesson in paths.path_for("piano") if lesson.piece]
    entries = [library.search(lesson.piece)[0] for lesson in lessons]
    assert [lesson.song().piece for lesson in lessons] == [entry.piece for entry in entries]
    assert all(paths.lesson_called(lesson.song().title) == lesson for lesson in lessons)
    grades = [entry.grade for entry in entries if entry.is_for_piano]
    assert len(grades) == len(lessons) and grades == sorted(grades) and {*grades} == {1, 2, 3, 4}
