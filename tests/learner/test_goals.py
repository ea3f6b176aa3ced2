from datetime import date

import pytest

from learner.goals import add_goal, drop_goal, goals_in_words
from learner.store.school import School
from songs.errors import BadInput

GOALS = [
    "Learn a jig",
    "Learn a jig and a reel",
    "Pass grade 2",
    "Play Twinkle from memory",
    "Play Salley Gardens from memory",
    "Play the scale of F#",
    "Play at the wedding",
]


@pytest.fixture
def ann(database):
    learner = School(database).enrol("Ann")
    for goal in GOALS:
        add_goal(learner, goal, date(2030, 5, 1) if "wedding" in goal else None, date(2030, 1, 1))
    return learner


def test_only_the_goal_that_is_named_is_reached(ann):
    assert drop_goal(ann, "learn a jig!") == "Learn a jig"
    assert drop_goal(ann, "grade 2") == "Pass grade 2"
    assert drop_goal(ann, "Play at the wedding (by 2030-05-01)") == "Play at the wedding"
    assert set(goals_in_words(ann).split("; ")) == {GOALS[1], *GOALS[3:6]}


def test_a_goal_that_is_only_like_it_stays(ann):
    drop_goal(ann, "Learn a jig")
    before = goals_in_words(ann)
    alike = ("Learn a jig", "a reel", "Pass grade 3", "Play Ode to Joy from memory", "Play the scale of F")
    for text in (*alike, "from memory", "Play Twinkle", "?"):
        with pytest.raises(BadInput, match="Pass grade 2"):
            drop_goal(ann, text)
    assert goals_in_words(ann) == before
