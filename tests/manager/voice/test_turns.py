"""Turn-taking by itself: the detector's verdicts and the transcripts are given."""

import numpy as np
import pytest

from manager.dialogue.actions import Draft, VoiceBegan, VoiceDismissed
from manager.voice.hearing import words
from manager.voice.hearing.detector import FRAME, FRAME_S
from manager.voice.hearing.transcriber import Transcript
from manager.voice.hearing.turns import Frame, Situation, Transcribe, Turn, TurnTaker


class Room:
    def __init__(self, over_teacher=False, **situation):
        self.taker, self.out, self.now_s = TurnTaker(Situation(**situation)), [], 0
        self.over_teacher, self.said = over_teacher, ""

    def pass_time(self, seconds, chance=0.0):
        for _ in range(round(seconds / FRAME_S)):
            self.now_s += FRAME_S
            for output in self.taker.hear(Frame(self.now_s, np.zeros(FRAME, "f"), chance, self.over_teacher)):
                asked = isinstance(output, Transcribe)
                self.out += (
                    self.taker.transcribed(output.number, Transcript(self.said)) if asked else [output]
                )
        return self

    def say(self, transcript, then_s=3):
        self.said = transcript
        return self.pass_time(0.6, 0.9).pass_time(then_s)

    @property
    def turns(self):
        return [output.text for output in self.out if isinstance(output, Turn)]


def test_the_words_are_known_before_the_turn_is_over():
    room = Room().say("Slower, please.", then_s=0.8)
    assert room.out == [VoiceBegan(cuts_in=True, frees_gloves=True), Draft("Slower, please.")]
    assert room.pass_time(0.2).turns == ["Slower, please."]


@pytest.mark.parametrize(
    ("first", "pause_s"),
    [
        ("Play the second part.", 0.8),
        ("I want to learn.", 1.3),
        ("Start from.", 2),
        ("Could you?", 2),
        ("Fipple.", 2),
    ],
)
def test_a_pause_in_mid_sentence_does_not_end_the_turn(first, pause_s):
    assert Room().say(first, pause_s).say("The whole sentence.").turns == ["The whole sentence."]


def test_a_transcript_that_the_learner_has_overtaken_is_ignored():
    taker, quiet = TurnTaker(Situation()), np.zeros(FRAME, "f")
    out = [
        o
        for n, chance in enumerate([1, 1, 1, 0, 0, 0, 0, 0, 1])
        for o in taker.hear(Frame(n * FRAME_S, quiet, chance))
    ]
    assert taker.transcribed(out[-1].number, Transcript("Half of it.")) == []


def test_endless_speech_still_makes_a_turn():
    room = Room()
    room.said = "On and on."
    assert room.pass_time(27, 0.9).turns == ["On and on."]


@pytest.mark.parametrize(
    "noise",
    ["", "[coughing]", "(flute music)", "♪ ♪", "Hmm.", "You", "Thanks for watching!", "Tre-poo-poo-poo-poo"],
)
def test_noise_is_dismissed(noise):
    assert Room().say(noise).out[1:] == [VoiceDismissed()]


def test_words_that_whisper_and_the_detector_both_doubt_are_noise():
    assert words.spoken_text(Transcript("Start bars two to eight.", -0.7, 0.67), 0.45) == ""
    assert words.spoken_text(Transcript("Start bars two to eight.", -0.7, 0.1), 0.45)


@pytest.mark.parametrize(
    "count", ["One, two, three, four.", "1 and 2 and", "Bye.", "Won to three for.", "C, D, E."]
)
def test_counting_is_no_turn_in_a_take_but_is_one_outside(count):
    assert Room(practising=True).say(count).turns == []
    assert Room().say(count).turns == [count]


@pytest.mark.parametrize("wish", ["Stop!", "Bar four.", "This is too hard.", "Ouch.", "Ow-ow-ow-ow!"])
def test_a_wish_in_a_take_is_a_turn(wish):
    assert Room(practising=True).say(wish).turns == [wish]


@pytest.mark.parametrize(
    ("said", "is_turn"),
    [("say yes or name another", False), ("Home.", False), ("Yes.", True), ("Another song.", True)],
)
def test_over_the_teacher_its_own_words_and_grunts_are_no_turn(said, is_turn):
    room = Room(over_teacher=True, teacher_said="Say yes, or name another song.")
    assert bool(room.say(said).turns) == is_turn


@pytest.mark.parametrize(
    ("said", "is_turn"), [("The beating mode.", False), ("Slower.", True), ("Oh no, please stop it!", True)]
)
def test_a_scrap_over_the_teacher_cannot_hold_a_whole_phrase(said, is_turn):
    room = Room(over_teacher=True)
    room.said = said
    assert bool(room.pass_time(0.25, 0.9).pass_time(3).turns) == is_turn


def test_by_name_other_talk_neither_holds_the_teacher_nor_reaches_it():
    room = Room(addressing="name").say("People tell my teacher to fill in a simple tipple list.")
    assert room.out == [VoiceBegan(cuts_in=False, frees_gloves=True), VoiceDismissed()]
    called = ["Fibble, slower.", "Again, teacher.", "Phipple, stop.", "Hey, Tipple, louder."]
    assert [Room(addressing="name").say(text).turns[0] for text in called] == called
    assert Room(addressing="name", name="Teo").say("Teo, slower.").say("Fipple, faster.").turns == [
        "Teo, slower."
    ]
    assert Room(addressing="name", practising=True).say("Stop!").turns == ["Stop!"]


def test_a_long_count_is_not_transcribed_again_and_is_no_part_of_the_turn():
    taker, quiet = TurnTaker(Situation(practising=True)), np.zeros(FRAME, "f")
    asked = []
    for number, chance in enumerate(([1] * 30 + [0] * 6) * 9):
        if number % 36 == 3 and asked:
            taker.transcribed(asked[-1].number, Transcript("One, two."))
        asked += [o for o in taker.hear(Frame(number * FRAME_S, quiet, chance)) if isinstance(o, Transcribe)]
    assert len(asked) == 9 and len(asked[-1].speech) < 40 * FRAME
    assert taker.transcribed(asked[-1].number, Transcript("Three, 4. Wait, stop.")) == [Draft("Wait, stop.")]


def test_push_to_talk_lasts_as_long_as_the_button_is_held():
    room = Room(addressing="push").say("Chatter.")
    assert room.out == []
    room.taker.press(True)
    assert room.say("First.", then_s=5).say("First, and second.", then_s=0).turns == []
    room.taker.press(False)
    assert room.pass_time(0.2).turns == ["First, and second."]
    room.taker.press(True)
    room.pass_time(1).taker.press(False)
    assert room.pass_time(1).out[-1] == VoiceDismissed()


@pytest.mark.parametrize(
    ("heard", "meant"),
    [
        ("Go to bar for.", "Go to bar four."),
        ("Mars 3 to 6, not Mars.", "bars 3 to 6, not Mars."),
        ("Bar to to bar ate", "Bar two to bar eight"),
        *[("Play that bar for me.",) * 2],
        *[("This bar too.",) * 2],
    ],
)
def test_a_misheard_bar_number_is_mended(heard, meant):
    assert words.spoken_text(Transcript(heard), 1) == meant
