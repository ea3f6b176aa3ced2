"""A model that sees, invents and remembers, through the real link and the real store."""

import json
import re
from dataclasses import replace
from datetime import date, timedelta
from itertools import chain

import pytest

import fipple as api
from fipple.home.songs import open_library
from manager.journal.reading import read_recording
from manager.replay.happenings import takes_in
from manager.teachers.history import request_tokens
from tests.support.command import fipple, fipple_json, read_journal, replays_exactly
from tests.support.lessons import Room
from tests.support.model_server import ModelServer, Refuse, call, text
from tests.support.small_pieces import piece_file, recording_of

TWINKLE = "Twinkle Twinkle Little Star"
WAIT = call("Wait")


@pytest.fixture
def taught(monkeypatch, tmp_path):
    def run(script, song="twinkle", **how):
        journal = tmp_path / "lesson.jsonl"
        with ModelServer(script, usage=False) as server:
            monkeypatch.setenv("OPENAI_BASE_URL", server.url)
            server.workshop = api.run_workshop(song, journal=journal, **how)
        monkeypatch.delenv("OPENAI_BASE_URL")
        assert replays_exactly(journal)
        server.journal = journal
        return server

    return run


def fumbling(notes):
    for before, note in zip((notes[0], *notes), notes, strict=False):
        lag_s = 0.11 if (before.pitch, note.pitch) == (60, 67) else 0
        if lag_s:
            yield api.Played(65, note.onset_s, lag_s)
        yield api.Played(note.pitch, note.onset_s + lag_s, note.length_s - lag_s)


def offered(request):
    return {tool["function"]["name"] for tool in request["tools"]}


def test_a_failing_change_is_drilled_and_picked_up_in_the_next_workshop(taught):
    drill = [{"action": "play", "until": 0.9, "measure": "notes"}]
    note = "The leap from C to G improved with the gloves. Begin with it."
    first = taught(
        [
            call("StartSession", begin=1, end=12),
            text("This leap sticks.") + call("PointAt", bar=1, note=3) + call("InspectTake", begin=1, end=1),
            call("WriteExercise", title="The leap", abc="C4 G4|C2G2 C2G2|")
            + call("Demonstrate", gloves=True),
            call("DefineRoutine", name="leap", steps=drill) + call("StartRoutine", name="leap"),
            call("ReturnToSong") + call("Demonstrate", begin=1, end=1, source="both"),
            WAIT,
            call("Remember", about="carry_forward", text=note)
            + call("Remember", about="assigned", text="The leap."),
        ],
        learner="Ann",
        player=fumbling,
    )
    assert all(line["ok"] for line in read_journal(first.journal, "call"))
    report = first.requests[1]["messages"][-1]["content"].splitlines()[-1]
    assert report.startswith("[machine] Practice ended. The change from C4 to G4 failed 3 of 3 times")
    assert [len(review.notes) for review in first.workshop.reviews] == [45, 9]
    assert {line["finger"] for line in read_journal(first.journal, "guide")} == {*range(6)}
    assert len({json.dumps([r["messages"][0], r["tools"]]) for r in first.requests}) == 1

    second = taught(
        [call("StartRoutine", name="leap"), call("ReturnToSong") + WAIT], learner="Ann", player=iter
    )
    arrival = second.requests[0]["messages"][-1]["content"]
    assert note in arrival and f'"The leap" for "{TWINKLE}", bars 1-12' in arrival
    assert [(review.rating, len(review.notes)) for review in second.workshop.reviews] == [(5, 6)]
    assert read_journal(second.journal, "settings")[-1]["song"] == TWINKLE
    assert open_library(learner="Ann").find("The leap").credit == "Model-written"
    assert not any(
        entry.is_exercise for name in ("Ben", None) for entry in open_library(learner=name).entries
    )


@pytest.mark.parametrize("closing", [text("Goodbye!"), Refuse(500)])
def test_fipples_own_note_stands_where_the_model_writes_none(taught, closing):
    taught([call("StartSession", begin=1, end=2), WAIT, closing, closing], learner="Ann", player=fumbling)
    told = taught([], learner="Ann").requests[0]["messages"][-1]["content"]
    assert re.search(rf'Seen: "{TWINKLE}.*Assigned: "{TWINKLE}', told) and "Goodbye" not in told


