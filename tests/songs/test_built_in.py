from collections import Counter
from dataclasses import replace
from fractions import Fraction
from itertools import groupby, pairwise

import pytest

from songs import built_in
from songs.arrange import arrange_for_flute
from songs.formats.abc import read_tune, split_book, written_bars
from songs.library import Library
from tests.conftest import SHARED_DATA
from tests.support.lilypond import staves_in
from tests.support.takes import tune

TUNES = [entry for entry in Library(None).entries if not entry.is_for_piano]
PIANO_PIECES = [entry for entry in Library(None).entries if entry.is_for_piano]
TEXTS = [
    text for book in sorted(built_in.FOLDER.glob("*.abc")) for text in split_book(book.read_text("utf-8"))
]
IN_MUTOPIA = {
    "Minuet in G, BWV Anh. 114": "BachJS/anna-magdalena-04.ly",
    "Minuet in G minor, BWV Anh. 115": "BachJS/anna-magdalena-05.ly",
    "Minuet in G, BWV Anh. 116": "BachJS/anna-magdalena-07.ly",
    "Musette in D, BWV Anh. 126": "BachJS/anna-magdalena-22.ly",
    "La Candeur, Op. 100 No. 1": "BurgmullerJFF/25EF-01.ly",
    "Arabesque, Op. 100 No. 2": "BurgmullerJFF/25EF-02.ly",
    "La Pastorale, Op. 100 No. 3": "BurgmullerJFF/25EF-03.ly",
    "Sonatina in C, Op. 36 No. 1 (first movement)": "ClementiM/sonatina-1.ly",
}
RELEASED = {
    "Hot Cross Buns": "3123235af4784d29",
    "Merrily We Roll Along": "fe2ff6c9836cd002",
    "Au Clair de la Lune": "c3f94244a4fb2faf",
    "Mary Had a Little Lamb": "c0d14679568c1815",
    "Twinkle Twinkle Little Star": "503b46af90afa71e",
    "Lightly Row": "1fdae36740568533",
    "Go Tell Aunt Rhody": "8e709d7c98bd8076",
    "Rain, Rain, Go Away": "e8f697ed4f3ec377",
    "London Bridge": "4225e9acbf0a4abb",
    "Jingle Bells": "a7e7e48fd687bdaf",
    "Old MacDonald": "9e66024bb1ded4c1",
    "When the Saints Go Marching In": "008cad68f29bebe1",
    "Ode to Joy": "769359247f60d598",
    "Oh! Susanna": "6d7242f5873c02bc",
    "Frère Jacques": "ec584f596783cfa4",
    "Row, Row, Row Your Boat": "5ac5813dd532775b",
    "Largo from the New World": "7fe5bbb50081d474",
    "Amazing Grace": "78fceab8c6371d4e",
    "Auld Lang Syne": "f5ee3d703dcebd40",
    "Brahms' Lullaby": "84fddbd6fb432a9c",
    "Salley Gardens": "107e07ebd185998f",
    "Scarborough Fair": "9ccde380e8c65a88",
    "Silent Night": "4e6be68d2a33a94c",
    "Jasmine Flower": "92b4706bbe9e78be",
    "Drunken Sailor": "9cf2d45e4ad48b46",
    "Minuet in G": "84d004a68f97dd4a",
    "Londonderry Air": "bdde624c9b755649",
}
each_tune = pytest.mark.parametrize("entry", TUNES, ids=lambda entry: entry.title)
each_piano_piece = pytest.mark.parametrize("entry", PIANO_PIECES, ids=lambda entry: entry.title)


def test_the_index_is_up_to_date():
    assert built_in.INDEX.read_text("utf-8") == built_in.index_text(), "Run python -m songs.built_in"


def test_listing_and_searching_read_no_notes(monkeypatch):
    monkeypatch.setattr(built_in, "_song", lambda *_: pytest.fail("a song was read"))
    assert all(entry.piece and entry.bars for entry in built_in.in_book_order.__wrapped__())


def test_there_are_songs_of_every_grade_and_each_has_its_own_title_and_origin():
    assert len(TUNES) >= 60 and len(PIANO_PIECES) >= 20
    assert {entry.grade for entry in TUNES} == {entry.grade for entry in PIANO_PIECES} == {1, 2, 3, 4, 5}
    assert len({note.pitch for note in TUNES[0].load().notes}) == 3
    for entry in (*TUNES, *PIANO_PIECES):
        assert entry.credit and Library(None).find(entry.title) is entry.load()


def test_the_tunes_of_the_first_release_are_the_same_pieces():
    assert {entry.title: entry.piece for entry in TUNES}.items() >= RELEASED.items()


