"""The coach in talk: what a line is, the thread, what it knows, and how it leads."""

from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import pytest

import prompts
from benchmarks.training.language_lines import digest
from fipple.home.learners import open_school
from manager.context.news import Surroundings
from manager.language.heads import WEIGHTS, heads
from manager.script.candidates import sample
from manager.script.show import rehearse
from manager.script.text import parse_script, write_headings
from manager.teachers.coach import knowledge
from manager.teachers.coach.circumstances import Circumstances
from manager.teachers.coach.coach import Coach
from manager.teachers.coach.hearing.facts import date_in
from manager.teachers.coach.lesson import how_to_play
from manager.teachers.coach.limits import limits_in
from manager.teachers.coach.turn import Turn
from manager.teachers.interface import TeacherFailed
from songs.score import Segment
from tests.support.command import fipple, read_journal
from tests.support.lessons import Room
from tests.support.takes import clean, state_of, tune

pytestmark = pytest.mark.usefixtures("meaning")


def changes(room):
    return [name for name, _ in room.calls if name not in ("PointAt", "Remember")]


def with_slips(library, *places):
    take = clean(state_of(library.find("twinkle")).passage())
    return [replace(note, pitch=71) if n in places else note for n, note in enumerate(take)]


def test_the_classifiers_were_trained_on_todays_lines():
    with np.load(WEIGHTS) as stored:
        assert stored["digest"] == digest(), "Run: python -m benchmarks.training.language"


@pytest.mark.parametrize(
    ("words", "tempo", "bars"),
    [
        ("make it less fast", 0.85, (1, 12)),
        ("not faster, slower", 0.85, (1, 12)),
        ("slow it down to 60", 0.6, (1, 12)),
        ("not bar 5, bar 6", 1, (6, 6)),
        ("all of it except the last bar", 1, (1, 11)),
        ("bars two to for", 1, (2, 4)),
        ("the second line at half speed", 0.5, (5, 8)),
        ("bars 7 and 8, and a bit quicker", 1.15, (7, 8)),
        ("we can do without the first two bars", 1, (3, 12)),
        ("from the third bar to the sixth", 1, (3, 6)),
        ("only the two last bars", 1, (11, 12)),
        ("take it up twenty per cent", 1.2, (1, 12)),
        ("crotchet equals 54", 0.6, (1, 12)),
        ("down by 9 bpm", 0.9, (1, 12)),
        ("slower please, I'm 68", 0.85, (1, 12)),
        ("bars 9 to 12, I know 1 to 8", 1, (9, 12)),
        ("the first two bars at eighty", 0.8, (1, 2)),
        ("she would like it a bit slower", 0.85, (1, 12)),
        ("its not too fast its too slow", 1.15, (1, 12)),
        ("it is not too slow, it is too fast", 0.85, (1, 12)),
        ("it's too fast but keep the tempo, just do bars 5 to 8", 1, (5, 8)),
        ("it's too fast but keep the metronome", 0.85, (1, 12)),
        ("make it slower but keep it going", 0.85, (1, 12)),
        ("slower, but don't stop the metronome", 0.85, (1, 12)),
    ],
)
def test_a_request_changes_what_it_names(library, words, tempo, bars):
    room = Room(library)
    room.say(words)
    assert (room.state.tempo_multiplier, room.state.segment) == (tempo, Segment(*bars))


@pytest.mark.parametrize(
    "words",
    [
        "is 50% very slow?",
        "what would force mode do?",
        "should I hide the score?",
        "that was not too slow",
        "please don't speed it up",
        "my uncle has a piano",
        "my brother runs faster than me",
        "I will practise half an hour every evening",
        "you marked bar 3 wrong but I played it right",
        "plus vite s'il vous plaît",
        "six, one, nine, three",
        "tomorrow I want to try it without the score",
        "hide the score, oh never mind",
        "I don't think I need it slower",
        "no piano please",
        "can we do Baby Shark",
        "Ode to Joy or London Bridge",
        "the score is distracting but dont hide it",
        "I don't like the metronome, but keep it on.",
        "its too fast but dont change it",
        "it's too fast but leave the tempo alone",
        "it's too slow but leave it, I'm still learning",
        "it's a bit fast but that's ok",
        "too fast, but leave it for now",
        "that is so loud but leave it as it is",
    ],
)
def test_nothing_but_a_request_changes_anything(library, words):
    room = Room(library)
    assert "did not" not in room.say(words)
    assert changes(room) == []


@pytest.mark.parametrize("words", ["i hate twinkle play jingle bells", "I'm tired of Twinkle. Jingle Bells!"])
def test_a_song_is_asked_for_beside_one_that_is_disliked(library, words):
    room = Room(library)
    room.say(words)
    assert room.state.song.title == "Jingle Bells"


