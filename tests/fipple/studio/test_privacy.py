import re
import uuid

import httpx
import pytest
from fastapi import HTTPException
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from fipple.studio.app import ROUTERS
from fipple.studio.passwords import Guesses
from tests.support.command import fipple
from tests.support.model_server import ModelServer, call, text
from tests.support.studio import wait_for
from tests.support.web import PASSWORD, StudioProcess, User

PUBLIC = {"/session", "/setup", "/sign-in"}
ROUTES = [
    (method, r.path)
    for router in ROUTERS
    for r in router.routes
    for method in getattr(r, "methods", ["SOCKET"])
]


def test_every_route_and_socket_as_nobody_and_as_somebody_else(studio, enrol):
    parent, other_adult = enrol(adult=True), enrol(adult=True)
    ann, classmate = enrol(parent), enrol(parent)
    with ann.practising() as line:
        line.call("StartSession")
        line.play()
    with ann.practising():
        before = ann.get(f"/learners/{ann.id}/progress").json()
    values = {"learner": ann.id, "take": before["takes"][0]["id"], "assignment": uuid.uuid4().hex}
    values |= {"timbre": 0, "pitch": 60}
    assert len(ROUTES) > 35
    for method, path in ROUTES:
        address = path.format(**values)
        if method == "SOCKET":
            assert "{" not in path
            with pytest.raises(InvalidStatus, match="403"):
                connect(**User(studio).socket_options)
            continue
        if path not in PUBLIC:
            assert User(studio).request(method, address, json={}).status_code == 401, path
        if path not in PUBLIC and method != "GET":
            assert ann.request(method, address, json={}, headers={"X-CSRF-Token": "x"}).status_code == 403, (
                path
            )
        for stranger in (classmate, other_adult, studio.owner) if "{learner}" in path else ():
            answer = stranger.request(method, address, json={})
            assert (answer.status_code, "among yours" in answer.text or "parent or" in answer.text) in (
                (403, True),
                (404, True),
            ), path
    assert classmate.get(f"/learners/{classmate.id}/takes/{values['take']}").status_code == 404
    assert classmate.get("/people").status_code == 403
    assert other_adult.get("/people").json() == {"learners": [], "adults": []}
    assert parent.get(f"/learners/{ann.id}/progress").json() == before
    assert before["account"]["seen_by"] == [parent.name]


def test_a_learner_cannot_set_what_is_an_adults_to_set(studio, enrol):
    tom = enrol(child=True)
    care = {"instructions": "", "child": False, "model_agreed": True}
    assert tom.put(f"/learners/{tom.id}/care", json=care).status_code == 403
    about = {"level": "beginner", "goals": "", "preferences": ""}
    assert tom.put(f"/learners/{tom.id}/about", json=about | care).status_code == 400
    assert tom.post("/setup", json={"name": "Mallory", "password": PASSWORD}).status_code == 403
    assert (
        enrol(adult=True).post("/people", json={"name": "X", "password": PASSWORD, "adult": True}).status_code
        == 403
    )


@pytest.mark.parametrize("way", ["sign out", "own password", "reset", "command line"])
def test_a_copied_cookie_and_its_socket_die(studio, enrol, way):
    ann, thief = enrol(), User(studio)
    thief.cookies = httpx.Cookies(ann.cookies)
    with thief.practising() as line:
        if way == "sign out":
            ann.post("/sign-out").raise_for_status()
        elif way == "own password":
            ann.put("/password", json={"old": PASSWORD, "new": "another one"}).raise_for_status()
            assert "me" in ann.get("/session").json()
        elif way == "reset":
            studio.owner.put(
                f"/learners/{ann.id}/password", json={"password": "another one"}
            ).raise_for_status()
        else:
            fipple("studio", "--reset-password", ann.name, say=["another one"], FIPPLE_HOME=str(studio.home))
        assert "signed out" in line.until("closed")["text"]
    assert thief.get("/songs").status_code == 401


