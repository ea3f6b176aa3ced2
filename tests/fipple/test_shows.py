"""Shows and replays in real windows, with real sound on JACK."""

import os
import subprocess
import time

import numpy as np
import pytest

from tests.support.command import FIPPLE, fipple, read_journal, read_lines, replays_exactly
from tests.support.probe import probe
from tests.support.studio import RATE, jack_ports, running, virtual_screen, wait_for

SCRIPT = """fipple script: 1
teacher: Hello.
learner: Please play it.
teacher: Listen.
call: SelectSegment(1, 1)
call: SetHapticMode("force")
learner: My turn.
call: StartSession()
plays: clean
teacher: Goodbye.
"""
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


@pytest.fixture
def script(tmp_path):
    (path := tmp_path / "show.txt").write_text(SCRIPT)
    return path


@pytest.fixture
def keys(need, monkeypatch):
    need("Xvfb", "xdotool")
    with virtual_screen() as screen:
        for name, value in screen.items():
            monkeypatch.setenv(name, value)

        def press(*names):
            where = subprocess.check_output(
                ["xdotool", "mousemove", "900", "700", "getmouselocation"], text=True
            )
            window = where.rpartition("window:")[2].strip()
            subprocess.run(["xdotool", "windowfocus", window, "sleep", "1", "key", *names], check=True)

        yield press


def test_a_show_is_voiced_ahead_and_moved_by_key_and_pedal(keys, jack, learner, script, tmp_path):
    journal = tmp_path / "j.jsonl"

    def said():
        return [line["text"] for line in read_journal(journal, "speech")]

    with probe() as room:
        room.plug_in()
        with running([*FIPPLE, "replay", script, "--journal", journal, "--listen", "off"], **QUIET):
            wait_for(lambda: any("wind controller" in n["text"] for n in read_journal(journal, "notice")))
            keys("Return")
            wait_for(lambda: said() == ["Hello."])
            time.sleep(1)
            room.send([0xB0, 64, 127])
            wait_for(lambda: read_journal(journal, "settings")[-1]["mode"] == "force")
            keys("Left")
            wait_for(lambda: read_journal(journal, "settings")[-1]["mode"] == "off")
            keys("Right", "Return")
            wait_for(lambda: read_journal(journal, "practice_started"))
            room.play([71], 0.3, 0)
            wait_for(lambda: said()[-1] == "Goodbye.")
            keys("F3")
            wait_for(lambda: "Shall we go on" in said()[-1] or "?" in said()[-1])
    assert said()[:3] == ["Hello.", "Listen.", "Goodbye."]
    assert [line["synthesis_s"] for line in read_journal(journal, "voiced")[:3]] == [0, 0, 0]
    assert read_journal(journal, "input")[0]["pitch"] == 71 and replays_exactly(journal)


def test_an_unattended_show_ends_by_itself(keys, script, tmp_path):
    done = fipple("replay", script, "--unattended", "--journal", tmp_path / "j", FIPPLE_VOICE="off")
    assert done.returncode == 0 and "all 3 notes right" in done.stdout and "Goodbye." in done.stdout


@pytest.mark.parametrize("asked", [False, True])
def test_a_replay_sounds_and_moves_gloves_only_when_asked(keys, jack, compiler, script, tmp_path, asked):
    journal, log = tmp_path / "j.jsonl", tmp_path / "rig.jsonl"
    fipple("replay", script, "--headless", "--journal", journal)
    environment = os.environ | {"FIPPLE_VOICE": "off"}
    with (
        probe() as room,
        running([*FIPPLE, "rig", "--log", log], stdout=subprocess.PIPE, text=True) as rig,
        running(
            [*FIPPLE, "replay", journal, *["--port", rig.stdout.readline().strip()] * asked], env=environment
        ),
    ):
        wait_for(lambda: any(":out_0" in port for port in jack_ports()))
        room.listen(True)
        wait_for(lambda: len(room.heard()) >= 5)
        counted_in_s = room.recorded_s()
        wait_for(lambda: room.recorded_s() > counted_in_s + 5.5)
        sound = room.sound()
        assert bool(read_lines(log)) == asked
        wait_for(lambda: not any({line["finger"]: line["pushing"] for line in read_lines(log)}.values()))
    quarter_seconds = sound[: len(sound) // (RATE // 4) * (RATE // 4)].reshape(-1, RATE // 4)
    loudest_hz = iter(4 * np.abs(np.fft.rfft(quarter_seconds)).argmax(axis=1))
    for hertz in (494, 440, 392):
        assert any(heard == pytest.approx(hertz, rel=0.025) for heard in loudest_hz), hertz
