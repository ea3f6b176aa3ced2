import os
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

import fipple as api
from fipple.settings import environment
from manager.voice.hearing.recordings import keep
from tests.support.command import fipple
from tests.support.pupils import TUNE, played
from tests.support.takes import clean, write_midi

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes")


@pytest.fixture(autouse=True)
def open_umask():
    earlier = os.umask(0o022)
    yield
    assert os.umask(earlier) == 0o022


def open_to_others(folder):
    paths = (folder, *folder.rglob("*"))
    return {str(path.relative_to(folder)) for path in paths if path.stat().st_mode & 0o077}


def as_the_first_release_left_it(home):
    for name in ("learners.sqlite", "calibration.json", "journals/a.jsonl", "recordings/ann/a.mid"):
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).touch()


@pytest.mark.parametrize(
    "arguments",
    [
        ("songs", "import", "TUNE"),
        ("plan", "twinkle"),
        ("--headless", "--learner", "Ann"),
        ("review", "twinkle", "TAKE", "--learner", "Ann"),
    ],
    ids=" ".join,
)
def test_whichever_command_comes_first_makes_only_private_files(tmp_path, arguments):
    (tune := tmp_path / "tune.abc").write_text(TUNE)
    files = {"TUNE": tune, "TAKE": write_midi(tmp_path / "take.mid", clean(played()[1].passage()))}
    assert fipple(*(files.get(word, word) for word in arguments)).returncode == 0
    assert any(path.is_file() for path in (tmp_path / "home").glob("*/**/*"))
    assert open_to_others(tmp_path / "home") == set()


def test_a_program_makes_private_files_and_keeps_its_umask(tmp_path):
    api.run_workshop("twinkle", learner="Ann", journal=tmp_path / "out" / "j.jsonl")
    keep(np.zeros(160, np.float32), tmp_path / "out")
    assert len([*(tmp_path / "out").iterdir()]) == 2
    assert open_to_others(tmp_path / "home") | open_to_others(tmp_path / "out") == set()


def test_an_existing_folder_is_made_private_even_by_a_command_that_only_reads(tmp_path):
    as_the_first_release_left_it(home := tmp_path / "home")
    assert len(open_to_others(home)) == 8
    fipple("songs", "list")
    assert open_to_others(home) == set()


def test_in_a_folder_with_other_things_only_fipples_part_is_closed(tmp_path):
    as_the_first_release_left_it(home := tmp_path / "home")
    (shared := tmp_path / "shared").mkdir()
    (home / "songs").symlink_to(shared)
    (home / "models").mkdir()
    for name in ("letter.txt", "recordings/concert.wav"):
        (home / name).touch()
    (home / "journals" / "link.jsonl").symlink_to(home / "letter.txt")
    environment.home()
    others = {".", "songs", "models", "letter.txt", "recordings/concert.wav", "journals/link.jsonl"}
    assert open_to_others(home) == others


def test_a_folder_for_everybody_stays_so(tmp_path):
    (home := tmp_path / "home").mkdir()
    home.chmod(0o1777)
    environment.writable_home()
    assert (open_to_others(home), home.stat().st_mode & 0o7777) == ({"."}, 0o1777)


def test_another_accounts_folder_is_not_changed(tmp_path):
    if os.geteuid():
        pytest.skip("only root can give a folder away")
    (home := tmp_path / "home").mkdir()
    shutil.chown(home, 12345)
    environment.writable_home()
    assert open_to_others(home) == {"."}


def test_lessons_outside_the_data_folder_can_be_shared(tmp_path):
    fipple("plan", "twinkle", "-o", folder := tmp_path / "vault")
    assert open_to_others(folder) == {".", *(Path(name).name for name in folder.iterdir())}
