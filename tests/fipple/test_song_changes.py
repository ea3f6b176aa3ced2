"""Renaming, replacing and removing songs and their backings."""

import json
from dataclasses import replace

import pytest

from fipple.cli import song_changes
from fipple.home.learners import open_school
from fipple.home.plans import Planning
from fipple.home.songs import AS_IT_IS, open_library
from fipple.settings import environment
from learner.notebook import Notebook
from learner.paths import repertoire_in
from manager.functions.partners import backing_path
from music_machine.judging.passage import Passage
from songs import stored
from songs.errors import BadInput
from songs.files import write_whole
from songs.importing import read_song
from songs.library import Library
from tests.support.command import fipple, fipple_json
from tests.support.takes import clean, write_midi

MUSIC = "C D E F|G A G2|F E D E|C4|"


def abc(folder, title="Quince Reel", music=MUSIC, name="tune.abc"):
    (folder / name).write_text(f"X:1\nT:{title}\nM:4/4\nL:1/4\nK:C\n{music}\n", encoding="utf-8")
    return folder / name


def imported():
    return [entry.title for entry in open_library().entries if not entry.built_in]


def recollection(name):
    return Notebook(open_school().known(name), repertoire_in(open_library())).recollect(None)


@pytest.fixture
def song(tmp_path):
    return open_library().add(read_song(abc(tmp_path)))


def test_everything_follows_a_rename_and_outlasts_a_removal(song, tmp_path):
    take = write_midi(tmp_path / "take.mid", clean(Passage(song, song.whole, 1.0)))
    fipple_json("practice", song.title, "--headless", "--take", take, "--learner", "Ann")
    ann = open_school().known("Ann")
    Planning(ann, "flute").of_score(song, None)
    ann.keep("assignment", "a", {"song": song.title, "piece": song.piece, "first_bar": 1, "last_bar": 2})
    write_whole(backing_path(open_library(), song), b"band")
    assert fipple("songs", "rename", "quince", "Medlar Jig").returncode == 0
    assert imported() == ["Medlar Jig"]
    records = [*ann.takes(), *ann.notes(), *(item for item in ann.kept() if item.kind != "plan")]
    assert "Quince" not in json.dumps([record.model_dump() for record in records] + ann.skills())
    assert [item.body["title"] for item in ann.kept("plan")] == ["Medlar Jig"]
    known = recollection("Ann")
    assert (known.latest[0], known.assignments) == ("Medlar Jig", ("Medlar Jig, bars 1-2",))
    assert backing_path(open_library(), open_library().find("medlar")).read_bytes() == b"band"
    assert open_library().add(read_song(abc(tmp_path))).title == "Medlar Jig"

    assert fipple("songs", "remove", "medlar jig").returncode == 2
    assert fipple("songs", "remove", "medlar jig", "--yes").returncode == 0
    assert (imported(), list(environment.home().glob("songs/backings/*"))) == ([], [])
    open_library().add(read_song(abc(tmp_path)))
    assert recollection("Ann").latest[0] == "Quince Reel"


@pytest.mark.parametrize("rough", ["Quince", "Quince Reels", "Quince Reel (2)", "Quince Reel in C#", " "])
def test_a_rough_title_neither_removes_nor_replaces(song, tmp_path, rough):
    open_library().add(replace(song, title="Quince Reel in C"))
    with pytest.raises(BadInput, match="called exactly"):
        song_changes.remove(rough, False, None, sure=True)
    with pytest.raises(BadInput, match="called exactly"):
        song_changes.replace(rough, abc(tmp_path, music="G4|"), AS_IT_IS, None, sure=True)
    assert [open_library().find(title).piece for title in imported()] == [song.piece] * 2


def test_built_in_tunes_are_refused(tmp_path):
    for change in (
        lambda: song_changes.rename("Ode to Joy", "Mine", None),
        lambda: song_changes.remove("Ode to Joy", False, None, sure=True),
        lambda: song_changes.replace("Ode to Joy", abc(tmp_path), AS_IT_IS, None, sure=True),
    ):
        with pytest.raises(BadInput, match="built in"):
            change()


@pytest.mark.parametrize("title", ["", "\n", "x" * 121, "ode to joy", "Reel (bars 1-2)"])
def test_a_title_that_cannot_be_used_changes_nothing(song, title):
    with pytest.raises(BadInput, match="Give another"):
        song_changes.rename(song.title, title, None)
    assert imported() == [song.title]


def test_a_correction_keeps_the_history_and_another_piece_is_asked_about(song, tmp_path, monkeypatch):
    left_open = open_library()
    corrected = abc(tmp_path, "Other", MUSIC.replace("A", "B"))
    song_changes.replace(song.title, corrected, AS_IT_IS, None, sure=False)
    now = left_open.find(song.title)
    assert (now.piece, now.notes) == (song.piece, read_song(corrected).notes)
    assert open_library().add(read_song(corrected)).title == song.title

    other = abc(tmp_path, "Other", "G4|E4|")
    monkeypatch.setattr("fipple.terminal.ask", lambda _: "no")
    with pytest.raises(BadInput, match="Nothing was replaced"):
        song_changes.replace(song.title, other, AS_IT_IS, None, sure=False)
    song_changes.replace(song.title, other, AS_IT_IS, None, sure=True)
    assert left_open.entry_called(song.title).piece == read_song(other).piece


def test_a_backing_stays_while_another_song_has_its_notes(song):
    twin = open_library().add(replace(song, title="Twin", other_titles=()))
    write_whole(path := backing_path(open_library(), song), b"band")
    song_changes.remove(song.title, False, None, sure=True)
    assert path.exists()
    song_changes.remove(twin.title, True, None, sure=True)
    assert (imported(), path.exists()) == (["Twin"], False)


def test_a_backing_is_aligned_again_to_a_corrected_score(recordings, tmp_path):
    original = recordings / "piano-recordings" / "bach_fugue_bwv858.musicxml"
    song = open_library().add(read_song(original))
    song_changes.set_backing(song.title, original.with_suffix(".mp3"), None)
    corrected = tmp_path / "corrected.musicxml"
    corrected.write_bytes(original.read_bytes().replace(b"<step>F</step>", b"<step>G</step>", 1))
    song_changes.replace(song.title, corrected, AS_IT_IS, None, sure=False)
    kept = backing_path(open_library(), open_library().find(song.title))
    assert list(kept.parent.iterdir()) == [kept] != [backing_path(open_library(), song)]


def test_an_own_song_is_changed_only_in_its_learners_name(tmp_path):
    open_school().enrol("Ann")
    open_library(learner="Ann").add_own(read_song(abc(tmp_path)))
    with pytest.raises(BadInput, match="No song is called"):
        song_changes.rename("Quince Reel", "Medlar", None)
    song_changes.rename("Quince Reel", "Medlar", "ann")
    assert (open_library(learner="Ann").entry_called("Medlar").own, imported()) == (True, [])


def test_a_song_that_was_named_after_its_file_is_not_stored_twice(tmp_path):
    song = read_song(abc(tmp_path, "", name="quince_reel.abc"))
    open_library().add(replace(song, title="quince_reel", other_titles=()))
    assert (song.title, open_library().add(song).title) == ("Quince Reel", "quince_reel")


def test_an_import_wins_over_a_tune_that_was_built_in_later(song, tmp_path):
    stored.write_song(tmp_path / "a.json", replace(song, title="Ode to Joy"), 1)
    assert Library(tmp_path).find("ode to joy").piece == song.piece
