"""A pianist who asks for a tune learns that it also has a part for the left hand."""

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


@pytest.mark.parametrize(
    "says", [("teach me ode to joy with both hands",), ("teach me ode to joy", "both hands now", "yes")]
)
def test_asking_for_both_hands_leads_to_it(room, says):
    room.say(*says)
    assert room.state.song.title == "Ode to Joy (piano)"


def test_a_flute_player_hears_nothing_of_it(library):
    assert "(piano)" not in Room(library).say("teach me ode to joy")


def test_a_piece_with_a_longer_title_is_another_piece(library):
    assert title_for_both_hands("Minuet in G", library.entries) == "Minuet in G, BWV Anh. 114"
    assert title_for_both_hands("Arabesque", library.entries) is None
