"""fipple calibrate and fipple doctor."""

import json
import os
import subprocess
import threading
import time
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import pytest

from fipple.calibrate.flute import breath_thresholds, input_delay_s, touch_thresholds
from fipple.doctor.devices import check_serial
from fipple.settings.rig import calibration_path
from music_machine.rig import bench
from music_machine.rig.calibration import Calibration, read_calibration
from music_machine.rig.serial_link import ports
from songs.errors import BadInput
from tests.support.command import FIPPLE, fipple
from tests.support.model_server import ModelServer, text
from tests.support.simulated_rig import simulated_rig
from tests.support.studio import PATIENCE_S, running, wait_for

VERSION_1 = Path(__file__).with_name("calibration_version_1.json")
pytestmark = pytest.mark.usefixtures("compiler")


def calibrate(rig, learner, *answers, options=()):
    return fipple("calibrate", "--port", rig.path, "--learner", learner, *options, say=answers)


def offsets_in_practice(rig, learner):
    seen = len(rig.changes)
    options = ["--mode", "force", "--bars", "1", "--tempo", "2", "--headless", "--learner", learner]
    assert fipple("practice", "twinkle", *options, "--port", rig.path).returncode == 0
    return {(change["finger"], change["offset_us"]) for change in rig.changes[seen:] if change["pushing"]}


def test_gloves_are_calibrated_refitted_and_used_by_each_wearer(tmp_path):
    with simulated_rig(tmp_path, "left") as rig:
        neutral, direction, up, down = ["+", ""], ["d"], ["+", "+", ""], ["+", "+", "+", "what", ""]
        done = calibrate(rig, "Ann", "2, 3", *neutral, *direction, *up, *down)
        assert done.returncode == 0 and "left index: 7° up, 9° down" in done.stdout
        assert offsets_in_practice(rig, "ANN") == {(0, 100)}
        seen = len(rig.changes)
        assert calibrate(rig, "Bob", "", "no", "+", "", options=["--refit"]).returncode == 0
        pushes = [(c["finger"], c["offset_us"]) for c in rig.changes[seen:] if c["pushing"]]
        assert pushes[:2] == [(0, -33), (0, 33)] and {finger for finger, _ in pushes} == {0}
        assert offsets_in_practice(rig, "Bob") == {(0, 55)}
        assert (0, 44) in offsets_in_practice(rig, "Cat")
    (record,) = read_calibration(calibration_path()).boards.values()
    assert record.mounts[0].neutral_degrees == 92 and record.wearers.keys() == {"ann", "bob"}


@pytest.mark.parametrize("answers", [["", "+", "ouch"], [""]])
def test_a_calibration_that_is_broken_off_releases_and_saves_nothing(tmp_path, answers):
    with simulated_rig(tmp_path) as rig:
        done = calibrate(rig, "Ann", *answers)
        assert done.returncode == 2 and not rig.pushing and not calibration_path().exists()


def test_a_program_cannot_calibrate_real_gloves(workbench):
    with workbench.board("uno", "left") as board:
        done = fipple("calibrate", "--port", board.path, "--learner", "Ann", say=[""] * 9)
    assert done.returncode == 2 and "Only a person" in done.stderr


def test_a_flute_is_measured_and_a_failed_step_is_asked_again(tmp_path):
    steps = ["", "", "", "holes 111111", "breath 50", "breath 200"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with (
        simulated_rig(tmp_path, "flute") as rig,
        running([*FIPPLE, "calibrate", "--port", rig.path, "--learner", "Ann"], **pipes) as wizard,
    ):
        for step in steps:
            while wizard.stderr.read(1) not in (":", ""):
                pass
            rig.type(step)
            time.sleep(0.3)
            print(file=wizard.stdin, flush=True)
            assert wizard.stderr.readline()
        assert "hole 1, 2, 3, 4, 5, 6" in wizard.communicate("s\n")[0]
    flute = next(iter(read_calibration(calibration_path()).boards.values())).wearer("Ann").flute
    assert 35 < flute.open_below[0] < flute.covered_above[0] < 135
    assert (flute.sounds_above_pa, flute.high_above_pa) == pytest.approx((20, 100), abs=4)


def test_measurements_that_would_mislead_are_refused():
    beats_s = [0.6 * beat for beat in range(12)]
    assert input_delay_s(beats_s, [s + 0.08 for s in beats_s[2:]] + [3.3]) == 0.08
    assert input_delay_s(beats_s, [s - 0.04 for s in beats_s]) == 0
    for measure, complaint in (
        (lambda: input_delay_s(beats_s, [0.1]), "Too few"),
        (lambda: breath_thresholds(60, 90), "twice"),
        (lambda: touch_thresholds([[30] * 6], [[140, 140, 33, 140, 140, 140]]), "hole 3\\."),
    ):
        with pytest.raises(BadInput, match=complaint):
            measure()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_version_1_calibration_opens(tmp_path, encoding):
    (path := tmp_path / "calibration.json").write_text(VERSION_1.read_text(), encoding, newline="\r\n")
    record = read_calibration(path).board("51a00007")
    assert record.travel(0, "Ann").down_degrees == 9 and record.wearer("Ann").flute.input_delay_s == 0.04


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ('"version": 1', '"version": 2', "later Fipple"),
        (": 9.0", ": 90", "down_degrees"),
        ("{", "[", "not a calibration"),
    ],
)
def test_a_wrong_calibration_is_refused(tmp_path, old, new, complaint):
    (path := tmp_path / "calibration.json").write_text(VERSION_1.read_text().replace(old, new))
    with pytest.raises(BadInput, match=complaint):
        read_calibration(path)


