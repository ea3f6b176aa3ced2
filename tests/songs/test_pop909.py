import csv
import shutil
from itertools import pairwise

import openpyxl
import pytest

from songs import flute
from songs.arrange import arrange_for_flute
from songs.errors import BadInput
from songs.formats.midi_file import read_midi_file
from songs.importing import read_song, read_songs
from songs.notation.rhythm import symbols_of


def test_every_song_imports_with_its_title_and_fits_the_flute(pop909):
    with (pop909 / "index.csv").open(encoding="utf-8") as index:
        titles = [row["name"] for row in csv.DictReader(index)]
    songs = list(read_songs(pop909))
    assert [song.title for song in songs] == titles
    assert len(songs) == 120
    for song in songs:
        assert all(a.end_quarters <= b.start_quarters for a, b in pairwise(song.notes))
        assert sum(len(song.notes_in(section)) for section in song.sections) == len(song.notes)
        assert all(flute.playable(note.pitch) for note in arrange_for_flute(song).score.notes)
        for bar in song.bars:
            written = sum(s.value * (3 if s.triplet is None else 2) / 3 for s in symbols_of(song.notes, bar))
            assert written == bar.length_quarters


def test_the_melody_track_lies_in_the_bars_of_the_beat_file(pop909):
    midi = read_midi_file(pop909 / "005" / "005.mid")
    played = next(track.notes for track in midi.tracks if track.name == "MELODY")
    rows = [line.split() for line in (pop909 / "005" / "beat_midi.txt").read_text().splitlines()]
    downbeats_s = [float(row[0]) for row in rows if float(row[2])]
    expected = [
        sum(beat_s <= midi.seconds_at(n.start_quarters) + 0.05 for beat_s in downbeats_s) for n in played
    ]
    song = read_song(pop909 / "005")
    assert [note.pitch for note in song.notes] == [note.pitch for note in played]
    assert [song.bar_at(n.start_quarters).number for n in song.notes] == [
        bar - expected[0] + 1 for bar in expected
    ]
    assert {str(bar.meter) for bar in song.bars} == {"4/4", "2/4"}


@pytest.fixture
def folder(pop909, tmp_path):
    (tmp_path / "001").mkdir()
    for path in (pop909 / "001").iterdir():
        shutil.copyfile(path, tmp_path / "001" / path.name)
    return tmp_path / "001"


def test_an_index_saved_by_a_chinese_spreadsheet(folder):
    (folder.parent / "index.csv").write_bytes("song_id;name;artist\r\n1;春天的歌;某人\r\n".encode("gbk"))
    assert read_song(folder).title == "春天的歌"


def test_the_data_set_s_own_workbook(folder):
    book = openpyxl.Workbook()
    book.active.append(["song_id", "name", "artist"])
    book.active.append([1, "春天的歌", "某人"])
    book.save(folder.parent / "index.xlsx")
    assert (read_song(folder).title, read_song(folder).credit) == ("春天的歌", "某人")


def test_without_an_index_the_number_is_the_title(folder):
    assert read_song(folder).title == "POP909 001"


@pytest.mark.parametrize("beats", ["0 1 1\n0 0 0\n", "0 1 1\nsoon 0 0\n", "0 0 0\n1 0 0\n", None])
def test_a_bad_beat_file_is_named(folder, beats):
    (folder / "beat_midi.txt").unlink()
    if beats:
        (folder / "beat_midi.txt").write_text(beats)
    with pytest.raises(BadInput, match=r"beat_midi\.txt"):
        read_song(folder)
