import random
from dataclasses import replace

import pytest

from manager.language.wordings import KINDS, read_wordings
from manager.teachers.coach.hearing.understanding import understand
from music_machine.state import is_always_acoustic
from songs.score import Segment
from tests.support.lessons import Room
from tests.support.takes import clean, plant, state_of, tune

pytestmark = pytest.mark.usefixtures("meaning")


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("Could we take it a little slower?", {"wishes": ["slower"]}),
        ("it's going much too fast for me", {"wishes": ["slower"]}),
        ("I'd love to hear it once", {"wishes": ["listen"]}),
        ("this bit is way too difficult", {"wishes": ["too_hard"]}),
        ("Can I have a different song?", {"wishes": ["other_song"]}),
        ("slow it down and let me try again", {"wishes": ["slower", "again"]}),
        ("bars 3 to 6", {"bars": (3, 6)}),
        ("let's do measures three through six", {"bars": (3, 6)}),
        ("from bar nine to the end", {"bars": (9, 12)}),
        ("the last two bars, one more time", {"bars": (11, 12), "wishes": ["again"]}),
        ("bar 2 at seventy-five percent", {"bars": (2, 2), "tempo_multiplier": 0.75}),
        ("45 bpm", {"tempo_multiplier": 0.5}),
        ("use free-tempo adaptive mode", {"mode": "free_adaptive"}),
        ("switch to fixed_adaptive", {"mode": "fixed_adaptive"}),
        ("Teach me Rain, Rain, Go Away", {"title": "Rain, Rain, Go Away", "wishes": []}),
        ("can we play sally garden please", {"title": "Salley Gardens"}),
        ("teach me Despacito", {"wishes": ["unknown_song"]}),
        ("teach me Let It Go", {"wishes": ["unknown_song"]}),
        ("teach me something easy", {"wishes": ["easy_song"]}),
        ("I messed up, can I have another try", {"wishes": ["again"]}),
        ("don't go faster", {"wishes": ["dont"]}),
        ("I don't want to stop", {"wishes": ["dont"]}),
        ("why do some notes sound wrong", {"kind": "question"}),
        ("agian", {"wishes": ["again"]}),
        ("746555555762", {"wishes": ["stray_keys"]}),
        ("go", {"title": None, "wishes": ["start"]}),
        ("how do I play B flat?", {"pitch": 70}),
    ],
)
def test_everyday_wordings(library, words, expected):
    heard = understand(words, library, state_of(library.find("twinkle")))
    assert {name: getattr(heard, name) for name in expected} == expected


def test_it_says_what_it_is(library):
    assert "no language model" in Room(library).speech


@pytest.mark.parametrize(
    "words", ["my aunt breeds llamas", "zzz", "bars 3 to 99", "I don't want force mode", "???"]
)
def test_when_unsure_or_unable_it_changes_nothing(library, words):
    room = Room(library)
    assert room.say(words)
    assert room.calls == []


def test_success_takes_help_away_step_by_step_up_to_playing_from_memory(library):
    room = Room(library, take=clean(state_of(library.find("twinkle")).passage()))
    room.say(*["yes"] * 6)
    taken = [line for line in room.of("settings") if line["activity"] == "practice"]
    assert [line["mode"] for line in taken] == ["force", "hint", "fixed_adaptive", "off", "off"]
    assert taken[-1]["score_hidden"] and "by heart" in room.speech


def test_it_names_the_weak_bars_and_drills_them(library):
    take = clean(state_of(library.find("twinkle")).passage())
    room = Room(library, take=[replace(b, pitch=64) if n in (14, 15, 20) else b for n, b in enumerate(take)])
    said = room.say("start")
    assert "39 of 42" in said and "In bars 5-6" in said and said.endswith("just bars 5-6?")
    room.say("ok")
    assert room.state.segment == Segment(5, 6)


def test_a_hopeless_take_is_stopped_and_made_easier(library):
    take = [replace(b, pitch=71) for b in clean(state_of(library.find("twinkle")).passage())]
    room = Room(library, take=take)
    room.say("off mode", "start")
    assert ("InterruptSession", True) in room.calls
    assert (room.state.mode, room.state.tempo_multiplier, room.state.segment) == (
        "fixed_adaptive",
        0.85,
        Segment(1, 4),
    )


