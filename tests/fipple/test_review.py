import pytest

from tests.fipple.test_export import Page
from tests.support.command import fipple, fipple_json
from tests.support.model_server import ModelServer, call
from tests.support.takes import Blown, write_midi

PITCHES = (60, 62, 64, 65, 67, 69, 71, 72, 71, 67, 64, 60)


@pytest.fixture
def song(tmp_path):
    (path := tmp_path / "song.abc").write_text("X:1\nT:<b>Up</b>\nM:4/4\nL:1/4\nK:C\nCDEF|GABc|BGEC|\n")
    return path


@pytest.fixture
def take(tmp_path):
    notes = [Blown(pitch - (n == 5), 3 + 0.6 * n, 3.5 + 0.6 * n) for n, pitch in enumerate(PITCHES)]
    return write_midi(tmp_path / "Monday.MID", notes)


def test_a_review_as_json_as_a_summary_and_as_a_page(song, take, tmp_path):
    review = fipple_json("review", song, take)
    wrong = {"score_id": "n6", "bar": 2, "written": 69, "played": 68, "onset_s": 6.0, "pitch": "unrelated"}
    assert wrong.items() <= review["notes"][5].items() and 1 <= review["rating"] < 5
    assert [(bar["start_s"], bar["flagged"]) for bar in review["bars"]] == [
        (3, False),
        (5.4, True),
        (7.8, False),
    ]
    done = fipple("review", song, take, "--html", tmp_path / "review.html")
    assert "11 of 12 notes right" in done.stdout and "100 beats a minute" in done.stdout
    page = Page((tmp_path / "review.html").read_text("utf-8"))
    assert "b" not in page.tags and {"polyline", "table"} <= set(page.tags)
    assert {"<b>Up</b>", "G#4 at 6.00 s: G#4 for A4"} <= set(page.text) and page.text.count("wrong note") == 2


@pytest.mark.parametrize(
    "options", [("--part", 2), ("--split", "H4"), ("--html", "{take}"), ("--tune", 5)], ids=lambda o: o[0]
)
def test_bad_options_get_one_line(song, take, options):
    before = take.read_bytes()
    done = fipple("review", song, take, *(str(part).format(take=take) for part in options))
    assert (done.returncode, done.stderr.count("\n"), take.read_bytes()) == (2, 1, before)


def test_the_hands_and_the_melody_can_be_overruled(tmp_path):
    (path := tmp_path / "two.abc").write_text("X:1\nL:1/4\nK:C\nV:1\ncdef|\nV:2\nC,E,G,C|\n")

    def notes(*options):
        return [(n["pitch"], n["hand"]) for n in fipple_json("songs", "show", path, *options)["notes"]]

    assert notes("--melody")[0] == (72, "right") and notes("--melody", "--part", 2)[0][0] == 48
    assert (60, "left") in notes() and (60, "right") in notes("--split", "C4")


def test_a_teacher_reaches_this_learners_recordings_and_no_others(song, take):
    fipple("review", song, take, "--learner", "Ann")
    calls = [call("ListRecordings"), call("TranscribeRecording", name="monday"), call("CheckRecording")]
    calls.append(call("CheckRecording", name="../ann/Monday"))
    told = {}
    for learner in ("Ann", "../ann"):
        with ModelServer(calls) as server:
            fipple("--headless", "--song", song, "--learner", learner, OPENAI_BASE_URL=server.url)
        told[learner] = server.told("tool")
    listed, notes, checked, refused = told["Ann"]
    assert (
        '"Monday"' in listed
        and "3.0 C4, 3.6 D4" in notes
        and "Work on bar 2" in checked
        and "Error" in refused
    )
    assert not any("Monday" in text or "C4" in text for text in told["../ann"])
    assert (
        "Work on bar 2"
        in fipple("--headless", "--song", song, "--learner", "Ann", say=["check my recording"]).stdout
    )
