import json
from fractions import Fraction

import pytest

from songs.formats.abc import read_tune, split_book
from songs.formats.words import swing_in
from songs.importing import read_song
from songs.notation.abc import as_abc
from songs.score import Segment
from songs.stored import read_song as read_stored
from songs.stored import write_song
from tests.support.takes import tune

SWUNG, STRAIGHT = [0, 2 / 3, 1, 5 / 3], [0, 0.5, 1, 1.5]
NOTE = "<note><pitch><step>C</step><octave>4</octave></pitch><duration>1</duration></note>"
EIGHTH = "<metronome-note><metronome-type>eighth</metronome-type></metronome-note>"
IN_A_TRIPLET = EIGHTH.replace("</metronome-note>", "<metronome-tuplet/></metronome-note>")


def beats(score):
    return [score.seconds_at(note.start_quarters) * score.tempo_at(0) / 60 for note in score.notes]


def words(text, sound=""):
    return f"<direction><direction-type><words>{text}</words></direction-type>{sound}</direction>"


@pytest.mark.parametrize(
    ("marking", "played"),
    [
        (words("Medium swing"), SWUNG),
        (words("Swing low"), STRAIGHT),
        ("<sound><swing><first>3</first><second>2</second></swing></sound>", [0, 0.6, 1, 1.6]),
        (words("Swing", "<sound><swing><straight/></swing></sound>"), STRAIGHT),
        ("<sound><swing><first>0</first><second>0</second></swing></sound>", STRAIGHT),
        (
            f"<direction><direction-type><metronome>{EIGHTH * 2}<metronome-relation>equals"
            f"</metronome-relation>{IN_A_TRIPLET * 2}</metronome></direction-type></direction>",
            SWUNG,
        ),
    ],
)
def test_musicxml_marks_swing_by_element_sign_or_word(tmp_path, marking, played):
    (path := tmp_path / "tune.musicxml").write_text(
        '<score-partwise><part id="P1"><measure number="1"><attributes><divisions>2</divisions>'
        f"<time><beats>2</beats><beat-type>4</beat-type></time></attributes>{marking}{NOTE * 4}"
        "</measure></part></score-partwise>"
    )
    assert beats(read_song(path)) == pytest.approx(played)


@pytest.mark.parametrize(
    ("text", "share"),
    [
        *(
            (text, Fraction(2, 3))
            for text in ("Swing!", "swung 8ths", "Slow shuffle", "Swing feel, brightly")
        ),
        *((text, Fraction(1, 2)) for text in ("Straight", "even eighths", "No swing", "don't swing")),
        *((text, None) for text in ("straight mute", "Swing Low, Sweet Chariot", "Allegro", "evenly")),
    ],
)
def test_words_of_swing(text, share):
    assert getattr(swing_in(text), "first_share", None) == share


@pytest.mark.parametrize("marking", ['"^Swing"', "[R:swing]", '[Q:"Swing" 1/4=90]'])
def test_abc_swings_until_it_says_straight(marking):
    score = tune(f'{marking}c/d/e/f/ g2|"^Straight"c/d/e/f/ g2|')
    assert beats(score) == pytest.approx([*SWUNG, 2, *(4 + beat for beat in STRAIGHT), 6])
    assert beats(score.excerpt(Segment(1, 1), "")) == pytest.approx([*SWUNG, 2])
    assert not score.excerpt(Segment(2, 2), "").swings
    for quarters in (-1, 0.25, 0.5, 1.75, 4.5):
        assert score.quarters_at(score.seconds_at(quarters)) == pytest.approx(quarters)


def test_triplets_sixteenths_and_compound_time_stay_as_written():
    for music in ("(3c/d/e/ c/4d/4e/4f/4 g2|", "[M:6/8]c/d/e/f/g/a/|"):
        assert beats(tune(f'"^Swing"{music}')) == pytest.approx(beats(tune(music)))


def test_a_pickup_is_the_short_note_of_its_pair():
    first, second, *_ = beats(tune('"^Swing"G/|c4|c4|'))
    assert second - first == pytest.approx(1 / 3)


def test_swing_is_stored_and_a_song_stored_without_it_opens(tmp_path):
    score, path = tune('"^Swing"c/d/e/f/ g2|'), tmp_path / "song.json"
    write_song(path, score, 1)
    assert read_stored(path) == score
    document = json.loads(path.read_text())
    del document["score"]["swings"]
    path.write_text(json.dumps(document))
    assert beats(read_stored(path)) == pytest.approx([*STRAIGHT, 2])


def test_swing_survives_being_written_out():
    score = tune('"^Swing"c/d/e/f/ g2|c/d/e/f/ g2|"^Straight"c/d/e/f/ g2|')
    again = read_tune(split_book(as_abc(score, Segment(2, 3)))[0])
    assert beats(again) == pytest.approx([*SWUNG, 2, *(4 + beat for beat in STRAIGHT), 6])
