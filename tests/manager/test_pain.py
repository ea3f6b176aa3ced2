import pytest

from manager.actions import Draft
from manager.floor import Floor
from manager.pain import is_pain
from tests.support.lessons import Room


@pytest.mark.parametrize(
    "text",
    ["Ouch!", "OWWW", "one, two, ow", "That hurts.", "No, it hurts", "my fingers hurt", "it's painful"],
)
def test_pain(text):
    assert is_pain(text)


@pytest.mark.parametrize(
    "text", ["How now?", "a light touch", "It doesn't hurt", "it's not hurting", "Will it hurt?", "Play Hurt"]
)
def test_no_pain(text):
    assert not is_pain(text)


def test_one_spoken_turn_lowers_the_strength_once():
    floor = Floor()
    assert floor.heed_pain("Ow") and floor.follow(Draft("Ow")) and not floor.heed_pain("Ow, that hurts")
    floor.give_back()
    assert floor.heed_pain("Ouch")


def test_each_ouch_weakens_every_mode_and_nothing_said_restores_it(library):
    room = Room(library)
    room.say("ouch", "that hurts", "use force mode")
    assert (room.state.mode, room.state.haptics.strength) == ("force", 0.49)