def test_a_muted_metronome_that_is_turned_up_can_be_heard(library):
    room = Room(library)
    room.say("metronome off", "i cant hear the click turn it up")
    assert not room.state.levels["metronome"].muted


def test_the_voice_and_the_music_have_their_own_speeds(library):
    room = Room(library)
    room.say("could you talk more slowly")
    assert (room.state.voice_speed, room.state.tempo_multiplier) == (0.85, 1)


def test_a_song_that_is_ruled_out_is_not_loaded(library):
    room = Room(library, song="ode to joy")
    assert "Shall we try" in room.say("any song except Jingle Bells")
    room.say("not Jingle Bells, London Bridge")
    assert [line["arguments"] for line in room.of("call") if line["name"] == "LoadSong"] == [
        {"song_title": "London Bridge"}
    ]


@pytest.mark.parametrize(
    ("words", "bars"),
    [
        ("add the next bar", (5, 7)),
        ("begin two bars earlier", (3, 6)),
        ("now the three after those", (7, 9)),
        ("no, the two before them", (3, 4)),
        ("sorry, I meant 9 and 10", (9, 10)),
        ("no, to 8", (5, 8)),
    ],
)
def test_bars_are_named_from_those_in_hand(library, words, bars):
    room = Room(library)
    room.say("bars 5 to 6", words)
    assert room.state.segment == Segment(*bars)


@pytest.mark.parametrize("words", ["I want the gloves", "let's use the gloves now", "may I have the gloves"])
def test_a_wish_for_the_gloves_is_no_refusal_of_them(library, words):
    room = Room(library)
    room.say(words)
    assert room.state.guides


@pytest.mark.parametrize("words", ["not with the gloves", "I do not want to use the gloves"])
def test_a_denied_wish_for_the_gloves_keeps_them_off(library, words):
    room = Room(library)
    room.say(words, "let me hear it", "start")
    assert room.state.mode == "off" and not room.of("guide")


def test_a_wish_that_stands_before_start_is_kept(library):
    room = Room(library)
    room.say("wait for me, start")
    assert room.of("practice_started") and room.state.haptics.timing == "free"


def test_one_of_two_changes_can_be_undone(library):
    room = Room(library)
    room.say("slower", "hide the score", "undo the speed change only")
    assert (room.state.tempo_multiplier, room.state.score_hidden) == (1, True)


def test_a_change_that_went_too_far_is_halved(library):
    room = Room(library)
    room.say("half speed", "whoa, that is too much")
    assert room.state.tempo_multiplier == 0.75


def test_a_question_is_asked_again_of_another_note(library):
    room = Room(library)
    room.say("how do I play G?")
    assert room.say("and what about E?").startswith("For E")


@pytest.mark.parametrize(
    ("words", "starts"),
    [
        ("Please start again.", True),
        ("let's do it again", True),
        ("can we do that again", True),
        ("again please", False),
    ],
)
def test_after_an_explanation_only_a_bare_again_repeats_it(library, words, starts):
    room = Room(library)
    explanation = room.say("what is a bar?")
    said = room.say(words)
    assert (("StartSession", True) in room.calls, explanation[:30] in said) == (starts, not starts)


def test_the_voice_and_the_music_can_change_in_one_line(library):
    room = Room(library)
    room.say("talk more slowly, but make the music faster")
    assert (room.state.voice_speed, room.state.tempo_multiplier) == (0.85, 1.15)


def test_a_song_is_found_by_its_composer_and_its_source_is_told(library):
    room = Room(library)
    room.say("let's have the Dvořák one")
    assert room.state.song.title == "Largo from the New World"
    assert "Dvořák" in room.say("who wrote this?")


def test_it_keeps_the_thread(library):
    room = Room(library)
    room.say("slower", "no, the other way")
    assert room.state.tempo_multiplier == 1
    room.say("bars 3 to 4 at 60% in hint mode", "undo that")
    assert (room.state.tempo_multiplier, len(room.state.segment), room.state.mode) == (1, 12, "off")
    room.say("faster")
    assert "you asked" in room.say("why did you do that?")
    room.say("teach me Ode to Joy", "back to the previous song")
    assert room.state.song.title.startswith("Twinkle")
    said = room.say("how do I play A?")
    assert room.say("say that again") == said
    assert "down: left index." in room.say("which finger is that?")


def test_dont_takes_back_only_what_was_just_done(library):
    room = Room(library)
    room.say("slower", "no, don't slow it down")
    assert room.state.tempo_multiplier == 1
    room.say("slower", "don't hide the score")
    assert room.state.tempo_multiplier == 0.85


