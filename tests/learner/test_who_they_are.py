"""A learner's age, their minutes and their foremost goal."""

import json
import re
from datetime import date, timedelta

import pytest

from fipple.home.learners import open_school
from learner import goals
from learner.store.school import School
from manager.context.briefing import briefing
from manager.context.news import Arrived
from manager.functions.offer import tools_for
from manager.journal import inputs
from tests.support.by_hand import Caller
from tests.support.command import fipple
from tests.support.lessons import Room
from tests.support.model_server import ModelServer, call, text
from tests.support.pupils import workshop


def test_they_are_remembered_and_left_out_of_the_briefing(library):
    teacher = Caller(library)
    notebook = teacher.workshop.notebook
    before = notebook.recollect(None)
    teacher.call("Remember", about="age", text="7")
    teacher.call("Remember", about="minutes", text=" 15 ")
    known = notebook.recollect(None)
    assert (before.age, before.minutes, known.age, known.minutes, known.child) == (None, None, 7, 15, False)
    assert briefing(known) == briefing(before)
    [remember] = (tool for tool in tools_for(["memory"]) if tool["function"]["name"] == "Remember")
    assert not {"age", "minutes"} & {*remember["function"]["parameters"]["properties"]["about"]["enum"]}


@pytest.mark.parametrize(
    ("about", "words"),
    [
        *(("age", each) for each in ("1", "121", "seven", "7.5", "-7", "²")),
        ("minutes", "0"),
        ("minutes", "241"),
    ],
)
def test_what_is_out_of_range_is_refused(library, about, words):
    assert "a whole number from" in Caller(library).call("Remember", about=about, text=words, refused=True)


def test_a_noted_age_stays_out_of_a_models_history_and_recap(library):
    with ModelServer([text("Noted.") + call("Remember", about="age", text="117"), call("Wait")]) as server:
        room = Room(library, server)
        while len(server.requests) < 40:
            room.say("la " * 300)
    assert room.calls == [("Remember", True)]
    sent = [json.dumps(request["messages"]) for request in server.requests]
    assert "Remember" in sent[1] and "Noted." not in sent[-1]
    # Not inside a call's id, which may have any digits.
    assert not any(re.search(r"\b117\b", each) for each in sent)


def test_the_age_grows(database):
    ann = School(database).enrol("Ann")
    ann.change_profile(age=7, age_since=date(2024, 2, 29))
    days = (date(2023, 1, 1), date(2025, 2, 28), date(2025, 3, 1), date(2027, 6, 1), date(2400, 1, 1))
    assert [ann.profile(day).age for day in days] == [7, 7, 8, 10, 120]
    ann.change_profile(age=9, age_since=workshop(ann, 0).today)
    assert [workshop(ann, day).recollect(None).age for day in (0, 360, 370)] == [9, 9, 10]


def test_the_goal_is_the_soonest_or_else_the_newest(tmp_path):
    ann = School(tmp_path / "db").enrol("Ann")
    today = workshop(ann, 0).today

    def goal(day=0):
        return workshop(ann, day).recollect(None).goal

    assert goal() is None
    ann.change_profile(goals="Have fun")
    assert goal() == ("Have fun", None)
    exam, wedding = today + timedelta(5), today + timedelta(30)
    for words, by in (("Exam", exam), ("Wedding", wedding), ("Read music", None)):
        goals.add_goal(ann, words, by, today)
    assert [goal(5), goal(6), goal(31)] == [("Exam", exam), ("Wedding", wedding), ("Read music", None)]
    arrived = Arrived(False, workshop(ann, 0).recollect(None))
    assert inputs.from_json(json.loads(json.dumps(inputs.to_json(arrived)))) == arrived


def test_they_are_shown_and_go_on_growing_after_an_import(tmp_path):
    ann, today = open_school().enrol("Ann"), date.today()
    ann.change_profile(age=7, age_since=today - timedelta(400), minutes=15)
    goals.add_goal(ann, "Exam", exam := today + timedelta(5), today)
    fipple("learners", "export", "Ann", "-o", file := tmp_path / "ann.json")
    fipple("learners", "import", file, "--name", "Bo")
    assert "Age: 8\nMinutes for a lesson: 15\n" in fipple("learners", "show", "Bo").stdout
    shown = json.loads(fipple("learners", "show", "Bo", "--json").stdout)
    assert (shown["age"], shown["minutes"], shown["goal"]) == (8, 15, ["Exam", str(exam)])
    assert open_school().known("Bo").profile(today + timedelta(340)).age == 9
