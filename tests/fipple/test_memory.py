import json
import signal
import subprocess
from pathlib import Path

import pytest

from fipple import run_workshop
from fipple.home.learners import open_school
from fipple.mcp.tools import definitions
from learner import paths
from manager.teachers.coach.hearing.understanding import understand
from songs.importing import read_song
from tests.support.command import FIPPLE, fipple, fipple_json, read_journal
from tests.support.model_server import ModelServer, Refuse, call, text
from tests.support.pupils import played
from tests.support.studio import wait_for
from tests.support.takes import clean, state_of, write_midi


def take_of(state, path, wrong_bars=()):
    passage = state.passage()
    return write_midi(
        path, [b for b, n in zip(clean(passage), passage.notes, strict=True) if n.bar not in wrong_bars]
    )


def ann_plays_twinkle(take, journal):
    return ["--headless", "--learner", "Ann", "--song", "twinkle", "--take", take, "--journal", journal]


@pytest.fixture
def slips(tmp_path):
    return take_of(played()[1], tmp_path / "slips.mid", (5, 6))


def test_the_coach_remembers_yesterday_and_drills_it(tmp_path, slips):
    fipple("practice", "twinkle", "--headless", "--learner", "Ann", "--take", slips)
    said = fipple("--headless", "--learner", "ann", "--journal", tmp_path / "j", say=["yes"]).stdout
    assert "Welcome back, Ann!" in said
    assert "Last time you played Twinkle" in said
    settings = read_journal(tmp_path / "j", "settings")[-1]
    assert (settings["song"][:7], settings["bars"], settings["mode"]) == ("Twinkle", [5, 6], "fixed_adaptive")
    assert "Twinkle" not in fipple("--headless", "--learner", "Bob").stdout


