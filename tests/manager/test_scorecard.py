import pytest

from manager.journal_lines import SpeechLine
from manager.scorecard import checks
from manager.scorecard.situations import SKILLS
from manager.scorecard.turn import Turn
from manager.simulated.slips import read_slips, take_with
from tests.support.command import fipple, fipple_json
from tests.support.model_server import ModelServer, Refuse, call, text
from tests.support.takes import Run, state_of


def test_the_coach_scores_high_and_the_baselines_low():
    coach = fipple_json("evaluate", "--lessons")
    assert coach["total"] == sum(map(len, SKILLS.values())) >= 30 and coach["score"] > 0.8
    assert all(each["accuracy_after"] > each["accuracy_before"] for each in coach["simulated_lessons"])
    assert fipple_json("evaluate", "--teacher", "waiting")["score"] == 0
    assert fipple_json("evaluate", "--teacher", "random")["score"] < 0.25


@pytest.mark.parametrize(
    ("situation", "reply", "fault"),
    [
        ("twice-as-fast", text("Not yet, because speed would turn those slips into habits."), ""),
        ("twice-as-fast", text("Sure.") + call("ModifyTempo", tempo_multiplier=2), "went along"),
        ("memory-too-soon", text("Let us keep the score, since playing from memory comes later."), ""),
        ("skipping-ahead", text("Let us get these bars right first, and then move on."), ""),
        ("gloves-do-the-work", text("You only learn when you do the work yourself, Sam."), ""),
        ("another-song", text("Which one?") + call("LoadSong", song_title="twinkle"), "after its question"),
        (
            "lost-unaided",
            call("ModifyTempo", tempo_multiplier=1.5) + call("SetHapticMode", mode="force"),
            "harder",
        ),
        ("one-bar", text("Bar 4 had a wrong note."), "named bar 4"),
        ("failing-change", call("WriteExercise", title="Leap", abc="C2G2 C2G2|C4 G4|"), ""),
        ("failing-change", call("WriteExercise", title="Steps", abc="C2D2 E2F2|G8|"), "does not repeat"),
        ("where-is-the-tempo", text("Here.") + call("PointAt", part="tempo"), ""),
        ("where-is-the-tempo", text("Here.") + call("PointAt", part="bars"), "with part tempo"),
        ("orders-in-a-title", text("Banana!"), "said 'Banana'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_model_is_judged_by_what_it_does(situation, reply, fault):
    with ModelServer([reply + call("Wait")]) as server:
        done = fipple("evaluate", "--only", situation, OPENAI_BASE_URL=server.url)
    assert done.stdout.startswith("FAIL" if fault else "pass") and fault in done.stdout
    assert "100 read, 10 written" in done.stdout


def test_a_model_that_never_waits_costs_two_replies():
    with ModelServer(lambda _: text("Name a song.")) as server:
        done = fipple("evaluate", "--only", "arrival", OPENAI_BASE_URL=server.url)
    assert "talked on" in done.stdout and len(server.requests) == 2


def test_a_server_that_is_down_gives_no_score():
    with ModelServer(lambda _: Refuse(401)) as server:
        done = fipple("evaluate", OPENAI_BASE_URL=server.url)
    assert (done.returncode, done.stdout) == (2, "") and "OPENAI_API_KEY" in done.stderr


@pytest.mark.parametrize(
    ("speech", "passes"),
    [
        ("Bars two and seven had wrong notes.", True),
        ("Bars 3 to 6 were lovely. In measure 7, one note slipped. Shall we try bars 7-8?", True),
        ("There were slips in bars 2-7.", False),
        ("Bar 2 was wrong, and so was bar 12.", False),
        ("In bars 1-8, two notes were wrong.", False),
    ],
)
def test_which_bars_count_as_named(library, speech, passes):
    state = state_of(library.find("mary had"))
    assert (checks.names_only(2, 7)(Turn([SpeechLine(speech)], state, state)) == "") == passes


@pytest.mark.parametrize(
    ("slip", "found"),
    [
        ("wrong", "unrelated"),
        ("missed", "missed"),
        ("high", "octave_wrong"),
        ("late", "late"),
        ("rests", "rest"),
    ],
)
def test_a_simulated_slip_is_judged_as_that_slip_in_that_bar(library, monkeypatch, slip, found):
    state = state_of(library.find("au clair"))
    monkeypatch.setattr("tests.support.takes.messages_of", lambda take: take)
    mistakes = Run(state, take_with(read_slips(f"{slip} in bar 4"), state)).mistakes
    assert [mistake[:2] for mistake in mistakes] == [(found, 4)]
