"""What a practice of a few minutes chooses, and what it says was gained."""

from dataclasses import replace

import pytest

from learner.paths import repertoire_in
from learner.short_practice import improvements, next_item
from learner.store.database import IN_MEMORY
from learner.store.school import School
from music_machine.routines.definitions import Ladder
from songs.library import Library
from tests.learner.test_assignments import assign
from tests.support.pupils import START, played, workshop


@pytest.fixture
def ann():
    learner = School(IN_MEMORY).enrol("Ann")
    learner.change_profile(level="intermediate")
    return learner


def items_for(learner):
    met, repertoire = [], repertoire_in(Library(None))
    while item := next_item(learner, "flute", repertoire, met, START):
        met.append(item)
    return met


def test_the_oldest_homework_is_first_and_then_the_other_kinds_take_turns(ann):
    assert items_for(ann) == []
    workshop(ann, 0, played((3, 7))).keep_ladder(Ladder(start_bpm=60, goal_bpm=72), played()[1], False)
    assign(ann, "older", None)
    assign(ann, "newer", None)
    items = items_for(ann)
    assert [item.task for item in items[:2]] == ["older", "newer"]
    assert [item.kind for item in items[2:5]] == ["drill", "ladder", "drill"]
    assert {item.where for item in items[2:5:2]} == {"bar 3", "bar 7"}
    assert (items[-1].kind, items[-1].where) == ("play_through", "bars 1-12")


def test_the_play_through_has_only_bars_that_were_practised(ann):
    workshop(ann, 0, played(tuple(range(5, 13))))
    assert items_for(ann)[-1].where == "bars 1-4"


def test_a_gain_says_when_the_tempo_was_lowered_for_it(ann):
    workshop(ann, 0, played())
    [last] = ann.takes_in_brief()
    first = replace(last, accuracy=0.6)
    [same], [slower] = (improvements([first, replace(last, tempo=tempo)]) for tempo in (1, 0.7))
    assert same.endswith("to 100% right") and slower == f"{same} at a slower tempo"
    assert improvements([last, first]) == []
