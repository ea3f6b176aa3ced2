"""What the gate makes of a child's name."""

import json
import pickle
import unicodedata

import pytest

from fipple.home.consent import gate_for, guarded
from fipple.home.learners import open_school
from manager.teachers.gate import Barred
from manager.teachers.interface import Call, Text
from music_machine.commands import Outcome


def child(name, agreed=True):
    learner = open_school().enrol(name)
    learner.change_profile(child=True, model_agreed=agreed)
    return learner


@pytest.mark.parametrize(
    ("name", "said", "sent"),
    [
        ("Mia", 'Mia says: "I\'m mia, MIA!"', '[name] says: "I\'m [name2], [name3]!"'),
        ("Mia", "I am Mia Chen, from Miami", "I am [name2], from Miami"),
        ("Mia", "Mia's, Mias, Ｍｉａ, M\u00adia", "[name]'s, [name2], [name3], [name4]"),
        ("Mia", "mia_take2, miasong.wav, myMiaTune", "[name2]_take2, [name3].wav, my[name]Tune"),
        ("Mia Chen", "chen, mia; miachen. Mrs Chen", "[name2], [name3]; [name4]. Mrs [name5]"),
        ("Mia A. Chen", "Mia A. Chen plays a B, then A.", "[name] plays a B, then A."),
        ("Jan van Dyk", "Jan van Dyk has a van", "[name] has a van"),
        ("Anne-Marie", "anne marie or Marie", "[name2] or [name3]"),
        ("Seán O'Brien", "sean obrien, O’Brien", "[name2], O’[name3]"),
        ("Zoë", unicodedata.normalize("NFD", "Zoë, zoe, ZOË"), "[name2], [name3], [name4]"),
        ("Jörg", "joerg or jorg", "[name2] or [name3]"),
        ("Işık", "IŞIK, isik", "[name2], [name3]"),
        ("Маша", "я МАША", "я [name2]"),
        ("प्रिया", "मैं प्रिया हूँ", "मैं [name] हूँ"),
        ("王小明", "我是王小明，叫我小明吧", "我是[name]，叫我[name2]吧"),
        ("김민준", "저는 민준이에요", "저는 [name2]이에요"),
        ("Ann", "Annoying: I cannot plan a channel", "Annoying: I cannot plan a channel"),
        ("Sophie", "im sophiesmith", "im [name2]"),
        ("007", "I am 007", "I am [name]"),
        ("Will", 'Will says: "i\'m will and I will try"', '[name] says: "i\'m [name2] and I will try"'),
        (
            "Will",
            "Will you help? It will be fun. thank you will",
            "Will you help? It will be fun. thank you [name2]",
        ),
        ("May", "May I stop? its may here", "May I stop? its [name2] here"),
        ("Rose", "I drew a rose. im rose. The rose_1 file", "I drew a rose. im [name2]. The [name2]_1 file"),
    ],
)
def test_the_name_is_hidden_and_comes_back_as_it_was(name, said, sent):
    child(name)
    gate = gate_for(name)
    assert (gate.hide(said, "user"), gate.restore(sent)) == (sent, said)


def test_every_part_of_a_request_is_covered_and_the_reply_gets_the_name_back():
    child("Mia")
    gate = gate_for("mia")
    arguments = json.dumps({"text": "Mía likes\nmia", "steps": [{"name": "miawaltz"}]})
    history = [
        {"role": "system", "content": "Teach."},
        {"role": "user", "content": "Mimi here. Call me Mimi."},
        {"role": "assistant", "content": "Hi, Mia!", "tool_calls": [{"function": {"arguments": arguments}}]},
        {"role": "tool", "content": '"miasong" of today'},
    ]
    sent = json.dumps(gate.let_out(history), ensure_ascii=False).casefold()
    assert not any(name in sent for name in ("mia", "mía", "mimi")) and history[2]["content"] == "Hi, Mia!"
    asked = Call("CheckRecording", json.dumps({"name": gate.hide('"miasong"')[1:-1]}))
    *words, made = gate.let_in([*map(Text, "Well done, [name]! [sic"), asked])
    assert "".join(piece.text for piece in words) == "Well done, Mia! [sic"
    assert json.loads(made.arguments) == {"name": "miasong"}


def test_an_adult_is_named_until_marked_as_a_child():
    history = [{"role": "system", "content": "Teach."}, {"role": "user", "content": "Ann says"}]
    gate = gate_for("Ann")
    assert gate.let_out(history) == history
    child("Ann")
    assert gate.let_out(history)[1]["content"] == "[name] says"


def test_speech_leaves_the_name_out():
    child("Will")
    said = gate_for("Will").let_out_speech("Well done, Will! The gloves will push less.")
    assert said == "Well done! The gloves will push less."


@pytest.mark.parametrize("ending", ["withdrawn", "deleted", "replaced"])
def test_consent_ends_at_once_in_another_process_too(ending):
    learner = child("Mia")
    gate = pickle.loads(pickle.dumps(gate_for("Mia")))
    gate.check()
    if ending == "withdrawn":
        learner.change_profile(model_agreed=False)
    else:
        open_school().remove(learner)
    if ending == "replaced":
        open_school().enrol("Mia")
    with pytest.raises(Barred):
        gate.check()


def test_an_assistant_needs_consent_but_can_always_stop_the_music():
    learner, calls = child("Mia"), []

    def tool(name, arguments, _stops):
        calls.append((name, arguments))
        return Outcome(True, '{"file": "/plans/mia/1.md"}')

    call = guarded(tool, "Mia")
    file = json.loads(call("ListPlans", {}).text)["file"]
    assert "mia" not in file and call("ReadBoard", {"file": file}).ok
    learner.change_profile(model_agreed=False)
    assert all("consent" in call(name, {}).text for name in ("Recall", "InterruptSession"))
    assert calls[1:] == [("ReadBoard", {"file": "/plans/mia/1.md"}), ("InterruptSession", {})]
