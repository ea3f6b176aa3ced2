import json

import pytest

from manager.context.news import Heard
from manager.dialogue.actions import Draft, VoiceBegan, VoiceDismissed
from music_machine.commands import AdjustComfort, SetHapticMode, StartSession
from tests.support.lessons import Room
from tests.support.model_server import ModelServer, call, text


def in_mid_take(room, *inputs):
    """Returns what was said and shown in answer."""
    room.workshop.inbox.do_by_hand(SetHapticMode(mode="force"))
    room.workshop.inbox.do_by_hand(StartSession())
    room.workshop.catch_up()
    room.machine.run_until(room.machine.now_s() + 5)
    room.workshop.catch_up()
    assert room.state.activity == "practice"
    before = len(room.lines)
    for item in inputs:
        room.workshop.inbox.post(Heard(item) if isinstance(item, str) else item)
        room.workshop.catch_up()
    return [line["text"] for line in room.rows[before:] if line["event"] in ("speech", "notice")]


def moved_in_a_take(room):
    before = len(room.of("guide"))
    room.workshop.inbox.do_by_hand(StartSession())
    room.workshop.settle()
    return {(line["finger"], line["strength"]) for line in room.of("guide")[before:] if line["strength"]}


def test_each_complaint_weakens_every_mode_and_no_other_wish_restores_it(library):
    room = Room(library)
    room.say("ouch", "that hurts", "use force mode")
    assert (room.state.mode, room.state.haptics.strength) == ("force", 0.49)


def test_one_spoken_turn_lowers_the_strength_once_and_acts_before_it_is_over(library):
    room = Room(library)
    in_mid_take(room, VoiceBegan(True, True), Draft("Ow"), Draft("Ow, my left hand"))
    assert (room.state.activity, room.state.strength_allowed, room.state.spared) == ("idle", 0.7, (0, 1, 2))
    room.workshop.inbox.post(Heard("Ow, my left hand hurts"))
    room.say("Ouch")
    assert room.state.strength_allowed == 0.49


def test_a_denial_that_is_taken_back_in_the_next_turn_is_a_complaint(library):
    room = Room(library)
    room.say("force mode", "actually it does")
    assert not room.state.paused
    room.say("my right hand doesn't hurt", "actually it does")
    assert (room.state.paused, room.state.strength_allowed, room.state.spared) == (True, 0.7, (3, 4, 5))


def test_a_sore_hand_gets_one_message_and_is_left_alone(library):
    room = Room(library)
    said = " ".join(in_mid_take(room, "my left hand is sore"))
    assert said.count("sorry") == 1 and said.count("?") == 1 and said.endswith("comfortable now?")
    assert "leave your left hand alone" in said and not room.of("notice")
    assert room.state.mode == "force"
    room.say("yes")
    assert moved_in_a_take(room) == {(3, 0.7), (4, 0.7), (5, 0.7)}


@pytest.mark.parametrize("words", ["mą rękę coś ciągnie", "make it go away", "no no no"])
def test_unclear_words_in_a_guided_take_pause_guidance_until_the_learner_is_comfortable(library, words):
    room = Room(library)
    in_mid_take(room, words)
    room.say("hint mode", "yes", "force mode")
    assert moved_in_a_take(room) == set() and "paused" in room.of("notice")[-1]["text"]
    room.say("The gloves feel fine.")
    assert moved_in_a_take(room) == {(finger, 1.0) for finger in range(6)}


@pytest.mark.parametrize("words", ["stop", "slower please", "it doesn't hurt"])
def test_harmless_words_leave_guidance_on(library, words):
    room = Room(library)
    said = " ".join(in_mid_take(room, words))
    assert "sorry" not in said and "comfortable" not in said
    assert len(moved_in_a_take(room)) == 6


def test_words_count_as_stopping_a_take_that_ended_while_they_were_spoken(library):
    room = Room(library)
    in_mid_take(room, VoiceBegan(True, True))
    room.machine.run_until(room.machine.now_s() + 60)
    room.workshop.inbox.post(Heard("ai que coisa"))
    room.workshop.catch_up()
    assert room.state.paused


def test_a_turn_that_is_lost_after_its_draft_still_counts(library):
    room = Room(library)
    in_mid_take(room, VoiceBegan(True, True), Draft("something is"), VoiceDismissed())
    assert room.state.paused


def test_a_no_to_the_question_is_a_complaint_about_what_was_named(library):
    room = Room(library)
    in_mid_take(room, "my right hand is doing a thing", "no", "yes")
    assert (room.state.paused, room.state.spared, room.state.strength_allowed) == (True, (3, 4, 5), 0.7)


def test_what_is_said_of_a_hand_and_not_understood_spares_it_even_between_takes(library):
    room = Room(library)
    room.say("A pony trod on my left hand")
    assert room.state.paused
    room.say("yes", "force mode")
    assert {finger for finger, _ in moved_in_a_take(room)} == {3, 4, 5}


