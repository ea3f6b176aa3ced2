from dataclasses import replace
from fractions import Fraction

import pytest

from songs.arrange import arrange_for_flute
from songs.chord_names import read_chord_name, transposed
from songs.formats.abc import read_tune, split_book
from songs.importing import read_song
from songs.library import Library
from songs.notation.abc import as_abc
from songs.notation.musicxml import tune_as_musicxml
from songs.pitch import class_name
from songs.score import Segment
from tests.songs.test_musicxml import BACK, document, note
from tests.support.takes import tune


def named(score):
    return [(chord.start_quarters, chord.text) for chord in score.chords]


def abc(text):
    return read_tune(split_book(text)[0])


def xml(tmp_path, text):
    (tmp_path / "song.musicxml").write_text(text, encoding="utf-8")
    return read_song(tmp_path / "song.musicxml")


def harmony(root, kind, rest=""):
    return f"<harmony><root><root-step>{root}</root-step></root><kind>{kind}</kind>{rest}</harmony>"


@pytest.mark.parametrize(
    ("name", "notes"),
    [
        *{"C": "C E G", "Am7": "A C E G", "Bb": "Bb D F", "F♯m": "F# A C#", "Cmaj7": "C E G B"}.items(),
        *{"CM7": "C E G B", "CΔ7": "C E G B", "Cmaj": "C E G", "C-7": "C Eb G Bb", "C5": "C G"}.items(),
        *{"Cdim7": "C Eb F# A", "Bm7b5": "B D F A", "Bø": "B D F A", "C+": "C E G#", "Cd": "C Eb F#"}.items(),
        *{
            "G7sus4": "G C D F",
            "Dsus2": "D E A",
            "Dsus": "D G A",
            "Cadd9": "C E G D",
            "(D7)": "D F# A C",
        }.items(),
        *{"C6/9": "C E G A D", "C7(b9)": "C E G Bb C#", "Cm(maj7)": "C Eb G B", "G(Em)": "G B D"}.items(),
        *{"C7#5": "C E G# Bb", "Cmadd9": "C Eb G D", "D7/b9": "D F# A C Eb", "N.C.": ""}.items(),
    ],
)
def test_a_name_gives_its_notes_from_the_root_up(name, notes):
    assert " ".join(map(class_name, read_chord_name(name).pitch_classes)) == notes


@pytest.mark.parametrize("words", ["Fine", "D.C.", "Coda", "Allegro", "^A", "Bass", "Dolce", "End", "", "a"])
def test_other_words_are_no_chord(words):
    assert read_chord_name(words) is None


@pytest.mark.parametrize("name", ["D/F#", "D/f+"])
def test_a_slash_gives_the_bass(name):
    chord = read_chord_name(name)
    assert (chord.text, chord.bass) == ("D/F#", 6)


@pytest.mark.parametrize(
    ("name", "semitones", "fifths", "expected"),
    [
        ("D/F#", -2, 1, "C/E"),
        ("Bb7", 2, -1, "C7"),
        ("F", 5, 0, "Bb"),
        ("Em", 2, 0, "F#m"),
        ("C#b9", -2, 0, "B(b9)"),
        ("N.C.", 3, 0, "N.C."),
    ],
)
def test_transposing(name, semitones, fifths, expected):
    assert transposed(read_chord_name(name), semitones, fifths) == read_chord_name(expected)


def test_abc_chords_follow_the_repeats_and_annotations_are_not_chords():
    song = tune('|:"C"C2 "^A"E2|1"G7"D4:|2"Am"z2 ["F"CF]2|]')
    assert named(song) == [(0, "C"), (4, "G7"), (8, "C"), (12, "Am"), (14, "F")]


def test_an_excerpt_begins_with_the_chord_that_holds():
    assert named(tune('"C"C4|E2"G"D2|"F"F4|').excerpt(Segment(2, 2), "Bit")) == [(0, "C"), (2, "G")]


