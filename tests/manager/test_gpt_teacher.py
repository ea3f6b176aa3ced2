"""The GPT teacher, the manager and the machine together, over HTTP."""

import json
import re
from itertools import pairwise
from typing import get_args

import pytest

import prompts
from manager.dialogue.dialogue import MOST_FAULTY_REPLIES_RUNNING
from manager.functions.catalogue import FUNCTIONS, Need
from manager.functions.offer import tools_for
from manager.teachers import fallback
from manager.teachers.history import DEFAULT_TOKEN_BUDGET, request_tokens
from songs.score import Segment
from tests.support.lessons import Room
from tests.support.model_events import Quirk
from tests.support.model_server import CLOSE, CUT, ModelServer, Pause, Refuse, call, text
from tests.support.studio import PATIENCE_S, wait_for
from tests.support.takes import plant, state_of


def fragments(*calls):
    return [Quirk(tool_calls=[made]) for made in calls]


def whole(name, arguments, **fields):
    return {**fields, "function": {"name": name, "arguments": arguments}}


TEMPO, BARS = '{"tempo_multiplier": 0.5}', '{"begin": 3, "end": 6}'
QUIRKS = {
    "no index": fragments(whole("ModifyTempo", TEMPO, id="a"), whole("SelectSegment", BARS, id="b")),
    "all index 0": fragments(
        whole("ModifyTempo", TEMPO, id="a", index=0), whole("SelectSegment", BARS, id="b", index=0)
    ),
    "no id or index": fragments(whole("ModifyTempo", TEMPO), whole("SelectSegment", BARS)),
    "one id for both": fragments(
        whole("ModifyTempo", TEMPO, id="a", index=0), whole("SelectSegment", BARS, id="a", index=1)
    ),
    "objects": fragments(
        whole("ModifyTempo", json.loads(TEMPO), id="a"), whole("SelectSegment", json.loads(BARS), id="b")
    ),
    "encoded twice": fragments(
        whole("ModifyTempo", json.dumps(TEMPO), id="a"), whole("SelectSegment", BARS, id="b")
    ),
    "interleaved": fragments(
        whole("ModifyTempo", TEMPO[:5], id="a", index=0),
        whole("SelectSegment", BARS[:5], id="b", index=1),
        whole(None, TEMPO[5:], index=0),
        whole(None, BARS[5:], index=1),
    ),
    "id and name in every fragment": fragments(
        *(whole("ModifyTempo", part, id="a", index=0) for part in (TEMPO[:5], TEMPO[5:])),
        *(whole("SelectSegment", part, id="b", index=0) for part in (BARS[:5], BARS[5:])),
    ),
    "legacy": [
        {"function_call": {"name": "ModifyTempo", "arguments": TEMPO}},
        {"function_call": {"name": "SelectSegment", "arguments": BARS}},
    ],
    "markup": text(
        f'<tool_call>{{"name": "ModifyTempo", "arguments": {TEMPO}}}</tool_call> SelectSegment(3, 6)'
    ),
}


@pytest.mark.parametrize("quirk", QUIRKS)
def test_function_call_quirks(library, quirk):
    with ModelServer([QUIRKS[quirk]]) as server:
        room = Room(library, server)
    assert room.calls == [("ModifyTempo", True), ("SelectSegment", True)]
    assert (room.state.tempo_multiplier, room.state.segment, room.speech) == (0.5, Segment(3, 6), "")


