import shutil
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

from songs import files
from songs.errors import BadInput
from songs.library import Library
from songs.score import Segment
from tests.support.takes import tune


@pytest.mark.parametrize(
    ("query", "title"),
    [
        ("twinkle", "Twinkle Twinkle Little Star"),
        ("Twinkle, twinkle little star!", "Twinkle Twinkle Little Star"),
        ("twinkel twinkel", "Twinkle Twinkle Little Star"),
        ("小星星", "Twinkle Twinkle Little Star"),
        ("sally garden", "Salley Gardens"),
        ("down by the sally gardens", "Salley Gardens"),
        ("frere jaques", "Frère Jacques"),
        ("the lullaby", "Brahms' Lullaby"),
    ],
)
def test_titles_are_found_loosely(library, query, title):
    assert library.find(query).title == title


@pytest.mark.parametrize(
    "query", ["Bohemian Rhapsody", "no such song", "", "../../etc/passwd", "Little Brown Jug"]
)
def test_other_titles_are_not_guessed(library, query):
    with pytest.raises(BadInput, match="No song is called"):
        library.find(query)


def test_an_import_lasts_and_never_replaces_another(library, tmp_path):
    first, second = (replace(tune(music), title="../同名") for music in ("C D E/F/ (3G/A/B/", "G4"))
    assert [library.add(song).title for song in (first, second, first, second)] == [
        "../同名",
        "../同名 (2)",
    ] * 2
    reopened = Library(tmp_path / "home" / "songs")
    assert reopened.find("../同名") == first
    assert reopened.find("../同名 (2)").notes == second.notes


def test_an_import_by_another_program_is_found_at_once(library, tmp_path):
    assert not library.search("test")
    Library(tmp_path / "home" / "songs").add(tune("C"))
    assert library.find("test").title == "Test"


def test_a_title_that_fits_several_songs_is_not_guessed(library):
    for title in ("123春天", "123秋天"):
        library.add(replace(tune("C"), title=title))
    assert library.find("秋天").title == "123秋天"
    with pytest.raises(BadInput, match="'123春天' or '123秋天'"):
        library.find("123")


def test_a_section_is_a_song_of_its_own(library):
    library.add(replace(tune("C4|z4|D4|E4|"), title="Long", sections=(Segment(1, 1), Segment(3, 4))))
    part = library.find("long part 2")
    assert (part.title, part.whole, [n.pitch for n in part.notes]) == (
        "Long (part 2)",
        Segment(1, 2),
        [62, 64],
    )
    assert library.find(part.title) == part
    with pytest.raises(BadInput, match="no part 3"):
        library.find("long part 3")


def test_a_version_1_file_opens_beside_damaged_and_newer_ones(tmp_path):
    shutil.copy(Path(__file__).with_name("song_version_1.json"), tmp_path)
    (tmp_path / "damaged.json").write_text('{"version": 1, "sco')
    (tmp_path / "newer.json").write_text('{"version": 99}')
    library = Library(tmp_path)
    stored, fresh = library.find("Test"), tune("G|[CE]2 (3DEF|[M:3/4][Q:1/4=60]c3|")
    assert stored == replace(fresh, keys=(), bars=tuple(replace(bar, printed="") for bar in fresh.bars))
    assert len(library.problems) == 2


def test_on_windows_saving_waits_for_a_reader_and_avoids_the_names_of_devices(tmp_path, monkeypatch):
    refusals, move = [PermissionError] * 2, Path.replace

    def move_when_free(source, target):
        if refusals:
            raise refusals.pop()
        move(source, target)

    monkeypatch.setattr(files, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(Path, "replace", move_when_free)
    files.write_whole(tmp_path / "song", b"whole")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"whole"]
    assert [*map(files.unreserved, ("Con", "com1", "Connie"))] == ["Con_", "com1_", "Connie"]


def test_songs_that_are_added_together_end_as_if_added_one_by_one(tmp_path):
    tunes = [
        ("Reel", "CDEF|"),
        ("reel", "GABc|"),
        ("Reel (2)", "EEEE|"),
        ("Reel", "GABc|"),
        ("Ode to Joy", "CCCC|"),
        ("Jig", "DDDD|"),
        ("Old name", "FFFF|"),
    ]
    songs = [replace(tune(abc), title=title) for title, abc in tunes]
    together, singly = libraries = Library(tmp_path / "together"), Library(tmp_path / "singly")
    for each in libraries:
        each.add(songs[-1])
        each.rename(each.entry_called("Old name"), "New name")
    titles = [song.title for song in together.add_all(songs)]
    assert titles == [singly.add(song, with_its_tempo=True).title for song in songs]
    assert titles == ["Reel", "reel (2)", "Reel (2) (2)", "reel (2)", "Ode to Joy (2)", "Jig", "New name"]
    assert together.titles == singly.titles
