import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from manager.teachers.coach.hearing.understanding import understand
from music_machine.state import MachineState
from songs.library import Library
from tests.support.command import fipple, read_journal
from tests.support.takes import tune
from tests.support.web import StudioProcess, User

ROOT = Path(__file__).parents[2]
ENTRY = """
[instruments.tube]
label = "trial tube"
lowest = 62
sounds_above = [12]
chart = "whistle"
also_called = ["marching pipe"]
"""
SCHEMA_AND_STAGE = """
import json
from unittest.mock import MagicMock
from pygame import FRect
from fipple.stage.settings_panel import draw_settings
from manager.functions.calls import SetInstrument
from manager.functions.catalogue import lean_schema
from music_machine.state import MachineState
from songs.library import Library

song, painter, chosen = Library(None).entries[0].load(), MagicMock(), []
draw_settings(painter, FRect(0, 0, 800, 400), MachineState(song, song.whole), chosen.append, print)
place, _, click = next(c.args[:3] for c in painter.button.call_args_list if c.args[1] == "Trial tube")
click()
print(json.dumps({
    "schema": lean_schema(SetInstrument)["properties"]["instrument"]["enum"],
    "button": [chosen[0].instrument, place.right <= 800],
}))
"""


@pytest.fixture
def with_one_more(tmp_path, monkeypatch):
    """The processes that a test starts run a copy of Fipple, with one more entry in winds.toml."""
    copy = tmp_path / "copy"
    for package in ("fipple", "learner", "manager", "music_machine", "prompts", "songs"):
        shutil.copytree(ROOT / package, copy / package)
    with (copy / "songs" / "winds.toml").open("a", encoding="utf-8") as file:
        file.write(ENTRY)
    monkeypatch.chdir(copy)
    monkeypatch.setenv("PYTHONPATH", str(copy))


def test_the_teachers_schema_and_the_stage_follow_the_entry(with_one_more):
    found = json.loads(subprocess.check_output([sys.executable, "-c", SCHEMA_AND_STAGE]).splitlines()[-1])
    assert "tube" in found["schema"]
    assert found["button"] == ["tube", True]


def test_the_command_line_the_coach_and_the_journal_follow_the_entry(with_one_more, tmp_path):
    assert fipple("songs", "show", "twinkle", "--instrument", "tube").returncode == 0
    journal = tmp_path / "journal.jsonl"
    done = fipple("--headless", "--teacher", "coach", f"--journal={journal}", say=["I have a marching pipe"])
    assert "trial tube" in done.stdout
    assert '"instrument":"tube"' in json.dumps(read_journal(journal), separators=(",", ":"))
    assert fipple("replay", journal, "--headless").returncode == 0


def test_the_studio_and_its_database_follow_the_entry(with_one_more, tmp_path):
    (home := tmp_path / "studio").mkdir()
    with StudioProcess(home) as studio:
        owner = User(studio).enter("Owner", "/setup")
        owner.put("/instrument", json={"instrument": "tube"}).raise_for_status()
        session = owner.get("/session").json()
    assert (session["instruments"]["tube"], session["me"]["instrument"]) == ("trial tube", "tube")


@pytest.mark.parametrize(
    ("words", "instrument", "acoustic"),
    [
        ("I have a descant recorder", "recorder", None),
        ("I play the treble recorder", "alto_recorder", None),
        ("switch to a baroque alto recorder", "alto_recorder", None),
        ("I have a German treble recorder", "german_alto_recorder", None),
        ("I have a recorder with German fingering", "german_recorder", None),
        ("I have a German tenor recorder", "tenor_recorder", None),
        ("I've got a penny whistle", "whistle", None),
        ("I play a silver flute", "concert_flute", None),
        ("I have a real flute", "flute", True),
        ("use my digital piano", "piano", False),
        ("I don't have a recorder", None, None),
    ],
)
def test_the_coach_knows_an_instrument_by_any_of_its_names(words, instrument, acoustic):
    song = tune("C D E F|")
    heard = understand(words, Library(None), MachineState(song, song.whole))
    assert (heard.instrument, heard.acoustic) == (instrument, acoustic)
