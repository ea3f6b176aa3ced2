from dataclasses import replace

import pytest

from songs import stored
from songs.entry import entry_of
from songs.errors import BadInput
from songs.finding import OCCASIONS, Wanted, matching, to_offer, wanted_in
from songs.library import Library
from songs.song_folder import entry_in
from tests.support.takes import tune


def titles(entries):
    return [entry.title for entry in entries]


@pytest.mark.parametrize(
    ("text", "wanted", "others"),
    [
        ("a Christmas song", Wanted(occasion="christmas"), []),
        ("an easy piano piece", Wanted((1, 2), "piano"), []),
        ("Grade three carols for recorder", Wanted((3,), "recorder", "christmas"), []),
        ("something by Bach for two hands", Wanted(instrument="piano"), ["bach"]),
        ("New Year's Eve", Wanted(occasion="new-year"), []),
        ("hardly eastern", Wanted(), ["hardly", "eastern"]),
    ],
)
def test_words_say_what_is_wanted(text, wanted, others):
    assert wanted_in(text) == (wanted, others)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("grade 1 christmas piano", ["Jingle Bells (piano)"]),
        (
            "burgmuller",
            ["Arabesque, Op. 100 No. 2", "La Candeur, Op. 100 No. 1", "La Pastorale, Op. 100 No. 3"],
        ),
        ("brahms for flute", ["Brahms' Lullaby"]),
        ("茉莉花", ["Jasmine Flower"]),
        ("???", []),
    ],
)
def test_a_search_takes_descriptions_and_composers(library, query, expected):
    assert titles(matching(library, query)) == expected


def test_titles_come_before_the_songs_that_are_only_described(library):
    found = titles(matching(library, "christmas"))
    assert {*found[:2]} == {"O Christmas Tree", "We Wish You a Merry Christmas"} and "Silent Night" in found


def test_the_books_and_the_filters_know_the_same_occasions(library):
    assert {occasion for entry in library.entries for occasion in entry.occasions} == {*OCCASIONS}


def test_only_a_pianist_is_offered_piano_pieces(library):
    library.add(replace(tune("V:R\nc4|\nV:L\nC,4|"), title="Two hands"))
    library.add(replace(tune("c4|"), title="One line"))
    entries = Library(library.folder).entries
    for_flute, for_piano = (titles(to_offer(entries, instrument)) for instrument in ("flute", "piano"))
    assert "One line" in for_flute and {"Two hands", "Ode to Joy (piano)"}.isdisjoint(for_flute)
    assert for_piano[0] == "Mary Had a Little Lamb (piano)" and len(for_piano) == len(entries)
    assert for_piano.index("Two hands") < for_piano.index("Hot Cross Buns")


@pytest.mark.parametrize("fields", [{"grades": (6,)}, {"instrument": "tuba"}, {"occasion": "tuesday"}])
def test_an_unknown_filter_is_refused_with_the_choices(fields):
    with pytest.raises(BadInput, match="Choose from"):
        Wanted(**fields)


@pytest.mark.parametrize(
    ("title", "occasions"),
    [
        ("The Sussex Carol", ("christmas",)),
        ("An Easter Carol", ("easter",)),
        ("A Christmas Lullaby", ("bedtime", "christmas")),
        ("Carolan's Welcome", ()),
    ],
)
def test_an_import_has_the_occasions_that_its_title_names(tmp_path, title, occasions):
    score = replace(tune("CDEF|"), title=title)
    stored.write_song(path := tmp_path / "song.json", score, 1)
    assert entry_of(score, built_in=False).occasions == entry_in(path, own=False).occasions == occasions


def test_an_imported_piano_piece_is_graded_as_the_built_in_ones_are():
    pieces = [entry for entry in Library(None).entries if entry.is_for_piano]
    grades = {entry.title: entry_of(entry.load(), built_in=False).grade for entry in pieces}
    assert grades == {entry.title: entry.grade for entry in pieces}
