from dataclasses import replace

import pytest

from songs.fingering.hints import hints_for
from songs.fingering.suggesting import fingers_for, place_of
from songs.hands import LEFT, for_piano
from tests.support.takes import tune


def fingered(score):
    fingers = fingers_for(score)
    return "".join(
        str(fingers[place].number) if place in fingers else "-" for place in map(place_of, score.notes)
    )


def in_hand(music, hand=0):
    score = for_piano(tune(music))
    return replace(score, notes=tuple(replace(note, staff=hand) for note in score.notes))


@pytest.mark.parametrize(
    ("music", "hand", "fingers"),
    [
        ("CDEF|GABc|BAGF|EDC2|", 0, "123123454321321"),
        ("C,D,E,F,|G,A,B,C|B,A,G,F,|E,D,C,2|", LEFT, "543213212312345"),
        ("FGA_B|cdef|", 0, "12341234"),
        ("CDEF|GABc|defg|abc'2|", 0, "123123412312345"),
        ("CEGc|egc'2|", 0, "1231235"),
        ("EEE2|EEE2|EGCD|E4|FFFF|FEEE|EDDE|D2G2|", 0, "3333333512344444333322325"),
        ("[C,E,G,]4|", LEFT, "531"),
        ("[Cc]4|", 0, "15"),
        ("C,[CE][CE]z|", LEFT, "53131"),
    ],
)
def test_what_every_method_book_agrees_on(music, hand, fingers):
    assert fingered(in_hand(music, hand)) == fingers


def test_printed_fingers_are_kept_and_the_rest_follow_from_them():
    assert fingered(in_hand("CDED|")) != "3454"
    score = in_hand("!3!CDED|")
    assert fingered(score) == "3454"
    assert [fingers_for(score)[place_of(note)].label for note in score.notes] == ["3", "(4)", "(5)", "(4)"]


def test_the_page_gets_a_finger_only_where_the_hand_moves_and_none_is_printed():
    scale = in_hand("CDEF|GABc|[CEG]4|[CEG]4|")
    assert [(hint.quarters, hint.label) for hint in hints_for(scale)] == [
        (0, "(1)"),
        (3, "(1)"),
        (8, "(1 3 5)"),
    ]
    assert hints_for(in_hand("!1!CDEF|GABc|")) == []


def test_a_phrase_that_comes_back_is_fingered_as_before(library):
    fingers = fingered(for_piano(library.find("twinkle")))
    assert fingers[:14] == fingers[-14:] == "11445544433221"


def test_a_note_has_one_finger_however_often_it_is_played():
    fingers = fingered(in_hand("|: GFED :| CB,A,G, |"))
    assert fingers[:4] == fingers[4:8]


def test_a_held_note_keeps_its_finger_from_the_others():
    held, *moving = fingered(in_hand("V:1\nC4|\nV:2\nzEFG|"))
    assert held not in moving


def test_a_chord_that_no_hand_can_take_does_no_harm():
    assert fingered(in_hand("[CDEFGAB]4|{de}c4|")).startswith("--12345")
