from dataclasses import replace

import pytest

from songs import song_index, stored
from songs.library import Library
from tests.support.takes import tune

TITLES = ["Christmas air", "同名", "Third"]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(song_index, "_FEWEST_SONGS", 2)
    for title, music in zip(TITLES, "CDE", strict=True):
        Library(tmp_path).add(replace(tune(music), title=title, other_titles=("Air",)), added_by="ann")
    return tmp_path


def imported(folder):
    return [replace(entry, load=None) for entry in Library(folder).entries if not entry.built_in]


def test_a_library_opens_by_reading_only_the_song_that_is_wanted(folder, monkeypatch):
    (folder / song_index.NAME).unlink()
    from_the_files, read, read_document = imported(folder), [], stored.read_document
    monkeypatch.setattr(stored, "read_document", lambda path: read.append(path) or read_document(path))
    assert imported(folder) == from_the_files and not read
    assert Library(folder).find("third").title == "Third" and len(read) == 1


def test_files_that_were_changed_behind_its_back_count_as_they_are(folder):
    library = Library(folder)
    assert not library.problems
    library.path_of("Third").unlink()
    stored.write_song(library.path_of("同名"), replace(tune("C|D|"), title="同名"), 4)
    library.path_of("Christmas air").write_text("{")
    for _ in range(2):
        assert [(entry.title, entry.grade) for entry in imported(folder)] == [("同名", 4)]
        assert len(Library(folder).problems) == 1


@pytest.mark.parametrize("text", ["", "[]", '{"version": 2}', '{"version": 1, "fields": []}', "[" * 9999])
def test_an_index_that_cannot_be_used_is_made_again(folder, text):
    before = imported(folder)
    (folder / song_index.NAME).write_text(text)
    assert imported(folder) == before and len(song_index.read_index(folder)) == 3


def test_a_removed_song_leaves_nothing_in_it(folder):
    library = Library(folder)
    library.remove(library.entry_called("Third"))
    assert not any(b"Third" in path.read_bytes() for path in folder.iterdir())
