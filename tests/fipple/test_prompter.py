"""The teleprompter as a page."""

import os
import socket
import subprocess
from types import SimpleNamespace

import httpx
import pytest
from playwright.sync_api import expect

from fipple.prompter.code import MOST_WRONG_TRIES, Code
from fipple.prompter.serving import serving_page
from fipple.stage.display import close_display
from fipple.stage.scene import Backstage
from fipple.stage.show_scene import ShowScene
from fipple.workshop.show import show_of
from manager.script.director import Director
from manager.script.prompt import Prompt
from manager.script.remote import Remote
from manager.script.text import parse_script
from music_machine.live.wire import StopGloves
from songs.errors import BadInput
from tests.support.command import FIPPLE, read_journal
from tests.support.desktop import Desktop
from tests.support.studio import running, wait_for
from tests.support.web import chromium, new_page

SCRIPT = """fipple script: 1
teacher: Hello.
hint: Look <b>nervous</b>.
learner: Is it hard?
teacher: Not at all.
"""
HERE = "127.0.0.1"


def test_an_actor_follows_and_moves_the_show_from_a_phone(need, tmp_path):
    need("chromium")
    (script := tmp_path / "show.txt").write_text(SCRIPT)
    command = [
        *FIPPLE,
        "replay",
        script,
        "--journal",
        tmp_path / "j",
        "--listen",
        "off",
        "--teacher",
        "coach",
    ]
    command += ["--teleprompter-address", f"{HERE}:0"]
    environment = os.environ | {"SDL_VIDEODRIVER": "dummy", "FIPPLE_VOICE": "off"}
    with (
        running(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as show,
        chromium() as browser,
        new_page(browser, width=390, height=760) as page,
    ):
        address, code = (show.stderr.readline().split()[-1] for _ in range(2))
        page.goto(address)

        def enter(typed):
            page.get_by_label("The show's code").fill(typed)
            page.get_by_role("button", name="Open").click()

        enter("wrong")
        expect(page.get_by_text("not this show's code")).to_be_visible()
        delayed = []
        page.route("**/api/prompt", lambda route: delayed.append(route), times=1)
        enter("wrong again")
        wait_for(lambda: page.wait_for_timeout(20) or delayed)
        enter(code.lower())
        delayed[0].continue_()
        expect(page.get_by_text("Press Enter to begin")).to_be_visible()
        page.get_by_role("button", name="Go on").click()
        expect(page.get_by_text("Say:", exact=True)).to_be_visible()
        page.reload()
        expect(page.get_by_text("Look <b>nervous</b>.")).to_be_visible()
        page.keyboard.press("ArrowRight")
        wait_for(lambda: read_journal(tmp_path / "j", "went_to"))
        expect(page.get_by_text("That is the end of the script")).to_be_visible()
        show.terminate()
        expect(page.get_by_role("alert")).to_contain_text("The show does not answer")
        assert "nervous" not in "".join(show.communicate())


def test_nothing_is_told_or_done_without_the_code(capsys):
    with serving_page(f"{HERE}:0") as remote:
        address, code = (line.split()[-1] for line in capsys.readouterr().err.splitlines())
        with httpx.Client(base_url=address, trust_env=False, timeout=None) as phone:
            assert phone.post("api/press/advance", headers={"X-Code": code}).status_code == 409
            remote.prompt = Prompt("", "Say:", hints=("Look nervous.",))
            assert phone.get("api/prompt", headers={"X-Code": code}).json()["hints"] == ["Look nervous."]
            assert phone.post("api/press/dance", headers={"X-Code": code}).status_code == 422
            refused = [phone.post("api/press/advance"), *(phone.get("api/prompt") for _ in range(10))]
            assert [answer.status_code for answer in refused] == [403] * MOST_WRONG_TRIES + [429]
            assert not any("nervous" in answer.text for answer in (*refused, phone.get("")))
        assert remote.presses.empty()


def test_wrong_codes_hold_up_only_their_own_device_and_only_for_a_minute():
    code = Code()
    assert not any(code.admits("é", "audience", 0) for _ in range(MOST_WRONG_TRIES))
    assert code.must_wait("audience", 59) and not code.must_wait("audience", 61)
    assert not code.must_wait("actor", 1) and str(code) != str(Code())


def test_an_address_that_cannot_be_used_is_refused():
    with socket.create_server((HERE, 0)) as taken:
        in_use = f"{HERE}:{taken.getsockname()[1]}"
        for address, complaint in (
            (in_use, "cannot listen"),
            (f"{HERE}:70000", "no address"),
            ("8421", "no address"),
        ):
            with pytest.raises(BadInput, match=complaint), serving_page(address):
                pass


@pytest.mark.slow
def test_with_a_page_the_stage_opens_no_teleprompter_and_its_stop_frees_the_gloves(
    library, tmp_path, monkeypatch
):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    desktop, remote = Desktop(library, tmp_path), Remote()
    desktop.machine.listen_to_devices = lambda _: None
    director = Director(show_of(parse_script(SCRIPT), None, library), SimpleNamespace(), None)
    try:
        stage = ShowScene(
            director, 64, True, remote, Backstage(desktop.machine, desktop.workshop, library, "Ann", None)
        )
        remote.presses.put("stop")
        stage.draw()
    finally:
        close_display()
    assert stage.teleprompter is None and remote.prompt.when == "Press Enter to begin."
    assert StopGloves() in desktop.sent