def test_it_asks_about_a_bare_number_and_varies_its_apologies(library):
    room = Room(library)
    assert room.say("7").endswith("take bar 7?")
    room.say("yes")
    assert room.state.segment == Segment(7, 7)
    assert len({room.say("???") for _ in range(3)}) == 3


def test_without_the_encoder_it_takes_plain_commands(library, no_encoder):
    room = Room(library)
    room.say("slower", "bars 3 to 4", "hide the score", "hint mode", "my aunt breeds llamas")
    state = room.state
    assert (state.tempo_multiplier, state.segment, state.score_hidden, state.mode) == (
        0.85,
        Segment(3, 4),
        True,
        "hint",
    )
    assert "not downloaded" in room.say("what is a dotted note?")
    room.say("start")
    assert ("StartSession", True) in room.calls


def test_it_answers_from_the_score_and_points(library):
    library.add(replace(tune("C D E F|G3 A|"), title="Zed"))
    room = Room(library, song="zed")
    assert "half" in room.say("what does the dot after a note do?")
    assert room.of("call")[-2]["arguments"] == {"bar": 2, "note": 1}
    assert "three beats" in room.say("how long do I hold the first note of bar 2?")
    assert "do not know" in room.say("who invented the saxophone?")


@pytest.mark.parametrize("instrument", ["flute", "recorder", "piano"])
@pytest.mark.parametrize("here", [{}, {"child": True}, {"surroundings": Surroundings("studio")}])
def test_every_topic_has_an_answer_for_everybody(library, instrument, here):
    state = replace(
        state_of(library.find("amazing grace")), instrument=instrument, acoustic=instrument == "recorder"
    )
    topics = {name.partition("/")[0] for name in prompts.sections("knowledge")}
    assert len(topics) >= 150 and topics == {*heads().topic.labels}
    for topic in topics:
        knowledge.explain(turn := Turn(state, Circumstances(**here)), topic, None)
        assert len(turn.statement.split()) >= 4 and "{" not in turn.statement, topic
        assert "fipple " not in turn.statement or "surroundings" not in here, topic


def test_it_gets_to_know_the_learner_and_shapes_the_lesson(library):
    room = Room(library, take=with_slips(library))
    assert "How many minutes" in room.say("hello")
    assert "played before" in room.say("ten")
    assert "How old" in room.say("nothing")
    room.say("six")
    kept = [line["arguments"] for line in room.of("call") if line["name"] == "Remember"]
    assert [(each["about"], each["text"]) for each in kept] == [
        ("minutes", "10"),
        ("level", "beginner"),
        ("has_played", "no"),
        ("age", "6"),
    ]
    assert changes(room) == []
    room.say("play it for me")
    assert (room.state.segment, room.state.tempo_multiplier) == (Segment(1, 4), 0.85)
    assert "little box" in room.say("what is a bar?")


def test_a_goal_is_kept_with_its_date(library):
    room = Room(library)
    assert "14 days" in room.say("I want to play at my dad's party in two weeks")
    assert room.of("call")[-2]["arguments"]["by"] == str(date.today() + timedelta(weeks=2))
    assert "enough time" in room.say("will I be ready in time?")


@pytest.mark.parametrize(
    ("words", "day"),
    [
        ("my exam is on the 5th of april", date(2027, 4, 5)),
        ("by christmas", date(2027, 12, 25)),
        ("a wedding in june", date(2027, 6, 1)),
        ("i may play for my mum", None),
    ],
)
def test_dates(words, day):
    assert date_in(words, date(2027, 1, 10)) == day


def test_it_closes_with_what_was_gained_and_what_to_practise(library):
    room = Room(library, take=with_slips(library, 8, 9))
    room.say("start")
    said = room.say("goodbye")
    assert "40 of 42" in said and "Practise bars 3-4" in said


def test_it_says_when_the_time_is_up(library):
    room = Room(library, take=with_slips(library))
    room.say("I have 2 minutes", "the whole song")
    assert [("minutes are up" in room.say("start")) for _ in range(5)] == [False, False, False, True, False]


def test_it_argues_once_against_a_bad_request(library):
    room = Room(library, take=with_slips(library, *range(0, 42, 3)))
    room.say("start")
    tempo = room.state.tempo_multiplier
    assert "habits" in room.say("faster") and room.state.tempo_multiplier == tempo
    room.say("faster")
    assert room.state.tempo_multiplier > tempo


