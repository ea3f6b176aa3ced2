import io

import mido
import pytest

from songs.files import open_text
from songs.importing import read_song

WESTERN = [
    *("Für Elise", "Café", "La niña", "Più mosso", "Rêverie", "Grüß Gott", "Coração", "O’Carolan’s", "Flûte"),
    *("Sérénade", "Sí Beag Sí Mór", "Éire", "Cœur – 2", "Hääpolkka", "«Été»", "Vårvindar friska"),
]
TITLES = [
    *((title, encoding) for title in WESTERN for encoding in ("cp1252", "utf-8")),
    ("两只老虎", "gbk"),
    ("小星星", "gbk"),
    ("望春風", "big5"),
    ("荒城の月", "shift_jis"),
    ("メヌエット", "shift_jis"),
    ("아리랑", "euc_kr"),
    ("Катюша", "cp1251"),
    ("Во поле берёза стояла", "cp1251"),
    ("Συννεφιασμένη Κυριακή", "cp1253"),
    ("小星星", "utf-8"),
]


def abc(title, header=""):
    return f"{header}X:1\nT:{title}\nM:4/4\nL:1/4\nK:C\ncdef|gabc|\n"


def musicxml(title, header=""):
    return (
        f"{header}<score-partwise><work><work-title>{title}</work-title></work><part id='P1'><measure>"
        "<attributes><divisions>1</divisions></attributes><note><pitch><step>C</step><octave>4</octave>"
        "</pitch><duration>4</duration></note></measure></part></score-partwise>"
    )


def midi(title, encoding):
    notes = [mido.Message("note_on", note=72), mido.Message("note_off", note=72, time=480)]
    tracks = [mido.MidiTrack([mido.MetaMessage("track_name", name=title)]), mido.MidiTrack(notes)]
    mido.MidiFile(tracks=tracks, charset=encoding).save(file=(file := io.BytesIO()))
    return file.getvalue()


def title_in(path, data):
    path.write_bytes(data)
    return read_song(path).title


@pytest.mark.parametrize(("title", "encoding"), TITLES)
def test_a_title_in_an_undeclared_encoding(tmp_path, title, encoding):
    assert title_in(tmp_path / "a.mid", midi(title, encoding)) == title
    assert title_in(tmp_path / "a.abc", abc(title).encode(encoding)) == title
    assert title_in(tmp_path / "a.xml", musicxml(title).encode(encoding)) == title


@pytest.mark.parametrize(
    ("title", "declared", "saved_as"),
    [
        ("Wlazł kotek", "iso-8859-2", "iso-8859-2"),
        ("Skákal pes přes oves", "windows-1250", "cp1250"),
        ("Я", "koi8-r", "koi8-r"),
        ("O’Neill’s März", "iso-8859-1", "cp1252"),
        ("Wlazł kotek", "iso-8859-2", "utf-8"),
        ("Wlazł kotek", "iso-8859-2", "utf-16"),
        *(("Bourrée", untrue, "cp1252") for untrue in ("utf-8", "utf-16", "us-ascii", "hex", "no-such")),
    ],
)
def test_a_declared_encoding_wins_unless_it_is_plainly_untrue(tmp_path, title, declared, saved_as):
    for field in ("%%abc-charset", "I:abc-charset"):
        assert title_in(tmp_path / "a.abc", abc(title, f"{field} {declared}\n").encode(saved_as)) == title
    header = f'<?xml version="1.0" encoding="{declared}"?>'
    assert title_in(tmp_path / "a.xml", musicxml(title, header).encode(saved_as)) == title


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_a_long_file_whose_first_accent_comes_late(tmp_path, encoding):
    text = "a" * (2**21 - 1) + "é ü"
    (file := tmp_path / "long.txt").write_bytes(text.encode(encoding))
    with open_text(file) as opened:
        assert opened.read()[-4:] == "aé ü"