def test_a_guest_is_not_stored(tmp_path, slips):
    said = fipple(
        "--headless",
        "--song",
        "twinkle",
        "--take",
        slips,
        say=["start", "my goal is to play well", "sight reading"],
    )
    assert "fresh phrase" in said.stdout
    assert not (tmp_path / "home/learners.sqlite").exists()


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.real_time
def test_there_is_one_note_however_it_ends(tmp_path, slips, ending):
    arguments = ann_plays_twinkle(slips, tmp_path / "j")
    with subprocess.Popen([*FIPPLE, *arguments], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as process:
        process.stdin.write(b"start\n")
        process.stdin.flush()
        wait_for(lambda: read_journal(tmp_path / "j", "practice_ended"))
        process.send_signal(ending)
        process.wait()
    [note] = open_school().known("Ann").notes()
    assert ("one take" in note.seen, "bars 5-6" in note.assigned) == (True, True)


def test_a_model_gets_the_profile_and_leaves_a_routine_that_runs_without_it(tmp_path, slips):
    fipple("learners", "edit", "Ann", "--instructions", "Never above 80%.", "--goals", "a wedding")
    fipple("learners", "edit", "Bob", "--goals", "private")
    steps = [{"action": "listen"}, {"action": "play", "until": 0.95, "tries": 2}]
    first = [
        *call("DefineRoutine", name="Twice", steps=steps),
        *call("DefineHapticPreset", name="soft", strength=0.3),
        *call("StartRoutine", name="twice"),
        *call("Wait"),
    ]
    script = [call("Recall", learner="Bob"), text("Go.") + first, Refuse(500), Refuse(500)]
    with ModelServer(script) as server:
        arguments = ann_plays_twinkle(slips, tmp_path / "j")
        fipple(*arguments, OPENAI_BASE_URL=server.url)
    assert "Never above 80%." in json.dumps(server.requests[0])
    assert "private" not in json.dumps(server.requests)
    assert server.requests[2]["messages"][-1]["content"].count("Practice ended") == 2
    assert "2 takes" in open_school().known("Ann").notes()[0].seen
    again = fipple(
        "practice",
        "twinkle",
        "--headless",
        "--learner",
        "Ann",
        "--routine",
        "twice",
        "--mode",
        "soft",
        "--take",
        slips,
    )
    assert "needs more work" in again.stderr


def test_a_routine_is_written_by_hand_and_a_bad_one_changes_nothing(tmp_path):
    file = tmp_path / "routine.json"
    for written in (
        '{"name": "echo", "steps": [{"action": "play"}]}',
        '{"name": "x", "steps": [',
        "[" * 9999,
    ):
        file.write_text(written)
        done = fipple("learners", "edit", "Bob", "--routine", file)
        assert (done.returncode, done.stderr.count("\n")) == (2, 1) and "routine.json" in done.stderr
    file.write_text('{"name": "Warm up", "steps": [{"action": "play", "begin": 3, "end": 4}]}', "utf-16")
    assert fipple("learners", "edit", "Ann", "--routine", file).returncode == 0
    (review,) = run_workshop(
        "twinkle", learner="Ann", says=["run warm up"], player=lambda notes: notes
    ).reviews
    assert {note.bar for note in review.notes} == {3, 4}
    assert "Bob" not in fipple("learners", "list").stdout


def test_no_function_takes_a_learner():
    assert not [s for s in definitions() if "learner" in json.dumps(s["parameters"]).casefold()]


def test_a_lesson_is_marked_and_the_next_suggested(tmp_path):
    first, second = paths.path_for("flute")[:2]
    run_workshop(
        "twinkle", learner="Ann", says=["first lesson"], player=lambda notes: notes, journal=tmp_path / "j"
    )
    said = " ".join(line["text"] for line in read_journal(tmp_path / "j", "speech"))
    assert first.teach in said
    assert f"Shall we go on to {second.title}?" in said
    assert second.teach in fipple("--headless", "--learner", "Ann", say=["yes"]).stdout


def test_a_ladder_resumes_tomorrow(tmp_path):
    state = played()[1]
    bpm = round(state.beats_per_minute)
    take = take_of(state, tmp_path / "take.mid")
    common = ("--headless", "--learner", "Ann")
    rules = ("--start-bpm", bpm, "--goal-bpm", 2 * bpm, "--step-bpm", 40)
    assert "100% passes" in fipple("practice", "twinkle", *common, *rules, "--take", take).stderr
    stood = fipple_json("learners", "show", "Ann")["ladder"]
    assert f"at {bpm + 40} of" in stood
    assert f"Play at {bpm + 40} beats" in fipple(*common, "--journal", tmp_path / "j", say=["yes"]).stdout


@pytest.mark.parametrize(
    ("words", "wish", "arguments", "bars"),
    [
        (
            "speed ladder on bars 3 to 4 from 40 to 90 in steps of 10, pass mark 85%",
            "ladder",
            {"start_bpm": 40, "goal_bpm": 90, "step_bpm": 10, "pass_mark": 0.85},
            (3, 4),
        ),
        ("a ladder up to one hundred", "ladder", {"goal_bpm": 100}, None),
        ("let's do echo on bars 1-4", "echo", {}, (1, 4)),
        ("lesson three please", "lesson", {"number": 3}, None),
        ("can you make me a practice plan", "plan", {}, None),
    ],
)
def test_the_coach_understands(library, words, wish, arguments, bars):
    found = understand(words, library, played()[1])
    assert (found.exercise.wish, found.exercise.arguments, found.bars) == (wish, arguments, bars)
    assert found.tempo_multiplier is None


def test_a_reviewed_file_counts_once(slips):
    for _ in range(2):
        fipple("review", "twinkle", slips, "--flute", "--learner", "Ann")
    assert fipple_json("learners", "list")["learners"][0]["takes"] == 1


def test_a_learner_can_be_moved_and_deleted_with_their_files(tmp_path, slips):
    for name in ("Ann", "Bob"):
        fipple("practice", "twinkle", "--headless", "--learner", name, "--take", slips)
        fipple("--headless", "--learner", name, "--journal", tmp_path / "own.jsonl", say=["make a plan"])
        fipple("review", "twinkle", slips, "--learner", name)
    fipple("learners", "export", "Ann", "-o", export := tmp_path / "ann.json")
    before = fipple_json("learners", "show", "Ann")
    assert fipple("learners", "delete", "Ann").returncode == 2
    assert fipple("learners", "delete", "Ann", "--yes").returncode == 0
    files = [file for file in tmp_path.rglob("*") if file.is_file() and file != export]
    assert [
        f for f in files if b'"Ann"' in f.read_bytes() or "ann" in Path(f).relative_to(tmp_path).parts
    ] == []
    assert len([f for f in files if f.suffix == ".jsonl"]) == 2
    assert (tmp_path / "home/recordings/bob/slips.mid").exists()
    fipple("learners", "import", export)
    assert fipple_json("learners", "show", "Ann") == before


def test_two_pieces_with_one_title_are_kept_apart_and_come_back(tmp_path):
    for name, music in (("first", "CDEF|G4|"), ("second", "GFED|C4|")):
        (tmp_path / f"{name}.abc").write_text(f"X:1\nT:Waltz\nL:1/4\nK:C\n{music}\n")
    take = take_of(state_of(read_song(tmp_path / "first.abc")), tmp_path / "take.mid")
    for _ in range(2):
        fipple("practice", tmp_path / "first.abc", "--headless", "--learner", "Ann", "--take", take)
    assert "Shall we go on with Waltz," in fipple("--headless", "--learner", "Ann").stdout
    plan = fipple_json("plan", tmp_path / "second.abc", "--learner", "Ann")
    assert (plan["title"], plan["lessons"][0]["heading"]) == ("Waltz (2)", "A phrase, bars 1-2")
    assert "of Waltz (2), as that is next in your plan" in fipple("--headless", "--learner", "Ann").stdout
    for words in (["what is my plan?", "yes"], ["next lessons"]):
        fipple("--headless", "--learner", "Ann", "--journal", tmp_path / "j", say=words)
        settings = read_journal(tmp_path / "j", "settings")[-1]
        assert (settings["song"], settings["bars"]) == ("Waltz (2)", [1, 2])


def test_a_plan_is_followed_lesson_by_lesson_and_idle_visits_hide_nothing():
    def visit(*says):
        return run_workshop("twinkle", learner="Ann", says=says, player=lambda notes: notes)

    assert "You have no plan under way" in " ".join(visit("continue my plan").speech)
    takes = visit("make a plan", *["next lesson", "gloves off", "start"] * 2).reviews
    assert [(take.notes[0].bar, take.notes[-1].bar) for take in takes] == [(1, 4), (5, 8)]
    for _ in range(6):
        said = " ".join(visit("what do you remember").speech)
    assert "Last time you played Twinkle" in said and "not played" not in said


def test_a_newcomer_does_not_start_a_take_under_the_last_ones_name():
    said = fipple(
        "--headless", "--learner", "Bob", say=["Hi, I'm Dan, it's my turn now", "next learner"]
    ).stdout
    assert said.count("press Learner") == 2
