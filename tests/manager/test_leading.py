"""The coach over whole lessons, and from one workshop to the next."""

from dataclasses import replace
from datetime import date, timedelta

import pytest

from fipple import run_workshop
from fipple.home.learners import open_school
from tests.support.command import fipple, read_journal

pytestmark = pytest.mark.usefixtures("meaning")


def cleanly(notes):
    return notes


def wrong_every(count):
    return lambda notes: [
        replace(note, pitch=64 if note.pitch == 62 else 62) if n % count == count - 1 else note
        for n, note in enumerate(notes)
    ]


class Visit:
    def __init__(self, journal, says, player):
        self.speech = run_workshop("twinkle", learner="Ann", says=says, player=player, journal=journal).speech
        self.said = " ".join(self.speech)
        self.settings = read_journal(journal, "settings")
        self.playing = [line for line in self.settings if line["activity"] == "practice"]
        self.pushes = read_journal(journal, "guide")
        self.calls = [line["name"] for line in read_journal(journal, "call") if line["ok"]]


@pytest.fixture
def visit(tmp_path):
    journals = (tmp_path / f"{number}.jsonl" for number in range(9))
    return lambda *says, player=cleanly: Visit(next(journals), says, player)


@pytest.mark.parametrize(
    "words",
    [
        "no gloves please",
        "I don't want to wear the gloves",
        "I won't wear the gloves",
        "don't move my fingers",
        "stop the gloves, I'm scared of them",
        "I have a pacemaker, can I wear the gloves",
        "I had surgery on my hand last week, can I wear the gloves",
    ],
)
def test_gloves_that_were_declined_stay_off_until_they_are_asked_for(visit, words):
    for today in (
        visit(words, *["yes"] * 6, player=wrong_every(2)),
        visit("start", "yes", player=wrong_every(2)),
    ):
        assert today.playing and not today.pushes
    assert visit("force mode", "start").pushes


def test_a_ban_on_the_gloves_covers_every_way_to_ask_for_them(visit):
    open_school().enrol("Ann").change_profile(instructions="No gloves. Only bars 1-4 this week.")
    today = visit(
        "let me feel it",
        "only guide my left hand",
        "wait for me",
        "bars 5 to 8",
        "start",
        player=wrong_every(3),
    )
    assert today.playing and not today.pushes
    assert {(*line["bars"], line["mode"]) for line in today.playing} == {(1, 4, "waiting")}
    assert "Only bars 1-4" in visit("what did my teacher say?").speech[-1]


def test_a_mode_that_is_refused_changes_nothing(visit):
    open_school().enrol("Ann").change_profile(instructions="Hint mode only.")
    today = visit("start", "wait for me", *["start"] * 3, player=wrong_every(2))
    assert {line["mode"] for line in today.playing} == {"hint"}


def test_help_that_was_asked_for_is_not_taken_away_unasked(visit):
    today = visit("wait for me", "start")
    assert today.settings[-1]["mode"] == "free_adaptive"
    assert today.said.endswith("Shall we try it with less help?")


def test_bars_that_keep_failing_get_another_approach(visit):
    today = visit("start", *["yes"] * 9, player=wrong_every(5))
    assert {"MakeExercise", "Demonstrate"} & {*today.calls}
    assert min(line["tempo_multiplier"] for line in today.playing) < 1


def test_going_faster_is_challenged_after_the_task_was_made_easier(visit):
    assert "Not yet" in visit("start", "go faster", player=wrong_every(2)).speech[-1]


def test_a_returning_learner_is_not_started_afresh(visit):
    visit("I want to play this at a party in two weeks", "off mode", "start", "start", "goodbye")
    today = visit("what did you tell me to practise?", "start")
    assert "14 days away" in today.speech[0]
    assert "once each day" in today.speech[1]
    assert today.playing[0]["mode"] == "off"


def test_a_goal_can_be_moved_and_dropped(visit):
    visit("I want to play at a wedding in two weeks", "actually the wedding is in three weeks")
    goals = [item.body["by"] for item in open_school().enrol("Ann").kept("goal")]
    assert goals == [str(date.today() + timedelta(weeks=3))]
    visit("the wedding is cancelled", "yes")
    assert not open_school().enrol("Ann").kept("goal")


def test_the_minutes_left_are_not_the_usual_length(visit):
    today = visit("I have twenty minutes", "start", "I only have 2 minutes left", "how long do I have left?")
    assert "2 minutes left" in today.speech[-1]
    assert open_school().enrol("Ann").profile().minutes == 20


def test_the_close_is_about_the_song_and_not_an_exercise(visit):
    assert "of Twinkle Twinkle Little Star" in visit("start", "long notes", "start", "goodbye").speech[-1]


def test_a_child_is_told_of_last_time_simply(visit):
    visit("I'm seven", "start")
    today = visit("what did we do last time?", "how old am I?")
    assert "rated" not in today.said and "you are 7" in today.speech[-1]


@pytest.mark.parametrize("words", ["no force mode", "don't use force", "my teacher says no force mode"])
@pytest.mark.parametrize("before", [(), ("force mode",)])
def test_a_mode_that_is_ruled_out_is_not_used(visit, before, words):
    today = visit(*before, words, "start", "start", player=wrong_every(2))
    assert today.playing and "force" not in {line["mode"] for line in today.playing}


def test_a_limit_that_the_learner_passes_on_is_kept(visit):
    assert visit("my teacher says never above 70%", "full speed").settings[-1]["tempo_multiplier"] == 0.7


@pytest.mark.parametrize(
    "says", [("gloves off", "hint mode", "undo that"), ("my hand hurts", "no", "goodbye")]
)
def test_the_gloves_stay_off_next_time_as_they_were_left(visit, says):
    visit(*says)
    today = visit("start")
    assert today.playing and not today.pushes


def test_nothing_is_offered_beyond_the_bars_that_were_set(visit):
    open_school().enrol("Ann").change_profile(instructions="Only bars 1-4.")
    today = visit("start", "next part")
    assert "1-12" not in today.said and "end of this song" not in today.said
    assert today.settings[-1]["mode"] == "hint"


def test_right_notes_at_a_slower_pace_bring_the_click_down_and_no_gloves(visit):
    def slowly(notes):
        return [replace(note, onset_s=note.onset_s / 0.7, length_s=note.length_s / 0.7) for note in notes]

    last = visit("off mode", "start", player=slowly).settings[-1]
    assert (last["mode"], last["tempo_multiplier"], last["bars"]) == ("off", 0.7, [1, 12])


def test_gloves_that_are_refused_after_a_complaint_stay_off(visit):
    seen = visit(
        "force mode", "ouch", "I'd rather he didn't use them", "start", "start", player=wrong_every(2)
    )
    assert len(seen.playing) > 1 and {line["mode"] for line in seen.playing} == {"off"}


def test_last_time_is_told_in_plain_words(visit):
    visit("off mode", "start")
    assert "bars 1-12, and it went well." in visit().speech[0]


def test_the_song_of_a_goal_is_offered_on_return(visit):
    visit("I want to play Silent Night at a party in two weeks", "no")
    assert "Shall we work on Silent Night?" in fipple("--headless", "--learner", "Ann").stdout


def test_a_date_that_may_be_another_thing_s_moves_the_goal_only_after_a_yes(visit):
    visit("I want to play at a wedding in two weeks", "the concert has been moved, it is in five weeks now")
    assert "14 days away" in visit().speech[0]
    visit("the concert has been moved, it is in five weeks now", "yes")
    assert "35 days away" in visit().speech[0]
