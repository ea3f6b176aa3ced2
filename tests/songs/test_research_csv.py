from fractions import Fraction as F

import pytest

from songs.errors import BadInput
from songs.importing import read_song, read_songs

SONG = """//,A made-up waltz,,,,,,
prelude,0,// a comment,,,,,
default_transpose,12,,,,,,
measure_time,1.5,,,,,,
metronome_per_measure,3,,,,,,
class,pitch,velocity,on,off,"beams, or a slash",dotted,hollow
note,-1,0,0,0.4,0,,
note,60,60,0.5,0.65,1,,
note,62,60,0.75,0.9,-1,,
note,64,60,1,1.4,0,,
,,,,,,,
note,67,60,1.5,2.9,0,t,t
"""
NOTES = [(72, 1, F(1, 2)), (74, F(3, 2), F(1, 2)), (76, 2, 1), (79, 3, 3)]


@pytest.mark.parametrize(
    "saved",
    [
        SONG.encode(),
        SONG.replace("\n", "\r\n").encode("utf-8-sig"),
        SONG.replace(",", ";").replace(".", ",").encode(),
        SONG.replace(",", "\t").encode("utf-16"),
    ],
    ids=["plain", "windows", "european", "unicode text"],
)
def test_notes_have_their_written_lengths(tmp_path, saved):
    (tmp_path / "waltz.csv").write_bytes(saved)
    score = read_song(tmp_path / "waltz.csv")
    assert [(n.pitch, n.start_quarters, n.length_quarters) for n in score.notes] == NOTES
    assert (str(score.bars[0].meter), len(score.bars), score.tempo_at(0)) == ("3/4", 2, 120)


def test_a_folder_takes_titles_from_its_index_and_gets_past_a_bad_file(tmp_path):
    (tmp_path / "index.csv").write_text("filename,title\n/b.csv,圆舞曲\n", encoding="utf-8")
    (tmp_path / "a.csv").write_text("name,age\n")
    (tmp_path / "b.csv").write_text(SONG)
    problem, song = read_songs(tmp_path)
    assert "a.csv: line 1" in str(problem)
    assert song.title == "圆舞曲"


@pytest.mark.parametrize(
    ("before", "after", "complaint"),
    [
        ("measure_time,1.5", "measure_time,0", "bar length"),
        ("note,60,60,0.5", "note,60,60,nan", "line 8"),
        ("note,60,60,0.5", "note,600,60,0.5", "0-127"),
        ("1.5,2.9", "1.5,99999999", "limit"),
    ],
)
def test_refusals(tmp_path, before, after, complaint):
    (tmp_path / "waltz.csv").write_text(SONG.replace(before, after))
    with pytest.raises(BadInput, match=complaint):
        read_song(tmp_path / "waltz.csv")
