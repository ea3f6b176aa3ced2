import zipfile

import pytest

from songs.file_titles import title_from
from songs.importing import read_song, read_songs
from songs.score import Score
from tests.songs.test_musicxml import document, note

WORK = "<work><work-title>Für</work-title></work>"


def credit(text, size=12, kind="", more=""):
    named = f"<credit-type>{kind}</credit-type>" if kind else ""
    return f'<credit page="1">{named}<credit-words font-size="{size}" {more}>{text}</credit-words></credit>'


def work(title, movement=""):
    return f"<work><work-title>{title}</work-title></work><movement-title>{movement}</movement-title>"


def with_heading(tmp_path, heading, first_bar=""):
    path = tmp_path / "evening_song.musicxml"
    path.write_text(document(first_bar + note("C")).replace(WORK, heading), encoding="utf-8")
    return read_song(path)


@pytest.mark.parametrize(
    ("heading", "title"),
    [
        (work("Album for the Young", "The Wild Rider"), "The Wild Rider"),
        (work("Sonatina in F", "II. Andante"), "Sonatina in F, II. Andante"),
        (work("Reverie", "Op. 12"), "Reverie, Op. 12"),
        (work("Reverie", "reverie.mxl"), "Reverie"),
        (work("Untitled score") + credit("Copyright 2020", 30) + credit("Brook", 22), "Brook"),
        (credit("A. Writer", more='justify="right"') + credit("Brook", 20) + credit("Gently", 14), "Brook"),
        (credit("Gently", 30) + credit("Brook", 20, "title"), "Brook"),
        (work("Twelve Easy Pieces") + credit("Twelve Easy Pieces", 24) + credit("3. Brook", 14), "Brook"),
        (credit("Three Songs", 24) + credit("for low voice", 14), "Three Songs"),
        (credit("Sonata", 24) + credit("2nd movement", 14), "Sonata, 2nd movement"),
        (work("xml_score") + credit("Title", 24), "Evening Song"),
    ],
)
def test_the_title_is_the_pieces_own_wherever_it_is(tmp_path, heading, title):
    assert with_heading(tmp_path, heading).title == title


def test_a_heading_may_hang_on_the_first_bar(tmp_path):
    words = "".join(
        f'<direction><direction-type><words font-size="{size}">{text}</words></direction-type></direction>'
        for text, size in (("Allegro", 18), ("Brook", 16), ("dolce", 10))
    )
    assert with_heading(tmp_path, "", words).title == "Brook"


def test_the_collection_and_the_composer_are_kept(tmp_path):
    song = with_heading(
        tmp_path, work("Album", "Brook") + credit("A. Writer\n(1800)", more='justify="right"')
    )
    assert (song.other_titles, song.credit) == (("Album", "evening_song"), "A. Writer")


@pytest.mark.parametrize(
    ("path", "title"),
    [
        ("the_foggy_dew (1).mid", "The Foggy Dew"),
        ("07-DrunkenSailor.mid", "Drunken Sailor"),
        ("3 Blind Mice.mid", "3 Blind Mice"),
        ("bound-for-the-sea.mscz.xml", "Bound for the Sea"),
        ("Air%20in%20B-flat.xml", "Air in B-flat"),
        ("Haydn/Sonatas/7-1/xml_score.musicxml", "Sonatas 7-1"),
        ("Downloads/score.xml", "Untitled"),
    ],
)
def test_a_files_name_is_tidied(tmp_path, path, title):
    assert title_from(tmp_path / path) == title


def test_an_archive_with_a_malformed_container_still_has_its_score(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "a.mxl", "w") as archive:
        archive.writestr("META-INF/container.xml", "<container><rootfile full-path='It's.xml'/></container>")
        archive.writestr("It's.xml", document(note("C")))
    assert read_song(path).title == "Für"


def test_every_real_export_loads_under_a_title_of_its_own(exports):
    songs = list(read_songs(exports))
    assert [song for song in songs if not isinstance(song, Score) or "_" in song.title] == []
    assert "Wiegenlied" in [song.title for song in songs]
