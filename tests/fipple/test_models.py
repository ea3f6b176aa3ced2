"""Every route to a model, as users take it."""

import json
import re
from pathlib import Path

import pytest
from PIL import Image

import fipple as api
from fipple.doctor.models import check_voice
from fipple.doctor.teacher import check_teacher
from fipple.home.consent import voice_for
from fipple.home.learners import open_school
from fipple.settings.voice import read_voice_settings
from fipple.studio.speech import voiced
from songs.errors import BadInput
from tests.support.command import fipple
from tests.support.model_server import TOO_LONG, ModelServer, Refuse, call, text
from tests.support.pupils import TUNE

SCRIPT = "fipple script: 1\nname: Mia\nsong: twinkle\n\nteacher: Hello, Mia!\n\nlearner: I'm mia.\n"


@pytest.fixture
def mia():
    learner = open_school().enrol("Mia")
    learner.change_profile(child=True, model_agreed=True, goals="Mia wants to play for MIA's gran")
    return learner


def names_mia(server):
    return bool(re.search(r"\bmia", json.dumps(server.sent), re.IGNORECASE))


@pytest.mark.parametrize(("api_name", "model"), [("chat", ""), ("responses", "gpt-6-astra")])
def test_a_child_is_taught_unnamed_until_consent_is_withdrawn(mia, monkeypatch, api_name, model):
    def says():
        yield "I'm Mia"
        mia.change_profile(model_agreed=False)
        yield "slower"

    script = [text("Hello, [name]!", 3) + call("Recall"), call("Wait"), text("Welcome.") + call("Wait")]
    with ModelServer(script, api=api_name) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("FIPPLE_MODEL", model)
        speech = " ".join(api.run_workshop("twinkle", learner="mia", says=says()).speech)
    assert speech.startswith("Hello, Mia! Welcome.") and "built-in coach" in speech
    assert len(server.requests) == 3 and "gran" in server.told("tool")[0] and not names_mia(server)


@pytest.mark.parametrize("agreed", [True, False])
@pytest.mark.parametrize(
    "command",
    [
        ("script", "write", "new.txt", "--learner", "Mia"),
        ("script", "write", "old.txt", "--learner", "Bob"),
        ("replay", "old.txt", "--headless", "--then-live", "--learner", "Bob"),
        ("plan", "page.png", "--learner", "Mia"),
    ],
    ids=["new script", "heading", "show", "picture"],
)
def test_each_command_needs_consent_and_sends_no_name(mia, tmp_path, command, agreed):
    mia.change_profile(model_agreed=agreed)
    (tmp_path / "old.txt").write_text(SCRIPT)
    Image.new("RGB", (300, 400), "white").save(tmp_path / "page.png")
    reply = text(f"```abc\n{TUNE}```", 40) if "plan" in command else text("Hi.") + call("Wait")
    arguments = [tmp_path / part if "." in part else part for part in command]
    with ModelServer(lambda _: reply, api="responses") as server:
        done = fipple(*arguments, say=["hello"], OPENAI_BASE_URL=server.url)
    assert (bool(server.sent), "adult" in done.stderr) == (agreed, not agreed), done.stderr
    assert not names_mia(server)


def test_the_speech_server_gets_no_name_and_nothing_without_consent(mia, need, library, monkeypatch):
    need("espeak-ng")
    monkeypatch.setattr("manager.voice.speaking.synthesiser.DEFAULT_VOICE", "system")
    monkeypatch.setattr("fipple.settings.voice.DEFAULT_VOICE", "system")
    with ModelServer() as server:
        monkeypatch.setenv("FIPPLE_VOICE", "openai")
        monkeypatch.setenv("FIPPLE_SPEECH_URL", server.url)
        shared = read_voice_settings(None, None, library)
        voiced("Hello, Ann!", voice_for(shared, "Ann"))
        voiced("Hello, Mia!", hers := voice_for(shared, "Mia"))
        mia.change_profile(model_agreed=False)
        assert len(voiced("Goodbye, Mia!", hers).samples)
    assert [body["input"] for _, body in server.sent] == ["Hello, Ann!", "Hello!"]


def test_only_the_gated_modules_make_a_client():
    root = Path(api.__file__).parents[1]
    sources = (
        file for package in ("fipple", "manager", "learner") for file in (root / package).rglob("*.py")
    )
    makers = {file.name for file in sources if "OpenAI(" in file.read_text("utf-8")}
    assert makers == {"connection.py", "endpoint.py"}


def test_a_cut_off_reply_is_named_and_not_asked_for_again():
    with ModelServer(lambda _: [*text("Let us begin with"), TOO_LONG]) as server:
        done = fipple("--headless", OPENAI_BASE_URL=server.url)
    assert len(server.requests) == 1 and "cut off" in done.stdout + done.stderr
    assert "Let us begin with" not in done.stdout


@pytest.mark.parametrize(
    ("day", "context", "warning"),
    [(None, 16384, None), ("2027-01-14", 16384, "2027-01-14"), (None, 4096, "OLLAMA_CONTEXT_LENGTH")],
)
def test_the_doctor_warns_of_a_shutdown_and_of_a_small_context(monkeypatch, day, context, warning):
    with ModelServer([text("Hello.")]) as server:
        server.shutdown_date = day
        server.pages["/api/ps"] = {"models": [{"name": "small:latest", "context_length": context}]}
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("FIPPLE_MODEL", "small")
        answers, *others = check_teacher()
    assert answers.status == "ok" and "Chat Completions" in answers.text
    assert [(f.status, warning in f.text) for f in others] == ([("problem", True)] if warning else [])


def test_the_doctor_checks_the_speech_server_when_that_is_the_voice(monkeypatch):
    with ModelServer() as server:
        monkeypatch.setenv("FIPPLE_VOICE", "openai")
        monkeypatch.setenv("FIPPLE_SPEECH_URL", server.url)
        assert [(f.status, "speech server" in f.text) for f in check_voice()] == [("ok", True)]
        monkeypatch.setattr("manager.voice.speaking.endpoint.OPENAI_URL", server.url)
        assert "2027-01-06" in next(check_voice()).text
        server.speech = Refuse(500)
        with pytest.raises(BadInput, match="answered 500"):
            list(check_voice())
