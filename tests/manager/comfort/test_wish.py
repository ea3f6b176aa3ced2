import pytest

from manager.comfort.wish import wish_for_gloves


@pytest.mark.parametrize(
    "words",
    [
        *("no gloves", "gloves off", "I won't wear the gloves", "she doesn't like the gloves", "I'm scared"),
        *("I hate the gloves", "I'm scared of the gloves", "don't move my fingers", "lose the gloves"),
        *("the gloves are fine but I don't want them", "don't want gloves take them off"),
        "I don't know about the gloves",
    ],
)
def test_whatever_may_refuse_the_gloves_does(words):
    assert wish_for_gloves(words) is False


@pytest.mark.parametrize(
    "words",
    [
        *("I want the gloves", "why not use the gloves", "don't take the gloves off"),
        *("I'm not scared of the gloves", "the gloves are not helping enough"),
    ],
)
def test_a_no_that_means_something_else_is_no_refusal(words):
    assert wish_for_gloves(words) is True


@pytest.mark.parametrize(
    "words", ["the gloves don't hurt", "not so fast", "I'm afraid I'm lost", "I'm scared of the high notes"]
)
def test_other_words_are_no_wish(words):
    assert wish_for_gloves(words) is None
