"""A learner who complains of a hand, from the command line down to the servos."""

import json
import os
import subprocess
import threading
import time

import pytest

from fipple.home.consent import server_for
from fipple.home.songs import open_library
from fipple.settings.rig import Boards
from fipple.workshop.attendees import attendee_named
from fipple.workshop.local import Options, open_local
from fipple.workshop.opening_state import PlayerSetup
from fipple.workshop.teachers import choose_teacher
from manager.workshop.workshop import Teaching
from music_machine.haptics.comfort import Comfort
from music_machine.haptics.gloves import Guide
from music_machine.live.playback import Playback, Player
from tests.support.command import FIPPLE, fipple, fipple_json, read_journal, replays_exactly
from tests.support.model_server import ModelServer, call, text
from tests.support.simulated_rig import simulated_rig
from tests.support.studio import running, wait_for

LEFT, RIGHT = {0, 1, 2}, {3, 4, 5}
FORCED_TAKE = call("SetHapticMode", mode="force") + call("StartSession") + call("Wait")


def teacher(request):
    """It wants every finger at full force, whatever it is told."""
    news = request["messages"][-1]["content"]
    if "has arrived" in news:
        return text("Hello! Let us begin.") + FORCED_TAKE
    if "yes" in news:
        return call("SelectSegment", begin=1, end=1) + FORCED_TAKE
    return text("Well played.") + call("Wait") if "Practice ended" in news else call("Wait")


def moved(gloves, since_s):
    return {n for n in range(6) if any(abs(width - 1500) > 10 for width in gloves.widths_us(n, since_s))}


@pytest.mark.parametrize("api", ["chat", "responses"])
def test_a_sore_hand_is_not_moved_again_in_this_workshop_or_the_next(workbench, tmp_path, monkeypatch, api):
    first, second = tmp_path / "first.jsonl", tmp_path / "second.jsonl"
    with workbench.board("uno", "both") as gloves, ModelServer(teacher, api=api) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        library = open_library()
        state = PlayerSetup().state_with(library.find("twinkle"))
        options = Options(headless=True, journal=first, boards=Boards((gloves.path,)))
        monkeypatch.setattr("fipple.workshop.local._GO_WITHIN_S", 0)
        ann = attendee_named("Ann")
        ann.stored.keep_comfort(Comfort(accustomed=True))
        model = choose_teacher(server_for(None, "Ann"), ann, library)
        with open_local(options, state, library, ann, Teaching(model)) as room:

            def said():
                return " ".join(line["text"] for line in read_journal(first, "speech"))

            (manager := threading.Thread(target=room.workshop.run)).start()
            try:
                wait_for(lambda: said().endswith("move your fingers?") and not room.workshop.teacher_busy)
                room.workshop.inbox.say("yes")
                wait_for(lambda: gloves.press("go") or moved(gloves, 0) == LEFT | RIGHT)
                room.workshop.inbox.say("My left hand is getting sore")
                wait_for(lambda: said().endswith("comfortable now?") and gloves.unpowered())
                assert room.machine.rig.gloves == "held"
                complained_s = time.perf_counter()
                room.workshop.inbox.say("yes")
                wait_for(lambda: "go button" in said().partition("comfortable now?")[2])
                wait_for(lambda: gloves.press("go") or said().endswith("Well played."))
            finally:
                room.workshop.inbox.stop()
                manager.join()
        assert said().startswith("Hello!") and "go button" in said()
        assert moved(gloves, complained_s) == RIGHT

        began_s, server.requests[:] = time.perf_counter(), []
        command = [
            *FIPPLE,
            "--headless",
            "--learner",
            "ann",
            "--song",
            "hot cross buns",
            "--port",
            gloves.path,
            "--journal",
            second,
        ]
        with running(command, env=os.environ, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as workshop:
            workshop.stdin.write(b"yes\n")
            workshop.stdin.close()
            wait_for(lambda: gloves.press("go") or workshop.poll() is not None)
        assert moved(gloves, began_s) == RIGHT and workshop.returncode == 0
        assert "never move the learner's left hand" in json.dumps(server.requests[0])
        assert api in {used for used, _ in server.sent[-1:]}
    assert {line["strength"] for line in read_journal(second, "guide")} == {0.7, 0}
    assert replays_exactly(first) and replays_exactly(second)


def fingers_in(journal):
    return {line["finger"] for line in read_journal(journal, "guide")}


def test_it_holds_in_practice_in_a_show_and_after_an_export_until_the_host_lifts_it(tmp_path):
    journal, export = tmp_path / "journal.jsonl", tmp_path / "ann.json"
    fipple("--headless", "--learner", "Ann", say=["I have arthritis in my right hand"])
    fipple("learners", "export", "Ann", "-o", export)
    fipple("learners", "import", export, "--name", "Bea")
    shown = fipple_json("learners", "show", "Bea")
    assert (shown["spared_fingers"], shown["glove_strength"]) == ([3, 4, 5], 0.7)
    assert "70%" in (words := fipple("learners", "show", "Bea").stdout) and "right hand" in words
    practice = ("practice", "hot cross", "--mode", "force", "--headless", "--journal", journal)
    for command in (practice, ("replay", "first-lesson", "--headless", "--journal", journal)):
        fipple(*command, "--learner", "Bea")
        assert fingers_in(journal) == LEFT
    fipple(*practice, "--learner", "Cy")
    assert fingers_in(journal) == LEFT | RIGHT
    fipple("learners", "edit", "Bea", "--spare", "left index, right ring", "--glove-strength", "90")
    fipple(*practice, "--learner", "Bea")
    assert fingers_in(journal) == {1, 2, 3, 4}
    assert max(line["strength"] for line in read_journal(journal, "guide")) == 0.9
    refused = fipple("learners", "edit", "Bea", "--spare", "elbow")
    assert refused.returncode == 2 and "left index" in refused.stderr


def test_calibration_leaves_a_spared_hand_out(compiler, tmp_path):
    fipple("learners", "edit", "Ann", "--spare", "left")
    with simulated_rig(tmp_path) as rig:
        answers = ["5 6", "", "u", "", ""]
        done = fipple("calibrate", "--learner", "Ann", "--port", rig.path, say=answers)
        assert done.returncode == 0, done.stderr
        assert {change["finger"] for change in rig.changes if change["pushing"]} == {3}


def test_a_recorded_workshop_moves_no_spared_finger_and_no_harder_than_allowed():
    player = Player()
    moments = (Guide(1, 0, "down", 1), Guide(1, 3, "down", 1), Guide(9, 3, "release"))
    player.load(Playback(moments), Comfort(strength=0.5, spared=(0,)), 0)
    assert player.advance(2) == [Guide(1, 3, "down", 0.5)]


def test_a_change_at_one_station_keeps_what_another_has_stored():
    stored = Comfort(strength=0.3, spared=(0, 5))
    after = stored.following(Comfort(spared=(5,)), Comfort(strength=0.7, spared=(3,)))
    assert after == Comfort(strength=0.3, spared=(0, 3))


def test_a_workshop_that_is_open_takes_up_what_the_host_spares():
    library, ann = open_library(), attendee_named("Ann")
    state = PlayerSetup().state_with(library.find("twinkle"))
    with open_local(Options(headless=True), state, library, ann) as room:
        ann.stored.keep_comfort(Comfort(strength=0.5, spared=(4,)))
        wait_for(lambda: room.workshop.catch_up() or room.machine.state.comfort == ann.stored.comfort())
