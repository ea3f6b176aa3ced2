"""Finding what a server takes, and naming what goes wrong."""

import json
import time

import pytest

from manager.functions.offer import tools_for
from manager.teachers.coach.coach import Coach
from manager.teachers.connection import Connection
from manager.teachers.fallback import WithFallback
from manager.teachers.gpt import GptTeacher
from manager.teachers.interface import Call, Handover, ReplyWait, Request, TeacherFailed, Text
from manager.teachers.server import Server
from songs.errors import BadInput
from tests.support.model_rules import effort_in, refusal_of
from tests.support.model_server import CLOSE, TOO_LONG, ModelServer, Pause, Refuse, call, text
from tests.support.studio import PATIENCE_S
from tests.support.takes import state_of

TOOLS = tools_for(())
HELLO = [{"role": "system", "content": "Teach."}, {"role": "user", "content": "Hello."}]
GREETING = text("Good day.") + call("ModifyTempo", tempo_multiplier=0.5)
both_apis = pytest.mark.parametrize("api", ["chat", "responses"])


@pytest.fixture(autouse=True)
def nothing_proven(monkeypatch):
    monkeypatch.setattr("manager.teachers.connection._proven", {})


def connect(server, model="test", **settings):
    return Connection(Server(model, server.url, "", **settings))


def greets(connection, messages=HELLO):
    pieces = list(connection.ask(messages, TOOLS))
    words = "".join(piece.text for piece in pieces if isinstance(piece, Text))
    calls = [(piece.name, json.loads(piece.arguments)) for piece in pieces if isinstance(piece, Call)]
    return (words, calls) == ("Good day.", [("ModifyTempo", {"tempo_multiplier": 0.5})])


def failure_of(connection, wait=None):
    with pytest.raises(TeacherFailed) as failure:
        list(connection.ask(HELLO, TOOLS, wait))
    return str(failure.value)


@pytest.mark.parametrize("at_openai", [True, False])
@pytest.mark.parametrize(
    ("model", "wanted", "api_elsewhere", "effort"),
    [
        ("gpt-6-luna", "none", "chat", "none"),
        ("gpt-6-luna", "minimal", "responses", "low"),
        ("gpt-6-luna", "high", "responses", "high"),
        ("gpt-6-astra", "none", "responses", "low"),
        ("gpt-5", "none", "chat", "minimal"),
        ("gpt-5", "max", "chat", "high"),
        ("gpt-5.2-pro", "none", "responses", "medium"),
        ("gpt-4.1", "none", "chat", None),
        ("gpt-4.1", "high", "chat", None),
    ],
)
def test_each_model_gets_its_api_and_the_nearest_thinking(
    monkeypatch, at_openai, model, wanted, api_elsewhere, effort
):
    with ModelServer(lambda _: GREETING) as server:
        if at_openai:
            monkeypatch.setattr("manager.teachers.server.OPENAI_URL", server.url)
        assert greets(connect(server, model, effort=wanted, temperature=1.0))
        found_after = len(server.sent)
        assert greets(connect(server, model, effort=wanted, temperature=1.0))
    api, body = server.sent[-1]
    assert (api, effort_in(api, body)) == ("responses" if at_openai else api_elsewhere, effort)
    assert body["store"] is False and ("temperature" in body) == (effort in ("none", None))
    assert found_after <= 4 and len(server.sent) == found_after + 1


@both_apis
@pytest.mark.parametrize("status", [404, 405, 501])
def test_a_server_with_one_api(monkeypatch, api, status):
    def only(asked, body):
        return refusal_of(asked, body) if asked == api else Refuse(status)

    with ModelServer([GREETING], refuses=only) as server:
        if api == "chat":
            monkeypatch.setattr("manager.teachers.server.OPENAI_URL", server.url)
        assert greets(connect(server))
    assert len(server.sent) == 2


def test_tools_come_before_thinking_where_there_is_only_chat():
    with ModelServer([GREETING], api="chat") as server:
        assert greets(connect(server, effort="high"))
    assert server.requests[0]["reasoning_effort"] == "none"


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"store"}, 'Unknown name "store": Cannot find field.'),
        ({"store", "reasoning_effort"}, "extra_forbidden: body.store, body.reasoning_effort"),
        ({"reasoning_effort"}, '"smol" does not support thinking'),
        ({"store", "reasoning_effort", "stream_options"}, "Bad request"),
    ],
)
def test_fields_that_a_server_refuses_are_left_out(fields, words):
    def strict(_, body):
        return Refuse(400, words) if fields & body.keys() else None

    with ModelServer([GREETING], api="chat", refuses=strict) as server:
        assert greets(connect(server))


def test_a_server_that_refuses_news_straight_after_a_result():
    def mistral(_, body):
        roles = " ".join(message["role"] for message in body["messages"])
        return Refuse(400, "Unexpected role 'user' after role 'tool'") if "tool user" in roles else None

    with ModelServer(lambda _: GREETING, api="chat", refuses=mistral) as server:
        connection = connect(server)
        assert greets(connection) and greets(connection, after_a_call("call00001"))
    assert server.told("user") == ["Hello.", "Again."]


