from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from songs.errors import BadInput
from songs.exercises import generated
from songs.exercises.setting import Setting, signed
from songs.exercises.written import read_exercise
from songs.pitch import pitch_name
from songs.score import Meter, Segment
from songs.winds import WINDS
from tests.support.takes import tune

FLUTE = Setting(WINDS["flute"], (21, 108), 0, Meter(4, 4), 90)
PIANO = replace(FLUTE, wind=None, keyboard=(36, 96))


def notes_of(score):
    return [(note.pitch, float(note.length_quarters)) for note in score.notes]


def test_a_body_alone_takes_the_songs_key_meter_and_tempo():
    waltz = replace(FLUTE, wind=WINDS["recorder"], fifths=1, meter=Meter(3, 4), quarters_per_minute=72)
    score = read_exercise("Waltz", "G2 F2 G2 | A6 |", waltz)
    assert notes_of(score) == [(67, 1), (66, 1), (67, 1), (69, 3)]
    assert (score.title, str(score.bars[0].meter), score.tempo_at(0)) == ("Waltz", "3/4", 72)


@pytest.mark.parametrize(
    "abc",
    [
        "C2 G2 C2 G2 | G8 |",
        "C G C G | G4",
        "L:1/4\nC G C G | G4 |]",
        "```abc\nX:1\nT:Another title\nM:4/4\nL:1/4\nK:C\nC G C G | G4 |] % the end\n```",
        "X:1\\nL:1/4\\nK:C\\nC G C G | G4 |]",
        "K:C\r\nL:1/4\r\n\r\nC G C G |\r\n\r\nG4 |",
    ],
)
def test_it_reads_the_same_however_a_model_writes_it(abc):
    score = read_exercise("Leap", abc, FLUTE)
    assert (score.title, notes_of(score)) == ("Leap", [(60, 1), (67, 1), (60, 1), (67, 1), (67, 4)])


@pytest.mark.parametrize(
    ("abc", "setting", "told"),
    [
        ("L:1/4\nC D E F|G A B|c4|", FLUTE, "Bar 2 lasts 3 quarter notes, and 4/4 needs 4"),
        ("L:1/4\nC D E|F G A B|", FLUTE, "Bar 1 lasts 3 quarter notes"),
        ("L:1/4\nC D E F|G2|", FLUTE, "Bar 2 lasts 2 quarter notes"),
        ("L:1/4\nC D E F G A B c|", FLUTE, "Bar 1 lasts 8 quarter notes"),
        ("L:1/4\nC D|E F|G4|A4|B4|", FLUTE, "Bar 1 lasts 2 quarter notes"),
        ("C8|G,8|", FLUTE, "G3 in bar 2 is outside the flute's range, C4 to C6"),
        ("^F8|", FLUTE, "F#4 in bar 1 is not on the flute, whose nearest notes are F4 and G4"),
        ("[CE]8|", FLUTE, "Bar 1 has two notes at once"),
        ("C,,,8|", PIANO, "C1 in bar 1 is outside the keyboard's range"),
        ("V:R\nC8|D8|\nV:L\nC,8|", PIANO, "R has 2, L has 1"),
        ("M:4/4 L:1/4 K:C C D E F|", FLUTE, "on a line of its own"),
        ("z8|", FLUTE, "no notes"),
        ("z4|Z2|", FLUTE, "no notes, only rests. Write"),
        ("hold a D for four beats", FLUTE, "'hold' is not ABC"),
        ("C2 D2 then E4|", FLUTE, "'then' is not ABC"),
        ("c#4 d4|", PIANO, r"Write c# as \^c"),
        ("E♭4 D4|", PIANO, "Write E♭ as _E"),
        ("L:1/4\nBb A G F|", FLUTE, "Bb is two notes, and B flat is _B"),
        ("C8|" * 65, FLUTE, "may have 64"),
        ("C4 ?? G4|", FLUTE, "Cannot read"),
    ],
)
def test_a_fault_is_named_with_its_place(abc, setting, told):
    with pytest.raises(BadInput, match=told):
        read_exercise("Faulty", abc, setting)


