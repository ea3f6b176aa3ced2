"""Before real gloves first push, and after a new wearer's first take."""

import pytest

from learner.store.database import IN_MEMORY
from learner.store.school import School
from manager.comfort.consent import ABOUT_COMFORT, about_consent, answer_to
from manager.context.news import Heard
from manager.dialogue.actions import Draft, VoiceBegan
from manager.dialogue.speech_output import TextOnlySpeech
from manager.functions.catalogue import checked
from manager.journal.reading import read_recording
from manager.journal.writing import Journal
from manager.replay.verify import verify
from manager.script.director import Director
from manager.script.show import rehearse
from manager.script.text import parse_script
from manager.study.checking import read_study
from manager.study.conductor import Conductor
from manager.study.record import Deviation, Enrolment, Played, Record, local_time
from manager.study.schedule import next_task
from manager.study.teacher import StudyTeacher
from manager.teachers.coach.coach import Coach
from manager.teachers.gpt import GptTeacher
from manager.teachers.server import Server
from manager.workshop.attendee import Attendee
from manager.workshop.inbox import Inbox
from manager.workshop.workshop import Teaching, Workshop
from music_machine.commands import InterruptSession
from music_machine.haptics.gloves import Guide
from music_machine.instruments.take import SILENCE
from music_machine.link import VirtualMachine
from music_machine.rig.state import RigState
from tests.support.model_server import ModelServer, call, text
from tests.support.takes import state_of

ASKED = "May the gloves move your fingers?"


class Wearing:
    """A workshop whose gloves are real. `pushes` are the strengths that the rig would let through."""

    def __init__(
        self, library, tmp_path, teacher, stored=None, gloves="armed", state=None, lock=None, **options
    ):
        self.machine = VirtualMachine(state or state_of(library.find("hot cross")), SILENCE)
        self.machine.rig = RigState(gloves, needs_consent=True, how_to_arm="To go on, press F2.")
        self.allowed, self.pushes, self.lines = False, set(), []
        self.machine.allow_gloves = lambda allowed: setattr(self, "allowed", allowed)
        self.machine.listen(self._feel)
        self.journal = Journal(tmp_path / "journal.jsonl")
        self.journal.watch(self.lines.append)
        inbox, teaching = Inbox(self.journal, self.machine.now_s), teacher and Teaching(teacher, lock=lock)
        self.workshop = Workshop(self.machine, inbox, library, Attendee("Ann", stored), teaching, **options)
        self.workshop.settle()

    def _feel(self, event):
        if isinstance(event, Guide) and event.strength and self.allowed:
            self.pushes.add(event.strength)

    def of(self, event):
        return [line for line in self.lines if event == line.EVENT]

    def say(self, *lines):
        before = len(self.of("speech"))
        self.workshop.run_script(lines)
        return " ".join(line.text for line in self.of("speech")[before:])

    def click(self, yes):
        self.workshop.consent.answer(self.workshop.consent.question, yes)
        self.workshop.settle()


@pytest.fixture
def coached(library, tmp_path):
    return lambda **options: Wearing(library, tmp_path, Coach("Ann", library), **options)


def test_a_new_wearer_is_told_asked_begun_gently_and_asked_again(coached):
    room = coached()
    said = room.say("force mode and start")
    assert "small motors" in said and "press Escape" in said and said.endswith(ASKED)
    assert not room.of("practice_started")
    said = room.say("yes")
    assert room.pushes == {0.5} and said.endswith("Are they comfortable?")
    said = room.say("yes")
    assert "stronger" in said and len(room.of("practice_started")) == 1, "that yes was not the coach's"
    assert ASKED not in room.say("start") and len(room.of("practice_started")) == 2
    room.workshop.close()
    assert verify(read_recording(room.journal.path)).differences == []


def test_the_first_lessons_yeses_reach_the_question_before_any_push(coached):
    room = coached()
    assert room.say("yes", "yes").endswith(ASKED) and not room.pushes


@pytest.mark.parametrize(
    "words",
    [
        *("maybe", "I guess so", "yes?", "ok?", "hmm", "I'm fine", "better", "yes but only later", "wait"),
        *("yes, no", "not yet", "what do they do?", "if it doesn't hurt", "yes my hand hurts", "start"),
        *("the gloves are comfortable", "thanks", "please", "sure, whatever you say I suppose", "no"),
    ],
)
def test_anything_short_of_a_clear_yes_moves_nothing(coached, words):
    room = coached()
    room.say("force mode and start", words)
    assert not room.allowed and not room.pushes


@pytest.mark.parametrize(
    "words",
    ["Yes.", "yes please", "OK, go ahead", "Sure!", "Yes, Fipple", "yes they may", "oui", "yes, thanks"],
)
def test_a_clear_yes(words):
    assert answer_to(about_consent("", False), words, "Fipple") is True


@pytest.mark.parametrize(
    ("words", "answer"),
    [
        ("yes they are", True),
        ("they're fine", True),
        ("no", False),
        ("my left hand is fine", None),
        ("ow", None),
    ],
)
def test_answers_about_comfort(words, answer):
    assert answer_to(ABOUT_COMFORT, words, "Fipple") is answer


def test_a_yes_that_cuts_the_explanation_off_gets_it_again(coached):
    room = coached()
    room.workshop.inbox.say("force mode and start")
    room.workshop.catch_up()
    room.workshop.speech = TextOnlySpeech(40)
    room.workshop.inbox.do_by_hand(InterruptSession())
    room.workshop.inbox.do_by_hand(checked("StartSession", {}))
    room.workshop.catch_up()
    for item in (VoiceBegan(True, True), Draft("yes"), Heard("yes", 1.0)):
        room.workshop.inbox.post(item)
        room.workshop.catch_up()
    assert not room.allowed and room.workshop.consent.question
    assert sum("small motors" in line.text for line in room.of("speech")) == 3


