import pytest

from manager.voice.hearing.priming import Priming, titles_like
from manager.voice.hearing.transcriber import Transcript

TITLES = ("Can-Can", "Drunken Sailor", "Ode to Joy (piano)", "Zoë's Waltz", "茉莉花", "Londonderry Air")


@pytest.mark.parametrize(
    ("text", "log_chance", "first"),
    [
        ("Can we play drunken cellar?", -0.6, "Drunken Sailor"),
        ("Oh, joy.", -0.6, "Ode to Joy"),
        ("Let us have Zoe's walts next, if we may.", -0.1, "Zoë's Waltz"),
        ("Can we play Ode to Joy?", -0.6, None),
        ("Can we go a little slower than that?", -0.6, None),
        ("Yes.", -0.9, None),
        ("", -0.9, None),
    ],
)
def test_a_second_try_is_primed_with_the_titles_that_it_sounded_like(text, log_chance, first):
    assert next(iter(titles_like(Transcript(text, log_chance), TITLES)), None) == first


def test_the_first_try_names_only_the_song_on_the_stand():
    prompt = Priming("Teo", "Ode to Joy (piano)", TITLES).prompt()
    assert prompt.startswith("Songs: Ode to Joy. Teo,") and "Sailor" not in prompt
