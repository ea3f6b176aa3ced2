import subprocess
from fractions import Fraction as F
from importlib.resources import files

import pytest
from hypothesis import given
from hypothesis import strategies as st

from songs.as_written.tying import tree_of
from songs.errors import BadInput
from songs.formats.abc import read_tune, split_book
from songs.formats.midi_file import read_midi_file
from songs.importing import read_song
from songs.score import Segment
from tests.support.takes import tune

BOOK = files("songs").joinpath("tunes/melodies.abc").read_text(encoding="utf-8")


def pitches(music):
    return [note.pitch for note in tune(music).notes]


@pytest.mark.parametrize(
    ("music", "expected"),
    [
        ("C, C c c'", [48, 60, 72, 84]),
        ("^F F =F F|F", [66, 66, 65, 65, 65]),
        ("[K:D] F C [K:Gm] B E", [66, 61, 70, 63]),
        ("[K:Edor] F C G", [66, 61, 67]),
        ("C4|:D4|1 E4:|2 F4|]", [60, 62, 64, 62, 65]),
        ("|:C4|1,3 D4:|2 E4:|4 F4|] G4|", [60, 62, 60, 64, 60, 62, 60, 65, 67]),
        ("|:C4|1,3 D4:|2,4 E4:| G4|", [60, 62, 60, 64, 60, 62, 60, 64, 67]),
        ("C4:|D4:|", [60, 60, 62, 62]),
        ("|:C4::D4:|", [60, 60, 62, 62]),
        ("|:C4|[1,2 D4:|[3 E4|]", [60, 62, 60, 62, 60, 64]),
        ('"Am"!trill!~C {ga}(D E).F % G', [60, 79, 81, 62, 64, 65]),
    ],
)
def test_pitches(music, expected):
    assert pitches(music) == expected


def test_lengths_tuplets_and_broken_rhythm():
    lengths = [note.length_quarters for note in tune("C/ C// C3/4 C>C (3C/C/C/").notes]
    assert lengths == [F(1, 2), F(1, 4), F(3, 4), F(3, 2), F(1, 2), *[F(1, 3)] * 3]


def test_a_tie_joins_notes_and_carries_its_accidental_over_the_bar():
    notes = tune("z2 ^F2-|F2 F2").notes
    assert [(n.pitch, n.start_quarters, n.length_quarters) for n in notes] == [(66, 2, 4), (65, 6, 2)]


def test_pickup_meter_change_and_tempo_change():
    score = tune("G|C4|[M:3/4][Q:1/4=60]D3|E3|")
    assert [(bar.number, str(bar.meter)) for bar in score.bars] == [
        (0, "4/4"),
        (1, "4/4"),
        (2, "3/4"),
        (3, "3/4"),
    ]
    assert score.seconds_at(8) == pytest.approx(2.5 + 3)
    assert score.quarters_at(5.5) == pytest.approx(8)
    excerpt = score.excerpt(Segment(2, 3), "End")
    assert (excerpt.whole, excerpt.seconds_at(3), excerpt.notes[0].start_quarters) == (Segment(1, 2), 3, 0)


def test_voices_are_parts_with_chords():
    score = tune('V:1 name="Right"\ne4|\nV:2 name="Left"\n[C,E,G,]4|')
    assert [part.name for part in score.parts] == ["Right", "Left"]
    assert [(n.part, n.pitch, n.start_quarters) for n in score.notes] == [
        (0, 76, 0),
        (1, 48, 0),
        (1, 52, 0),
        (1, 55, 0),
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_as_people_save_it(tmp_path, encoding, newline):
    path = tmp_path / "TUNE.ABC"
    path.write_bytes("X:1\nT:Frère\nL:1/4\nK:G\nG A B F|\n".replace("\n", newline).encode(encoding))
    score = read_song(path)
    assert (score.title, [note.pitch for note in score.notes]) == ("Frère", [67, 69, 71, 66])


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("X:1\nK:C\nC D ? E", "line 3"),
        ("X:1\nK:C\nC4|D4 && E4|F4|", "Cannot read"),
        ("X:1\nK:Q\nC", "not a key"),
        ("X:1\nM:0/4\nK:C\nC", "not a meter"),
        ("X:1\nQ:1/4=0\nK:C\nC", "tempo"),
        ("X:1\nK:C\nC/0", "note length"),
        ("X:1\nK:C\nz4|", "no notes"),
        ("X:1\nK:C\nC Z9999", "limit"),
        ("Dear diary", "K: line"),
    ],
)
def test_refusals_name_the_cause(text, complaint):
    with pytest.raises(BadInput, match=complaint):
        read_tune(split_book(text)[0])


@given(st.text("CDEzZ|:[]()123/-><^_,' \nKMV=&.S", max_size=40))
def test_any_text_gives_a_sound_score_or_a_refusal(music):
    try:
        score = tune(music)
    except BadInput as refusal:
        assert "\n" not in str(refusal)
    else:
        assert all(0 <= n.start_quarters < n.end_quarters <= score.bars[-1].end_quarters for n in score.notes)


@pytest.mark.parametrize("text", split_book(BOOK), ids=lambda text: text.lines[0][1])
def test_built_in_tunes_read_as_abc2midi_reads_them(text, tmp_path, need):
    need("abc2midi")
    (tmp_path / "book.abc").write_text(BOOK, encoding="utf-8")
    subprocess.run(["abc2midi", "book.abc", text.number, "-o", "out.mid"], cwd=tmp_path, check=True)
    track, *_accompaniment = read_midi_file(tmp_path / "out.mid").tracks
    theirs = [(note.pitch, round(note.start_quarters * 12)) for note in track.notes]
    assert [(note.pitch, note.start_quarters * 12) for note in read_tune(text).notes] == theirs