@pytest.mark.parametrize(
    ("instructions", "tempos", "forbidden"),
    [
        ("Never faster than 70%. No force mode.", (0.5, 0.7), {"force"}),
        (
            "Keep her at or below 54 bpm, and use hint mode only",
            (0.5, 0.6),
            {"force", "fixed_adaptive", "free_adaptive"},
        ),
        (
            "at least eighty per cent; do not use the gloves",
            (0.8, 2),
            {"force", "hint", "fixed_adaptive", "free_adaptive"},
        ),
        ("Aim for 90% right in bars 3 to 6. Be gentle.", (0.5, 2), set()),
    ],
)
def test_a_human_teachers_limits_are_read(library, instructions, tempos, forbidden):
    limits = limits_in(instructions, state_of(library.find("twinkle")))
    assert ((limits.slowest, limits.fastest), limits.forbidden_modes) == (tempos, forbidden)


def test_only_what_is_at_hand_is_offered(library):
    state = state_of(library.find("twinkle"))
    assert "number key" in how_to_play(Turn(state, Circumstances()))
    assert "key" not in how_to_play(Turn(state, Circumstances(sensor_flute=True)))


def test_it_keeps_to_a_human_teachers_limits(tmp_path):
    open_school().enrol("Ann").change_profile(instructions="Never above 80%. No force mode.")
    lines = [
        "yes",
        "full speed",
        "force mode",
        "more help",
        "start",
        "teach me Ode to Joy",
        "speed ladder up to 150",
    ]
    fipple("--headless", "--learner", "Ann", "--journal", tmp_path / "j", say=lines)
    playing = [line for line in read_journal(tmp_path / "j", "settings") if line["activity"] != "idle"]
    assert len(playing) >= 4
    assert max(line["tempo_multiplier"] for line in playing) <= 0.8
    assert {line["mode"] for line in playing} == {"hint"}


def candidates(library, hint=""):
    script = write_headings() + "song: Twinkle\nteacher: What shall we do?\nlearner: I don't mind.\n"
    show = rehearse(parse_script(script), "Ann", library)
    found = sample(show, lambda: Coach("Ann", library), library, 6, hint)
    return [frozenset(entry.text for entry in each if entry.keyword == "call") for each in found]


def test_its_candidates_for_a_script_differ_in_what_they_do_and_follow_a_hint(library):
    assert len({*candidates(library)}) == 6
    hinted = candidates(library, "slow it down for her")
    assert len({*hinted}) == 6
    assert all("ModifyTempo(tempo_multiplier=0.85)" in each for each in hinted)
    with pytest.raises(TeacherFailed, match="does not understand that hint"):
        candidates(library, "my aunt breeds llamas")


def test_a_goal_is_kept_in_the_learner_s_own_words(library):
    room = Room(library)
    room.say("My goal is to play at Gran's party")
    kept = [call["arguments"] for call in room.of("call") if call["name"] == "Remember"]
    assert [(each["about"], each["text"]) for each in kept] == [("goals", "play at Gran's party")]


def test_a_manner_goes_with_a_wish(library):
    room = Room(library)
    room.say("play bar 2 for me slowly")
    assert (str(room.state.segment), room.state.tempo_multiplier) == ("bar 2", 0.85)
    assert ("PlayReference", True) in room.calls


def test_undoing_names_what_came_back(library):
    room = Room(library)
    room.say("hint mode", "force mode")
    assert "It is back as it was: hint mode." in room.say("undo that")


@pytest.mark.parametrize(
    ("words", "faster"),
    [("make it slow", False), ("too slow", True), ("make it fast", True), ("too fast", False)],
)
def test_without_the_encoder_a_wish_and_a_complaint_go_opposite_ways(library, no_encoder, words, faster):
    room = Room(library)
    room.say(words)
    assert room.state.tempo_multiplier == (1.15 if faster else 0.85)


def test_the_voice_and_the_music_can_be_mistaken_for_each_other(library):
    room = Room(library)
    room.say("talk slower", "no I meant the music")
    assert (room.state.voice_speed, room.state.tempo_multiplier) == (1, 0.85)


def test_questions_follow_on_from_the_note_that_was_lit(library):
    room = Room(library)
    assert "It is F" in room.say("what's the second note in bar 3?")
    assert "For F" in room.say("how do I play it?")
    assert "Next is E" in room.say("and the next one?")


def test_an_offer_that_is_passed_over_lapses(library):
    room = Room(library)
    room.say("another song", "what's a bar?", "what's a rest?")
    assert "Shall we try" not in room.say("what is a tie?")


def test_an_ending_is_found_by_its_name(library):
    library.borrow(song := tune("|: C4 | D4 |1 E4 :|2 F4 || G4 |]"))
    room = Room(library, song=song.title)
    room.say("let's do the second ending")
    assert room.state.segment == Segment(6, 6)


def test_the_accompaniment_can_be_changed_by_name_or_in_turn(library):
    room = Room(library)
    room.say("could the backing be a strummed guitar")
    assert room.state.accompaniment == "strum"
    room.say("try some other style of accompaniment")
    assert room.state.accompaniment == "walking"
