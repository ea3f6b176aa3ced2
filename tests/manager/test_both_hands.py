"""A pianist who asks for a tune learns that it also has a part for the left hand."""

from dataclasses import replace

import pytest

from songs.finding import title_for_both_hands
from tests.support.lessons import Room

pytestmark = pytest.mark.usefixtures("meaning")


@pytest.fixture
def room(library):
    room = Room(library)
    room.say("switch to the piano")
    return room


def test_both_teachers_are_told_of_the_piece_for_both_hands(room):
    assert "ask for Ode to Joy (piano)" in room.say("teach me ode to joy")
    loaded = next(call for call in room.of("call") if call["name"] == "LoadSong")
    assert '"Ode to Joy (piano)" has both' in loaded["result"]


def test_a_tune_that_is_asked_for_with_both_hands_opens_as_that_piece(room):
    room.say("teach me ode to joy with both hands")
    assert room.state.song.title == "Ode to Joy (piano)"


@pytest.mark.parametrize("words", ["both hands now", "left hand only"])
def test_a_missing_hand_is_explained_and_the_song_stays(room, words):
    room.say("teach me ode to joy")
    said = room.say(words)
    assert "ask for Ode to Joy (piano)" in said and "Both hands now" not in said
    assert room.state.song.title == "Ode to Joy"


def test_a_flute_player_hears_nothing_of_it(library):
    assert "(piano)" not in Room(library).say("teach me ode to joy")


def test_a_piece_with_a_longer_title_is_another_piece(library):
    assert title_for_both_hands("Minuet in G", library.entries) == "Minuet in G, BWV Anh. 114"
    assert title_for_both_hands("Arabesque", library.entries) is None


@pytest.mark.parametrize(
    ("words", "hands"),
    [
        ("the left hand is too hard right hand only", "right"),
        ("the left hand is too hard, just the right", "right"),
        ("my right hand is fine its the left i need to work on", "left"),
        ("i cant do both hands together yet left only", "left"),
        ("right hand first, then the left hand", "right"),
        ("left hand instead of the right", "left"),
        ("both hands, not just the right", "both"),
        ("right hand and left hand together", "both"),
        ("left hand and right hand", "both"),
        ("right and left hand together", "both"),
        ("I want to play the right hand and the left hand at the same time", "both"),
        ("add the left hand to the right hand", "both"),
        ("switch from the right hand to the left hand", "left"),
        ("not the right hand, the left hand", "left"),
        ("you take the right hand, I'll take the left hand", "left"),
        ("you play the left hand and I'll play the right", "right"),
    ],
)
def test_of_two_hands_that_are_named_the_one_that_is_asked_for_plays(room, words, hands):
    room.say("ode to joy piano", "left hand only" if hands == "both" else "both hands")
    before = room.state
    room.say(words)
    assert room.state == replace(before, hands=hands)


def test_a_pianist_can_ask_for_the_microphone(room):
    room.say("ode to joy piano", "left hand only", "bars 3 to 6")
    before = room.state
    room.say("use the microphone")
    assert room.state == replace(before, acoustic=True)
    room.say("use the midi keyboard")
    assert room.state == before