def test_only_adapters_that_our_boards_have_are_looked_at(monkeypatch):
    class Port:
        def __init__(self, device, vid, pid):
            self.device, self.vid, self.pid = device, vid, pid

    present = [Port("uno", 0x2341, 0x43), Port("modem", 0x12D1, 0x1506), Port("built in", None, None)]
    monkeypatch.setattr(ports.list_ports, "comports", lambda: present)
    assert ports.likely_ports() == ["uno"]


def is_free(path):
    with suppress(BadInput):
        return not ports.open_port(path).close()


def test_boards_are_found_among_strangers_that_are_left_alone(tmp_path, monkeypatch):
    near, far = os.openpty()
    os.set_blocking(near, False)
    with simulated_rig(tmp_path, "right") as glove, simulated_rig(tmp_path, "flute") as flute:
        for module in (ports, bench):
            monkeypatch.setattr(module, "likely_ports", lambda: [os.ttyname(far), flute.path, glove.path])
        with bench.Bench((), Calibration(), "") as finder:
            assert [board.condition.label for board in finder.wait_for_boards()] == ["right glove", "flute"]
            wait_for(lambda: is_free(os.ttyname(far)))
    with pytest.raises(BlockingIOError):
        os.read(near, 1)


def test_a_port_without_permission_names_the_group(monkeypatch):
    monkeypatch.setattr(os, "access", lambda *_: False)
    with pytest.raises(BadInput, match="usermod -aG dialout"):
        ports.check_named_port(os.ttyname(os.openpty()[1]))


def findings(done):
    return {check["part"]: (check["status"], check["text"]) for check in json.loads(done.stdout)["checks"]}


def test_the_doctor_finds_what_works(jack, transcriber, tmp_path):
    with simulated_rig(tmp_path) as rig, ModelServer([text("Hello.")]) as server:
        found = findings(fipple("doctor", "--json", "--port", rig.path, OPENAI_BASE_URL=server.url))
        assert not rig.changes
    assert [found[part][0] for part in ("sound", "serial", "hearing", "teacher")] == ["ok"] * 4
    assert found["timbre"][0] == "ok" and "Fipple's own" in found["timbre"][1]
    assert "fipple calibrate" in found["serial"][1] and "pure silence" in found["microphone"][1]


def test_the_doctor_names_a_flutes_breath_sensor_or_says_how_to_mend_it(tmp_path):
    with simulated_rig(tmp_path, "flute") as rig:
        wait_for(lambda: "breath sensor is the BME280" in next(check_serial((rig.path,))).text)
        rig.type("sensor unknown")
        wait_for(lambda: "(chip id 0x61)" in next(check_serial((rig.path,))).text)
        done = calibrate(rig, "Ann")
    assert done.returncode == 2 and "Replace it with a BME280" in done.stderr


def test_the_doctor_gives_a_fix_for_what_does_not(tmp_path):
    with ModelServer() as server:
        pass
    done = fipple(
        "doctor",
        "--json",
        "--port",
        "/nowhere",
        OPENAI_BASE_URL=server.url,
        HF_HOME=str(tmp_path),
        HF_HUB_CACHE=str(tmp_path),
        FIPPLE_SOUNDFONT=str(tmp_path),
    )
    found = findings(done)
    assert found["timbre"][0] == "problem" and "FIPPLE_SOUNDFONT" in found["timbre"][1]
    assert done.returncode == 0 and not done.stderr
    assert found["teacher"][0] == found["serial"][0] == "problem" and "OPENAI_BASE_URL" in found["teacher"][1]
    assert found["hearing"][0] == "absent" and "Start a workshop" in found["hearing"][1]


def test_a_port_that_takes_no_more_never_holds_up_the_writer():
    near, far = os.openpty()
    with ports.open_port(os.ttyname(far)) as port:
        writer = threading.Thread(
            target=lambda: [ports.write_or_drop(port, bytes(1000)) for _ in range(1000)], daemon=True
        )
        writer.start()
        writer.join(PATIENCE_S)
        assert not writer.is_alive()
    os.close(near), os.close(far)


def test_on_windows_a_port_that_denies_access_is_in_use(monkeypatch):
    def refuse(_):
        raise OSError("could not open port 'COM3': PermissionError(13, 'Access is denied.', None, 5)")

    monkeypatch.setattr(ports.serial.Serial, "open", refuse)
    monkeypatch.setattr(ports, "sys", SimpleNamespace(platform="win32"))
    with pytest.raises(BadInput, match="COM3 is in use"):
        ports.open_port("COM3")