def test_unknown_fields_of_a_call_are_sent_back_and_missing_arguments_are_none(library):
    signed = {
        "id": "a",
        "function": {"name": "FindSongs"},
        "extra_content": {"google": {"thought_signature": "s"}},
    }
    with ModelServer([fragments(signed)]) as server:
        Room(library, server)
    *_, said, result = server.requests[-1]["messages"]
    assert said["tool_calls"][0]["extra_content"] == signed["extra_content"]
    assert '"Salley Gardens"' in result["content"]


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (call("Dance"), "no function 'Dance'"),
        (fragments(whole("ModifyTempo", '{"tempo_multiplier": 0.', id="a")), "not valid JSON"),
        (fragments(whole("ModifyTempo", '{"tempo_multiplier": NaN}', id="a")), "not valid JSON"),
        (fragments(whole("ModifyTempo", "[0.5]", id="a")), "not a JSON object"),
        (call("ModifyTempo", tempo_multiplier=70), "less than or equal to 2"),
        (call("ModifyTempo", tempo_multiplier=True), "must be a number"),
        (call("ModifyTempo"), "required"),
        (call("SelectSegment", begin=3, end=99), "no bar 99"),
        (call("SetHapticMode", mode="turbo"), "free_adaptive"),
        (call("DefineHapticPreset", name="vice", strength=9), "strength"),
        (call("LoadSong", song_title="/etc/hostname"), "No song is called"),
        (text('"""Slower is') + call("ModifyTempo", tempo_multiplier=0.5), "unclosed"),
    ],
)
def test_a_fault_changes_nothing_and_goes_back_with_its_reason(library, reply, reason):
    with ModelServer([reply + call("Wait")]) as server:
        room = Room(library, server)
    assert [ok for _, ok in room.calls] == [False]
    assert room.state == state_of(library.find("twinkle"))
    assert len(server.requests) == 2 and reason in server.told("tool")[0]
    assert room.speech == ""


def test_no_mode_change_during_practice(library):
    with ModelServer([call("StartSession"), call("SetHapticMode", mode="force")]) as server:
        room = Room(library, server)
    assert (room.calls, room.of("guide")) == ([("StartSession", True), ("SetHapticMode", False)], [])


def test_retries_and_turns_are_bounded(library):
    with ModelServer(lambda _: call("Dance")) as server:
        Room(library, server)
    assert len(server.requests) == 1 + MOST_FAULTY_REPLIES_RUNNING
    with ModelServer(lambda _: text("And another thing.")) as server:
        Room(library, server).say("Hello")
    assert len(server.requests) == 12 + 12


def test_an_empty_answer_to_the_learner_is_asked_again(library):
    with ModelServer([[], text("Hello.") + call("Wait")]) as server:
        assert Room(library, server).speech == "Hello."
    with ModelServer(lambda _: []) as server:
        assert "--teacher coach" in Room(library, server).of("notice")[0]["text"]


def test_a_teacher_cannot_restart_an_empty_room_for_ever(library):
    with ModelServer(lambda _: call("StartSession") + call("Wait")) as server:
        assert 2 < len(Room(library, server, song="hot cross").of("practice_ended")) < 15


def test_the_same_call_twice_running_is_carried_out_once(library):
    again = [call("PlayReference") + call("PlayReference"), call("PlayReference")]
    with ModelServer(again) as server:
        room = Room(library, server)
    assert [ok for _, ok in room.calls] == [True, False, True]
    assert len(room.of("reference_started")) == 2


def test_the_teacher_composes_a_preset_and_may_interrupt(library):
    script = [
        call("DefineHapticPreset", name="Left hand", guide=["every_note"], fingers=[0, 1, 2], strength=0.4)
        + call("SetHapticMode", mode="left hand")
        + call("HideScore", state=True)
        + call("DescribeBars", begin=2, end=2),
        call("StartSession") + call("Wait"),
        call("InterruptSession") + call("Wait"),
    ]
    with ModelServer(script) as server:
        room = Room(library, server)
    assert all(ok for _, ok in room.calls) and room.state.score_hidden
    assert {line["finger"] for line in room.of("guide")} == {0, 1, 2}
    assert (
        "Bar 2: A4 1, A4 1, G4 2. G4: cover the top two holes, soft breath (key 5)." in server.told("tool")[3]
    )
    assert server.told("user")[1:] == [
        "[machine] Practice started.\n[machine] Still playing, 8 bars to go. Bars 1-4: nothing was played.",
        "[machine] Practice was stopped early. Bars 1-4: nothing was played.",
    ]


def test_every_function_is_described_once():
    assert list(prompts.sections("functions")) == list(FUNCTIONS)