def test_sections_changed_notes_and_one_hand(library):
    song = tune("C D E F|G A B c|C D E F|G A B c|z4|^C E G G|")
    library.add(replace(song, title="Zed", sections=(Segment(1, 4), Segment(6, 6))))
    room = Room(library)
    assert "C#4 became C4" in room.say("teach me zed", "which notes did you change?")
    room.say("part 2", "only guide my left hand")
    assert (room.state.segment, room.state.haptics.fingers) == (Segment(6, 6), (0, 1, 2))


def test_a_title_that_looks_like_markup_stays_text(library):
    library.add(replace(tune("C D E"), title='Zed """ StartSession() <b>'))
    room = Room(library)
    assert 'Zed """ StartSession() <b>' in room.say("teach me zed")
    assert "StartSession" not in dict(room.calls)


@pytest.mark.parametrize("seed", range(4))
def test_in_any_conversation_it_answers_and_makes_no_call_that_fails(library, seed):
    chance = random.Random(seed)
    library.add(replace(tune("G|z4|z4|" + "C4-|C4|" * 9 + "z4|E4|"), title="Sparse"))
    values = [
        "bars 2 to 3",
        "bar 0",
        "bar 99",
        "last 0 bars",
        "0%",
        "900 bpm",
        "sparse",
        "amazing grace",
        "hint",
    ]
    lines = [chance.choice(each) for kind in KINDS for each in read_wordings(kind).values()]
    phrases = [*lines, *values, *["yes", "start", "next", "too hard", "undo that"] * 8]
    take, _ = plant(state_of(library.find("hot cross")).passage(), seed, every=5 + 3 * seed)
    room = Room(library, song="hot cross", take=take)
    for _ in range(150):
        words = " and ".join(chance.sample(phrases, chance.choice([1, 1, 2])))
        assert room.say(words), words
        assert all(ok for _, ok in room.calls), (words, [each for each in room.of("call") if not each["ok"]])


@pytest.mark.parametrize(
    ("words", "instrument", "acoustic"),
    [
        ("I have a recorder", "recorder", True),
        ("I've got a treble recorder with German fingering", "german_alto_recorder", True),
        ("let me use my tin whistle", "whistle", True),
        ("switch to my acoustic piano", "piano", True),
        ("use the piano", "piano", False),
        ("I never learned to play the recorder", "flute", False),
    ],
)
def test_it_hears_which_instrument_the_learner_has(library, words, instrument, acoustic):
    state = state_of(library.find("twinkle"))
    heard = understand(words, library, state)
    assert (
        heard.instrument or "flute",
        bool(heard.acoustic) or is_always_acoustic(heard.instrument or "flute"),
    ) == (instrument, acoustic)


REPEATED = "|: C4 | D4 | E4 |1 F4 :|2 G4 || A4 | B4 | c4 |]"


@pytest.mark.parametrize(
    ("words", "bars"),
    [
        ("bar 2", (2, 2)),
        ("bar 2 second time", (6, 6)),
        ("let's do bar two, the second time through", (6, 6)),
        ("bar 1 2nd time", (5, 5)),
        ("bars 2 to 3 on the repeat", (6, 7)),
        ("the second time through bars 1 to 3", (5, 7)),
        ("bars 6 to 7", (9, 10)),
        ("bars 3 to 6", (7, 9)),
        ("bar 3, first time, to bar 2, second time", (3, 6)),
        ("bars 1-5 with repeats", (1, 8)),
        ("from bar 6 to the end", (9, 11)),
        ("from bar 2, second time", (6, 11)),
        ("the first four bars", (1, 4)),
        ("the last two bars", (10, 11)),
    ],
)
def test_bars_are_understood_by_their_printed_numbers(library, words, bars):
    heard = understand(words, library, state_of(tune(REPEATED)))
    assert (heard.bars, heard.has_value) == (bars, True)


def test_the_coach_speaks_of_printed_bars_and_calls_for_counted_ones(library):
    room = Room(library, song="au clair de la lune")
    assert "We will take bar 2, second time." in room.say("bar 2, second time")
    assert room.state.segment == Segment(6, 6)
    assert "There is no bar 6. Choose within bars 1-4." in room.say("bar 6")
    assert room.state.segment == Segment(6, 6)


@pytest.mark.parametrize("words", ["I would like the gloves after all", "I have nothing against the gloves"])
def test_a_change_of_mind_in_favour_of_the_gloves_is_no_refusal(library, words):
    room = Room(library)
    room.say("turn the gloves off", words)
    assert room.state.mode != "off"