def after_a_call(call_id):
    made = {"id": call_id, "type": "function", "function": {"name": "Wait", "arguments": "{}"}}
    return [
        *HELLO,
        {"role": "assistant", "content": "Good day.", "tool_calls": [made]},
        {"role": "tool", "tool_call_id": call_id, "content": "Waiting."},
        {"role": "user", "content": "Again."},
    ]


@pytest.mark.parametrize("readable", [True, False])
def test_encrypted_reasoning_goes_back_before_its_reply_while_the_server_can_read_it(readable):
    def rules(api, body):
        if not readable and "sealed" in json.dumps(body):
            return Refuse(400, "The encrypted content could not be verified.", "invalid_encrypted_content")
        return refusal_of(api, body)

    with ModelServer(lambda _: GREETING, api="responses", refuses=rules) as server:
        connection = connect(server, "gpt-6-astra")
        (made,) = (piece for piece in connection.ask(HELLO, TOOLS) if isinstance(piece, Call))
        assert greets(connection, after_a_call(made.id))
    *thought, said, call_item, _, _ = server.requests[-1]["input"][2:]
    assert [item["encrypted_content"][:6] for item in thought] == (["sealed"] if readable else [])
    assert (said["phase"], call_item["call_id"], made.extras) == ("commentary", made.id, {})


@both_apis
@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (Refuse(429, "Slow down", "rate_limit_exceeded"), "rate limit"),
        ([Refuse(200, "Slow down", "rate_limit_exceeded")], "rate limit"),
        (Refuse(429, "You exceeded your current quota", "insufficient_quota"), "billing"),
        (Refuse(400, "Too much", "context_length_exceeded"), "context is too small"),
        (Refuse(400, "This model's maximum context length is 4096 tokens."), "context is too small"),
        (Refuse(400, "the request exceeds the available context size"), "context is too small"),
        (Refuse(404, "The model `test` has been deprecated", "model_not_found"), "has been retired"),
        (Refuse(404, "The model `test` does not exist", "model_not_found"), "retired, misspelt"),
        (Refuse(400, '"auto" tool choice requires --enable-auto-tool-choice'), "start vLLM"),
        ([*text("A long"), *call("StartSession"), TOO_LONG], "cut off"),
        ([*text("Half a"), CLOSE], "broke off"),
    ],
)
def test_a_failure_is_named_and_no_call_of_its_reply_is_made(api, reply, words):
    pieces = []
    with ModelServer(lambda _: reply, api=api) as server, pytest.raises(TeacherFailed, match=words):
        for piece in connect(server).ask(HELLO, TOOLS):
            pieces.append(piece)
    assert all(isinstance(piece, Text) for piece in pieces) and len(server.requests) <= 2


def test_a_long_wait_is_not_slept_through_but_is_kept(monkeypatch):
    with ModelServer([Refuse(429, retry_after_s=100), GREETING]) as server:
        connection = connect(server)
        assert "Wait 100 s" in failure_of(connection) and "rate limit" in failure_of(connection)
        assert len(server.sent) == 1
        now = time.monotonic
        monkeypatch.setattr("time.monotonic", lambda: now() + 101)
        assert greets(connection)


def test_a_passing_failure_is_tried_again_unless_the_request_was_abandoned():
    with ModelServer([Refuse(503), GREETING]) as server:
        assert greets(connect(server))
    wait = ReplyWait()
    with ModelServer(lambda _: wait.abandoned.set() or Refuse(503)) as server:
        assert "503" in failure_of(connect(server), wait)
    assert len(server.sent) == 1


def test_a_connection_gives_up_on_a_silent_server():
    with ModelServer(lambda _: [Pause(PATIENCE_S)]) as server:
        assert "silent" in failure_of(Connection(Server("test", server.url, "", 0.3)))


@pytest.mark.parametrize(("model", "waited_for"), [("gpt-6-astra", True), ("gpt-6-luna", False)])
def test_only_a_model_that_must_think_is_given_longer(library, model, waited_for):
    pause = Pause(2 if waited_for else PATIENCE_S)
    with ModelServer([GREETING, [pause, *GREETING]], api="responses") as server:
        assert greets(Connection(Server(model, server.url, "", PATIENCE_S)))
        settings = Server(model, server.url, "", patience_s=1, thinking_patience_s=PATIENCE_S)
        teacher = WithFallback(GptTeacher(settings), Coach("Ann", library), settings.patience_s)
        pieces = list(teacher.reply(Request(HELLO, (), (), state_of(library.find("twinkle")))))
    assert any(isinstance(piece, Handover) for piece in pieces) != waited_for


def test_a_server_with_another_api_is_sent_nothing_in_openais_form():
    with ModelServer(lambda _: GREETING) as server, pytest.raises(BadInput, match="not other"):
        greets(connect(server, api="other"))
    assert server.requests == []