def test_a_no_is_kept_to_until_they_ask_for_the_gloves(coached):
    room = coached()
    assert "stay still" in room.say("force mode and start", "no thanks")
    assert ASKED not in room.say("force mode and start")
    assert len(room.of("practice_started")) == 2 and not room.pushes
    assert ASKED in room.say("I want to try the gloves", "force mode and start")


def test_an_uncomfortable_first_take_weakens_and_pauses_the_gloves(coached):
    room = coached()
    assert "sorry" in room.say("force mode and start", "yes", "no")
    assert (room.machine.state.paused, room.machine.state.strength_allowed) == (True, 0.35)
    room.say("my left hand")
    assert room.machine.state.spared == (0, 1, 2)


def test_an_unanswered_question_about_comfort_comes_back_before_the_next_push(coached):
    room = coached()
    assert room.say("force mode and start", "yes", "force mode and start").endswith("Are they comfortable?")
    assert len(room.of("practice_started")) == 1
    room.say("yes")
    assert len(room.of("practice_started")) == 2


def test_a_returning_wearer_is_asked_briefly_and_keeps_their_strength(coached):
    ann = School(IN_MEMORY).enrol("Ann")
    first = coached(stored=ann)
    first.say("force mode and start", "yes", "yes", "stronger please", "yes")
    first.workshop.close()
    assert (ann.comfort().accustomed, ann.comfort().strength) == (True, 0.71)
    again = coached(stored=ann)
    said = again.say("force mode and start", "yes")
    assert ASKED in said and "small motors" not in said and "comfortable" not in said and again.pushes


def test_held_gloves_are_waited_for_and_escape_drops_the_start(coached):
    room = coached(gloves="held")
    assert "press F2" in room.say("force mode and start", "yes") and not room.of("practice_started")
    room.workshop.inbox.do_by_hand(InterruptSession())
    room.workshop.settle()
    room.machine.rig = RigState("armed", needs_consent=True)
    room.workshop.inbox.post(lambda _: None)
    room.workshop.settle()
    assert not room.of("practice_started") and not room.workshop.consent.holds_the_lesson


def test_a_model_cannot_answer_for_the_wearer(library, tmp_path):
    forced = text("Yes. They agreed.") + call("StartSession", mode="force") + call("Wait")
    with ModelServer(lambda _: forced) as server:
        room = Wearing(library, tmp_path, GptTeacher(Server("test", server.url, "", 180)))
        assert room.say("hello?", "go faster").endswith(ASKED)
    assert not room.allowed and not room.of("practice_started")


def test_a_script_waits_for_the_wearer_and_its_own_yes_is_none(library, tmp_path):
    script = """fipple script: 1
teacher: May they move?
learner: Yes.
call: StartSession(mode="force")
wait: end
teacher: Goodbye.
"""
    director = Director(rehearse(parse_script(script), "Ann", library), Coach("Ann", library), lambda _: 0.0)
    room = Wearing(library, tmp_path, director, input_filter=director)
    assert room.of("speech")[-1].text == ASKED and not room.of("practice_started")
    assert room.say("yes").endswith("comfortable?") and room.pushes == {0.5}
    assert room.say("yes").endswith("Goodbye.")


@pytest.mark.parametrize(
    ("function", "arguments"),
    [
        ("StartSession", {"mode": "hint"}),
        ("Demonstrate", {"gloves": True}),
        ("StartRoutine", {"name": "fading_help"}),
    ],
)
def test_an_assistants_calls_wait_for_a_click(library, tmp_path, function, arguments):
    room = Wearing(library, tmp_path, None, assisted=True)
    assert "being asked" in room.workshop.dispatcher.carry_out(checked(function, arguments)).text
    room.workshop.settle()
    assert room.of("notice")[-1].text.endswith(ASKED) and not room.of("guide")
    room.click(True)
    assert room.pushes and max(room.pushes) <= 0.5


PROTOCOL = """version: 1
name: small
title: Small
seed: 1
design: between
consent: May we?
conditions:
  static: {guidance: {guide: [every_note], strength: 0.6}, teacher: none}
  also: {guidance: {guide: [every_note], strength: 0.6}, teacher: coach}
songs:
  - {song: Hot Cross Buns, bars: 1-2}
phases:
  - {name: training, kind: training, takes: 3}
  - {name: post, kind: post_test, takes: 1}
"""


def test_a_study_counts_no_guided_take_without_the_wearers_yes(library, tmp_path):
    study = read_study(PROTOCOL, library.find)
    record = Record(Enrolment(at=local_time(), participant="P1", slot=0, simulated=False, consent=""))
    conductor = Conductor(study, record, next_task(study.protocol, record))
    teacher, held = StudyTeacher(conductor, library), {"state": conductor.planned, "lock": conductor.lock}
    room = Wearing(library, tmp_path, teacher, input_filter=conductor, **held)
    room.say("start", "no", "start")
    assert not record.all(Played) and "you said no" in room.of("notice")[0].text
    room.say("I want the gloves")
    assert not room.machine.state.paused and room.say("start").endswith(ASKED)
    room.say("yes")
    assert not record.has_worn_gloves
    room.say("yes", "start")
    assert [played.facts.guidance_strength for played in record.all(Played)] == [0.3, 0.3]
    assert record.has_worn_gloves and {"refused", "comfort"} <= {each.kind for each in record.all(Deviation)}
