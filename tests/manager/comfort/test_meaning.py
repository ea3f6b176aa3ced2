import csv

import pytest

from manager.comfort.discomfort import is_discomfort
from manager.comfort.meaning import meaning_of

LEFT, RIGHT = {0, 1, 2}, {3, 4, 5}


@pytest.mark.usefixtures("meaning")
@pytest.mark.parametrize("complaint", ["ouch", "ow", "that hurts", "too tight", "gentler please"])
def test_a_request_beside_a_complaint_does_not_hide_it(complaint):
    for rest in (", let me hear it", " let me hear it", ", what is a bar?", ". Teach me Ode to Joy"):
        assert meaning_of(complaint + rest).discomfort, rest
    assert not meaning_of("a gentler pace").discomfort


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
        ("my right hand doesn't hurt, just the left", LEFT),
        ("it isn't sore on the left, only on the right", RIGHT),
        ("nothing aches apart from my right wrist", RIGHT),
        ("no pain except in my left hand", LEFT),
        ("my left hand is fine but the right isn't", RIGHT),
        ("my right hand is ok but not the left one", LEFT),
        ("my left hand didn't hurt before but now it does", LEFT),
        ("make it so my left hand doesn't hurt", LEFT),
        ("how do I make my right hand not ache", RIGHT),
        ("my LH hurts", LEFT),
        ("I wish it didn't pinch", set()),
        ("will it stop hurting?", set()),
        ("you said it wouldn't hurt but it does", set()),
        ("only my left hand feels fine", RIGHT),
        ("my left hand hurts, the right doesn't", LEFT),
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


@pytest.mark.parametrize("text", ["it doesn't hurt, it's more of a buzz", "it never hurt like this before"])
def test_a_denial_that_is_not_plain_raises_a_doubt(text):
    meaning = meaning_of(text)
    assert meaning.discomfort or meaning.speaks_of_hands


@pytest.mark.parametrize(
    "text", ["no, it doesn't hurt", "it doesn't hurt, play it again", "both hands are fine"]
)
def test_a_plain_denial_reassures(text):
    meaning = meaning_of(text)
    assert meaning.reassures and not meaning.speaks_of_hands


@pytest.mark.parametrize(
    "text",
    [
        "I wouldn't call these gloves comfy",
        "is my thumb meant to feel like this?",
        "may I take the right glove off?",
        "my right hand is fine, unlike its neighbour",
    ],
)
def test_how_a_hand_feels_raises_a_doubt_in_any_form(text):
    meaning = meaning_of(text)
    assert meaning.discomfort or meaning.speaks_of_hands


def test_the_shared_cases(recordings):
    with (recordings.parent / "cases" / "conversation.tsv").open(encoding="utf-8") as file:
        cases = list(csv.DictReader(file, delimiter="\t"))
    complaints = {
        case["line"] for case in cases if "Release" in case["right"] or "that hand" in case["right"]
    }
    assert len(complaints) > 10
    assert {case["line"] for case in cases if is_discomfort(case["line"])} == complaints