def test_a_tune_may_have_a_pickup_and_a_repeat_in_mid_bar():
    song = read_exercise("Round", "M:3/4\nL:1/4\n|: G | c B A | G2 :| E | F E D | C2 |]", FLUTE)
    assert [bar.number for bar in song.bars] == [*range(7)]


def test_a_pianists_voices_go_to_the_hands():
    for abc, staves in [
        ("V:R\nc8|\nV:L\nC,8|", [0, 1]),
        ("V:1\nc8|\nV:2\nC,8|", [0, 1]),
        ("C,4 G,4|", [1, 1]),
    ]:
        assert [note.staff for note in read_exercise("Hands", abc, PIANO).notes] == staves


@given(st.text("CDGcgz,'^_=|:[]/12348 \n-(>KMLV", max_size=40))
def test_whatever_is_written_is_refused_or_can_be_played(abc):
    try:
        score = read_exercise("Any", abc, FLUTE)
    except BadInput:
        return
    assert all(FLUTE.has(note.pitch) for note in score.notes)


@pytest.mark.parametrize("name", [*WINDS, "piano"])
@pytest.mark.parametrize("fifths", [-3, 0, 2])
def test_every_instrument_has_a_scale_that_it_can_play(name, fifths):
    setting = replace(PIANO, wind=WINDS.get(name), fifths=fifths)
    pitches = [note.pitch for note in generated.scale(None, setting).notes]
    assert [after - before for before, after in pairwise(pitches[:8])] == [2, 2, 1, 2, 2, 2, 1]
    assert pitches == pitches[::-1] and all(map(setting.has, pitches))
    assert name != "piano" or pitches[0] % 12 == 7 * fifths % 12


def test_the_hardest_change_moves_the_most_fingers():
    assert generated.hardest_change([60, 67, 71, 72], WINDS["flute"]) == (71, 72)
    assert generated.hardest_change([60, 67, 71, 72], None) == (60, 67)
    assert generated.hardest_change([60, 60], None) is None


def test_a_rhythm_keeps_the_rests_and_loses_the_tune():
    song = tune("C4|G z A/B/ G|G3/2 F/ E2|")
    exercise = generated.rhythm(song, Segment(2, 3), song.notes_in(Segment(2, 3)), None, FLUTE)
    assert [(note.pitch, float(note.start_quarters)) for note in exercise.notes] == [
        (67, start) for start in (0, 2, 2.5, 3, 4, 5.5, 6)
    ]


def test_an_exercise_does_not_get_in_the_way_of_its_songs_rough_title(library):
    library.add_for_this_run(signed(read_exercise("Twinkle leap", "C4 G4|", FLUTE), "model"))
    assert library.find("twinkle").title == "Twinkle Twinkle Little Star"
    assert library.find("twinkle leap").credit == "Model-written"


@pytest.mark.parametrize(
    ("abc", "joined"),
    [
        ("(D E F) G|", "DE"),
        ("(D E) (F G|A4)|", "DFG"),
        ("(D (E F) G)|", "DEF"),
        ("(D-D E-E)|", "D"),
        ("D-(D E) F|", "D"),
        ("(.D E z G)|", ""),
        ("((3D/E/F/ G) A2|", "DEF"),
        ("D) E (F G|", ""),
    ],
)
def test_a_slur_marks_each_note_that_it_joins_to_the_next(abc, joined):
    notes = read_exercise("Slurs", f"L:1/4\n{abc}", FLUTE).notes
    assert "".join(pitch_name(note.pitch)[0] for note in notes if "legato" in note.marks) == joined


def test_words_are_welcome_where_abc_has_a_place_for_them():
    abc = 'T:Slowly now\nL:1/4\n"with joy" !trill!G uA [Q:"slow" 1/4=60] vB +fermata+c|\nw: sing it with me'
    assert len(read_exercise("Words", abc, FLUTE).notes) == 4