def test_the_model_is_woken_in_a_take_only_when_it_goes_badly(taught):
    def silent_at_first(notes):
        return notes[14:]

    for player, woken in ((iter, 0), (silent_at_first, 1)):
        server = taught([call("StartSession")], player=player)
        assert sum("Still playing" in r["messages"][-1]["content"] for r in server.requests) == woken
        assert len(server.requests) == 2 + woken


@pytest.mark.slow
def test_a_flute_learners_fixed_prompt_is_within_3000_tokens_with_all_that_can_apply(taught, tmp_path):
    file = piece_file(tmp_path, "duo")
    assert (
        fipple("review", file, recording_of(file, tmp_path / "take.mid"), "--learner", "Ann").returncode == 0
    )
    assert fipple("plan", "twinkle", "--learner", "Ann").returncode == 0
    server = taught(
        [call("LoadSong", song_title="Duo") + call("InspectTake", recording="take", end=1)], learner="Ann"
    )
    first = server.requests[0]
    assert {"WriteExercise", "DefineHapticPreset", "CheckRecording", "LoadPlanLesson"} <= offered(first)
    assert request_tokens(first["messages"][:1], first["tools"]) <= 3000
    assert "Bar 1: 1) right" in server.requests[1]["messages"][-1]["content"]


def test_a_pianist_is_offered_the_piano_and_told_nothing_of_flutes(taught):
    piano, flute = taught([call("SetInstrument", instrument="flute")], instrument="piano").requests
    assert not re.search("flute|glove|breath|hole", json.dumps(piano["messages"]), re.IGNORECASE)
    assert "glove" not in json.dumps(piano["tools"]) and "six holes" in flute["messages"][0]["content"]
    assert (offered(piano) - offered(flute), offered(flute) - offered(piano)) == (
        {"SelectHands"},
        {"DefineHapticPreset"},
    )
    assert not offered(flute) & {"Remember", "CheckRecording", "LoadPlanLesson"}


def test_a_word_of_doubt_during_a_demonstration_pauses_the_gloves(library):
    with ModelServer([WAIT, call("Demonstrate", gloves=True), call("Demonstrate", gloves=True)]) as server:
        room = Room(library, server)
        room.workshop.inbox.say("Show me")
        room.workshop.catch_up()
        room.machine.run_until(2)
        room.workshop.inbox.say("Mitä ihmettä")
        room.workshop.settle()
    assert room.state.paused and room.calls == [("Demonstrate", True), ("Demonstrate", False)]
    assert {line["direction"] for line in room.of("guide")[-6:]} == {"release"}


@pytest.mark.slow
def test_goals_add_up_with_their_dates_until_reached_or_edited(taught):
    soon = date.today() + timedelta(30)
    goals = [
        ("Play by ear", None),
        ("Play at the wedding", str(soon)),
        ("play by ear.", None),
        ("Late", "2001-01-01"),
    ]
    server = taught(
        [sum((call("Remember", about="goals", text=t, by=by) for t, by in goals), WAIT)], learner="Ann"
    )
    assert [line["ok"] for line in read_journal(server.journal, "call")][1:5] == [True, True, True, False]
    assert fipple_json("learners", "show", "Ann")["goals"] == f"Play at the wedding (by {soon}); Play by ear"
    taught([call("Remember", about="goal_reached", text="the wedding") + WAIT], learner="Ann")
    assert fipple_json("learners", "show", "Ann")["goals"] == "Play by ear"
    fipple("learners", "edit", "Ann", "--goals", "Grade 1")
    assert fipple_json("learners", "show", "Ann")["goals"] == "Grade 1"