def test_the_chords_move_with_the_flutes_arrangement():
    song = tune('[K:E]"E"E F G A|"B7/D#"B c d e|')
    assert named(arrange_for_flute(song).score) == [(0, "C"), (4, "G7/B")]


def test_musicxml_chords_have_offsets_degrees_and_repeats(tmp_path):
    flat_nine = "<degree><degree-value>9</degree-value><degree-alter>-1</degree-alter></degree>"
    bass = "<bass><bass-step>F</bass-step><bass-alter>1</bass-alter></bass>"
    first = harmony("D", "major", bass) + harmony("A", "dominant", f"{flat_nine}<offset>2</offset>")
    song = xml(tmp_path, document(first + note("D") + BACK, harmony("C", "none") + note("D")))
    assert named(song) == [(0, "D/F#"), (2, "A7b9"), (4, "D/F#"), (6, "A7b9"), (8, "N.C.")]


def test_the_chords_of_a_transposing_part_are_as_they_sound(tmp_path):
    clarinet = "<transpose><chromatic>-2</chromatic></transpose>"
    assert named(xml(tmp_path, document(harmony("C", "minor") + note("C"), attributes=clarinet))) == [
        (0, "Bbm")
    ]


def test_chords_are_written_and_read_back_even_in_the_middle_of_a_note(tmp_path):
    song = tune('"Am7"A2-"D/F#"A2|"N.C."z2 "G7sus4"G2|')
    assert song.chords[1].start_quarters == Fraction(2)
    for again in (abc(as_abc(song, song.whole)), xml(tmp_path, tune_as_musicxml(song).decode())):
        assert (again.chords, again.piece) == (song.chords, song.piece)


@pytest.mark.parametrize("layout", ["%%score {(1 2) | 3}", "%%staves {1 2 3}"])
def test_a_piano_piece_in_abc(layout):
    song = abc(
        f'X:1\nL:1/4\n{layout}\nK:C\nV:1\n!p!!<(!(!1!c !2!d)!<)! .e "^rit."f|\nV:2\nG4|\n'
        "V:3 clef=bass\n!ped![!5!C,E,!1!G,]2 !ped-up!z2|"
    )
    assert [part.staves for part in song.parts] == [2]
    assert [(n.pitch, n.staff, n.finger, n.marks) for n in song.notes] == [
        (67, 0, None, ()),
        (72, 0, 1, ("legato",)),
        *[(48, 1, 5, ()), (52, 1, None, ()), (55, 1, 1, ())],
        *[(74, 0, 2, ()), (76, 0, None, ("staccato",)), (77, 0, None, ())],
    ]
    kinds = ["dynamic", "crescendo", "pedal", "steady", "pedal_up", "ritardando"]
    assert [each.kind for each in song.directions] == kinds
    assert [n.finger for n in abc(as_abc(song, song.whole)).notes] == [n.finger for n in song.notes]


@pytest.mark.parametrize(
    ("reach", "expected"), [("not", [66, 65, 77]), ("octave", [66, 66, 77]), ("pitch", [66, 66, 78])]
)
@pytest.mark.parametrize(
    "layout", ["%%propagate-accidentals {}\n\nX:1\nK:C\n", "X:1\nK:C\n[I:propagate-accidentals {}]"]
)
def test_an_accidental_reaches_as_far_as_the_tune_says(layout, reach, expected):
    assert [note.pitch for note in abc(layout.format(reach) + "^F F f|").notes] == expected


def test_importing_again_brings_what_the_stored_song_lacks_and_keeps_its_history(tmp_path):
    full = tune('"C"!1!C .D E2|"G"G4|')
    stored = Library(tmp_path).add(replace(tune("C D E2|G4|"), identity="0123456789abcdef"))
    Library(tmp_path).add(full)
    Library(tmp_path).add(tune("C D E2|G4|"))
    library = Library(tmp_path)
    assert [entry.title for entry in library.entries if not entry.built_in] == ["Test"]
    song = library.find("Test")
    assert (song.chords, song.notes[0].finger, song.piece) == (full.chords, 1, stored.piece)