def test_other_sites_and_names_are_refused(studio, enrol):
    ann = enrol()
    assert ann.get("/songs", headers={"Host": "evil.example"}).status_code == 403
    for origin in ("http://evil.example", "null", f"{studio.url}0"):
        assert ann.post("/sign-out", headers={"Origin": origin}).status_code == 403
        with pytest.raises(InvalidStatus, match="403"):
            connect(**ann.socket_options | {"origin": origin})
    assert "default-src 'none'" in ann.get(studio.url).headers["content-security-policy"]
    cookie = (
        User(studio).post("/sign-in", json={"name": ann.name, "password": PASSWORD}).headers["set-cookie"]
    )
    assert "HttpOnly" in cookie and "SameSite=strict" in cookie
    stored = (studio.home / "learners.sqlite").read_bytes()
    assert b"$argon2id$" in stored
    assert not [secret for secret in (PASSWORD, *ann.cookies.values()) if secret.encode() in stored]


def test_guessing_is_slowed(studio, enrol):
    ann, now = enrol(), [0.0]
    guesser, wrong = User(studio), {"name": ann.name, "password": "wrong"}
    assert [guesser.post("/sign-in", json=wrong).status_code for _ in range(5)] == [401] * 5
    # On a busy computer the first wait can be over before the next try.
    wait_for(lambda: guesser.post("/sign-in", json=wrong).status_code == 429)
    guesses, waits = Guesses(lambda: now[0]), []
    assert not any(guesses.check("ann", "here", lambda: False) for _ in range(5))
    with pytest.raises(HTTPException, match="Too many tries"):
        guesses.check("ann", "here", lambda: True)
    while len(waits) < 11:
        try:
            guesses.check("ann", "here", lambda: False)
        except HTTPException as refusal:
            waits.append(int(refusal.headers["Retry-After"]))
            now[0] += waits[-1]
    assert waits == [2, 4, 8, 16, 32, 64, 128, 256, 512, 900, 900]
    assert guesses.check("ann", "her own tablet", lambda: True)


@pytest.mark.parametrize(
    ("path", "body", "status", "words"),
    [
        ("/songs?name=../../a.mxl", b"PK damaged", 400, "a.mxl"),
        ("/songs?name=a.mid", b"", 400, "empty"),
        ("/songs?name=a.exe", b"MZ", 400, "MusicXML"),
        ("/songs?name=a.abc", b"x" * (20 * 2**20 + 1), 413, "20 MB"),
        ("/learners/{id}/recordings?name=a.wav", b"RIFF....WAVEjunk", 400, "not a sound file"),
        ("/songs/backing?name=a.mp3&title=twinkle", b"junk", 400, "not a sound file"),
        ("/learners/{id}/plans", b"[" * 50_000, 400, ""),
        ("/learners/{id}/plans", b" " * 70_000, 413, "64 kB"),
        ("/learners/{id}/plans", b'{"song": "\\ud800 /etc/passwd"}', 400, ""),
    ],
    ids=range(9),
)
def test_bad_input_gets_one_plain_line(studio, path, body, status, words):
    answer = studio.owner.post(
        path.format(id=studio.owner.id), content=body, headers={"Content-Type": "application/json"}
    )
    assert (answer.status_code, words in answer.json()["detail"]) == (status, True), answer.text
    assert not re.search(r"\n|/tmp/", answer.json()["detail"])


def test_a_model_needs_consent_for_a_child_and_has_a_daily_limit(tmp_path):
    with (
        ModelServer(lambda _: text("I am the model.") + call("Wait")) as server,
        StudioProcess(tmp_path, OPENAI_BASE_URL=server.url, FIPPLE_DAILY_TOKENS="5000") as studio,
    ):
        parent = User(studio).enter("Parent", "/setup")
        tom = parent.add("Tom", child=True)
        with tom.practising(teacher=True) as line:
            assert line.until("speech")["text"].startswith("Hello, Tom! Today")
        on_stage = fipple(
            "--headless", "--learner", "Tom", OPENAI_BASE_URL=server.url, FIPPLE_HOME=str(tmp_path)
        )
        assert ("until an adult agrees" in on_stage.stderr, server.requests) == (True, [])
        parent.put(f"/learners/{tom.id}/care", json={"instructions": "", "child": True, "model_agreed": True})
        with tom.practising(teacher=True) as line:
            assert line.until("speech")["text"] == "I am the model."
            line.send("say", text="hello")
            assert "allowance" in line.until("notice")["text"]
        assert len(server.requests) == 1
        assert "They are a child" in server.told("user")[0]
