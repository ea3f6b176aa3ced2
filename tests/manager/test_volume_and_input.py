"""The coach changes the sound that is meant, and the way by which a piano is heard."""

import pytest

from music_machine.state import CHANNELS
from tests.support.lessons import Room

pytestmark = pytest.mark.usefixtures("meaning")


def changed_by(room, line):
    before = room.state.levels
    room.say(line)
    after = room.state.levels
    return {c: after[c].volume > before[c].volume for c in CHANNELS if after[c].volume != before[c].volume}


@pytest.mark.parametrize(
    ("line", "louder"),
    [
        ("it's too loud, turn it down", dict.fromkeys(CHANNELS, False)),
        ("slower and quieter please", dict.fromkeys(CHANNELS, False)),
        ("your voice is too quiet", {"speech": True}),
        ("I can't hear you over the backing", {"speech": True}),
        ("the backing is too loud", {"reference": False}),
        ("turn the backing up", {"reference": True}),
        ("it's too fast, turn it down", {}),
        ("the gloves are too strong, turn them down", {}),
    ],
)
def test_only_the_sound_that_is_meant_changes(library, line, louder):
    assert changed_by(Room(library), line) == louder


def test_a_hand_is_turned_down_only_where_the_machine_plays_it(library):
    room = Room(library)
    room.say("switch to the piano", "teach me ode to joy with both hands")
    assert changed_by(room, "turn down the left hand") == {}
    assert room.state.hands == "both"
    room.say("right hand only")
    assert changed_by(room, "I can't hear the left hand") == {"reference": True}
    assert changed_by(room, "turn down the left hand") == {"reference": False}
    room.say("mute the left hand")
    assert (room.state.hands, room.state.levels["reference"].muted) == ("right", True)


def test_a_bit_more_is_of_the_same_sound(library):
    room = Room(library)
    room.say("your voice is too loud")
    assert changed_by(room, "a bit more") == {"speech": False}
    assert changed_by(room, "turn everything down") == dict.fromkeys(CHANNELS, False)


def test_a_pianist_can_ask_for_midi_or_the_microphone(library):
    room = Room(library)
    room.say("switch to the piano", "my MIDI keyboard is broken, use the mic")
    assert room.state.acoustic
    room.say("don't use MIDI")
    assert room.state.acoustic
    room.say("use MIDI instead of the microphone")
    assert not room.state.acoustic
    room.say("use the mic")
    assert "through MIDI" in room.say("switch from the microphone to MIDI")


def test_the_instrument_in_use_is_confirmed(library):
    room = Room(library)
    room.say("switch to the piano")
    assert "piano already" in room.say("switch to the piano")