@pytest.mark.slow
def test_two_hours_stay_within_the_budget_with_a_stable_prefix(library):
    def teach(request):
        words = request["messages"][-1]["content"]
        if "says" in words:
            return text('"""Once more, then feedback.""" Let us try it again, gently.', 40) + call(
                "StartSession"
            )
        return text("Watch bar two, and keep the breath even." * ("ended" in words), 40) + call("Wait")

    take, _ = plant(state_of(library.find("salley")).passage(), seed=2)
    with ModelServer(teach, usage=False) as server:
        room = Room(library, server, "salley", take)
        room.say("I am nine years old.")
        while room.machine.now_s() < 7200:
            room.say("Again, please.")
    histories = [request["messages"] for request in server.requests]
    assert max(request_tokens(r["messages"], r["tools"]) for r in server.requests) <= DEFAULT_TOKEN_BUDGET
    assert len({json.dumps([r["messages"][0], r["tools"]]) for r in server.requests}) == 1
    rewrites = sum(later[: len(earlier)] != earlier for earlier, later in pairwise(histories))
    assert 0 < rewrites < len(histories) / 15
    assert "nine years old" in histories[-1][1]["content"] and "Salley Gardens" in histories[-1][1]["content"]
    assert room.of("usage")[-1]["estimated"] and room.of("usage")[-1]["total_tokens"] > 100_000


def hurry(patch, once):
    """Only a reply that is meant to be late gets little time, so that no other is late on a slow computer."""
    pieces = fallback._Stream.pieces
    patch.setattr(fallback._Stream, "pieces", lambda stream, _: wait_for(once) and pieces(stream, 0.3))


@pytest.mark.parametrize(
    ("failures", "reason"),
    [
        ([Refuse(500)] * 2, "answered 500"),
        ([Refuse(429)] * 2, "answered 429"),
        ([Refuse(401, "Incorrect key: sk-secret-1234")], "Check OPENAI_API_KEY"),
        ([[*text('"""Half a thou'), *call("StartSession")[:1], CUT]], "server"),
        ([[*text("Half a sentence and"), CLOSE]], "mid-sentence"),
        ([[Pause(PATIENCE_S)]], "silent"),
        ([[Pause(PATIENCE_S, keep_alive=True)]], "silent"),
        ([text("la " * 5000, 500)], "would not end"),
    ],
)
def test_the_coach_carries_on_says_so_and_hands_back(library, monkeypatch, failures, reason):
    with ModelServer([call("Wait"), *failures]) as server:
        room = Room(library, server, patience_s=PATIENCE_S, key="sk-secret-1234")
        with monkeypatch.context() as patch:
            if reason == "silent":
                hurry(patch, once=lambda: len(server.requests) == 2)
            assert "built-in coach" in room.say("slower")
        assert room.calls == [("ModifyTempo", True)]
        server.reply_to = lambda _: text("I am back.") + call("Wait")
        assert room.say("hello", "hello", "hello").endswith("I am back.")
    taken, returned = room.of("teacher")
    assert reason in taken["reason"] and returned["teacher"] == "test"
    assert any("Tempo 85%" in result for result in server.told("tool"))
    assert "sk-secret" not in json.dumps(room.rows)


def test_a_server_that_rejects_stream_options(library):
    def strict(request):
        return (
            Refuse(400, "stream_options: extra field")
            if "stream_options" in request
            else text("Hi.") + call("Wait")
        )

    with ModelServer(strict, usage=False) as server:
        assert Room(library, server).speech == "Hi."


def test_a_key_that_is_streamed_back_in_scraps_is_not_journalled(library):
    with ModelServer([text("Your key is sk-secret-1234, Sam says") + call("Wait")]) as server:
        room = Room(library, server, key="sk-secret-1234")
    scraps = [item for line in room.of("manager_input") for item in line["inputs"] if isinstance(item, dict)]
    assert "".join(item["text"] for item in scraps if item["kind"] == "Text") == "Your key is [key], Sam says"


def test_the_tools_are_within_what_openai_accepts():
    def walk(schema):
        yield schema
        for inner in (*schema.get("properties", {}).values(), *filter(None, [schema.get("items")])):
            yield from walk(inner)

    tools = tools_for(get_args(Need))
    assert len(FUNCTIONS) == len(tools) <= 128
    for function in (tool["function"] for tool in tools):
        assert re.fullmatch(r"[A-Za-z0-9_-]{1,64}", function["name"])
        assert function["parameters"]["type"] == "object"
        for schema in walk(function["parameters"]):
            assert ("items" in schema) == (schema["type"] == "array")
            assert ("properties" in schema) == (schema["type"] == "object")
            assert {*schema.get("required", ())} <= {*schema.get("properties", ())}