@pytest.mark.slow
def test_a_returning_learner_finds_their_song_and_instrument_also_after_an_export(taught, tmp_path):
    moves = call("SetInstrument", instrument="piano", keys=61) + call("LoadSong", song_title="ode to joy")
    taught([moves + call("MakeExercise", kind="scale") + WAIT], learner="Ann")
    fipple("learners", "export", "Ann", "-o", tmp_path / "ann.json")
    assert fipple("learners", "import", tmp_path / "ann.json", "--name", "Anna").returncode == 0

    def opens_with(*options):
        fipple("--headless", "--journal", tmp_path / "next.jsonl", *options)
        state = read_journal(tmp_path / "next.jsonl")[0]["state"]
        return state["song"]["title"], state["instrument"], state["keyboard"]

    assert opens_with("--learner", "Anna") == ("Ode to Joy", "piano", [36, 96])
    assert opens_with("--learner", "Ann", "--instrument", "flute")[:2] == ("Ode to Joy", "flute")
    assert opens_with("--learner", "Ben")[:2] == ("Hot Cross Buns", "flute")


def test_a_programs_player_plays_each_take_of_a_routine():
    asked = []

    def player(notes):
        asked.append([note.pitch for note in notes])
        return notes if len(asked) != 2 else [replace(note, pitch=71) for note in notes]

    def teacher(situation):
        return api.Call("StartRoutine", {"name": "echo"}) if situation.heard else None

    workshop = api.run_workshop("hot cross buns", teacher=teacher, player=player, says=["Go"])
    assert asked[0] != asked[1] == asked[2]
    assert [review.rating == 5 for review in workshop.reviews] == [True, False, True]


def test_a_programs_function_is_offered_checked_and_answered(taught):
    def lookup(word: str, senses: int = 1) -> dict:
        """Look a musical term up."""
        if word == "xyz":
            raise api.BadInput("No such word.")
        return {word: ["quickly", "cheerfully"][:senses]}

    calls = call("lookup", word="allegro") + call("lookup", word="xyz") + call("lookup", senses="many")
    first, second = taught([calls], functions=[lookup]).requests
    schema = first["tools"][-1]["function"]
    assert (schema["description"], schema["parameters"]["required"]) == ("Look a musical term up.", ["word"])
    found, refused, unchecked = (message["content"] for message in second["messages"][-3:])
    assert (found, refused) == ('{"allegro": ["quickly"]}', "Error: No such word.")
    assert "lookup takes word, senses" in unchecked


def test_a_function_that_cannot_be_offered_is_refused():
    def untyped(word):
        """It has no types."""

    def Wait() -> None:
        """It has a name of ours."""

    for function, told in ((untyped, "needs a type"), (Wait, "Rename"), (lambda: None, "docstring")):
        with pytest.raises(api.BadInput, match=told):
            api.run_workshop("twinkle", functions=[function])


def test_a_folder_of_prompts_replaces_ours_for_that_workshop_alone(taught, tmp_path):
    (folder := tmp_path / "prompts").mkdir()
    (folder / "principles.md").write_text("Teach in rhyme. {Always}\r\n", encoding="utf-16")
    (folder / "functions.md").write_text("\ufeff## Wait\r\nHush.\r\n", encoding="utf-8")
    (folder / "messages.md").write_text("## heard\n{learner} sings {words}\n")
    request = taught([], prompts=folder, says=["La"]).requests[-1]
    assert request["messages"][0]["content"].startswith("Teach in rhyme. {Always}")
    assert request["messages"][-1]["content"].endswith('sings "La"')
    assert [tool["function"]["description"] for tool in request["tools"][:3:2]] == [
        "Hush.",
        "Stop the music.",
    ]
    assert "rhyme" not in taught([]).requests[0]["messages"][0]["content"]


@pytest.mark.parametrize(
    ("name", "words", "told"),
    [
        ("principals.md", "Teach.", "No prompt has that name"),
        ("principles.md", " ", "empty"),
        ("messages.md", "## herd\nHello", "no section 'herd'"),
        ("messages.md", "## heard\n{learner.__class__}", "{learner} {words}"),
        ("messages.md", "## heard\n{words", "other braces"),
        ("principles.txt", "Teach.", "no prompt in"),
    ],
)
def test_a_faulty_prompt_is_refused_in_one_line(tmp_path, name, words, told):
    (folder := tmp_path / "prompts").mkdir()
    (folder / name).write_text(words)
    done = fipple("--headless", FIPPLE_PROMPTS=str(folder))
    assert (done.returncode, done.stderr.count("\n")) == (2, 1) and told in done.stderr


