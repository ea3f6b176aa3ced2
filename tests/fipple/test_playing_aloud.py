"""A real window and PortAudio on JACK, with a simulated room between the speaker and the microphone."""

import json
import subprocess

import pytest
import soxr

from fipple.settings.sound_delay import read_delays
from music_machine.judging.passage import Passage
from music_machine.listening.spectra import RATE as HEARD_RATE
from songs.library import Library
from tests.support import listening
from tests.support.acoustics import Acoustics
from tests.support.command import FIPPLE, read_journal, replays_exactly
from tests.support.hosting import Host
from tests.support.loopback import loopback
from tests.support.studio import PATIENCE_S, RATE, running, virtual_screen, wait_for


def test_calibration_measures_the_delay_that_the_driver_does_not_report(jack, tmp_path):
    measured_ms = []
    for delay_s in (0.0, 0.2):
        with loopback(Acoustics(0.5, delay_s, 0.1)) as room, running([*FIPPLE, "calibrate"]) as process:
            wait_for(room.connect)
            assert process.wait(PATIENCE_S) == 0
        measured_ms.append(json.loads((tmp_path / "home/sound-delay.json").read_text())["round_trip_ms"])
    assert measured_ms[1] - measured_ms[0] == pytest.approx(200, abs=15)


def test_the_stage_measures_the_delay_and_uses_it_at_once(jack, monkeypatch):
    host = Host(monkeypatch)

    def day():
        yield from host.click("Devices", "By sound")
        yield from host.until(room.connect)
        yield from host.until(lambda: not host.room.stage.calibration and host.room.machine.state.calibrated)
        assert 0.2 < host.room.machine.devices.round_trip_s == read_delays().round_trip_s < 0.3
        yield from host.until(lambda: "Not opened" in str(host.room.stage.device_rows))
        host.picture("measured")

    with loopback(Acoustics(0.5, 0.2, 0.1)) as room:
        host.run(day())


def test_a_recorder_plays_a_duet_through_the_microphone(jack, need, recordings, monkeypatch, tmp_path):
    need("Xvfb")
    song, journal = Library(None).find("twinkle"), tmp_path / "journal.jsonl"
    notes = listening.as_played(Passage(song, song.segment(1, 4), 0.8), 12, 0.3)
    sound = soxr.resample(listening.spliced_melody(recordings, notes), HEARD_RATE, RATE)
    command = [
        "practice",
        "twinkle",
        "--bars",
        "1-4",
        "--instrument",
        "recorder",
        "--partner",
        "duet",
        "--json",
    ]
    with virtual_screen() as screen, loopback(Acoustics(gain=0.3)) as room:
        for name, value in screen.items():
            monkeypatch.setenv(name, value)
        with running([*FIPPLE, *command, "--journal", journal], stdout=subprocess.PIPE) as process:
            wait_for(room.connect)
            wait_for(lambda: read_journal(journal, "practice_started"))
            since = room.say(2 * sound)
            review = json.loads(process.communicate(timeout=PATIENCE_S)[0])
            output = room.recorded(since)
    assert sum(note["pitch"] == "correct" for note in review["notes"]) >= len(notes) - 1
    assert len(read_journal(journal, "partner")) >= 14
    assert abs(output).max() > 0.03
    assert replays_exactly(journal)
