"""Nothing of a learner's outlasts their deletion, or passes to the next one of that name."""

import json
import os
import subprocess
import threading
from pathlib import Path

import pytest

from fipple.calibrate.saving import save_records
from fipple.cli.review import run_review
from fipple.home.deletion import forget, leaving_nothing_if_deleted
from fipple.home.learner_files import recordings_of, saving_for
from fipple.home.learners import open_school
from fipple.home.plans import Planning
from fipple.home.reviews import review_file
from fipple.home.songs import AS_IT_IS
from fipple.settings.environment import writable_home
from fipple.studio import jobs
from learner.folders import folder_name
from learner.store.accounts import Account
from manager.journal.writing import Journal
from manager.journal_lines import KeptAudioLine
from music_machine.rig.calibration import Wearer, read_calibration
from songs.errors import BadInput
from songs.library import Library
from tests.support.belongings import files_in, recording_of, released_folder
from tests.support.command import FIPPLE, fipple
from tests.support.studio import PATIENCE_S, running, wait_for

WHOLE, APART, PARTLY = "Vi\u1ec7t Zo\u00eb", "Vie\u0323\u0302t Zoe\u0308", "vi\u00ea\u0323t zo\u00eb"
KINDS = ("recordings", "plans", "own-songs")


@pytest.fixture
def home():
    return writable_home()


@pytest.fixture
def take(tmp_path):
    return recording_of("twinkle", tmp_path / "monday.mid")


def fit(home, *wearers):
    stored = json.loads(Path(__file__).with_name("calibration_version_1.json").read_text())
    (board,) = stored["boards"].values()
    board["wearers"] = dict.fromkeys(map(str.casefold, wearers), board["wearers"]["ann"])
    (home / "calibration.json").write_text(json.dumps(stored))
    return board_in(home)


def board_in(home):
    return read_calibration(home / "calibration.json").board("51a00007")


def test_every_spelling_of_a_name_opens_and_deletes_the_same_files(home, take):
    assert folder_name(APART) == folder_name(PARTLY) == released_folder(WHOLE) != folder_name("Viet Zoe")
    fipple("review", "twinkle", take, "--learner", APART)
    for typed, title in ((APART, "hot cross buns"), (PARTLY, "ode to joy")):
        recording_of(title, home / "recordings" / released_folder(typed) / "monday.mid")
        recording_of(title, home / "plans" / released_folder(typed) / "piece" / "01-lesson.md")
    anothers = recordings_of("Viet Zoe").keep(take)
    assert fit(home, APART, "Bob").wearer(WHOLE) != Wearer()
    fit(home, WHOLE, APART, "Bob")
    for typed in (WHOLE, APART):
        theirs = recordings_of(typed)
        assert len({theirs.transcribed(name) for name, _ in theirs.listed()}) == 3
    assert fipple("learners", "delete", WHOLE, "--yes").returncode == 0
    assert (files_in(home, *KINDS), [*board_in(home).wearers]) == ([anothers], ["bob"])


def test_what_an_earlier_deletion_left_behind_can_be_deleted(home):
    recording_of("twinkle", home / "recordings" / released_folder(APART) / "monday.mid")
    codes = [fipple("learners", "delete", WHOLE, "--yes").returncode for _ in range(2)]
    assert (codes, files_in(home, *KINDS)) == ([0, 2], [])


@pytest.mark.parametrize("job", ["notes", "review", "easy version", "plan"])
def test_a_job_that_outlasts_its_learner_leaves_nothing_to_the_next(home, take, job):
    learner, song = open_school().enrol("Ann"), Library(None).find("twinkle")
    account = Account(learner.id, learner.name, "learner", "flute")
    forget(learner)
    successor = open_school().enrol("Ann")
    jobs._library.cache_clear()
    with pytest.raises(BadInput, match="Ann has been deleted"):
        {
            "notes": lambda: jobs.keep_recording(take, account, None),
            "review": lambda: jobs.keep_recording(take, account, song),
            "easy version": lambda: jobs.keep_easy_version(take, account),
            "plan": lambda: Planning(learner).of_score(song, None),
        }[job]()
    assert (files_in(home, *KINDS), successor.takes()) == ([], [])


def test_a_review_does_not_bring_back_a_learner_who_was_deleted_while_it_listened(home, take, monkeypatch):
    learner = open_school().enrol("Ann")
    monkeypatch.setitem(
        run_review.__globals__, "review_file", lambda *given: forget(learner) or review_file(*given)
    )
    with pytest.raises(BadInput, match="Ann has been deleted"):
        run_review("twinkle", take, AS_IT_IS, None, "Ann", None, False)
    assert (files_in(home, *KINDS), open_school().listed()) == ([], [])


def test_a_deletion_waits_for_what_is_being_saved_and_takes_it_too(home, take):
    learner = open_school().enrol("Ann")
    deleting = threading.Thread(target=forget, args=(learner,))
    with saving_for(learner):
        deleting.start()
        deleting.join(0.5)
        recordings_of("Ann").keep(take)
    deleting.join()
    assert (files_in(home, *KINDS), open_school().listed()) == ([], [])


def test_a_fitting_does_not_write_back_a_wearer_who_was_deleted_meanwhile(home):
    ann, records = open_school().enrol("Ann"), {"51a00007": fit(home, "Ann", "Bob")}
    forget(ann)
    save_records(records, "Bob", None)
    with pytest.raises(BadInput, match="Ann has been deleted"):
        save_records(records, "Ann", ann)
    assert [*board_in(home).wearers] == ["bob"]


@pytest.mark.parametrize("deleted", [False, True])
def test_audio_that_is_kept_after_the_deletion_goes_too(tmp_path, deleted):
    learner, journal = open_school().enrol("Ann"), Journal(tmp_path / "own.jsonl")
    with leaving_nothing_if_deleted(learner, journal):
        if deleted:
            forget(learner)
        (audio := tmp_path / "turn.wav").touch()
        journal.write(0, KeptAudioLine(str(audio)))
        journal.close()
    assert audio.exists() == journal.path.exists() == (not deleted)


def test_a_workshop_ends_when_another_process_deletes_its_learner(home):
    environment = os.environ | {"SDL_VIDEODRIVER": "dummy", "FIPPLE_VOICE": "off", "FIPPLE_LISTEN": "off"}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with running([*FIPPLE, "--learner", "Ann"], env=environment, **pipes) as workshop:
        wait_for(lambda: any('"speech"' in path.read_text() for path in home.glob("journals/*")))
        assert fipple("learners", "delete", "Ann", "--yes").returncode == 0
        said = workshop.communicate(timeout=PATIENCE_S)[0]
    assert "Ann has been deleted" in said and "Traceback" not in said
    assert ([*home.glob("journals/*")], open_school().listed()) == ([], [])