@pytest.mark.slow
def test_a_lesson_with_an_exercise_becomes_a_script_that_shares_nothing(taught, tmp_path):
    replies = [
        call("StartSession", begin=1, end=2),
        call("Demonstrate", source="take"),
        call("WriteExercise", title="The leap", abc="C4 G4|C4 G4|") + call("StartSession"),
    ]
    lesson, script = taught(replies, learner="Ann", player=fumbling), tmp_path / "script.txt"
    assert fipple("script", "convert", lesson.journal, "-o", script).returncode == 0
    shown = fipple("replay", script, "--headless", "--journal", tmp_path / "show.jsonl").stdout
    assert "as played" in shown and "Bars 1-2: extra F4" in shown and "refused" not in shown
    assert not any(entry.is_exercise for entry in open_library().entries)


def test_the_teacher_is_told_which_calls_were_too_many_for_one_reply(taught):
    calls = [call("ModifyTempo", tempo_multiplier=percent / 100) for percent in range(60, 85)]
    server = taught([[*chain(*calls), *WAIT]])
    results = [message["content"] for message in server.requests[1]["messages"] if message["role"] == "tool"]
    assert len(results) == 17 and "nor was any call after it: a reply may hold 16 calls" in results[-1]
    assert read_journal(server.journal, "settings")[-1]["tempo_multiplier"] == 0.75


def test_a_function_that_a_call_would_not_run_is_refused(taught):
    async def later() -> str:
        """It needs a loop."""

    def bit_by_bit():
        """It yields."""
        yield

    def wrapped():
        """It hides what it is."""
        return later()

    for function in (later, bit_by_bit):
        with pytest.raises(api.BadInput, match=f"^{function.__name__} is async or yields"):
            api.run_workshop("twinkle", functions=[function])
    told = taught([call("wrapped")], functions=[wrapped]).requests[1]["messages"][-1]["content"]
    assert told.startswith("Error: wrapped returned a coroutine")


@pytest.mark.slow
@pytest.mark.parametrize("instrument", ["flute", "piano"])
def test_a_returning_learners_lesson_becomes_a_script_that_needs_no_memory(taught, tmp_path, instrument):
    tune = call("WriteExercise", title="Own tune", abc="M:3/4\nL:1/4\nE G c|B2 A|G3|", is_song=True)
    first = [
        call("DefineHapticPreset", name="mine", guide=["every_note"], fingers=[0])
        + call("StartSession", begin=5, end=6, tempo_multiplier=0.8),
        call("MakeExercise", kind="rhythm") + call("DefineRoutine", name="tap", steps=[{"action": "play"}]),
        call("ReturnToSong") + call("MakeExercise", kind="long_notes") + tune + WAIT,
    ]
    taught(first, learner="Ann", player=iter, instrument=instrument)
    second = [
        call("StartSession"),
        call("LoadSong", song_title="Long notes, G4 F4 E4 D4") + call("StartSession", mode="mine"),
        call("SetHapticMode", mode="off") + call("StartRoutine", name="tap"),
        call("ReturnToSong") + call("Demonstrate", source="take"),
        call("StartSession"),
        call("Demonstrate", source="both"),
    ]
    lesson = taught(second, "own tune", learner="Ann", player=iter, instrument=instrument).journal
    assert all(line["ok"] for line in read_journal(lesson, "call"))
    script, show, elsewhere = tmp_path / "script.txt", tmp_path / "show.jsonl", str(tmp_path / "elsewhere")
    done = fipple("script", "convert", lesson, "-o", script)
    assert done.returncode == 0 and "plays those bars as written" in done.stderr, done.stderr
    assert re.findall(r'source="(\w+)"', script.read_text()) == ["written", "both"]
    assert fipple("replay", script, "--headless", "--journal", show, FIPPLE_HOME=elsewhere).returncode == 0
    assert all(line["ok"] for line in read_journal(show, "call"))

    def takes(journal):
        states = (take.state for take in takes_in(read_recording(journal)))
        return [(s.song.title, s.mode, [(n.pitch, n.onset_s) for n in s.passage().notes]) for s in states]

    assert takes(show) == takes(lesson) and len(takes(show)) == 4


