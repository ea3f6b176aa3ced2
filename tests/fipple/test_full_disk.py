"""Full disks, read-only folders, and standard streams that fail."""

import json
import os
import shlex
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from fipple.home.learners import open_school
from tests.support.command import FIPPLE, fipple, read_journal
from tests.support.pupils import TUNE, played, workshop
from tests.support.studio import PATIENCE_S
from tests.support.takes import clean, write_midi

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs Linux")]


@pytest.fixture
def with_own_mounts(tmp_path):
    """Runs a shell script, in which `fipple` is a command."""
    unshare = ["unshare", "--map-root-user", "--mount"]
    trial = [*unshare, "mount", "-t", "tmpfs", "none", tmp_path]
    if not shutil.which("unshare") or subprocess.run(trial, capture_output=True, check=False).returncode:
        pytest.skip("needs a mount namespace")

    def run(script):
        command = [*unshare, "sh", "-ec", f'fipple() {{ {shlex.join(FIPPLE)} "$@"; }}\n{script}']
        done = subprocess.run(command, input="start\n", capture_output=True, text=True, check=False)
        assert "Traceback" not in done.stderr, done.stderr
        return done

    return run


def filling(folder):
    """What is in it stays, on a disk with no room left."""
    return (
        f"cp -a {folder} {folder}.was; mount -t tmpfs -o size=512k none {folder}; "
        f"cp -a {folder}.was/. {folder}; cat /dev/zero > {folder}/filler 2> /dev/null || true\n"
    )


@pytest.mark.parametrize("journal_has_room", [False, True])
def test_a_full_disk_fails_the_workshop_and_tells_the_truth(tmp_path, with_own_mounts, journal_has_room):
    open_school().enrol("Ann")
    take, journal = write_midi(tmp_path / "t.mid", clean(played()[1].passage())), tmp_path / "j.jsonl"
    option = f"--journal {journal}" if journal_has_room else ""
    command = f"fipple practice twinkle --headless --learner Ann --take {take} --json {option}"
    done = with_own_mounts(filling(tmp_path / "home") + command)
    assert (done.returncode, json.loads(done.stdout)["rating"]) == (2, 5)
    assert ("still has the takes" in done.stderr, "is lost" in done.stderr) == (
        journal_has_room,
        not journal_has_room,
    )
    assert bool(read_journal(journal, "practice_ended")) == journal_has_room


def test_an_export_to_a_full_disk_leaves_the_earlier_one(tmp_path, with_own_mounts):
    workshop(open_school().enrol("Ann"), 0, played())
    (out := tmp_path / "out").mkdir()
    (out / "ann.json").write_text("earlier")
    command = f"fipple learners export Ann -o {out}/ann.json || echo $?; ls {out}; cat {out}/ann.json"
    done = with_own_mounts(filling(out) + command)
    assert done.stdout.split() == ["2", "ann.json", "filler", "earlier"]
    assert "No space left" in done.stderr


def test_a_journal_that_breaks_off_fails_the_command():
    done = fipple("--headless", "--journal", "/dev/full")
    assert (done.returncode, "incomplete" in done.stderr, "Teacher:" in done.stdout) == (2, True, True)


@pytest.mark.parametrize("left", ["whole", "in mid-write", "with a write-ahead log"])
def test_export_works_from_a_read_only_folder(tmp_path, with_own_mounts, left):
    workshop(open_school().enrol("Ann"), 0, played())
    with closing(sqlite3.connect(tmp_path / "home" / "learners.sqlite", isolation_level=None)) as connection:
        if left == "with a write-ahead log":
            connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("UPDATE learners SET goals = 'Saved'")
        if left == "in mid-write":
            connection.executescript(
                "PRAGMA cache_size = 1; BEGIN; UPDATE learners SET goals = 'Not saved';"
                "UPDATE takes SET review = zeroblob(500000)"
            )
        shutil.copytree(tmp_path / "home", copy := tmp_path / "copy", ignore=shutil.ignore_patterns("*-shm"))
    done = with_own_mounts(f"mount --bind -o ro {copy} {copy}; FIPPLE_HOME={copy} fipple learners export Ann")
    assert (done.returncode, done.stderr) == (0, "")
    document = json.loads(done.stdout)
    assert (document["profile"]["goals"], len(document["takes"])) == ("Saved", 1)


@pytest.mark.parametrize(
    "arguments",
    [["--help"], ["songs", "list", "--json"], ["learners", "export", "Ann"], ["--headless"]],
    ids=" ".join,
)
def test_a_full_standard_output_gets_one_line(arguments):
    open_school().enrol("Ann")
    with Path("/dev/full").open("w") as full:
        done = subprocess.run(
            [*FIPPLE, *arguments], input="", stdout=full, stderr=subprocess.PIPE, text=True, check=False
        )
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "standard output (No space left" in done.stderr


def test_a_closed_pipe_stops_no_import_and_hides_no_refusal(tmp_path):
    (folder := tmp_path / "tunes").mkdir()
    (folder / "0.abc").write_text("no tune")
    for number in range(1, 4):
        (folder / f"{number}.abc").write_text(TUNE.replace("Little", f"Piped {number}"))
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*FIPPLE, "songs", "import", folder], stdout=writer, stderr=writer, check=False)
    listing = subprocess.run([*FIPPLE, "songs", "list"], stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert (done.returncode, len([*(tmp_path / "home" / "songs").glob("*.json")])) == (2, 3)
    assert (listing.returncode, listing.stderr) == (0, b"")


def test_mcp_with_a_full_standard_output_gets_one_line():
    ping = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "ping"})
    with (
        Path("/dev/full").open("w") as full,
        subprocess.Popen(
            [*FIPPLE, "mcp"], stdin=subprocess.PIPE, stdout=full, stderr=subprocess.PIPE, text=True
        ) as server,
    ):
        complaints = server.communicate(f"{ping}\n" * 50, timeout=PATIENCE_S)[1]
    assert (server.returncode, complaints.count("\n")) == (2, 1)
    assert "standard output (No space left" in complaints
