import pytest

from tests.support.command import fipple, fipple_json
from tests.support.takes import Blown, write_midi

BOOK = "X:1\nT:One\nK:C\nC8|\n\nX:7\nT:Seven \x1b[31m\nM:2/4\nL:1/4\nQ:1/4=120\nK:E\nB,|:[E,E]G-|G z:|\n"


@pytest.fixture
def book(tmp_path):
    (tmp_path / "book.abc").write_text(BOOK)
    return tmp_path / "book.abc"


def test_songs_are_listed_by_grade_instrument_and_occasion():
    filters = ("--instrument", "piano", "--occasion", "Christmas", "--grade", "1", "--grade", "3")
    songs = fipple_json("songs", "list", *filters)["songs"]
    assert [(song["title"], song["grade"]) for song in songs] == [
        ("Jingle Bells (piano)", 1),
        ("Greensleeves (piano)", 3),
    ]


def test_show(book):
    shown = fipple_json("songs", "show", book, "--tune", 7)
    assert [(n["pitch"], n["start"], n["length"], n["bar"]) for n in shown["notes"]][:4] == [
        (59, 0, 1, 0),
        (52, 1, 1, 1),
        (64, 1, 1, 1),
        (68, 2, 2, 1),
    ]
    assert len(fipple_json("songs", "show", book, "--tune", 7, "--melody")["notes"]) == 5
    assert [n["pitch"] for n in fipple_json("songs", "show", book, "--tune", 7, "--flute")["notes"]][:3] == [
        60,
        65,
        69,
    ]


def test_import_then_list(book):
    done = fipple("songs", "import", book)
    assert done.returncode == 0 and "2 imported" in done.stdout and "\x1b" not in done.stdout
    assert [song["title"] for song in fipple_json("songs", "list")["songs"] if not song["built_in"]] == [
        "One",
        "Seven [31m",
    ]


@pytest.mark.parametrize("clock", [(), pytest.param(("--real-time",), marks=pytest.mark.real_time)])
def test_practice_prints_its_review(tmp_path, clock):
    take = write_midi(tmp_path / "take.mid", [Blown(71, 0, 0.3), Blown(81, 0.375, 0.7), Blown(67, 0.95, 1.5)])
    review = fipple_json(
        "practice", "hot cross", "--bars", "2", "--tempo", 2, "--take", take, "--headless", *clock
    )
    assert [(n["score_id"], n["written"], n["played"], n["pitch"], n["timing"]) for n in review["notes"]] == [
        ("n4", 71, 71, "correct", "on_time"),
        ("n5", 69, 81, "octave_wrong", "on_time"),
        ("n6", 67, 67, "correct", "late"),
    ]
    assert (review["bars"], review["rating"]) == (
        [{"bar": 2, "start_s": 0, "end_s": 1.5, "flagged": True}],
        2.7,
    )


@pytest.mark.parametrize(
    ("arguments", "variables", "cause"),
    [
        ("practice nonesuch --headless", {}, "No song is called"),
        ("practice twinkle --headless --tempo 3", {}, "--tempo"),
        ("practice twinkle --headless --tempo nan", {}, "--tempo"),
        ("practice twinkle --headless --tempo fast", {}, "--tempo"),
        ("practice twinkle --headless --bars 6-3", {}, "earlier bar first"),
        ("practice twinkle --headless --bars x", {}, "--bars"),
        ("practice twinkle --headless --mode turbo", {}, "no mode"),
        ("practice twinkle --headless --take nowhere.mid", {}, "no such file"),
        ("practice twinkle --headless --take LICENSE", {}, "not a MIDI file"),
        ("practice twinkle --headless --journal tests", {}, "tests is a folder"),
        ("songs show nowhere.mid", {}, "no such file"),
        ("songs show LICENSE", {}, "not supported"),
        ("songs import nowhere", {}, "no such file"),
        (f"songs show {'long' * 99}.mid", {}, "cannot be read"),
        ("dance", {}, "No such command"),
        ("--headless --teacher gpt", {}, "OPENAI_API_KEY"),
        ("--headless --learner [machine]", {}, "--learner"),
        ("--headless", {"OPENAI_BASE_URL": "localhost"}, "OPENAI_BASE_URL"),
        ("--headless", {"FIPPLE_TOKEN_BUDGET": "lots"}, "FIPPLE_TOKEN_BUDGET"),
        ("--headless", {"FIPPLE_HOME": "LICENSE"}, "FIPPLE_HOME"),
        ("workshop", {"SDL_VIDEODRIVER": "none"}, "--headless"),
    ],
)
def test_bad_input_gets_one_line_and_exit_2(arguments, variables, cause, request, monkeypatch):
    monkeypatch.chdir(request.config.rootpath)
    done = fipple(*arguments.split(), **variables)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr and done.stderr.count("\n") == 1