@pytest.mark.slow
def test_a_file_given_to_the_api_is_there_next_time_and_the_instrument_outlasts_it(taught, tmp_path):
    (file := tmp_path / "air.abc").write_text("X:1\nT:Evening Air\nL:1/4\nK:C\nE G A G|D E C2|\n")

    def opens_with():
        fipple("--headless", "--learner", "Ann", "--journal", tmp_path / "next.jsonl")
        state = read_journal(tmp_path / "next.jsonl")[0]["state"]
        return state["song"]["title"], state["instrument"]

    taught([], file)
    assert not open_library().search("Evening Air", at_least=99)
    taught([call("StartSession")], api.load_song(file), learner="Ann", instrument="piano", player=iter)
    assert opens_with() == ("Evening Air", "piano")
    open_library().path_of("Evening Air").unlink()
    assert opens_with() == ("Hot Cross Buns", "piano")


@pytest.mark.slow
def test_exercises_and_written_tunes_come_back_after_export_delete_and_import(taught, tmp_path):
    tune = call("WriteExercise", title="Café tune", abc="L:1/4\n(E G) c2|", is_song=True)
    routine = call("DefineRoutine", name="up", steps=[{"action": "play"}])
    taught([tune + call("MakeExercise", kind="scale") + routine + WAIT], learner="Ann")

    def own():
        songs = (entry.load() for entry in open_library(learner="Ann").entries if entry.own)
        return [(song, song.piece, song.exercise_by) for song in songs]

    before = own()
    assert [author for *_, author in before] == ["model", "rules"]
    fipple("learners", "export", "Ann", "-o", tmp_path / "ann.json")
    fipple("learners", "delete", "Ann", "--yes")
    assert own() == []
    assert fipple("learners", "import", tmp_path / "ann.json").returncode == 0
    assert own() == before and not any(entry.is_exercise for entry in open_library().entries)
    again = taught([call("StartRoutine", name="up")], learner="Ann", player=iter)
    assert [len(review.notes) for review in again.workshop.reviews] == [15]


@pytest.mark.slow
def test_fipples_own_note_keeps_the_change_that_was_drilled(taught):
    unplayed = [call("MakeExercise", kind="long_notes", notes=note) for note in ("D4", "E4", "F4")]
    replies = [
        call("StartSession"),
        call("MakeExercise", kind="finger_change") + call("StartSession"),
        [*chain(*unplayed), *call("LoadSong", song_title="ode to joy"), *call("StartSession", end=2)],
        call("Remember", about="assigned", text="Bar 2, slowly") + WAIT,
    ]
    taught(replies, learner="Ann", player=fumbling)
    carried = f"Watch the change from C4 to G4. Drilled for {TWINKLE}, bars 1-12: Finger change, C4 to G4."
    assert f"Assigned: Bar 2, slowly. To carry forward: {carried}" in fipple("learners", "show", "Ann").stdout
    listed = [
        (each["exercise"], each["takes"]) for each in fipple_json("learners", "show", "Ann")["exercises"]
    ]
    assert listed == [("Finger change, C4 to G4", 1), ("Long notes, F4", 0), ("Long notes, E4", 0)]
    told = taught([], learner="Ann").requests[0]["messages"][-1]["content"]
    assert carried in told and told.count("(not played yet)") == 2


@pytest.mark.slow
def test_a_resumed_ladder_is_spelled_out_in_a_script(taught, tmp_path):
    ladder = call("StartLadder", start_bpm=60, goal_bpm=80, step_bpm=10)
    tries = iter([True])
    once = {"learner": "Ann", "player": lambda notes: notes if next(tries, False) else ()}
    taught([call("SelectSegment", begin=3, end=4) + ladder], **once)
    lesson = taught([call("StartLadder", resume=True)], "ode to joy", **once).journal
    script = tmp_path / "script.txt"
    assert fipple("script", "convert", lesson, "-o", script).returncode == 0
    load, select, start = re.findall(r"call \(recorded\): (.*)", script.read_text())
    assert (load, select) == (f'LoadSong(song_title="{TWINKLE}")', "SelectSegment(begin=3, end=4)")
    assert start.startswith("StartLadder(start_bpm=70.0, goal_bpm=80.0, step_bpm=10.0")
