"""Turn-taking by itself: the detector's verdicts and the transcripts are given."""

import numpy as np
import pytest

from manager.dialogue.actions import Draft, VoiceBegan, VoiceDismissed
from manager.voice.hearing import words
from manager.voice.hearing.detector import FRAME, FRAME_S, RATE
from manager.voice.hearing.patience import ending
from manager.voice.hearing.transcriber import Transcript
from manager.voice.hearing.turns import Situation, Transcribe, Turn, TurnTaker
from manager.voice.hearing.utterance import Frame


def frame(at_s, chance, over_teacher=False, samples=None):
    return Frame(
        at_s, np.zeros(FRAME, "f") if samples is None else samples, chance, chance > 0.5, over_teacher
    )


class Room:
    def __init__(self, over_teacher=False, semitones_a_second=0, **situation):
        self.taker, self.out, self.now_s = TurnTaker(Situation(**situation)), [], 0
        self.over_teacher, self.said = over_teacher, ""
        self.glide, self.phase, self.asked = semitones_a_second, 0, []

    def sound(self, chance):
        hertz = 200 * 2 ** (self.glide * (self.now_s % 1) / 12)
        phases = self.phase + 2 * np.pi * hertz * np.arange(1, FRAME + 1) / RATE
        self.phase = phases[-1]
        return (chance * np.sin(phases)).astype("f")

    def pass_time(self, seconds, chance=0.0):
        for _ in range(round(seconds / FRAME_S)):
            self.now_s += FRAME_S
            for output in self.taker.hear(frame(self.now_s, chance, self.over_teacher, self.sound(chance))):
                asked = isinstance(output, Transcribe)
                self.asked += [output] if asked else []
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
        ("When I blow harder.", 1.3),
        ("Could you?", 2),
        ("Fipple.", 2),
    ],
)
def test_a_pause_in_mid_sentence_does_not_end_the_turn(first, pause_s):
    assert Room().say(first, pause_s).say("The whole sentence.").turns == ["The whole sentence."]


@pytest.mark.parametrize(
    ("teacher_said", "answer", "is_over"),
    [
        ("That was better. Shall we go on?", "Yes.", True),
        ("Ready? Say yes to start.", "No, thank you.", True),
        ("How old are you, if I may ask? Or say yes to go on.", "Nine.", True),
        ("Which bars do you mean?", "Three.", False),
        ("What would you like to do?", "Okay.", False),
        ("Shall we go on? Good. Listen, and follow the line.", "Okay.", False),
        ("Shall we go on?", "Yes,", False),
        ("Shall we go on?", "Yes, but.", False),
        ("Shall we go on?", "Start from...", False),
    ],
)
def test_an_answer_to_the_teachers_question_needs_almost_no_wait(teacher_said, answer, is_over):
    assert bool(Room(teacher_said=teacher_said).say(answer, then_s=0.26).turns) == is_over


@pytest.mark.parametrize(("glide", "is_over"), [(-16, True), (16, True), (0, False)])
def test_a_level_tone_keeps_the_turn_open_for_longer(glide, is_over):
    assert bool(Room(semitones_a_second=glide).say("That was too hard.", then_s=0.7).turns) == is_over


def test_whoever_has_paused_once_is_given_longer():
    assert Room().say("How do I play a G?", then_s=0.7).turns
    assert not Room().say("How do I...", then_s=0.7).say("How do I play a G?", then_s=0.7).turns


def test_the_start_of_a_long_speech_is_transcribed_only_once():
    room = Room()
    room.said = "I liked the first half of that tune."
    room.pass_time(4, 0.9).pass_time(0.3).say("but not the rest.")
    assert room.turns == ["I liked the first half of that tune but not the rest."]
    assert len(room.asked[-1].speech) < 1.1 * RATE and len(room.out[-1].speech) > 5 * RATE
    assert room.asked[-1].priming.prompt().endswith("that tune.")


def test_a_breath_after_a_long_speech_does_not_double_its_last_words():
    room = Room()
    room.said = "That was fun. I liked the first half."
    room.pass_time(4, 0.9).pass_time(0.3).said = "I like the first half."
    room.pass_time(0.15, 0.9).pass_time(3)
    assert room.turns == ["That was fun. I liked the first half."]


@pytest.mark.parametrize(
    ("pause_s", "more", "is_a_turn"),
    [
        (0.5, "Please.", False),
        (0.5, "Thank you.", False),
        (0.5, "But slower.", True),
        (2, "Thank you.", True),
    ],
)
def test_a_late_please_does_not_undo_a_short_answer(pause_s, more, is_a_turn):
    room = Room(teacher_said="Shall we go on?").say("Yes.", then_s=pause_s).say(more)
    assert room.turns == ["Yes.", *[more] * is_a_turn]
    assert (VoiceDismissed() in room.out) != is_a_turn


def test_a_late_please_does_not_undo_a_request():
    room = Room().say("Can you turn the gloves off?", then_s=0.8).say("Please.")
    assert room.turns == ["Can you turn the gloves off?"] and VoiceDismissed() in room.out


def test_a_gap_within_a_word_settles_nothing():
    room = Room()
    room.said = "I liked the first half of that tune."
    assert room.pass_time(4, 0.9).pass_time(0.06).say("All of it.").turns == ["All of it."]


def test_a_transcript_that_the_learner_has_overtaken_is_ignored():
    taker = TurnTaker(Situation())
    out = [o for n, chance in enumerate([1] * 9 + [0, 0, 1]) for o in taker.hear(frame(n * FRAME_S, chance))]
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
    assert words.spoken_text(Transcript("Start bars two to eight.", -0.7, 0.67), 0.6) == ""
    assert words.spoken_text(Transcript("Start bars two to eight.", -0.7, 0.1), 0.6)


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
    taker = TurnTaker(Situation(practising=True))
    asked = []
    for number, chance in enumerate(([1] * 30 + [0] * 6) * 9):
        if number % 36 == 3 and asked:
            taker.transcribed(asked[-1].number, Transcript("One, two."))
        asked += [o for o in taker.hear(frame(number * FRAME_S, chance)) if isinstance(o, Transcribe)]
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
        ("Start from R5.", "Start from bar 5."),
        ("Bar to to bar ate", "Bar two to bar eight"),
        *[("Play that bar for me.",) * 2],
        *[("This bar too.",) * 2],
    ],
)
def test_a_misheard_bar_number_is_mended(heard, meant):
    assert words.spoken_text(Transcript(heard), 1) == meant


@pytest.mark.parametrize(
    ("text", "log_chance", "kind"),
    [
        ("Good to you.", -0.6, "doubtful"),
        ("Good to you.", -0.1, "finished"),
        ("I would like the next one.", -0.6, "finished"),
        ("Yes.", -0.6, "answered"),
    ],
)
def test_a_few_unclear_words_may_be_the_start_of_a_sentence(text, log_chance, kind):
    assert ending(text, "Fipple", "Shall we go on?", log_chance=log_chance) == kind
