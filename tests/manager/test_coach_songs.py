import pytest

from manager.teachers.coach.hearing.understanding import understand
from songs.finding import Wanted
from tests.support.lessons import Room
from tests.support.takes import state_of

pytestmark = pytest.mark.usefixtures("meaning")


@pytest.mark.parametrize(
    ("words", "wanted"),
    [
        ("can we play a Christmas song", Wanted(occasion="christmas")),
        ("Do you have any carols?", Wanted(occasion="christmas")),
        ("give me an easy piano piece", Wanted((1, 2), "piano")),
        ("a grade three tune, please", Wanted((3,))),
        ("no Christmas songs please", None),
        ("I want to be ready by Christmas", None),
        ("this piano piece is hard", None),
        ("it's my birthday", None),
    ],
)
def test_a_kind_of_song_is_heard_only_where_it_is_asked_for(library, words, wanted):
    assert understand(words, library, state_of(library.find("twinkle"))).wanted == wanted


@pytest.mark.parametrize("words", ["lisen", "paino", "ello", "byee", "hardr song"])
def test_a_misspelt_everyday_word_is_no_title(library, words):
    assert understand(words, library, state_of(library.find("twinkle"))).title is None


@pytest.mark.parametrize(
    ("lines", "title"),
    [
        (["a Christmas song"], "Jingle Bells"),
        (["switch to the piano", "a Christmas song"], "Jingle Bells (piano)"),
        (["switch to the piano", "a different song"], "Mary Had a Little Lamb (piano)"),
        (["switch to the piano", "a grade 4 piece"], "Minuet in G, BWV Anh. 116"),
    ],
)
def test_it_offers_what_suits_the_instrument(library, lines, title):
    room = Room(library)
    assert f"Shall we try {title}," in room.say(*lines)
    room.say("yes")
    assert room.state.song.title == title


def test_a_flute_player_goes_from_the_last_tune_to_the_first(library):
    last = Wanted(instrument="flute").among(library.entries)[-1]
    assert "Shall we try Hot Cross Buns," in Room(library, song=last.title).say("a different song")


def test_it_says_when_it_has_none_of_a_kind(library):
    assert "nothing of just that kind" in Room(library).say("a grade 1 wedding song")
