"""Files that a user names: what is in the way is kept, and inputs and stores are refused."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import soundfile

import fipple as api
from fipple.home.learners import open_school
from fipple.settings import outputs
from fipple.settings.data_folder import STORES
from songs.errors import BadInput
from songs.outputs import open_output, write_output
from tests.support.command import FIPPLE, fipple, read_journal
from tests.support.pupils import TUNE, played, workshop
from tests.support.takes import clean, write_midi

on_unix = pytest.mark.skipif(sys.platform == "win32", reason="needs links, modes and /dev")

# What comes before the output's name, that name, and the files that are written.
COMMANDS = {
    "export": (["learners", "export", "Ann", "-o"], "ann.json", ["ann.json"]),
    "score": (["songs", "show", "tune.abc", "--svg"], "tune.svg", ["tune.svg"]),
    "review": (["review", "tune.abc", "take.mid", "--html"], "page.html", ["page.html"]),
    "transcribe": (
        ["transcribe", "tone.wav", "--instrument", "flute", "--easy", "-o"],
        "t.mid",
        ["t.mid", "t.musicxml"],
    ),
    "replay": (["replay", "old.jsonl", "--export"], "out", ["out/notes.csv", "out/transcript.html"]),
    "verify": (["replay", "old.jsonl", "--journal"], "again.jsonl", ["again.jsonl"]),
    "convert": (["script", "convert", "new-preset", "-o"], "script.txt", ["script.txt"]),
    "workshop": (["--headless", "--journal"], "j.jsonl", ["j.jsonl"]),
    "evaluate": (["evaluate", "--only", "arrival", "--journals"], "out", ["out/arrival.jsonl"]),
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))
    workshop(open_school().enrol("Ann"), 0, played())
    Path("tune.abc").write_text(TUNE)
    write_midi(tmp_path / "take.mid", clean(played()[1].passage()))
    api.run_workshop("twinkle", journal="old.jsonl")
    times = np.arange(8000) / 16_000
    notes = [0.3 * np.sin(2 * np.pi * hertz * times) * (times < 0.42) for hertz in (392, 440, 494, 523) * 3]
    soundfile.write("tone.wav", np.concatenate(notes), 16_000)
    return tmp_path


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("command", COMMANDS)
def test_a_file_in_the_way_is_kept_with_a_line_that_says_so(folder, command):
    arguments, name, written = COMMANDS[command]
    Path("out").mkdir()
    for file in map(Path, written):
        file.write_text("mine")
        file.with_stem(f"{file.stem}.1").write_text("mine too")
    done = fipple(*arguments, name)
    assert done.returncode == 0, done.stderr
    for file in map(Path, written):
        assert [file.with_stem(f"{file.stem}.{n}").read_text() for n in (1, 2)] == ["mine too", "mine"]
        assert f"kept as {file.stem}.2{file.suffix}" in done.stderr
        assert file.stat().st_size > 20
        assert sys.platform == "win32" or file.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    "arguments",
    [
        *([*arguments, f"home/songs/{name}"] for arguments, name, _ in COMMANDS.values()),
        ["learners", "export", "Ann", "-o", "home/learners.sqlite"],
        ["plan", "twinkle", "-o", "home/journals"],
        ["script", "write", "home/calibration.json"],
        ["mcp", "--journal", "home/learners.sqlite"],
        pytest.param(["rig", "--log", "home/learners.sqlite"], marks=on_unix),
        ["--headless", "--mic", "tone.wav", "--keep-audio", "home/recordings"],
        ["review", "tune.abc", "take.mid", "--html", "tune.abc"],
        ["practice", "tune.abc", "--headless", "--journal", "tune.abc"],
        ["--headless", "--song", "tune.abc", "--journal", "./tune.abc"],
        ["replay", "old.jsonl", "--journal", "old.jsonl"],
        ["script", "convert", "old.jsonl", "-o", "old.jsonl"],
    ],
    ids=" ".join,
)
def test_a_store_or_an_input_is_refused_and_nothing_changes(folder, arguments):
    before = contents(folder)
    done = fipple(*arguments)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert "its own data" in done.stderr or "this command reads" in done.stderr
    assert contents(folder) == before


def test_a_program_is_refused_too(folder):
    for journal in ("tune.abc", "home/learners.sqlite"):
        with pytest.raises(BadInput, match=r"its own data|this command reads"):
            api.run_workshop("tune.abc", journal=journal)


def test_stores_that_do_not_exist_yet_are_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("FIPPLE_DATABASE", f"sqlite:///{tmp_path / 'school.db'}")
    home = tmp_path / "home"
    places = [home / name for name in (*STORES, "LEARNERS.sqlite", "x/../songs/a/b.json")]
    for place in (*places, home, tmp_path / "school.db", tmp_path / "school.db-journal"):
        with pytest.raises(BadInput, match="its own data"):
            outputs.check_file(place)
    outputs.check_file(home / "ann.json")
    outputs.check_journal(home / "journals" / "new.jsonl")
    outputs.check_folder(home / "plans" / "mine", at_home_in="plans")
    assert not home.exists()


@on_unix
def test_links_lead_to_no_store_and_no_input(folder):
    (journal := Path("home/journals/kept.jsonl")).parent.mkdir()
    journal.write_text("a journal")
    for number, target in enumerate(("home/learners.sqlite", journal, "take.mid")):
        os.link(target, f"hard{number}")
        Path(f"soft{number}").symlink_to(target)
    Path("dangling").symlink_to("home/calibration.json")
    Path("door").symlink_to("home")
    Path("home/songs").symlink_to(folder / "elsewhere")
    links = [*folder.glob("hard?"), *folder.glob("soft?"), "dangling", "door/learners.sqlite-wal"]
    for name in (*links, "elsewhere/new.json", journal):
        with pytest.raises(BadInput, match=r"its own data|this command reads"):
            outputs.check_journal(Path(name), "take.mid")


@on_unix
def test_what_a_link_leads_to_is_not_written_over(tmp_path):
    (precious := tmp_path / "precious").write_text("mine")
    (link := tmp_path / "link.txt").symlink_to(precious)
    write_output(link, [b"new"], print)
    link.unlink()
    link.symlink_to(precious)
    open_output(link, print).close()
    assert [(tmp_path / name).read_text() for name in ("precious", "link.1.txt", "link.2.txt")] == [
        "mine"
    ] * 3


def test_an_output_that_fails_halfway_moves_nothing(tmp_path):
    def pieces():
        yield b"half"
        raise BadInput("The database is gone.")

    (file := tmp_path / "ann.json").write_text("mine")
    with pytest.raises(BadInput):
        write_output(file, pieces(), print)
    assert contents(tmp_path) == {file: b"mine"}


@on_unix
def test_devices_and_pipes_are_written_to_and_stay(folder):
    export = ["learners", "export", "Ann", "-o"]
    assert json.loads(fipple(*export, "/dev/stdout").stdout)["name"] == "Ann"
    Path("log").write_text("earlier\n")
    with Path("log").open("a") as log:
        subprocess.run([*FIPPLE, *export, "/dev/stdout"], stdout=log, check=True)
    earlier, line = Path("log").read_text().splitlines()
    assert (earlier, json.loads(line)["name"]) == ("earlier", "Ann")
    os.mkfifo("pipe")
    with subprocess.Popen([*FIPPLE, *export, "pipe"]):
        assert json.loads(Path("pipe").read_text())["name"] == "Ann"
    assert Path("pipe").is_fifo()
    outputs.check_file(Path(os.devnull))
    write_output(Path(os.devnull), [b"nothing"], print)
    assert Path(os.devnull).is_char_device()


def test_a_plan_keeps_a_file_that_is_no_lesson_and_never_replaces_its_own_input(folder):
    fipple("plan", "tune.abc", "-o", "out")
    first, second, *_ = sorted(Path("out").iterdir())
    first.write_text("Shopping")
    assert f"kept as {first.stem}.1.md" in fipple("plan", "tune.abc", "-o", "out").stderr
    assert (first.with_suffix(".1.md").read_text(), "fipple_lesson" in first.read_text()) == (
        "Shopping",
        True,
    )
    assert "this command reads" in fipple("plan", second, "-o", "out").stderr


@on_unix
def test_the_rig_adds_only_to_a_log(tmp_path):
    from fipple.cli.rig import _Log

    (file := tmp_path / "log.txt").write_text("mine")
    for offset_us in (1, 2):
        (log := _Log(file)).add({"event": "", "offset_us": offset_us})
        log.close()
    assert [line["offset_us"] for line in read_journal(file)] == [1, 2]
    assert (tmp_path / "log.1.txt").read_text() == "mine"


def test_a_plan_deletes_no_note_whose_name_begins_with_a_number(tmp_path):
    notes = {"2026-01-01.md": "A diary", "1-a.md": "---\ntags: x\n---\nMine", "2-b.md": "checksum: c1\n"}
    for name, text in notes.items():
        (tmp_path / name).write_text(text)
    assert fipple("plan", "twinkle", "-o", tmp_path).returncode == 0
    assert {name: (tmp_path / name).read_text() for name in notes} == notes
