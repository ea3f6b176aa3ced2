"""The samples of a song, a journal, a calibration, the database and an export are opened beside their own
tests."""

import shutil
from pathlib import Path

from fipple.home.lesson_files import lesson_settings
from fipple.settings.sound_delay import read_round_trip_s
from music_machine.following.backing import read_backing
from songs.importing import read_song
from songs.score import Segment
from tests.support.command import fipple

SAMPLES = Path(__file__).with_name("version_1")


def test_a_lesson(library):
    song, settings = read_song(SAMPLES / "lesson.md"), lesson_settings(str(SAMPLES / "lesson.md"), library)
    assert (song.whole, len(song.notes), settings.mode, settings.tempo) == (Segment(5, 8), 14, "hint", 0.5)


def test_a_script():
    assert "Teacher: Hello, Ann." in fipple("replay", SAMPLES / "script.txt", "--headless").stdout


def test_a_sound_delay(tmp_path):
    (tmp_path / "home").mkdir()
    shutil.copy(SAMPLES / "sound-delay.json", tmp_path / "home")
    assert read_round_trip_s() == 0.125


def test_a_backing():
    backing = read_backing(SAMPLES / "short.backing")
    assert (backing.recorded_s.tolist(), backing.samples.tolist()) == ([0.5, 2.0], [0, 1000, -1000])