def test_an_answer_that_is_not_understood_gets_the_question_once_more(library):
    room = Room(library)
    in_mid_take(room, "ouch", "like mittens")
    assert room.state.paused and room.speech.endswith("comfortable now?")
    room.say("yes")
    assert not room.state.paused


def test_the_hand_may_be_named_afterwards(library):
    room = Room(library)
    in_mid_take(room, "ouch", "my right ring finger")
    assert (room.state.spared, room.state.strength_allowed) == ((5,), 0.7)


def test_only_the_learner_or_the_host_lifts_it(library):
    room = Room(library)
    room.say("both hands hurt", "only guide my left hand", "no", "my left hand is fine now", "slower", "yes")
    assert room.state.spared == (0, 1, 2, 3, 4, 5)
    room.say("my left hand is fine now", "yes", "you can move my right index finger again")
    assert room.state.spared == (4, 5)
    room.say("stronger please", "yes")
    room.workshop.inbox.do_by_hand(AdjustComfort(unspare=(4,)))
    room.workshop.settle()
    assert (room.state.spared, room.state.strength_allowed) == ((5,), 1.0)


def test_the_rest_of_a_complaint_is_still_granted(library):
    room = Room(library)
    room.say("ow, my left hand, can we go slower")
    assert (room.state.tempo_multiplier, room.state.mode) == (0.85, "off")


def test_a_model_is_told_and_cannot_get_round_it(library):
    stubborn = (
        call("DefineHapticPreset", name="left", guide=["every_note"], strength=1, fingers=[0, 1, 2, 3])
        + call("SetHapticMode", mode="left")
        + call("AdjustComfort", unspare=[0, 1, 2])
    )
    start, contrary = call("StartSession") + call("Wait"), text("I will guide only the left hand!")
    script = [call("Wait"), contrary + stubborn, start]
    with ModelServer(script) as server:
        room = Room(library, server)
        room.say("I sprained my left wrist")
        assert room.of("practice_ended") and not room.of("guide") and "only the left" not in room.speech
        room.say("the gloves are comfortable")
        assert moved_in_a_take(room) == {(3, 0.7)}
    assert "never move the learner's left hand" in json.dumps(server.requests[1]["messages"][-1])


def test_a_yes_to_the_models_own_question_is_no_word_on_comfort(library):
    script = [call("Wait"), call("Wait"), text("Shall we go slower?") + call("Wait"), call("Wait")]
    with ModelServer([*script, *[call("Wait")] * 3]) as server:
        room = Room(library, server)
        room.workshop.inbox.do_by_hand(AdjustComfort(paused=True))
        room.say("it pinches", "slower please", "yes")
    assert "Shall we go slower?" in room.speech and room.state.paused


@pytest.mark.parametrize(
    ("lines", "spared"),
    [
        (("ouch", "left"), (0, 1, 2)),
        (("ouch", "yes", "the left one"), (0, 1, 2)),
        (("my left hand is sore", "yes", "right hand too"), (0, 1, 2, 3, 4, 5)),
        (("my left hand is sore", "yes", "now the other one hurts"), (0, 1, 2, 3, 4, 5)),
        (("my right hand is fine but the other one hurts",), (0, 1, 2)),
        (("the left isn't sore, the right is",), (3, 4, 5)),
        (("ouch", "yes", "my right hand keeps coming in late"), ()),
    ],
)
def test_the_hand_may_be_told_in_any_way(library, lines, spared):
    room = Room(library)
    in_mid_take(room, *lines)
    assert room.state.spared == spared and room.state.mode == "force"


@pytest.mark.parametrize("words", ["what's wrong with my left hand?", "I'm left handed", "left hand"])
def test_a_hand_that_is_only_named_is_not_singled_out_for_guidance(library, words):
    room = Room(library)
    room.say(words)
    assert room.state.mode == "off"


@pytest.mark.parametrize(
    "words",
    ["when it's better, you can move my left hand again", "you can move my left hand again. Actually no"],
)
def test_a_permission_with_more_to_it_is_asked_back(library, words):
    room = Room(library)
    room.say("my left hand is sore", "yes", words)
    assert room.state.spared == (0, 1, 2)
    room.say("ok")
    assert room.state.spared == ()


def test_one_hand_being_well_ends_no_pause_for_the_other(library):
    room = Room(library)
    room.say("ouch", "my right hand is fine")
    assert room.state.paused


@pytest.mark.parametrize(
    ("question", "answer", "spared"),
    [
        ("Does your left hand hurt?", "yes", (0, 1, 2)),
        ("Is the right glove comfortable?", "no", (3, 4, 5)),
        ("Does your left hand hurt?", "no", ()),
    ],
)
def test_an_answer_to_the_models_own_question_about_pain_counts(library, question, answer, spared):
    with ModelServer([text(f"Hello. {question}") + call("Wait")]) as server:
        room = Room(library, server)
        room.say(answer)
    assert (room.state.spared, room.state.paused) == (spared, bool(spared))


def test_a_question_on_playing_after_a_complaint_spares_nothing(library):
    room = Room(library)
    room.say("ouch", "Which finger do I start the right hand with?")
    assert room.state.spared == ()