@pytest.mark.parametrize(
    ("query", "title"),
    [
        ("minuet", "Minuet in G"),
        ("minuet in g minor", "Minuet in G minor, BWV Anh. 115"),
        ("jingle", "Jingle Bells"),
        ("jingle bells piano", "Jingle Bells (piano)"),
        ("the saints", "When the Saints Go Marching In"),
        ("happy birthday", "Happy Birthday"),
        ("fur elise", "Für Elise (first section)"),
    ],
)
def test_a_tune_comes_before_its_piano_setting(query, title):
    assert Library(None).find(query).title == title


def test_a_song_stored_under_a_title_that_is_now_built_in_keeps_it(library):
    mine = replace(tune("C D E F"), title="Happy Birthday")
    library._store(mine, library.folder)
    assert library.find("happy birthday").notes == mine.notes


@pytest.mark.parametrize("text", TEXTS, ids=lambda text: text.lines[0][1])
def test_every_bar_is_full_in_every_voice_and_has_one_reading(text):
    song = read_tune(text)
    lengths = {tuple(bar.length_quarters for bar in bars) for bars in written_bars(text).values()}
    assert len(lengths) == 1 and not song.warnings
    assert song.bars[-1].end_quarters % song.bars[-1].meter.bar_quarters == 0
    assert all(bar.length_quarters == bar.meter.bar_quarters for bar in song.bars[1:-1])
    as_printed = replace(text, lines=[(0, "I:propagate-accidentals octave"), *text.lines])
    assert read_tune(as_printed).notes == song.notes


@each_tune
def test_a_tune_is_playable_as_written_and_its_chords_fit(entry):
    song = entry.load()
    assert arrange_for_flute(song).score.notes == song.notes
    assert song.chords[0].start_quarters == song.bar(1).start_quarters
    ends = [*(chord.start_quarters for chord in song.chords[1:]), song.bars[-1].end_quarters]
    sounding = Counter()
    for chord, end in zip(song.chords, ends, strict=True):
        under = Counter()
        for note in song.notes:
            shared = min(end, note.end_quarters) - max(chord.start_quarters, note.start_quarters)
            under[note.pitch % 12 in chord.pitch_classes] += max(0, shared)
        assert under[True] >= under.total() / 3, (chord.text, song.bar_at(chord.start_quarters).number)
        sounding += under
    assert sounding[True] >= 0.65 * sounding.total()
    assert song.notes[-1].pitch % 12 in song.chords[-1].pitch_classes


@each_piano_piece
def test_a_piano_piece_has_two_fingered_hands_with_dynamics_and_slurs(entry):
    song = entry.load()
    assert any(direction.kind == "dynamic" for direction in song.directions)
    assert any("legato" in note.marks for note in song.notes)
    for staff in (0, 1):
        notes = [note for note in song.notes if note.staff == staff and note.length_quarters]
        assert notes[0].finger and sum(bool(note.finger) for note in notes) >= 4
        pitches = [note.pitch for note in notes]
        # A keyboard of 61 keys has them all.
        assert min(pitches) >= 36 and max(pitches) <= 96
        assert entry.grade > 1 or max(pitches) - min(pitches) <= 7
        for _, chord in groupby(notes, lambda note: note.start_quarters):
            from_the_thumb = sorted(chord, key=lambda note: note.pitch, reverse=bool(staff))
            assert abs(from_the_thumb[0].pitch - from_the_thumb[-1].pitch) <= 12
            assert all(a < b for a, b in pairwise(note.finger for note in from_the_thumb if note.finger))


def test_the_piano_pieces_in_mutopia_have_its_notes(need, tmp_path):
    need("lilypond")
    if not (SHARED_DATA / "mutopia").is_dir():
        pytest.skip("../shared/data/mutopia is absent")
    editions = staves_in([SHARED_DATA / "mutopia" / name for name in IN_MUTOPIA.values()], tmp_path)
    for title, staves in zip(IN_MUTOPIA, editions, strict=True):
        assert _staves_without_repeats(Library(None).find(title)) == staves, title


def _staves_without_repeats(song):
    staves, place, seen = [set(), set()], Fraction(0), set()
    for bar in song.bars:
        if bar.printed in seen:
            continue
        seen.add(bar.printed)
        for note in song.notes:
            if note.length_quarters and bar.start_quarters <= note.start_quarters < bar.end_quarters:
                start = place + note.start_quarters - bar.start_quarters
                staves[note.staff].add((start, note.length_quarters, note.pitch))
        place += bar.length_quarters
    return staves
