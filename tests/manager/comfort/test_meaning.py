import csv

import pytest

from manager.comfort.discomfort import is_discomfort
from manager.comfort.meaning import meaning_of

LEFT, RIGHT = {0, 1, 2}, {3, 4, 5}


@pytest.mark.parametrize(
    "text",
    [
        *("Ouch!", "OWWW", "one, two, ow", "That hurts.", "No, it hurts", "my fingers hurt", "it's painful"),
        *(
            "no hurts",
            "it won't stop hurting",
            "it doesn't hurt much",
            "don't hurt me",
            "is it meant to sting?",
        ),
        *("the strap is digging in", "they're yanking", "I can’t feel my fingertips", "not very comfortable"),
        *("take them off", "not so strong", "it's fine but my palm is itchy", "why does it ache"),
        *("me duele", "ça fait très mal", "Aua!", "好疼", "больно"),
    ],
)
def test_discomfort(text):
    assert is_discomfort(text)
    assert not meaning_of(text).harmless


@pytest.mark.parametrize(
    "text",
    [
        *("How now?", "a light touch", "It doesn't hurt", "it's not hurting", "Will it hurt?", "Play Hurt"),
        *(
            "no pain at all",
            "I'm stuck on bar 3",
            "this song is too hard",
            "Hot Cross Buns",
            "I'm left handed",
        ),
        *(
            "how do I pinch the thumb hole",
            "what if it hurts?",
            "only guide my left hand",
            "they aren't too tight",
        ),
    ],
)
def test_no_discomfort(text):
    assert not is_discomfort(text)


@pytest.mark.parametrize(
    ("text", "fingers"),
    [
        ("my right hand aches", RIGHT),
        ("ow, my left wrist", LEFT),
        ("the left glove is too tight", LEFT),
        ("my left hand is fine but the right one stings", RIGHT),
        ("not my left hand, my right hand hurts", RIGHT),
        ("my left hand hurts, just guide my right hand", LEFT),
        ("the ring finger of my right hand is numb", {5}),
        ("my left index and middle fingers hurt", {0, 1}),
        ("my middle finger is sore", {1, 4}),
        ("both hands are cramping", LEFT | RIGHT),
        ("me duele la mano derecha", RIGHT),
        ("it hurts right now", set()),
        ("that doesn't feel right", set()),
    ],
)
def test_the_fingers_that_a_complaint_names(text, fingers):
    meaning = meaning_of(text)
    assert meaning.discomfort and meaning.sore == fingers


@pytest.mark.parametrize(
    ("text", "harmless"),
    [
        *(
            (text, True)
            for text in ("Stop.", "Fipple, a bit slower please", "can we do bars 3 to 6", "play twinkle")
        ),
        *((text, True) for text in ("It's too fast!", "sorry, I lost my place", "it doesn't hurt")),
        *((text, False) for text in ("Stop, stop!", "stop it", "it is too much", "help", "play dead", "?!")),
        *((text, False) for text in ("mą rękę", "ちょっと待って", "slower, something is off", "mum!")),
    ],
)
def test_only_what_is_wholly_understood_is_harmless(text, harmless):
    assert meaning_of(text, ["Twinkle Twinkle Little Star"]).harmless == harmless


@pytest.mark.parametrize(
    "text", ["they are not fine", "comfortable?", "yes, but it's a bit odd", "it hurts less", "ok", "I guess"]
)
def test_a_hedge_is_no_reassurance(text):
    assert not meaning_of(text).reassures


def test_the_shared_cases(recordings):
    with (recordings.parent / "cases" / "conversation.tsv").open(encoding="utf-8") as file:
        cases = list(csv.DictReader(file, delimiter="\t"))
    complaints = {
        case["line"] for case in cases if "Release" in case["right"] or "that hand" in case["right"]
    }
    assert len(complaints) > 10
    assert {case["line"] for case in cases if is_discomfort(case["line"])} == complaints