@pytest.mark.parametrize(
    ("order", "expected"),
    [
        ("P:BA2", [59, 62, 60, 60]),
        ("P:(AB)2", [59, 60, 62, 60, 62]),
        ("Y:AAB", [59, 60, 62]),
        ("P:Play twice", [59, 60, 62]),
    ],
)
def test_parts_are_played_in_the_headers_order(order, expected):
    (text,) = split_book(f"X:1\n{order}\nL:1/4\nK:C\nB,4|\nP:A\nC4|\nP:B\nD4|")
    assert [note.pitch for note in read_tune(text).notes] == expected


@pytest.mark.parametrize(
    ("music", "expected"),
    [
        ("+C2 E2 + +trill+G2|", [60, 64, 67]),
        ("C4!fine!|D4!D.C.!|", [60, 62, 60]),
        ("V:1 octave=-1 transpose=2\nC4|", [50]),
        ('"G"C "Em"D|\nw: la la', [60, 62]),
    ],
)
def test_old_chords_jumps_transposing_voices_and_lyrics(music, expected):
    assert pitches(music) == expected


@pytest.mark.parametrize(
    ("music", "expected"),
    [
        ("|::C4::|D4|", [60, 60, 60, 62]),
        ("C4|SD4!fine!|E4!D.S.!|", [60, 62, 64, 62]),
        ("U:W=!segno!\nC4|WD4!fine!|E4!D.S.!|", [60, 62, 64, 62]),
        ("|:C4|1 D4[|]E4:|2 F4|]", [60, 62, 64, 60, 65]),
        ("[K:clef=treble2-8]C[K:clef=treble]C", [48, 60]),
        ("[K:transpose=2]C[K:octave=1]C", [62, 74]),
        ('V:1 name="bass-8 "\nC', [60]),
        ("[K:D][K:perc]F[K:Hp clef=treble]c", [66, 73]),
    ],
)
def test_signs_of_the_standard(music, expected):
    assert pitches(music) == expected


def test_dotted_slurs_ties_and_bar_lines_are_not_staccato():
    assert [note.marks for note in tune(".(C D) E.-E.|F .G").notes] == [
        ("legato",),
        (),
        (),
        (),
        ("staccato",),
    ]


def test_an_overlay_sounds_with_its_bar_and_a_tie_passes_it_by():
    notes = tune("c2 ^f2- & E4 & C2 F2|f2 d2|").notes
    assert sorted((n.start_quarters, n.pitch, n.length_quarters) for n in notes) == [
        *((0, 60, 2), (0, 64, 4), (0, 72, 2), (2, 65, 2), (2, 78, 4), (6, 74, 2))
    ]


def test_the_file_header_sets_defaults_and_only_a_header_sets_the_unit():
    first, second = map(
        read_tune, split_book("%abc-2.1\nM:3/4\nL:1/4\n\nX:1\nK:C\nC|\n\nX:2\nL:1/2\nK:C\nC|")
    )
    assert [(str(s.bars[0].meter), s.notes[0].length_quarters) for s in (first, second)] == [
        *(("3/4", 1), ("3/4", 2))
    ]
    assert read_tune(split_book("X:1\nM:4/4\nK:C\nM:2/4\nC")[0]).notes[0].length_quarters == F(1, 2)


@pytest.mark.parametrize(
    ("written", "title"),
    [
        (r"Fr\`ere \cca \"Uber \aa\ss", "Frère ça Über åß"),
        (r"Caf&eacute; \u00e9 \uA R&B \&amp; \\'e", r"Café é Ă R&B &amp; \'e"),
        ("The long\n+:way", "The long way"),
    ],
)
def test_titles_with_escapes_and_continuations(written, title):
    assert read_tune(split_book(f"X:1\nT:{written}\nK:C\nC")[0]).title == title


@pytest.mark.parametrize(
    ("signed", "order"),
    [
        ("C4|D4!fine!||E4|F4!D.C.!|]", "CDEFCD"),
        ('C4|D4"^Fine"||E4|"^D.C. al Fine"F4|]', "CDEFCD"),
        ('C4|"^Fine"D4||E4|F4|]"^D.C."', "CDEFCD"),
        ('C4|SD4"^To Coda"|"^D.S. al Coda"E4||"^Coda"F4|]', "CDEDF"),
        ("C4|:D4|1E4:|2F4|]", "CDEDF"),
        ('C4|D4|E4|"^D/C"F4|]', "CDEF"),
    ],
)
@pytest.mark.parametrize("voices", ["V:1\n{}\nV:2\nC4|D4|E4|F4|]", "V:1\nC4|D4|E4|F4|]\nV:2\n{}"])
def test_the_signs_of_one_voice_hold_for_all(voices, signed, order):
    notes = tune(voices.format(signed)).notes
    for part in (0, 1):
        assert [note.pitch for note in notes if note.part == part] == pitches(order)


def test_a_voice_may_have_its_repeat_written_out():
    assert pitches("V:1\n|:C4|D4:|\nV:2\nE4|F4|G4|A4|]") == [60, 64, 62, 65, 60, 67, 62, 69]


def test_a_repeat_that_only_the_left_hand_has_is_printed():
    score = tune("V:R\nc4|d4|]\nV:L\n|:C,4|D,4:|")
    assert tree_of(score.source).find(".//repeat[@direction='backward']") is not None


def test_an_octave_line_is_played_as_typed_with_a_warning():
    score = tune("!8va(!C D E !8va)!F|")
    assert [note.pitch for note in score.notes] == [60, 62, 64, 65]
    assert len(score.warnings) == 1 and "8va" in score.warnings[0]
