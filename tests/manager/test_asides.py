"""The coach loses nothing that is said beside something else, and speaks to a child as to a child."""

import re
from dataclasses import replace

import pytest

from manager.teachers.coach.hearing.understanding import understand
from tests.support.lessons import Room
from tests.support.takes import clean, state_of

pytestmark = pytest.mark.usefixtures("meaning")
COMFORTABLE = "Are they comfortable now?"


def noted(room):
    calls = (line["arguments"] for line in room.of("call") if line["name"] == "Remember")
    return {each["about"]: each["text"] for each in calls if each["about"] != "level"}


@pytest.mark.parametrize(
    "says", [("ouch", "teach me ode to joy"), ("ouch, let me hear it",), ("my finger hurts let me hear it",)]
)
def test_music_that_is_asked_for_in_place_of_an_answer_follows_the_answer(library, says):
    room = Room(library)
    said = room.say(*says)
    assert said.endswith(COMFORTABLE) and "Listen" not in said and room.state.paused
    assert room.say("yes").endswith("Shall I play it for you now?") and not room.of("reference_started")
    room.say("yes")
    assert room.of("reference_started") and not room.of("practice_started")


def test_a_question_in_place_of_an_answer_is_answered(library):
    said = Room(library).say("ouch", "what is a bar?")
    assert "group of beats" in said and said.endswith(COMFORTABLE)


@pytest.mark.parametrize(
    "says",
    [
        ("ouch", "no, slower please"),
        ("my left hand is being silly, slower please",),
        ("ouch that hurts can we go slower",),
        ("can we go slower my hand hurts",),
    ],
)
def test_a_plain_request_beside_a_no_or_a_doubt_is_granted(library, says):
    room = Room(library)
    room.say(*says)
    assert (room.state.tempo_multiplier, room.state.paused) == (0.85, True)
    assert "number key" not in room.speech


@pytest.mark.parametrize("words", ["it hurts when i play faster", "it hurts when you go slower"])
def test_what_makes_it_hurt_is_no_request(library, words):
    room = Room(library)
    room.say(words)
    assert (room.state.tempo_multiplier, room.state.paused) == (1, True)


@pytest.mark.parametrize(
    ("words", "facts"),
    [
        ("my son is 6 and has never played", {"age": "6", "has_played": "no"}),
        ("she's six, we have half an hour", {"age": "6", "minutes": "30"}),
        ("my boy is seven years old and wants to learn twinkle", {"age": "7"}),
        ("my daughter Mia is seven. What is a bar?", {"age": "7"}),
        ("my 7 year old wants to try", {"age": "7"}),
        ("she's in year 3 and she's seven", {"age": "7"}),
        ("my daughter is 7 and her hand hurts", {"age": "7"}),
        ("my cat is old, she's 14", {}),
        ("he's 2 bars behind", {}),
    ],
)
def test_what_a_parent_tells_in_passing_is_noted(library, words, facts):
    room = Room(library)
    room.say(words)
    assert noted(room) == facts


@pytest.mark.parametrize("says", [("I'm 35 and my daughter is 6",), ("I'm 35", "my daughter is 6")])
def test_of_two_ages_the_coach_asks_which_counts(library, says):
    room = Room(library)
    assert "who is playing?" in room.say(*says) and noted(room).get("age") != "6"
    room.say("she's 6")
    assert noted(room)["age"] == "6"


def test_a_child_hears_no_figures_of_a_take(library):
    take = [
        replace(note, pitch=71) if n % 5 == 2 else replace(note, onset_s=note.onset_s + 0.2 * (n == 1))
        for n, note in enumerate(clean(state_of(library.find("twinkle")).passage()))
    ]
    room = Room(library, take=take)
    room.say("I'm nine", "off mode", "start")
    asked = ("how did I do in bar 1", "was I on time", "should I go faster", "why did you do that")
    said = room.say(*asked, "goodbye", "speed ladder")
    assert "B instead of G" in said and "climb" in said
    assert not re.search(r"\d+ of \d+|\d ?(?:%|ms)|\b[A-G]\d", said)


def test_a_plain_line_lists_the_library_once(library, monkeypatch):
    state, listings, entries = state_of(library.find("twinkle")), [], library.entries
    monkeypatch.setattr(type(library), "entries", property(lambda _: listings.append(1) or entries))
    assert understand("slower please", library, state).wishes == ["slower"] and len(listings) == 1
