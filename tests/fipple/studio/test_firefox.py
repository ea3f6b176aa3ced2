import json
from pathlib import Path

import pytest

from tests.support import web
from tests.support.firefox import PROGRAM, firefox
from tests.support.studio import wait_for
from tests.support.web import NOTE_PLAYHEAD

DEVICE = {"version": 1, "delays": {"keys": 0}}


@pytest.mark.skipif(not PROGRAM, reason="needs Firefox; .ci/run installs it")
def test_the_main_journey(studio, enrol):
    ann = enrol(parent := enrol(adult=True), instrument="piano")
    task = {"song": "hot cross buns", "first_bar": 1, "last_bar": 2}
    parent.post(f"/learners/{ann.id}/assignments", json=task).raise_for_status()
    with firefox() as tab:
        player = Path(web.__file__).with_name("player.js").read_text()
        tab.before_each_page(f"{player} Object.assign(player, {{ stampsWhenDue: true, slips: [1] }});")
        tab.goto(studio.url)
        tab.evaluate(f"localStorage['fipple-device'] = {json.dumps(json.dumps(DEVICE))}")
        tab.fill("Your name", ann.name)
        tab.fill("Password", web.PASSWORD)
        tab.press("Sign in")
        tab.press("Practise Hot Cross Buns: Set for you")
        tab.press("MIDI keyboard")
        tab.evaluate("player.plays = true")
        tab.press("Play")
        tab.shows("5 of 6 notes right", ".review")
        assert tab.evaluate("document.querySelectorAll('.verdict').length") == 6
        assert tab.evaluate("document.querySelector('.engraving image').getBoundingClientRect().height") > 50
        tab.evaluate(f"({NOTE_PLAYHEAD})()")
        tab.press("Hear both together")
        wait_for(lambda: tab.evaluate("places.size > 2"), every_s=0.1)
        tab.evaluate("player.slips = []")
        tab.press("Play")
        tab.shows("Every note right!", ".review")

        tab.press("Home")
        tab.shows("DONE")
        tab.press("Tuner")
        tab.press("Start")
        tab.shows("A is sharp", ".dial")
        tab.press("Library")
        tab.fill("Search the library", "hot cross")
        tab.shows("Hot Cross Buns", "main")
        tab.press("Progress")
        tab.shows("Latest takes")
        tab.press("Account")
        tab.press("Sign out")
        tab.shows("Sign in", "h1")
